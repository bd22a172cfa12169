//! The back end of ordinary tensor operations and autograd.

use compsem_tensor::{Kind, Tensor, straight_through, to_vec};

use super::graph::{Graph, NodeId};
use super::layout::{Child, Layout, Places, Step};
use super::table::Table;
use super::{Choice, Engine};
use crate::{Cell, Error, Mixing, Scorer, Side, State};

pub(super) struct Libtorch<'a> {
    inputs: Tensor,
    cell: &'a dyn Cell,
    scorer: Option<(&'a dyn Scorer, Mixing)>,
    layout: Layout,
    places: Places,
    outputs: Table,
    memories: Table,
    projections: [Table; 2],
    /// Under additive mixing, the score of each node's subtree, `[nodes, 1]`.
    totals: Table,
    /// For each step that mixed: its first state row, and its softmax weights `[nodes, splits]`.
    weights: Vec<(usize, Tensor)>,
    /// Each state row's choice, filled from `weights` on demand, since reading from a GPU waits.
    choices: Vec<Choice>,
}

impl<'a> Libtorch<'a> {
    pub(super) fn new(inputs: &Tensor, cell: &'a dyn Cell) -> Self {
        Self {
            inputs: inputs.shallow_clone(),
            cell,
            scorer: None,
            layout: Layout::default(),
            places: Places::default(),
            outputs: Table::default(),
            memories: Table::default(),
            projections: Default::default(),
            totals: Table::default(),
            weights: Vec::new(),
            choices: Vec::new(),
        }
    }

    fn branches(&mut self, graph: &Graph, step: &Step) -> State {
        for (index, side) in [Side::Left, Side::Right].into_iter().enumerate() {
            let children = &self.layout.projected[index][step.projections[index].clone()];
            if !children.is_empty() {
                let outputs = self.outputs.get(children.iter().copied());
                self.projections[index].append(self.cell.project(side, &outputs));
            }
        }
        let candidates =
            step.nodes.clone().flat_map(|row| (0..step.splits).map(move |split| (row, split)));
        let children: Vec<_> = candidates
            .map(|(row, split)| self.places.children(graph, self.layout.nodes[row], split))
            .collect();
        let [left_term, right_term] = [0, 1].map(|side| {
            self.projections[side].get(children.iter().map(|pair| pair[side].projection))
        });
        let [left, right] =
            [0, 1].map(|side| self.memories.get(children.iter().map(|pair| pair[side].state)));
        let candidates = self.cell.join(&(left_term + right_term), &left, &right);
        if step.splits == 1 && !self.is_additive() {
            return candidates;
        }
        self.mix(graph, step, &children, &candidates)
    }

    fn is_additive(&self) -> bool {
        self.scorer.is_some_and(|(_, mixing)| mixing.is_additive)
    }

    /// Eq. 7.2.
    fn mix(
        &mut self,
        graph: &Graph,
        step: &Step,
        children: &[[Child; 2]],
        candidates: &State,
    ) -> State {
        let (scorer, mixing) = self.scorer.expect("`Forest::mix` checks for a scorer");
        let (nodes, splits) = (step.nodes.len() as i64, step.splits as i64);
        let mut energies = scorer.energies(&candidates.output).view([nodes, splits]);
        let mut noise = None;
        if mixing.has_offsets() {
            let sites = self.layout.nodes[step.nodes.clone()].iter().map(|&node| graph.site(node));
            let mut offsets = Vec::new();
            for site in sites {
                let of_split =
                    |split| site.as_ref().map_or([0.0; 2], |site| mixing.offsets(site, split));
                offsets.extend((0..step.splits).flat_map(of_split));
            }
            let offsets = Tensor::from_slice(&offsets).view([nodes, splits, 2]);
            let offsets = offsets.to_device(energies.device());
            energies = &energies + offsets.select(2, 0);
            noise = Some(offsets.select(2, 1));
        }
        if mixing.is_additive {
            let totals = self.totals.get(children.iter().flatten().map(|child| child.state));
            energies = totals.view([nodes, splits, 2]).sum_dim_intlist(2, false, None) + energies;
        }
        let scores = noise.into_iter().fold(&energies / mixing.temperature, |a, b| a + b);
        let soft = scores.softmax(-1, Kind::Float);
        self.weights.push((step.nodes.start, soft.detach()));
        let weights = if mixing.straight_through { straight_through(&scores) } else { soft };
        let weights = weights.unsqueeze(-1);
        let mixed = |values: &Tensor| {
            (&weights * values.view([nodes, splits, -1])).sum_dim_intlist(1, false, None)
        };
        if mixing.is_additive {
            self.totals.append(mixed(&energies));
        }
        State { output: mixed(&candidates.output), memory: mixed(&candidates.memory) }
    }
}

impl<'a> Engine<'a> for Libtorch<'a> {
    fn set_scorer(&mut self, scorer: &'a dyn Scorer, mixing: Mixing) -> Result<(), Error> {
        self.scorer = Some((scorer, mixing));
        Ok(())
    }

    fn catch_up(&mut self, graph: &Graph) {
        for step in self.layout.extend(graph, &mut self.places, 0..graph.sentences()) {
            let state = if step.splits == 0 {
                self.totals.append(self.inputs.narrow(1, 0, 1).zeros_like());
                self.cell.leaves(&self.inputs)
            } else {
                self.branches(graph, &step)
            };
            self.outputs.append(state.output);
            self.memories.append(state.memory);
        }
    }

    fn states(&mut self, nodes: &[NodeId]) -> Tensor {
        self.outputs.get(nodes.iter().map(|&node| self.places.row(node)))
    }

    fn values(&mut self, nodes: &[NodeId]) -> Tensor {
        self.states(nodes).detach()
    }

    fn choice(&mut self, node: NodeId) -> Choice {
        self.choices.resize(self.layout.nodes.len(), Choice::ONLY);
        for (first_row, weights) in self.weights.drain(..) {
            let (weights, splits) = weights.max_dim(-1, false);
            let best = to_vec(&splits).into_iter().zip(to_vec(&weights));
            for (choice, (split, weight)) in self.choices[first_row..].iter_mut().zip(best) {
                *choice = Choice { left_tokens: split as usize + 1, weight };
            }
        }
        self.choices[self.places.row(node)]
    }

    fn backward(&mut self, _: &Graph, loss: &Tensor) {
        loss.backward();
    }
}
