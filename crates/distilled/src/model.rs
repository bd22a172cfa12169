//! A distilled encoder, ready to run.

use std::sync::Mutex;

use compsem_corpora::{Tree, Vocab};
use compsem_embeddings::{EncodeError, SentenceEncoder, WordVectors};
use compsem_tensor::TensorFile;
use compsem_tensor::kernels::{is_finite, scale};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::Error;
use crate::file::ROWS;
use crate::model2vec::Habits;
use crate::network::kernels::{add, normalise};
use crate::network::{Compose, MAX_PIECES, Network, Pass, Student};
use crate::pieces::{Pieces, WordCache};

/// The number of texts that a thread takes at a time, and the most stretches in one pass.
const BATCH: usize = 128;
/// About the spread of GloVe's numbers, which the learning rates of `compsem train` suit.
const WORD_DEVIATION: f32 = 0.4;

/// The rows of the pieces.
#[derive(Debug)]
pub(crate) enum Table {
    InMemory(Vec<f32>),
    /// A file that has been checked to hold them as `f32`s.
    Mapped(TensorFile<'static>),
}

/// What a thread keeps from one batch to the next.
#[derive(Debug, Default)]
struct Workspace {
    cache: WordCache,
    pass: Pass,
}

/// A table of word pieces, and the network that composes them.
#[derive(Debug)]
pub struct Distilled {
    pub(crate) pieces: Pieces,
    table: Table,
    pub(crate) weights: Vec<f32>,
    pub(crate) network: Network,
    /// Set for a model from a folder of model2vec's.
    pub(crate) habits: Option<Habits>,
    idle: Mutex<Vec<Workspace>>,
}

/// A tree over word pieces.
#[derive(Debug, Clone, PartialEq)]
pub struct PieceTree {
    /// The leaves. In WordPiece, one that continues a word starts with `##`.
    pub pieces: Vec<String>,
    /// The tree.
    pub tree: Tree,
    /// For each of the tree's [spans](Tree::spans), the probability that the model gave its split.
    pub probabilities: Vec<f32>,
}

/// A text's pieces in equal parts that are short enough to compose.
fn stretches(pieces: &[u32]) -> impl Iterator<Item = &[u32]> {
    let count = pieces.len().div_ceil(MAX_PIECES).max(1);
    pieces.chunks(pieces.len().div_ceil(count).max(1))
}

impl Distilled {
    pub(crate) fn new(pieces: Pieces, table: Table, weights: Vec<f32>, network: Network) -> Self {
        Self { pieces, table, weights, network, habits: None, idle: Mutex::default() }
    }

    pub(crate) fn student(&self) -> Student<'_> {
        let rows = match &self.table {
            Table::InMemory(rows) => rows,
            Table::Mapped(file) => file.floats(ROWS).expect("loading checked the rows"),
        };
        Student { rows, weights: &self.weights, network: &self.network }
    }

    /// The length of a sentence's vector.
    pub fn size(&self) -> usize {
        self.network.shape.size
    }

    /// How the model composes its pieces.
    pub fn compose(&self) -> Compose {
        self.network.shape.compose
    }

    /// A row for each text, on rayon's threads. It has length one, or is zero if the text has no known
    /// piece. A text may be of any length.
    pub fn encode(&self, texts: &[&str]) -> Result<Array2<f32>, Error> {
        let mut values = vec![0.0; texts.len() * self.size()];
        let batches = texts.par_chunks(BATCH).zip(values.par_chunks_mut(BATCH * self.size()));
        batches.try_for_each(|(texts, vectors)| {
            self.with_workspace(|workspace| self.encode_batch(texts, vectors, workspace))
        })?;
        Ok(Array2::from_shape_vec((texts.len(), self.size()), values).expect("the rows are whole"))
    }

    fn with_workspace<T>(&self, work: impl FnOnce(&mut Workspace) -> T) -> T {
        let idle = || self.idle.lock().expect("nothing panics while it holds the lock");
        let mut workspace = idle().pop().unwrap_or_default();
        let result = work(&mut workspace);
        idle().push(workspace);
        result
    }

    fn encode_batch(
        &self,
        texts: &[&str],
        vectors: &mut [f32],
        Workspace { cache, pass }: &mut Workspace,
    ) -> Result<(), Error> {
        let mut pieces = Vec::new();
        let mut spans = Vec::new();
        for text in texts {
            let start = pieces.len();
            match &self.habits {
                Some(habits) => habits.cut(text, &self.pieces, cache, &mut pieces)?,
                None => self.pieces.cut(text, cache, &mut pieces)?,
            }
            spans.push(start..pieces.len());
        }
        let mut parts = Vec::new();
        for (text, span) in spans.iter().enumerate() {
            parts.extend(stretches(&pieces[span.clone()]).map(|stretch| (text, stretch)));
        }
        // A fresh page that is read before it is written faults twice, which nearly doubles the
        // time of a sum.
        vectors.fill(0.0);
        let student = self.student();
        for parts in parts.chunks(BATCH) {
            pass.read(student, parts.iter().map(|&(_, stretch)| stretch));
            pass.compose(student, None);
            for (row, &(text, _)) in parts.iter().enumerate() {
                add(&mut vectors[text * self.size()..], pass.vectors.row(row));
            }
        }
        for (vector, span) in vectors.chunks_mut(self.size()).zip(spans) {
            if self.habits.as_ref().is_none_or(|habits| habits.normalises) {
                normalise(vector);
            } else {
                scale(vector, 1.0 / span.len().max(1) as f32);
            }
        }
        let problem = || {
            Error::Setting("a vector is not finite: the model's numbers are too large".to_owned())
        };
        is_finite(vectors).then_some(()).ok_or_else(problem)
    }

    /// The tree that the model composes a text along. `None` if the text has no known piece.
    pub fn parse(&self, text: &str) -> Result<Option<PieceTree>, Error> {
        if self.compose() != Compose::Tree {
            let problem = "this model has no trees: distil one with `--compose tree`";
            return Err(Error::Setting(problem.to_owned()));
        }
        self.with_workspace(|Workspace { cache, pass }| {
            let mut pieces = Vec::new();
            self.pieces.cut(text, cache, &mut pieces)?;
            pass.read(self.student(), stretches(&pieces));
            pass.compose(self.student(), None);
            let mut splits = pass.splits();
            // The stretches of a long text are the children of its root.
            splits.push((0..pieces.len(), 1.0));
            let spans = splits.iter().map(|(span, _)| span.clone());
            let Ok(tree) = Tree::from_spans(pieces.len(), spans) else { return Ok(None) };
            // A stable sort, so that a real split of the whole text comes before that stand-in.
            splits.sort_by_key(|(span, _)| (span.end, span.len()));
            let probabilities =
                splits.iter().take(tree.spans().len()).map(|split| split.1).collect();
            let pieces = pieces.iter().map(|&piece| self.pieces.name(piece)).collect();
            Ok(Some(PieceTree { pieces, tree, probabilities }))
        })
    }

    /// A vector for each word, end to end, composed from its pieces alone. All have the length of
    /// [`word_vectors`](Self::word_vectors), but a word with no known piece gets zeros.
    pub fn encode_words(&self, words: &[&str]) -> Result<Vec<f32>, Error> {
        let (mut values, _) = self.encode(words)?.into_raw_vec_and_offset();
        for row in values.chunks_mut(self.size()) {
            self.rescale_word(row);
        }
        Ok(values)
    }

    fn rescale_word(&self, row: &mut [f32]) {
        normalise(row);
        scale(row, WORD_DEVIATION * (self.size() as f32).sqrt());
    }

    /// The rows of the pieces that are whole words, all of one length.
    pub fn word_vectors(&self) -> Result<WordVectors, Error> {
        let mut words = Vocab::default();
        let mut values = Vec::new();
        for piece in (0..self.weights.len() as u32).filter(|&piece| self.pieces.is_known(piece)) {
            let word = self.pieces.text(piece);
            if self.pieces.cut_afresh(&word)? == [piece] && words.id(&word).is_none() {
                words.add(&word);
                let mut row = self.student().row(piece).to_vec();
                self.rescale_word(&mut row);
                values.extend(row);
            }
        }
        let matrix = ArrayView2::from_shape((words.len(), self.size()), &values);
        let vectors = WordVectors::from_matrix(words, matrix.expect("each word has a row"));
        Ok(vectors.expect("each word has a row"))
    }
}

impl SentenceEncoder for Distilled {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        Ok(self.encode(sentences)?)
    }
}
