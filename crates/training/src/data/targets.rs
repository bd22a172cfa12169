//! The output vectors of a reverse dictionary (§7.2.2).

use std::path::Path;

use compsem_embeddings::WordVectors;
use compsem_files::Error as FileError;
use compsem_tensor::Tensor;

use super::{Dataset, Labels};
use crate::error::Error;

/// Keeps a zero vector's cosine finite.
const NORM_FLOOR: f64 = 1e-8;

/// The words to rank, and their vectors, centred and at unit length, `[words, size]`.
pub(crate) struct Targets {
    pub(crate) words: Labels,
    pub(crate) vectors: Tensor,
}

pub(super) fn matrix<'a>(vectors: &WordVectors, words: impl Iterator<Item = &'a str>) -> Tensor {
    let mut values = Vec::new();
    words.filter_map(|word| vectors.get(word)).for_each(|vector| values.extend_from_slice(&vector));
    Tensor::from_slice(&values).view([-1, vectors.dimensions() as i64])
}

impl Targets {
    /// Takes each word that is defined in one of `datasets` and has a vector.
    pub(crate) fn new(
        vectors: &WordVectors,
        path: &Path,
        datasets: &[&Dataset],
    ) -> Result<Self, Error> {
        let defined = datasets.iter().flat_map(|dataset| dataset.labels.names());
        let words: Labels = defined.filter(|word| vectors.get(word).is_some()).collect();
        if words.names().is_empty() {
            return Err(FileError::file(path, "it has none of the defined words").into());
        }
        // Word vectors share a large common part, and the cosine would reward learning only that.
        let units = unit_rows(&matrix(vectors, words.names().iter().map(String::as_str)));
        Ok(Self { vectors: unit_rows(&(&units - units.mean_dim(0, true, None))), words })
    }

    /// Vectors of the thesis's size that are good only for timing.
    pub(crate) fn stand_in(train: &Dataset) -> Self {
        let row = unit_rows(&Tensor::from_slice(&[1_f32; 500]).view([1, -1]));
        let vectors = row.expand([train.labels.names().len() as i64, -1], false);
        Self { words: train.labels.clone(), vectors }
    }
}

/// Scales each row to length one.
pub(crate) fn unit_rows(rows: &Tensor) -> Tensor {
    rows / rows.norm_scalaropt_dim(2, [1], true).clamp_min(NORM_FLOOR)
}
