//! The negative-sampling step (Mikolov et al. 2013, eq. 4): raise an input's score with the true
//! word's context vector, and lower it with those of some noise words, which are drawn at random.
//!
//! The inputs that predict one word share its noise words (Ji et al. 2016). Each noise row is then
//! fetched once for a whole window, and the update is two small matrix products.

use compsem_tensor::kernels::{
    Rows, Simd, Strided, add_short_product, padded, short_product, sigmoid, vectors, vectors_mut,
};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedAliasIndex;

use super::Outputs;

const NOISE_POWER: f32 = 0.75;

/// The unigram distribution to the power 0.75.
pub(crate) fn noise(counts: &[u64]) -> WeightedAliasIndex<f32> {
    WeightedAliasIndex::new(counts.iter().map(|&count| (count as f32).powf(NOISE_POWER)).collect())
        .expect("counts are positive")
}

/// One thread's scratch space and generator.
pub(crate) struct Core<'a, O> {
    pub(crate) context: O,
    noise: &'a WeightedAliasIndex<f32>,
    pub(crate) random: Xoshiro256PlusPlus,
    /// The true word, then the noise words.
    words: Vec<usize>,
    /// The next step's noise words, and how many of them have been prefetched. A processor can wait
    /// for only a few rows at once, so the requests are spread over this step.
    next_noise: Vec<usize>,
    prefetched: usize,
    outputs: Rows,
    output_changes: Rows,
    /// The rate times (label − σ(score)), as `[inputs, outputs]`.
    errors: Rows,
}

impl<'a, O: Outputs> Core<'a, O> {
    pub(crate) fn new(
        context: O,
        noise: &'a WeightedAliasIndex<f32>,
        negatives: usize,
        seed: u64,
    ) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            words: (0..=negatives).map(|_| noise.sample(&mut random)).collect(),
            context,
            noise,
            random,
            outputs: Rows::default(),
            output_changes: Rows::default(),
            errors: Rows::default(),
            next_noise: vec![0; negatives],
            prefetched: 0,
        }
    }

    /// Makes each row of `inputs`, except the `absent` one, predict `word`. Updates both sides.
    #[inline(always)]
    pub(crate) fn step<S: Simd>(
        &mut self,
        simd: S,
        inputs: &mut [f32],
        absent: Option<usize>,
        word: usize,
        rate: f32,
    ) {
        let width = self.context.rows().width();
        let outputs = self.words.len();
        let rows = inputs.len() / width;
        self.words[0] = word;
        self.score_as_noise(simd, inputs, absent, rate);
        let errors = &mut self.errors.row_mut(0)[..rows * outputs];
        for row in 0..rows {
            errors[row * outputs] += rate;
        }
        // The true word is not noise, even if it was drawn.
        for output in (1..outputs).filter(|&output| self.words[output] == word) {
            (0..rows).for_each(|row| errors[row * outputs + output] = 0.0);
        }
        if let Some(row) = absent {
            errors[row * outputs..][..outputs].fill(0.0);
        }

        self.update_outputs(simd, inputs);
        self.update_inputs(inputs);
        self.take_next_noise();
    }

    /// Makes one `input` predict all of `words`, which share its noise words. Adds the input's step
    /// to `change`, and updates the context vectors unless they are frozen.
    #[inline(always)]
    pub(crate) fn predict_all<S: Simd>(
        &mut self,
        simd: S,
        input: &[f32],
        words: &[usize],
        rate: f32,
        change: &mut [f32],
    ) {
        let Some((&first, others)) = words.split_first() else { return };
        let end_of_noise = self.words.len();
        self.words[0] = first;
        self.words.extend_from_slice(others);
        self.score_as_noise(simd, input, None, rate);
        let errors = &mut self.errors.row_mut(0)[..self.words.len()];
        for (output, (error, word)) in errors.iter_mut().zip(&self.words).enumerate() {
            if (1..end_of_noise).contains(&output) {
                *error *= words.iter().filter(|&other| other != word).count() as f32;
            } else {
                *error += rate;
            }
        }
        self.update_outputs(simd, input);
        self.update_inputs(change);
        self.words.truncate(end_of_noise);
        self.take_next_noise();
    }

    #[inline(always)]
    fn update_outputs<S: Simd>(&mut self, simd: S, inputs: &[f32]) {
        if O::IS_FROZEN {
            return;
        }
        let width = self.context.rows().width();
        let outputs = self.words.len();
        let errors = Strided { values: self.errors.all(), row_stride: 1, term_stride: outputs };
        self.output_changes.reshape(outputs, width);
        short_product(errors, inputs, self.output_changes.span_mut(0..outputs), width);
        for output in 0..outputs {
            self.context.add(simd, self.words[output], self.output_changes.row(output));
            if output % 2 == 0 {
                self.prefetch_one();
            }
        }
    }

    #[inline(always)]
    fn update_inputs(&self, inputs: &mut [f32]) {
        let row_stride = self.words.len();
        let errors = Strided { values: self.errors.all(), row_stride, term_stride: 1 };
        add_short_product(errors, self.outputs.all(), inputs, self.outputs.width());
    }

    /// Fetches the words' context vectors, and sets each error to the rate times −σ(score).
    #[inline(always)]
    fn score_as_noise<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[f32],
        absent: Option<usize>,
        rate: f32,
    ) {
        let width = self.context.rows().width();
        let outputs = self.words.len();
        self.outputs.reshape(outputs, width);
        for (output, &word) in self.words.iter().enumerate() {
            self.context.read::<S>(word, self.outputs.row_mut(output));
        }

        self.draw_noise();

        let rows = inputs.len() / width;
        self.errors.reshape(1, padded(rows * outputs));
        let input = |row: usize| vectors::<S>(&inputs[row * width..][..width]);
        let mut present = (0..rows).filter(|&row| Some(row) != absent);
        while let Some(first) = present.next() {
            self.prefetch_one();
            let scores = self.errors.row_mut(0);
            match present.next() {
                Some(second) => {
                    score(
                        simd,
                        [input(first), input(second)],
                        [first, second],
                        &self.outputs,
                        scores,
                    );
                }
                None => score(simd, [input(first)], [first], &self.outputs, scores),
            }
        }
        for error in vectors_mut::<S>(self.errors.row_mut(0)) {
            *error = simd.mul_f32s(sigmoid(simd, *error), simd.splat_f32s(-rate));
        }
        self.prefetch_one();
    }

    #[inline(always)]
    fn draw_noise(&mut self) {
        self.prefetched = 0;
        for word in &mut self.next_noise {
            *word = self.noise.sample(&mut self.random);
        }
    }

    #[inline(always)]
    fn prefetch_one(&mut self) {
        if let Some(&word) = self.next_noise.get(self.prefetched) {
            self.context.prefetch(word);
            self.prefetched += 1;
        }
    }

    #[inline(always)]
    fn take_next_noise(&mut self) {
        for &word in &self.next_noise[self.prefetched..] {
            self.context.prefetch(word);
        }
        self.words[1..].copy_from_slice(&self.next_noise);
    }
}

/// Writes the inner products of `inputs` with all `outputs` into their `rows` of `scores`. Two
/// inputs by four outputs are enough sums to keep the multipliers busy.
#[inline(always)]
fn score<S: Simd, const INPUTS: usize>(
    simd: S,
    inputs: [&[S::f32s]; INPUTS],
    rows: [usize; INPUTS],
    outputs: &Rows,
    scores: &mut [f32],
) {
    let count = outputs.rows();
    let columns = inputs[0].len();
    assert!(inputs.iter().all(|input| input.len() == columns));
    let all = vectors::<S>(outputs.all());
    for first in (0..count).step_by(4) {
        // The last group repeats the last output.
        let place = |offset: usize| (first + offset).min(count - 1);
        let output = |offset| &all[place(offset) * columns..][..columns];
        let group = [output(0), output(1), output(2), output(3)];
        let mut sums = [[simd.splat_f32s(0.0); 4]; INPUTS];
        for at in 0..columns {
            for (sums, input) in sums.iter_mut().zip(inputs) {
                for (sum, output) in sums.iter_mut().zip(group) {
                    *sum = simd.mul_add_e_f32s(input[at], output[at], *sum);
                }
            }
        }
        for (row, sums) in rows.into_iter().zip(sums) {
            let scores = &mut scores[row * count..][..count];
            for (offset, sum) in sums.into_iter().enumerate() {
                scores[place(offset)] = simd.reduce_sum_f32s(sum);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::kernels::{WithSimd, dispatch};
    use compsem_tensor::{Random, Tensor, to_vec};

    use super::*;
    use crate::sampling::{Frozen, copied_rows, random_rows, unpadded};

    struct AgreesWithAutograd(u64);

    impl WithSimd for AgreesWithAutograd {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let mut random = Random::new(self.0);
            let width = padded(13);
            let mut context = random_rows(5, 13, 13, &mut random).unwrap();
            (0..5).for_each(|row| context.row_mut(row).iter_mut().for_each(|value| *value *= 20.0));
            let mut inputs = Rows::default();
            inputs.zero(3, width);
            (0..3)
                .for_each(|row| inputs.row_mut(row)[..13].copy_from_slice(&random.normal(13, 1.0)));
            let leaf = |values: &[f32]| {
                Tensor::from_slice(values).view([-1, width as i64]).detach().set_requires_grad(true)
            };
            let before = [leaf(inputs.all()), leaf(&unpadded(&mut context, 0..5, width))];

            // With five words, noise words repeat and hit the true one.
            let noise = noise(&[9, 7, 5, 3, 1]);
            let mut core = Core::new(Frozen(&context), &noise, 6, self.0);
            let input = leaf(inputs.row(0));
            let words = [2, 0, 2];
            let scores = before[1].detach().mv(&input.get(0));
            let term = |word: usize, sign: f64| (scores.get(word as i64) * sign).log_sigmoid();
            let likelihood = words.map(|word| {
                let noise = core.words[1..].iter().filter(|&&other| other != word);
                noise.fold(term(word, 1.0), |sum, &other| sum + term(other, -1.0))
            });
            Tensor::stack(&likelihood, 0).sum(None).backward();
            let mut change = vec![0.0; width];
            core.predict_all(simd, inputs.row(0), &words, 0.1, &mut change);
            assert!(Tensor::from_slice(&change).allclose(&(input.grad() * 0.1), 0.0, 1e-5, false));

            let mut core = Core::new(&context, &noise, 6, self.0);
            let negatives = core.words[1..].to_vec();
            core.step(simd, inputs.span_mut(0..3), Some(1), 2, 0.1);

            let scores =
                before[0].index_select(0, &Tensor::from_slice(&[0_i64, 2])).matmul(&before[1].tr());
            let terms = negatives
                .iter()
                .filter(|&&word| word != 2)
                .map(|&word| (-scores.select(1, word as i64)).log_sigmoid());
            terms
                .fold(scores.select(1, 2).log_sigmoid(), |sum, term| sum + term)
                .sum(None)
                .backward();
            for (before, after) in
                before.iter().zip([inputs.all().to_vec(), unpadded(&mut context, 0..5, width)])
            {
                let expected = to_vec(&(before + before.grad() * 0.1));
                assert!(
                    expected
                        .iter()
                        .zip(after)
                        .all(|(expected, found)| (expected - found).abs() < 1e-5)
                );
            }
        }
    }

    #[test]
    fn both_steps_follow_autograds_gradient() {
        (0..5).for_each(|seed| dispatch(AgreesWithAutograd(seed)));
    }

    struct PushesAsAutograd;

    impl WithSimd for PushesAsAutograd {
        type Output = ();

        fn with_simd<S: Simd>(self, simd: S) {
            let values = Random::new(1).normal(4 * 3, 1.0);
            let noise = noise(&[0, 0, 0, 1]);
            let mut context = copied_rows(&values, 3).unwrap();
            let mut rows = Rows::default();
            rows.zero(2, context.width());
            let [input, change] = rows.two_rows_mut(0, 1);
            input[..3].copy_from_slice(&[0.5, -1.0, 2.0]);
            let mut core = Core::new(&context, &noise, 2, 1);
            core.predict_all(simd, input, &[2, 0], 0.1, change);

            let leaf = Tensor::from_slice(&values).view([4, 3]).detach().set_requires_grad(true);
            let scores = leaf.mv(&Tensor::from_slice(&input[..3]));
            let noise_term = (-scores.get(3)).log_sigmoid() * 4.0;
            (scores.get(2).log_sigmoid() + scores.get(0).log_sigmoid() + noise_term).backward();
            let after = Tensor::from_slice(&unpadded(&mut context, 0..4, 3)).view([4, 3]);
            assert!(after.allclose(&(&leaf + leaf.grad() * 0.1), 0.0, 1e-5, false));
        }
    }

    #[test]
    fn one_input_moves_the_context_vectors_along_autograds_gradient() {
        dispatch(PushesAsAutograd);
    }

    #[test]
    fn noise_follows_counts_to_the_three_quarters() {
        let draws = noise(&[16, 1]).sample_iter(Xoshiro256PlusPlus::seed_from_u64(1)).take(90_000);
        assert!((9_500..10_500).contains(&draws.sum::<usize>()));
    }
}
