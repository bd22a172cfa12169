//! Learning functors from a corpus.

mod config;
mod descent;
mod index;
mod job;
pub(crate) mod low_rank;
mod regression;
mod whole;

use std::sync::Arc;

use compsem_corpora::{PhraseKind, Vocab};
use compsem_embeddings::{FrozenContexts, WordVectors};
use compsem_tensor::check_range;
pub use config::{Learner, TrainConfig, Weighting};
use index::{Index, Occurrence, runs};
use job::Job;
use rayon::prelude::*;

use crate::{Benchmark, Composer, Error, Form, Lexicon, Model, PhraseCorpus, require};

/// With vectors of this length, RPTensor's linear system takes 2 GB.
const MAX_TENSOR_DIMENSIONS: usize = 128;
/// The functors of one form and kind may take eight gigabytes.
const MAX_VALUES: usize = 1 << 31;

#[derive(Debug)]
enum Contexts {
    Frozen(FrozenContexts),
    Counted { window: usize },
}

/// Learns functors from a corpus's phrases, over fixed word vectors.
#[derive(Debug)]
pub struct Trainer {
    index: Index,
    contexts: Contexts,
    empty: Lexicon,
}

impl Trainer {
    /// Indexes the corpus. `vectors` must come from skip-gram over lemmas, with the settings `words`.
    pub fn new(
        corpus: &PhraseCorpus,
        vectors: WordVectors,
        words: &compsem_embeddings::TrainConfig,
    ) -> Result<Self, Error> {
        words.check()?;
        let contexts = FrozenContexts::new(&vectors, words.negatives, words.sample)?;
        Ok(Self::with(corpus, Contexts::Frozen(contexts), vectors))
    }

    /// A trainer over unreduced count vectors, whose dimensions are the commonest words, with the
    /// ratio weighting. Only [`Form::Unit`] and [`Form::Relational`] can be learned over them.
    pub fn over_counts(
        corpus: &PhraseCorpus,
        vectors: WordVectors,
        window: usize,
    ) -> Result<Self, Error> {
        require(vectors.dimensions() <= vectors.vocab().len(), "these are not count vectors")?;
        Ok(Self::with(corpus, Contexts::Counted { window }, vectors))
    }

    fn with(corpus: &PhraseCorpus, contexts: Contexts, vectors: WordVectors) -> Self {
        let index = Index::new(corpus, vectors.vocab());
        let readings = Arc::new(corpus.readings.within(vectors.vocab()));
        Self { index, contexts, empty: Lexicon::new(vectors, readings, Learner::Ridge) }
    }

    /// A lexicon with the word vectors and no functors, for `learner` to add to.
    pub fn lexicon(&self, learner: Learner) -> Lexicon {
        let mut lexicon = self.empty.clone();
        lexicon.learner = learner;
        lexicon
    }

    /// Adds functors of one form to `base`, by its learner, once for each penalty or learning rate
    /// of `strengths`. Work that these share is done once.
    ///
    /// `names` are the words that need functors or, for [`Form::Unit`], whole phrases with spaces
    /// between their words. Forms that all words share ignore them. The functors of relative
    /// clauses use the verb matrices of `base`.
    pub fn sweep(
        &self,
        base: &Lexicon,
        (form, kinds): (Form, &[PhraseKind]),
        names: &Vocab,
        strengths: &[f32],
        config: &TrainConfig,
    ) -> Result<Vec<Lexicon>, Error> {
        config.check()?;
        let is_own = Arc::ptr_eq(&base.vectors, &self.empty.vectors);
        require(is_own, "the lexicon is another trainer's")?;
        let size = base.vectors.dimensions();
        if form == Form::Tensor {
            check_range("the dimensions of a full tensor", size, 1..=MAX_TENSOR_DIMENSIONS)?;
        }
        let has_strength = !matches!(form, Form::Unit | Form::Relational);
        let mut lexicons = vec![base.clone(); strengths.len()];
        for &kind in kinds {
            let groups = self.groups(form, kind, names)?;
            let count = groups.len();
            let each = form.rows(size, config.rank) * size * strengths.len();
            require(
                each.saturating_mul(count) <= MAX_VALUES,
                &format!(
                    "{count} functors would take over 8 GB: learn fewer, or use fewer dimensions"
                ),
            )?;
            let learn = |(name, occurrences): (String, &[Occurrence])| {
                let job = Job { trainer: self, lexicon: base, config, kind, occurrences };
                Ok((name, job.run(form, strengths)?))
            };
            let learned: Vec<_> =
                groups.into_par_iter().with_max_len(1).map(learn).collect::<Result<_, Error>>()?;
            for (at, lexicon) in lexicons.iter_mut().enumerate() {
                let set = lexicon.functor_sets.entry((form, kind)).or_default();
                set.strength = has_strength.then_some(strengths[at]);
                for (name, functors) in learned.iter().filter(|(_, functors)| !functors.is_empty())
                {
                    set.functors.insert(name.clone(), functors[at].clone());
                }
            }
        }
        Ok(lexicons)
    }

    /// Runs [`sweep`](Self::sweep) with one penalty or learning rate.
    pub fn learn(
        &self,
        base: &Lexicon,
        what: (Form, &[PhraseKind]),
        names: &Vocab,
        strength: f32,
        config: &TrainConfig,
    ) -> Result<Lexicon, Error> {
        Ok(self.sweep(base, what, names, &[strength], config)?.remove(0))
    }

    /// The penalty or rate at which `model` does best on `dev`, and `base` with the functors that
    /// `dev` needs at that strength. Of equal scores, the most cautious wins.
    pub fn tune(
        &self,
        base: &Lexicon,
        (form, kinds): (Form, &[PhraseKind]),
        model: Model,
        dev: &Benchmark,
        config: &TrainConfig,
    ) -> Result<(f32, Lexicon), Error> {
        require(!kinds.is_empty(), "there is no kind of phrase to tune")?;
        let grid = base.learner.grid(form, kinds[0]);
        let mut lexicons = self.sweep(base, (form, kinds), &dev.functor_words(), grid, config)?;
        let mut best_score = None;
        let mut best = 0;
        for (at, lexicon) in lexicons.iter().enumerate() {
            let score = dev.value(Composer::new(lexicon, model))?;
            tracing::debug!("{} at {}: {score:?}", model.name(), grid[at]);
            if score > best_score {
                best_score = score;
                best = at;
            }
        }
        Ok((grid[best], lexicons.swap_remove(best)))
    }

    /// The words that are the functor of at least `min_examples` phrases of a kind, commonest first.
    pub fn functor_words(&self, kind: PhraseKind, min_examples: usize) -> Vec<&str> {
        let mut runs: Vec<_> =
            runs(self.index.find(kind, &[]), 1).filter(|run| run.len() >= min_examples).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.iter().map(|run| self.word(run[0].words[0])).collect()
    }

    fn word(&self, row: u32) -> &str {
        self.empty.vectors.vocab().word_at(row as usize)
    }

    /// Each functor's name and occurrences.
    fn groups(
        &self,
        form: Form,
        kind: PhraseKind,
        names: &Vocab,
    ) -> Result<Vec<(String, &[Occurrence])>, Error> {
        let is_sentence = kind == PhraseKind::SubjectVerbObject;
        // How many words name a functor: none if all words share it.
        let words = match form {
            Form::Pair if !is_sentence => 0,
            Form::Tensor if !is_sentence && kind.words() == 3 => 0,
            Form::Tensor | Form::LowRank | Form::Relational if is_sentence => 1,
            Form::Matrix if kind.words() == 2 => 1,
            Form::Unit if kind.words() == 2 => 2,
            _ => {
                let problem = format!("{} phrases have no {}", kind.name(), form.name());
                return Err(Error::Setting(problem));
            }
        };
        let rows = |name: &str| -> Option<Vec<u32>> {
            name.split(' ').map(|word| Some(self.empty.row(word)? as u32)).collect()
        };
        let mut starts: Vec<Vec<u32>> = match words {
            0 => vec![Vec::new()],
            _ => names.words().filter_map(rows).filter(|rows| rows.len() == words).collect(),
        };
        // The commonest come first, so that no thread is left with a long one at the end.
        starts.sort();
        starts.dedup();
        let group = |start: Vec<u32>| {
            let name: Vec<&str> = start.iter().map(|&row| self.word(row)).collect();
            (name.join(" "), self.index.find(kind, &start))
        };
        Ok(starts.into_iter().map(group).collect())
    }
}

#[cfg(test)]
mod tests;
