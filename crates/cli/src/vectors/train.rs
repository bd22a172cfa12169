//! `compsem vectors train`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use compsem_embeddings::{
    Components, Format, IdCorpus, MODELS, Model, ModelSpec, Setting, TrainConfig, Weighting,
    WordVectors,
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
use super::{alternatives, name_of};
use crate::options::{Choice, Common, by_model, one_of, with_default};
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
#[command(next_help_heading = "Model", mut_args = complete_help)]
struct VectorFlags {
    /// How to learn the vectors
    #[arg(long, default_value = Model::SkipGram.spec().name, value_parser = model_names())]
    model: Model,
    /// The length of a vector
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// How many words on each side are context
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Leave out rarer words
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Passes over the data; a small corpus gets more by default
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The first step size
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// Noise words for each true one
    #[arg(long, value_name = "N")]
    negative: Option<usize>,
    /// Subsample words above this share of the corpus; 0 keeps all
    #[arg(long, value_name = "SHARE")]
    sample: Option<f64>,
    /// The shortest n-gram
    #[arg(long, value_name = "N")]
    min_n: Option<usize>,
    /// The longest n-gram
    #[arg(long, value_name = "N")]
    max_n: Option<usize>,
    /// How many rows n-grams are hashed into
    #[arg(long, value_name = "N")]
    buckets: Option<usize>,
    /// The count that gives a pair full weight; lower by default on a small corpus
    #[arg(long, value_name = "COUNT")]
    x_max: Option<f64>,
    /// How counts are weighted
    #[arg(long, value_parser = one_of(WEIGHTINGS))]
    weighting: Option<Weighting>,
    /// How many of the commonest words are contexts
    #[arg(long, value_name = "N")]
    contexts: Option<usize>,
    /// Keep each word's N heaviest contexts, and scale it to unit length
    #[arg(long, value_name = "N")]
    top_contexts: Option<usize>,
    /// Keep one dimension for each context
    #[arg(long, conflicts_with_all = ["dim", "singular_power"])]
    no_svd: bool,
    /// The power of the singular values
    #[arg(long, value_name = "POWER")]
    singular_power: Option<f64>,
    /// Make each sentence a paragraph, in place of each document
    #[arg(long)]
    per_sentence: bool,
    /// The L1 penalty; a larger one gives more zeros
    #[arg(long, value_name = "WEIGHT")]
    penalty: Option<f64>,
    /// A table of each kanji's components; without it the kanji alone are used
    #[arg(long, value_name = "FILE")]
    components: Option<PathBuf>,
}

/// A flag's name, its setting, and whether it was given.
type ModelFlag = (&'static str, Setting, fn(&VectorFlags) -> bool);

const MODEL_FLAGS: &[ModelFlag] = &[
    ("dim", Setting::Dimensions, |flags| flags.dim.is_some()),
    ("window", Setting::Window, |flags| flags.window.is_some()),
    ("epochs", Setting::Epochs, |flags| flags.epochs.is_some()),
    ("learning-rate", Setting::LearningRate, |flags| flags.learning_rate.is_some()),
    ("negative", Setting::Negatives, |flags| flags.negative.is_some()),
    ("sample", Setting::Sample, |flags| flags.sample.is_some()),
    ("min-n", Setting::NgramLengths, |flags| flags.min_n.is_some()),
    ("max-n", Setting::NgramLengths, |flags| flags.max_n.is_some()),
    ("buckets", Setting::Buckets, |flags| flags.buckets.is_some()),
    ("x-max", Setting::FullWeightCount, |flags| flags.x_max.is_some()),
    ("weighting", Setting::Weighting, |flags| flags.weighting.is_some()),
    ("contexts", Setting::Contexts, |flags| flags.contexts.is_some()),
    ("top-contexts", Setting::TopContexts, |flags| flags.top_contexts.is_some()),
    ("no-svd", Setting::Reduce, |flags| flags.no_svd),
    ("singular-power", Setting::SingularPower, |flags| flags.singular_power.is_some()),
    ("per-sentence", Setting::PerSentence, |flags| flags.per_sentence),
    ("penalty", Setting::Penalty, |flags| flags.penalty.is_some()),
    ("components", Setting::Components, |flags| flags.components.is_some()),
];

/// The value of a flag's setting, if it has one to show. The corpus is taken to be large.
fn value_of(flag: &str, config: &TrainConfig) -> Option<String> {
    Some(match flag {
        "min-count" => config.min_count.to_string(),
        "dim" => config.dimensions.to_string(),
        "window" => config.window.to_string(),
        "epochs" => config.epochs_for(u64::MAX).to_string(),
        "learning-rate" => config.learning_rate.to_string(),
        "negative" => config.negatives.to_string(),
        "sample" => config.sample.to_string(),
        "min-n" => config.ngram_lengths[0].to_string(),
        "max-n" => config.ngram_lengths[1].to_string(),
        "buckets" => config.buckets.to_string(),
        "x-max" => config.full_weight_count_for(u64::MAX).to_string(),
        "weighting" => name_of(WEIGHTINGS, config.weighting).to_string(),
        "contexts" => config.contexts.to_string(),
        "singular-power" => config.singular_power.to_string(),
        "penalty" => config.penalty.to_string(),
        _ => return None,
    })
}

/// Adds to a flag's help the models that take it, and their defaults.
fn complete_help(flag: Arg) -> Arg {
    let name = flag.get_long().unwrap_or_default();
    let setting = MODEL_FLAGS.iter().find(|known| known.0 == name).map(|known| known.1);
    let takes = |spec: &ModelSpec| setting.is_none_or(|setting| spec.takes(setting));
    let mut help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let users = Vec::from_iter(MODELS.iter().filter(|spec| takes(spec)));
    if 2 * users.len() < MODELS.len() {
        help += &format!(". For {}", models_with(takes));
    } else if users.len() < MODELS.len() {
        help += &format!(". Not for {}", models_with(|spec| !takes(spec)));
    }
    let default =
        |spec: &&ModelSpec| Some((spec.name, value_of(name, &TrainConfig::new(spec.model))?));
    if let Some(defaults) = users.iter().map(default).collect::<Option<Vec<_>>>() {
        help = with_default(&help, by_model(defaults));
    }
    flag.help(help)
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
    let models = models_with(&property);
    anyhow::ensure!(
        property(spec),
        "--{flag} needs --model {models}; {} does not use it",
        spec.name
    );
    Ok(())
}

impl VectorFlags {
    fn config(&self, seed: u64) -> anyhow::Result<TrainConfig> {
        for &(flag, setting, _) in MODEL_FLAGS.iter().filter(|(.., is_given)| is_given(self)) {
            require_model(self.model, flag, |spec| spec.takes(setting))?;
        }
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

        let schedule = describe_schedule(&config);
        if let Some(schedule) = &schedule {
            tracing::info!("training on {tokens} tokens; epochs: {schedule}");
        }
        let vectors = train_with_bar(&config, &corpus)?;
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
        gate.protect(&self.flags.components);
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
    corpus: &IdCorpus,
) -> anyhow::Result<WordVectors> {
    let mut bar = TrainingBar::new("tokens");
    Ok(config.train(corpus, |progress| bar.show("training", progress.done, progress.total))?)
}
