//! Scoring a model on examples of its task.

use compsem_corpora::is_punctuation;
use compsem_eval_metrics::{BracketScores, Ranks, Spearman};
use compsem_tensor::{Tensor, indices, to_vec};
use compsem_treelstm::Pass;

use super::forward::require_finite;
use super::{Classification, Marks, SentenceModel, Task};
use crate::data::{Dataset, Example};
use crate::error::{Error, require};

/// How well a model did, in its [`Task`]'s terms.
#[derive(Debug, Clone, PartialEq)]
pub enum Evaluation {
    /// A classifier's result.
    Labels(Classification),
    /// The result of a model that predicts scores.
    Scores {
        /// The rank correlation, or `None` if either the gold or the predicted scores are all equal.
        spearman: Option<Spearman>,
        /// The mean squared error, on the scores' own scale.
        mean_squared_error: f64,
    },
    /// A reverse dictionary's result.
    Words {
        /// The rank of each defined word among [`SentenceModel::labels`]. A tie counts against it.
        ranks: Ranks,
        /// How many definitions were left out, since their word is not among those.
        unranked: usize,
    },
    /// How a parser's trees match a treebank's, by Kim et al.'s (2019) measure.
    Trees(Box<BracketScores>),
    /// The result of a model that answers questions.
    Answers(Marks),
    /// The result of a model that learned from sentences alone.
    Text {
        /// The loss in nats, for each word written or each neighbour picked from 400 sentences.
        loss: f64,
        /// The loss when each sentence is given another's vector.
        mismatched_loss: f64,
        /// How many words or neighbours there were.
        count: usize,
    },
}

impl Evaluation {
    /// The main figure: accuracy, Spearman's ρ or else zero, top-100 accuracy, sentence F1, the
    /// share of exact answers, or the negative of a loss.
    pub fn value(&self) -> f64 {
        match self {
            Self::Text { loss, .. } => -loss,
            Self::Answers(marks) => marks.exact(),
            Self::Labels(result) => result.accuracy.value(),
            Self::Scores { spearman, .. } => spearman.map_or(0.0, Spearman::value),
            Self::Trees(scores) => scores.sentence_f1.value().unwrap_or(0.0),
            Self::Words { ranks, .. } => ranks.accuracy_at(100),
        }
    }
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
        self.admit(dataset)?;
        let evaluation = match self.task() {
            Task::Text => self.evaluate_text(dataset),
            Task::Labels => {
                Ok(self.classification(dataset, &self.logits(dataset)?)?.map(Evaluation::Labels))
            }
            Task::Scores { .. } => self.evaluate_scores(dataset),
            Task::Answers => Ok(Some(Evaluation::Answers(self.mark_answers(dataset)?))),
            Task::Trees => self.evaluate_trees(dataset),
            Task::Words { .. } => self.evaluate_words(dataset),
        };
        evaluation?.ok_or_else(|| Error::Setting("there are no examples to score".to_owned()))
    }

    /// For each example, the score that the model gives and the true one: what a paired test needs.
    pub fn scores(&self, dataset: &Dataset) -> Result<Vec<(f64, f64)>, Error> {
        require(matches!(self.task(), Task::Scores { .. }), "this model gives no scores")?;
        self.admit(dataset)?;
        let predicted = self.each_output(dataset, |_, outputs| self.interpret(outputs))?;
        let gold = dataset.examples.iter().map(|example| f64::from(example.score));
        Ok(predicted.into_iter().map(f64::from).zip(gold).collect())
    }

    fn evaluate_scores(&self, dataset: &Dataset) -> Result<Option<Evaluation>, Error> {
        let pairs = self.scores(dataset)?;
        let squares: f64 = pairs.iter().map(|(a, b)| (a - b).powi(2)).sum();
        let mean_squared_error = squares / pairs.len() as f64;
        let spearman = Spearman::of(&pairs);
        Ok((!pairs.is_empty()).then_some(Evaluation::Scores { spearman, mean_squared_error }))
    }

    fn evaluate_trees(&self, dataset: &Dataset) -> Result<Option<Evaluation>, Error> {
        let mut scores = BracketScores::default();
        let texts = dataset.examples.iter().flat_map(|example| &example.sentences);
        for (text, parse) in texts.zip(self.trees_of(dataset)?) {
            let is_word = |&word| !is_punctuation(dataset.words.word(word));
            let are_words = Vec::from_iter(text.words.iter().map(is_word));
            let gold = text.tree.as_ref().and_then(|tree| tree.keeping(&are_words));
            if let Some((found, gold)) = parse.tree.keeping(&are_words).zip(gold) {
                scores.add(found.spans(), gold.spans(), gold.leaves());
            }
        }
        Ok(Some(Evaluation::Trees(scores.into())))
    }

    fn evaluate_words(&self, dataset: &Dataset) -> Result<Option<Evaluation>, Error> {
        let ranks = self.ranks(dataset)?;
        let unranked = dataset.len() - ranks.len();
        Ok(Ranks::new(ranks).map(|ranks| Evaluation::Words { ranks, unranked }))
    }

    /// For each definition whose word a reverse dictionary ranks, in order, that word's rank.
    pub fn ranks(&self, dataset: &Dataset) -> Result<Vec<usize>, Error> {
        require(
            matches!(self.task(), Task::Words { .. }),
            "only a reverse dictionary ranks words",
        )?;
        let labels = self.label_numbers(dataset)?;
        let ranks = self.each_output(dataset, |piece, outputs| {
            let words = piece.iter().map(|example| labels[example.label].unwrap_or(0));
            let cosines = self.interpret(outputs);
            let gold = cosines.gather(1, &indices(words, outputs.device()).unsqueeze(1), false);
            cosines.ge_tensor(&gold).sum_dim_intlist(1, false, None)
        })?;
        let ranked = ranks.into_iter().zip(&dataset.examples);
        let ranked = ranked.filter(|(_, example)| labels[example.label].is_some());
        Ok(ranked.map(|(rank, _)| rank as usize).collect())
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
        self.read_through(dataset, |piece, words| {
            let outputs = self.forward(piece, words, Pass::default())?.outputs;
            let results = read(piece, &outputs);
            require_finite(&results, piece)?;
            values.extend(to_vec(&results));
            Ok(())
        })?;
        Ok(values)
    }
}
