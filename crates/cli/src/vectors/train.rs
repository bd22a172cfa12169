//! `compsem vectors train`.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use clap::Args;
use compsem_embeddings::{
    Components, Format, IdCorpus, Model, TrainConfig, Weighting, WordVectors,
};
use compsem_files::{
    OutputGate, is_standard_output, is_stream, stream_atomically, uncompressed_name,
};
use ndarray_npy::WriteNpyExt;
use serde_json::json;

use super::corpus::Corpus;
use super::files::FORMATS;
use super::output::{Numbers, Output, admit_ids, print_beside};
use super::sparse::add_sparsity;
use crate::options::{Choice, Common, one_of};
use crate::progress::TrainingBar;

const MODELS: &[Choice<Model>] = &[
    ("skipgram", Model::SkipGram, "skip-gram with negative sampling"),
    ("cbow", Model::Cbow, "the continuous bag of words"),
    ("fasttext", Model::FastText, "skip-gram with character n-grams"),
    ("glove", Model::Glove, "GloVe"),
    ("count", Model::Count, "weighted counts of neighbouring words, reduced by SVD"),
    ("lsa", Model::Lsa, "weighted counts in documents, reduced by SVD"),
    ("dm", Model::DistributedMemory, "paragraph vectors that join each window"),
    ("dbow", Model::DistributedBag, "paragraph vectors that predict their words alone"),
    ("sent2vec", Model::Sent2Vec, "the mean of a sentence's words and bigrams"),
    ("compositional", Model::Compositional, "skip-gram over words and phrases"),
    ("matrix", Model::MatrixSpace, "words as matrices, composed by product"),
    ("sparse-cbow", Model::SparseCbow, "CBOW with sparse, non-negative vectors"),
    ("char-cnn", Model::CharacterCnn, "a convolutional network over a word's letters"),
    ("char-rnn", Model::CharacterRnn, "an LSTM over a word's letters in each direction"),
    ("kanji", Model::Kanji, "skip-gram with kanji and their components"),
];

const WEIGHTINGS: &[Choice<Weighting>] = &[
    ("raw", Weighting::Raw, "plain counts"),
    ("ppmi", Weighting::Ppmi, "positive pointwise mutual information"),
    ("ttest", Weighting::TTest, "the t-test"),
    ("ratio", Weighting::Ratio, "p(context | word) / p(context)"),
];

#[derive(Args)]
pub(crate) struct Train {
    /// The file to write, or - for standard output. Any format but .vectors gets the context vectors in a second file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Its format [default: from its name]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    to: Option<Format>,
    /// With any format but .vectors, write the word vectors and drop the rest of the model
    #[arg(long)]
    words_only: bool,
    /// Keep the parsed corpus in this file, and use it again while the corpus is unchanged
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    /// Train on the first N tokens, rounded up to about 50,000
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// dm, dbow: also write the corpus's own paragraph vectors, as a .npy matrix
    #[arg(long, value_name = "FILE")]
    paragraphs: Option<PathBuf>,
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    flags: VectorFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
struct VectorFlags {
    /// How to learn the vectors
    #[arg(long, default_value = "skipgram", value_parser = one_of(MODELS))]
    model: Model,
    /// The length of a vector [default: 100; sparse-cbow 300]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// Context words on each side [default: 10; count 5]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Leave out rarer words [default: 10]
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Passes over the data [default: 3; dm and sent2vec 10; glove 15; dbow 20; more on under 16M tokens]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The first step size [default: 0.05; skipgram, compositional and char-* 0.025; sent2vec 0.5]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// Noise words for each true one [default: 10]
    #[arg(long, value_name = "N")]
    negative: Option<usize>,
    /// Thin out words above this share of the corpus; 0 keeps all [default: 0.0001]
    #[arg(long, value_name = "SHARE")]
    sample: Option<f64>,
    /// fasttext: the shortest n-gram [default: 3]
    #[arg(long, value_name = "N")]
    min_n: Option<usize>,
    /// fasttext: the longest n-gram [default: 6]
    #[arg(long, value_name = "N")]
    max_n: Option<usize>,
    /// fasttext, sent2vec: the rows that n-grams are hashed into [default: 2000000; sent2vec 500000]
    #[arg(long, value_name = "N")]
    buckets: Option<usize>,
    /// glove: the count at which a pair gets full weight [default: 100; less on under 16M tokens]
    #[arg(long, value_name = "COUNT")]
    x_max: Option<f64>,
    /// count: what counts become [default: ppmi]
    #[arg(long, value_parser = one_of(WEIGHTINGS))]
    weighting: Option<Weighting>,
    /// count: how many of the commonest words are contexts [default: 10000]
    #[arg(long, value_name = "N")]
    contexts: Option<usize>,
    /// count: keep each word's N heaviest contexts, and scale it to unit length
    #[arg(long, value_name = "N")]
    top_contexts: Option<usize>,
    /// count: keep one dimension for each context
    #[arg(long, conflicts_with = "dim")]
    no_svd: bool,
    /// count, lsa: the power of the singular values [default: 0.5; lsa 1]
    #[arg(long, value_name = "POWER")]
    singular_power: Option<f64>,
    /// dm, dbow: each sentence is a paragraph, and not each document
    #[arg(long)]
    per_sentence: bool,
    /// sparse-cbow: the L1 penalty; a larger one gives more zeros [default: 0.25]
    #[arg(long, value_name = "WEIGHT")]
    penalty: Option<f64>,
    /// kanji: a table of each character's components [default: use the kanji alone]
    #[arg(long, value_name = "FILE")]
    components: Option<PathBuf>,
}

impl VectorFlags {
    fn config(&self, seed: u64) -> anyhow::Result<TrainConfig> {
        let mut config = TrainConfig::new(self.model);
        set(&mut config.dimensions, self.dim);
        set(&mut config.window, self.window);
        set(&mut config.min_count, self.min_count);
        config.epochs = self.epochs;
        set(&mut config.learning_rate, self.learning_rate);
        set(&mut config.negatives, self.negative);
        set(&mut config.sample, self.sample);
        set(&mut config.ngram_lengths[0], self.min_n);
        set(&mut config.ngram_lengths[1], self.max_n);
        set(&mut config.buckets, self.buckets);
        config.full_weight_count = self.x_max;
        set(&mut config.weighting, self.weighting);
        set(&mut config.contexts, self.contexts);
        set(&mut config.singular_power, self.singular_power);
        config.top_contexts = self.top_contexts;
        config.reduce = !self.no_svd;
        config.seed = seed;
        set(&mut config.penalty, self.penalty);
        config.per_sentence = self.per_sentence;
        anyhow::ensure!(
            self.components.is_none() || self.model == Model::Kanji,
            "--components needs --model kanji"
        );
        config.components = self.components.as_deref().map(Components::read).transpose()?;
        Ok(config)
    }
}

impl Train {
    pub(super) fn run(self, common: &Common, threads: usize) -> anyhow::Result<()> {
        let started = Instant::now();
        let config = self.flags.config(common.seed)?;
        config.check()?;
        let (output, context_output) = self.admit_outputs(&config)?;
        let mut corpus =
            IdCorpus::prepare(&self.corpus.path, &self.corpus.options(), self.ids.as_deref())?;
        corpus.truncate(self.limit.unwrap_or(u64::MAX));
        let tokens = corpus.tokens();
        let mut config = config.for_corpus(tokens);
        check_room(&config, &corpus, &output, context_output.is_some())?;

        let schedule = describe_schedule(&config, tokens);
        if let Some(schedule) = &schedule {
            tracing::info!("training on {tokens} tokens; epochs: {schedule}");
        }
        let vectors = train_with_bar(&config, &corpus)?;
        let mut summary = output.save(&vectors)?;
        if config.model == Model::SparseCbow {
            add_sparsity(&mut summary, &vectors);
        }
        if let Some((path, matrix)) = self.paragraphs.as_ref().zip(vectors.paragraphs()) {
            stream_atomically(path, |file| matrix.write_npy(file).map_err(io::Error::other))?;
            let text = format!("{}: {} rows", path.display(), matrix.nrows());
            summary.add("paragraphs", text, json!({ "paragraphs": matrix.nrows() }));
        }
        if let Some(output) = context_output {
            output.save(&vectors.context_vectors().expect("the model has context vectors"))?;
            let file = output.path.display().to_string();
            summary.add("context", &file, json!({ "context_file": file }));
        }
        if let Some(schedule) = schedule {
            summary.add("epochs", schedule, json!({ "epochs": config.epochs }));
        }
        // The table is too long to print among the settings.
        config.components = None;
        let seconds = started.elapsed().as_secs_f64();
        summary.add(
            "training",
            format!("{tokens} tokens, seed {}, {seconds:.1} s (threads: {threads})", common.seed),
            json!({ "tokens": tokens, "seconds": seconds, "threads": threads, "settings": config }),
        );
        print_beside(self.paragraphs.iter().chain([&self.out]), &summary, common)
    }

    /// Passes every output through the gate. Returns the file of word vectors, and the file of
    /// context vectors if there is to be one.
    fn admit_outputs(&self, config: &TrainConfig) -> anyhow::Result<(Output, Option<Output>)> {
        let mut gate = OutputGate::new([&self.corpus.path]);
        gate.protect(&self.flags.components);
        admit_ids(self.ids.as_deref(), &mut gate)?;
        let output = Output::admit(&self.out, self.to, &mut gate)?;
        if let Some(path) = &self.paragraphs {
            let has_paragraphs =
                matches!(config.model, Model::DistributedMemory | Model::DistributedBag);
            anyhow::ensure!(has_paragraphs, "--paragraphs needs --model dm or dbow");
            let is_shared = is_standard_output(path) && is_standard_output(&self.out);
            anyhow::ensure!(
                *path != self.out && !is_shared,
                "--paragraphs and --out name the same file"
            );
            gate.admit(path)?;
        }

        let name = self.out.display();
        if output.format == Format::Native {
            anyhow::ensure!(!self.words_only, "--words-only needs another format than .vectors");
            return Ok((output, None));
        }
        anyhow::ensure!(
            self.words_only || !config.model.is_extended(),
            "{name}: this format holds only the word vectors, and the rest of this model would be lost. \
             Write a .vectors file, or use --words-only"
        );
        if self.words_only || !config.has_context() {
            return Ok((output, None));
        }
        anyhow::ensure!(
            !is_stream(&self.out),
            "{name}: this format needs a second file for the context vectors, and a pipe or a device takes only one. \
             Use --to vectors, or --words-only"
        );
        let context = Output::admit(&context_path(&self.out), Some(output.format), &mut gate)?;
        Ok((output, Some(context)))
    }
}

/// Refuses to train a model that would not fit on the disk.
fn check_room(
    config: &TrainConfig,
    corpus: &IdCorpus,
    output: &Output,
    has_context_file: bool,
) -> anyhow::Result<()> {
    let [words, dimensions] = config.shape(corpus)?;
    let is_native = output.format == Format::Native;
    let mut rows = words;
    if has_context_file || (is_native && config.has_context()) {
        rows += words;
    }
    if is_native && matches!(config.model, Model::FastText | Model::Sent2Vec) {
        rows += config.buckets;
    }
    let is_sparse = config.model == Model::SparseCbow || !config.reduce;
    output.check_room(rows * dimensions, if is_sparse { Numbers::Sparse } else { Numbers::Dense })
}

/// The settings that may have been chosen from the corpus's size. `None` for a model without epochs.
fn describe_schedule(config: &TrainConfig, tokens: u64) -> Option<String> {
    let epochs = config.epochs_for(tokens);
    match config.model {
        Model::Glove => {
            Some(format!("{epochs}, with x-max {}", config.full_weight_count_for(tokens)))
        }
        model => model.is_iterative().then(|| epochs.to_string()),
    }
}

/// `a.vec.gz` gives `a.context.vec.gz`.
fn context_path(out: &Path) -> PathBuf {
    let name = out.file_name().unwrap_or_default().to_string_lossy();
    let stem = uncompressed_name(out).file_stem().unwrap_or_default().to_string_lossy();
    out.with_file_name(name.replacen(&*stem, &format!("{stem}.context"), 1))
}

/// Replaces a default with a flag, if that was given.
pub(crate) fn set<T>(setting: &mut T, flag: Option<T>) {
    if let Some(value) = flag {
        *setting = value;
    }
}

pub(crate) fn train_with_bar(
    config: &TrainConfig,
    corpus: &IdCorpus,
) -> anyhow::Result<WordVectors> {
    let total = corpus.tokens() as usize * config.epochs_for(corpus.tokens());
    let bar = Mutex::new(TrainingBar::new("tokens"));
    Ok(config.train(corpus, move |share| {
        let mut bar = bar.lock().expect("drawing does not panic");
        bar.show("training", (share * total as f64) as usize, total);
    })?)
}
