//! `compsem compose train`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use compsem_categorial::{Benchmark, Learner, PhraseCorpus, TrainConfig, Trainer, Weighting};
use compsem_corpora::{PhraseKind, Tokeniser};
use compsem_datasets::StoreOptions;
use compsem_embeddings::{Model, WordVectors};
use compsem_files::{OutputGate, is_standard_output};
use serde_json::{Map, json};

use crate::options::{Choice, Common, one_of};
use crate::output::Summary;
use crate::vectors::{find_set, read_words, set, train_with_bar};

const LEARNERS: &[Choice<Learner>] = &[
    ("ridge", Learner::Ridge, "ridge regression to two-step phrase vectors"),
    ("shrunk-ridge", Learner::ShrunkRidge, "the same, shrunk towards addition"),
    ("skipgram", Learner::Skipgram, "tensor-based skip-gram"),
    ("shrunk-skipgram", Learner::ShrunkSkipgram, "the same, shrunk towards addition"),
];

#[derive(Args)]
pub(crate) struct Train {
    /// A file or a folder of CoNLL-U or CoNLL-X with dependencies; plain, .gz or .zst
    corpus: PathBuf,
    /// The file to write
    #[arg(long, value_name = "LEXICON")]
    out: PathBuf,
    /// Tune penalties and rates on this set: a file, or a name such as relpron-dev
    #[arg(long, value_name = "DATASET")]
    dev: Option<PathBuf>,
    /// Learn functors only for the lemmas of this file, one on each line
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    /// Read only the first N tokens
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Skip and count malformed sentences
    #[arg(long)]
    skip_bad: bool,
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
    /// The length of a vector [default: 100]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// Leave out rarer lemmas [default: 14 for 34M tokens, up to 100 for 2,000M]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Noise words for each true one; with --vectors, as they were trained [default: 10]
    #[arg(long, value_name = "N")]
    negative: Option<usize>,
    /// Thin out words above this share of the corpus; 0 keeps all [default: 0.0001]
    #[arg(long, value_name = "SHARE")]
    sample: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Functors")]
struct FunctorFlags {
    /// How to learn words' matrices
    #[arg(long, default_value = "shrunk-skipgram", value_parser = one_of(LEARNERS))]
    learner: Learner,
    /// ridge: the penalty for a word's matrix [default: 3]
    #[arg(long, value_name = "GAMMA")]
    penalty: Option<f32>,
    /// The penalty for Guevara's and FPLF's matrices [default: 1000]
    #[arg(long, value_name = "GAMMA")]
    shared_penalty: Option<f32>,
    /// The penalty for RPTensor [default: 1000]
    #[arg(long, value_name = "GAMMA")]
    pronoun_penalty: Option<f32>,
    /// The penalty for verbs' tensors [default: 10]
    #[arg(long, value_name = "GAMMA")]
    verb_penalty: Option<f32>,
    /// A phrase's weight in regression: none, count, log, log-squared, or a power such as 0.5 [default: log]
    #[arg(long, value_name = "WEIGHTS", value_parser = weighting)]
    weights: Option<Weighting>,
    /// skipgram: the first step size [default: 0.001]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// Passes over the data [default: 4 for words, 3 for functors]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Context words on each side, for words and tensor-based skip-gram [default: 10]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Context words on each side, for phrase vectors [default: 15]
    #[arg(long, value_name = "N")]
    phrase_window: Option<usize>,
    /// Rarer phrases get no vector [default: 2, or 1 for three words in under 500M tokens]
    #[arg(long, value_name = "N")]
    min_phrase_count: Option<usize>,
    /// A word in fewer phrases gets no functor [default: 53 for 34M tokens; 1 with --only]
    #[arg(long, value_name = "N")]
    min_examples: Option<usize>,
    /// Learn tensors for the N commonest transitive verbs, at 4 MB each [default: 10]
    #[arg(long, value_name = "N")]
    verb_tensors: Option<usize>,
    /// The rank of low-rank tensors [default: 20]
    #[arg(long, value_name = "N")]
    rank: Option<usize>,
}

fn weighting(text: &str) -> Result<Weighting, &'static str> {
    Ok(match text {
        "none" => Weighting::None,
        "count" => Weighting::Count,
        "log" => Weighting::Log,
        "log-squared" => Weighting::LogSquared,
        _ => Weighting::Power(
            text.parse().map_err(|_| "expected none, count, log, log-squared or a number")?,
        ),
    })
}

impl FunctorFlags {
    fn config(&self, seed: u64) -> TrainConfig {
        let mut config = TrainConfig::default();
        set(&mut config.penalty, self.penalty);
        set(&mut config.shared_penalty, self.shared_penalty);
        set(&mut config.pronoun_penalty, self.pronoun_penalty);
        set(&mut config.verb_penalty, self.verb_penalty);
        set(&mut config.weighting, self.weights);
        set(&mut config.rate, self.learning_rate);
        set(&mut config.epochs, self.epochs);
        set(&mut config.window, self.window);
        set(&mut config.phrase_window, self.phrase_window);
        set(&mut config.verb_tensors, self.verb_tensors);
        set(&mut config.rank, self.rank);
        (config.min_phrase_count, config.min_examples) = (self.min_phrase_count, self.min_examples);
        (config.learner, config.seed) = (self.learner, seed);
        config
    }
}

impl Train {
    pub(super) fn run(self, common: &Common, threads: usize) -> anyhow::Result<()> {
        let (started, config) = (Instant::now(), self.functors.config(common.seed));
        let with_flags = |mut words: compsem_embeddings::TrainConfig| {
            set(&mut words.dimensions, self.words.dim);
            set(&mut words.min_count, self.words.min_count);
            set(&mut words.negatives, self.words.negative);
            set(&mut words.sample, self.words.sample);
            words.epochs = self.functors.epochs.or(words.epochs);
            (words.window, words.seed) = (config.window, config.seed);
            words
        };
        config.check()?;
        with_flags(compsem_embeddings::TrainConfig::new(Model::SkipGram)).check()?;
        let dev = self.dev.map(|name| find_set(&name, &self.data)).transpose()?;
        let mut gate = OutputGate::new([&self.corpus]);
        gate.protect(
            [&dev, &self.only, &self.words.vectors, &self.data.catalogue].into_iter().flatten(),
        );
        // The size is known only once the corpus has been read, so the output passes twice.
        gate.clone().admit(&self.out)?;
        let dev = dev.as_deref().map(Benchmark::read).transpose()?;
        let only = self.only.as_deref().map(read_words).transpose()?;
        let lowercase = |word: &str| Tokeniser::Current.lowercase(word);
        let only = only.map(|words| words.words().map(lowercase).collect());
        let given = self.words.vectors.as_deref().map(WordVectors::load).transpose()?;

        tracing::info!("reading {}", self.corpus.display());
        let corpus =
            PhraseCorpus::read(&self.corpus, self.skip_bad, self.limit.map(NonZeroUsize::get))?;
        let words = with_flags(corpus.word_config());
        let vectors = given.map_or_else(|| train_with_bar(&words, &corpus.lemmas()?), Ok)?;
        let (trainer, mut summary) = (Trainer::new(&corpus, vectors, &words)?, describe(&corpus));
        drop(corpus);
        gate.admit_sized(&self.out, trainer.file_size(&config, only.as_ref()))?;
        let lexicon = trainer.train(&config, only.as_ref(), dev.as_ref())?;
        lexicon.save(&self.out)?;
        if is_standard_output(&self.out) {
            return Ok(());
        }

        let (file, seconds) = (self.out.display().to_string(), started.elapsed().as_secs_f64());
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

fn describe(corpus: &PhraseCorpus) -> Summary {
    let (mut summary, tokens, skipped) = (Summary::default(), corpus.tokens(), corpus.skipped());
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
