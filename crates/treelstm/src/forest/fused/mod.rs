//! The fused CPU back end: where it meets libtorch, and how it shares sentences among threads.

mod block;
mod candidates;
mod gates;
mod projection;
mod shard;
mod weights;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::{fmt, mem, thread};

use block::{Context, Seed};
use candidates::Scoring;
use compsem_tensor::{Device, Kind, Tensor, to_vec};
use rayon::prelude::*;
use shard::Shard;
use weights::Weights;

use super::graph::{Graph, NodeId};
use super::{Choice, Engine};
use crate::{Cell, Error, Mixing, Scorer, TreeLstm};

/// Each thread starts on a large shard, and whichever is free takes the small ones, so that a core
/// which is slow or busy does not hold up the step.
const SHARD_SIZES: [usize; 3] = [6, 2, 1];

/// Every shard has its own gradient of the weights to clear and add up, which only a chart repays.
fn shard_sizes(has_chart: bool) -> Vec<usize> {
    let threads = rayon::current_num_threads();
    let sizes = if has_chart && threads > 1 { &SHARD_SIZES[..] } else { &SHARD_SIZES[..1] };
    sizes.iter().flat_map(|&size| vec![size; threads]).collect()
}

/// What a cell keeps from one of its forests to the next.
#[derive(Default)]
pub(crate) struct Spare {
    /// The last forest's memory, which the next one reuses so that a step touches no new pages.
    workspace: RefCell<Workspace>,
    /// The states of forests that ended without a reverse sweep. A gradient on one of these came
    /// from a plain `loss.backward()`, and did not reach the cell.
    unswept: RefCell<Vec<Tensor>>,
}

impl Spare {
    fn check_for_lost_gradient(&self) -> Result<(), Error> {
        let is_lost = self.unswept.take().iter().any(|states| states.grad().defined());
        if is_lost { Err(Error::LostGradient) } else { Ok(()) }
    }
}

impl Drop for Spare {
    /// After a cell's last step there is no later forest to report the loss, so this does.
    fn drop(&mut self) {
        let is_lost = !thread::panicking() && self.check_for_lost_gradient().is_err();
        assert!(!is_lost, "{}", Error::LostGradient);
    }
}

impl fmt::Debug for Spare {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Spare")
    }
}

#[derive(Default)]
struct Workspace {
    /// W, U and V.
    weights: [Weights; 3],
    /// The shards, largest first.
    shards: Vec<Shard>,
}

#[derive(Clone, Copy, Default)]
struct Home {
    shard: usize,
    block: usize,
}

pub(super) struct Fused<'a> {
    cell: &'a TreeLstm,
    inputs: Tensor,
    /// The unit query as autograd knows it, and as the kernels do.
    scorer: Option<(Tensor, Scoring)>,
    workspace: Workspace,
    /// The home of each sentence, fixed when the first nodes are computed.
    homes: Vec<Home>,
    computed: usize,
    /// The states given to libtorch, as leaves of its graph.
    handed_out: Vec<(Vec<NodeId>, Tensor)>,
}

impl<'a> Fused<'a> {
    pub(super) fn new(inputs: &Tensor, cell: &'a dyn Cell) -> Result<Self, Error> {
        let cell =
            cell.as_tree_lstm().ok_or(Error::NeedsLibtorch("a cell other than the tree-LSTM"))?;
        if inputs.device() != Device::Cpu || cell.bias.device() != Device::Cpu {
            return Err(Error::NeedsLibtorch("on a device other than the CPU"));
        }
        cell.spare.check_for_lost_gradient()?;
        let mut workspace = cell.spare.workspace.take();
        let matrices = cell.matrices.each_ref().map(|matrix| to_vec(matrix));
        let bias = to_vec(&cell.bias);
        let jobs = workspace.weights.par_iter_mut().zip(matrices).zip(weights::ROLES);
        jobs.for_each(|((weights, matrix), role)| weights.load(role, matrix, &bias));
        Ok(Self {
            cell,
            inputs: inputs.shallow_clone(),
            scorer: None,
            workspace,
            homes: Vec::new(),
            computed: 0,
            handed_out: Vec::new(),
        })
    }

    /// Gives each sentence, costliest first, to the shard that it leaves least full. Which thread
    /// runs a shard varies, but its sentences do not, so gradients add up in the same order.
    fn share_out(&mut self, graph: &Graph) {
        // Projecting a node is quadratic in the hidden size, and a candidate linear.
        let node_cost = 1 + self.cell.hidden_size() / 8;
        let mut costs = vec![0; graph.sentences()];
        let mut sizes = vec![0; graph.sentences()];
        for node in graph.nodes_from(0) {
            costs[graph.sentence(node)] += node_cost + graph.splits(node);
            sizes[graph.sentence(node)] += 1;
        }
        let mut costliest_first: Vec<usize> = (0..costs.len()).collect();
        costliest_first.sort_by_key(|&sentence| Reverse(costs[sentence]));
        let has_chart = self.scorer.is_some();
        let shares = shard_sizes(has_chart);
        self.workspace.shards.resize_with(shares.len(), Shard::default);
        self.workspace.shards.iter_mut().for_each(Shard::reset);
        let mut loads = vec![0; shares.len()];
        self.homes = vec![Home::default(); costs.len()];
        for sentence in costliest_first {
            let fullness =
                |&shard: &usize| (loads[shard] + costs[sentence]) * SHARD_SIZES[0] / shares[shard];
            let idlest = (0..loads.len()).min_by_key(fullness).expect("there is a shard");
            loads[idlest] += costs[sentence];
            // A span is projected for both sides, and a tree's node for one.
            let projections = sizes[sentence] * if has_chart { 2 } else { 1 };
            let block = self.workspace.shards[idlest].admit(projections, &self.workspace.weights);
            self.homes[sentence] = Home { shard: idlest, block };
        }
    }

    fn home(&self, graph: &Graph, node: NodeId) -> (&Shard, usize) {
        let Home { shard, block } = self.homes[graph.sentence(node)];
        (&self.workspace.shards[shard], block)
    }

    /// The gradient that autograd left on each state that was handed out, by shard and block.
    fn seeds(&mut self, graph: &Graph) -> Vec<Vec<Vec<Seed>>> {
        let mut seeds: Vec<_> =
            self.workspace.shards.iter().map(|shard| vec![Vec::new(); shard.blocks()]).collect();
        for (nodes, states) in mem::take(&mut self.handed_out) {
            let gradient = states.grad();
            if gradient.defined() {
                let rows = to_vec(&gradient);
                for (node, row) in nodes.into_iter().zip(rows.chunks(self.cell.hidden_size())) {
                    let Home { shard, block } = self.homes[graph.sentence(node)];
                    seeds[shard][block].push((node, row.to_vec()));
                }
            }
        }
        seeds
    }

    /// Adds up the shards' gradients on other threads, while this one runs autograd.
    fn pass_on(&self) {
        let Workspace { weights, shards } = &self.workspace;
        let mut gradients = Vec::new();
        let total = |(role, weights): (usize, &Weights)| {
            weights.gradient(shards.iter().map(|shard| shard.weight_gradient(role)))
        };
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| gradients = weights.par_iter().enumerate().map(total).collect());
            self.pass_on_to_autograd();
        });
        for (matrix, (gradient, bias)) in self.cell.matrices.iter().zip(gradients) {
            matrix.add_gradient(&gradient);
            if let Some(bias) = bias {
                self.cell.bias.add_gradient(&bias);
            }
        }
    }

    /// tch cannot start a backward pass from a given gradient; x·g has the gradient g.
    fn pass_on_to_autograd(&self) {
        let mut terms = Vec::new();
        let mut add_term = |tensor: &Tensor, add_share: fn(&Shard, &mut [f32])| {
            if tensor.requires_grad() {
                let mut gradient = vec![0.0; tensor.numel()];
                self.workspace.shards.iter().for_each(|shard| add_share(shard, &mut gradient));
                terms.push(tensor.reshape(-1).dot(&Tensor::from_slice(&gradient)));
            }
        };
        add_term(&self.inputs, Shard::add_input_gradient);
        if let Some((query, _)) = &self.scorer {
            add_term(query, Shard::add_query_gradient);
        }
        if !terms.is_empty() {
            Tensor::stack(&terms, 0).sum(Kind::Float).backward();
        }
    }
}

impl<'a> Engine<'a> for Fused<'a> {
    fn set_scorer(&mut self, scorer: &'a dyn Scorer, mixing: Mixing) -> Result<(), Error> {
        let refusal = Error::NeedsLibtorch("a scorer other than the cosine");
        let query = scorer.as_cosine().ok_or(refusal)?.unit_query();
        if query.numel() != self.cell.hidden_size() {
            let problem = "the scorer and the cell have different hidden sizes";
            return Err(Error::Setting(problem.to_owned()));
        }
        let scoring = Scoring::new(&to_vec(&query), mixing);
        self.scorer = Some((query, scoring));
        Ok(())
    }

    fn catch_up(&mut self, graph: &Graph) {
        if self.computed == graph.len() {
            return;
        }
        let mut inputs = Vec::new();
        if self.computed == 0 {
            self.share_out(graph);
            inputs = to_vec(&self.inputs);
        }
        self.computed = graph.len();
        let Workspace { weights, shards } = &mut self.workspace;
        let homes = &self.homes;
        let context =
            Context { graph, weights, scoring: self.scorer.as_ref().map(|(_, scoring)| scoring) };
        shards.iter_mut().enumerate().par_bridge().for_each(|(index, shard)| {
            let block_of = |node| {
                let home = homes[graph.sentence(node)];
                (home.shard == index).then_some(home.block)
            };
            shard.forward(context, &inputs, block_of);
        });
    }

    fn states(&mut self, graph: &Graph, nodes: &[NodeId]) -> Tensor {
        let states = self.values(graph, nodes).detach().set_requires_grad(true);
        self.handed_out.push((nodes.to_vec(), states.shallow_clone()));
        states
    }

    fn values(&mut self, graph: &Graph, nodes: &[NodeId]) -> Tensor {
        let hidden_size = self.cell.hidden_size();
        let mut values = Vec::with_capacity(nodes.len() * hidden_size);
        for &node in nodes {
            let (shard, block) = self.home(graph, node);
            values.extend_from_slice(&shard.state(block, node)[..hidden_size]);
        }
        Tensor::from_slice(&values).view([nodes.len() as i64, hidden_size as i64])
    }

    fn choice(&mut self, graph: &Graph, node: NodeId) -> Choice {
        let (shard, block) = self.home(graph, node);
        shard.choice(block, node)
    }

    fn backward(&mut self, graph: &Graph, loss: &Tensor) {
        if self.handed_out.is_empty() {
            return loss.backward();
        }
        let weights = &mut self.workspace.weights;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| weights.par_iter_mut().for_each(Weights::prepare_backward));
            loss.backward();
        });
        let seeds = self.seeds(graph);
        let Workspace { weights, shards } = &mut self.workspace;
        let context =
            Context { graph, weights, scoring: self.scorer.as_ref().map(|(_, scoring)| scoring) };
        let jobs = shards.iter_mut().zip(seeds).par_bridge();
        jobs.for_each(|(shard, seeds)| shard.backward(context, &seeds));
        self.pass_on();
    }
}

impl Drop for Fused<'_> {
    fn drop(&mut self) {
        let spare = &self.cell.spare;
        spare.workspace.replace(mem::take(&mut self.workspace));
        spare.unswept.borrow_mut().extend(self.handed_out.drain(..).map(|(_, states)| states));
    }
}
