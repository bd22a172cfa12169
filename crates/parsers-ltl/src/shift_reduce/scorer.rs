//! The action scorer (eq. 8.1 and 8.2).

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor, to_vec};

use crate::slot_network::{Activation, SlotNetwork};

/// The top of the stack, the node under it, and the front of the queue.
pub(super) const SLOTS: usize = 3;

#[derive(Debug)]
pub(super) struct ActionScorer {
    /// Wₛ₁, Wₛ₂ and W_q side by side, `[width, 3 × hidden]`.
    slots: Parameter,
    /// What stands in each slot when it is empty, `[3, hidden]`.
    missing: Parameter,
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

    /// The hidden layer's term for a `slot`: when it is empty, and then with each of `outputs` in it.
    pub(super) fn terms(&self, slot: usize, outputs: &Tensor) -> Tensor {
        let size = self.missing.size()[1];
        let inputs = Tensor::cat(&[&self.missing.narrow(0, slot as i64, 1), outputs], 0);
        inputs.linear::<Tensor>(&self.slots.narrow(1, slot as i64 * size, size), None)
    }

    /// Maps the sum of each parser state's terms to log p(shift) and log p(reduce).
    pub(super) fn log_probabilities(&self, sums: &Tensor) -> Tensor {
        self.output.forward(&sums.tanh()).log_softmax(-1, None)
    }

    /// A copy for the search. Two actions need only one output: the log-odds of shifting.
    pub(super) fn odds(&self) -> Odds {
        let [weights, bias] = self.output.parameters().try_into().expect("a weight and a bias");
        let difference = |by_action: &Tensor| to_vec(&(by_action.get(0) - by_action.get(1)));
        let network = SlotNetwork::new(&self.slots, Activation::Tanh, &difference(&weights));
        Odds { network: network.with_missing(&self.missing), bias: difference(&bias)[0] }
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        [vec![self.slots.clone(), self.missing.clone()], self.output.parameters()].concat()
    }
}

/// The [`ActionScorer`] during a search.
pub(super) struct Odds {
    pub(super) network: SlotNetwork<SLOTS>,
    bias: f32,
}

impl Odds {
    /// log p(shift) and log p(reduce), from the network's `output`.
    pub(super) fn log_probabilities(&self, output: f32) -> [f32; 2] {
        let log_odds = output + self.bias;
        let of_likelier = -(-log_odds.abs()).exp().ln_1p();
        [of_likelier + log_odds.min(0.0), of_likelier - log_odds.max(0.0)]
    }
}
