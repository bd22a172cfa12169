//! Each parser against a naive version of itself, on seeded random batches.

mod beam_tree;
mod cky;
mod cky_options;
mod gumbel;
mod naive;
mod shift_reduce;
mod spinn;

use compsem_tensor::{Kind, Random, Tensor};
use compsem_treelstm::{Backend, Batch, Encoder, Encoding, Pass};

const BACKENDS: [Backend; 2] = [Backend::Fused, Backend::Libtorch];

/// Larger weights than at the start of training, and biases that are not zero.
fn perturb(encoder: &impl Encoder, deviation: f32, random: &mut Random) {
    for parameter in encoder.parameters() {
        let mut values = parameter.detach();
        values += Tensor::from_slice(&random.normal(values.numel(), deviation)).view_as(&values);
    }
}

fn random_words(lengths: &[usize], size: usize, random: &mut Random) -> Tensor {
    // Tests run side by side, and libtorch's idle threads would spin.
    compsem_tensor::tch::set_num_threads(1);
    let words = Tensor::from_slice(&random.normal(lengths.iter().sum::<usize>() * size, 1.0));
    words.view([-1, size as i64]).detach().set_requires_grad(true)
}

fn pass(training: Option<u64>) -> Pass {
    Pass { training, trees: true, nodes: true, ..Pass::default() }
}

/// The roots, and the gradients of their [`loss`] for the inputs and for each parameter.
fn roots_and_gradients(encoder: &impl Encoder, batch: &Batch, encoding: Encoding) -> Vec<Tensor> {
    let roots = encoding.roots.shallow_clone();
    encoding.backward(&loss(&roots));
    let parameters = encoder.parameters();
    [roots, batch.inputs().grad()]
        .into_iter()
        .chain(parameters.iter().map(|parameter| parameter.grad()))
        .collect()
}

#[track_caller]
fn assert_close(found: &[Tensor], expected: &[Tensor]) {
    assert_eq!(found.len(), expected.len());
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        // An expected value of zero gives NaN, and fails too.
        let error = relative_error(found, expected);
        assert!(error < 1e-4, "tensor {at} is off by {error}");
    }
}

/// Gives every output a gradient of its own.
fn loss(outputs: &Tensor) -> Tensor {
    (outputs * Tensor::from_slice(&Random::new(0).normal(outputs.numel(), 1.0)).view_as(outputs))
        .sum(None)
}

fn relative_error(found: &Tensor, expected: &Tensor) -> f64 {
    ((found.to_kind(Kind::Double) - expected).norm() / expected.norm()).double_value(&[])
}
