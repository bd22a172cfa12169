//! The fused CPU back end: where it meets libtorch, and how it shares sentences among threads.

mod block;
mod candidates;
mod cell;
mod gated;
mod gates;
mod projection;
mod shard;
mod tree_lstm;
mod weights;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::{fmt, mem, thread};

use block::{Seed, Shared, WORD};
use candidates::Scoring;
pub use cell::FusedCell;
pub(crate) use cell::{Family, Layer};
use compsem_tensor::kernels::add;
use compsem_tensor::{Device, Kind, Tensor, to_vec};
use rayon::prelude::*;
use shard::Shard;
pub(crate) use weights::Gates;
use weights::Weights;

use super::graph::{Graph, NodeId};
use super::{Choice, Engine, Grove};
use crate::{Cell, Error, Mixing, Scorer};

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
    shared: Shared,
    /// The shards, largest first.
    shards: Vec<Shard>,
}

#[derive(Clone, Copy, Default)]
struct Home {
    shard: usize,
    block: usize,
}

pub(super) struct Fused<'a> {
    cell: FusedCell<'a>,
    inputs: Tensor,
    /// The scorer's unit query, as autograd knows it.
    query: Option<Tensor>,
    workspace: Workspace,
    /// The home of each sentence, fixed when the first nodes are computed.
    homes: Vec<Home>,
    /// The states given to libtorch, as leaves of its graph.
    handed_out: Vec<(Vec<NodeId>, Tensor)>,
}

impl<'a> Fused<'a> {
    pub(super) fn new(inputs: &Tensor, cell: &'a dyn Cell) -> Result<Self, Error> {
        let refusal = Error::NeedsLibtorch("a cell other than the tree-LSTM or the gated one");
        let cell = cell.fused().ok_or(refusal)?;
        if inputs.device() != Device::Cpu || cell.layers[WORD].matrix.device() != Device::Cpu {
            return Err(Error::NeedsLibtorch("on a device other than the CPU"));
        }
        cell.spare.check_for_lost_gradient()?;
        let mut workspace = cell.spare.workspace.take();
        let mut layers = mem::take(&mut workspace.shared.layers);
        layers.resize_with(cell.layers.len(), Weights::default);
        let copies = cell.layers.iter().map(|layer| {
            let bias = layer.bias.as_ref().map(|bias| to_vec(bias)).unwrap_or_default();
            (layer.gates, layer.values(), bias)
        });
        let jobs = layers.par_iter_mut().zip(Vec::from_iter(copies));
        jobs.for_each(|(weights, (gates, (matrix, inputs), bias))| {
            weights.load(gates, inputs, matrix, &bias);
        });
        workspace.shared = Shared {
            family: cell.family,
            hidden_size: cell.hidden_size,
            layers,
            norms: cell.norms.iter().map(|norm| to_vec(norm)).collect(),
            scoring: None,
            inputs: to_vec(inputs),
            forgets_terms: false,
        };
        Ok(Self {
            cell,
            inputs: inputs.shallow_clone(),
            query: None,
            workspace,
            homes: Vec::new(),
            handed_out: Vec::new(),
        })
    }

    /// Gives each sentence, costliest first, to the shard that it leaves least full. Which thread
    /// runs a shard varies, but its sentences do not, so gradients add up in the same order.
    fn share_out(&mut self, graph: &Graph) {
        if !self.homes.is_empty() {
            return;
        }
        let Workspace { shared, shards } = &mut self.workspace;
        // Projecting a node is quadratic in the hidden size, and a candidate linear.
        let node_cost = 1 + shared.hidden_size / 8;
        let nodes = |sentence| graph.nodes_from(sentence, 0);
        let cost = |sentence| nodes(sentence).map(|node| node_cost + graph.splits(node)).sum();
        let costs: Vec<usize> = (0..graph.sentences()).map(cost).collect();
        let mut costliest_first: Vec<usize> = (0..costs.len()).collect();
        costliest_first.sort_by_key(|&sentence| Reverse(costs[sentence]));
        let has_chart = shared.scoring.is_some();
        let shares = shard_sizes(has_chart);
        shards.resize_with(shares.len(), Shard::default);
        shards.iter_mut().for_each(Shard::reset);
        let mut loads = vec![0; shares.len()];
        self.homes = vec![Home::default(); costs.len()];
        for sentence in costliest_first {
            let fullness =
                |&shard: &usize| (loads[shard] + costs[sentence]) * SHARD_SIZES[0] / shares[shard];
            let idlest = (0..loads.len()).min_by_key(fullness).expect("there is a shard");
            loads[idlest] += costs[sentence];
            // A span is projected for both sides, and a tree's node for one.
            let projections = nodes(sentence).len() * if has_chart { 2 } else { 1 };
            let block = shards[idlest].admit(sentence, projections, shared);
            self.homes[sentence] = Home { shard: idlest, block };
        }
    }

    fn home(&self, node: NodeId) -> (&Shard, usize) {
        let Home { shard, block } = self.homes[node.sentence()];
        (&self.workspace.shards[shard], block)
    }

    /// The gradient that autograd left on each state that was handed out, by shard and block.
    fn seeds(&mut self) -> Vec<Vec<Vec<Seed>>> {
        let mut seeds: Vec<_> =
            self.workspace.shards.iter().map(|shard| vec![Vec::new(); shard.blocks()]).collect();
        for (nodes, states) in mem::take(&mut self.handed_out) {
            let gradient = states.grad();
            if gradient.defined() {
                let rows = to_vec(&gradient);
                for (node, row) in nodes.into_iter().zip(rows.chunks(self.cell.hidden_size)) {
                    let Home { shard, block } = self.homes[node.sentence()];
                    seeds[shard][block].push((node, row.to_vec()));
                }
            }
        }
        seeds
    }

    /// Adds up the shards' gradients on other threads, while this one runs autograd.
    fn pass_on(&self, graph: &Graph) {
        let Workspace { shared, shards } = &self.workspace;
        let mut gradients: Vec<Vec<f32>> = Vec::new();
        let total = |(layer, weights): (usize, &Weights)| {
            let shares = shards.iter().map(|shard| &shard.gradients().layers[layer].weights);
            weights.gradient(&Vec::from_iter(shares))
        };
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| gradients = shared.layers.par_iter().enumerate().map(total).collect());
            self.pass_on_to_autograd(graph);
        });
        for (layer, gradient) in self.cell.layers.iter().zip(gradients) {
            layer.add_gradient(&gradient);
        }
        for (row, norm) in self.cell.norms.iter().enumerate() {
            shards.iter().for_each(|shard| norm.add_gradient(shard.gradients().norms.row(row)));
        }
    }

    /// tch cannot start a backward pass from a given gradient; x·g has the gradient g.
    fn pass_on_to_autograd(&self, graph: &Graph) {
        let Workspace { shared, shards } = &self.workspace;
        let mut terms = Vec::new();
        let mut add_term = |tensor: &Tensor, add_share: &dyn Fn(&Shard, &mut [f32])| {
            if tensor.requires_grad() {
                let mut gradient = vec![0.0; tensor.numel()];
                shards.iter().for_each(|shard| add_share(shard, &mut gradient));
                terms.push(tensor.reshape(-1).dot(&Tensor::from_slice(&gradient)));
            }
        };
        let size = shared.layers[WORD].inputs();
        add_term(&self.inputs, &|shard, total| shard.add_word_gradients(graph, size, total));
        if let Some(query) = &self.query {
            add_term(query, &|shard, total| add(total, shard.gradients().query.all()));
        }
        if !terms.is_empty() {
            Tensor::stack(&terms, 0).sum(Kind::Float).backward();
        }
    }
}

/// The outputs of `nodes` end to end, given a way to find a node's state.
fn outputs<'a>(nodes: &[NodeId], size: usize, state: impl Fn(NodeId) -> &'a [f32]) -> Vec<f32> {
    let mut outputs = Vec::with_capacity(nodes.len() * size);
    nodes.iter().for_each(|&node| outputs.extend_from_slice(&state(node)[..size]));
    outputs
}

impl<'a> Engine<'a> for Fused<'a> {
    fn set_scorer(&mut self, scorer: &'a dyn Scorer, mixing: Mixing) -> Result<(), Error> {
        if self.cell.family != Family::TreeLstm {
            return Err(Error::NeedsLibtorch("a chart of cells other than the tree-LSTM"));
        }
        let refusal = Error::NeedsLibtorch("a scorer other than the cosine");
        let query = scorer.as_cosine().ok_or(refusal)?.unit_query();
        if query.numel() != self.cell.hidden_size {
            let problem = "the scorer and the cell have different hidden sizes";
            return Err(Error::Setting(problem.to_owned()));
        }
        self.workspace.shared.scoring = Some(Scoring::new(&to_vec(&query), mixing));
        self.query = Some(query);
        Ok(())
    }

    fn catch_up(&mut self, graph: &Graph) {
        self.share_out(graph);
        let Workspace { shared, shards } = &mut self.workspace;
        shards.iter_mut().par_bridge().for_each(|shard| shard.forward(shared, graph));
    }

    fn close(&mut self) {
        // The query is made from a parameter, so it lacks a gradient only if they are all off.
        let is_frozen = self.query.as_ref().is_some_and(|query| !query.requires_grad());
        self.workspace.shared.forgets_terms |= is_frozen && self.homes.is_empty();
    }

    fn search(&mut self, graph: &mut Graph, search: &(dyn Fn(&mut Grove) + Sync)) {
        self.share_out(graph);
        let Workspace { shared, shards } = &mut self.workspace;
        let homes = &self.homes;
        let mut parts = Vec::from_iter(shards.iter().map(|shard| graph.lend(&shard.sentences())));
        let jobs = shards.iter_mut().zip(&mut parts).filter(|(shard, _)| shard.blocks() > 0);
        jobs.par_bridge().for_each(|(shard, graph)| {
            let sentences = shard.sentences();
            let compute = &mut |graph: &Graph, nodes: &[NodeId]| {
                shard.forward(shared, graph);
                let state = |node: NodeId| shard.state(homes[node.sentence()].block, node);
                outputs(nodes, shared.hidden_size, state)
            };
            search(&mut Grove { graph, sentences, compute });
        });
        parts.into_iter().for_each(|part| graph.take_back(part));
    }

    fn states(&mut self, nodes: &[NodeId]) -> Tensor {
        if self.workspace.shared.forgets_terms {
            return self.values(nodes);
        }
        let states = self.values(nodes).detach().set_requires_grad(true);
        self.handed_out.push((nodes.to_vec(), states.shallow_clone()));
        states
    }

    fn values(&mut self, nodes: &[NodeId]) -> Tensor {
        let size = self.cell.hidden_size;
        let values = outputs(nodes, size, |node| {
            let (shard, block) = self.home(node);
            shard.state(block, node)
        });
        Tensor::from_slice(&values).view([nodes.len() as i64, size as i64])
    }

    fn choice(&mut self, node: NodeId) -> Choice {
        let (shard, block) = self.home(node);
        shard.choice(block, node)
    }

    fn backward(&mut self, graph: &Graph, loss: &Tensor) {
        if self.handed_out.is_empty() {
            return loss.backward();
        }
        let layers = &mut self.workspace.shared.layers;
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| layers.par_iter_mut().for_each(Weights::prepare_backward));
            loss.backward();
        });
        let seeds = self.seeds();
        let Workspace { shared, shards } = &mut self.workspace;
        let jobs = shards.iter_mut().zip(seeds).par_bridge();
        jobs.for_each(|(shard, seeds)| shard.backward(shared, graph, &seeds));
        self.pass_on(graph);
    }
}

impl Drop for Fused<'_> {
    fn drop(&mut self) {
        let spare = self.cell.spare;
        spare.workspace.replace(mem::take(&mut self.workspace));
        spare.unswept.borrow_mut().extend(self.handed_out.drain(..).map(|(_, states)| states));
    }
}
