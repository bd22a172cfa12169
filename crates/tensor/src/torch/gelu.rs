//! The Gaussian error linear unit (Hendrycks and Gimpel 2016).

use tch::Tensor;

use crate::kernels::GELU_SCALE;

/// The paper's approximation x·σ(1.702x), within 0.021 of the exact function. For that one, libtorch
/// compiles a kernel for every new shape, and the levels of a forest seldom repeat a shape.
pub fn quick_gelu(values: &Tensor) -> Tensor {
    (values * GELU_SCALE).silu() * GELU_SCALE.recip()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_near_the_exact_function() {
        let values = Tensor::linspace(-8, 8, 321, (tch::Kind::Float, tch::Device::Cpu));
        assert!(quick_gelu(&values).allclose(&values.gelu("none"), 0.0, 0.021, false));
    }
}
