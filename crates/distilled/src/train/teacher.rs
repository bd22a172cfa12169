//! The teacher's vectors: computing them, keeping them on disk, and reducing them to targets.

use std::path::PathBuf;

use compsem_embeddings::SentenceEncoder;
use compsem_tensor::cached_matrix;
use compsem_tensor::kernels::{mean, principal_directions, subtract};
use ndarray::Array2;
use rayon::prelude::*;

use crate::Error;
use crate::network::Layer;
use crate::network::kernels::normalise;

/// The number of texts in a file of the cache, and so the most that an interruption loses.
const CHUNK: usize = 4096;
/// This many vectors are enough to find the principal directions.
const SAMPLE: usize = 30_000;

/// The encoder that a student imitates.
pub struct Teacher<'a> {
    /// Gives sentences their vectors.
    pub encoder: &'a dyn SentenceEncoder,
    /// The contents of a `tokenizer.json`, whose pieces the student will have.
    pub tokeniser: String,
    /// A folder in which this teacher's vectors, and no other's, are kept for the next student.
    pub cache: Option<PathBuf>,
}

impl Teacher<'_> {
    /// The vectors of `texts` at length one, end to end. `on_chunk` is told how many more are done.
    pub(super) fn encode(
        &self,
        texts: &[&str],
        on_chunk: &mut dyn FnMut(usize, usize) -> Result<(), Error>,
    ) -> Result<Vec<f32>, Error> {
        let mut values = Vec::new();
        for chunk in texts.chunks(CHUNK) {
            let mut vectors = match &self.cache {
                Some(folder) => {
                    cached_matrix(folder, chunk, chunk.len(), || self.encode_afresh(chunk))?
                }
                None => self.encode_afresh(chunk)?,
            };
            on_chunk(chunk.len(), vectors.ncols())?;
            values.reserve_exact(texts.len() * vectors.ncols() - values.len());
            for mut row in vectors.rows_mut() {
                let row = row.as_slice_mut().expect("the matrix is in row-major order");
                normalise(row);
                values.extend_from_slice(row);
            }
        }
        Ok(values)
    }

    fn encode_afresh(&self, texts: &[&str]) -> Result<Array2<f32>, Error> {
        let vectors = self.encoder.encode(texts).map_err(Error::Teacher)?;
        if vectors.nrows() != texts.len() || vectors.is_empty() {
            return Err(Error::Teacher("it must give each text a vector".into()));
        }
        Ok(vectors.as_standard_layout().into_owned())
    }
}

/// The map from the teacher's vectors to the student's: centring, and then PCA.
pub(super) struct Reduction {
    centre: Vec<f32>,
    projection: Layer,
}

impl Reduction {
    /// Fits the map to the sentences' `vectors`, which are `width` long.
    pub(super) fn new(vectors: &[f32], width: usize, size: usize) -> Self {
        let centre = mean(vectors.chunks(width), width);
        let stride = (vectors.len() / width).div_ceil(SAMPLE);
        let mut sample = Vec::from_iter(vectors.chunks(width).step_by(stride).flatten().copied());
        sample.chunks_mut(width).for_each(|row| subtract(row, &centre));
        let mut values = principal_directions(&sample, width, size);
        values.resize((width + 1) * size, 0.0);
        Self { centre, projection: Layer::new(values, size) }
    }

    /// The reduced vectors, at length one.
    pub(super) fn apply(&self, mut vectors: Vec<f32>) -> Vec<f32> {
        let width = self.centre.len();
        let size = self.projection.outputs;
        let mut reduced = vec![0.0; vectors.len() / width * size];
        let chunks =
            vectors.par_chunks_mut(CHUNK * width).zip(reduced.par_chunks_mut(CHUNK * size));
        chunks.for_each(|(vectors, reduced)| {
            vectors.chunks_mut(width).for_each(|row| subtract(row, &self.centre));
            self.projection.forward(vectors, reduced);
            reduced.chunks_mut(size).for_each(|row| _ = normalise(row));
        });
        reduced
    }
}
