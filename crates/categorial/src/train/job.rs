//! Learning one functor from its occurrences, at each of some penalties or learning rates.

use std::sync::Arc;

use compsem_corpora::PhraseKind;
use compsem_embeddings::FrozenContexts;
use compsem_tensor::Random;
use compsem_tensor::kernels::Inputs;
use ndarray::Axis;
use rayon::prelude::*;

use super::descent::{Descent, Sampling};
use super::index::{GAP, Occurrence, runs};
use super::regression::{Examples, side_by_side};
use super::{Contexts, TrainConfig, Trainer, low_rank};
use crate::arrays::{Matrix, Vector, gaussian, stack};
use crate::corpus::scaled;
use crate::lexicon::Functor;
use crate::phrase::roles;
use crate::{Error, Form, Lexicon, require};

/// How many phrases a thread takes at a time.
const BATCH: usize = 256;
/// Tensor-based skip-gram starts from the identity plus noise of this deviation.
const NOISE: f32 = 0.001;
/// Tensor-based skip-gram's noise words for each true one. Its window is fixed, too (§5.1.1).
const NEGATIVES: usize = 5;
const LOW_RANK_STEPS: usize = 100;

pub(super) struct Job<'a> {
    pub(super) trainer: &'a Trainer,
    /// The word vectors, and the functors that have been learned so far.
    pub(super) lexicon: &'a Lexicon,
    pub(super) config: &'a TrainConfig,
    pub(super) kind: PhraseKind,
    pub(super) occurrences: &'a [Occurrence],
}

impl Job<'_> {
    /// One functor for each strength, or none at all if there is nothing to learn from.
    pub(super) fn run(&self, form: Form, strengths: &[f32]) -> Result<Vec<Arc<Functor>>, Error> {
        self.config.cancel.check()?;
        let count = self.occurrences.len();
        let (matrices, examples) = match (form, &self.trainer.contexts) {
            _ if count == 0 => return Ok(Vec::new()),
            (Form::Relational, _) => {
                let words: Vec<_> = self.occurrences.iter().map(|found| found.words).collect();
                (vec![self.vectors(&words, 1).t().dot(&self.vectors(&words, 2))], count)
            }
            (Form::Unit, &Contexts::Counted { window }) => (vec![self.counted(window)], count),
            (Form::Matrix, _) if self.lexicon.learner.is_skipgram() => {
                let matrices = strengths.iter().map(|&rate| self.skipgram(rate));
                (matrices.collect::<Result<_, _>>()?, count)
            }
            _ => {
                let Some((examples, inputs)) = self.examples()? else { return Ok(Vec::new()) };
                (self.regress(form, &examples, inputs, strengths)?, examples.occurrences)
            }
        };
        let is_bounded = matrices.iter().flatten().all(|value| value.abs() < 1e15);
        require(is_bounded, "training diverged: lower the learning rate")?;
        Ok(matrices.into_iter().map(|values| Arc::new(Functor { values, examples })).collect())
    }

    fn regress(
        &self,
        form: Form,
        examples: &Examples,
        inputs: [Matrix; 2],
        penalties: &[f32],
    ) -> Result<Vec<Matrix>, Error> {
        let sizes = [self.config.rank, LOW_RANK_STEPS];
        let low_rank =
            |&penalty| low_rank::fit(examples, &inputs, sizes, penalty, &mut self.random(0));
        match form {
            Form::Unit => Ok(vec![examples.targets.clone()]),
            Form::LowRank => Ok(penalties.iter().map(low_rank).collect()),
            Form::Pair => examples.fit(side_by_side(inputs), penalties),
            Form::Tensor if self.kind == PhraseKind::SubjectVerbObject => {
                penalties.iter().map(|&penalty| examples.multi_step(&inputs, penalty)).collect()
            }
            Form::Tensor => {
                let [head, inner] = inputs;
                examples.fit(Inputs::Kronecker(inner, head), penalties)
            }
            Form::Matrix | Form::Relational => {
                let [_, arguments] = inputs;
                examples.fit(Inputs::Plain(arguments), penalties)
            }
        }
    }

    /// The phrases that are common enough, with their two inputs: a functor and its argument, a
    /// subject and an object, or a head noun and its verb with the other noun.
    fn examples(&self) -> Result<Option<(Examples, [Matrix; 2])>, Error> {
        let usual =
            if self.kind.words() == 2 { 2 } else { scaled(2.0, self.trainer.index.tokens()) };
        let min_count = self.config.min_phrase_count.unwrap_or(usual);
        let phrases: Vec<_> =
            runs(self.occurrences, 3).filter(|run| run.len() >= min_count).collect();
        if phrases.is_empty() {
            return Ok(None);
        }
        let words: Vec<[u32; 3]> = phrases.iter().map(|run| run[0].words).collect();
        let [functors, firsts, seconds] = [0, 1, 2].map(|at| self.vectors(&words, at));
        let (sums, inputs) = match self.kind {
            PhraseKind::SubjectVerbObject => (functors + &firsts + &seconds, [firsts, seconds]),
            PhraseKind::SubjectRelative | PhraseKind::ObjectRelative => {
                let inner = words.iter().zip(seconds.rows()).map(|(words, argument)| {
                    let verb = self.lexicon.vectors.vocab().word_at(words[0] as usize);
                    self.lexicon.apply(roles(self.kind)[1], verb, argument)
                });
                let inner = stack(inner, firsts.ncols());
                (&firsts + &inner, [firsts, inner])
            }
            _ => (&functors + &firsts, [functors, firsts]),
        };

        // A phrase's vector is on the scale of one word, and a sum on that of all its words.
        let targets = if self.lexicon.learner.is_shrunk() {
            let scale = self.kind.words() as f32;
            self.phrase_vectors(&phrases, &sums / scale)? * scale - sums
        } else {
            self.phrase_vectors(&phrases, Matrix::zeros(sums.dim()))?
        };
        let weights = phrases.iter().map(|run| self.config.weighting.weight(run.len(), min_count));
        let occurrences = phrases.iter().map(|run| run.len()).sum();
        Ok(Some((Examples { words, weights: weights.collect(), targets, occurrences }, inputs)))
    }

    /// Learns each phrase's vector by two-step skip-gram, starting from its row of `vectors`.
    fn phrase_vectors(
        &self,
        phrases: &[&[Occurrence]],
        mut vectors: Matrix,
    ) -> Result<Matrix, Error> {
        let batches: Vec<_> =
            vectors.axis_chunks_iter_mut(Axis(0), BATCH).zip(phrases.chunks(BATCH)).collect();
        batches.into_par_iter().enumerate().try_for_each(|(batch, (mut vectors, phrases))| {
            let mut descent = self.descent(self.as_for_words(self.config.phrase_window)?, batch)?;
            for (mut vector, occurrences) in vectors.rows_mut().into_iter().zip(phrases) {
                let learned = descent.phrase_vector(occurrences, vector.view());
                vector.assign(&learned);
            }
            Ok::<_, Error>(())
        })?;
        Ok(vectors)
    }

    /// Learns the word's matrix by tensor-based skip-gram.
    fn skipgram(&self, rate: f32) -> Result<Matrix, Error> {
        let vectors = self.lexicon.vectors.matrix();
        let size = vectors.ncols();
        if !self.lexicon.learner.is_shrunk() {
            let window = self.config.window as u32;
            let sampling = Sampling { reaches: window..=window, negatives: NEGATIVES };
            let mut descent = self.descent(sampling, 0)?;
            let start = Matrix::eye(size) + gaussian(&mut descent.random, (size, size), NOISE);
            // With passes over the data, a matrix's distance from the identity would be its count.
            return Ok(descent.matrix(&start, &Vector::zeros(size), self.config.steps, rate));
        }
        // This starts at the mean of the two words. Adding the change to their sum, which is twice
        // as long, puts the functor halfway between addition and what was learned.
        let start = Matrix::eye(size) / 2.0;
        let offset = &vectors.row(self.occurrences[0].words[0] as usize) / 2.0;
        let steps = self.config.epochs * self.occurrences.len();
        let mut descent = self.descent(self.as_for_words(self.config.window)?, 0)?;
        Ok(descent.matrix(&start, &offset, steps, rate) - start)
    }

    /// The phrase's count vector: p(context | phrase) / p(context), over the commonest words.
    fn counted(&self, window: usize) -> Matrix {
        let vectors = &self.lexicon.vectors;
        let mut counts = Vector::zeros(vectors.dimensions());
        let mut sentence = Vec::new();
        for occurrence in self.occurrences {
            let head = self.trainer.index.surround(self.kind, occurrence, &mut sentence);
            let before = sentence[..head].iter().rev().filter(|&&word| word != GAP).take(window);
            let after = sentence[head..].iter().filter(|&&word| word != GAP).take(window);
            for &word in before.chain(after) {
                counts.get_mut(word as usize).into_iter().for_each(|count| *count += 1.0);
            }
        }
        let contexts = vectors.vocab().words().take(counts.len());
        let overall: Vector =
            contexts.map(|word| vectors.count(word).unwrap_or(1).max(1) as f32).collect();
        let scale = overall.sum() / counts.sum().max(1.0);
        (counts / overall * scale).insert_axis(Axis(0))
    }

    fn vectors(&self, words: &[[u32; 3]], at: usize) -> Matrix {
        let rows: Vec<usize> = words.iter().map(|words| words[at] as usize).collect();
        self.lexicon.vectors.matrix().select(Axis(0), &rows)
    }

    fn frozen_contexts(&self) -> Result<&FrozenContexts, Error> {
        let Contexts::Frozen(contexts) = &self.trainer.contexts else {
            let problem = "count vectors have only units and relational verbs";
            return Err(Error::Setting(problem.to_owned()));
        };
        Ok(contexts)
    }

    /// Skip-gram's own sampling: a window that is shrunk at random, and the words' number of negatives.
    fn as_for_words(&self, window: usize) -> Result<Sampling, Error> {
        Ok(Sampling { reaches: 1..=window as u32, negatives: self.frozen_contexts()?.negatives() })
    }

    fn descent(&self, sampling: Sampling, batch: usize) -> Result<Descent<'_>, Error> {
        self.config.cancel.check()?;
        Ok(Descent::new(self, self.frozen_contexts()?, sampling, self.random(batch)))
    }

    /// A generator of this functor's own, so that nothing depends on which others are learned.
    fn random(&self, batch: usize) -> Random {
        let word = u64::from(self.occurrences[0].words[0]);
        Random::with_stream(self.config.seed, word << 32 | (batch as u64) << 3 | self.kind as u64)
    }
}
