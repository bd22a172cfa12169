//! SPINN (Bowman et al. 2016) and RL-SPINN (Yogatama et al. 2017), as in §6.3.2.

use std::cmp::Reverse;
use std::ops::Range;

use compsem_tensor::{Device, Kind, Linear, Parameter, Random, Tensor, indices, rows_of, to_vec};
use compsem_treelstm::{
    Backend, Batch, Cell, Encoder, Encoding, Error, Pass, Side, Sizes, State, TreeLstm,
};

use crate::transitions::{Action, actions_of, tree_of};

/// The tracker's size lies between those that Bowman et al. found best for their two tracked models.
const TRACKER_SIZE: usize = 64;

/// How the transition classifier learns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Teaching {
    /// SPINN: training follows the batch's trees, and the auxiliary loss is their cross-entropy.
    Imitation,
    /// RL-SPINN: training samples the actions, and gives their log-probabilities for REINFORCE.
    Reinforcement,
}

/// A greedy shift-reduce parser whose tracking LSTM picks the actions and feeds the composition.
///
/// Once trained, it needs no trees. A span's weight is the probability of its reduction.
#[derive(Debug)]
pub struct Spinn {
    cell: TreeLstm,
    /// The tracker's term in the cell's gates, `[tracker, 5 × hidden]`.
    context: Parameter,
    /// The tracker's gates, from the queue's front, the top two of the stack, and its own output.
    tracker: Linear,
    transitions: Linear,
    teaching: Teaching,
    loss_weight: f32,
}

/// One sentence's parser. Nodes are numbered across the batch, the tokens first.
#[derive(Default)]
struct Parser {
    sentence: usize,
    queue: Range<usize>,
    stack: Vec<usize>,
    branches: Vec<usize>,
    /// The actions so far, with their probabilities.
    actions: Vec<(Action, f32)>,
}

impl Parser {
    fn legal(&self) -> &'static [Action] {
        Action::legal(self.stack.len(), self.queue.len())
    }

    fn stacked(&self, depth: usize) -> Option<usize> {
        self.stack.iter().rev().nth(depth).copied()
    }
}

/// Each node's output and memory as tensors of their own, so that no step copies a whole table.
#[derive(Default)]
struct Nodes {
    outputs: Vec<Tensor>,
    memories: Vec<Tensor>,
}

impl Nodes {
    fn extend(&mut self, state: &State) {
        self.outputs.extend(state.output.unbind(0));
        self.memories.extend(state.memory.unbind(0));
    }
}

fn gather(rows: &[Tensor], nodes: impl IntoIterator<Item = usize>) -> Tensor {
    Tensor::stack(&nodes.into_iter().map(|node| &rows[node]).collect::<Vec<_>>(), 0)
}

impl Spinn {
    /// The weight of the parser's loss, unless [`with_loss_weight`](Self::with_loss_weight) changes it.
    pub const LOSS_WEIGHT: f32 = 1.0;

    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, teaching: Teaching, random: &mut Random, device: Device) -> Self {
        let hidden = sizes.hidden();
        let cell = TreeLstm::new(sizes.input(), hidden, random, device);
        let shape = [TRACKER_SIZE, 5 * hidden];
        let context = Parameter::uniform("cell.context", &shape, TRACKER_SIZE, random, device);
        let inputs = 3 * hidden + TRACKER_SIZE;
        let tracker = Linear::new("tracker", inputs, 4 * TRACKER_SIZE, random, device);
        let transitions = Linear::new("transitions", TRACKER_SIZE, 2, random, device);
        Self { cell, context, tracker, transitions, teaching, loss_weight: Self::LOSS_WEIGHT }
    }

    /// Multiplies the auxiliary loss, or the log-probabilities that REINFORCE's loss is linear in.
    pub fn with_loss_weight(self, loss_weight: f32) -> Self {
        Self { loss_weight, ..self }
    }

    /// One step of the tracking LSTM, for the parsers that are still at work. An empty slot is zero.
    fn track(&self, tracker: &State, parsers: &[Parser], nodes: &Nodes, zero: &Tensor) -> State {
        let slots = parsers
            .iter()
            .flat_map(|parser| [parser.queue.clone().next(), parser.stacked(0), parser.stacked(1)]);
        let slots: Vec<&Tensor> =
            slots.map(|node| node.map_or(zero, |node| &nodes.outputs[node])).collect();
        let count = parsers.len() as i64;
        let slots = Tensor::cat(&slots, 0).view([count, -1]);
        let input = Tensor::cat(&[slots, tracker.output.narrow(0, 0, count)], 1);
        let gates = self.tracker.forward(&input).chunk(4, 1);
        let memory = tracker.memory.narrow(0, 0, count) * gates[1].sigmoid()
            + gates[2].tanh() * gates[0].sigmoid();
        State { output: gates[3].sigmoid() * memory.tanh(), memory }
    }

    /// Carries out each parser's latest action.
    fn act(&self, parsers: &mut [Parser], tracked: &Tensor, nodes: &mut Nodes) {
        let mut reducing = Vec::new();
        let mut children = [Vec::new(), Vec::new()];
        for (row, parser) in parsers.iter_mut().enumerate() {
            if let Some((Action::Reduce, _)) = parser.actions.last() {
                children.iter_mut().rev().for_each(|side| side.extend(parser.stack.pop()));
                let parent = nodes.outputs.len() + reducing.len();
                parser.stack.push(parent);
                parser.branches.push(parent);
                reducing.push(row);
            } else {
                parser.stack.extend(parser.queue.next());
            }
        }
        if !reducing.is_empty() {
            let [left, right] = children.map(|side| State {
                output: gather(&nodes.outputs, side.iter().copied()),
                memory: gather(&nodes.memories, side),
            });
            let gates = self.cell.project(Side::Left, &left.output)
                + self.cell.project(Side::Right, &right.output)
                + rows_of(tracked, reducing).mm(&self.context);
            nodes.extend(&self.cell.join(&gates, &left.memory, &right.memory));
        }
    }
}

/// Where the actions come from when more than one is legal.
enum Policy {
    Best,
    Given(Vec<Vec<Action>>),
    Sampled(Box<Random>),
}

impl Policy {
    fn choose(&mut self, parser: &Parser, reduce_probability: f32) -> Action {
        let threshold = match self {
            Self::Given(actions) => return actions[parser.sentence][parser.actions.len()],
            Self::Best => 0.5,
            Self::Sampled(random) => 0.5 + random.uniform(1, 0.5)[0],
        };
        if reduce_probability > threshold { Action::Reduce } else { Action::Shift }
    }
}

impl Encoder for Spinn {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        batch.require_input_size(self.cell.input_size())?;
        let mut policy = match (pass.training, self.teaching) {
            (None, _) => Policy::Best,
            (Some(seed), Teaching::Reinforcement) => Policy::Sampled(Box::new(Random::new(seed))),
            (Some(_), Teaching::Imitation) => Policy::Given(
                batch.trees()?.iter().map(|tree| actions_of(&tree.binarised())).collect(),
            ),
        };
        let start = |(sentence, queue)| Parser { sentence, queue, ..Parser::default() };
        let mut parsers: Vec<Parser> = batch.sentences().enumerate().map(start).collect();
        // Longest first, so that those still at work are always the first rows of the tracker.
        parsers.sort_by_key(|parser| Reverse(parser.queue.len()));

        let device = batch.inputs().device();
        let sentences = parsers.len() as i64;
        let zeros = |shape: &[i64]| Tensor::zeros(shape, (Kind::Float, device));
        let mut nodes = Nodes::default();
        nodes.extend(&self.cell.leaves(batch.inputs()));
        let zero = zeros(&[self.output_size() as i64]);
        let shape = [sentences, TRACKER_SIZE as i64];
        let mut tracker = State { output: zeros(&shape), memory: zeros(&shape) };

        let mut scores = Vec::new();
        let mut scored = 0;
        // For each free choice, its place among the scores and its sentence.
        let (mut chosen, mut owners) = (Vec::new(), Vec::new());
        while let working @ 1.. = parsers.partition_point(|parser| !parser.legal().is_empty()) {
            let parsers = &mut parsers[..working];
            tracker = self.track(&tracker, parsers, &nodes, &zero);
            let step_scores = self.transitions.forward(&tracker.output).log_softmax(-1, None);
            for (parser, scores) in parsers.iter_mut().zip(to_vec(&step_scores).chunks(2)) {
                parser.actions.push(if let &[only] = parser.legal() {
                    (only, 1.0)
                } else {
                    let action = policy.choose(parser, scores[Action::Reduce as usize].exp());
                    chosen.push(scored + action as usize);
                    owners.push(parser.sentence);
                    (action, scores[action as usize].exp())
                });
                scored += 2;
            }
            scores.push(step_scores);
            self.act(parsers, &tracker.output, &mut nodes);
        }

        parsers.sort_by_key(|parser| parser.sentence);
        let roots = gather(&nodes.outputs, parsers.iter().map(|parser| parser.stack[0]));
        let mut encoding = Encoding::new(roots, None);
        let chosen =
            rows_of(&Tensor::cat(&scores, 0).view(-1), chosen) * f64::from(self.loss_weight);
        match policy {
            Policy::Best => {}
            Policy::Given(_) => {
                encoding.auxiliary_loss = Some(-chosen.sum(None) / owners.len().max(1) as f64)
            }
            Policy::Sampled(_) => {
                encoding.log_probabilities =
                    Some(zeros(&[sentences]).index_add(0, &indices(owners, device), &chosen));
            }
        }
        let nodes_of = |(tokens, parser): (Range<usize>, &Parser)| {
            gather(&nodes.outputs, tokens.chain(parser.branches.iter().copied()))
        };
        encoding.nodes =
            pass.nodes.then(|| batch.sentences().zip(&parsers).map(nodes_of).collect());
        encoding.trees =
            pass.trees.then(|| parsers.into_iter().map(|parser| tree_of(parser.actions)).collect());
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let context = vec![self.context.clone()];
        [self.cell.parameters(), context, self.tracker.parameters(), self.transitions.parameters()]
            .concat()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn memory(&self, length: usize) -> usize {
        Backend::Libtorch.node_memory(2 * length, self.output_size() + TRACKER_SIZE)
    }
}
