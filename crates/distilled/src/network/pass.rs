//! The forward pass over a batch of sentences.

use std::ops::Range;

use compsem_tensor::Random;
use compsem_tensor::kernels::Rows;

use super::branches::Branches;
use super::kernels::{Activation, add, add_scaled};
use super::{Compose, GATE, HEIGHTS, LANES, Role, Student};

const ABSENT: u32 = u32::MAX;

/// A batch, with all that is computed from it. Its memory serves the next batch too.
#[derive(Debug, Default)]
pub(crate) struct Pass {
    /// The pieces of all the sentences, end to end. A *token* is a place in this list.
    pub(super) tokens: Vec<u32>,
    pub(super) sentences: Vec<Range<usize>>,
    /// Each piece that occurs. The window multiplies its row once.
    pub(super) distinct: Vec<u32>,
    /// For each piece of the table, its place among those.
    slots: Vec<u32>,
    pub(super) rows: Rows,
    terms: Rows,
    /// For each token: its state before GELU, its state, and its signals.
    pub(super) sums: Rows,
    pub(super) states: Rows,
    pub(super) signals: Rows,
    pub(super) branches: Branches,
    /// For each sentence, the sum of its states by their shares, and then that of its branches' h.
    pub(super) pooled: Rows,
    pub(crate) vectors: Rows,
}

impl Pass {
    /// Takes a new batch, and computes its leaves. No sentence may be empty.
    pub(crate) fn read<'a>(
        &mut self,
        student: Student,
        sentences: impl Iterator<Item = &'a [u32]>,
    ) {
        self.tokens.clear();
        self.sentences.clear();
        for sentence in sentences {
            self.sentences.push(self.tokens.len()..self.tokens.len() + sentence.len());
            self.tokens.extend_from_slice(sentence);
        }
        self.slots.resize(student.weights.len(), ABSENT);
        self.distinct.drain(..).for_each(|piece| self.slots[piece as usize] = ABSENT);
        for &piece in &self.tokens {
            if self.slots[piece as usize] == ABSENT {
                self.slots[piece as usize] = self.distinct.len() as u32;
                self.distinct.push(piece);
            }
        }
        if student.network.shape.compose != Compose::Sum {
            self.compute_states(student);
        }
    }

    /// A piece's place among the batch's distinct pieces, if it occurs.
    pub(crate) fn slot(&self, piece: usize) -> Option<usize> {
        Some(self.slots[piece]).filter(|&slot| slot != ABSENT).map(|slot| slot as usize)
    }

    /// The terms of a token's state, each as a slot and the columns of that slot's terms.
    pub(super) fn window(
        &self,
        token: usize,
        sentence: &Range<usize>,
    ) -> [Option<(usize, Range<usize>)>; 3] {
        let width = self.sums.width();
        [0, 1, 2].map(|place| {
            let neighbour = (token + place).checked_sub(1).filter(|at| sentence.contains(at))?;
            Some((
                self.slots[self.tokens[neighbour] as usize] as usize,
                place * width..(place + 1) * width,
            ))
        })
    }

    fn compute_states(&mut self, student: Student) {
        let network = student.network;
        let pieces = self.distinct.len();
        self.rows.reshape(pieces, network.shape.size);
        for (slot, &piece) in self.distinct.iter().enumerate() {
            self.rows.row_mut(slot).copy_from_slice(student.row(piece));
        }
        self.terms.reshape(pieces, network[Role::Window].outputs);
        network[Role::Window].forward(self.rows.all(), self.terms.span_mut(0..pieces));

        let tokens = self.tokens.len();
        self.sums.zero(tokens, network.shape.state);
        for sentence in &self.sentences {
            for token in sentence.clone() {
                for (slot, columns) in self.window(token, sentence).into_iter().flatten() {
                    add(self.sums.row_mut(token), &self.terms.row(slot)[columns]);
                }
            }
        }
        self.states.reshape(tokens, network.shape.state);
        Activation::Gelu.apply(self.sums.all(), self.states.span_mut(0..tokens));
        self.signals.reshape(tokens, LANES);
        network[Role::Signals].forward(self.states.all(), self.signals.span_mut(0..tokens));
    }

    /// For each token, the height of the gap before it. A span splits at its highest gap.
    pub(super) fn heights(&self) -> Vec<f32> {
        let [after, before] = HEIGHTS;
        let height = |token: usize| {
            self.signals.row(token.saturating_sub(1))[after] + self.signals.row(token)[before]
        };
        (0..self.tokens.len()).map(height).collect()
    }

    /// 1 + g·s, by which the network multiplies a token's weight.
    pub(super) fn gain(&self, student: Student, token: usize) -> f32 {
        match student.network.shape.compose {
            Compose::Sum => 1.0,
            _ => 1.0 + self.signals.row(token)[GATE],
        }
    }

    /// Computes the sentences' vectors. With `random`, each tree is drawn: a span splits at a gap
    /// with the softmax of the heights as its probability.
    pub(crate) fn compose(&mut self, student: Student, random: Option<&mut Random>) {
        let network = student.network;
        if network.shape.compose == Compose::Tree {
            let mut heights = self.heights();
            // The highest of some values with Gumbel noise is a draw from their softmax, and leaves
            // those on each side of it as independent draws.
            if let Some(random) = random {
                add(&mut heights, &random.gumbel(self.tokens.len()));
            }
            self.branches.split(&self.sentences, &heights);
            self.branches.compose(network, &self.states);
        } else {
            self.branches.leave_flat(self.tokens.len());
        }

        let count = self.sentences.len();
        if network.shape.compose == Compose::Sum {
            self.vectors.zero(count, network.shape.size);
        } else {
            self.pool(student);
            self.vectors.reshape(count, network.shape.size);
            network[Role::Readout].forward(self.pooled.all(), self.vectors.span_mut(0..count));
        }
        for (sentence, tokens) in self.sentences.iter().enumerate() {
            for token in tokens.clone() {
                let piece = self.tokens[token];
                let weight = student.weights[piece as usize] * self.gain(student, token);
                let factor = self.branches.shares[token] * weight;
                add_scaled(self.vectors.row_mut(sentence), factor, student.row(piece));
            }
        }
    }

    fn pool(&mut self, student: Student) {
        let Branches { list, shares, hidden, .. } = &self.branches;
        self.pooled.zero(self.sentences.len(), student.network[Role::Readout].inputs());
        for (sentence, tokens) in self.sentences.iter().enumerate() {
            for token in tokens.clone() {
                add_scaled(self.pooled.row_mut(sentence), shares[token], self.states.row(token));
            }
        }
        for (at, branch) in list.iter().enumerate() {
            let total = &mut self.pooled.row_mut(branch.sentence)[self.states.width()..];
            add_scaled(total, shares[self.tokens.len() + at], hidden.row(at));
        }
    }

    /// The tokens of each branch, with the probability of its split.
    pub(crate) fn splits(&self) -> Vec<(Range<usize>, f32)> {
        let heights = self.heights();
        let branches = self.branches.list.iter();
        branches
            .map(|branch| (branch.span.clone(), branch.probabilities(&heights)[branch.choice()]))
            .collect()
    }
}
