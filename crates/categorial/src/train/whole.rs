//! A whole lexicon, with functors for every model.

use compsem_corpora::PhraseKind::{self, *};
use compsem_corpora::Vocab;

use super::index::runs;
use super::{MAX_TENSOR_DIMENSIONS, TrainConfig, Trainer};
use crate::corpus::scaled;
use crate::{Benchmark, Error, Form, Lexicon, Model};

const PAIRS: [PhraseKind; 4] = [AdjectiveNoun, NounNoun, SubjectVerb, VerbObject];
const PREPOSITIONS: [PhraseKind; 2] = [PrepositionHead, PrepositionObject];
const RELATIVES: [PhraseKind; 2] = [SubjectRelative, ObjectRelative];
/// The examples that a word needs in a corpus of the thesis's size. Scaled, it leaves about 8,000
/// matrices from 34M tokens.
const MIN_EXAMPLES: f64 = 400.0;

impl Trainer {
    /// Learns every form. With `only`, just those words get functors, however rare they are. With
    /// `dev`, each penalty or rate that the set's phrases depend on is the one that does best there.
    pub fn train(
        &self,
        config: &TrainConfig,
        only: Option<&Vocab>,
        dev: Option<&Benchmark>,
    ) -> Result<Lexicon, Error> {
        let wanted = Wanted::new(self, config, only);
        let mut steps = Steps { trainer: self, config, dev, lexicon: self.lexicon(config.learner) };

        let model =
            if dev.is_some_and(|dev| dev.suits(Model::Splf)) { Model::Splf } else { Model::Plf };
        let strength = steps.tune(Form::Matrix, &PAIRS, model)?.map(|tuned| tuned.0);
        steps.add_matrices(&wanted, strength)?;
        for kind in PAIRS {
            let common = runs(self.index.find(kind, &[]), 2)
                .filter(|run| run.len() >= wanted.min_examples.max(2));
            let units = common
                .map(|run| [0, 1].map(|at| self.word(run[0].words[at])))
                .filter(|[functor, _]| wanted.includes(functor));
            steps.add(Form::Unit, &[kind], &units.map(|words| words.join(" ")).collect(), 0.0)?;
        }

        let verbs: Vocab = wanted.words(SubjectVerbObject).take(config.verb_tensors).collect();
        let sentences = &[SubjectVerbObject][..];
        steps.add(Form::Relational, sentences, &verbs, 0.0)?;
        for (form, kinds, model, usual) in [
            (Form::Pair, &PAIRS[..], Model::FullAddition, config.shared_penalty),
            (Form::Pair, &RELATIVES, Model::Fplf, config.shared_penalty),
            (Form::Tensor, &RELATIVES, Model::RpTensor, config.pronoun_penalty),
            (Form::Tensor, sentences, Model::MultiStep, config.verb_penalty),
            (Form::LowRank, sentences, Model::LowRank, config.verb_penalty),
        ] {
            if form == Form::Tensor && steps.lexicon.vectors.dimensions() > MAX_TENSOR_DIMENSIONS {
                let name = model.name();
                tracing::warn!(
                    "`{name}` is left out: it needs at most {MAX_TENSOR_DIMENSIONS} dimensions"
                );
                continue;
            }
            match steps.tune(form, kinds, model)? {
                // Tuning has learned what all words share.
                Some((_, lexicon)) if kinds != sentences => steps.lexicon = lexicon,
                tuned => steps.add(form, kinds, &verbs, tuned.map_or(usual, |tuned| tuned.0))?,
            }
        }
        Ok(steps.lexicon)
    }

    /// Learns the words' matrices alone, which are all that a whole sentence needs.
    pub fn train_matrices(&self, config: &TrainConfig) -> Result<Lexicon, Error> {
        let lexicon = self.lexicon(config.learner);
        let mut steps = Steps { trainer: self, config, dev: None, lexicon };
        steps.add_matrices(&Wanted::new(self, config, None), None)?;
        Ok(steps.lexicon)
    }

    /// About how many bytes the lexicon from [`train`](Self::train) will take in a file. It counts
    /// the vectors, the words' matrices and the full tensors, which are nearly all of it.
    pub fn file_size(&self, config: &TrainConfig, only: Option<&Vocab>) -> u64 {
        let wanted = Wanted::new(self, config, only);
        let dimensions = self.empty.vectors.dimensions();
        let kinds = PAIRS.iter().chain(&PREPOSITIONS);
        let matrices: usize = kinds.map(|&kind| wanted.words(kind).count()).sum();
        let verbs = wanted.words(SubjectVerbObject).take(config.verb_tensors).count();
        let pronouns = RELATIVES.iter().filter(|&&kind| !self.index.find(kind, &[]).is_empty());
        let tensors =
            if dimensions <= MAX_TENSOR_DIMENSIONS { verbs + pronouns.count() } else { 0 };
        let rows = self.empty.vectors.vocab().len()
            + (matrices + verbs) * dimensions
            + tensors * dimensions.pow(2);
        (rows * dimensions * size_of::<f32>()) as u64
    }
}

/// Which words get functors.
struct Wanted<'a> {
    trainer: &'a Trainer,
    only: Option<&'a Vocab>,
    min_examples: usize,
}

impl<'a> Wanted<'a> {
    fn new(trainer: &'a Trainer, config: &TrainConfig, only: Option<&'a Vocab>) -> Self {
        let usual = if only.is_some() { 1 } else { scaled(MIN_EXAMPLES, trainer.index.tokens()) };
        Self { trainer, only, min_examples: config.min_examples.unwrap_or(usual) }
    }

    fn includes(&self, word: &str) -> bool {
        self.only.is_none_or(|only| only.id(word).is_some())
    }

    /// The words that get a functor for a kind of phrase, commonest first.
    fn words(&self, kind: PhraseKind) -> impl Iterator<Item = &'a str> {
        let common = self.trainer.functor_words(kind, self.min_examples);
        common.into_iter().filter(|word| self.includes(word))
    }
}

struct Steps<'a> {
    trainer: &'a Trainer,
    config: &'a TrainConfig,
    dev: Option<&'a Benchmark>,
    lexicon: Lexicon,
}

impl Steps<'_> {
    /// Uses the config's penalty or rate, unless one was `tuned`.
    fn add_matrices(&mut self, wanted: &Wanted, tuned: Option<f32>) -> Result<(), Error> {
        let config = self.config;
        let usual = if config.learner.is_skipgram() { config.rate } else { config.penalty };
        for kind in PAIRS.into_iter().chain(PREPOSITIONS) {
            self.add(Form::Matrix, &[kind], &wanted.words(kind).collect(), tuned.unwrap_or(usual))?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        form: Form,
        kinds: &[PhraseKind],
        names: &Vocab,
        strength: f32,
    ) -> Result<(), Error> {
        for &kind in kinds {
            tracing::info!("learning {}/{}", form.name(), kind.name());
            self.lexicon =
                self.trainer.learn(&self.lexicon, (form, &[kind]), names, strength, self.config)?;
        }
        Ok(())
    }

    /// Calls [`Trainer::tune`], if there is a dev set whose score depends on these functors.
    fn tune(
        &self,
        form: Form,
        kinds: &[PhraseKind],
        model: Model,
    ) -> Result<Option<(f32, Lexicon)>, Error> {
        let Some(dev) = self.dev.filter(|dev| dev.can_tune(form, model)) else { return Ok(None) };
        tracing::info!("tuning `{}`", model.name());
        self.trainer.tune(&self.lexicon, (form, kinds), model, dev, self.config).map(Some)
    }
}
