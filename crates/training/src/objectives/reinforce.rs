//! REINFORCE (Williams 1992), for an encoder that samples its trees.

use compsem_tensor::Tensor;
use serde::{Deserialize, Serialize};

/// How fast the baseline follows the rewards.
const BASELINE_RATE: f64 = 0.1;

/// The moving average of the rewards. It is `None` until the first reward.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct RewardBaseline(Option<f64>);

impl RewardBaseline {
    pub(super) fn value_or(&self, first: f64) -> f64 {
        self.0.unwrap_or(first)
    }

    /// Moves from `baseline`, which a batch was judged by, towards that batch's mean reward.
    pub(super) fn follow(&mut self, baseline: f64, reward: f64) {
        self.0 = Some(baseline + BASELINE_RATE * (reward - baseline));
    }
}

/// The loss whose gradient is the policy gradient. Both sentences of a pair share its reward.
pub(super) fn policy_loss(log_probabilities: &Tensor, rewards: &Tensor, baseline: f64) -> Tensor {
    -(log_probabilities.view([-1, rewards.size()[0]]) * (rewards - baseline)).sum(None)
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn descent_makes_the_trees_of_a_pair_likelier_if_it_beat_the_baseline() {
        let log_probabilities = Tensor::from_slice(&[-1_f32; 4]).set_requires_grad(true);
        policy_loss(&log_probabilities, &Tensor::from_slice(&[-0.25_f32, -3.0]), -1.0).backward();
        assert_eq!(to_vec(&log_probabilities.grad()), [-0.75, 2.0, -0.75, 2.0]);
    }
}
