//! Where the Manhattan head's scale starts.
//!
//! The head gives exp(−s‖u − v‖₁). An untrained encoder's distances grow with its size and, for a
//! sum of words, with the sentences' length. With s = 1 they can start in the hundreds, where the
//! prediction and its gradient are both zero in floating point, and nothing is ever learned.

use compsem_tensor::tch;
use compsem_treelstm::Pass;

use super::head::distances;
use super::{Head, SentenceModel, Task, Words};
use crate::data::{Dataset, Example};
use crate::error::Error;

/// How many training pairs are measured.
const SAMPLE: usize = 256;
/// The mean similarity is kept within these bounds, so that its logarithm is of a useful size.
const SIMILARITIES: [f64; 2] = [0.05, 0.95];

impl SentenceModel {
    /// If the head has a scale, sets it so that a pair at the mean distance gets the mean score.
    pub(crate) fn fit_manhattan_scale(&self, train: &Dataset) -> Result<(), Error> {
        let Head::Manhattan(Some(log_scale)) = &self.head else { return Ok(()) };
        let Task::Scores { offset: lowest, scale: range } = self.task() else { return Ok(()) };
        let _guard = tch::no_grad_guard();
        let sample: Vec<&Example> =
            train.examples.iter().step_by(train.len().div_ceil(SAMPLE)).collect();
        let words =
            Words { table: &self.words, rows: &self.word_rows(train), tokens: &train.words };
        let mut distance = 0.0;
        for piece in self.pieces(&sample) {
            let forward = self.forward(piece, words, Pass::default())?;
            distance += distances(&forward.sentences).sum(None).double_value(&[]);
        }
        let similarity: f64 =
            sample.iter().map(|example| f64::from((example.score - lowest) / range)).sum();
        let [least, most] = SIMILARITIES;
        let mean_similarity = (similarity / sample.len() as f64).clamp(least, most);
        let mean_distance = distance / sample.len() as f64;
        if mean_distance > 0.0 {
            let _ = log_scale.detach().fill_((-mean_similarity.ln() / mean_distance).ln());
        }
        Ok(())
    }
}
