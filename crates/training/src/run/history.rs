//! The record of a run, which also decides when it stops.

use compsem_treelstm::NodeCounts;
use serde::{Deserialize, Serialize};

/// One point of a learning curve.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The number of passes over the training data so far.
    pub epochs: f64,
    /// The mean training loss since the last check.
    pub train_loss: f64,
    /// The score on dev, if there is a dev set: a classifier's [`DevMetric`](crate::DevMetric), and
    /// any other model's [`Evaluation::value`](crate::Evaluation::value).
    pub dev_score: Option<f64>,
    /// A classifier's accuracy on dev, if its score is another metric.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dev_accuracy: Option<f64>,
}

/// What a run has done, over all the processes that worked on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The learning curve.
    pub checks: Vec<Check>,
    /// The number of training examples seen, counting repeats.
    pub examples: usize,
    /// The time spent in training steps: forward, backward and update.
    pub step_seconds: f64,
    /// The time spent in steps, checks and saving.
    pub seconds: f64,
    /// The work of the shift-reduce encoder's searches, in training steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_counts: Option<NodeCounts>,
}

impl History {
    /// The check whose weights are the saved model: the first best on dev, or without dev the last.
    pub fn best(&self) -> Option<&Check> {
        self.checks.iter().reduce(|best, check| {
            if check.dev_score.is_none() || check.dev_score > best.dev_score { check } else { best }
        })
    }

    /// The number of examples that the training steps took each second.
    pub fn speed(&self) -> f64 {
        self.examples as f64 / self.step_seconds
    }

    /// Whether `patience` epochs have passed since the best check.
    pub(crate) fn has_stalled(&self, patience: f64) -> bool {
        // Epochs are fractions, so a gap of exactly `patience` can round to just under it.
        self.best()
            .zip(self.checks.last())
            .is_some_and(|(best, last)| last.epochs - best.epochs > patience * (1.0 - 1e-9))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn history(scores: &[Option<f64>]) -> History {
        let check = |(at, &dev_score)| Check {
            epochs: at as f64 / 3.0,
            train_loss: 1.0,
            dev_score,
            dev_accuracy: None,
        };
        History { checks: scores.iter().enumerate().map(check).collect(), ..History::default() }
    }

    #[test]
    fn a_run_stalls_when_dev_has_not_improved_for_long_enough() {
        let scores = [0.4, 0.6, 0.5, 0.6, 0.55].map(Some);
        assert_eq!(history(&scores).best().unwrap().epochs, 1.0 / 3.0);
        assert!(!history(&scores[..4]).has_stalled(1.0));
        assert!(history(&scores).has_stalled(1.0));
        assert!(!history(&[None; 9]).has_stalled(0.1));
    }
}
