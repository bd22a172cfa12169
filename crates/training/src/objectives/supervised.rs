//! Learning from labels, scores or definitions.

use compsem_tensor::{Random, Tensor, rows_of};
use compsem_treelstm::Pass;
use serde::{Deserialize, Serialize};

use super::modular::Compositions;
use super::reinforce::{RewardBaseline, policy_loss};
use super::sampled_softmax::Rivals;
use super::word_gradient::Lookup;
use super::{BatchLoss, Objective, State};
use crate::config::WordLoss;
use crate::data::{Dataset, Example};
use crate::error::{Error, require};
use crate::model::{Forward, SentenceModel, Task};

/// The loss of the model's [`Task`]. An encoder that samples its trees is rewarded
/// with the negative of that loss: for labels, the log-likelihood (Yogatama et al. 2017).
pub(crate) struct Supervised<'a> {
    /// The training examples, without the definitions of words that have no vector.
    train: Vec<&'a Example>,
    /// For each label of the data, its place among the model's.
    labels: Vec<Option<usize>>,
    lookup: Lookup<'a>,
    /// The weight of each of the model's labels, unless all are equal.
    class_weights: Option<Tensor>,
    learned: Learned,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Learned {
    reward_baseline: RewardBaseline,
    compositions: Compositions,
}

impl<'a> Supervised<'a> {
    pub(crate) fn new(
        model: &SentenceModel,
        train: &'a Dataset,
        class_weights: Option<&[f32]>,
    ) -> Result<Self, Error> {
        let labels = model.label_numbers(train)?;
        let has_target = |example: &&Example| labels.get(example.label) != Some(&None);
        let usable: Vec<_> = train.examples.iter().filter(has_target).collect();
        require(!usable.is_empty(), "no word that is defined in training has a target vector")?;
        let lookup = Lookup::new(model, train);
        let class_weights = class_weights
            .map(|weights| Tensor::from_slice(weights).to_device(model.words.device()));
        Ok(Self { train: usable, labels, lookup, class_weights, learned: Learned::default() })
    }
}

impl Objective for Supervised<'_> {
    fn examples(&self) -> &[&Example] {
        &self.train
    }

    fn differentiate(
        &mut self,
        model: &SentenceModel,
        batch: &[usize],
        random: &mut Random,
    ) -> Result<BatchLoss, Error> {
        let Learned { reward_baseline, compositions } = &mut self.learned;
        let examples: Vec<&Example> = batch.iter().map(|&index| self.train[index]).collect();
        let table = self.lookup.gather(model, &examples)?;
        let tokens = examples.iter().flat_map(|example| example.words()).count() as f64;
        let baseline = reward_baseline.value_or(-model.task().chance_loss(model.labels().len()));
        compositions.start(&model.head, self.train.len(), random);
        let has_rivals = model.config().head.word_loss == WordLoss::Softmax;
        let rivals = has_rivals.then(|| Rivals::draw(model.labels().len(), random));

        let words = self.lookup.words(&table);
        let mut rest = batch;
        let mut total = 0.0;
        let mut node_counts = Vec::new();
        for piece in model.pieces(&examples) {
            let pass = Pass { training: Some(random.seed()), ..Pass::default() };
            let Forward { mut encoding, sentences, outputs, .. } =
                model.forward(piece, words, pass)?;
            let members = rest.split_off(..piece.len()).expect("the pieces make up the batch");
            let gold = piece.iter().filter_map(|example| *self.labels.get(example.label)?);
            let gold: Vec<usize> = gold.collect();
            let weigh = |losses: Tensor| match &self.class_weights {
                Some(weights) => losses * rows_of(weights, gold.iter().copied()),
                None => losses,
            };
            let losses_of = |outputs: &Tensor| match &rivals {
                Some(rivals) => rivals.losses(outputs, &gold, model.targets()),
                None => weigh(model.losses(outputs, piece, &gold)),
            };
            let modular = compositions.losses(&model.head, members, &sentences, losses_of, random);
            let losses = modular.unwrap_or_else(|| losses_of(&outputs));
            let mut loss = losses.sum(None) / batch.len() as f64;
            total += loss.double_value(&[]);
            if let Some(log_probabilities) = &encoding.log_probabilities {
                loss += policy_loss(log_probabilities, &-losses.detach(), baseline) / tokens;
                // The last piece has the whole batch's loss, so its update is the one that stays.
                reward_baseline.follow(baseline, -total);
            }
            let share = piece.len() as f64 / batch.len() as f64;
            encoding.auxiliary_loss = encoding.auxiliary_loss.take().map(|own| own * share);
            if model.task() == Task::Trees {
                total += encoding.auxiliary_loss.as_ref().map_or(0.0, |own| own.double_value(&[]));
            }
            node_counts.extend(encoding.node_counts);
            encoding.backward(&loss);
        }
        let node_counts = node_counts.into_iter().reduce(|sum, counts| sum + counts);
        Ok(BatchLoss { loss: total, word_gradient: table.gradient(), node_counts })
    }

    fn state(&self) -> State {
        serde_json::from_value(serde_json::json!(self.learned)).expect("a struct is a JSON object")
    }

    fn restore(&mut self, state: State) -> serde_json::Result<()> {
        self.learned = serde_json::from_value(state.into())?;
        Ok(())
    }
}
