//! Scoring a classifier.

use compsem_eval_metrics::{Accuracy, Confusion, area_under_roc, calibration_error, probabilities};

use super::SentenceModel;
use crate::config::DevMetric;
use crate::data::Dataset;
use crate::error::Error;

/// How a classifier did on a data set.
#[derive(Debug, Clone, PartialEq)]
pub struct Classification {
    /// The accuracy over all examples.
    pub accuracy: Accuracy,
    /// How many examples had a label that training never saw, and so counted as wrong.
    pub unseen: usize,
    /// The model's labels, and then those that only the data has.
    pub labels: Vec<String>,
    /// What was given to the examples of each of those labels.
    pub confusion: Confusion,
    /// The area under the ROC curve, if the model has two labels and the data has both.
    pub auc: Option<f64>,
    /// The expected gap between the answer's probability and the share of right answers.
    pub calibration_error: f64,
    /// The mean cross-entropy of the examples whose label the model has, in nats.
    pub loss: f64,
}

impl Classification {
    /// The value of `metric`, of which more is better.
    pub fn value(&self, metric: DevMetric) -> f64 {
        match metric {
            DevMetric::Accuracy => self.accuracy.value(),
            DevMetric::MacroF1 => self.confusion.macro_f1(),
            DevMetric::Auc => self.auc.unwrap_or(0.5),
            DevMetric::Loss => -self.loss,
        }
    }
}

/// The label with the highest logit. Of labels that tie, the first is given.
pub(super) fn likeliest(logits: &[f32]) -> usize {
    (1..logits.len()).fold(0, |best, at| if logits[at] > logits[best] { at } else { best })
}

impl SentenceModel {
    /// Each example's logits, end to end.
    pub(crate) fn logits(&self, dataset: &Dataset) -> Result<Vec<f32>, Error> {
        self.each_output(dataset, |_, logits| logits.shallow_clone())
    }

    /// Scores the `logits` of the examples of `dataset`, unless there are none.
    pub(crate) fn classification(
        &self,
        dataset: &Dataset,
        logits: &[f32],
    ) -> Result<Option<Classification>, Error> {
        let mut labels = self.labels().to_vec();
        let known = labels.len();
        let mut numbers = Vec::new();
        for (number, name) in self.label_numbers(dataset)?.into_iter().zip(dataset.labels.names()) {
            numbers.push(number.unwrap_or(labels.len()));
            labels.extend(number.is_none().then(|| name.clone()));
        }
        let mut pairs = Vec::new();
        let mut confidences = Vec::new();
        let mut loss = 0.0;
        for (row, example) in logits.chunks(known).zip(&dataset.examples) {
            let truth = numbers[example.label];
            let shares = probabilities(row, 1.0);
            let best = likeliest(row);
            pairs.push((best, truth));
            confidences.push((shares[best], best == truth));
            loss -= shares.get(truth).map_or(0.0, |share| share.max(f64::MIN_POSITIVE).ln());
        }
        let margins = logits.as_chunks().0.iter().map(|[first, second]| f64::from(second - first));
        let are_second = pairs.iter().map(|&(_, truth)| truth == 1);
        let auc =
            (labels.len() == 2 && known == 2).then(|| area_under_roc(margins.zip(are_second)));
        let unseen = pairs.iter().filter(|(_, truth)| *truth >= known).count();
        Ok(Accuracy::of(pairs.iter().copied()).map(|accuracy| Classification {
            accuracy,
            unseen,
            auc: auc.flatten(),
            loss: loss / (pairs.len() - unseen).max(1) as f64,
            calibration_error: calibration_error(confidences),
            confusion: Confusion::of(labels.len(), pairs),
            labels,
        }))
    }
}
