//! What a model is trained to give, and the loss for each.

use compsem_tensor::tch::Reduction;
use compsem_tensor::{Tensor, indices, rows_of};
use serde::{Deserialize, Serialize};

use super::SentenceModel;
use crate::config::DevMetric;
use crate::data::{Dataset, Example, ExampleKind, unit_rows};
use crate::error::Error;

/// What a model is trained to give.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// One of its labels, by cross-entropy.
    Labels,
    /// A number, by the squared error of (score − offset) / scale.
    Scores {
        /// The mean of the training scores or, for the Manhattan head, the lowest of them.
        #[serde(rename = "mean")]
        offset: f32,
        /// The scores' standard deviation or, for that head, their range. It is 1 if all are equal.
        #[serde(rename = "deviation")]
        scale: f32,
    },
    /// The word that a sentence defines, by the cosine to its vector (§7.2.2).
    Words {
        /// The length of that vector.
        size: usize,
    },
    /// Nothing but its vectors, which it learns by a [`Pretext`](crate::Pretext).
    Text,
    /// The trees of a treebank, by the encoder's own loss.
    Trees,
    /// The answer to a question about some paragraphs: a span of them, or a yes or a no.
    Answers,
}

impl Task {
    pub(crate) fn of_scores(train: &Dataset) -> Self {
        let mean_of = |value: &dyn Fn(f64) -> f64| {
            train.examples.iter().map(|example| value(example.score.into())).sum::<f64>()
                / train.len() as f64
        };
        let mean = mean_of(&|score| score);
        let deviation = mean_of(&|score| (score - mean).powi(2)).sqrt() as f32;
        Self::Scores { offset: mean as f32, scale: if deviation > 0.0 { deviation } else { 1.0 } }
    }

    /// Puts the training scores between 0 and 1.
    pub(crate) fn of_similarities(train: &Dataset) -> Self {
        let scores = || train.examples.iter().map(|example| example.score);
        let lowest = scores().fold(f32::MAX, f32::min);
        let range = scores().fold(f32::MIN, f32::max) - lowest;
        Self::Scores { offset: lowest, scale: if range > 0.0 { range } else { 1.0 } }
    }

    /// The mean loss of a model that knows nothing.
    pub(crate) fn chance_loss(self, labels: usize) -> f64 {
        if self == Self::Labels { (labels as f64).ln() } else { 1.0 }
    }

    /// Formats a score on dev in this task's unit. A classifier's is that of its `metric`.
    pub fn show(self, value: f64, metric: DevMetric) -> String {
        match self {
            Self::Labels => metric.show(value),
            Self::Text => format!("loss {:.3}", -value),
            Self::Answers => format!("{:.2}% exact", 100.0 * value),
            Self::Trees => format!("sentence F1 {:.2}", 100.0 * value),
            Self::Scores { .. } => format!("ρ = {value:.3}"),
            Self::Words { .. } => format!("{:.2}% in the top 100", 100.0 * value),
        }
    }
}

impl SentenceModel {
    /// For each label of `dataset`, its place among the model's, if it has one. Data for another
    /// task is an error.
    pub(crate) fn label_numbers(&self, dataset: &Dataset) -> Result<Vec<Option<usize>>, Error> {
        let numbers: Vec<_> =
            dataset.labels.names().iter().map(|label| self.labels.number(label)).collect();
        let has_other_unit = self.sentences_per_example() != dataset.sentences_per_example;
        let kind = if self.task() == Task::Answers {
            ExampleKind::Question
        } else {
            ExampleKind::Labelled
        };
        let problem = if has_other_unit || dataset.kind != kind {
            format!("it does not take {}", dataset.unit())
        } else if (self.task() == Task::Trees) != dataset.is_treebank {
            "a treebank alone is only for a model that learns to parse".to_owned()
        } else if dataset.is_treebank || kind == ExampleKind::Question {
            return Ok(numbers);
        } else if matches!(self.task(), Task::Scores { .. }) != dataset.has_scores {
            let found = if dataset.has_scores { "scores" } else { "labels, not scores" };
            format!("the data has {found}")
        } else if !dataset.has_scores && numbers.iter().all(Option::is_none) {
            format!("its labels are {}, and the data's are {}", self.labels, dataset.labels)
        } else {
            return Ok(numbers);
        };
        Err(Error::OtherTask(problem))
    }

    /// The loss of each example, from the head's `outputs`. `gold` has the places of their labels.
    pub(crate) fn losses(&self, outputs: &Tensor, examples: &[&Example], gold: &[usize]) -> Tensor {
        let gold = gold.iter().copied();
        match self.task() {
            Task::Text | Task::Answers => unreachable!("this task has an objective of its own"),
            // The encoder's own loss is added to this one.
            Task::Trees => outputs.select(1, 0) * 0.0,
            Task::Labels => {
                let gold = indices(gold, outputs.device());
                outputs.cross_entropy_loss::<Tensor>(&gold, None, Reduction::None, -1, 0.0)
            }
            Task::Scores { offset, scale } => {
                let gold: Vec<f32> =
                    examples.iter().map(|example| (example.score - offset) / scale).collect();
                (outputs.view(-1) - Tensor::from_slice(&gold).to_device(outputs.device())).square()
            }
            Task::Words { .. } => {
                let products = unit_rows(outputs) * rows_of(self.targets(), gold);
                1.0 - products.sum_dim_intlist(1, false, None)
            }
        }
    }
}
