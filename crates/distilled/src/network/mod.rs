//! The student: a table of word pieces, and the network that composes their rows.
//!
//! Piece i has a row eᵢ and a weight wᵢ. A sentence's vector is then:
//!
//! - **sum**: Σ wᵢ eᵢ.
//! - **window**: Σ mᵢ, where mᵢ = wᵢ (1 + g·sᵢ) eᵢ + B sᵢ, and the state sᵢ = GELU(A [eᵢ₋₁; eᵢ; eᵢ₊₁]).
//! - **tree**: the root's m in a binary tree over those leaves. A branch has m = γₗ mₗ + γᵣ mᵣ + B′h,
//!   where h = GELU(J [sₗ; sᵣ]), and its gates γ and its own state come from h.
//!
//! g, B and B′ start at zero and the gates at one, so each starts as the sum. Every m is linear in
//! the rows and the states. So only the states pass up the tree, each node has a *share* in the
//! root, which is the product of the gates above it, and B and B′ multiply once for a sentence.

mod backward;
mod branches;
pub(crate) mod kernels;
mod layer;
mod pass;
#[cfg(test)]
mod tests;

use std::ops::Index;

pub(crate) use backward::Gradient;
use compsem_tensor::Random;
pub(crate) use layer::Layer;
pub(crate) use pass::Pass;
use serde::{Deserialize, Serialize};

/// Every width is a multiple of this, which is the most floats in any processor's SIMD vector.
pub(crate) const LANES: usize = 16;
/// The most pieces that are composed together. A longer text is the sum of equal stretches.
pub(crate) const MAX_PIECES: usize = 96;

/// The columns of [`Role::Signals`]: g·s, and a piece's part in the heights of the gaps after it and
/// before it.
const GATE: usize = 0;
const HEIGHTS: [usize; 2] = [1, 2];

/// How the pieces of a sentence are composed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compose {
    /// A weighted sum of their rows, which cannot see order.
    Sum,
    /// The sum, after each row is changed by its two neighbours.
    Window,
    /// The window's rows, composed along a tree that the model chooses.
    Tree,
}

/// A layer's job, in the order in which the layers are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// From a row to its terms in the states of the next piece, itself and the previous piece.
    Window,
    /// From a piece's state to its gate and its heights.
    Signals,
    /// B and B′.
    Readout,
    /// J.
    Join,
    /// From h to the change in a branch's state, and then its two gates.
    Update,
}

impl Role {
    pub(crate) fn name(self) -> &'static str {
        ["window", "signals", "readout", "join", "update"][self as usize]
    }
}

/// A network's widths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) compose: Compose,
    /// The length of a row, and so of a sentence's vector.
    pub(crate) size: usize,
    /// The length of a node's state.
    pub(crate) state: usize,
    /// The width of a branch's hidden layer.
    pub(crate) hidden: usize,
}

impl Shape {
    /// Each layer, with its numbers of inputs and of outputs.
    pub(crate) fn layers(self) -> Vec<(Role, [usize; 2])> {
        let Self { compose, size, state, hidden } = self;
        let pooled = if compose == Compose::Tree { state + hidden } else { state };
        let all = [
            (Role::Window, [size, 3 * state]),
            (Role::Signals, [state, LANES]),
            (Role::Readout, [pooled, size]),
            (Role::Join, [2 * state, hidden]),
            (Role::Update, [hidden, state + LANES]),
        ];
        let count = match compose {
            Compose::Sum => 0,
            Compose::Window => 3,
            Compose::Tree => 5,
        };
        all[..count].to_vec()
    }
}

#[derive(Debug)]
pub(crate) struct Network {
    pub(crate) shape: Shape,
    pub(crate) layers: Vec<Layer>,
}

impl Network {
    /// A network that adds, for rows whose numbers have a deviation of one.
    pub(crate) fn start(shape: Shape, random: &mut Random) -> Self {
        let layer = |(role, [inputs, outputs]): (Role, [usize; 2])| {
            let deviation = match role {
                Role::Window => (3.0 * inputs as f32).sqrt().recip(),
                Role::Join => (2.0 / inputs as f32).sqrt(),
                Role::Signals | Role::Readout | Role::Update => 0.0,
            };
            let mut values = random.normal(inputs * outputs, deviation);
            values.resize((inputs + 1) * outputs, 0.0);
            Layer::new(values, outputs)
        };
        Self { shape, layers: shape.layers().into_iter().map(layer).collect() }
    }
}

impl Index<Role> for Network {
    type Output = Layer;

    fn index(&self, role: Role) -> &Layer {
        &self.layers[role as usize]
    }
}

/// All of a student's numbers.
#[derive(Clone, Copy)]
pub(crate) struct Student<'a> {
    /// `[pieces, size]`.
    pub(crate) rows: &'a [f32],
    pub(crate) weights: &'a [f32],
    pub(crate) network: &'a Network,
}

impl<'a> Student<'a> {
    pub(crate) fn row(self, piece: u32) -> &'a [f32] {
        let size = self.network.shape.size;
        &self.rows[piece as usize * size..][..size]
    }
}
