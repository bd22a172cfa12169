//! What the core predicts: rows of weights, or something made of them.

use compsem_tensor::kernels::{SharedRows, Simd};

pub(crate) trait Outputs {
    /// Whether the model stays as it is, so that only a new paragraph learns.
    const IS_FROZEN: bool = false;

    fn rows(&self) -> &SharedRows;

    #[inline(always)]
    fn read<S: Simd>(&mut self, output: usize, target: &mut [f32]) {
        self.rows().read::<S>(output, target);
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, output: usize, change: &[f32]) {
        self.rows().add(simd, output, change);
    }

    #[inline(always)]
    fn prefetch(&self, output: usize) {
        self.rows().prefetch(output);
    }
}

impl Outputs for &SharedRows {
    #[inline(always)]
    fn rows(&self) -> &SharedRows {
        self
    }
}

pub(crate) struct Frozen<'a>(pub(crate) &'a SharedRows);

impl Outputs for Frozen<'_> {
    const IS_FROZEN: bool = true;

    #[inline(always)]
    fn rows(&self) -> &SharedRows {
        self.0
    }
}
