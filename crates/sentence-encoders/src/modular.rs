//! The modular layer (Kirsch, Kunze and Barber 2018).

use compsem_tensor::{
    Device, Linear, Parameter, Random, Tensor, check_range, indices, tch, to_vec,
};
use compsem_treelstm::Error;

/// How many compositions an E-step draws from the controller, as in the paper.
const SAMPLES: usize = 10;
const MAX_MODULES: usize = 64;

/// For each input a controller picks some of the layer's affine modules, and their outputs are
/// added. Each pick has its own softmax, so a module may be picked twice.
///
/// A composition is one example's picks, and a batch's compositions lie end to end. Training is
/// generalised Viterbi EM: keep each example's best composition so far, [`improve`](Self::improve)
/// it, and then minimise the task's loss minus its [`log_probabilities`](Self::log_probabilities).
#[derive(Debug)]
pub struct ModularLayer {
    /// All modules' matrices, one under another.
    modules: Linear,
    controller: Linear,
    count: usize,
    picks: usize,
}

impl ModularLayer {
    /// Makes a layer that picks `picks` of `count` modules, each from `inputs` to `outputs` numbers.
    pub fn new(
        [inputs, outputs]: [usize; 2],
        [picks, count]: [usize; 2],
        random: &mut Random,
        device: Device,
    ) -> Result<Self, Error> {
        check_range("the number of modules", count, 1..=MAX_MODULES)?;
        check_range("the number of modules to pick", picks, 1..=count)?;
        let modules = Linear::new("modules", inputs, count * outputs, random, device);
        let controller = Linear::new("controller", inputs, picks * count, random, device);
        Ok(Self { modules, controller, count, picks })
    }

    /// How many modules are picked for each input, which is the length of a composition.
    pub fn picks(&self) -> usize {
        self.picks
    }

    /// The weights that training changes.
    pub fn parameters(&self) -> Vec<Parameter> {
        [self.modules.parameters(), self.controller.parameters()].concat()
    }

    /// Uniformly drawn compositions, with which training starts so that every module gets examples.
    pub fn random_compositions(&self, examples: usize, random: &mut Random) -> Vec<u8> {
        (0..examples * self.picks).map(|_| random.below(self.count) as u8).collect()
    }

    /// The controller's likeliest compositions, which are used outside training.
    pub fn likeliest(&self, inputs: &Tensor) -> Vec<u8> {
        best_modules(&self.control(inputs))
    }

    /// Maps `[examples, inputs]` to `[examples, outputs]`, with `activation` in each module.
    pub fn forward(
        &self,
        inputs: &Tensor,
        compositions: &[u8],
        activation: fn(&Tensor) -> Tensor,
    ) -> Tensor {
        self.add_up(&self.each_module(inputs, activation), compositions)
    }

    /// Each example's log p(composition | input), `[examples]`.
    pub fn log_probabilities(&self, inputs: &Tensor, compositions: &[u8]) -> Tensor {
        self.add_up(&self.control(inputs), compositions).squeeze_dim(1)
    }

    /// The partial E-step: replaces each composition with a sampled one, if that makes the example
    /// likelier. `losses` gives each example's negative log-likelihood from the layer's outputs.
    pub fn improve(
        &self,
        inputs: &Tensor,
        compositions: &mut [u8],
        activation: fn(&Tensor) -> Tensor,
        losses: impl Fn(&Tensor) -> Tensor,
        random: &mut Random,
    ) {
        let _guard = tch::no_grad_guard();
        let outputs = self.each_module(inputs, activation);
        let control = self.control(inputs);
        let joint = |compositions: &[u8]| {
            let prior = self.add_up(&control, compositions).squeeze_dim(1);
            to_vec(&(prior - losses(&self.add_up(&outputs, compositions))))
        };
        let mut best = joint(compositions);
        for _ in 0..SAMPLES {
            let noise = Tensor::from_slice(&random.gumbel(control.numel())).view_as(&control);
            let sample = best_modules(&(&control + noise.to_device(control.device())));
            let pairs = compositions.chunks_mut(self.picks).zip(sample.chunks(self.picks));
            for ((best, score), (kept, drawn)) in best.iter_mut().zip(joint(&sample)).zip(pairs) {
                if score > *best {
                    *best = score;
                    kept.copy_from_slice(drawn);
                }
            }
        }
    }

    /// The log-probability of each module for each pick, `[examples, picks, modules, 1]`.
    fn control(&self, inputs: &Tensor) -> Tensor {
        let shape = [self.picks as i64, self.count as i64, 1];
        self.controller.forward(inputs).unflatten(1, shape).log_softmax(2, None)
    }

    /// Every module's output, `[examples, picks, modules, outputs]`.
    fn each_module(&self, inputs: &Tensor, activation: fn(&Tensor) -> Tensor) -> Tensor {
        let outputs = activation(&self.modules.forward(inputs));
        let outputs = outputs.unflatten(1, [1, self.count as i64, -1]);
        outputs.expand([-1, self.picks as i64, -1, -1], false)
    }

    /// Sums the picked entries of `values` `[examples, picks, modules, width]`.
    fn add_up(&self, values: &Tensor, compositions: &[u8]) -> Tensor {
        let picked = indices(compositions.iter().map(|&module| module.into()), values.device());
        let picked = picked.view([-1, self.picks as i64, 1, 1]);
        values.take_along_dim(&picked, 2).squeeze_dim(2).sum_dim_intlist(1, false, None)
    }
}

fn best_modules(scores: &Tensor) -> Vec<u8> {
    to_vec(&scores.argmax(2, false)).into_iter().map(|module| module as u8).collect()
}
