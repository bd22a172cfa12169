//! The beam of one sentence, with the pointer-based stack (§8.2.1).

use compsem_treelstm::{Grove, NodeCounts, NodeId};
use foldhash::HashMap;

use super::scorer::SLOTS;
use crate::beam::Noise;
use crate::transitions::Action;

/// What the scorer sees of a parser state.
pub(super) type View = [Option<NodeId>; SLOTS];

/// A parser state. It holds only the top of its stack, and points to an earlier state for the rest.
#[derive(Clone, Copy, Default)]
struct State {
    top: Option<NodeId>,
    below: usize,
    stacked: usize,
    shifted: usize,
    /// The sum of the log-probabilities of the actions that led here.
    score: f32,
    previous: usize,
    action: Action,
}

/// One action of a derivation.
pub(super) struct Step {
    /// The state in which the action was taken.
    pub(super) view: View,
    pub(super) action: Action,
    pub(super) probability: f32,
    /// The node that the action left on top of the stack.
    pub(super) node: NodeId,
}

pub(super) struct Search {
    leaves: Vec<NodeId>,
    /// Every state that has been in the beam. The first is the start.
    states: Vec<State>,
    /// The states that are in the beam now, best first.
    beam: std::ops::Range<usize>,
    /// The parent of each pair of nodes that has been reduced.
    parents: HashMap<[NodeId; 2], NodeId>,
    noise: Noise,
}

impl Search {
    pub(super) fn new(leaves: Vec<NodeId>, noise: Noise) -> Self {
        let states = vec![State::default()];
        Self { leaves, states, beam: 0..1, parents: HashMap::default(), noise }
    }

    /// All derivations have 2n − 1 actions, so the whole beam ends at once.
    pub(super) fn is_finished(&self) -> bool {
        self.legal(self.beam.start).is_empty()
    }

    fn legal(&self, state: usize) -> &'static [Action] {
        let State { stacked, shifted, .. } = self.states[state];
        Action::legal(stacked, self.leaves.len() - shifted)
    }

    fn view(&self, state: usize) -> View {
        let State { top, below, shifted, .. } = self.states[state];
        [top, self.states[below].top, self.leaves.get(shifted).copied()]
    }

    pub(super) fn views(&self) -> impl Iterator<Item = View> {
        self.beam.clone().map(|state| self.view(state))
    }

    /// Keeps the `width` best continuations, taking the log-probabilities of both actions for each
    /// of the [`views`](Self::views). Only the reductions that are kept get a node.
    pub(super) fn advance(
        &mut self,
        grove: &mut Grove,
        scores: impl Iterator<Item = [f32; 2]>,
        width: usize,
    ) {
        let mut choices = Vec::new();
        for (state, scores) in self.beam.clone().zip(scores) {
            for &action in self.legal(state) {
                let score = self.states[state].score + scores[action as usize];
                choices.push((score, score, state, action));
            }
        }
        self.noise.perturb(choices.iter_mut().map(|(rank, ..)| rank));
        choices.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, score, previous, action) in choices.into_iter().take(width) {
            let from = self.states[previous];
            let mut next = State { score, previous, action, ..from };
            let [right, left, word] = self.view(previous);
            if let (Action::Reduce, Some(left), Some(right)) = (action, left, right) {
                let parent = self.parents.entry([left, right]);
                next.top = Some(*parent.or_insert_with(|| grove.join(left, right)));
                next.below = self.states[from.below].below;
                next.stacked -= 1;
            } else {
                next.top = word;
                next.below = previous;
                next.stacked += 1;
                next.shifted += 1;
            }
            self.states.push(next);
        }
        self.beam = self.beam.end..self.states.len();
    }

    /// The actions of each element of the beam, best first.
    pub(super) fn derivations(&self) -> Vec<Vec<Step>> {
        let derivation = |last: usize| {
            let path =
                std::iter::successors(Some(last), |&state| Some(self.states[state].previous));
            let steps = path.take_while(|&state| state > 0).map(|state| {
                let State { top, score, previous, action, .. } = self.states[state];
                let probability = (score - self.states[previous].score).exp();
                let node = top.expect("an action leaves a node");
                Step { view: self.view(previous), action, probability, node }
            });
            let mut steps: Vec<Step> = steps.collect();
            steps.reverse();
            steps
        };
        self.beam.clone().map(derivation).collect()
    }

    pub(super) fn counts(&self) -> NodeCounts {
        let computed = self.leaves.len() + self.parents.len();
        NodeCounts { computed, naive: self.states.len() - 1 }
    }
}
