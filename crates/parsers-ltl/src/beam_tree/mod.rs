//! The beam tree (Ray Chowdhury and Caragea 2023), with the separate scorer of their follow-up.

mod search;
mod survivors;

use std::cmp::Reverse;

use compsem_corpora::Tree;
use compsem_tensor::{Device, Parameter, Random, Tensor, tch, to_vec};
use compsem_treelstm::{
    Backend, Batch, Cell, Encoder, Encoding, Error, Forest, Grove, MlpScorer, NodeId, Pass, Scorer,
    Sizes, TreePrior, WeightedTree,
};
use search::{Merge, Search};
use survivors::Survivors;

use crate::beam::Noise;
use crate::slot_network::{Activation, SlotNetwork};
use crate::{Beam, Prior, SearchConfig};

/// Easy-first merging with a beam. A small network scores each pair of neighbours, a derivation's
/// score is the sum of its merges' log-softmax scores, and the sentence vector is the mean of the
/// beam's roots weighted by the softmax of those. A span's weight is the probability of its merge.
///
/// It searches without gradients and then scores only the survivors again, so either back end will
/// do. Unlike the paper's, its beam never holds one state twice.
#[derive(Debug)]
pub struct BeamTree {
    cell: Box<dyn Cell>,
    scorer: Box<dyn Scorer>,
    /// Whether the scorer is the user's, which only libtorch can run.
    has_own_scorer: bool,
    beam: Beam,
    noise: f32,
    prior: Option<Prior>,
    backend: Backend,
    device: Device,
}

/// `outputs` has a row for the left node of each pair, and then one for the right.
fn pair_scores(scorer: &dyn Scorer, outputs: &Tensor) -> Tensor {
    scorer.energies(&outputs.view([-1, 2 * outputs.size()[1]]))
}

impl BeamTree {
    /// The default number of the scorer's hidden units.
    pub const SCORER_SIZE: usize = 64;
    /// The default scale of the noise with which training samples the beam.
    pub const NOISE: f32 = 1.0;

    /// Draws the weights from `random`.
    pub fn new(
        sizes: Sizes,
        config: &SearchConfig,
        backend: Backend,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let cell = (config.cell)(sizes, random, device);
        let width = config.scorer_size.unwrap_or(Self::SCORER_SIZE);
        let scorer = Box::new(MlpScorer::new(2 * sizes.hidden(), width, random, device));
        let noise = config.noise.unwrap_or(Self::NOISE);
        let beam = config.beam;
        Self { cell, scorer, has_own_scorer: false, beam, noise, prior: None, backend, device }
    }

    /// Adds the prior's weight to the score of a merge that the favoured tree would make: for the left, one
    /// that takes in the first token, and for the right the last. For balance it adds that much
    /// times twice the smaller child's share of the tokens.
    pub fn with_prior(self, prior: impl Into<Option<Prior>>) -> Self {
        Self { prior: prior.into(), ..self }
    }

    /// Replaces the scorer. It is given the outputs of two neighbours side by side.
    pub fn with_scorer(self, scorer: Box<dyn Scorer>) -> Self {
        Self { scorer, has_own_scorer: true, ..self }
    }

    /// Searches every sentence of `forest`, without gradients.
    fn search(&self, forest: &mut Forest, pass: &Pass) -> Vec<Search> {
        let _guard = tch::no_grad_guard();
        let settings = Settings {
            pass,
            width: self.beam.width(pass.epochs_done),
            noise: self.noise,
            prior: self.prior.map(|prior| prior.at(pass)),
        };
        if self.has_own_scorer {
            let shape = [-1, self.cell.hidden_size() as i64];
            return forest.search_here(|grove| {
                settings.search(grove, |grove, pairs| {
                    let outputs = Tensor::from_slice(&grove.outputs(pairs.as_flattened()));
                    to_vec(&pair_scores(&*self.scorer, &outputs.view(shape).to_device(self.device)))
                })
            });
        }
        let [hidden, bias, output] = self.scorer.parameters().try_into().expect("an `MlpScorer`");
        let network =
            SlotNetwork::new(&hidden, Activation::Gelu, &to_vec(&output)).with_bias(&bias);
        forest.search(|grove| {
            let mut reader = network.reader();
            settings.search(grove, |grove, pairs| {
                reader.scores(grove, pairs.iter().map(|pair| pair.map(Some)))
            })
        })
    }
}

/// What the searches of one pass share.
struct Settings<'a> {
    pass: &'a Pass,
    width: usize,
    noise: f32,
    prior: Option<(TreePrior, f32)>,
}

impl Settings<'_> {
    /// Advances a grove's sentences together, so that each step composes and scores in one batch.
    fn search(
        &self,
        grove: &mut Grove,
        mut score: impl FnMut(&mut Grove, &[[NodeId; 2]]) -> Vec<f32>,
    ) -> Vec<Search> {
        let start = |&sentence| {
            let noise = Noise::new(self.noise, self.pass, sentence);
            Search::new(&grove.leaves(sentence), noise, self.prior)
        };
        let mut searches: Vec<_> = grove.sentences().iter().map(start).collect();
        let mut open = Vec::from_iter(&mut searches);
        loop {
            open.retain(|search| !search.is_finished());
            if open.is_empty() {
                return searches;
            }
            let pairs: Vec<_> = open.iter().flat_map(|search| search.unscored()).collect();
            let mut scores = score(grove, &pairs).into_iter();
            open.iter_mut().for_each(|search| search.advance(grove, &mut scores, self.width));
        }
    }
}

/// The merges of the best derivation, in the order of [`Tree::spans`].
fn best_merges(search: &Search) -> Vec<Merge> {
    let mut merges: Vec<_> = search.derivation(search.best()).collect();
    merges.sort_by_key(|merge| {
        let span = &search.nodes[merge.parent].span;
        (span.end, Reverse(span.start))
    });
    merges
}

fn best_tree(search: &Search) -> WeightedTree {
    let merges = best_merges(search);
    let spans = merges.iter().map(|merge| search.nodes[merge.parent].span.clone());
    let tree = Tree::from_spans(merges.len() + 1, spans).expect("merges nest");
    WeightedTree::new(tree, merges.iter().map(|merge| merge.probability).collect())
}

impl Encoder for BeamTree {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        let mut forest = Forest::new(batch, &*self.cell, self.backend)?;
        let mut searches = self.search(&mut forest, pass);
        // Autograd has not seen the search, so it needs the survivors computed again.
        if self.backend == Backend::Libtorch {
            forest = Forest::new(batch, &*self.cell, self.backend)?;
            for (sentence, search) in searches.iter_mut().enumerate() {
                search.move_to(&mut forest, sentence);
            }
        }
        let mut survivors = Survivors::default();
        searches.iter().for_each(|search| survivors.add(search));
        let roots = survivors.mix(&mut forest, &*self.scorer);

        let nodes_of = |search: &Search| {
            let merges = best_merges(search);
            let nodes = (0..=merges.len()).chain(merges.iter().map(|merge| merge.parent));
            forest.states(&nodes.map(|node| search.nodes[node].id).collect::<Vec<_>>())
        };
        let nodes = pass.nodes.then(|| searches.iter().map(nodes_of).collect());
        let mut encoding = Encoding::new(roots, Some(forest));
        encoding.nodes = nodes;
        encoding.trees = pass.trees.then(|| searches.iter().map(best_tree).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.cell.parameters(), self.scorer.parameters()].concat()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn memory(&self, length: usize) -> usize {
        let width = self.beam.widest();
        // Each state lists its nodes and its pairs.
        let states = length.saturating_mul(length).saturating_mul(width * 2 * size_of::<usize>());
        // The fused back end keeps the nodes that fell off the beam too.
        let nodes = length * (1 + width) / if self.backend == Backend::Fused { 1 } else { 2 };
        let nodes = self.backend.node_memory(nodes, self.output_size());
        states.saturating_add(nodes)
    }

    fn memory_alone(&self, length: usize, _: bool) -> usize {
        // The search keeps all its states, with or without gradients.
        self.memory(length)
    }
}
