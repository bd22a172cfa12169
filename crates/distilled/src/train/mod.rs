//! Distillation: fitting a student to a teacher's vectors of some text.

mod loss;
mod optimiser;
mod polarity;
mod shard;
mod teacher;
mod text;

use compsem_corpora::Choice;
use compsem_tensor::kernels::{is_finite, scale};
use compsem_tensor::{CancelFlag, Progress, Random, check_range, require_memory};
use ndarray::ArrayView2;
use optimiser::Learner;
use rayon::prelude::*;
use serde::Serialize;
use shard::{Lesson, Material, Shard};
use teacher::Reduction;
pub use teacher::Teacher;
use text::Example;
pub use text::Text;

use crate::Error;
use crate::file::MAX_WIDTH;
use crate::model::{Distilled, Table};
use crate::network::kernels::{dot, normalise};
use crate::network::{Compose, LANES, MAX_PIECES, Network, Pass, Shape, Student};
use crate::pieces::{Pieces, WordCache};

/// One sentence in this many is not trained on, and measures the fit.
const HELD_OUT: usize = 100;
/// A piece of this probability starts with a weight of a half (Arora et al. 2017).
const SMOOTHING: f32 = 1e-3;
/// The share of the steps over which the rates rise. They then fall evenly to zero.
const WARM_UP: f64 = 0.03;
/// A thread takes no fewer examples than this, since each thread's gradient of the network must be added.
const SMALLEST_SHARD: usize = 32;
/// The numbers of examples, of statements and of other lessons in a step.
const BATCH: usize = 128;
const STATEMENTS: usize = 24;
const LESSONS: usize = 10;

/// The settings of distillation.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DistilConfig {
    /// How the student composes its pieces.
    pub compose: Compose,
    /// The length of a vector, which is a multiple of 16.
    pub dimensions: usize,
    /// The width of the network's states, which is a multiple of 32. A sum has none.
    pub width: usize,
    /// The number of passes over the text.
    pub epochs: usize,
    /// The seed. With the number of threads, it fixes the result.
    pub seed: u64,
    /// Stops the work with [`Error::Cancelled`] when it is set.
    #[serde(skip)]
    pub cancel: CancelFlag,
}

impl Default for DistilConfig {
    fn default() -> Self {
        Self {
            compose: Compose::Tree,
            dimensions: 256,
            width: 256,
            epochs: 8,
            seed: 1,
            cancel: CancelFlag::default(),
        }
    }
}

/// The part of the work that a [`Progress`] counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The teacher encodes the sentences and the pieces.
    Teacher,
    /// The student learns from examples, over all epochs.
    Student,
}

impl Stage {
    /// `teacher` or `student`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Teacher => "teacher",
            Self::Student => "student",
        }
    }
}

/// The mean cosine of the student's vectors with the teacher's reduced ones, on held-out sentences.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Fit {
    /// For the weighted sum of the teacher's vectors of the pieces, which training starts from.
    pub untrained: f64,
    /// After training.
    pub trained: f64,
    /// The number of held-out sentences.
    pub sentences: usize,
}

impl DistilConfig {
    /// Refuses a setting that is out of range. Training checks too.
    pub fn check(&self) -> Result<(), Error> {
        check_range("the dimensions", self.dimensions, LANES..=MAX_WIDTH)?;
        check_range("the width", self.width, 2 * LANES..=MAX_WIDTH)?;
        check_range("the epochs", self.epochs, 1..=10_000)?;
        if !self.dimensions.is_multiple_of(LANES) || !self.width.is_multiple_of(2 * LANES) {
            let problem = format!(
                "the dimensions must be a multiple of {LANES}, and the width of {}",
                2 * LANES
            );
            return Err(Error::Setting(problem));
        }
        Ok(())
    }

    /// Distils `teacher` on `text`, with the student on rayon's threads.
    pub fn train(
        &self,
        teacher: &Teacher,
        text: &Text,
        mut on_progress: impl FnMut(Stage, Progress),
    ) -> Result<(Distilled, Fit), Error> {
        self.check()?;
        let pieces = Pieces::new(teacher.tokeniser.clone())?;
        let texts = Vec::from_iter(text.sentences.words());
        let sentences = cut_all(&pieces, &texts)?;
        let known = (0..texts.len()).filter(|&sentence| !sentences[sentence].is_empty());
        let known = Vec::from_iter(known);
        if known.len() < HELD_OUT {
            return Err(Error::TooLittleText { found: known.len(), needed: HELD_OUT });
        }
        let held_out = Vec::from_iter(known.into_iter().step_by(HELD_OUT));
        let is_trained_on = |sentence: &usize| {
            !sentences[*sentence].is_empty() && held_out.binary_search(sentence).is_err()
        };
        let mut examples = text.examples.clone();
        examples.retain(|example| example.sentences().iter().all(is_trained_on));

        let (targets, rows) = self.consult(teacher, &pieces, &texts, &mut on_progress)?;
        let mut material =
            Material { sentences, targets, lessons: Vec::new(), statements: Vec::new() };
        if self.compose != Compose::Sum {
            material.lessons = cut_lessons(&pieces, &text.lessons)?;
            material.statements = self.cut_statements(teacher, &pieces, text)?;
        }
        let mut random = Random::new(self.seed);
        let shape = Shape {
            compose: self.compose,
            size: self.dimensions,
            state: self.width,
            hidden: self.width / 2,
        };
        let weights = inverse_frequencies(&material.sentences, pieces.count());
        let mut learner = Learner::new(rows, weights, Network::start(shape, &mut random));
        let untrained = mean_cosine(learner.student(), &material, &held_out);
        self.fit(&mut learner, &material, examples, &mut random, &mut on_progress)?;
        let trained = mean_cosine(learner.student(), &material, &held_out);

        let Learner { rows, weights, network, .. } = learner;
        if !(trained.is_finite() && is_finite(&rows) && is_finite(&weights)) {
            return Err(Error::Diverged);
        }
        let fit = Fit { untrained, trained, sentences: held_out.len() };
        Ok((Distilled::new(pieces, Table::InMemory(rows), weights, network), fit))
    }

    /// The sentences' targets, and the rows that the pieces start from.
    fn consult(
        &self,
        teacher: &Teacher,
        pieces: &Pieces,
        texts: &[&str],
        on_progress: &mut dyn FnMut(Stage, Progress),
    ) -> Result<(Vec<f32>, Vec<f32>), Error> {
        let names = Vec::from_iter((0..pieces.count() as u32).map(|piece| pieces.text(piece)));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let mut progress = Progress { done: 0, total: names.len() + texts.len() };
        let mut on_chunk = |count: usize, width: usize| {
            if progress.done == 0 {
                // A row also has Adam's two moments.
                let floats =
                    progress.total * (width + self.dimensions) + 2 * names.len() * self.dimensions;
                require_memory(floats * size_of::<f32>(), "the vectors of this text")?;
            }
            progress.done += count;
            on_progress(Stage::Teacher, progress);
            Ok(self.cancel.check()?)
        };
        let piece_vectors = teacher.encode(&names, &mut on_chunk)?;
        let sentence_vectors = teacher.encode(texts, &mut on_chunk)?;
        let width = piece_vectors.len() / names.len();
        let reduction = Reduction::new(&sentence_vectors, width, self.dimensions);
        let mut rows = reduction.apply(piece_vectors);
        scale(&mut rows, (self.dimensions as f32).sqrt());
        Ok((reduction.apply(sentence_vectors), rows))
    }

    /// The pieces of each statement and its denial, with the positive one first.
    fn cut_statements(
        &self,
        teacher: &Teacher,
        pieces: &Pieces,
        text: &Text,
    ) -> Result<Vec<[Vec<u32>; 2]>, Error> {
        if text.statements.is_empty() {
            return Ok(Vec::new());
        }
        let words = Vec::from_iter(text.adjectives.words.words());
        let framed = Vec::from_iter(words.iter().map(|word| polarity::FRAME.replace('_', word)));
        let framed = Vec::from_iter(framed.iter().map(String::as_str));
        let vectors = teacher.encode(&framed, &mut |_, _| Ok(self.cancel.check()?))?;
        let vectors = ArrayView2::from_shape((words.len(), vectors.len() / words.len()), &vectors);
        let is_whole = Vec::from_iter(cut_all(pieces, &words)?.iter().map(|word| word.len() == 1));
        let is_positive = polarity::polarities(
            &text.adjectives,
            vectors.expect("the rows are whole"),
            &is_whole,
        )?;

        let mut texts = Vec::new();
        for (adjective, [plain, negated]) in &text.statements {
            let ordered = if is_positive[*adjective] { [plain, negated] } else { [negated, plain] };
            texts.extend(ordered.map(String::as_str));
        }
        let mut statements = cut_all(pieces, &texts)?.as_chunks().0.to_vec();
        statements.retain(|pair: &[Vec<u32>; 2]| pair.iter().all(|sentence| !sentence.is_empty()));
        Ok(statements)
    }

    fn fit(
        &self,
        learner: &mut Learner,
        material: &Material,
        mut examples: Vec<Example>,
        random: &mut Random,
        on_progress: &mut dyn FnMut(Stage, Progress),
    ) -> Result<(), Error> {
        let has_lessons = !material.lessons.is_empty();
        let threads = rayon::current_num_threads().min(BATCH / SMALLEST_SHARD);
        let mut shards =
            Vec::from_iter((0..threads).map(|_| Shard::new(Random::new(random.seed()))));
        let mut progress = Progress { done: 0, total: self.epochs * examples.len() };
        for _ in 0..self.epochs {
            random.shuffle(&mut examples);
            for batch in examples.chunks(BATCH) {
                self.cancel.check()?;
                let parts = Vec::from_iter(batch.chunks(batch.len().div_ceil(threads)));
                let student = learner.student();
                let done =
                    (progress.done as f64 + batch.len() as f64 / 2.0) / progress.total as f64;
                let shards = &mut shards[..parts.len()];
                shards.par_iter_mut().zip(&parts).for_each(|(shard, examples)| {
                    shard.imitate(student, material, examples, STATEMENTS.div_ceil(threads));
                    if has_lessons {
                        shard.study(student, &material.lessons, LESSONS.div_ceil(threads));
                    }
                });
                let mut batches = Vec::from_iter(shards.iter().map(|shard| &shard.examples));
                batches.extend(shards.iter().map(|shard| &shard.lessons).filter(|_| has_lessons));
                // Rows would learn the lessons' words by heart, and the network would not learn the rule.
                let for_pieces = &batches[..parts.len()];
                learner.step(for_pieces, &batches, (done / WARM_UP).min(1.0 - done));
                progress.done += batch.len();
                on_progress(Stage::Student, progress);
            }
        }
        Ok(())
    }
}

/// Each text's pieces, up to as many as are composed together.
fn cut_all(pieces: &Pieces, texts: &[&str]) -> Result<Vec<Vec<u32>>, Error> {
    let mut cache = WordCache::default();
    let cut = |text: &&str| {
        let mut found = Vec::new();
        pieces.cut(text, &mut cache, &mut found)?;
        found.truncate(MAX_PIECES);
        Ok(found)
    };
    texts.iter().map(cut).collect()
}

/// The lessons in which every sentence has a known piece.
fn cut_lessons(pieces: &Pieces, lessons: &[Choice]) -> Result<Vec<Lesson>, Error> {
    let texts = Vec::from_iter(lessons.iter().flat_map(Choice::sentences));
    let mut sentences = cut_all(pieces, &texts)?.into_iter();
    let cut = |choice: &Choice| Lesson {
        sentences: sentences.by_ref().take(1 + choice.options.len()).collect(),
        answer: choice.answer,
    };
    let mut lessons: Vec<Lesson> = lessons.iter().map(cut).collect();
    lessons.retain(|lesson| lesson.sentences.iter().all(|sentence| !sentence.is_empty()));
    Ok(lessons)
}

/// a / (a + p) for each piece of probability p.
fn inverse_frequencies(sentences: &[Vec<u32>], pieces: usize) -> Vec<f32> {
    let mut counts = vec![0_usize; pieces];
    sentences.iter().flatten().for_each(|&piece| counts[piece as usize] += 1);
    let total = counts.iter().sum::<usize>() as f32;
    counts.iter().map(|&count| SMOOTHING / (SMOOTHING + count as f32 / total)).collect()
}

fn mean_cosine(student: Student, material: &Material, sentences: &[usize]) -> f64 {
    let size = student.network.shape.size;
    let mut pass = Pass::default();
    let mut total = 0.0;
    for batch in sentences.chunks(BATCH) {
        pass.read(student, batch.iter().map(|&sentence| material.sentences[sentence].as_slice()));
        pass.compose(student, None);
        for (row, sentence) in batch.iter().enumerate() {
            normalise(pass.vectors.row_mut(row));
            total +=
                f64::from(dot(pass.vectors.row(row), &material.targets[sentence * size..][..size]));
        }
    }
    total / sentences.len() as f64
}
