//! Explaining an answer phrase by phrase.
//!
//! Each phrase is put through the model twice: alone, and left out of its text. A node's own state
//! would not do, since leaves from a BERT or a leaf LSTM have seen the whole sentence.

use std::ops::Range;

use compsem_corpora::{Sentence, Tree, as_written};

use super::{Prediction, SentenceModel, Task};
use crate::data::Text;
use crate::error::{Error, require};

/// How many phrases are asked about at once. Each takes a copy of its text.
const PHRASES_AT_ONCE: usize = 128;

/// A model's answer to one example, and what each phrase did to it.
#[derive(Debug, Clone, PartialEq)]
pub struct Explanation {
    /// The answer.
    pub answer: Prediction,
    /// The example's text, or both of a pair.
    pub texts: Vec<ExplainedText>,
}

/// One text of an [`Explanation`].
#[derive(Debug, Clone, PartialEq)]
pub struct ExplainedText {
    /// The tokens, as the model cut them.
    pub tokens: Vec<String>,
    /// The model's tree. For an encoder with none, each sentence is one flat branch.
    pub tree: Tree,
    /// A phrase for each node, numbered as in [`Tree::children`]: the tokens first, the root last.
    pub phrases: Vec<Phrase>,
}

/// A token, or a branch of the tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Phrase {
    /// The phrase's tokens.
    pub span: Range<usize>,
    /// The answer to the phrase by itself. The other text of a pair stays whole.
    pub alone: Prediction,
    /// How far the answer's probability, or the score, falls when the phrase is left out. The whole
    /// text cannot be left out.
    pub effect: Option<f32>,
}

impl ExplainedText {
    /// The words of one of this text's phrases, as people write them.
    pub fn words_of(&self, phrase: &Phrase) -> String {
        as_written(&self.tokens[phrase.span.clone()]).0
    }
}

impl Explanation {
    /// The longest text that is explained. The work grows at least with the square of the length.
    pub const MAX_TOKENS: usize = 1000;
}

impl SentenceModel {
    /// Explains the answer to one example: a text or, if the model takes pairs, two.
    pub fn explain(&self, example: &[Sentence]) -> Result<Explanation, Error> {
        let is_explicable = matches!(self.task(), Task::Labels | Task::Scores { .. });
        require(is_explicable, "only labels and scores can be explained")?;
        let count = self.sentences_per_example();
        require(example.len() == count, &format!("this model's examples have {count} texts"))?;
        let example = Vec::from_iter(example.iter().map(|text| self.recut(text).into_owned()));
        let limit = Explanation::MAX_TOKENS;
        require(
            example.iter().all(|text| (1..=limit).contains(&text.tokens.len())),
            &format!("a text needs from 1 to {limit} tokens to be explained"),
        )?;

        let dataset = self.examples_of(&example, count);
        let answer = self.predictions_of(&dataset)?.remove(0);
        let mut trees = self.any_trees_of(&dataset)?.into_iter();
        let originals = &dataset.examples[0].sentences;
        let mut texts = Vec::new();
        for (side, text) in originals.iter().enumerate() {
            let tree = trees.next().map_or_else(|| self.flat_tree(text), |found| found.tree);
            let nodes = tree.leaves() + tree.spans().len();
            let spans = Vec::from_iter((0..nodes - 1).map(|node| tree.span_of(node)));
            let mut phrases = Vec::new();
            for spans in spans.chunks(PHRASES_AT_ONCE) {
                let alone = self.ask(&example, originals, side, spans, true)?;
                let without = self.ask(&example, originals, side, spans, false)?;
                for ((span, alone), without) in spans.iter().cloned().zip(alone).zip(without) {
                    let effect = self.support(&answer, &answer) - self.support(&without, &answer);
                    phrases.push(Phrase { span, alone, effect: Some(effect) });
                }
            }
            phrases.push(Phrase { span: 0..tree.leaves(), alone: answer.clone(), effect: None });
            texts.push(ExplainedText { tokens: example[side].tokens.clone(), tree, phrases });
        }
        Ok(Explanation { answer, texts })
    }

    /// The answers when the text at `side` keeps only each of `spans`, or only what is outside it.
    fn ask(
        &self,
        example: &[Sentence],
        originals: &[Text],
        side: usize,
        spans: &[Range<usize>],
        keeps_inside: bool,
    ) -> Result<Vec<Prediction>, Error> {
        let mut sentences = Vec::new();
        for span in spans {
            let tokens = 0..example[side].tokens.len();
            let is_kept = Vec::from_iter(tokens.map(|token| span.contains(&token) == keeps_inside));
            let mut changed = example.to_vec();
            changed[side] = example[side].keeping(&is_kept);
            sentences.append(&mut changed);
        }
        let mut dataset = self.examples_of(&sentences, example.len());
        // A long text is still cut when the loss of a phrase brings it under the limit.
        for changed in &mut dataset.examples {
            for (text, original) in changed.sentences.iter_mut().zip(originals) {
                text.is_long = original.is_long;
            }
        }
        self.predictions_of(&dataset)
    }

    /// The probability that `prediction` gives to the label of `answer`, or else its score.
    fn support(&self, prediction: &Prediction, answer: &Prediction) -> f32 {
        match (prediction, answer) {
            (Prediction::Label { probabilities, .. }, Prediction::Label { label, .. }) => {
                let place = self.labels().iter().position(|known| known == label);
                probabilities[place.expect("the answer is one of the labels")]
            }
            (Prediction::Score(score), _) => *score,
            _ => unreachable!("only labels and scores are explained"),
        }
    }

    fn flat_tree(&self, text: &Text) -> Tree {
        let parts = Vec::from_iter(self.parts_of(text).map(|part| Tree::flat(part.len())));
        Tree::joining(&parts).expect("a text has a part")
    }
}
