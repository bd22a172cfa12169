//! Training a modular head, in which each example keeps the best modules found for it so far.

use compsem_tensor::{Random, Tensor};
use serde::{Deserialize, Serialize};

use crate::model::{Head, Hidden};

/// The modules of each training example, end to end. It is empty unless the head is modular.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Compositions(Vec<u8>);

impl Compositions {
    /// Gives each of `examples` random modules, unless they have theirs already.
    pub(super) fn start(&mut self, head: &Head, examples: usize, random: &mut Random) {
        if let Head::Layers { hidden: Hidden::Modular(layer), .. } = head
            && self.0.len() != examples * layer.picks()
        {
            self.0 = layer.random_compositions(examples, random);
        }
    }

    /// If the head is modular, improves the compositions of `examples` and gives each example's loss
    /// under its own: the task's loss, from `losses`, plus the controller's.
    pub(super) fn losses(
        &mut self,
        head: &Head,
        examples: &[usize],
        sentences: &Tensor,
        losses: impl Fn(&Tensor) -> Tensor,
        random: &mut Random,
    ) -> Option<Tensor> {
        let Head::Layers { features, hidden: Hidden::Modular(layer), output, .. } = head else {
            return None;
        };
        let picks = layer.picks();
        let places = examples.iter().flat_map(|example| example * picks..(example + 1) * picks);
        let mut modules: Vec<u8> = places.clone().map(|place| self.0[place]).collect();
        let features = features.of(sentences);
        let losses = |hidden: &Tensor| losses(&output.forward(hidden));
        layer.improve(&features, &mut modules, Tensor::relu, losses, random);
        places.zip(&modules).for_each(|(place, &module)| self.0[place] = module);
        let task = losses(&layer.forward(&features, &modules, Tensor::relu));
        Some(task - layer.log_probabilities(&features, &modules))
    }
}
