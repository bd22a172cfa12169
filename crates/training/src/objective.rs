//! What the training loop minimises.

use compsem_tensor::{Random, Tensor};
use compsem_treelstm::{NodeCounts, Pass};

use crate::dataset::Example;
use crate::model::Forward;
use crate::settings::require;
use crate::word_gradient::{Lookup, Rows};
use crate::{Dataset, Error, SentenceModel};

/// How fast REINFORCE's baseline follows the rewards.
const BASELINE_RATE: f64 = 0.1;

/// What one step draws on and leaves behind, besides gradients. A checkpoint has all but the first.
pub(crate) struct Step<'a> {
    pub(crate) random: Random,
    /// The moving average of REINFORCE's rewards, once there have been some.
    pub(crate) baseline: &'a mut Option<f64>,
    pub(crate) node_counts: &'a mut Option<NodeCounts>,
    /// Each example's best composition of a modular head so far.
    pub(crate) compositions: &'a mut Vec<u8>,
}

/// Turns a batch into a loss. The loop knows nothing else about the task.
pub(crate) trait Objective {
    /// The number of training examples.
    fn examples(&self) -> usize;

    /// Adds the gradient of the batch's mean loss to the model's dense parameters. Returns that
    /// loss, and the gradient of the word vectors that were used.
    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        step: &mut Step,
    ) -> Result<(f64, Rows), Error>;

    /// The score on dev, if there is one. Higher is better.
    fn dev_score(&self, model: &SentenceModel) -> Result<Option<f64>, Error>;

    /// Where an example is in its file.
    fn line(&self, example: usize) -> usize;
}

/// The loss of the model's [`Task`](crate::Task). An encoder that samples its trees is rewarded
/// with its negative: for labels, the log-likelihood (Yogatama et al. 2017).
pub(crate) struct Supervised<'a> {
    /// Without the definitions of words that have no vector.
    train: Vec<&'a Example>,
    dev: Option<&'a Dataset>,
    labels: Vec<Option<usize>>,
    lookup: Lookup,
}

impl<'a> Supervised<'a> {
    pub(crate) fn new(
        model: &SentenceModel,
        train: &'a Dataset,
        dev: Option<&'a Dataset>,
    ) -> Result<Self, Error> {
        let labels = model.label_numbers(train)?;
        let usable: Vec<_> = train
            .examples
            .iter()
            .filter(|example| labels.get(example.label) != Some(&None))
            .collect();
        require(!usable.is_empty(), "no word that is defined in training has a target vector")?;
        Ok(Self { train: usable, dev, labels, lookup: Lookup::new(model, train) })
    }
}

impl Objective for Supervised<'_> {
    fn examples(&self) -> usize {
        self.train.len()
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        step: &mut Step,
    ) -> Result<(f64, Rows), Error> {
        let examples: Vec<&Example> = batch.iter().map(|&index| self.train[index]).collect();
        let table = self.lookup.gather(model, &examples);
        if let Some(layer) = model.head.modular_layer()
            && step.compositions.len() != self.train.len() * layer.picks()
        {
            *step.compositions = layer.random_compositions(self.train.len(), &mut step.random);
        }
        let (picks, mut rest) = (step.compositions.len() / self.train.len(), batch);

        let (mut total, mut was_rewarded) = (0.0, false);
        let baseline = step.baseline.unwrap_or(-model.task().chance_loss(model.labels().len()));
        let tokens = examples.iter().flat_map(|example| example.words()).count() as f64;
        for piece in model.pieces(&examples) {
            let mut pass = Pass::default();
            pass.training = Some(step.random.seed());
            let Forward { mut encoding, sentences, outputs, .. } =
                model.forward(piece, &table.values, &self.lookup.batch_rows, pass)?;
            let members = rest.split_off(..piece.len()).expect("the pieces make up the batch");
            let places = || members.iter().flat_map(|member| member * picks..(member + 1) * picks);
            let mut kept: Vec<u8> = places().map(|place| step.compositions[place]).collect();
            let of = |outputs: &Tensor| model.losses(outputs, piece, &self.labels);
            let modular = model.head.modular_losses(&sentences, &mut kept, of, &mut step.random);
            places().zip(kept).for_each(|(place, module)| step.compositions[place] = module);
            let losses = modular.map_or_else(|| of(&outputs), |[task, control]| task + control);
            let mut loss = losses.sum(None) / batch.len() as f64;
            total += loss.double_value(&[]);
            if let Some(log_probabilities) = &encoding.log_probabilities {
                loss += policy_loss(log_probabilities, &-losses.detach(), baseline) / tokens;
                was_rewarded = true;
            }
            let share = piece.len() as f64 / batch.len() as f64;
            encoding.auxiliary_loss =
                encoding.auxiliary_loss.take().map(|auxiliary| auxiliary * share);
            if let Some(counts) = encoding.node_counts {
                *step.node_counts = Some(step.node_counts.iter().copied().chain([counts]).sum());
            }
            encoding.backward(&loss);
        }
        if was_rewarded {
            *step.baseline = Some(baseline + BASELINE_RATE * (-total - baseline));
        }
        Ok((total, table.gradient()))
    }

    fn dev_score(&self, model: &SentenceModel) -> Result<Option<f64>, Error> {
        self.dev.map(|dev| Ok(model.evaluate(dev)?.value())).transpose()
    }

    fn line(&self, example: usize) -> usize {
        self.train[example].line
    }
}

/// REINFORCE (Williams 1992). Both sentences of a pair share its reward.
fn policy_loss(log_probabilities: &Tensor, rewards: &Tensor, baseline: f64) -> Tensor {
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
