//! The action scorer (eq. 8.1 and 8.2).

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};

/// The top of the stack, the node under it, and the front of the queue.
pub(super) const SLOTS: usize = 3;

#[derive(Debug)]
pub(super) struct ActionScorer {
    /// Wₛ₁, Wₛ₂ and W_q side by side, `[width, 3 × hidden]`.
    slots: Parameter,
    /// What stands in each slot when it is empty, `[3, hidden]`.
    pub(super) missing: Parameter,
    output: Linear,
}

impl ActionScorer {
    pub(super) fn new(size: usize, width: usize, random: &mut Random, device: Device) -> Self {
        let shape = [width, SLOTS * size];
        Self {
            slots: Parameter::uniform("actions.slots", &shape, size, random, device),
            missing: Parameter::uniform("actions.missing", &[SLOTS, size], size, random, device),
            output: Linear::new("actions.output", width, 2, random, device),
        }
    }

    /// Maps three rows of `slots` for each parser state to log p(shift) and log p(reduce).
    pub(super) fn log_probabilities(&self, slots: &Tensor) -> Tensor {
        let hidden = slots.view([-1, self.slots.size()[1]]).linear::<Tensor>(&self.slots, None);
        self.output.forward(&hidden.tanh()).log_softmax(-1, None)
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        [vec![self.slots.clone(), self.missing.clone()], self.output.parameters()].concat()
    }
}
