//! `compsem compose train`.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use compsem_categorial::{
    Benchmark, Form, Learner, Model, PhraseCorpus, TrainConfig, Trainer, Weighting,
};
use compsem_corpora::{PhraseKind, Tokeniser};
use compsem_datasets::StoreOptions;
use compsem_embeddings::{TrainConfig as WordConfig, WordVectors};
use compsem_files::{OutputGate, is_standard_output};
use serde_json::{Map, json};

use super::{Corpus, refuse_unused};
use crate::options::{Choice, Common, name_of, one_of, with_default};
use crate::output::Summary;
use crate::vectors::{alternatives, find_set, read_words, train_with_bar};

const LEARNERS: &[Choice<Learner>] = &[
    ("ridge", Learner::Ridge, "ridge regression to two-step phrase vectors"),
    ("shrunk-ridge", Learner::ShrunkRidge, "ridge regression, shrunk towards addition"),
    ("skipgram", Learner::Skipgram, "tensor-based skip-gram"),
    ("shrunk-skipgram", Learner::ShrunkSkipgram, "tensor-based skip-gram, shrunk towards addition"),
];

#[derive(Args)]
pub(crate) struct Train {
    #[command(flatten)]
    corpus: Corpus,
    /// The file to write
    #[arg(long, value_name = "LEXICON")]
    out: PathBuf,
    /// Tune penalties and rates on this set: a file, or a name such as relpron-dev
    #[arg(long, value_name = "DATASET")]
    dev: Option<PathBuf>,
    /// Learn functors only for the lemmas of this file, one on each line
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    #[command(flatten)]
    words: WordFlags,
    #[command(flatten)]
    functors: FunctorFlags,
    #[command(flatten)]
    data: StoreOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Word vectors")]
struct WordFlags {
    /// Use these skip-gram vectors of lemmas, a .vectors file, and train none
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dim", "min_count"])]
    vectors: Option<PathBuf>,
    /// The length of a vector
    #[arg(long, value_name = "N", default_value_t = usual_words().dimensions)]
    dim: usize,
    /// Leave out rarer lemmas [default: grows with the corpus]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Noise words for each true one; with --vectors, give the number that they were trained with
    #[arg(long, value_name = "N", default_value_t = usual_words().negatives)]
    negative: usize,
    /// Subsample words above this share of the corpus; 0 keeps all
    #[arg(long, value_name = "SHARE", default_value_t = usual_words().sample)]
    sample: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Functors")]
struct FunctorFlags {
    /// How to learn words' matrices
    #[arg(long, default_value = name_of(LEARNERS, usual().learner), value_parser = one_of(LEARNERS))]
    learner: Learner,
    #[arg(long, value_name = "GAMMA", help = with_default(
        "The ridge learners' penalty for a word's matrix", usual().penalty))]
    penalty: Option<f32>,
    /// The penalty for the matrices that all words share: Guevara's and FPLF's
    #[arg(long, value_name = "GAMMA", default_value_t = usual().shared_penalty)]
    shared_penalty: f32,
    #[arg(long, value_name = "GAMMA", help = with_default(
        "The penalty for the relative pronoun's tensor, RPTensor", usual().pronoun_penalty))]
    pronoun_penalty: Option<f32>,
    #[arg(long, value_name = "GAMMA", help = with_default(
        "The penalty for verbs' tensors", usual().verb_penalty))]
    verb_penalty: Option<f32>,
    #[arg(long, value_parser = weighting, help = with_default(
        "A phrase's weight in regression: none, count, log, log-squared, or a power such as 0.5",
        json!(usual().weighting).as_str().unwrap_or("a power")))]
    weights: Option<Weighting>,
    #[arg(long, value_name = "RATE", help = with_default(
        "The skip-gram learners' first step size", usual().rate))]
    learning_rate: Option<f32>,
    #[arg(long, value_name = "N", help = with_default("Passes over the data",
        format!("{} for words, {} for functors", PhraseCorpus::WORD_EPOCHS, usual().epochs)))]
    epochs: Option<usize>,
    #[arg(long, value_name = "N", help = with_default(
        "The steps of the skipgram learner for each matrix, in place of passes", usual().steps))]
    steps: Option<usize>,
    #[arg(long, value_name = "N", help = with_default(
        "Context words on each side, for words and tensor-based skip-gram", usual().window))]
    window: Option<usize>,
    /// Context words on each side, for phrase vectors
    #[arg(long, value_name = "N", default_value_t = usual().phrase_window)]
    phrase_window: usize,
    /// Rarer phrases get no vector [default: grows with the corpus]
    #[arg(long, value_name = "N")]
    min_phrase_count: Option<usize>,
    /// A word in fewer phrases gets no functor [default: grows with the corpus; 1 with --only]
    #[arg(long, value_name = "N")]
    min_examples: Option<usize>,
    /// Learn tensors for the N commonest transitive verbs; each takes 4 MB at 100 dimensions
    #[arg(long, value_name = "N", default_value_t = usual().verb_tensors)]
    verb_tensors: usize,
    #[arg(long, value_name = "N", help = with_default("The rank of low-rank tensors", usual().rank))]
    rank: Option<usize>,
}

fn usual() -> TrainConfig {
    TrainConfig::default()
}

fn weighting(text: &str) -> Result<Weighting, &'static str> {
    let power = || text.parse().map_err(|_| "expected none, count, log, log-squared or a number");
    Ok(match text {
        "none" => Weighting::None,
        "count" => Weighting::Count,
        "log" => Weighting::Log,
        "log-squared" => Weighting::LogSquared,
        _ => Weighting::Power(power()?),
    })
}

impl FunctorFlags {
    fn config(&self, seed: u64) -> TrainConfig {
        let usual = usual();
        TrainConfig {
            learner: self.learner,
            penalty: self.penalty.unwrap_or(usual.penalty),
            shared_penalty: self.shared_penalty,
            pronoun_penalty: self.pronoun_penalty.unwrap_or(usual.pronoun_penalty),
            verb_penalty: self.verb_penalty.unwrap_or(usual.verb_penalty),
            rate: self.learning_rate.unwrap_or(usual.rate),
            weighting: self.weights.unwrap_or(usual.weighting),
            epochs: self.epochs.unwrap_or(usual.epochs),
            steps: self.steps.unwrap_or(usual.steps),
            window: self.window.unwrap_or(usual.window),
            phrase_window: self.phrase_window,
            min_phrase_count: self.min_phrase_count,
            min_examples: self.min_examples,
            verb_tensors: self.verb_tensors,
            rank: self.rank.unwrap_or(usual.rank),
            seed,
            ..usual
        }
    }
}

impl Train {
    /// Refuses the flags that the learner, or the functors that are asked for, do not use.
    fn refuse_unused_flags(&self) -> anyhow::Result<()> {
        let flags = &self.functors;
        let [ridge, skipgram] = [false, true].map(|is_skipgram| {
            let learners = LEARNERS.iter().filter(|choice| choice.1.is_skipgram() == is_skipgram);
            format!("--learner {}", alternatives(learners.map(|choice| choice.0)))
        });
        let is_skipgram = flags.learner.is_skipgram();
        refuse_unused("penalty", flags.penalty, !is_skipgram, &ridge)?;
        refuse_unused("learning-rate", flags.learning_rate, is_skipgram, &skipgram)?;
        let has_steps = flags.learner == Learner::Skipgram;
        refuse_unused("steps", flags.steps, has_steps, "--learner skipgram")?;
        let has_window = is_skipgram || self.words.vectors.is_none();
        refuse_unused("window", flags.window, has_window, &format!("{skipgram}, or no --vectors"))?;
        let needs = "--verb-tensors above 0";
        refuse_unused("verb-penalty", flags.verb_penalty, flags.verb_tensors > 0, needs)?;
        refuse_unused("rank", flags.rank, flags.verb_tensors > 0, needs)
    }

    /// Refuses a penalty or a rate that tuning on `dev` would replace.
    fn refuse_tuned_flags(&self, dev: Option<&Benchmark>) -> anyhow::Result<()> {
        for (flag, value, form, model) in [
            ("penalty", self.functors.penalty, Form::Matrix, Model::Plf),
            ("learning-rate", self.functors.learning_rate, Form::Matrix, Model::Plf),
            ("pronoun-penalty", self.functors.pronoun_penalty, Form::Tensor, Model::RpTensor),
            ("verb-penalty", self.functors.verb_penalty, Form::Tensor, Model::MultiStep),
        ] {
            let is_tuned = dev.is_some_and(|dev| dev.can_tune(form, model));
            refuse_unused(flag, value, !is_tuned, "a run without this --dev, which tunes it")?;
        }
        Ok(())
    }

    pub(super) fn run(self, common: &Common, threads: usize) -> anyhow::Result<()> {
        let started = Instant::now();
        self.refuse_unused_flags()?;
        let config = self.functors.config(common.seed);
        let with_flags = |usual: WordConfig| WordConfig {
            dimensions: self.words.dim,
            min_count: self.words.min_count.unwrap_or(usual.min_count),
            negatives: self.words.negative,
            sample: self.words.sample,
            epochs: self.functors.epochs.or(usual.epochs),
            window: config.window,
            seed: config.seed,
            ..usual
        };
        config.check()?;
        with_flags(usual_words()).check()?;
        let dev = self.dev.as_ref().map(|name| find_set(name, &self.data)).transpose()?;
        let mut gate = OutputGate::new([&self.corpus.path]);
        gate.protect(
            [&dev, &self.only, &self.words.vectors, &self.data.catalogue].into_iter().flatten(),
        );
        // The size is known only once the corpus has been read, so the output passes twice.
        gate.clone().admit(&self.out)?;
        let dev = dev.as_deref().map(Benchmark::read).transpose()?;
        self.refuse_tuned_flags(dev.as_ref())?;
        let only = self.only.as_deref().map(read_words).transpose()?;
        let lowercase = |word: &str| Tokeniser::Current.lowercase(word);
        let only = only.map(|words| words.words().map(lowercase).collect());
        let given = self.words.vectors.as_deref().map(WordVectors::load).transpose()?;

        let corpus = self.corpus.read()?;
        let words = with_flags(corpus.word_config());
        let vectors = given.map_or_else(|| train_with_bar(&words, None, &corpus.lemmas()?), Ok)?;
        let trainer = Trainer::new(&corpus, vectors, &words)?;
        let mut summary = describe(&corpus);
        drop(corpus);
        gate.admit_sized(&self.out, trainer.file_size(&config, only.as_ref()))?;
        let lexicon = trainer.train(&config, only.as_ref(), dev.as_ref())?;
        lexicon.save(&self.out)?;
        if is_standard_output(&self.out) {
            return Ok(());
        }

        let file = self.out.display().to_string();
        let seconds = started.elapsed().as_secs_f64();
        let (count, dimensions) = (lexicon.vectors().vocab().len(), lexicon.vectors().dimensions());
        summary.add(
            "lexicon",
            format!("{file}: {count} words, {dimensions} dimensions"),
            json!({ "file": file, "words": count, "dimensions": dimensions }),
        );
        summary.add(
            "training",
            format!("seed {}, {seconds:.1} s (threads: {threads})", common.seed),
            json!({ "seconds": seconds, "threads": threads, "settings": config }),
        );
        let holdings = lexicon.holdings();
        let cells = holdings.iter().map(|held| {
            let strength = held.strength.map_or("-".to_owned(), |strength| strength.to_string());
            let [form, kind] = [held.form.name(), held.kind.name()].map(str::to_owned);
            vec![form, kind, held.functors.to_string(), held.examples.to_string(), strength]
        });
        let headings = ["form", "phrases", "functors", "occurrences", "penalty or rate"];
        summary.add_table("functors", &headings, cells, json!(holdings));
        Ok(summary.print(common.json)?)
    }
}

/// The settings of skip-gram, before the corpus's size scales its minimum count.
fn usual_words() -> WordConfig {
    WordConfig::new(compsem_embeddings::Model::SkipGram)
}

fn describe(corpus: &PhraseCorpus) -> Summary {
    let mut summary = Summary::default();
    let tokens = corpus.tokens();
    let skipped = corpus.skipped();
    summary.add(
        "corpus",
        format!("{tokens} tokens; {skipped} bad sentences skipped"),
        json!({ "tokens": tokens, "skipped": skipped }),
    );
    let counts = PhraseKind::ALL.map(|kind| (kind.name(), corpus.phrases(kind)));
    let members: Map<_, _> =
        counts.iter().map(|&(name, count)| (name.to_owned(), json!(count))).collect();
    let text = counts.map(|(name, count)| format!("{count} {name}")).join(", ");
    summary.add("phrases", text, json!({ "phrases": members }));
    summary
}
