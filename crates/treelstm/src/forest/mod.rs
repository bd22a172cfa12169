//! An arena of tree nodes for a whole batch.

mod fused;
mod graph;
mod grove;
mod layout;
mod libtorch;
mod table;

use std::fmt;
use std::ops::Range;
use std::sync::Mutex;

use compsem_corpora::Tree;
use compsem_tensor::kernels::padded;
use compsem_tensor::{Tensor, to_vec};
use fused::Fused;
pub use fused::FusedCell;
pub(crate) use fused::{Family, Gates, Layer, Spare};
use graph::Graph;
pub use graph::NodeId;
pub use grove::Grove;
use libtorch::Libtorch;
use serde::{Deserialize, Serialize};

use crate::{Batch, Cell, Error, Mixing, Scorer};

/// What computes a forest's nodes. Both give the same values and gradients.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// SIMD kernels and a hand-written reverse sweep on rayon's threads, on the CPU. It has the
    /// tree-LSTM with the cosine scorer, and the gated cell without a chart. A chart keeps O(n²)
    /// vectors.
    Fused,
    /// Tensor operations and autograd, for any cell, scorer and device. A chart keeps O(n³) vectors.
    Libtorch,
}

impl Backend {
    /// About how many bytes it takes to train on `nodes` nodes that are each made in one way.
    pub fn node_memory(self, nodes: usize, hidden_size: usize) -> usize {
        let vectors = if self == Self::Libtorch { 47 } else { 27 };
        nodes.saturating_mul(vectors * hidden_size * size_of::<f32>())
    }

    /// About how many bytes it takes to train on a chart of `length` tokens that is
    /// [pruned](Forest::pruned) to `band`. A band of `length` or more leaves the chart whole.
    pub fn chart_memory(self, length: usize, band: usize, hidden_size: usize) -> usize {
        let [spans, candidates] = chart_size(length, band);
        // Vectors kept for each span, and by autograd for each candidate.
        let for_a_candidate = match self {
            Self::Fused => SCORE_VALUES,
            Self::Libtorch => 20 * hidden_size,
        };
        bytes(spans * (27 * hidden_size) as f64 + candidates * for_a_candidate as f64)
    }

    /// About how many bytes it takes to fill such a chart without gradients.
    pub fn encoded_chart_memory(self, length: usize, band: usize, hidden_size: usize) -> usize {
        let [spans, candidates] = chart_size(length, band);
        // A span has its state, and its terms as a left and as a right child.
        bytes(match self {
            Self::Fused => {
                spans * (12 * padded(hidden_size)) as f64 + candidates * SCORE_VALUES as f64
            }
            // All the candidates of one width are there at once too.
            Self::Libtorch => spans * (22 * hidden_size) as f64,
        })
    }
}

/// How many values the fused back end keeps for each candidate.
const SCORE_VALUES: usize = 4;

/// The number of spans and of candidates in a chart that is pruned to `band`.
fn chart_size(length: usize, band: usize) -> [f64; 2] {
    let rest = length.saturating_sub(band) as f64;
    let band = band.min(length) as f64;
    let spans = (band + 1.0) * (band / 2.0 + rest);
    [spans, band.powi(3) / 6.0 + rest * band * (band + 1.0) / 2.0]
}

fn bytes(values: f64) -> usize {
    (values * size_of::<f32>() as f64) as usize
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Fused => "fused",
            Self::Libtorch => "libtorch",
        })
    }
}

/// The best candidate for a span.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Choice {
    /// How many tokens the candidate's left child covers.
    pub left_tokens: usize,
    /// The candidate's softmax weight.
    pub weight: f32,
}

impl Choice {
    const ONLY: Self = Self { left_tokens: 1, weight: 1.0 };
}

/// What a back end does for a [`Forest`].
trait Engine<'a> {
    fn set_scorer(&mut self, scorer: &'a dyn Scorer, mixing: Mixing) -> Result<(), Error>;
    /// Computes the nodes that were added since the last call.
    fn catch_up(&mut self, graph: &Graph);
    fn states(&mut self, nodes: &[NodeId]) -> Tensor;
    fn values(&mut self, nodes: &[NodeId]) -> Tensor;
    fn choice(&mut self, node: NodeId) -> Choice;
    fn backward(&mut self, graph: &Graph, loss: &Tensor);

    /// Notes that the graph has all its nodes.
    fn close(&mut self) {}

    /// Calls `search` with groves that between them have every sentence.
    fn search(&mut self, graph: &mut Graph, search: &(dyn Fn(&mut Grove) + Sync)) {
        self.search_here(graph, &mut |grove| search(grove));
    }

    /// Calls `search` once, on this thread, with every sentence.
    fn search_here(&mut self, graph: &mut Graph, search: &mut dyn FnMut(&mut Grove)) {
        let compute = &mut |graph: &Graph, nodes: &[NodeId]| {
            self.catch_up(graph);
            to_vec(&self.values(nodes))
        };
        let sentences = (0..graph.sentences()).collect();
        search(&mut Grove { graph, sentences, compute });
    }
}

/// The tree nodes of a whole batch. A parser says which nodes to join; the forest does the rest.
///
/// Adding a node only records it. Nodes are computed when one is asked for, level by level across
/// the batch, and each is projected once however many parents it has. So add as many as you can
/// before you ask.
pub struct Forest<'a> {
    graph: Graph,
    engine: Box<dyn Engine<'a> + 'a>,
    has_scorer: bool,
}

impl<'a> Forest<'a> {
    /// Makes a leaf of every token.
    pub fn new(batch: &Batch, cell: &'a dyn Cell, backend: Backend) -> Result<Self, Error> {
        batch.require_input_size(cell.input_size())?;
        let engine: Box<dyn Engine<'a>> = match backend {
            Backend::Fused => Box::new(Fused::new(batch.inputs(), cell)?),
            Backend::Libtorch => Box::new(Libtorch::new(batch.inputs(), cell)),
        };
        Ok(Self { graph: Graph::new(batch.lengths()), engine, has_scorer: false })
    }

    /// Says how [`mix`](Self::mix) weighs candidates. A forest has one scorer.
    pub fn with_scorer(mut self, scorer: &'a dyn Scorer, mixing: Mixing) -> Result<Self, Error> {
        if self.has_scorer {
            return Err(Error::Setting("this forest already has a scorer".to_owned()));
        }
        self.engine.set_scorer(scorer, mixing)?;
        self.has_scorer = true;
        Ok(self)
    }

    /// Keeps only the trees in which no right child has more than `band` tokens. A wider span then
    /// exists only at the start of the sentence, and a chart's cost is linear in its length.
    ///
    /// # Panics
    /// If `band` is zero, or a span has been mixed.
    pub fn pruned(mut self, band: usize) -> Self {
        self.graph.prune(band);
        self
    }

    /// The leaf of one token.
    ///
    /// # Panics
    /// If there is no such token.
    pub fn leaf(&self, sentence: usize, position: usize) -> NodeId {
        self.graph.leaf(sentence, position)
    }

    /// Adds the parent of two nodes.
    ///
    /// # Panics
    /// Unless they are two different nodes of one sentence.
    pub fn join(&mut self, left: NodeId, right: NodeId) -> NodeId {
        self.graph.join(left, right)
    }

    /// The chart's node for `span`: every split of it joined, and the results mixed (eq. 7.2).
    /// It is added on the first call. A span of one token is its leaf.
    ///
    /// # Panics
    /// Without a scorer, if the span was pruned, or if a narrower one inside it has not been mixed.
    pub fn mix(&mut self, sentence: usize, span: Range<usize>) -> NodeId {
        assert!(self.has_scorer, "call `with_scorer` before `mix`");
        self.graph.mix(sentence, span)
    }

    /// Promises that no more nodes will be added. With gradients off, the fused back end then keeps
    /// only the states of a chart, which takes a sixth of the memory and stays in the caches.
    ///
    /// Adding a node afterwards panics.
    pub fn close(&mut self) {
        self.graph.close();
        self.engine.close();
    }

    /// The outputs of `nodes`, `[nodes, hidden]`.
    pub fn states(&mut self, nodes: &[NodeId]) -> Tensor {
        self.catch_up();
        self.engine.states(nodes)
    }

    /// The outputs of `nodes` with no way back for gradients, for a search that is scored again.
    pub fn values(&mut self, nodes: &[NodeId]) -> Tensor {
        self.catch_up();
        self.engine.values(nodes)
    }

    /// Runs a search that needs no libtorch, and returns its result for each sentence.
    ///
    /// `search` is given some of the sentences, and returns a result for each in their order. The
    /// fused back end calls it on every thread at once, and no thread waits for another's steps.
    ///
    /// # Panics
    /// If `search` returns too few results or too many.
    pub fn search<T: Send>(&mut self, search: impl Fn(&mut Grove) -> Vec<T> + Sync) -> Vec<T> {
        let found = Mutex::new(Vec::new());
        self.engine.search(&mut self.graph, &|grove| {
            let results = search(grove);
            assert_eq!(results.len(), grove.sentences.len(), "give one result for each sentence");
            let numbered = grove.sentences.iter().copied().zip(results);
            found.lock().expect("no search has panicked").extend(numbered);
        });
        let mut found = found.into_inner().expect("no search has panicked");
        found.sort_by_key(|&(sentence, _)| sentence);
        found.into_iter().map(|(_, result)| result).collect()
    }

    /// As [`search`](Self::search), but with all sentences on this thread, so `search` may use libtorch.
    pub fn search_here<T>(&mut self, mut search: impl FnMut(&mut Grove) -> Vec<T>) -> Vec<T> {
        let mut results = Vec::new();
        self.engine.search_here(&mut self.graph, &mut |grove| results = search(grove));
        results
    }

    /// Adds the branches of a binary `tree`. Returns the sentence's leaves and then the branches,
    /// in the order of [`Tree::spans`].
    ///
    /// # Panics
    /// If the tree is not binary, or has more leaves than the sentence.
    pub fn grow(&mut self, sentence: usize, tree: &Tree) -> Vec<NodeId> {
        assert!(tree.is_binary(), "binarise the tree first");
        let mut nodes: Vec<_> =
            (0..tree.leaves()).map(|position| self.leaf(sentence, position)).collect();
        for children in tree.children() {
            nodes.push(self.join(nodes[children[0]], nodes[children[1]]));
        }
        nodes
    }

    /// The best split of a span that [`mix`](Self::mix) made, or `None` for any other node.
    pub fn choice(&mut self, node: NodeId) -> Option<Choice> {
        self.catch_up();
        let site = self.graph.site(node)?;
        // The engine counts only the splits that were not pruned.
        let mut choice = self.engine.choice(node);
        choice.left_tokens += site.middles.start - site.start - 1;
        Some(choice)
    }

    fn catch_up(&mut self) {
        if self.graph.has_new_nodes() {
            self.engine.catch_up(&self.graph);
            self.graph.settle();
        }
    }

    /// Adds the gradient of `loss` to every parameter and input below it.
    ///
    /// The fused back end runs autograd twice: down to the states that it handed out, and then on
    /// from its inputs. So `loss` must reach the batch's inputs only through those states, unless
    /// the inputs are themselves leaves of the autograd graph.
    pub fn backward(mut self, loss: &Tensor) {
        self.engine.backward(&self.graph, loss);
    }
}
