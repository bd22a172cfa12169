//! The flags that shape a model and its training.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use compsem_experiments::apply_tuned_preset;
use compsem_training::{
    EncoderSpec, ModelConfig, Optimiser, Schedule, Training, VectorSource, encoders,
};

use super::encoder_options::EncoderFlags;
use super::heads::HeadFlags;
use crate::options::{Choice, name_of, one_of, with_default};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    /// CKY with attention, noise, a balanced prior and pruning; faster, but no more accurate
    Tuned,
}

fn encoder_names() -> impl TypedValueParser<Value = &'static EncoderSpec> {
    let names = encoders::ALL.iter().map(|spec| PossibleValue::new(spec.name).help(spec.summary));
    PossibleValuesParser::new(names).try_map(|name| encoders::find(&name, &[]))
}

fn size_help(help: &str, usual: usize) -> String {
    with_default(help, format!("{usual}, or {} with --targets", Training::DICTIONARY_SIZE))
}

fn rate_help() -> String {
    let rates =
        OPTIMISERS.iter().map(|(name, rule, _)| format!("{} for {name}", rule.usual_rate()));
    let softmax = format!("{} for a dictionary's softmax", Training::SOFTMAX_RATE);
    with_default("The optimiser's step size", rates.chain([softmax]).collect::<Vec<_>>().join(", "))
}

fn optimiser_help() -> String {
    let rules = [Optimiser::default(), Training::DICTIONARY_OPTIMISER];
    let [usual, dictionary] = rules.map(|rule| name_of(OPTIMISERS, rule));
    with_default("The update rule", format!("{usual}, or {dictionary} with --loss cosine"))
}

const OPTIMISERS: &[Choice<Optimiser>] =
    &[("adam", Optimiser::Adam, "Adam"), ("sgd", Optimiser::Sgd, "plain gradient descent")];

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelFlags {
    /// How to compose a sentence
    #[arg(long, default_value = ModelConfig::default().encoder.name, value_parser = encoder_names())]
    encoder: &'static EncoderSpec,
    /// Start from these settings; other flags win
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// Attend over each sentence's steps, nodes or spans, guided by the other sentence
    #[arg(long)]
    attention: bool,
    /// The width of the parser's beam
    #[arg(long, value_name = "N", default_value_t = ModelConfig::default().beam)]
    beam: usize,
    /// Start with a beam this wide, and narrow it to --beam over two epochs
    #[arg(long, value_name = "N")]
    first_beam: Option<usize>,
    /// A file of word vectors to start from, in any format, or a distilled model [default: random vectors]
    #[arg(long, value_name = "FILE")]
    pub(super) vectors: Option<PathBuf>,
    /// Keep only the first N words of --vectors besides those of the data, for a smaller model; 0 keeps all
    #[arg(long, value_name = "N", default_value_t = 0)]
    keep_words: usize,
    #[arg(long, value_name = "N")]
    #[arg(help = size_help("The length of a sentence vector", ModelConfig::default().hidden_size))]
    dim: Option<usize>,
    #[arg(long, value_name = "N", conflicts_with = "vectors")]
    #[arg(help = size_help("The length of a word vector", ModelConfig::default().word_size))]
    word_dim: Option<usize>,
    #[arg(long, value_name = "N", help = with_default(
        "The width of the classifier's hidden layer, or of a decoder's state; 0 makes the classifier linear",
        ModelConfig::default().head_size,
    ))]
    head_dim: Option<usize>,
    /// Do not lower-case words
    #[arg(long)]
    keep_case: bool,
    #[command(flatten)]
    options: EncoderFlags,
    #[command(flatten)]
    pub(super) heads: HeadFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Schedule")]
pub(super) struct ScheduleFlags {
    #[arg(long, value_name = "N", help = with_default("The most passes over the data", Schedule::default().epochs))]
    epochs: Option<usize>,
    #[arg(long, value_name = "EPOCHS", help = with_default(
        "Stop after this many epochs without a better dev score",
        Schedule::default().patience,
    ))]
    patience: Option<f64>,
    /// Score on dev after about every N examples, and at the end of each epoch
    #[arg(long, value_name = "N", default_value_t = Schedule::default().check_every)]
    check_every: usize,
    #[arg(long, value_name = "N", help = with_default(
        "The number of examples in a step",
        format!("{}, or {} for a dictionary's softmax", Schedule::default().batch_size, Training::SOFTMAX_BATCH),
    ))]
    batch: Option<usize>,
    #[arg(long, value_parser = one_of(OPTIMISERS), help = optimiser_help())]
    optimiser: Option<Optimiser>,
    #[arg(long, value_name = "RATE", help = rate_help())]
    learning_rate: Option<f64>,
    #[arg(long, value_name = "EPOCHS", help = with_default(
        "Decay the step size exponentially, so that it halves over this many epochs",
        format!("no decay, or {} for a dictionary's softmax", Training::SOFTMAX_HALF_LIFE),
    ))]
    half_life: Option<f64>,
    /// Raise the step size from zero over this share of the steps, and then lower it to zero at the last epoch
    #[arg(long, value_name = "SHARE")]
    warm_up: Option<f64>,
    /// Shrink the weight matrices at each step by this times the step size, as AdamW does
    #[arg(long, value_name = "DECAY")]
    weight_decay: Option<f64>,
    /// Do not shuffle the first epoch, so that the --train files can go from easy to hard
    #[arg(long)]
    curriculum: bool,
    /// Leave the word vectors as they start
    #[arg(long)]
    pub(super) freeze_words: bool,
    /// Scale gradients down to this norm
    #[arg(long, value_name = "NORM", default_value_t = Schedule::default().max_gradient_norm)]
    clip: f64,
    /// Save a checkpoint at each check, and at least this often
    #[arg(long, value_name = "SECONDS", default_value_t = Training::CHECKPOINT_EVERY.as_secs())]
    checkpoint_every: u64,
}

impl ModelFlags {
    /// The model without the sizes that --targets sets, which is enough to tell what data it can read.
    pub(super) fn config(&self) -> ModelConfig {
        self.over(ModelConfig::default(), &mut Schedule::default())
    }

    /// A model that is continued keeps its shape, so that only its dropout can change.
    pub(super) fn apply<'a>(&'a self, training: &mut Training<'a>) {
        if training.from_model.is_some() {
            return self.options.apply(&mut training.model.options);
        }
        training.vectors = self.vectors.as_deref().map(VectorSource::File);
        training.kept_words = (self.keep_words > 0).then_some(self.keep_words);
        training.model = self.over(training.model.clone(), &mut training.schedule);
    }

    fn over(&self, mut model: ModelConfig, schedule: &mut Schedule) -> ModelConfig {
        if self.preset == Some(Preset::Tuned) {
            apply_tuned_preset(&mut model, schedule);
        }
        model.encoder = self.encoder;
        model.attention |= self.attention;
        model.beam = self.beam;
        model.first_beam = self.first_beam;
        model.hidden_size = self.dim.unwrap_or(model.hidden_size);
        model.word_size = self.word_dim.unwrap_or(model.word_size);
        model.head_size = self.head_dim.unwrap_or(model.head_size);
        model.lowercase = !self.keep_case;
        self.options.apply(&mut model.options);
        self.heads.apply(&mut model.head);
        model
    }
}

impl ScheduleFlags {
    pub(super) fn apply(&self, training: &mut Training) {
        let usual = &training.schedule;
        let other_rule = self.optimiser.filter(|&named| named != usual.optimiser);
        let usual_rate = other_rule.map_or(usual.learning_rate, Optimiser::usual_rate);
        training.schedule = Schedule {
            epochs: self.epochs.unwrap_or(usual.epochs),
            patience: self.patience.unwrap_or(usual.patience),
            check_every: self.check_every,
            batch_size: self.batch.unwrap_or(usual.batch_size),
            optimiser: other_rule.unwrap_or(usual.optimiser),
            learning_rate: self.learning_rate.unwrap_or(usual_rate),
            half_life: self.half_life.or(usual.half_life),
            warm_up: self.warm_up.or(usual.warm_up),
            weight_decay: self.weight_decay.unwrap_or(usual.weight_decay),
            curriculum: self.curriculum,
            freeze_words: self.freeze_words,
            max_gradient_norm: self.clip,
            ..usual.clone()
        };
        training.checkpoint_every = Duration::from_secs(self.checkpoint_every);
    }
}
