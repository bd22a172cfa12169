//! The vectors that a pretrained model gives to tokens, computed once for the data of a run.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use compsem_corpora::{Vocab, WordId};
use compsem_tensor::kernels::mean;
use compsem_tensor::{CancelFlag, cached_matrix, require_memory};
use compsem_treelstm::Backend;
use ndarray::Array2;

use crate::config::give_threads_to;
use crate::data::Pretrained;
use crate::duration::rounded;
use crate::error::Error;

/// The number of sentences in a file of the cache, and so the most that an interruption loses.
const CHUNK: usize = 1024;
/// This many tokens are enough to find the mean vector.
const MEAN_SAMPLE: usize = 50_000;

pub(crate) struct Leaves {
    pub(crate) source: Rc<Pretrained>,
    /// Where each remembered sentence lies in `values`, by its [`key`].
    known: HashMap<String, Range<usize>>,
    values: Vec<f32>,
}

pub(super) fn tokens_of<'a>(words: &[WordId], vocab: &'a Vocab) -> Vec<&'a str> {
    words.iter().map(|&word| vocab.word(word)).collect()
}

/// A token may hold a space, but no line end.
fn key(tokens: &[&str]) -> String {
    tokens.join("\n")
}

impl Leaves {
    pub(crate) fn new(source: Rc<Pretrained>) -> Self {
        Self { source, known: HashMap::new(), values: Vec::new() }
    }

    /// The vectors of all the sentences' tokens, end to end. `backend` is the encoder's.
    pub(super) fn of(&self, sentences: &[Vec<&str>], backend: Backend) -> Result<Vec<f32>, Error> {
        let places = sentences.iter().map(|tokens| self.known.get(&key(tokens)));
        match places.map(|place| Some(&self.values[place?.clone()])).collect::<Option<Vec<_>>>() {
            Some(remembered) => Ok(remembered.concat()),
            None => self.compute(sentences, backend),
        }
    }

    /// The mean of the remembered vectors, which is zero if there are none.
    pub(super) fn mean(&self) -> Vec<f32> {
        let size = self.source.size();
        // A sum of millions of values in single precision would drift.
        let stride = (self.values.len() / size).div_ceil(MEAN_SAMPLE).max(1);
        mean(self.values.chunks(size).step_by(stride), size)
    }

    fn compute(&self, sentences: &[Vec<&str>], backend: Backend) -> Result<Vec<f32>, Error> {
        if !matches!(*self.source, Pretrained::Bert(_)) {
            return self.source.vectors(sentences);
        }
        give_threads_to(Backend::Libtorch);
        let vectors = self.source.vectors(sentences);
        give_threads_to(backend);
        vectors
    }

    /// Runs a BERT over `sentences` once, or reads what it gave them from `cache`, a folder
    /// of this BERT's own. A distilled model is quick enough to run at every step.
    pub(super) fn remember(
        &mut self,
        mut sentences: Vec<Vec<&str>>,
        backend: Backend,
        cache: Option<&Path>,
        cancel: &CancelFlag,
    ) -> Result<(), Error> {
        if !matches!(*self.source, Pretrained::Bert(_)) {
            return Ok(());
        }
        let mut seen = HashSet::new();
        sentences
            .retain(|tokens| seen.insert(key(tokens)) && !self.known.contains_key(&key(tokens)));
        let size = self.source.size();
        let tokens: usize = sentences.iter().map(Vec::len).sum();
        let bytes = tokens * size * size_of::<f32>();
        let work = format!("keeping the pretrained vectors of {tokens} tokens");
        require_memory(bytes, work).map_err(Error::TooManyTokens)?;
        self.values.reserve_exact(tokens * size);

        let mut tokens_left = tokens;
        let mut has_estimated = false;
        for chunk in sentences.chunks(CHUNK) {
            cancel.check()?;
            let keys: Vec<String> = chunk.iter().map(|tokens| key(tokens)).collect();
            let rows: usize = chunk.iter().map(Vec::len).sum();
            tokens_left -= rows;
            let mut compute = || {
                let started = Instant::now();
                let values = self.compute(chunk, backend)?;
                if tokens_left > 0 && !std::mem::replace(&mut has_estimated, true) {
                    let left = rounded(started.elapsed().mul_f64(tokens_left as f64 / rows as f64));
                    let place = cache.map(|folder| format!(" in {}", folder.display()));
                    tracing::info!(
                        "the pretrained model needs about {left} more; keeping {} MB{}",
                        bytes >> 20,
                        place.unwrap_or_default()
                    );
                }
                Ok::<_, Error>(
                    Array2::from_shape_vec((rows, size), values).expect("rows are whole"),
                )
            };
            let matrix = match cache {
                Some(folder) => cached_matrix(folder, &keys, rows, compute)?,
                None => compute()?,
            };
            let mut start = self.values.len();
            self.values.extend(matrix.iter());
            for (key, tokens) in keys.into_iter().zip(chunk) {
                let end = start + tokens.len() * size;
                self.known.insert(key, start..end);
                start = end;
            }
        }
        Ok(())
    }
}
