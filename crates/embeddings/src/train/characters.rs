//! Li, Drozd, Liu and Du (2018): a network reads a word's letters, and its output takes the word's
//! place in skip-gram.
//!
//! A pass of the network for every token would take hours. So plain skip-gram learns the context
//! vectors first, and then each pass for a word serves many of that word's contexts.

use compsem_tensor::Random;
use compsem_tensor::kernels::{Rows, Simd, WithSimd, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{Job, words};
use crate::dense::{Adam, Matrix, flat, zeros_like};
use crate::error::Error;
use crate::model::{Extension, Floats, Network, Reader, WordVectors};
use crate::sampling::{Core, Frozen, FrozenContexts, subsample};

/// The number of context words that are sampled for each word.
const SAMPLE: usize = 256;
/// The number of groups of contexts that a word predicts at each visit.
const GROUPS: usize = 4;
/// The number of contexts in a group, which share their noise words.
const GROUP: usize = 8;
/// The number of words in a batch, all of one length.
const BATCH: usize = 24;
/// The number of batches in a step of Adam.
const BATCHES: usize = 4;
/// In each epoch, a word of count c is visited this number times √(c / 10).
const VISITS: f64 = 2.0;
const RATE: f32 = 0.005;
/// The share of the work that the first stage, skip-gram, takes.
const FIRST_STAGE: f64 = 0.4;

pub(super) fn train(job: &Job, reader: Reader) -> Result<WordVectors, Error> {
    let config = job.config;
    let on_share = &|share| (job.on_share)(FIRST_STAGE * share);
    let mut vectors = words::skip_gram(&Job { on_share, ..job.clone() })?;
    let frozen = FrozenContexts::new(&vectors, config.negatives, config.sample)?;
    let mut random = Random::new(config.seed);
    let contexts = sample_contexts(job, &frozen.keep)?;
    let network = Network::new(reader, &job.vocab);
    let spellings: Vec<_> = job.vocab.words().map(|word| network.spell(word)).collect();
    let spell = |words: &[usize]| Vec::from_iter(words.iter().map(|&word| &spellings[word][..]));
    let same_length = |&a: &usize, &b: &usize| spellings[a].len() == spellings[b].len();
    let mut weights = network.first_weights(config.dimensions, &mut random);
    let mut adam = Adam::new(&weights);

    let repeats = |word: usize| (VISITS * (job.counts[word] as f64 / 10.0).sqrt()).ceil() as usize;
    let trainable = (0..contexts.len()).filter(|&word| !contexts[word].is_empty());
    let mut visits: Vec<_> =
        trainable.flat_map(|word| std::iter::repeat_n(word, repeats(word))).collect();
    let epochs = config.epochs_for(job.tokens());
    for epoch in 0..epochs {
        random.shuffle(&mut visits);
        visits.sort_by_key(|&word| spellings[word].len());
        let batches = visits.chunk_by(same_length).flat_map(|words| words.chunks(BATCH));
        let mut batches: Vec<_> = batches.map(|words| (words, random.seed())).collect();
        random.shuffle(&mut batches);
        for (step, together) in batches.chunks(BATCHES).enumerate() {
            let share =
                (epoch as f64 + (step * BATCHES) as f64 / batches.len() as f64) / epochs as f64;
            job.report(FIRST_STAGE + (1.0 - FIRST_STAGE) * share)?;
            let views: Vec<_> = weights.iter().map(|matrix| matrix.view()).collect();
            let gradient = |&(words, seed): &(&[usize], u64)| {
                let pass = network.read(&views, &spell(words));
                let mut total = zeros_like(&weights);
                let core = frozen.core(seed);
                let contexts = words.iter().map(|&word| &contexts[word][..]).collect();
                let gradients =
                    dispatch(VectorGradients { core, vectors: &pass.vectors, contexts });
                pass.backward(&views, &gradients, &mut total);
                total
            };
            let mut gradients: Vec<_> = together.par_iter().map(gradient).collect();
            let mut total = gradients.pop().expect("there is a batch");
            gradients
                .iter()
                .for_each(|one| total.iter_mut().zip(one).for_each(|(sum, term)| *sum += term));
            adam.step(&mut weights, &total, RATE * (1.0 - share) as f32);
        }
    }

    let weights: Vec<f32> = weights.iter().flat_map(flat).copied().collect();
    let vector = |word: usize| network.vector(&weights, config.dimensions, job.vocab.word_at(word));
    vectors.values =
        Floats::Owned((0..contexts.len()).into_par_iter().flat_map_iter(vector).collect());
    Ok(vectors.extended(Extension::Characters(network), weights))
}

/// For each word, a uniform sample of the words that skip-gram would have it predict.
fn sample_contexts(job: &Job, keep: &[f32]) -> Result<Vec<Vec<u32>>, Error> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(job.config.seed);
    let (mut samples, mut seen) = (vec![Vec::new(); keep.len()], vec![0_u64; keep.len()]);
    for &chunk in job.chunks {
        job.read(chunk, |words, _| {
            subsample(words, keep, &mut random);
            for (centre, &word) in words.iter().enumerate() {
                let reach = random.random_range(1..=job.config.window as u32) as usize;
                let window = centre.saturating_sub(reach)..words.len().min(centre + reach + 1);
                let (sample, seen) = (&mut samples[word as usize], &mut seen[word as usize]);
                for other in window.filter(|&at| at != centre).map(|at| words[at]) {
                    *seen += 1;
                    if sample.len() < SAMPLE {
                        sample.push(other);
                    } else if let Some(old) = sample.get_mut(random.random_range(0..*seen) as usize)
                    {
                        *old = other;
                    }
                }
            }
        })?;
    }
    Ok(samples)
}

/// The gradient of skip-gram's loss at each of some vectors.
struct VectorGradients<'a> {
    core: Core<'a, Frozen<'a>>,
    vectors: &'a Matrix,
    contexts: Vec<&'a [u32]>,
}

impl WithSimd for VectorGradients<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Matrix {
        let dimensions = self.vectors.ncols();
        let mut gradients = Vec::new();
        let mut rows = Rows::default();
        for (vector, contexts) in flat(self.vectors).chunks(dimensions).zip(self.contexts) {
            rows.zero(2, self.core.context.0.width());
            let [input, gradient] = rows.two_rows_mut(0, 1);
            input[..dimensions].copy_from_slice(vector);
            for _ in 0..GROUPS {
                let draw = |()| {
                    contexts[self.core.random.random_range(0..contexts.len() as u32) as usize]
                        as usize
                };
                let words = [(); GROUP].map(draw);
                self.core.predict_all(simd, input, &words, -1.0, gradient);
            }
            gradients.extend(&gradient[..dimensions]);
        }
        Matrix::from_shape_vec(self.vectors.dim(), gradients)
            .expect("there is a row for each vector")
    }
}
