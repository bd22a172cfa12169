//! The flags that shape a model and its training.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use compsem_training::{EncoderKind, ModelConfig, Optimiser, Preset, Schedule, Training};

use super::extensions::ExtensionFlags;
use super::heads::HeadFlags;
use crate::options::{Choice, one_of};

const ENCODERS: &[Choice<EncoderKind>] = &[
    ("cky", EncoderKind::Cky, "the CKY tree-LSTM with an annealed softmax"),
    ("cky-st", EncoderKind::CkyStraightThrough, "the CKY tree-LSTM with straight-through choices"),
    ("shift-reduce", EncoderKind::ShiftReduce, "the beam search shift-reduce tree-LSTM"),
    ("beam-tree", EncoderKind::BeamTree, "the beam search easy-first parser"),
    ("gumbel", EncoderKind::Gumbel, "the easy-first, straight-through Gumbel tree-LSTM"),
    ("rl-spinn", EncoderKind::RlSpinn, "SPINN with its parser trained by REINFORCE"),
    ("spinn", EncoderKind::Spinn, "SPINN, which imitates the training data's parses"),
    ("supervised", EncoderKind::Supervised, "the tree-LSTM over the data's binary parses"),
    (
        "child-sum",
        EncoderKind::ChildSum,
        "the child-sum tree-LSTM over full parses or dependencies",
    ),
    ("left", EncoderKind::Left, "the tree-LSTM over left-branching trees"),
    ("right", EncoderKind::Right, "the tree-LSTM over right-branching trees"),
    ("balanced", EncoderKind::Balanced, "the tree-LSTM over balanced trees"),
    ("random", EncoderKind::Random, "the tree-LSTM over random trees"),
    ("on-lstm", EncoderKind::OnLstm, "the ordered-neurons LSTM"),
    ("lstm", EncoderKind::Lstm, "the LSTM"),
    ("bow", EncoderKind::BagOfWords, "the bag of words"),
    ("rae", EncoderKind::RecursiveAutoencoder, "the recursive autoencoder, with greedy trees"),
    ("mv-rnn", EncoderKind::MatrixVector, "the matrix-vector network over the data's parses"),
    ("arc-i", EncoderKind::ArcOne, "convolutions over each sentence; --dim is the feature maps"),
    ("arc-ii", EncoderKind::ArcTwo, "convolutions over the pair; likewise"),
    ("bilstm-max", EncoderKind::BiLstmMax, "InferSent's bidirectional LSTM with max pooling"),
    ("dan", EncoderKind::DeepAveraging, "the deep averaging network over words and bigrams"),
    ("transformer", EncoderKind::Transformer, "two layers of the Transformer"),
    ("gru", EncoderKind::Gru, "Skip-Thought's GRU"),
    ("twin-gru", EncoderKind::TwinGru, "Quick Thoughts' two GRUs"),
    ("adnet", EncoderKind::Adnet, "splits meaning from form, where each label is a form"),
];

const PRESETS: &[Choice<Preset>] =
    &[("tuned", Preset::Tuned, "the options that did best on SNLI dev")];

const OPTIMISERS: &[Choice<Optimiser>] =
    &[("adam", Optimiser::Adam, "Adam"), ("sgd", Optimiser::Sgd, "plain gradient descent")];

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelFlags {
    /// How to compose a sentence
    #[arg(long, default_value = "cky", value_parser = one_of(ENCODERS))]
    encoder: EncoderKind,
    /// Start from these settings; other flags win
    #[arg(long, value_parser = one_of(PRESETS))]
    preset: Option<Preset>,
    /// Attend over each sentence's steps, nodes or spans, guided by the other sentence
    #[arg(long)]
    attention: bool,
    /// The width of the beam, for shift-reduce and the beam tree
    #[arg(long, value_name = "N", default_value_t = ModelConfig::default().beam)]
    beam: usize,
    /// Start with a beam this wide, and narrow it to --beam over two epochs
    #[arg(long, value_name = "N")]
    first_beam: Option<usize>,
    /// A file of word vectors to start from, in any format [default: random vectors]
    #[arg(long, value_name = "FILE")]
    pub(super) vectors: Option<PathBuf>,
    /// Keep only that file's first N words besides those of the data, for a smaller model; 0 keeps all
    #[arg(long, value_name = "N", default_value_t = 0)]
    keep_words: usize,
    /// The length of a sentence vector [default: 100, or 256 with --targets]
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// The length of a random word vector, or of one reduced from --targets [default: 100, or 256]
    #[arg(long, value_name = "N", conflicts_with = "vectors")]
    word_dim: Option<usize>,
    /// The width of the classifier's hidden layer, or of a decoder's state
    #[arg(long, value_name = "N", default_value_t = ModelConfig::default().head_size)]
    head_dim: usize,
    /// Do not lower-case words
    #[arg(long)]
    keep_case: bool,
    #[command(flatten)]
    extensions: ExtensionFlags,
    #[command(flatten)]
    heads: HeadFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Schedule")]
pub(super) struct ScheduleFlags {
    /// The most passes over the data
    #[arg(long, value_name = "N", default_value_t = Schedule::default().epochs)]
    epochs: usize,
    /// Stop after this many epochs without a better dev score
    #[arg(long, value_name = "EPOCHS", default_value_t = Schedule::default().patience)]
    patience: f64,
    /// Score on dev after each epoch, and within it about this many examples apart
    #[arg(long, value_name = "N", default_value_t = Schedule::default().check_every)]
    check_every: usize,
    /// Examples in a step
    #[arg(long, value_name = "N", default_value_t = Schedule::default().batch_size)]
    batch: usize,
    /// The update rule [default: adam, or sgd with --targets]
    #[arg(long, value_parser = one_of(OPTIMISERS))]
    optimiser: Option<Optimiser>,
    /// Its step size [default: 0.001 for adam, 8 for sgd]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f64>,
    /// Halve the step size, smoothly, over each so many epochs
    #[arg(long, value_name = "EPOCHS")]
    half_life: Option<f64>,
    /// Do not shuffle the first epoch, so that the --train files can go from easy to hard
    #[arg(long)]
    curriculum: bool,
    /// Leave the word vectors as they start
    #[arg(long)]
    freeze_words: bool,
    /// Scale gradients down to this norm
    #[arg(long, value_name = "NORM", default_value_t = Schedule::default().max_gradient_norm)]
    clip: f64,
    /// Save a checkpoint at each check, and at least this often [default: 60]
    #[arg(long, value_name = "SECONDS")]
    checkpoint_every: Option<u64>,
}

impl ModelFlags {
    /// With the usual sizes, which is enough to tell what data the model can read.
    pub(super) fn config(&self) -> ModelConfig {
        self.over(ModelConfig::default(), &mut Schedule::default())
    }

    pub(super) fn apply<'a>(&'a self, training: &mut Training<'a>) {
        training.vectors = self.vectors.as_deref();
        training.kept_words = (self.keep_words > 0).then_some(self.keep_words);
        training.model = self.over(training.model.clone(), &mut training.schedule);
    }

    fn over(&self, mut model: ModelConfig, schedule: &mut Schedule) -> ModelConfig {
        if let Some(preset) = self.preset {
            preset.apply(&mut model, schedule);
        }
        (model.encoder, model.attention) = (self.encoder, model.attention || self.attention);
        (model.beam, model.first_beam) = (self.beam, self.first_beam);
        model.hidden_size = self.dim.unwrap_or(model.hidden_size);
        model.word_size = self.word_dim.unwrap_or(model.word_size);
        (model.head_size, model.lowercase) = (self.head_dim, !self.keep_case);
        self.extensions.apply(&mut model.extensions);
        self.heads.apply(&mut model.heads);
        model
    }
}

impl ScheduleFlags {
    pub(super) fn apply(&self, training: &mut Training) {
        training.schedule.epochs = self.epochs;
        training.schedule.patience = self.patience;
        training.schedule.check_every = self.check_every;
        training.schedule.batch_size = self.batch;
        if let Some(optimiser) =
            self.optimiser.filter(|&named| named != training.schedule.optimiser)
        {
            (training.schedule.optimiser, training.schedule.learning_rate) =
                (optimiser, optimiser.usual_rate());
        }
        training.schedule.learning_rate =
            self.learning_rate.unwrap_or(training.schedule.learning_rate);
        training.schedule.half_life = self.half_life.or(training.schedule.half_life);
        training.schedule.curriculum = self.curriculum;
        training.schedule.max_gradient_norm = self.clip;
        training.schedule.freeze_words = self.freeze_words;
        training.checkpoint_every =
            self.checkpoint_every.map_or(training.checkpoint_every, Duration::from_secs);
    }
}
