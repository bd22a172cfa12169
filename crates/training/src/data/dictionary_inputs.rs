//! The word vectors that a reverse dictionary reads: its output vectors, reduced by PCA (§7.2.2).

use std::path::Path;

use compsem_embeddings::WordVectors;
use compsem_tensor::{Kind, Tensor, to_vec};

use super::targets::{matrix, unit_rows};
use super::{WordSources, WordTable};
use crate::config::RANDOM_DEVIATION;
use crate::error::Error;

/// A word that makes up this share of the definitions counts half in their average.
const SMOOTHING: f32 = 1e-3;

pub(crate) struct DictionaryInputs {
    pub(crate) table: WordTable,
    /// The principal axes, `[output size, word size]`. They take an input back to the output space.
    pub(crate) axes: Tensor,
}

impl WordSources<'_> {
    /// The inputs are at most `word_size` long. A dictionary that starts `from_average` has each
    /// word's weight in the length of its vector, so that their plain mean is the weighted average.
    pub(crate) fn dictionary_inputs(
        &self,
        vectors: &WordVectors,
        path: &Path,
        word_size: usize,
        from_average: bool,
    ) -> Result<DictionaryInputs, Error> {
        let table = self.with_targets(vectors, path)?;
        let size = table.size.min(word_size);
        let axes = principal_axes(vectors, size);
        let mut centred = Tensor::from_slice(&table.values).view([-1, table.size as i64])
            - Tensor::from_slice(&vectors.mean());
        if from_average {
            centred = unit_rows(&centred) * Tensor::from_slice(&self.weights(&table)).unsqueeze(1);
        }
        let reduced = centred.mm(&axes);
        let deviation = reduced.std(false).clamp_min(1e-12).double_value(&[]);
        let values = to_vec(&(reduced * (f64::from(RANDOM_DEVIATION) / deviation)));
        Ok(DictionaryInputs { table: WordTable { values, size, ..table }, axes })
    }

    /// Each word's smooth inverse frequency in the training definitions (Arora et al. 2017).
    fn weights(&self, table: &WordTable) -> Vec<f32> {
        let row = |token| table.vocab.id(&self.spelling.word(token)).map_or(0, |id| id.index());
        let rows: Vec<usize> = self.train.words.words().map(row).collect();
        let mut counts = vec![0_usize; table.vocab.len()];
        for word in self.train.examples.iter().flat_map(|example| example.words()) {
            counts[rows[word]] += 1;
        }
        let tokens = counts.iter().sum::<usize>() as f32;
        counts.into_iter().map(|count| SMOOTHING / (SMOOTHING + count as f32 / tokens)).collect()
    }
}

/// The first `count` principal axes of all the vectors, as the columns of a matrix.
fn principal_axes(vectors: &WordVectors, count: usize) -> Tensor {
    let centred = matrix(vectors, vectors.vocab().words()) - Tensor::from_slice(&vectors.mean());
    let (_, axes) = centred.tr().mm(&centred).to_kind(Kind::Double).linalg_eigh("L");
    // The eigenvalues rise.
    axes.flip([1]).narrow(1, 0, count as i64).to_kind(Kind::Float)
}
