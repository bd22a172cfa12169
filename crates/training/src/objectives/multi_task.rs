//! Learning from labels and running text at once (Cer et al. 2018).

use compsem_tensor::Random;

use super::{BatchLoss, Objective, State, Supervised, Unsupervised};
use crate::data::Example;
use crate::error::Error;
use crate::model::SentenceModel;

/// The sum of a task's loss and a pretext's. The task sets the epochs, and each of its examples
/// brings along one sentence of the text, in passages that are drawn at random.
pub(crate) struct MultiTask<'a> {
    pub(crate) task: Supervised<'a>,
    pub(crate) text: Unsupervised<'a>,
}

impl Objective for MultiTask<'_> {
    fn examples(&self) -> &[&Example] {
        self.task.examples()
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error> {
        let count = batch.len().div_ceil(self.text.passage_size);
        let passages = self.text.examples().len();
        let drawn: Vec<usize> = (0..count).map(|_| random.below(passages)).collect();
        let task = self.task.differentiate(model, batch, random)?;
        let text = self.text.differentiate(model, &drawn, random)?;
        let word_gradient = task.word_gradient.plus(text.word_gradient);
        Ok(BatchLoss { loss: task.loss + text.loss, word_gradient, node_counts: task.node_counts })
    }

    fn state(&self) -> State {
        self.task.state()
    }

    fn restore(&mut self, state: State) -> serde_json::Result<()> {
        self.task.restore(state)
    }
}
