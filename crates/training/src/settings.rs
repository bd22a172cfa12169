//! What to train and for how long. Every default is here.

use compsem_treelstm::{Backend, CellKind};
use serde::{Deserialize, Serialize};

use crate::{EncoderKind, Error, Extensions, Heads, Optimiser, Parses, Runtime, encoders};

pub(crate) const MAX_SIZE: usize = 4096;
const DEFAULT_BEAM: usize = 5;

/// The shape of a model. The defaults are those of §7.2.1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelConfig {
    /// The encoder.
    pub encoder: EncoderKind,
    /// The length of a word vector. A file of vectors brings its own.
    pub word_size: usize,
    /// The length of a sentence vector.
    pub hidden_size: usize,
    /// The width of the classifier's hidden layer.
    pub head_size: usize,
    /// Whether words are lower-cased before they are looked up.
    pub lowercase: bool,
    /// Whether each sentence of a pair becomes a weighted sum of its nodes (§7.2.1).
    pub attention: bool,
    /// The width of the beam, for shift-reduce and the beam tree.
    pub beam: usize,
    /// A width to start from, which narrows to `beam` over two epochs.
    pub first_beam: Option<usize>,
    /// What goes past the thesis.
    #[serde(default, skip_serializing_if = "Extensions::is_default")]
    pub extensions: Extensions,
    /// What stands above the encoder.
    #[serde(default, skip_serializing_if = "Heads::is_default")]
    pub heads: Heads,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            encoder: EncoderKind::Cky,
            word_size: 100,
            hidden_size: 100,
            head_size: 200,
            lowercase: true,
            attention: false,
            beam: DEFAULT_BEAM,
            first_beam: None,
            extensions: Extensions::default(),
            heads: Heads::default(),
        }
    }
}

impl ModelConfig {
    /// Whether the fused back end can run it.
    pub fn can_fuse(&self) -> bool {
        let has_mlp = self.encoder.has_chart() && self.extensions.scorer_size.is_some();
        self.encoder.can_fuse() && self.extensions.cell == CellKind::TreeLstm && !has_mlp
    }

    /// The parses that it takes, to train or else to encode.
    pub fn parses(&self, is_training: bool) -> Parses {
        let is_taught = is_training && self.extensions.tree_loss != 0.0;
        if is_taught { Parses::Optional } else { self.encoder.parses(is_training) }
    }

    /// The longest sentence to accept by default.
    pub fn max_tokens(&self, runtime: Runtime) -> usize {
        let unpruned = self.encoder.max_tokens(self.runtime(runtime));
        // A pruned chart of 1,000 tokens has about as many spans as the longest full one.
        match self.extensions.max_span {
            Some(band) if band <= unpruned * unpruned / 2000 => 1000,
            _ => unpruned,
        }
    }

    pub(crate) fn runtime(&self, offered: Runtime) -> Runtime {
        if self.can_fuse() { offered } else { offered.with_backend(Backend::Libtorch) }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (name, size) in
            [("word", self.word_size), ("hidden", self.hidden_size), ("head", self.head_size)]
        {
            require(
                (1..=MAX_SIZE).contains(&size),
                &format!("the {name} size must be from 1 to {MAX_SIZE}, not {size}"),
            )?;
        }
        require(
            self.encoder.has_beam() || !self.has_own_beam(),
            "only shift-reduce and the beam tree have a beam",
        )?;
        self.extensions.check(self.encoder)?;
        self.check_heads()?;
        encoders::beam(self).map(drop)
    }

    pub(crate) fn has_own_beam(&self) -> bool {
        self.beam != DEFAULT_BEAM || self.first_beam.is_some()
    }
}

/// How training proceeds. The thesis gives the batch size and the optimiser, but no rate.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Schedule {
    /// The most passes over the training data.
    pub epochs: usize,
    /// Stop once this many epochs have brought no better dev score.
    pub patience: f64,
    /// Score on dev at the end of each epoch, and evenly within it, about this many examples apart.
    pub check_every: usize,
    /// Examples in a step.
    pub batch_size: usize,
    /// The update rule.
    pub optimiser: Optimiser,
    /// Its step size.
    pub learning_rate: f64,
    /// The step size halves, smoothly, over each so many epochs.
    pub half_life: Option<f64>,
    /// Whether the first epoch takes the examples in the order given, such as the easy ones first.
    pub curriculum: bool,
    /// Whether the word vectors stay as they start.
    pub freeze_words: bool,
    /// Gradients are scaled down to this norm.
    pub max_gradient_norm: f64,
    /// Fixes the first weights and the order of the examples.
    pub seed: u64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            epochs: 20,
            patience: 2.0,
            check_every: 25_000,
            batch_size: 16,
            optimiser: Optimiser::Adam,
            learning_rate: Optimiser::Adam.usual_rate(),
            half_life: None,
            curriculum: false,
            freeze_words: false,
            max_gradient_norm: 5.0,
            seed: 1,
        }
    }
}

impl Schedule {
    pub(crate) fn rate_at(&self, epochs_done: f64) -> f64 {
        self.learning_rate * self.half_life.map_or(1.0, |epochs| 0.5_f64.powf(epochs_done / epochs))
    }

    pub(crate) fn checks_per_epoch(&self, examples: usize) -> usize {
        (examples / self.check_every).max(1)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require(self.epochs > 0, "the number of epochs must be at least 1")?;
        require(self.patience > 0.0, "the patience must be above 0")?;
        require(self.check_every > 0, "checks must be at least 1 example apart")?;
        require(self.batch_size > 0, "the batch size must be at least 1")?;
        require(
            self.learning_rate > 0.0 && self.learning_rate <= self.optimiser.highest_rate(),
            &format!(
                "the learning rate must be above 0 and at most {}",
                self.optimiser.highest_rate()
            ),
        )?;
        require(
            self.half_life.is_none_or(|epochs| epochs > 0.0 && epochs.is_finite()),
            "the half-life must be above 0",
        )?;
        require(self.max_gradient_norm > 0.0, "the largest gradient norm must be above 0")
    }
}

pub(crate) fn require(holds: bool, problem: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Setting(problem.to_owned())) }
}
