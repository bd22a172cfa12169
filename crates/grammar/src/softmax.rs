//! Many softmaxes over one set of keys: for each query, a distribution over the keys by their dot
//! products. The rules and the emissions are both of this form.

use std::f32::consts::LOG2_E;

use compsem_tensor::kernels::{
    Packed, Rows, Simd, WithSimd, add, dispatch, exp2, multiply, multiply_transposed, subtract,
    vectorised, vectors_mut,
};
use rayon::prelude::*;

/// This many keys go through all the stages of a pass while they are in the cache.
const BLOCK: usize = 96;

/// Copies `[rows, width]` values into `target` as `[width, rows]`.
pub(crate) fn transpose(values: &[f32], width: usize, target: &mut Rows) {
    let rows = values.len() / width;
    target.reshape(width, rows);
    let target = target.span_mut(0..width);
    for (row, values) in values.chunks(width).enumerate() {
        for (column, &value) in values.iter().enumerate() {
            target[column * rows + row] = value;
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Softmax {
    /// exp(key · query), `[keys, queries]`. Keys have length one and the queries' length is bounded,
    /// so nothing overflows and no maximum has to be subtracted.
    powers: Rows,
    /// One over each query's sum of powers.
    inverse_sums: Vec<f32>,
    transposed: Rows,
    packed: Packed,
}

/// Replaces logits by their exponentials, and adds each column to its sum.
struct Exponentiate<'a> {
    logits: &'a mut [f32],
    sums: &'a mut [f32],
}

impl WithSimd for Exponentiate<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for logit in vectors_mut::<S>(self.logits) {
            *logit = exp2(simd, simd.mul_f32s(*logit, simd.splat_f32s(LOG2_E)));
        }
        for row in self.logits.chunks(self.sums.len()) {
            add(self.sums, row);
        }
    }
}

/// The number of keys that each thread takes.
fn share(keys: usize) -> usize {
    keys.div_ceil(rayon::current_num_threads())
}

impl Softmax {
    pub(crate) fn forward(&mut self, keys: &[f32], queries: &Rows) {
        let size = queries.width();
        let width = queries.rows();
        let count = keys.len() / size;
        transpose(queries.all(), size, &mut self.transposed);
        self.packed.pack(&self.transposed);
        self.powers.reshape(count, width);
        let share = share(count);
        let shards = keys
            .par_chunks(share * size)
            .zip(self.powers.span_mut(0..count).par_chunks_mut(share * width));
        let sum_shard = |(keys, powers): (&[f32], &mut [f32])| {
            let mut sums = vec![0.0; width];
            for (keys, logits) in keys.chunks(BLOCK * size).zip(powers.chunks_mut(BLOCK * width)) {
                multiply(keys, &self.packed, logits);
                dispatch(Exponentiate { logits, sums: &mut sums });
            }
            sums
        };
        let sums: Vec<Vec<f32>> = shards.map(sum_shard).collect();
        let inverse = |query: usize| sums.iter().map(|sums| sums[query]).sum::<f32>().recip();
        self.inverse_sums = (0..width).map(inverse).collect();
    }

    /// Writes each query's probability of `key`.
    #[inline(always)]
    pub(crate) fn probabilities(&self, key: usize, target: &mut [f32]) {
        for ((target, power), inverse) in
            target.iter_mut().zip(self.powers.row(key)).zip(&self.inverse_sums)
        {
            *target = power * inverse;
        }
    }

    /// Takes how often each query drew some keys, and writes the gradient of the negative
    /// log-likelihood by the keys. Returns that by the queries. The probabilities are lost.
    ///
    /// For a distribution p with counts C, the gradient by the logits is p · ΣC − C.
    pub(crate) fn backward(
        &mut self,
        keys: &[f32],
        queries: &Rows,
        counts: &[(usize, &[f32])],
        key_gradient: &mut [f32],
    ) -> Vec<f32> {
        let size = queries.width();
        let width = queries.rows();
        let count = self.powers.rows();
        let mut factors = vec![0.0; width];
        counts.iter().for_each(|(_, counts)| add(&mut factors, counts));
        factors.iter_mut().zip(&self.inverse_sums).for_each(|(total, inverse)| *total *= inverse);
        let mut counts = counts.to_vec();
        counts.sort_by_key(|&(key, _)| key);
        self.packed.pack(queries);

        let share = share(count);
        let shards = self.powers.span_mut(0..count).par_chunks_mut(share * width);
        let shards = shards.zip(key_gradient.par_chunks_mut(share * size)).enumerate();
        let of_shard = |(shard, (powers, gradient)): (usize, (&mut [f32], &mut [f32]))| {
            let mut query_gradient = vec![0.0; width * size];
            let blocks = powers.chunks_mut(BLOCK * width).zip(gradient.chunks_mut(BLOCK * size));
            for (first, (logits, gradient)) in (shard * share..).step_by(BLOCK).zip(blocks) {
                let end = first + logits.len() / width;
                let drawn = [first, end].map(|key| counts.partition_point(|entry| entry.0 < key));
                let drawn = counts[drawn[0]..drawn[1]].iter().map(|&(key, row)| (key - first, row));
                logit_gradient(logits, &factors, drawn);
                multiply(logits, &self.packed, gradient);
                multiply_transposed(
                    logits,
                    &keys[first * size..end * size],
                    &mut query_gradient,
                    size,
                );
            }
            query_gradient
        };
        let mut gradients: Vec<Vec<f32>> = shards.map(of_shard).collect();
        let mut total = gradients.pop().expect("there is a key");
        gradients.iter().for_each(|gradient| add(&mut total, gradient));
        total
    }
}

fn logit_gradient<'a>(
    powers: &mut [f32],
    factors: &[f32],
    counts: impl Iterator<Item = (usize, &'a [f32])>,
) {
    vectorised(
        #[inline(always)]
        || {
            for row in powers.chunks_mut(factors.len()) {
                row.iter_mut().zip(factors).for_each(|(power, factor)| *power *= factor);
            }
            for (key, counts) in counts {
                subtract(&mut powers[key * factors.len()..], counts);
            }
        },
    );
}
