//! One thread's part of a training step.

use compsem_tensor::Random;
use compsem_tensor::kernels::Rows;

use super::loss::{self, Goals};
use super::text::Example;
use crate::network::kernels::dot;
use crate::network::{Compose, Gradient, Pass, Student};

pub(super) struct Lesson {
    /// The pieces of the text, and then of each option.
    pub(super) sentences: Vec<Vec<u32>>,
    /// The place of the answer among the options.
    pub(super) answer: usize,
}

/// The text as the student reads it.
pub(super) struct Material {
    pub(super) sentences: Vec<Vec<u32>>,
    /// `[sentences, size]`.
    pub(super) targets: Vec<f32>,
    pub(super) lessons: Vec<Lesson>,
    /// A positive statement, and a negative one.
    pub(super) statements: Vec<[Vec<u32>; 2]>,
}

/// A batch's pass, with its gradient.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) pass: Pass,
    pub(super) gradient: Gradient,
}

pub(super) struct Shard {
    pub(super) examples: Batch,
    pub(super) lessons: Batch,
    random: Random,
}

impl Shard {
    pub(super) fn new(random: Random) -> Self {
        Self { examples: Batch::default(), lessons: Batch::default(), random }
    }

    /// Computes the gradient of `examples`, and of this many `statements` at random.
    pub(super) fn imitate(
        &mut self,
        student: Student,
        material: &Material,
        examples: &[Example],
        statements: usize,
    ) {
        let size = student.network.shape.size;
        let mut sentences: Vec<&[u32]> = Vec::new();
        let mut goals = Goals::default();
        for example in examples {
            if let Example::Pair(_, label) = example {
                goals.pairs.push(([sentences.len(), sentences.len() + 1], *label));
            }
            for &sentence in example.sentences() {
                sentences.push(&material.sentences[sentence]);
                goals.targets.extend(&material.targets[sentence * size..][..size]);
            }
        }
        for _ in 0..statements.min(material.statements.len()) {
            let statement = &material.statements[self.random.below(material.statements.len())];
            goals.polarities.push([sentences.len(), sentences.len() + 1]);
            sentences.extend(statement.iter().map(Vec::as_slice));
        }
        self.examples.differentiate(student, &sentences, &goals, &mut self.random);
    }

    /// Computes the gradient of `count` of the `lessons`, at random.
    pub(super) fn study(&mut self, student: Student, lessons: &[Lesson], count: usize) {
        let mut sentences: Vec<&[u32]> = Vec::new();
        let mut goals = Goals::default();
        for _ in 0..count {
            let lesson = &lessons[self.random.below(lessons.len())];
            let rows = sentences.len()..sentences.len() + lesson.sentences.len();
            goals.lessons.push((rows, lesson.answer));
            sentences.extend(lesson.sentences.iter().map(Vec::as_slice));
        }
        self.lessons.differentiate(student, &sentences, &goals, &mut self.random);
    }
}

impl Batch {
    fn differentiate(
        &mut self,
        student: Student,
        sentences: &[&[u32]],
        goals: &Goals,
        random: &mut Random,
    ) {
        let Self { pass, gradient } = self;
        pass.read(student, sentences.iter().copied());
        pass.compose(student, None);
        let mut slopes = loss::gradient(goals, &pass.vectors);
        let mut regrets = Vec::new();
        if student.network.shape.compose == Compose::Tree {
            // The best tree is the baseline of a drawn one (Rennie et al. 2017).
            let best_vectors = std::mem::take(&mut pass.vectors);
            pass.compose(student, Some(random));
            let best_slopes = std::mem::replace(&mut slopes, loss::gradient(goals, &pass.vectors));
            regrets = changes_in_loss([&best_vectors, &pass.vectors], [&best_slopes, &slopes]);
        }
        gradient.compute(student, pass, &slopes, &regrets);
    }
}

/// Each sentence's part in the change of the loss from the first vectors to the second, by the
/// trapezoid rule. The loss ties sentences together, so none has a loss of its own.
fn changes_in_loss([from, to]: [&Rows; 2], slopes: [&Rows; 2]) -> Vec<f32> {
    let along = |row, slopes: &Rows| {
        dot(slopes.row(row), to.row(row)) - dot(slopes.row(row), from.row(row))
    };
    (0..from.rows()).map(|row| along(row, slopes[0]).midpoint(along(row, slopes[1]))).collect()
}
