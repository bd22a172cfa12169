//! Looking into a trained model: its trees and its attention.

use std::ops::Range;

use compsem_corpora::Sentence;
use compsem_parsers_ltl::chart_spans;
use compsem_tensor::to_vec;
use compsem_treelstm::{Pass, WeightedTree};

use super::{Forward, SentenceModel};
use crate::data::{Dataset, Text, TreeSource};
use crate::encoders::Nodes;
use crate::error::{Error, require};

/// The spans of a sentence's nodes, with their weights. A step of the LSTM has its token's span.
pub type Attended = Vec<(Range<usize>, f32)>;

impl SentenceModel {
    /// The tree over which the encoder composes each sentence. Some encoders have none.
    ///
    /// A tree's leaves are the tokens that [`tokeniser`](Self::tokeniser) cuts from raw text.
    pub fn parse(&self, sentences: &[Sentence]) -> Result<Vec<WeightedTree>, Error> {
        self.trees_of(&self.examples_of(sentences, 1))
    }

    /// Replaces the parses of `dataset` with this model's, so that it can stand in for a parser.
    pub fn annotate(&self, dataset: &mut Dataset) -> Result<(), Error> {
        dataset.set_trees(None, |sentences| {
            Ok(self.parse(sentences)?.into_iter().map(|parse| parse.tree).collect())
        })
    }

    /// The parser that gave the training data its trees, if they were not its own.
    pub fn tree_source(&self) -> Option<&TreeSource> {
        self.blueprint.tree_source.as_ref()
    }

    /// Each sentence's tree, in the order of the examples.
    pub(super) fn trees_of(&self, dataset: &Dataset) -> Result<Vec<WeightedTree>, Error> {
        let trees = self.any_trees_of(dataset)?;
        require(
            trees.len() == dataset.sentences(),
            "this model's encoder builds no constituency trees",
        )?;
        Ok(trees)
    }

    /// Each sentence's tree, or an empty list if the encoder builds no trees.
    pub(super) fn any_trees_of(&self, dataset: &Dataset) -> Result<Vec<WeightedTree>, Error> {
        let mut trees = Vec::new();
        self.read_through(dataset, |piece, words| {
            let found = self.run_encoder(piece, words, with_trees())?.trees.unwrap_or_default();
            for example in 0..piece.len() {
                trees.extend(found.iter().skip(example).step_by(piece.len()).cloned());
            }
            Ok(())
        })?;
        Ok(trees)
    }

    /// The attention weights of a pair, if the model has attention.
    pub fn attend(&self, pair: &[Sentence; 2]) -> Result<[Attended; 2], Error> {
        let mut attended = None;
        self.read_through(&self.examples_of(pair, 2), |piece, words| {
            let Forward { encoding, attention, .. } = self.forward(piece, words, with_trees())?;
            attended = attention.map(|attention| {
                [0, 1].map(|side| {
                    let tree = encoding.trees.as_ref().map(|trees| &trees[side]);
                    let spans = self.node_spans(&piece[0].sentences[side], tree);
                    spans.into_iter().zip(to_vec(&attention[side])).collect()
                })
            });
            Ok(())
        })?;
        attended
            .ok_or_else(|| Error::Setting("this model was trained without attention".to_owned()))
    }

    /// Each node's span, in the order of [`Encoding::nodes`](compsem_treelstm::Encoding::nodes).
    fn node_spans(&self, text: &Text, tree: Option<&WeightedTree>) -> Vec<Range<usize>> {
        let config = self.config();
        let branches = tree.filter(|_| config.encoder.nodes == Nodes::Tree);
        let branches = branches.map_or(&[][..], |tree| tree.tree.spans());
        let mut spans = Vec::new();
        let mut start = 0;
        for length in self.parts_of(text).map(<[_]>::len) {
            let end = start + length;
            if config.encoder.nodes == Nodes::Chart {
                let chart = chart_spans(length, config.options.max_span);
                spans.extend(chart.map(|span| start + span.start..start + span.end));
            } else {
                spans.extend((start..end).map(|token| token..token + 1));
                let own = branches.iter().filter(|span| start <= span.start && span.end <= end);
                spans.extend(own.cloned());
            }
            start = end;
        }
        spans
    }
}

fn with_trees() -> Pass {
    Pass { trees: true, ..Pass::default() }
}
