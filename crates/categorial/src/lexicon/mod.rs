//! Word vectors, and the functors that were learned over them.

mod file;
mod function_words;
mod neighbours;
mod parse;
mod readings;
mod roles;

use std::collections::BTreeMap;
use std::sync::Arc;

use compsem_corpora::PhraseKind;
use compsem_embeddings::WordVectors;
use ndarray::{ArrayView1, ArrayView2};
use neighbours::Neighbours;
pub(crate) use parse::Tag;
pub(crate) use readings::{Reading, Readings};
use serde::{Deserialize, Serialize};

use crate::Learner;
use crate::arrays::{Matrix, Vector, times};
use crate::spelling::spellings;

/// What is learned for a kind of phrase. With vectors of length d, each is stored as a matrix
/// that multiplies a row vector from the right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// `[d, d]`, for each functor of a two-word phrase.
    Matrix,
    /// `[2d, d]`, one for all phrases of a kind: Guevara's two matrices, or FPLF's.
    Pair,
    /// `[d², d]`: RPTensor for a kind of relative clause, or a verb's by multi-step regression.
    Tensor,
    /// `[3 × rank, d]`: a verb's subject, object and sentence factors.
    LowRank,
    /// `[d, d]`: a verb's sum of subject ⊗ object.
    Relational,
    /// `[1, d]`: a whole phrase's own vector.
    Unit,
}

impl Form {
    /// The form's name, such as `low-rank`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Matrix => "matrix",
            Self::Pair => "pair",
            Self::Tensor => "tensor",
            Self::LowRank => "low-rank",
            Self::Relational => "relational",
            Self::Unit => "unit",
        }
    }

    pub(crate) fn rows(self, dimensions: usize, rank: usize) -> usize {
        match self {
            Self::Matrix | Self::Relational => dimensions,
            Self::Pair => 2 * dimensions,
            Self::Tensor => dimensions * dimensions,
            Self::LowRank => 3 * rank,
            Self::Unit => 1,
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Functor {
    /// The functor's numbers. A shrunk learner's give only what is added to the sum of the words.
    pub(crate) values: Matrix,
    /// How many occurrences the functor was learned from.
    pub(crate) examples: usize,
}

/// The functors of one form for one kind of phrase, by word. One for all words has the name "".
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct FunctorSet {
    pub(crate) functors: BTreeMap<String, Arc<Functor>>,
    /// The penalty or the learning rate.
    pub(crate) strength: Option<f32>,
}

/// What a [`Lexicon`] holds of one form for one kind of phrase.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Holding {
    /// The functors' form.
    pub form: Form,
    /// The kind of phrase that the functors compose.
    pub kind: PhraseKind,
    /// How many functors there are.
    pub functors: usize,
    /// How many occurrences the functors were learned from.
    pub examples: usize,
    /// The penalty or the learning rate that the functors were learned with.
    pub strength: Option<f32>,
}

/// Word vectors with functors. A clone shares both.
#[derive(Debug, Clone)]
pub struct Lexicon {
    pub(crate) vectors: Arc<WordVectors>,
    pub(crate) readings: Arc<Readings>,
    pub(crate) learner: Learner,
    pub(crate) functor_sets: BTreeMap<(Form, PhraseKind), FunctorSet>,
    neighbours: Arc<Neighbours>,
}

impl Lexicon {
    pub(crate) fn new(vectors: WordVectors, readings: Arc<Readings>, learner: Learner) -> Self {
        let vectors = Arc::new(vectors);
        Self {
            vectors,
            readings,
            learner,
            functor_sets: BTreeMap::new(),
            neighbours: Arc::default(),
        }
    }

    /// A lexicon with other vectors for the same words, and no functors.
    pub fn with_vectors(&self, vectors: WordVectors) -> Self {
        Self::new(vectors, self.readings.clone(), self.learner)
    }

    /// The same words with no functors, which therefore composes by addition.
    pub fn without_functors(self) -> Self {
        Self { functor_sets: BTreeMap::new(), ..self }
    }

    /// The word vectors.
    pub fn vectors(&self) -> &WordVectors {
        &self.vectors
    }

    /// The vector of a lemma or of a written form, such as `eat` or `Eats`, if it has one.
    pub fn vector(&self, word: &str) -> Option<ArrayView1<'_, f32>> {
        Some(self.vectors.matrix().index_axis_move(ndarray::Axis(0), self.row(word)?))
    }

    /// The `[d, d]` matrix that a word applies to its argument in a two-word phrase of this kind,
    /// if one was learned. The phrase's vector is `argument.dot(&matrix)`, plus the vectors of both
    /// words if the learner [is shrunk](Learner::is_shrunk).
    pub fn matrix(&self, kind: PhraseKind, word: &str) -> Option<ArrayView2<'_, f32>> {
        Some(self.functor(Form::Matrix, kind, self.lemma(word))?.values.view())
    }

    /// How the functors were learned.
    pub fn learner(&self) -> Learner {
        self.learner
    }

    /// A summary of the functors of each form and kind.
    pub fn holdings(&self) -> Vec<Holding> {
        let holding = |(&(form, kind), set): (&(Form, PhraseKind), &FunctorSet)| Holding {
            form,
            kind,
            functors: set.functors.len(),
            examples: set.functors.values().map(|functor| functor.examples).sum(),
            strength: set.strength,
        };
        self.functor_sets.iter().map(holding).collect()
    }

    /// The row of a lemma or, failing that, of the commonest lemma of a written form.
    pub(crate) fn row(&self, word: &str) -> Option<usize> {
        let respelt = || spellings(word).iter().find_map(|spelling| self.row_as_spelt(spelling));
        self.row_as_spelt(word).or_else(respelt)
    }

    fn row_as_spelt(&self, word: &str) -> Option<usize> {
        let lemmas = self.readings.of(word).iter().map(|reading| reading.1.as_str());
        let id = [word].into_iter().chain(lemmas).find_map(|lemma| self.vectors.vocab().id(lemma));
        Some(id?.index())
    }

    /// The word as the vocabulary has it, or else as it is.
    pub(crate) fn lemma<'a>(&'a self, word: &'a str) -> &'a str {
        self.row(word).map_or(word, |row| self.vectors.vocab().word_at(row))
    }

    pub(crate) fn vector_or_zeros(&self, word: &str) -> Vector {
        self.vector(word)
            .map_or_else(|| Vector::zeros(self.vectors.dimensions()), |row| row.to_owned())
    }

    pub(crate) fn functor(&self, form: Form, kind: PhraseKind, name: &str) -> Option<&Functor> {
        self.functor_sets.get(&(form, kind))?.functors.get(name).map(Arc::as_ref)
    }

    /// Whether a word's and its argument's vectors are added to the product with the word's matrix.
    /// They are for a shrunk learner, and where there is no matrix: that is the back-off rule.
    pub(crate) fn adds_vectors(&self, kind: PhraseKind, word: &str) -> bool {
        self.learner.is_shrunk() || self.matrix(kind, word).is_none()
    }

    /// The vector of a two-word phrase, from its functor and its argument's vector.
    pub(crate) fn apply(&self, kind: PhraseKind, word: &str, argument: ArrayView1<f32>) -> Vector {
        let sum = || self.vector_or_zeros(word) + argument;
        match self.matrix(kind, word) {
            Some(matrix) if self.learner.is_shrunk() => sum() + times(argument, matrix),
            Some(matrix) => times(argument, matrix),
            None => sum(),
        }
    }
}
