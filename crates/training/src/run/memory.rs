//! How much memory and disk a model's weights take, and refusing what cannot fit.

use compsem_tensor::{Device, require_memory};

use super::Training;
use crate::config::Optimiser;
use crate::error::Error;
use crate::model::SentenceModel;
use crate::model::folder::FUSED_COPIES;

/// To train, the fused back end also packs the weights for the reverse sweep, and sums their gradient.
const FUSED_TRAINING_COPIES: usize = FUSED_COPIES + 3;

/// How many weights a run has.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    /// The weights outside the word table.
    pub(crate) dense: usize,
    /// The weights of the word table that trains.
    pub(crate) words: usize,
}

impl Weights {
    pub(crate) fn of(model: &SentenceModel) -> Self {
        Self { dense: model.parameter_count(), words: model.words.numel() }
    }

    /// The bytes of two checkpoints, and of the saved model and the one that is replacing it.
    pub(crate) fn disk_bytes(self, optimiser: Optimiser, untrained_values: usize) -> usize {
        let trained = self.dense + self.words;
        bytes(trained, 2 * stored_copies(optimiser)) + bytes(trained + untrained_values, 2)
    }
}

impl Training<'_> {
    /// Refuses weights that cannot be trained in memory, where `held` copies of them already are.
    pub(super) fn check_memory(&self, weights: Weights, held: usize) -> Result<(), Error> {
        let stored = stored_copies(self.schedule.optimiser);
        // Saving a checkpoint copies all that it stores. One more copy is the gradient of a dense
        // weight, or a word's row in the model that is saved. A GPU holds the originals.
        let saving = stored + 1;
        let copies =
            if self.runtime.device == Device::Cpu { stored + saving - held } else { saving };
        let is_fused = self.model.packs_weights(self.runtime);
        let dense_copies = copies + if is_fused { FUSED_TRAINING_COPIES } else { 0 };
        let needed =
            bytes(weights.dense, dense_copies).saturating_add(bytes(weights.words, copies));
        let millions = weights.dense.saturating_add(weights.words).div_ceil(1_000_000);
        let work = format!("training a model of about {millions} million weights");
        require_memory(needed, work).map_err(Error::ModelTooLarge)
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
