//! Each model against its paper's equations, written out one node or unit at a time.

mod bert;
mod checkpoints;
mod convolutional;
mod encoders;
mod modular;
mod recursive;
mod text;

use compsem_tensor::{Parameter, Random, Tensor};

fn normal(rows: usize, width: usize, random: &mut Random) -> Tensor {
    Tensor::from_slice(&random.normal(rows * width, 0.7)).view([rows as i64, width as i64])
}

/// Gives every parameter random values, so that no zero or identity can hide a mistake.
fn scramble(parameters: &[Parameter], random: &mut Random) {
    for parameter in parameters {
        parameter.detach().copy_(&normal(1, parameter.numel(), random).view_as(parameter));
    }
}

fn named(parameters: &[Parameter], name: &str) -> Tensor {
    parameters.iter().find(|parameter| parameter.name() == name).unwrap().shallow_clone()
}

/// `W x + b` of the layer `name`.
fn affine(parameters: &[Parameter], name: &str, input: &Tensor) -> Tensor {
    let [weight, bias] =
        ["weight", "bias"].map(|part| named(parameters, &format!("{name}.{part}")));
    weight.flatten(1, -1).mv(input) + bias
}

#[track_caller]
fn assert_close(found: &Tensor, expected: &Tensor) {
    assert!(found.allclose(expected, 1e-4, 1e-4, false), "{found}\nis not\n{expected}");
}
