//! How much memory and disk a model's weights take, and refusing what cannot fit.

use compsem_tensor::{Device, TensorFile, require_memory};
use compsem_treelstm::Backend;

use crate::model::WORDS;
use crate::{Error, ModelConfig, Optimiser, Runtime, SentenceModel};

/// The fused back end packs the weights for its kernels. These are its copies to encode.
const FUSED_COPIES: usize = 3;
/// To train, it also packs them for the reverse sweep, and sums their gradient.
const FUSED_TRAINING_COPIES: usize = FUSED_COPIES + 3;

/// How many weights a run has.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    /// Those outside the word table.
    pub(crate) dense: usize,
    /// Those of the word table that trains.
    pub(crate) words: usize,
}

impl Weights {
    pub(crate) fn of(model: &SentenceModel) -> Self {
        Self { dense: model.parameter_count(), words: model.words.numel() }
    }

    /// Refuses a run whose weights cannot fit in memory, where `held` copies of them already do.
    pub(crate) fn check_training(
        self,
        config: &ModelConfig,
        optimiser: Optimiser,
        runtime: Runtime,
        held: usize,
    ) -> Result<(), Error> {
        let stored = stored_copies(optimiser);
        // Saving a checkpoint copies all that it stores. One more copy is the gradient of a dense
        // weight, or a word's row in the model that is saved. A GPU holds the originals.
        let saving = stored + 1;
        let copies = if runtime.device == Device::Cpu { stored + saving - held } else { saving };
        let is_fused = config.runtime(runtime).backend() == Backend::Fused;
        let dense_copies = copies + if is_fused { FUSED_TRAINING_COPIES } else { 0 };
        let needed = bytes(self.dense, dense_copies).saturating_add(bytes(self.words, copies));
        let millions = self.dense.saturating_add(self.words).div_ceil(1_000_000);
        let work = format!("training a model of about {millions} million weights");
        require_memory(needed, work).map_err(Error::ModelTooLarge)
    }

    /// The bytes of two checkpoints, and of the saved model and the one that is replacing it.
    pub(crate) fn disk_bytes(self, optimiser: Optimiser, untrained_values: usize) -> usize {
        let trained = self.dense + self.words;
        bytes(trained, 2 * stored_copies(optimiser)) + bytes(trained + untrained_values, 2)
    }
}

/// The weights themselves, and the optimiser's state.
fn stored_copies(optimiser: Optimiser) -> usize {
    match optimiser {
        Optimiser::Adam => 3,
        Optimiser::Sgd => 1,
    }
}

fn bytes(values: usize, copies: usize) -> usize {
    values.saturating_mul(copies * size_of::<f32>())
}

/// Refuses to keep more words of a vector file than fit. The saved model is loaded again at the end
/// of a run, when its file is mapped beside it.
pub(crate) fn check_untrained_words(count: usize, row_size: usize) -> Result<(), Error> {
    let work = format!("keeping {count} words of the vector file");
    require_memory(bytes(count.saturating_mul(row_size), 2), work).map_err(Error::TooManyWords)
}

/// Refuses to load a model that cannot fit in memory.
pub(crate) fn check_loading(
    config: &ModelConfig,
    runtime: Runtime,
    weights: &TensorFile,
) -> Result<(), Error> {
    if runtime.device != Device::Cpu {
        return Ok(());
    }
    let words = weights.shape(WORDS).map_or(0, |shape| shape.iter().product());
    let is_fused = config.runtime(runtime).backend() == Backend::Fused;
    // Each dense parameter has room for its gradient.
    let dense_copies = 2 + if is_fused { FUSED_COPIES } else { 0 };
    let needed = bytes(weights.values() - words, dense_copies) + bytes(words, 1);
    require_memory(needed, "loading this model").map_err(Error::ModelTooLarge)
}
