//! The gradients of a pass, by hand.

use compsem_tensor::kernels::Rows;

use super::branches::INHERITED;
use super::kernels::{Activation, add, add_scaled, dot};
use super::{Compose, GATE, HEIGHTS, LANES, Pass, Role, Student};

/// The gradient of one batch. Its memory serves the next batch too.
#[derive(Debug, Default)]
pub(crate) struct Gradient {
    /// The gradients of each distinct piece's row, and of the logarithm of its weight.
    pub(crate) rows: Rows,
    pub(crate) log_weights: Vec<f32>,
    pub(crate) layers: Vec<Vec<f32>>,
    /// From here on, each field is the gradient of the forward pass's value of that name. `states`
    /// and `shares` have a row for each node.
    pooled: Rows,
    signals: Rows,
    states: Rows,
    shares: Vec<f32>,
    updates: Rows,
    branch_sums: Rows,
    terms: Rows,
    /// The gradient of the latest layer's inputs.
    inputs: Rows,
}

impl Gradient {
    /// Differentiates the pass's latest composition, given the gradient of its `vectors`.
    ///
    /// The splits learn by REINFORCE (Williams 1992). `regrets` says for each sentence how much more
    /// its drawn tree lost than a baseline, and multiplies the gradient of that tree's log-probability.
    pub(crate) fn compute(
        &mut self,
        student: Student,
        pass: &Pass,
        vectors: &Rows,
        regrets: &[f32],
    ) {
        let network = student.network;
        self.through_sum(student, pass, vectors);
        if network.shape.compose == Compose::Sum {
            return;
        }
        self.layers.resize(network.layers.len(), Vec::new());
        for (total, layer) in self.layers.iter_mut().zip(&network.layers) {
            total.clear();
            total.resize(layer.values.len(), 0.0);
        }
        self.through_readout(student, pass, vectors);
        if network.shape.compose == Compose::Tree {
            self.through_gates(student, pass);
            self.through_branches(student, pass);
            self.through_splits(pass, regrets);
        }
        self.through_window(student, pass);
    }

    /// Each token adds share × weight × gain × row to its sentence's vector.
    fn through_sum(&mut self, student: Student, pass: &Pass, vectors: &Rows) {
        self.rows.zero(pass.distinct.len(), student.network.shape.size);
        self.log_weights = vec![0.0; pass.distinct.len()];
        self.signals.zero(pass.tokens.len(), LANES);
        self.shares = vec![0.0; pass.branches.shares.len()];
        for (sentence, tokens) in pass.sentences.iter().enumerate() {
            for token in tokens.clone() {
                let piece = pass.tokens[token];
                let slot = pass.slot(piece as usize).expect("the piece occurs");
                let share = pass.branches.shares[token];
                let weight = student.weights[piece as usize];
                let gain = pass.gain(student, token);
                let factor = dot(vectors.row(sentence), student.row(piece));
                add_scaled(self.rows.row_mut(slot), share * weight * gain, vectors.row(sentence));
                self.log_weights[slot] += factor * share * weight * gain;
                self.signals.row_mut(token)[GATE] = factor * share * weight;
                self.shares[token] = factor * weight * gain;
            }
        }
    }

    fn through_readout(&mut self, student: Student, pass: &Pass, vectors: &Rows) {
        let readout = &student.network[Role::Readout];
        readout.add_gradient(
            pass.pooled.all(),
            vectors.all(),
            &mut self.layers[Role::Readout as usize],
        );
        readout.backward(vectors.all(), &mut self.pooled);
        let width = pass.states.width();
        self.states.zero(self.shares.len(), width);
        for (sentence, tokens) in pass.sentences.iter().enumerate() {
            let pooled = &self.pooled.row(sentence)[..width];
            for token in tokens.clone() {
                add_scaled(self.states.row_mut(token), pass.branches.shares[token], pooled);
                self.shares[token] += dot(pooled, pass.states.row(token));
            }
        }
    }

    /// Shares were computed from the root down, so their gradients go from the leaves up.
    fn through_gates(&mut self, student: Student, pass: &Pass) {
        let branches = &pass.branches;
        let width = pass.states.width();
        self.updates.zero(branches.list.len(), student.network[Role::Update].outputs);
        for (at, branch) in branches.list.iter().enumerate() {
            let node = pass.tokens.len() + at;
            self.shares[node] =
                dot(&self.pooled.row(branch.sentence)[width..], branches.hidden.row(at));
            for (side, gate) in branches.gates(at).into_iter().enumerate() {
                let child_share = self.shares[branch.children[side]];
                let slope = gate * (1.0 - gate / 2.0);
                self.shares[node] += gate * child_share;
                self.updates.row_mut(at)[width + side] =
                    branches.shares[node] * child_share * slope;
            }
        }
    }

    fn through_branches(&mut self, student: Student, pass: &Pass) {
        let network = student.network;
        let branches = &pass.branches;
        let tokens = pass.tokens.len();
        let width = pass.states.width();
        self.branch_sums.reshape(branches.list.len(), network.shape.hidden);
        for level in branches.levels().into_iter().rev() {
            for at in level.clone() {
                let own = self.states.row(tokens + at).iter().zip(branches.states.row(at));
                for (update, (gradient, state)) in self.updates.row_mut(at).iter_mut().zip(own) {
                    *update = gradient * (1.0 - state * state);
                }
            }
            network[Role::Update].backward(self.updates.span(level.clone()), &mut self.inputs);
            let sums = self.branch_sums.span_mut(level.clone());
            sums.copy_from_slice(self.inputs.all());
            for (at, sum) in level.clone().zip(sums.chunks_mut(network.shape.hidden)) {
                let pooled = &self.pooled.row(branches.list[at].sentence)[width..];
                add_scaled(sum, branches.shares[tokens + at], pooled);
            }
            Activation::TimesGeluSlope.apply(branches.sums.span(level.clone()), sums);
            network[Role::Join].backward(sums, &mut self.inputs);
            for (row, at) in level.enumerate() {
                let halves = self.inputs.row(row).chunks(width);
                for (half, child) in halves.zip(branches.list[at].children) {
                    add(self.states.row_mut(child), half);
                    add_scaled(self.states.row_mut(child), INHERITED, self.updates.row(at));
                }
            }
        }
        for (role, inputs, outputs) in [
            (Role::Join, &branches.pairs, &self.branch_sums),
            (Role::Update, &branches.hidden, &self.updates),
        ] {
            network[role].add_gradient(
                inputs.all(),
                outputs.all(),
                &mut self.layers[role as usize],
            );
        }
    }

    fn through_splits(&mut self, pass: &Pass, regrets: &[f32]) {
        let heights = pass.heights();
        let [after, before] = HEIGHTS;
        for branch in &pass.branches.list {
            let mut slopes = branch.probabilities(&heights);
            slopes[branch.choice()] -= 1.0;
            for (token, slope) in branch.gaps().zip(slopes) {
                let gradient = -regrets[branch.sentence] * slope;
                self.signals.row_mut(token - 1)[after] += gradient;
                self.signals.row_mut(token)[before] += gradient;
            }
        }
    }

    fn through_window(&mut self, student: Student, pass: &Pass) {
        let signals = &student.network[Role::Signals];
        let total = &mut self.layers[Role::Signals as usize];
        signals.add_gradient(pass.states.all(), self.signals.all(), total);
        signals.backward(self.signals.all(), &mut self.inputs);
        let sums = self.states.span_mut(0..pass.tokens.len());
        add(sums, self.inputs.all());
        Activation::TimesGeluSlope.apply(pass.sums.all(), sums);

        let window = &student.network[Role::Window];
        let pieces = pass.distinct.len();
        self.terms.zero(pieces, window.outputs);
        for sentence in &pass.sentences {
            for token in sentence.clone() {
                for (slot, columns) in pass.window(token, sentence).into_iter().flatten() {
                    add(&mut self.terms.row_mut(slot)[columns], self.states.row(token));
                }
            }
        }
        window.add_gradient(
            pass.rows.all(),
            self.terms.all(),
            &mut self.layers[Role::Window as usize],
        );
        window.backward(self.terms.all(), &mut self.inputs);
        add(self.rows.span_mut(0..pieces), self.inputs.all());
    }
}
