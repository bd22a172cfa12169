//! The child-sum tree-LSTM (Tai et al. 2015, eq. 2 to 8).

use compsem_corpora::{Dependencies, Tree};
use compsem_tensor::{Device, Parameter, Ragged, Random, Tensor, rows_of};

use super::gate_parameters;
use crate::{Batch, Encoder, Encoding, Error, Pass, Sizes, WeightedTree};

/// A tree-LSTM that composes any number of children, whatever their order.
///
/// It follows the batch's dependency trees, where every node is a word, or else its constituency
/// trees, whose branches have no word.
#[derive(Debug)]
pub struct ChildSum {
    parameters: [Parameter; 3],
    sizes: Sizes,
}

struct Node {
    /// The row of the node's word in the batch's inputs.
    word: Option<usize>,
    children: Vec<usize>,
}

/// The nodes of a batch, sentence after sentence.
#[derive(Default)]
struct Nodes {
    nodes: Vec<Node>,
    roots: Vec<usize>,
    per_sentence: Vec<i64>,
}

impl Nodes {
    fn add_words(&mut self, words: std::ops::Range<usize>) {
        self.nodes.extend(words.map(|word| Node { word: Some(word), children: Vec::new() }));
    }

    fn of_dependencies(batch: &Batch, trees: &[Dependencies]) -> Self {
        let mut all = Self::default();
        for (words, tree) in batch.sentences().zip(trees) {
            all.add_words(words.clone());
            all.per_sentence.push(words.len() as i64);
            for (word, head) in words.clone().zip(tree.heads()) {
                match head {
                    Some(head) => all.nodes[words.start + head].children.push(word),
                    None => all.roots.push(word),
                }
            }
        }
        all
    }

    fn of_constituents(batch: &Batch, trees: &[Tree]) -> Self {
        let mut all = Self::default();
        for (words, tree) in batch.sentences().zip(trees) {
            let first = all.nodes.len();
            all.add_words(words);
            all.nodes.extend(tree.children().into_iter().map(|children| Node {
                word: None,
                children: children.into_iter().map(|child| first + child).collect(),
            }));
            all.roots.push(all.nodes.len() - 1);
            all.per_sentence.push((all.nodes.len() - first) as i64);
        }
        all
    }

    /// The nodes by their depth, from the roots down. Each level holds the children of the one
    /// before, in order.
    fn levels(&self) -> Vec<Vec<usize>> {
        let below = |level: &Vec<usize>| {
            let children = level.iter().flat_map(|&node| &self.nodes[node].children);
            Some(children.copied().collect::<Vec<_>>()).filter(|children| !children.is_empty())
        };
        std::iter::successors(Some(self.roots.clone()), below).collect()
    }
}

impl ChildSum {
    /// Draws the weights from `random`. The forget gate's bias starts at one.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        Self { parameters: gate_parameters("child_sum", sizes, random, device), sizes }
    }

    /// The outputs of each level, from the deepest up.
    fn outputs(&self, inputs: &Tensor, all: &Nodes, levels: &[Vec<usize>]) -> Vec<Tensor> {
        let [word, state, bias] = &self.parameters;
        // One more row, for the nodes that have no word.
        let word_terms = Tensor::cat(&[inputs.linear(word, Some(&**bias)), bias.unsqueeze(0)], 0);
        let no_word = inputs.size()[0] as usize;
        let in_order = levels.iter().flatten().map(|&node| all.nodes[node].word.unwrap_or(no_word));
        let sizes: Vec<i64> = levels.iter().map(|level| level.len() as i64).collect();
        let word_terms = rows_of(&word_terms, in_order).split_with_sizes(sizes, 0);

        let mut outputs: Vec<Tensor> = Vec::new();
        let mut memory: Option<Tensor> = None;
        for (level, word_terms) in levels.iter().zip(word_terms).rev() {
            let [mut input, forget, mut update, mut output] = gates(&word_terms);
            let mut kept = None;
            if let Some((below, memory)) = outputs.last().zip(memory) {
                let counts: Vec<usize> =
                    level.iter().map(|&node| all.nodes[node].children.len()).collect();
                let families = Ragged::new(&counts, inputs.device());
                // U Σh = Σ U h, so one product serves the summed gates and each child's forget gate.
                let terms = below.linear::<Tensor>(state, None);
                let summed = gates(&families.sum(&terms));
                input = &input + &summed[0];
                update = &update + &summed[2];
                output = &output + &summed[3];
                let forget = (families.spread(&forget) + &gates(&terms)[1]).sigmoid();
                kept = Some(families.sum(&(forget * memory)));
            }
            let fresh =
                kept.into_iter().fold(input.sigmoid() * update.tanh(), |sum, kept| sum + kept);
            outputs.push(output.sigmoid() * fresh.tanh());
            memory = Some(fresh);
        }
        outputs
    }
}

fn gates(terms: &Tensor) -> [Tensor; 4] {
    terms.chunk(4, -1).try_into().expect("there are four gates")
}

impl Encoder for ChildSum {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.sizes.input())?;
        let (all, trees) = match batch.dependencies() {
            Some(trees) => (Nodes::of_dependencies(batch, trees), None),
            None => (Nodes::of_constituents(batch, batch.trees()?), Some(batch.trees()?)),
        };
        let levels = all.levels();
        let outputs = self.outputs(batch.inputs(), &all, &levels);

        let mut encoding = Encoding::new(outputs[outputs.len() - 1].shallow_clone(), None);
        encoding.nodes = pass.nodes.then(|| {
            let mut rows = vec![0; all.nodes.len()];
            levels.iter().rev().flatten().enumerate().for_each(|(row, &node)| rows[node] = row);
            rows_of(&Tensor::cat(&outputs, 0), rows).split_with_sizes(&all.per_sentence, 0)
        });
        encoding.trees = trees
            .filter(|_| pass.trees)
            .map(|trees| trees.iter().cloned().map(WeightedTree::certain).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.to_vec()
    }

    fn output_size(&self) -> usize {
        self.sizes.hidden()
    }
}
