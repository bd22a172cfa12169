//! The derivations that a search ended with, scored again with gradients.

use compsem_tensor::{Ragged, Tensor, indices};
use compsem_treelstm::{Forest, NodeId, Scorer};

use super::pair_scores;
use super::search::{Merge, Search};

/// Many sums over one list of values, so that a value which several share is computed once.
#[derive(Default)]
struct Sums {
    values: Vec<usize>,
    owners: Vec<usize>,
    count: usize,
}

impl Sums {
    /// Adds a sum, and returns its number.
    fn push(&mut self, values: impl IntoIterator<Item = usize>) -> usize {
        self.values.extend(values);
        self.owners.resize(self.values.len(), self.count);
        self.count += 1;
        self.count - 1
    }

    fn terms(&self, values: &Tensor) -> Tensor {
        values.index_select(0, &indices(self.values.iter().copied(), values.device()))
    }

    fn add_up(&self, terms: &Tensor) -> Tensor {
        let zeros = Tensor::zeros([self.count as i64], (terms.kind(), terms.device()));
        zeros.index_add(0, &indices(self.owners.iter().copied(), terms.device()), terms)
    }
}

/// What the surviving derivations of a batch are made of. Whatever fell off a beam is left out.
#[derive(Default)]
pub(super) struct Survivors {
    /// The left and the right node of each pair that was ever a choice.
    pairs: Vec<NodeId>,
    bonuses: Vec<f32>,
    /// For each state, the pairs among which it chooses.
    candidates: Sums,
    /// Beside each of those pairs, the log total that the search found for its state.
    shifts: Vec<f32>,
    /// For each derivation: its merges, their states, and the sum of those states' shifts.
    merges: Sums,
    states: Sums,
    total_shifts: Vec<f32>,
    roots: Vec<NodeId>,
    beam_sizes: Vec<usize>,
}

impl Survivors {
    /// Adds one sentence's beam.
    pub(super) fn add(&mut self, search: &Search) {
        let mut derivations: Vec<Vec<Merge>> =
            search.beam.clone().map(|last| search.derivation(last).collect()).collect();
        // The scores of the first merges, which all derivations share, cancel in their softmax.
        let first_pair = |merges: &Vec<Merge>| merges.last().map(|merge| merge.pair);
        while let Some(pair) = first_pair(&derivations[0])
            && derivations.iter().all(|merges| first_pair(merges) == Some(pair))
        {
            derivations.iter_mut().for_each(|merges| _ = merges.pop());
        }

        let mut pair_rows = vec![None; search.pairs.items.len()];
        let mut row_of = |pair: usize| {
            *pair_rows[pair].get_or_insert_with(|| {
                self.pairs.extend(search.pairs.items[pair].map(|node| search.nodes[node].id));
                self.bonuses.push(search.bonus(pair));
                self.bonuses.len() - 1
            })
        };
        let mut state_rows = vec![None; search.states.len()];
        for (last, merges) in search.beam.clone().zip(&derivations) {
            self.states.push(merges.iter().map(|merge| {
                *state_rows[merge.state].get_or_insert_with(|| {
                    let state = &search.states[merge.state];
                    self.shifts.extend(state.pairs.iter().map(|_| state.log_total));
                    self.candidates.push(state.pairs.iter().map(|&pair| row_of(pair)))
                })
            }));
            self.merges.push(merges.iter().map(|merge| row_of(merge.pair)));
            self.total_shifts
                .push(merges.iter().map(|merge| search.states[merge.state].log_total).sum());
            self.roots.push(search.nodes[search.states[last].nodes[0]].id);
        }
        self.beam_sizes.push(search.beam.len());
    }

    /// Each beam's roots, weighted by the softmax of their scores: `[sentences, hidden]`.
    pub(super) fn mix(&self, forest: &mut Forest, scorer: &dyn Scorer) -> Tensor {
        let roots = forest.states(&self.roots);
        if self.pairs.is_empty() {
            return roots;
        }
        let constant = |values: &[f32]| Tensor::from_slice(values).to_device(roots.device());
        let pairs = pair_scores(scorer, &forest.states(&self.pairs)) + constant(&self.bonuses);
        // Shifted by its own logarithm, each total is about one and cannot overflow.
        let shifted = self.candidates.terms(&pairs) - constant(&self.shifts);
        let log_totals = self.candidates.add_up(&shifted.exp()).log();
        let steps = self.merges.terms(&pairs) - self.states.terms(&log_totals);
        let scores = self.merges.add_up(&steps) - constant(&self.total_shifts);
        let beams = Ragged::new(&self.beam_sizes, roots.device());
        beams.sum(&(beams.unpad(&beams.pad(&scores).softmax(-1, None)) * roots))
    }
}
