//! A table of word vectors.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use compsem_corpora::{Tokeniser, Vocab};
use compsem_tensor::kernels::{Mapped, mean};
use ndarray::{Array2, ArrayView2};

use super::spelling::OtherSpellings;
use super::{Extension, Ngrams};

/// The longest vector allowed: far above any real model's, and low enough that a damaged header
/// allocates little.
pub(crate) const MAX_DIMENSIONS: usize = 50_000;

/// A row-major matrix, in memory or in a file.
#[derive(Debug, Clone)]
pub(crate) enum Floats {
    Owned(Vec<f32>),
    Mapped(Arc<Mapped>, Range<usize>),
}

impl Deref for Floats {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        match self {
            Self::Owned(values) => values,
            Self::Mapped(file, bytes) => bytemuck::cast_slice(&file[bytes.clone()]),
        }
    }
}

/// One vector for each word of a vocabulary, with whatever else training or the file provided.
#[derive(Debug, Clone)]
pub struct WordVectors {
    pub(crate) vocab: Vocab,
    pub(crate) dimensions: usize,
    /// `[words, dimensions]`, as is `context`.
    pub(crate) values: Floats,
    pub(crate) context: Option<Floats>,
    pub(crate) counts: Option<Vec<u64>>,
    /// `[buckets, dimensions]`.
    pub(crate) subwords: Option<(Ngrams, Floats)>,
    pub(crate) extension: Option<(Extension, Floats)>,
    pub(crate) paragraphs: Option<Array2<f32>>,
    /// The mean of all the file's vectors, if loading left some of its words out.
    pub(crate) mean_of_file: Option<Vec<f32>>,
    pub(crate) tokeniser: Tokeniser,
    /// An index of other spellings, built when a word is first not found.
    pub(crate) other_spellings: OnceLock<OtherSpellings>,
}

impl WordVectors {
    pub(crate) fn new(vocab: Vocab, dimensions: usize, values: Floats) -> Self {
        Self {
            vocab,
            dimensions,
            values,
            context: None,
            counts: None,
            subwords: None,
            extension: None,
            paragraphs: None,
            mean_of_file: None,
            tokeniser: Tokeniser::Current,
            other_spellings: OnceLock::new(),
        }
    }

    pub(crate) fn extended(self, extension: Extension, weights: Vec<f32>) -> Self {
        Self { extension: Some((extension, Floats::Owned(weights))), ..self }
    }

    /// Whether the model is more than its words, context vectors and n-grams. Only
    /// [`Format::Native`](crate::Format) keeps the rest.
    pub fn is_extended(&self) -> bool {
        self.extension.is_some()
    }

    /// Whether [`get`](Self::get) can make a vector for an unknown word from its parts.
    pub fn has_subwords(&self) -> bool {
        self.subwords.is_some()
            || matches!(self.extension, Some((Extension::Kanji(_) | Extension::Characters(_), _)))
    }

    /// Whether this is a model of paragraph vectors, which infers the vector of a new text.
    pub fn infers_paragraphs(&self) -> bool {
        matches!(self.extension, Some((Extension::Paragraphs(_), _)))
    }

    /// The vectors of the corpus's paragraphs, in its order. Only a model of paragraph vectors that
    /// has just been trained has them, since they are not saved.
    pub fn paragraphs(&self) -> Option<ArrayView2<'_, f32>> {
        self.paragraphs.as_ref().map(|matrix| matrix.view())
    }

    /// Gives each word one row of `matrix`. `None` if their numbers differ, or the rows are empty.
    pub fn from_matrix(vocab: Vocab, matrix: ArrayView2<f32>) -> Option<Self> {
        (matrix.nrows() == vocab.len() && matrix.ncols() > 0).then(|| {
            Self::new(vocab, matrix.ncols(), Floats::Owned(matrix.iter().copied().collect()))
        })
    }

    /// The vectors as `[words, dimensions]`.
    pub fn matrix(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.vocab.len(), self.dimensions), &self.values)
            .expect("there is a row for each word")
    }

    /// Adds context vectors and counts, as if they came from training. It panics unless `context`
    /// has the shape of [`matrix`](Self::matrix) and each word has a count.
    pub fn with_contexts(self, context: ArrayView2<f32>, counts: Vec<u64>) -> Self {
        assert!(context.dim() == self.matrix().dim() && counts.len() == self.vocab.len());
        let context = Some(Floats::Owned(context.iter().copied().collect()));
        Self { context, counts: Some(counts), ..self }
    }

    /// The words. Trainers put the commonest first.
    pub fn vocab(&self) -> &Vocab {
        &self.vocab
    }

    /// How the corpus was cut into words. Only a `.vectors` file records it, and any other file
    /// is taken to suit the current tokeniser.
    pub fn tokeniser(&self) -> Tokeniser {
        self.tokeniser
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vector of a word in the vocabulary or, in a model of subwords, one that is made from an
    /// unknown word's n-grams, letters or kanji.
    pub fn get(&self, word: &str) -> Option<Cow<'_, [f32]>> {
        if let Some(id) = self.vocab.id(word) {
            return Some(self.row(&self.values, id.index()).into());
        }
        let (rows, buckets) = match (&self.subwords, &self.extension) {
            (Some((ngrams, buckets)), _) => (ngrams.of(word), buckets),
            (_, Some((Extension::Kanji(pieces), weights))) => (pieces.of(word), weights),
            (_, Some((Extension::Characters(network), weights))) => {
                return Some(network.vector(weights, self.dimensions, word).into());
            }
            _ => return None,
        };
        (!rows.is_empty())
            .then(|| mean(rows.iter().map(|&row| self.row(buckets, row)), self.dimensions).into())
    }

    /// The word's vector as a context, where the model has one.
    pub fn context(&self, word: &str) -> Option<&[f32]> {
        Some(self.row(self.context.as_ref()?, self.vocab.id(word)?.index()))
    }

    /// How often the word occurred in training, where that is known.
    pub fn count(&self, word: &str) -> Option<u64> {
        Some(self.counts.as_ref()?[self.vocab.id(word)?.index()])
    }

    /// The context vectors as a table of their own, where the model has them.
    pub fn context_vectors(&self) -> Option<Self> {
        let table = Self::new(self.vocab.clone(), self.dimensions, self.context.clone()?);
        Some(Self { tokeniser: self.tokeniser, ..table })
    }

    /// The mean vector, counting any words that [`LoadOptions::only`](crate::LoadOptions) left out.
    pub fn mean(&self) -> Vec<f32> {
        self.mean_of_file
            .clone()
            .unwrap_or_else(|| mean(self.values.chunks(self.dimensions), self.dimensions))
    }

    pub(crate) fn row<'a>(&self, matrix: &'a [f32], row: usize) -> &'a [f32] {
        &matrix[row * self.dimensions..][..self.dimensions]
    }

    /// Each word with its vector, in the vocabulary's order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &[f32])> {
        self.vocab.words().zip(self.values.chunks(self.dimensions))
    }

    /// Each matrix that a `.vectors` file holds, in that file's order.
    pub(crate) fn stored_matrices(&self) -> impl Iterator<Item = &[f32]> {
        let matrices = [
            Some(&self.values),
            self.context.as_ref(),
            self.subwords.as_ref().map(|(_, buckets)| buckets),
            self.extension.as_ref().map(|(_, weights)| weights),
        ];
        matrices.into_iter().flatten().map(Deref::deref)
    }

    /// Writes `of the` as `of_the`, as word2vec spells a phrase. Where the vocabulary has both,
    /// the earlier vector is kept.
    pub fn with_underscores(mut self) -> Self {
        let mut vocab = Vocab::default();
        let mut kept = Vec::new();
        for (row, word) in self.vocab.words().enumerate() {
            if vocab.add(&word.replace(' ', "_")).index() == kept.len() {
                kept.push(row);
            }
        }
        let merged = self.vocab.len() - kept.len();
        if merged > 0 {
            tracing::warn!(
                "words left out because an earlier one is spelt the same with _: {merged}"
            );
        }
        // Sums of n-grams look for keys with spaces.
        self.extension.take_if(|(extension, _)| matches!(extension, Extension::Ngrams { .. }));
        self.select(&kept, vocab)
    }

    /// Keeps only the words that are in `wanted`, in their present order.
    pub(crate) fn restricted_to(self, wanted: &Vocab) -> Self {
        let (kept, words): (Vec<usize>, Vec<&str>) =
            self.vocab.words().enumerate().filter(|(_, word)| wanted.id(word).is_some()).unzip();
        let vocab = words.into_iter().collect();
        self.select(&kept, vocab)
    }

    /// Keeps only the rows `kept`, under the names in `vocab`.
    fn select(self, kept: &[usize], vocab: Vocab) -> Self {
        let pick = |matrix: &Floats| {
            Floats::Owned(kept.iter().flat_map(|&row| self.row(matrix, row)).copied().collect())
        };
        let pick_counts = |counts: &Vec<u64>| kept.iter().map(|&row| counts[row]).collect();
        Self {
            vocab,
            values: pick(&self.values),
            context: self.context.as_ref().map(pick),
            counts: self.counts.as_ref().map(pick_counts),
            mean_of_file: Some(self.mean()),
            other_spellings: OnceLock::new(),
            ..self
        }
    }
}
