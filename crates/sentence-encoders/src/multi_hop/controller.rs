//! The controller, which reads the question and gives each step a part of it.

use compsem_tensor::{Linear, Tensor};

use super::layers::{Maker, Shape, pool};

#[derive(Debug)]
pub(super) struct Controller {
    /// W_t, which shows each step the question in its own way.
    views: Vec<Linear>,
    first: Tensor,
    control: Linear,
    score: Linear,
}

/// What the controller gives one step.
pub(super) struct Control {
    /// k_t = W[W_t q; c_(t−1)].
    pub(super) state: Tensor,
    /// α_t, the weights of the question's tokens.
    pub(super) focus: Tensor,
    /// c_t, the question's states under those weights.
    pub(super) sub_question: Tensor,
}

impl Controller {
    pub(super) fn new(name: &str, steps: usize, size: usize, maker: &mut Maker) -> Self {
        let view = |step| maker.linear(&format!("{name}.view.{step}"), size, size);
        Self {
            views: (1..=steps).map(view).collect(),
            first: maker.given(format!("{name}.first"), &vec![0.0; size], &[size]),
            control: maker.linear(&format!("{name}.control"), 2 * size, size),
            score: maker.linear(&format!("{name}.score"), size, 1),
        }
    }

    /// Takes the question's vector q, and its tokens' states u.
    pub(super) fn forward(
        &self,
        question: &Tensor,
        states: &Tensor,
        shape: &Shape,
    ) -> Vec<Control> {
        let mut previous = self.first.expand_as(question);
        let step = |view: &Linear| {
            let state =
                self.control.forward(&Tensor::cat(&[&view.forward(question), &previous], 1));
            let scores = self.score.forward(&(state.unsqueeze(1) * states));
            let focus = shape.log_weights(&scores).exp();
            previous = pool(&focus, states);
            Control { state, focus, sub_question: previous.shallow_clone() }
        };
        self.views.iter().map(step).collect()
    }
}
