//! The losses that the training loop minimises. Each keeps its own state.

mod answering;
mod modular;
mod multi_task;
mod reinforce;
mod sampled_softmax;
mod supervised;
mod unsupervised;
mod word_gradient;

pub(crate) use answering::Answering;
use compsem_tensor::Random;
use compsem_treelstm::NodeCounts;
pub(crate) use multi_task::MultiTask;
use serde_json::{Map, Value};
pub(crate) use supervised::Supervised;
pub(crate) use unsupervised::Unsupervised;
use word_gradient::Rows;

use crate::data::Example;
use crate::error::Error;
use crate::model::SentenceModel;

/// What an objective has learned outside the model's weights, as a checkpoint stores it.
pub(crate) type State = Map<String, Value>;

/// The result of one batch.
pub(crate) struct BatchLoss {
    /// The mean loss of the batch's examples.
    pub(crate) loss: f64,
    /// The gradient of the word vectors that the batch used.
    pub(crate) word_gradient: Rows,
    pub(crate) node_counts: Option<NodeCounts>,
}

/// Turns a batch into a loss. The loop knows nothing else about the task.
pub(crate) trait Objective {
    /// The training examples. A batch is a list of indices into these.
    fn examples(&self) -> &[&Example];

    /// Adds the gradient of the batch's mean loss to the model's dense parameters.
    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error>;

    /// The state that a checkpoint must hold for training to go on exactly.
    fn state(&self) -> State {
        State::new()
    }

    fn restore(&mut self, _state: State) -> serde_json::Result<()> {
        Ok(())
    }
}
