//! The toy regression of Kirsch et al. (2018): two clusters of inputs, each with its own linear map.

use compsem_tensor::{Adam, Device, Random, Tensor, to_vec};

use crate::ModularLayer;
use crate::layers::column;

const SIZE: usize = 8;
const BATCH: usize = 100;
const EPOCHS: usize = 40;
/// How far each cluster's centre is from the origin, along every axis.
const OFFSET: f64 = 1.5;

/// How a modular layer of linear modules did on new points, when one regime rotates its inputs and
/// the other scales them. Training is never told the regimes.
#[derive(Debug, Clone, PartialEq)]
pub struct TwoRegimes {
    /// For each regime, how many of its points the controller gave to each module.
    pub usage: [Vec<usize>; 2],
    /// The mean squared error before training.
    pub untrained_error: f64,
    /// The mean squared error after training.
    pub error: f64,
}

impl TwoRegimes {
    /// The number of training points, and of test points.
    pub const POINTS: usize = 2000;

    /// Trains a layer that picks one of `modules` modules.
    pub fn run(modules: usize, seed: u64) -> Result<Self, compsem_treelstm::Error> {
        let mut random = Random::new(seed);
        let mut normal = |rows: usize| {
            Tensor::from_slice(&random.normal(rows * SIZE, 1.0)).view([rows as i64, SIZE as i64])
        };
        let rotation = Tensor::linalg_qr(&normal(SIZE), "reduced").0;
        let scales = normal(1);
        let regime = column((0..Self::POINTS).map(|point| (point % 2) as f32), Device::Cpu);
        let [(inputs, targets), (test_inputs, test_targets)] = [(); 2].map(|()| {
            let inputs = normal(Self::POINTS) + (&regime * 2.0 - 1.0) * OFFSET;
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
        let mut compositions = layer.random_compositions(Self::POINTS, &mut random);
        let mut adam = Adam::new(layer.parameters(), None, 0.02, 5.0);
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
                adam.step(None).expect("a clipped least-squares descent stays finite");
            }
        }

        let mut usage = [vec![0; modules], vec![0; modules]];
        for (regime, module) in to_vec(&regime).into_iter().zip(layer.likeliest(&test_inputs)) {
            usage[regime as usize][usize::from(module)] += 1;
        }
        Ok(Self { usage, untrained_error, error: test_error() })
    }

    /// How many test points went to a module that mostly serves their own regime.
    pub fn separated(&self) -> usize {
        self.usage[0].iter().zip(&self.usage[1]).map(|(first, second)| first.max(second)).sum()
    }
}
