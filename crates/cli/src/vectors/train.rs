//! `compsem vectors train`.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use compsem_embeddings::{
    Format, IdCorpus, MODELS, Model, ModelSpec, Setting, TrainConfig, Weighting, WordVectors,
};
use compsem_files::{
    OutputGate, is_standard_output, is_stream, stream_atomically, uncompressed_name,
};
use ndarray_npy::WriteNpyExt;
use serde_json::json;

use super::alternatives;
use super::corpus::Corpus;
use super::files::FORMATS;
use super::output::{Numbers, Output, admit_ids, print_beside};
use super::sparse::add_sparsity;
use crate::options::{Choice, Common, by_model, name_of, one_of, with_default};
use crate::progress::TrainingBar;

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
    /// The format to write [default: from the file's name]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    to: Option<Format>,
    /// With any format but .vectors, write the word vectors and drop the rest of the model
    #[arg(long)]
    words_only: bool,
    /// Go on from this .vectors file of skipgram or cbow, and add the corpus's new words to it
    #[arg(long, value_name = "FILE", conflicts_with = "dim")]
    from_model: Option<PathBuf>,
    /// Keep the parsed corpus in this file, and use it again while the corpus is unchanged
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    /// Train on the first N tokens, rounded up to about 50,000
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[arg(long, value_name = "FILE", help = format!(
        "Also write the corpus's own paragraph vectors, as a .npy matrix. For {}",
        models_with(|spec| spec.has_paragraphs)
    ))]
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
    #[arg(long, default_value = Model::SkipGram.spec().name, value_parser = model_names())]
    model: Model,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "The length of a vector", Setting::Dimensions, |usual| usual.dimensions))]
    dim: Option<usize>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "How many words on each side are context", Setting::Window, |usual| usual.window))]
    window: Option<usize>,
    #[arg(long, value_name = "N", help = min_count_help())]
    min_count: Option<u64>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "Passes over the data; a small corpus gets more by default",
        Setting::Epochs, |usual| usual.epochs_for(u64::MAX)))]
    epochs: Option<usize>,
    #[arg(long, value_name = "RATE", help = help_with_defaults(
        "The first step size", Setting::LearningRate, |usual| usual.learning_rate))]
    learning_rate: Option<f64>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "Noise words for each true one", Setting::Negatives, |usual| usual.negatives))]
    negative: Option<usize>,
    #[arg(long, value_name = "SHARE", help = help_with_defaults(
        "Subsample words above this share of the corpus; 0 keeps all",
        Setting::Sample, |usual| usual.sample))]
    sample: Option<f64>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "The shortest n-gram", Setting::NgramLengths, |usual| usual.ngram_lengths[0]))]
    min_n: Option<usize>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "The longest n-gram", Setting::NgramLengths, |usual| usual.ngram_lengths[1]))]
    max_n: Option<usize>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "How many rows n-grams are hashed into", Setting::Buckets, |usual| usual.buckets))]
    buckets: Option<usize>,
    #[arg(long, value_name = "COUNT", help = help_with_defaults(
        "The count that gives a pair full weight; lower by default on a small corpus",
        Setting::FullWeightCount, |usual| usual.full_weight_count_for(u64::MAX)))]
    x_max: Option<f64>,
    #[arg(long, value_parser = one_of(WEIGHTINGS), help = help_with_defaults(
        "How counts are weighted",
        Setting::Weighting, |usual| name_of(WEIGHTINGS, usual.weighting)))]
    weighting: Option<Weighting>,
    #[arg(long, value_name = "N", help = help_with_defaults(
        "How many of the commonest words are contexts", Setting::Contexts, |usual| usual.contexts))]
    contexts: Option<usize>,
    #[arg(long, value_name = "N", help = help(
        "Keep each word's N heaviest contexts, and scale it to unit length", Setting::TopContexts))]
    top_contexts: Option<usize>,
    #[arg(long, conflicts_with_all = ["dim", "singular_power"], help = help(
        "Keep one dimension for each context", Setting::Reduce))]
    no_svd: bool,
    #[arg(long, value_name = "POWER", help = help_with_defaults(
        "The power of the singular values", Setting::SingularPower, |usual| usual.singular_power))]
    singular_power: Option<f64>,
    #[arg(long, help = help(
        "Make each sentence a paragraph, in place of each document", Setting::PerSentence))]
    per_sentence: bool,
    #[arg(long, value_name = "WEIGHT", help = help_with_defaults(
        "The L1 penalty; a larger one gives more zeros", Setting::Penalty, |usual| usual.penalty))]
    penalty: Option<f64>,
    #[arg(long, value_name = "FILE", help = help(
        "A table of each kanji's components; without it the kanji alone are used",
        Setting::Components))]
    components: Option<PathBuf>,
}

/// A flag's help, which names the models that use its setting, or the fewer that do not.
fn help(text: &str, setting: Setting) -> String {
    match MODELS.iter().filter(|spec| spec.takes(setting)).count() {
        users if users == MODELS.len() => text.to_owned(),
        users if 2 * users < MODELS.len() => {
            format!("{text}. For {}", models_with(|spec| spec.takes(setting)))
        }
        _ => format!("{text}. Not for {}", models_with(|spec| !spec.takes(setting))),
    }
}

/// A flag's [`help`], followed by the `value` that it has in the defaults of each of its models.
fn help_with_defaults<T: Display>(
    text: &str,
    setting: Setting,
    value: fn(TrainConfig) -> T,
) -> String {
    let users = MODELS.iter().filter(|spec| spec.takes(setting));
    let defaults = users.map(|spec| (spec.name, value(TrainConfig::new(spec.model))));
    with_default(&help(text, setting), by_model(defaults))
}

fn min_count_help() -> String {
    let defaults = MODELS.iter().map(|spec| (spec.name, TrainConfig::new(spec.model).min_count));
    with_default("Leave out rarer words", by_model(defaults))
}

fn model_names() -> impl TypedValueParser<Value = Model> {
    let names = MODELS.iter().map(|spec| PossibleValue::new(spec.name).help(spec.summary));
    PossibleValuesParser::new(names)
        .map(|name| MODELS.iter().find(|spec| spec.name == name).expect("clap checked it").model)
}

fn models_with(property: impl Fn(&ModelSpec) -> bool) -> String {
    alternatives(MODELS.iter().filter(|spec| property(spec)).map(|spec| spec.name))
}

/// Refuses `flag` unless `model` has the `property` that makes the flag useful.
fn require_model(
    model: Model,
    flag: &str,
    property: impl Fn(&ModelSpec) -> bool,
) -> anyhow::Result<()> {
    let spec = model.spec();
    let users = models_with(&property);
    let name = spec.name;
    anyhow::ensure!(property(spec), "--{flag} needs --model {users}; {name} does not use it");
    Ok(())
}

impl VectorFlags {
    fn config(&self, seed: u64) -> anyhow::Result<TrainConfig> {
        use Setting::*;
        let mut config = TrainConfig { seed, ..TrainConfig::new(self.model) };
        set(&mut config.min_count, self.min_count);
        self.set("dim", Dimensions, &mut config.dimensions, self.dim)?;
        self.set("window", Window, &mut config.window, self.window)?;
        self.set("epochs", Epochs, &mut config.epochs, self.epochs)?;
        self.set("learning-rate", LearningRate, &mut config.learning_rate, self.learning_rate)?;
        self.set("negative", Negatives, &mut config.negatives, self.negative)?;
        self.set("sample", Sample, &mut config.sample, self.sample)?;
        self.set("min-n", NgramLengths, &mut config.ngram_lengths[0], self.min_n)?;
        self.set("max-n", NgramLengths, &mut config.ngram_lengths[1], self.max_n)?;
        self.set("buckets", Buckets, &mut config.buckets, self.buckets)?;
        self.set("x-max", FullWeightCount, &mut config.full_weight_count, self.x_max)?;
        self.set("weighting", Weighting, &mut config.weighting, self.weighting)?;
        self.set("contexts", Contexts, &mut config.contexts, self.contexts)?;
        self.set("top-contexts", TopContexts, &mut config.top_contexts, self.top_contexts)?;
        self.set("no-svd", Reduce, &mut config.reduce, self.no_svd.then_some(false))?;
        self.set("singular-power", SingularPower, &mut config.singular_power, self.singular_power)?;
        self.set("penalty", Penalty, &mut config.penalty, self.penalty)?;
        let per_sentence = self.per_sentence.then_some(true);
        self.set("per-sentence", PerSentence, &mut config.per_sentence, per_sentence)?;
        if let Some(path) = &self.components {
            require_model(self.model, "components", |spec| spec.takes(Components))?;
            config.components = Some(compsem_embeddings::Components::read(path)?);
        }
        Ok(config)
    }

    /// Stores a flag's `value` in `field` if it was given, unless the model does not use `setting`.
    fn set<T>(
        &self,
        flag: &str,
        setting: Setting,
        field: &mut T,
        value: Option<impl Into<T>>,
    ) -> anyhow::Result<()> {
        if let Some(value) = value {
            require_model(self.model, flag, |spec| spec.takes(setting))?;
            *field = value.into();
        }
        Ok(())
    }
}

impl Train {
    pub(super) fn run(self, common: &Common, threads: usize) -> anyhow::Result<()> {
        let started = Instant::now();
        let mut config = self.flags.config(common.seed)?;
        config.check()?;
        let (output, context_output) = self.admit_outputs(&config)?;
        let start = self.from_model.as_deref().map(WordVectors::load).transpose()?;
        set(&mut config.dimensions, start.as_ref().map(WordVectors::dimensions));
        let mut corpus =
            IdCorpus::prepare(&self.corpus.path, &self.corpus.options(), self.ids.as_deref())?;
        corpus.truncate(self.limit.unwrap_or(u64::MAX));
        let tokens = corpus.tokens();
        let mut config = config.for_corpus(tokens);
        check_room(&config, start.as_ref(), &corpus, &output, context_output.is_some())?;

        let schedule = describe_schedule(&config);
        if let Some(schedule) = &schedule {
            tracing::info!("training on {tokens} tokens; epochs: {schedule}");
        }
        let vectors = train_with_bar(&config, start.as_ref(), &corpus)?;
        let mut summary = output.save(&vectors)?;
        if config.model.spec().is_sparse {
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
        gate.protect(&self.flags.components).protect(&self.from_model);
        admit_ids(self.ids.as_deref(), &mut gate)?;
        let output = Output::admit(&self.out, self.to, &mut gate)?;
        if let Some(path) = &self.paragraphs {
            require_model(config.model, "paragraphs", |spec| spec.has_paragraphs)?;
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
            self.words_only || !config.model.spec().is_extended,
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
    start: Option<&WordVectors>,
    corpus: &IdCorpus,
    output: &Output,
    has_context_file: bool,
) -> anyhow::Result<()> {
    let [words, dimensions] = config.shape(start, corpus)?;
    let is_native = output.format == Format::Native;
    let mut rows = words;
    if has_context_file || (is_native && config.has_context()) {
        rows += words;
    }
    if is_native && config.model.spec().takes(Setting::Buckets) {
        rows += config.buckets;
    }
    let is_sparse = config.model.spec().is_sparse || !config.reduce;
    output.check_room(rows * dimensions, if is_sparse { Numbers::Sparse } else { Numbers::Dense })
}

/// The settings that may have been chosen from the corpus's size. `None` for a model without epochs.
fn describe_schedule(config: &TrainConfig) -> Option<String> {
    let epochs = config.epochs?;
    Some(match config.full_weight_count {
        Some(count) => format!("{epochs}, with x-max {count}"),
        None => epochs.to_string(),
    })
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
    start: Option<&WordVectors>,
    corpus: &IdCorpus,
) -> anyhow::Result<WordVectors> {
    let mut bar = TrainingBar::new("tokens");
    Ok(config.train_from(start, corpus, |progress| {
        bar.show("training", progress.done, progress.total)
    })?)
}
