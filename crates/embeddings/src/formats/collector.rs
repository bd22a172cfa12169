//! Gathering a file's entries as they are read.

use compsem_corpora::Vocab;
use compsem_files::excerpt;
use compsem_tensor::kernels::add;

use super::LoadOptions;
use crate::model::{Floats, WordVectors, check_vector};

pub(super) fn warn_of_repeat(place: &str, word: &str) {
    tracing::warn!("{place}: `{}` is repeated; its first vector is kept", excerpt(word));
}

/// The entries so far. Memory grows with what has been read, never with what a header promises.
pub(super) struct Collector<'a> {
    only: Option<&'a Vocab>,
    seen: Vocab,
    values: Vec<f32>,
    sum: Vec<f32>,
}

impl<'a> Collector<'a> {
    pub(super) fn new(dimensions: usize, options: &LoadOptions<'a>) -> Self {
        Self {
            only: options.only,
            seen: Vocab::default(),
            values: Vec::new(),
            sum: vec![0.0; dimensions],
        }
    }

    /// `place` says where the entry is, for the warning about a repeated word.
    pub(super) fn push(
        &mut self,
        word: &str,
        vector: &[f32],
        place: impl FnOnce() -> String,
    ) -> Result<(), String> {
        check_vector(word, vector)?;
        let known = self.seen.len();
        if self.seen.add(word).index() < known {
            warn_of_repeat(&place(), word);
            return Ok(());
        }
        add(&mut self.sum, vector);
        if self.only.is_none_or(|wanted| wanted.id(word).is_some()) {
            self.values.extend_from_slice(vector);
        }
        Ok(())
    }

    pub(super) fn finish(self) -> WordVectors {
        let words = self.seen.len().max(1) as f32;
        let mean_of_file = self.only.map(|_| self.sum.iter().map(|sum| sum / words).collect());
        let vocab = match self.only {
            Some(wanted) => self.seen.words().filter(|word| wanted.id(word).is_some()).collect(),
            None => self.seen,
        };
        WordVectors {
            mean_of_file,
            ..WordVectors::new(vocab, self.sum.len(), Floats::Owned(self.values))
        }
    }
}
