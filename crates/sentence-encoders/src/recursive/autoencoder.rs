//! The semi-supervised recursive autoencoder (Socher et al. 2011; thesis §6.3.1).

use std::ops::Range;

use compsem_corpora::Tree;
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, rows_of, tch, to_vec};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes, WeightedTree};

use super::levels::compose;
use super::{Leaves, averaging};
use crate::layers::column;
use crate::{check_batch, training_bytes};

/// The paper weighs reconstruction by 0.2 and the labels by 0.8.
const RECONSTRUCTION_WEIGHT: f64 = 0.25;

/// An encoder that merges the two neighbours that it can best reconstruct from their parent, until
/// one node is left.
///
/// Its auxiliary loss is the mean reconstruction error of the nodes. All nodes have length one, or
/// the error could be lowered by shrinking them.
#[derive(Debug)]
pub struct RecursiveAutoencoder {
    leaves: Leaves,
    weight: Parameter,
    bias: Parameter,
    decoder: Linear,
    sizes: Sizes,
}

/// A sentence during the search.
struct Frontier {
    /// Each node's row among the states, and its tokens.
    nodes: Vec<(usize, Range<usize>)>,
    /// For each two neighbours, the row of their parent and its error.
    parents: Vec<(usize, f32)>,
    spans: Vec<Range<usize>>,
}

fn unit_rows(rows: &Tensor) -> Tensor {
    rows / (rows.square().sum_dim_intlist(1, true, None) + 1e-12).sqrt()
}

impl RecursiveAutoencoder {
    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let size = sizes.hidden();
        Self {
            leaves: Leaves::new(sizes, random, device),
            weight: averaging("compose.weight", size, random, device),
            bias: Parameter::new("compose.bias", &vec![0.0; size], &[size], device),
            decoder: Linear::new("reconstruct", size, 2 * size, random, device),
            sizes,
        }
    }

    /// The parents of `children` `[nodes, 2, size]` and their errors, in which each child counts by
    /// its share of the `words`.
    fn join(&self, children: &Tensor, words: &[[usize; 2]]) -> (Tensor, Tensor) {
        let both = children.flatten(1, 2);
        let parents = unit_rows(&both.linear(&self.weight, Some(&*self.bias)).tanh());
        let errors = (self.decoder.forward(&parents) - both).square().view_as(children);
        let shares = |&[left, right]: &[usize; 2]| {
            [left, right].map(|own| own as f32 / (left + right) as f32)
        };
        let shares = column(words.iter().flat_map(shares), parents.device()).view([-1, 2, 1]);
        (parents, (errors * shares).sum_dim_intlist([1_i64, 2].as_slice(), false, None))
    }

    /// Finds the greedy trees. After a merge, only the two pairs beside it need new parents.
    fn search(&self, batch: &Batch, leaves: &Tensor) -> Vec<Tree> {
        let _guard = tch::no_grad_guard();
        let start = |tokens: Range<usize>| Frontier {
            parents: vec![(0, 0.0); tokens.len() - 1],
            nodes: tokens.enumerate().map(|(at, row)| (row, at..at + 1)).collect(),
            spans: Vec::new(),
        };
        let mut frontiers: Vec<Frontier> = batch.sentences().map(start).collect();
        let pairs = |(sentence, length)| (1..length).map(move |right| (sentence, right - 1));
        let mut untried: Vec<_> =
            batch.lengths().iter().copied().enumerate().flat_map(pairs).collect();
        // There is room for the leaves, their first parents, and two more parents for each merge.
        let states = leaves.repeat([4, 1]);
        let mut used = leaves.size()[0] as usize;

        while !untried.is_empty() {
            let pairs =
                || untried.iter().map(|&(sentence, at)| &frontiers[sentence].nodes[at..at + 2]);
            let words: Vec<_> = pairs().map(|pair| [pair[0].1.len(), pair[1].1.len()]).collect();
            let children = rows_of(&states, pairs().flatten().map(|node| node.0));
            let (parents, errors) = self.join(&children.view([words.len() as i64, 2, -1]), &words);
            states.narrow(0, used as i64, words.len() as i64).copy_(&parents);
            for ((sentence, at), error) in untried.drain(..).zip(to_vec(&errors)) {
                frontiers[sentence].parents[at] = (used, error);
                used += 1;
            }
            for (sentence, Frontier { nodes, parents, spans }) in frontiers.iter_mut().enumerate() {
                let best =
                    (0..parents.len()).min_by(|&a, &b| parents[a].1.total_cmp(&parents[b].1));
                let Some(best) = best else { continue };
                let span = nodes[best].1.start..nodes.remove(best + 1).1.end;
                nodes[best] = (parents.remove(best).0, span.clone());
                spans.push(span);
                let beside = best.saturating_sub(1)..parents.len().min(best + 1);
                untried.extend(beside.map(|at| (sentence, at)));
            }
        }
        let tree = |Frontier { spans, .. }| Tree::from_spans(spans.len() + 1, spans);
        frontiers.into_iter().map(|frontier| tree(frontier).expect("merges nest")).collect()
    }
}

impl Encoder for RecursiveAutoencoder {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input())?;
        let leaves = unit_rows(&self.leaves.forward(batch.inputs()));
        let trees = self.search(batch, &leaves);
        let mut errors = Vec::new();
        let roots = compose(&trees, leaves, |children, words| {
            let (parents, error) = self.join(children, words);
            errors.push(error);
            parents
        });
        let mut encoding = Encoding::new(roots, None);
        encoding.auxiliary_loss = (!errors.is_empty())
            .then(|| Tensor::cat(&errors, 0).mean(None) * RECONSTRUCTION_WEIGHT);
        encoding.trees = pass.trees.then(|| trees.into_iter().map(WeightedTree::certain).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let composition = vec![self.weight.clone(), self.bias.clone()];
        [self.leaves.parameters(), composition, self.decoder.parameters()].concat()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn memory(&self, length: usize) -> usize {
        training_bytes(length * 12 * self.sizes.hidden())
    }
}
