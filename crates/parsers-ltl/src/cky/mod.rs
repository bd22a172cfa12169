//! The CKY tree-LSTM (Maillard 2019, §7.1): a differentiable chart over all binary trees.

mod tree_loss;

use std::ops::Range;

use compsem_corpora::Tree;
use compsem_tensor::{Device, Parameter, Random, check_range};
use compsem_treelstm::{
    Backend, Batch, Cell, CellKind, CosineScorer, Encoder, Encoding, Error, Forest, Mixing,
    MlpScorer, NewCell, NewScorer, NodeId, Pass, Scorer, Sizes, WeightedTree,
};

use crate::Prior;

/// Annealing stops here (§7.2.2).
const LOWEST_TEMPERATURE: f64 = 0.005;

/// How a span chooses among its splits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Selection {
    /// A softmax whose temperature starts at 1 and halves over each epoch, down to 0.005 (eq. 7.2).
    #[default]
    Annealed,
    /// The best split alone, trained through a softmax at temperature 1 (§8.1.2).
    StraightThrough,
}

/// The settings of a [`Cky`]. The defaults are the thesis's.
#[derive(Debug, Clone)]
pub struct CkyConfig {
    /// The length of a word vector.
    pub input_size: usize,
    /// The length of a node's state, and so of a sentence vector.
    pub hidden_size: usize,
    /// How a span chooses among its splits.
    pub selection: Selection,
    /// Makes the composition function. Any but the tree-LSTM needs the libtorch back end.
    pub cell: NewCell,
    /// Makes your own scorer of a span's candidates, which needs the libtorch back end.
    pub scorer: Option<NewScorer>,
    /// The width of a network that scores in place of the cosine, on libtorch.
    pub scorer_size: Option<usize>,
    /// While training, the scale of [Gumbel noise](Mixing::noise) on the choice of a split.
    pub noise: f32,
    /// Whether a span's score [adds its children's](Mixing::is_additive).
    pub additive: bool,
    /// A [shape to favour](Mixing::prior).
    pub prior: Option<Prior>,
    /// The most tokens in a right child. Trees with a wider one are [pruned](Forest::pruned).
    pub max_span: Option<usize>,
    /// While training, the weight of a loss against the batch's trees. They need not be binary, so
    /// a flat one says nothing.
    pub tree_loss: f32,
}

impl Default for CkyConfig {
    fn default() -> Self {
        Self {
            input_size: 100,
            hidden_size: 100,
            selection: Selection::default(),
            cell: CellKind::TreeLstm.constructor(),
            scorer: None,
            scorer_size: None,
            noise: 0.0,
            additive: false,
            prior: None,
            max_span: None,
            tree_loss: 0.0,
        }
    }
}

/// The CKY encoder. Its [`Encoding::nodes`] are the [`chart_spans`].
#[derive(Debug)]
pub struct Cky {
    cell: Box<dyn Cell>,
    scorer: Box<dyn Scorer>,
    config: CkyConfig,
    backend: Backend,
}

impl Cky {
    /// Draws the weights from `random`, the same for every back end and device.
    pub fn new(
        config: &CkyConfig,
        backend: Backend,
        random: &mut Random,
        device: Device,
    ) -> Result<Self, Error> {
        let sizes = Sizes::new(config.input_size, config.hidden_size)?;
        check_range("the widest span", config.max_span, 1..)?;
        if config.additive && config.tree_loss != 0.0 {
            let problem =
                "the tree loss teaches each span's own choice, so scores cannot be additive";
            return Err(Error::Setting(problem.to_owned()));
        }
        let cell = (config.cell)(sizes, random, device);
        let scorer: Box<dyn Scorer> = match (config.scorer, config.scorer_size) {
            (Some(new_scorer), _) => new_scorer(sizes.hidden(), random, device),
            (None, Some(width)) => Box::new(MlpScorer::new(sizes.hidden(), width, random, device)),
            (None, None) => Box::new(CosineScorer::new(sizes.hidden(), random, device)),
        };
        Ok(Self { cell, scorer, config: config.clone(), backend })
    }

    fn mixing(&self, pass: &Pass) -> Result<Mixing, Error> {
        let CkyConfig { selection, additive, prior, noise, .. } = self.config;
        let mut mixing = Mixing::soft(match selection {
            Selection::Annealed => 0.5_f64.powf(pass.epochs_done).max(LOWEST_TEMPERATURE),
            Selection::StraightThrough => 1.0,
        })?;
        mixing.straight_through = selection == Selection::StraightThrough;
        mixing.is_additive = additive;
        mixing.prior = prior.map(|prior| prior.at(pass));
        mixing.noise = pass.training.filter(|_| noise != 0.0).map(|seed| (noise, seed));
        Ok(mixing)
    }

    fn band(&self) -> usize {
        self.config.max_span.unwrap_or(usize::MAX)
    }
}

impl Encoder for Cky {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        let forest = Forest::new(batch, &*self.cell, self.backend)?.pruned(self.band());
        let mut forest = forest.with_scorer(&*self.scorer, self.mixing(pass)?)?;
        let sentences = || batch.lengths().iter().copied().enumerate();
        let fill = |(sentence, length)| -> Vec<NodeId> {
            let spans = chart_spans(length, self.config.max_span);
            spans.map(|span| forest.mix(sentence, span)).collect()
        };
        let charts: Vec<_> = sentences().map(fill).collect();
        let mut auxiliary_loss = None;
        if self.config.tree_loss != 0.0 && pass.training.is_some() {
            let loss = tree_loss::mean(&mut forest, &*self.scorer, batch.trees()?, self.band());
            auxiliary_loss = loss.map(|loss| loss * f64::from(self.config.tree_loss));
        }
        forest.close();

        let roots: Vec<NodeId> = charts.iter().map(|chart| chart[chart.len() - 1]).collect();
        let roots = forest.states(&roots);
        let nodes = pass.nodes.then(|| charts.iter().map(|chart| forest.states(chart)).collect());
        let trees = pass.trees.then(|| {
            sentences().map(|(sentence, length)| best_tree(&mut forest, sentence, length)).collect()
        });

        let mut encoding = Encoding::new(roots, Some(forest));
        encoding.nodes = nodes;
        encoding.trees = trees;
        encoding.auxiliary_loss = auxiliary_loss;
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
        self.backend.chart_memory(length, self.band(), self.output_size())
    }

    fn memory_alone(&self, length: usize, is_training: bool) -> usize {
        let chart = self.backend.encoded_chart_memory(length, self.band(), self.output_size());
        if is_training { self.memory(length).max(chart.saturating_mul(2)) } else { chart }
    }
}

/// The spans of a chart, by width and then from left to right, so that the root is last.
pub fn chart_spans(length: usize, max_span: Option<usize>) -> impl Iterator<Item = Range<usize>> {
    (1..=length).flat_map(move |width| {
        let last = if max_span.is_some_and(|band| width > band) { 0 } else { length - width };
        (0..=last).map(move |start| start..start + width)
    })
}

/// Follows the heaviest split down from the root (Figure 8.2).
fn best_tree(forest: &mut Forest, sentence: usize, length: usize) -> WeightedTree {
    let (mut spans, mut weights) = (Vec::new(), Vec::new());
    let whole = 0..length;
    let mut open = vec![whole];
    while let Some(span) = open.pop() {
        let node = forest.mix(sentence, span.clone());
        if let Some(choice) = forest.choice(node) {
            let middle = span.start + choice.left_tokens;
            open.extend([span.start..middle, middle..span.end]);
            spans.push(span);
            weights.push(choice.weight);
        }
    }
    // Parent, right, left: the reverse of the order in which a tree lists its spans.
    weights.reverse();
    WeightedTree::new(Tree::from_spans(length, spans).expect("splits nest"), weights)
}
