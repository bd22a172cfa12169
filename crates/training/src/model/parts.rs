//! The sentences that the encoder composes for a batch, and the way back from them to its texts.

use std::collections::HashMap;
use std::path::Path;

use compsem_corpora::{Tree, WordId};
use compsem_tensor::{CancelFlag, Ragged, Tensor, indices, rows_of};
use compsem_treelstm::{Encoding, WeightedTree};

use super::leaves::tokens_of;
use super::{Leaves, SentenceModel, Words};
use crate::data::{Dataset, Text};
use crate::error::Error;

/// What the encoder takes as one sentence: a whole text, or a sentence of one that is cut.
pub(crate) struct Part<'a> {
    pub(super) words: &'a [WordId],
    /// The text that the part is from. A text whose parse is used is never cut.
    pub(super) text: &'a Text,
}

pub(crate) struct Parts<'a> {
    /// The parts to encode.
    pub(super) distinct: Vec<Part<'a>>,
    /// For each part of each text, its place in `distinct`.
    places: Vec<usize>,
    /// The number of parts in each text.
    counts: Vec<usize>,
    /// The pretrained vector of each token of `distinct`, if the model has such leaves.
    pretrained: Option<Tensor>,
}

impl SentenceModel {
    pub(super) fn parts_of<'a>(
        &self,
        text: &'a Text,
    ) -> impl Iterator<Item = &'a [WordId]> + use<'a> {
        text.parts(self.config().options.documents)
    }

    /// Cuts `texts` into parts. If `shares`, parts with the same tokens are encoded once.
    pub(super) fn cut<'a>(
        &self,
        texts: &[&'a Text],
        words: Words,
        shares: bool,
    ) -> Result<Parts<'a>, Error> {
        let mut distinct = Vec::new();
        let mut places = Vec::new();
        // An SNLI premise comes three times in a row, and is the longer sentence of its pairs.
        let mut known = HashMap::new();
        for &text in texts {
            for words in self.parts_of(text) {
                let next = distinct.len();
                let place = if shares { *known.entry(words).or_insert(next) } else { next };
                if place == next {
                    distinct.push(Part { words, text });
                }
                places.push(place);
            }
        }
        let counts = texts.iter().map(|text| self.parts_of(text).count()).collect();
        let mut pretrained = None;
        if let Some(leaves) = &self.leaves {
            let sentences = distinct.iter().map(|part| tokens_of(part.words, words.tokens));
            let values = leaves.of(&Vec::from_iter(sentences), self.backend())?;
            let rows = Tensor::from_slice(&values).view([-1, leaves.source.size() as i64]);
            let extras = self.config().word_extras() as i64;
            pretrained = Some(rows.constant_pad_nd([0, extras]).to_device(words.table.device()));
        }
        Ok(Parts { distinct, places, counts, pretrained })
    }

    /// Computes the pretrained vectors of a data set that will be read many times.
    pub(crate) fn remember_leaves(
        &mut self,
        dataset: &Dataset,
        cache: Option<&Path>,
        cancel: &CancelFlag,
    ) -> Result<(), Error> {
        let backend = self.backend();
        let is_cut = self.config().options.documents;
        let Some(leaves) = &mut self.leaves else { return Ok(()) };
        let texts = dataset.examples.iter().flat_map(|example| &example.sentences);
        let parts = texts.flat_map(|text| text.parts(is_cut));
        let sentences = parts.map(|words| tokens_of(words, &dataset.words)).collect();
        leaves.remember(sentences, backend, cache, cancel)
    }

    /// Starts every word's own row at minus the mean of the remembered leaves. A BERT's states share
    /// a large common part, which says nothing and slows learning.
    pub(crate) fn centre_leaves(&self) {
        if let Some(mean) = self.leaves.as_ref().map(Leaves::mean) {
            let mut rows = self.words.narrow(1, 0, mean.len() as i64);
            rows.copy_(&-Tensor::from_slice(&mean));
        }
    }
}

impl Parts<'_> {
    pub(super) fn lengths(&self) -> Vec<usize> {
        self.distinct.iter().map(|part| part.words.len()).collect()
    }

    /// The vector of each token of the distinct parts.
    pub(super) fn leaves(&self, words: Words) -> Tensor {
        let tokens = self.distinct.iter().flat_map(|part| part.words);
        let rows = rows_of(words.table, tokens.map(|word| words.rows[word.index()]));
        match &self.pretrained {
            Some(pretrained) => rows + pretrained,
            None => rows,
        }
    }

    /// The mean of each text's leaves, `[texts, size]`.
    pub(super) fn average_leaves(&self, leaves: &Tensor) -> Tensor {
        let lengths = self.lengths();
        let sums = Ragged::new(&lengths, leaves.device()).sum(leaves);
        let tokens = self.by_text().map(|places| places.iter().map(|&at| lengths[at]).sum());
        self.sum_by_text(&sums) / indices(tokens, leaves.device()).unsqueeze(1)
    }

    /// Turns the encoding of the distinct parts into that of the texts. A text's vector is the mean
    /// of its parts', and its tree has theirs under one root.
    pub(super) fn pool(&self, encoding: &mut Encoding) {
        if self.distinct.len() == self.counts.len() && self.places.len() == self.counts.len() {
            return;
        }
        let counts = indices(self.counts.iter().copied(), encoding.roots.device());
        encoding.roots = self.sum_by_text(&encoding.roots) / counts.unsqueeze(1);
        if let Some(values) = &mut encoding.log_probabilities {
            *values = self.sum_by_text(&values.unsqueeze(1)).view(-1);
        }
        if let Some(nodes) = &mut encoding.nodes {
            let join = |places: &[usize]| {
                Tensor::cat(&Vec::from_iter(places.iter().map(|&at| &nodes[at])), 0)
            };
            *nodes = self.by_text().map(join).collect();
        }
        if let Some(trees) = &mut encoding.trees {
            let join = |places: &[usize]| {
                let parts = || places.iter().map(|&at| &trees[at]);
                let tree =
                    Tree::joining(parts().map(|part| &part.tree)).expect("a text has a part");
                let mut weights = Vec::from_iter(parts().flat_map(|part| &part.weights).copied());
                weights.resize(tree.spans().len(), 1.0);
                WeightedTree::new(tree, weights)
            };
            *trees = self.by_text().map(join).collect();
        }
    }

    /// The places of each text's parts.
    fn by_text(&self) -> impl Iterator<Item = &[usize]> {
        let mut rest = &self.places[..];
        self.counts.iter().map(move |&count| rest.split_off(..count).expect("the counts add up"))
    }

    /// Adds up the rows of each text's parts.
    fn sum_by_text(&self, rows: &Tensor) -> Tensor {
        Ragged::new(&self.counts, rows.device()).sum(&rows_of(rows, self.places.iter().copied()))
    }
}
