//! The toy regression of Kirsch et al. (2018): two clusters of inputs, each with its own linear map.

use std::time::Duration;

use compsem_eval_metrics::Accuracy;
use compsem_sentence_encoders::ModularLayer;
use compsem_tensor::{Adam, Device, Random, Tensor, to_vec};
use compsem_training::Error as TrainingError;

use super::{Runner, Work};
use crate::Error;
use crate::table::Measurement;

/// The number of training points, and of test points.
const POINTS: usize = 2000;
const SIZE: usize = 8;
const BATCH: usize = 100;
const EPOCHS: usize = 40;
/// How far each cluster's centre is from the origin, along every axis.
const OFFSET: f64 = 1.5;

/// Compares a layer of two modules with a layer of one.
pub(crate) struct RegimesJob {
    pub(crate) seed: u64,
}

impl Work for RegimesJob {
    fn estimate(&self, _: Runner) -> Result<Duration, Error> {
        Ok(Duration::from_secs(2))
    }

    fn run(&self, _: Runner) -> Result<Option<Measurement>, Error> {
        let one = TwoRegimes::run(1, self.seed)?;
        let two = TwoRegimes::run(2, self.seed)?;
        Ok(Accuracy::new(two.separated, POINTS).map(|share| {
            let run = Measurement::of_seed(self.seed).scored(share.value(), share.interval());
            run.with("Squared error", format!("{:.4}", two.error))
                .with("Squared error, one module", format!("{:.2}", one.error))
                .with("Squared error, untrained", format!("{:.2}", two.untrained_error))
        }))
    }
}

/// How a modular layer of linear modules did on new points, when one regime rotates its inputs and
/// the other scales them. Training is never told the regimes.
#[derive(Debug)]
struct TwoRegimes {
    /// How many test points went to a module that mostly serves their own regime.
    separated: usize,
    /// The mean squared error before training.
    untrained_error: f64,
    /// The mean squared error after training.
    error: f64,
}

impl TwoRegimes {
    /// Trains a layer that picks one of `modules` modules.
    fn run(modules: usize, seed: u64) -> Result<Self, TrainingError> {
        let mut random = Random::new(seed);
        let mut normal = |rows: usize| {
            Tensor::from_slice(&random.normal(rows * SIZE, 1.0)).view([rows as i64, SIZE as i64])
        };
        let rotation = Tensor::linalg_qr(&normal(SIZE), "reduced").0;
        let scales = normal(1);
        let regime: Vec<f32> = (0..POINTS).map(|point| (point % 2) as f32).collect();
        let regime = Tensor::from_slice(&regime).unsqueeze(1);
        let [(inputs, targets), (test_inputs, test_targets)] = [(); 2].map(|()| {
            let inputs = normal(POINTS) + (&regime * 2.0 - 1.0) * OFFSET;
            let targets = inputs.mm(&rotation).lerp_tensor(&(&inputs * &scales), &regime);
            (inputs, targets)
        });

        let layer = ModularLayer::new([SIZE; 2], [1, modules], &mut random, Device::Cpu)?;
        let linear = Tensor::shallow_clone;
        let test_error = || {
            let outputs = layer.forward(&test_inputs, &layer.likeliest(&test_inputs), linear);
            (outputs - &test_targets).square().mean(None).double_value(&[])
        };
        let untrained_error = test_error();
        let mut compositions = layer.random_compositions(POINTS, &mut random);
        let mut adam = Adam::new(layer.parameters(), None, 5.0);
        let [inputs, targets] = [inputs, targets].map(|points| points.split(BATCH as i64, 0));
        for _ in 0..EPOCHS {
            let batches = inputs.iter().zip(&targets);
            for ((inputs, targets), kept) in batches.zip(compositions.chunks_mut(BATCH)) {
                let losses = |outputs: &Tensor| {
                    (outputs - targets).square().sum_dim_intlist(1, false, None) / 2.0
                };
                layer.improve(inputs, kept, linear, losses, &mut random);
                let fit = losses(&layer.forward(inputs, kept, linear));
                (fit - layer.log_probabilities(inputs, kept)).mean(None).backward();
                adam.step(None, 0.02).expect("a clipped least-squares descent stays finite");
            }
        }

        // For each module, how many points of each regime the controller gave it.
        let mut usage = vec![[0; 2]; modules];
        for (regime, module) in to_vec(&regime).into_iter().zip(layer.likeliest(&test_inputs)) {
            usage[usize::from(module)][regime as usize] += 1;
        }
        let separated = usage.iter().map(|[first, second]| first.max(second)).sum();
        Ok(Self { separated, untrained_error, error: test_error() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_regime_gets_its_own_module_and_one_module_cannot_fit_both() {
        for seed in 1..=2 {
            let [one, two] = [1, 2].map(|modules| TwoRegimes::run(modules, seed).unwrap());
            assert!(two.separated >= POINTS - 2, "{two:?}");
            assert!(two.error < 0.02 && one.error > 0.2, "{two:?} against {one:?}");
        }
    }
}
