//! Scoring a model on examples of its task.

use compsem_eval_metrics::{Accuracy, Ranks, Spearman};
use compsem_tensor::{Tensor, indices, to_vec};
use compsem_treelstm::Pass;

use super::forward::require_finite;
use super::{SentenceModel, Task};
use crate::data::{Dataset, Example};
use crate::error::{Error, require};

/// How well a model did, in its [`Task`]'s terms.
#[derive(Debug, Clone, PartialEq)]
pub enum Evaluation {
    /// For labels.
    Labels {
        /// Over all examples.
        accuracy: Accuracy,
        /// How many had a label that training never saw, and so counted as wrong.
        unseen: usize,
        /// For each label that the data has, how many of its examples the model gave it.
        recalls: Vec<(String, Accuracy)>,
    },
    /// For scores.
    Scores {
        /// `None` if either the gold or the predicted scores are all equal.
        spearman: Option<Spearman>,
        /// On the scores' own scale.
        mean_squared_error: f64,
    },
    /// For a reverse dictionary.
    Words {
        /// Of each defined word among [`SentenceModel::labels`]. A tie counts against it.
        ranks: Ranks,
        /// How many definitions were left out, since their word is not among those.
        unranked: usize,
    },
    /// For a model that learned from sentences alone.
    Text {
        /// In nats, for each word written or neighbour picked. It is picked from 400 sentences.
        loss: f64,
        /// The same when each sentence is given another's vector.
        mismatched_loss: f64,
        /// How many words or neighbours there were.
        count: usize,
    },
}

impl Evaluation {
    /// What training maximises on dev: accuracy, Spearman's ρ or else zero, top-100 accuracy, or
    /// the negative of a loss.
    pub fn value(&self) -> f64 {
        match self {
            Self::Text { loss, .. } => -loss,
            Self::Labels { accuracy, .. } => accuracy.value(),
            Self::Scores { spearman, .. } => spearman.map_or(0.0, Spearman::value),
            Self::Words { ranks, .. } => ranks.accuracy_at(100),
        }
    }
}

fn recalls(dataset: &Dataset, hits: &[bool]) -> Vec<(String, Accuracy)> {
    let labels = dataset.labels.names();
    let mut correct = vec![0; labels.len()];
    let mut totals = vec![0; labels.len()];
    for (example, &hit) in dataset.examples.iter().zip(hits) {
        correct[example.label] += usize::from(hit);
        totals[example.label] += 1;
    }
    let recall = |at: usize| Some((labels[at].clone(), Accuracy::new(correct[at], totals[at])?));
    (0..labels.len()).filter_map(recall).collect()
}

impl SentenceModel {
    /// Refuses data that [`evaluate`](Self::evaluate) would refuse, without encoding any of it.
    pub(crate) fn admit(&self, dataset: &Dataset) -> Result<(), Error> {
        match self.task() {
            Task::Text => self.admit_text(dataset),
            _ => self.label_numbers(dataset).map(drop),
        }
    }

    /// Scores the model on examples of its task.
    pub fn evaluate(&self, dataset: &Dataset) -> Result<Evaluation, Error> {
        let labels =
            if self.task() == Task::Text { Vec::new() } else { self.label_numbers(dataset)? };
        let gold = |example: &Example| labels[example.label];
        let evaluation = match self.task() {
            Task::Text => return self.evaluate_text(dataset),
            Task::Labels => {
                let unseen = dataset.examples.iter().map(gold).filter(Option::is_none).count();
                let hits = self.hits(dataset)?;
                let recalls = recalls(dataset, &hits);
                let accuracy = Accuracy::of(hits.into_iter().map(|hit| (hit, true)));
                accuracy.map(|accuracy| Evaluation::Labels { accuracy, unseen, recalls })
            }
            Task::Scores { .. } => {
                let predicted = self.each_output(dataset, |_, outputs| self.interpret(outputs))?;
                let pairs = predicted.into_iter().zip(&dataset.examples);
                let pairs: Vec<(f64, f64)> =
                    pairs.map(|(score, example)| (score.into(), example.score.into())).collect();
                let mean_squared_error =
                    pairs.iter().map(|(a, b)| (a - b).powi(2)).sum::<f64>() / pairs.len() as f64;
                (!pairs.is_empty()).then(|| Evaluation::Scores {
                    spearman: Spearman::of(&pairs),
                    mean_squared_error,
                })
            }
            Task::Words { .. } => {
                let ranks = self.each_output(dataset, |piece, outputs| {
                    let words = indices(
                        piece.iter().map(|example| gold(example).unwrap_or(0)),
                        outputs.device(),
                    );
                    let cosines = self.interpret(outputs);
                    cosines
                        .ge_tensor(&cosines.gather(1, &words.unsqueeze(1), false))
                        .sum_dim_intlist(1, false, None)
                })?;
                let ranked = ranks
                    .into_iter()
                    .zip(&dataset.examples)
                    .filter(|(_, example)| gold(example).is_some());
                let ranks = Ranks::new(ranked.map(|(rank, _)| rank as usize).collect());
                ranks.map(|ranks| Evaluation::Words {
                    unranked: dataset.len() - ranks.questions(),
                    ranks,
                })
            }
        };
        evaluation.ok_or_else(|| Error::Setting("there are no examples to score".to_owned()))
    }

    /// For each example, whether a classifier gives its label: what a paired test needs.
    pub fn hits(&self, dataset: &Dataset) -> Result<Vec<bool>, Error> {
        require(self.task() == Task::Labels, "only a classifier's answers are right or wrong")?;
        let labels = self.label_numbers(dataset)?;
        let best = self.each_output(dataset, |_, logits| logits.argmax(1, false))?;
        let answers = best.into_iter().zip(&dataset.examples);
        Ok(answers.map(|(best, example)| labels[example.label] == Some(best as usize)).collect())
    }

    /// What `read` makes of the head's outputs, for all examples end to end.
    pub(crate) fn each_output(
        &self,
        dataset: &Dataset,
        read: impl Fn(&[&Example], &Tensor) -> Tensor,
    ) -> Result<Vec<f32>, Error> {
        let mut values = Vec::new();
        self.read_through(dataset, |piece, rows| {
            let outputs = self.forward(piece, &self.words, rows, Pass::default())?.outputs;
            let results = read(piece, &outputs);
            require_finite(&results, piece)?;
            values.extend(to_vec(&results));
            Ok(())
        })?;
        Ok(values)
    }
}
