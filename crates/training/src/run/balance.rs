//! The class weights and the dev metric that a run settles on.

use compsem_tensor::{POSITIVE, check_range};
use serde::Serialize;

use crate::config::{ClassWeights, DevMetric, Rules, Schedule};
use crate::data::{Dataset, Labels};
use crate::error::{Error, require};
use crate::model::{Blueprint, Task};

/// The default counts every example the same, and picks a model by its accuracy.
#[derive(Default, PartialEq, Serialize)]
pub(crate) struct Balance {
    /// The weight of each of the model's labels, unless all are equal.
    pub(crate) weights: Option<Vec<f32>>,
    pub(crate) metric: DevMetric,
    /// Whether calibration also makes the model give rare labels as often as dev has them.
    pub(crate) matches_shares: bool,
}

impl Balance {
    pub(super) fn new(
        schedule: &Schedule,
        model: &Blueprint,
        train: &Dataset,
        dev: Option<&Dataset>,
    ) -> Result<Self, Error> {
        let Schedule { class_weights, dev_metric, .. } = schedule;
        if model.task != Task::Labels {
            let is_unset = matches!(class_weights, ClassWeights::Auto | ClassWeights::Equal);
            require(
                is_unset && dev_metric.is_none(),
                "only a classifier has class weights, or a choice of dev metric",
            )?;
            return Ok(Self::default());
        }
        let labels: Labels = model.labels.iter().collect();
        let mut counts = vec![0; model.labels.len()];
        for (name, count) in train.labels.names().iter().zip(train.label_counts()) {
            counts[labels.number(name).expect("the model has the training labels")] = count;
        }
        let weights = match class_weights {
            ClassWeights::Auto if model.rules == Rules::Current && train.is_unbalanced() => {
                Some(balanced(&counts))
            }
            ClassWeights::Auto | ClassWeights::Equal => None,
            ClassWeights::Balanced => Some(balanced(&counts)),
            ClassWeights::Given(named) => Some(given(named, &labels)?),
        };
        let matches_shares = weights.is_some() && *class_weights == ClassWeights::Auto;
        let has_both = |dev: &Dataset| {
            let present =
                dev.labels.names().iter().zip(dev.label_counts()).filter(|(_, count)| *count > 0);
            dev.labels.names().len() == 2
                && present.filter_map(|(name, _)| labels.number(name)).count() == 2
        };
        let is_binary = counts.len() == 2 && dev.is_none_or(has_both);
        require(
            is_binary || *dev_metric != Some(DevMetric::Auc),
            "AUC needs two labels, and both in dev",
        )?;
        let usual = match weights {
            None => DevMetric::Accuracy,
            // Calibration places the threshold, so only the ranking is left to judge. With a few
            // examples of the rare label, that is far less noisy than their F1.
            Some(_) if matches_shares && is_binary => DevMetric::Auc,
            Some(_) => DevMetric::MacroF1,
        };
        Ok(Self { weights, metric: dev_metric.unwrap_or(usual), matches_shares })
    }
}

/// Weights whose mean over the examples is one, as in scikit-learn.
fn balanced(counts: &[usize]) -> Vec<f32> {
    let present = counts.iter().filter(|&&count| count > 0).count();
    let mean = counts.iter().sum::<usize>() as f32 / present as f32;
    counts.iter().map(|&count| if count == 0 { 1.0 } else { mean / count as f32 }).collect()
}

fn given(named: &[(String, f32)], labels: &Labels) -> Result<Vec<f32>, Error> {
    let mut weights = vec![1.0; labels.names().len()];
    for (name, weight) in named {
        check_range("a class weight", f64::from(*weight), POSITIVE)?;
        let problem = || format!("`{name}` has a weight, and the labels are {labels}");
        weights[labels.number(name).ok_or_else(|| Error::Setting(problem()))?] = *weight;
    }
    Ok(weights)
}
