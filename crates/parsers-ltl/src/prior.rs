//! A preference for one shape of tree.

use compsem_treelstm::{Pass, TreePrior};
use serde::{Deserialize, Serialize};

/// A shape for a parser to favour, by how much, and for how long.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    /// The shape.
    pub shape: TreePrior,
    /// The most that the prior adds to the score of one choice.
    pub weight: f32,
    /// The number of epochs over which the weight falls linearly to zero.
    pub epochs: Option<f64>,
}

impl Prior {
    /// A prior that never fades.
    pub fn new(shape: TreePrior, weight: f32) -> Self {
        Self { shape, weight, epochs: None }
    }

    pub(crate) fn at(self, pass: &Pass) -> (TreePrior, f32) {
        let left = self.epochs.map_or(1.0, |epochs| (1.0 - pass.epochs_done / epochs).max(0.0));
        (self.shape, self.weight * left as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fades_evenly_and_stays_gone() {
        let prior = Prior { epochs: Some(0.5), ..Prior::new(TreePrior::Left, 8.0) };
        let weight_at = |epochs_done| prior.at(&Pass { epochs_done, ..Pass::default() }).1;
        let weights = [0.0, 0.125, 0.5, 3.0].map(weight_at);
        assert_eq!(weights, [8.0, 6.0, 0.0, 0.0]);
    }
}
