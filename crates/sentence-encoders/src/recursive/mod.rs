//! Socher et al.'s recursive networks.

mod autoencoder;
mod levels;
mod matrix_vector;

pub use autoencoder::RecursiveAutoencoder;
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_treelstm::Sizes;
pub use matrix_vector::MatrixVector;

/// The leaves' states. As in the papers they are the word vectors, projected if their size differs.
#[derive(Debug)]
struct Leaves(Option<Linear>);

impl Leaves {
    fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let project = || Linear::new("leaves", sizes.input(), sizes.hidden(), random, device);
        Self((sizes.input() != sizes.hidden()).then(project))
    }

    fn forward(&self, words: &Tensor) -> Tensor {
        self.0.as_ref().map_or_else(|| words.shallow_clone(), |layer| layer.forward(words))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.0.iter().flat_map(Linear::parameters).collect()
    }
}

/// The matrix `[½I ½I]` with a little noise, so that a parent starts as its children's mean.
fn averaging(name: &str, size: usize, random: &mut Random, device: Device) -> Parameter {
    let mut values = random.uniform(2 * size * size, 0.1 / (size as f32).sqrt());
    for unit in 0..size {
        [unit, size + unit].into_iter().for_each(|input| values[2 * size * unit + input] += 0.5);
    }
    Parameter::new(name, &values, &[size, 2 * size], device)
}
