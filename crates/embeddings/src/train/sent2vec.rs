//! Sent2Vec (Pagliardini, Gupta and Jaggi 2018): the mean of a sentence's other words and bigrams
//! predicts each word.

use compsem_tensor::Random;
use compsem_tensor::kernels::{Rows, SharedRows, Simd, WithSimd, add, dispatch, scale, subtract};
use rand::RngExt;

use super::{Job, each_chunk};
use crate::error::Error;
use crate::model::{Extension, WordVectors, bigram_bucket, hash};
use crate::sampling::{Core, random_rows, unpadded, zero_rows};

/// A longer sentence is cut: the mean of a whole text would say nothing about any one word.
const LONGEST: usize = 100;
/// The number of words in each sentence whose bigrams are dropped, which is the paper's K.
const DROPPED: usize = 2;

pub(super) fn train(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, dimensions) = job.shape();
    let mut random = Random::new(config.seed);
    let hashes: Vec<u32> = job.vocab.words().map(hash).collect();
    let mut inputs = random_rows(words + config.buckets, dimensions, dimensions, &mut random)?;
    let mut context = zero_rows(words, dimensions)?;

    each_chunk(job, &mut random, |chunk| {
        let mut bag = Bag::new(chunk.core(&context), &inputs);
        chunk.read(|sentence, place| {
            for sentence in sentence.chunks(LONGEST).filter(|sentence| sentence.len() > 1) {
                let random = &mut bag.core.random;
                let dropped =
                    [(); DROPPED].map(|()| random.random_range(0..sentence.len() as u32) as usize);
                let bigram = |at: usize| {
                    let pair = [at, at + 1].map(|at| hashes[sentence[at] as usize]);
                    let is_kept = !dropped.contains(&at) && !dropped.contains(&(at + 1));
                    is_kept.then(|| words + bigram_bucket(pair, config.buckets))
                };
                bag.features.clear();
                for (at, &word) in sentence.iter().enumerate() {
                    bag.features.extend(at.checked_sub(1).map(bigram));
                    bag.features.push(Some(word as usize));
                }
                dispatch(Sentence { bag: &mut bag, keep: chunk.keep, rate: place.rate });
            }
        })
    })?;

    let buckets = unpadded(&mut inputs, words..words + config.buckets, dimensions);
    let vectors = job.vectors(job.word_rows(&mut inputs), Some(job.word_rows(&mut context)));
    Ok(vectors.extended(Extension::Bigrams { buckets: config.buckets }, buckets))
}

struct Bag<'a> {
    core: Core<'a, &'a SharedRows>,
    inputs: &'a SharedRows,
    /// Rows of `inputs`: a word at each even place, and between two words their bigram.
    features: Vec<Option<usize>>,
    vectors: Rows,
    /// For each feature, minus the changes from the predictions that it was left out of.
    missed: Rows,
    /// The sum of all features, the sum of all changes, and two rows to work in.
    sums: Rows,
    scratch: Rows,
}

impl<'a> Bag<'a> {
    fn new(core: Core<'a, &'a SharedRows>, inputs: &'a SharedRows) -> Self {
        let [vectors, missed, sums, scratch]: [Rows; 4] = Default::default();
        Self { core, inputs, features: Vec::new(), vectors, missed, sums, scratch }
    }
}

struct Sentence<'a, 'b> {
    bag: &'a mut Bag<'b>,
    keep: &'a [f32],
    rate: f32,
}

/// A context is the whole sum less three rows, so a sentence takes time linear in its length.
impl WithSimd for Sentence<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Bag { core, inputs, features, vectors, missed, sums, scratch } = self.bag;
        let present = || features.iter().enumerate().filter_map(|(at, row)| Some((at, (*row)?)));
        present().for_each(|(_, row)| inputs.prefetch(row));
        vectors.reshape(features.len(), inputs.width());
        missed.zero(features.len(), inputs.width());
        sums.zero(2, inputs.width());
        scratch.reshape(2, inputs.width());
        let [total, learned] = sums.two_rows_mut(0, 1);
        let [mean, change] = scratch.two_rows_mut(0, 1);
        for (at, row) in present() {
            inputs.read::<S>(row, vectors.row_mut(at));
            add(total, vectors.row(at));
        }

        let count = present().count();
        for (at, word) in present().filter(|(at, _)| at.is_multiple_of(2)) {
            if core.random.random::<f32>() >= self.keep[word] {
                continue;
            }
            let touching = (at.saturating_sub(1)..features.len().min(at + 2))
                .filter(|&at| features[at].is_some());
            let share = ((count - touching.clone().count()) as f32).recip();
            mean.copy_from_slice(total);
            for at in touching.clone() {
                subtract(mean, vectors.row(at));
            }
            scale(mean, share);
            change.copy_from_slice(mean);
            core.step(simd, change, None, word, self.rate);
            subtract(change, mean);
            scale(change, share);
            add(learned, change);
            for at in touching {
                subtract(missed.row_mut(at), change);
            }
        }
        for (at, row) in present() {
            add(missed.row_mut(at), learned);
            inputs.add(simd, row, missed.row(at));
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::{Tensor, to_vec};

    use super::*;
    use crate::sampling::{copied_rows, noise};

    #[test]
    fn features_follow_autograds_gradient() {
        let mut random = Random::new(1);
        let before = random.normal(6 * 3, 1.0);
        let outputs = random.normal(4 * 3, 1.0);
        let (mut inputs, context) =
            (copied_rows(&before, 3).unwrap(), copied_rows(&outputs, 3).unwrap());
        // Word 3 is the only noise. The rate is so small that its row hardly moves.
        let noise = noise(&[0, 0, 0, 1]);
        let rate = 1e-3;
        let core = Core::new(&context, &noise, 1, 1);
        let mut bag = Bag::new(core, &inputs);
        bag.features = vec![Some(0), Some(5), Some(1), None, Some(2)];
        dispatch(Sentence { bag: &mut bag, keep: &[1.0; 4], rate });

        let leaf = Tensor::from_slice(&before).view([6, 3]).detach().set_requires_grad(true);
        for (word, others) in [(0, &[1_i64, 2][..]), (1, &[0, 2]), (2, &[0, 5, 1])] {
            let mean = leaf.index_select(0, &Tensor::from_slice(others)).mean_dim(0, false, None);
            let scores = Tensor::from_slice(&outputs).view([4, 3]).mv(&mean);
            (scores.get(word).log_sigmoid() + (-scores.get(3)).log_sigmoid()).backward();
        }
        let after = unpadded(&mut inputs, 0..6, 3);
        for (at, gradient) in to_vec(&leaf.grad()).into_iter().enumerate() {
            assert!(((after[at] - before[at]) / rate - gradient).abs() < 5e-3);
        }
    }
}
