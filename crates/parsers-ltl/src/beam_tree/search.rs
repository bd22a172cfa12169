//! The beam of one sentence's easy-first merges.

use std::iter::successors;
use std::ops::Range;

use compsem_treelstm::{Forest, Grove, NodeId, TreePrior};

use crate::beam::Noise;
use crate::distinct::Distinct;

/// A subtree. The leaves come first, and children before their parents.
pub(super) struct Node {
    pub(super) id: NodeId,
    pub(super) span: Range<usize>,
    children: Option<[usize; 2]>,
}

/// The sentence after some merges.
pub(super) struct State {
    pub(super) nodes: Vec<usize>,
    /// Each pair of neighbours among the nodes.
    pub(super) pairs: Vec<usize>,
    /// The logarithm of the sum of e^score over those pairs.
    pub(super) log_total: f32,
    /// The sum of the log-probabilities of the merges that led here.
    pub(super) score: f32,
    /// The state before, and the place there of the pair that was merged.
    origin: Option<(usize, usize)>,
}

/// One step of a derivation.
pub(super) struct Merge {
    /// The state in which the merge was chosen.
    pub(super) state: usize,
    pub(super) pair: usize,
    pub(super) parent: usize,
    pub(super) probability: f32,
}

pub(super) struct Search {
    pub(super) nodes: Vec<Node>,
    /// Every pair of nodes that have been neighbours.
    pub(super) pairs: Distinct<[usize; 2]>,
    /// The score of each pair that has been scored.
    scores: Vec<f32>,
    parents: Vec<Option<usize>>,
    /// Every state that has been in the beam.
    pub(super) states: Vec<State>,
    pub(super) beam: Range<usize>,
    noise: Noise,
    prior: Option<(TreePrior, f32)>,
}

impl Search {
    pub(super) fn new(leaves: &[NodeId], noise: Noise, prior: Option<(TreePrior, f32)>) -> Self {
        let length = leaves.len();
        let leaf = |at| Node { id: leaves[at], span: at..at + 1, children: None };
        let mut pairs = Distinct::new();
        let start = State {
            nodes: (0..length).collect(),
            pairs: (1..length).map(|right| pairs.place([right - 1, right])).collect(),
            log_total: 0.0,
            score: 0.0,
            origin: None,
        };
        Self {
            nodes: (0..length).map(leaf).collect(),
            pairs,
            scores: Vec::new(),
            parents: Vec::new(),
            states: vec![start],
            beam: 0..1,
            noise,
            prior,
        }
    }

    /// What the prior adds to a pair's score.
    pub(super) fn bonus(&self, pair: usize) -> f32 {
        let Some((prior, weight)) = self.prior else { return 0.0 };
        let [left, right] = self.pairs.items[pair].map(|node| &self.nodes[node].span);
        let width = (right.end - left.start) as f32;
        let share = match prior {
            TreePrior::Left => f32::from(left.start == 0),
            TreePrior::Right => f32::from(right.end == self.states[0].nodes.len()),
            TreePrior::Balanced => 2.0 * left.len().min(right.len()) as f32 / width,
        };
        weight * share
    }

    pub(super) fn is_finished(&self) -> bool {
        self.states[self.beam.start].pairs.is_empty()
    }

    /// The left and the right node of each pair that has no score yet.
    pub(super) fn unscored(&self) -> impl Iterator<Item = [NodeId; 2]> {
        let pairs = self.pairs.items[self.scores.len()..].iter();
        pairs.map(|pair| pair.map(|node| self.nodes[node].id))
    }

    /// Takes the `scores` of the [`unscored`](Self::unscored) pairs, and keeps the `width` best
    /// states that one more merge leads to. Only those merges are composed.
    pub(super) fn advance(
        &mut self,
        grove: &mut Grove,
        scores: impl Iterator<Item = f32>,
        width: usize,
    ) {
        for (pair, score) in (self.scores.len()..self.pairs.items.len()).zip(scores) {
            self.scores.push(score + self.bonus(pair));
        }
        self.parents.resize(self.scores.len(), None);
        let mut choices = Vec::new();
        for index in self.beam.clone() {
            let state = &mut self.states[index];
            let scores = || state.pairs.iter().map(|&pair| self.scores[pair]);
            let highest = scores().fold(f32::NEG_INFINITY, f32::max);
            state.log_total =
                highest + scores().map(|score| (score - highest).exp()).sum::<f32>().ln();
            let base = state.score - state.log_total;
            let choice = |(at, score)| (base + score, base + score, index, at);
            choices.extend(scores().enumerate().map(choice));
        }
        self.noise.perturb(choices.iter_mut().map(|(rank, ..)| rank));
        let best_first = |a: &(f32, f32, usize, usize), b: &(f32, f32, usize, usize)| {
            b.0.total_cmp(&a.0).then((a.2, a.3).cmp(&(b.2, b.3)))
        };
        // A state can be reached once from each element of the beam.
        let enough = width * self.beam.len();
        if choices.len() > enough {
            choices.select_nth_unstable_by(enough, best_first);
            choices.truncate(enough);
        }
        choices.sort_unstable_by(best_first);

        let first = self.states.len();
        for (_, score, previous, at) in choices {
            let state = self.merge(grove, previous, at, score);
            // The same merges in another order would fill the beam with copies of one tree.
            if self.states[first..].iter().all(|kept| kept.nodes != state.nodes) {
                self.states.push(state);
            }
            if self.states.len() - first == width {
                break;
            }
        }
        self.beam = first..self.states.len();
    }

    fn merge(&mut self, grove: &mut Grove, previous: usize, at: usize, score: f32) -> State {
        let from = &self.states[previous];
        let (mut nodes, mut pairs) = (from.nodes.clone(), from.pairs.clone());
        let children = [nodes[at], nodes.remove(at + 1)];
        nodes[at] = *self.parents[pairs.remove(at)].get_or_insert_with(|| {
            let [left, right] = children.map(|child| &self.nodes[child]);
            let id = grove.join(left.id, right.id);
            let span = left.span.start..right.span.end;
            self.nodes.push(Node { id, span, children: Some(children) });
            self.nodes.len() - 1
        });
        for left in at.saturating_sub(1)..pairs.len().min(at + 1) {
            pairs[left] = self.pairs.place([nodes[left], nodes[left + 1]]);
        }
        State { nodes, pairs, log_total: 0.0, score, origin: Some((previous, at)) }
    }

    /// The merges that led to a state, the last one first.
    pub(super) fn derivation(&self, last: usize) -> impl Iterator<Item = Merge> {
        let path =
            successors(Some(&self.states[last]), |state| Some(&self.states[state.origin?.0]));
        path.filter_map(|after| {
            let (state, at) = after.origin?;
            let before = &self.states[state];
            let probability = (after.score - before.score).exp();
            Some(Merge { state, pair: before.pairs[at], parent: after.nodes[at], probability })
        })
    }

    /// Adds the subtrees of the beam to another `forest`. Whatever fell off the beam is left out, and
    /// must not be used again.
    pub(super) fn move_to(&mut self, forest: &mut Forest, sentence: usize) {
        for leaf in self.nodes.iter_mut().take_while(|node| node.children.is_none()) {
            leaf.id = forest.leaf(sentence, leaf.span.start);
        }
        let mut is_used = vec![false; self.nodes.len()];
        let merges = self.beam.clone().flat_map(|last| self.derivation(last));
        merges.for_each(|merge| is_used[merge.parent] = true);
        for node in (0..self.nodes.len()).filter(|&node| is_used[node]) {
            let [left, right] = self.nodes[node].children.expect("a merge makes a branch");
            self.nodes[node].id = forest.join(self.nodes[left].id, self.nodes[right].id);
        }
    }

    /// The element of the beam with the highest score.
    pub(super) fn best(&self) -> usize {
        let by_score =
            |&a: &usize, &b: &usize| self.states[a].score.total_cmp(&self.states[b].score);
        self.beam.clone().rev().max_by(by_score).expect("the beam is never empty")
    }
}
