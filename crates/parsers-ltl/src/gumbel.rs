//! The easy-first, straight-through Gumbel tree-LSTM (Choi et al. 2018), as in §6.3.4.

use std::cmp::Reverse;
use std::ops::Range;

use compsem_corpora::Tree;
use compsem_tensor::{
    Device, Parameter, Ragged, Random, Tensor, rows_of, straight_through, to_vec,
};
use compsem_treelstm::{
    Backend, Batch, Cell, Encoder, Encoding, Error, Pass, Side, State, WeightedTree,
};

use crate::beam::Noise;

/// The deviation of the first query is Choi et al.'s, so that the first choices are nearly uniform.
const QUERY_DEVIATION: f32 = 0.01;

/// A parser that composes every pair of neighbours, merges the best, and repeats. Training samples
/// the merge with Gumbel noise at temperature 1 (eq. 6.4). A span's weight is its validity (eq. 6.3).
///
/// The leaves are the cell's own: this is the variant without a leaf RNN.
#[derive(Debug)]
pub struct Gumbel {
    cell: Box<dyn Cell>,
    query: Parameter,
}

/// What one sentence has done so far.
struct Merges {
    sentence: usize,
    /// Where each of the sentence's nodes starts, and where the last ends.
    bounds: Vec<usize>,
    /// Each merge's span, its validity, and its row among the outputs of all merges.
    made: Vec<(Range<usize>, f32, usize)>,
    noise: Noise,
}

impl Merges {
    fn pairs(&self) -> usize {
        self.bounds.len() - 2
    }
}

impl Gumbel {
    /// Composes with `cell`, and draws the scorer's query from `random`.
    pub fn new(cell: Box<dyn Cell>, random: &mut Random, device: Device) -> Self {
        let size = cell.hidden_size();
        let query = random.normal(size, QUERY_DEVIATION);
        Self { cell, query: Parameter::new("scorer.query", &query, &[size], device) }
    }

    /// Takes one node from each sentence of `open`, whose nodes are the first rows of `layer`.
    /// Returns the next layer, and the outputs of the merged nodes.
    fn merge(&self, layer: &State, open: &mut [Merges], merges_before: usize) -> (State, Tensor) {
        let pairs: Vec<usize> = open.iter().map(Merges::pairs).collect();
        let mut lefts = Vec::new();
        for (sentences_before, &count) in pairs.iter().enumerate() {
            let first = lefts.len() + sentences_before;
            lefts.extend(first..first + count);
        }
        let [left, right] = [0, 1].map(|side| {
            let pick = |rows| rows_of(rows, lefts.iter().map(|row| row + side));
            State { output: pick(&layer.output), memory: pick(&layer.memory) }
        });
        let gates = self.cell.project(Side::Left, &left.output)
            + self.cell.project(Side::Right, &right.output);
        let candidates = self.cell.join(&gates, &left.memory, &right.memory);

        let ragged = Ragged::new(&pairs, gates.device());
        let energies = candidates.output.mv(&self.query);
        let validity = ragged.pad(&energies.detach()).softmax(-1, None);
        let noise =
            open.iter_mut().zip(&pairs).flat_map(|(merges, &count)| merges.noise.draw(count));
        // Eq. 6.4. The energies differ from log π by a constant, which the softmax ignores.
        let noise = Tensor::from_slice(&noise.collect::<Vec<_>>()).to_device(gates.device());
        let choice = straight_through(&ragged.pad(&(energies + noise)));

        let best = choice.argmax(-1, true);
        let picks = to_vec(&best).into_iter().zip(to_vec(&validity.gather(1, &best, false)));
        let mut merged_rows = Vec::new();
        let mut first = 0;
        for (merges, (pair, validity)) in open.iter_mut().zip(picks) {
            let pair = pair as usize;
            let row = merges_before + merged_rows.len();
            merged_rows.push(first + pair);
            first += merges.pairs();
            merges.bounds.remove(pair + 1);
            merges.made.push((merges.bounds[pair]..merges.bounds[pair + 1], validity, row));
        }

        // Nodes before the merge stay, and those after it move one place to the left.
        let passed = ragged.unpad(&choice.cumsum(1, None));
        let here = ragged.unpad(&choice);
        let (before, after) = (1.0 - &passed, passed - &here);
        let next = |left: &Tensor, merged: &Tensor, right: &Tensor| {
            (&before * left).addcmul(&here, merged).addcmul(&after, right)
        };
        let output = next(&left.output, &candidates.output, &right.output);
        let memory = next(&left.memory, &candidates.memory, &right.memory);
        let merged = rows_of(&output, merged_rows);
        (State { output, memory }, merged)
    }
}

impl Encoder for Gumbel {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.cell.input_size())?;
        let tokens: Vec<_> = batch.sentences().collect();
        let start = |sentence: usize| Merges {
            sentence,
            bounds: (0..=tokens[sentence].len()).collect(),
            made: Vec::new(),
            noise: Noise::new(1.0, pass, sentence),
        };
        let mut all: Vec<Merges> = (0..tokens.len()).map(start).collect();
        // Longest first, so that a finished sentence drops off the end of the layer.
        all.sort_by_key(|merges| Reverse(merges.pairs()));

        let leaves = self.cell.leaves(batch.inputs());
        let sorted =
            |rows| rows_of(rows, all.iter().flat_map(|merges| tokens[merges.sentence].clone()));
        let mut layer = State { output: sorted(&leaves.output), memory: sorted(&leaves.memory) };
        let mut count = leaves.output.size()[0] as usize;
        let mut outputs = vec![leaves.output];
        while let open @ 1.. = all.partition_point(|merges| merges.pairs() > 0) {
            let (next, merged) = self.merge(&layer, &mut all[..open], count);
            layer = next;
            count += open;
            outputs.push(merged);
        }

        all.sort_by_key(|merges| merges.sentence);
        all.iter_mut().for_each(|merges| {
            merges.made.sort_by_key(|(span, ..)| (span.end, Reverse(span.start)))
        });
        let rows = |merges: &Merges| -> Vec<usize> {
            tokens[merges.sentence].clone().chain(merges.made.iter().map(|made| made.2)).collect()
        };
        let outputs = Tensor::cat(&outputs, 0);
        let roots = rows_of(&outputs, all.iter().filter_map(|merges| rows(merges).pop()));
        let mut encoding = Encoding::new(roots, None);
        encoding.nodes =
            pass.nodes.then(|| all.iter().map(|merges| rows_of(&outputs, rows(merges))).collect());
        let tree = |Merges { made, .. }: &Merges| {
            let tree = Tree::from_spans(made.len() + 1, made.iter().map(|made| made.0.clone()));
            WeightedTree::new(tree.expect("merges nest"), made.iter().map(|made| made.1).collect())
        };
        encoding.trees = pass.trees.then(|| all.iter().map(tree).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.cell.parameters(), vec![self.query.clone()]].concat()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn memory(&self, length: usize) -> usize {
        Backend::Libtorch.node_memory(length * (length + 1) / 2, self.output_size())
    }

    fn memory_alone(&self, length: usize, is_training: bool) -> usize {
        // Only autograd keeps the candidates of earlier merges.
        let one_merge = Backend::Libtorch.node_memory(length, self.output_size());
        if is_training { self.memory(length) } else { one_merge }
    }
}
