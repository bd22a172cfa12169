//! Refusing numbers that are not finite, which would make every answer meaningless.

use compsem_files::excerpt;
use compsem_tensor::kernels::is_finite;

use super::WordVectors;

pub(crate) fn check_vector(word: &str, vector: &[f32]) -> Result<(), String> {
    if is_finite(vector) {
        return Ok(());
    }
    Err(format!("the vector of `{}` holds a number that is not finite", excerpt(word)))
}

impl WordVectors {
    /// Refuses a model with a number that is not finite, saying where the first is.
    pub(crate) fn check_finite(&self) -> Result<(), String> {
        // The n-grams come first, since a word's vector may have been made from them.
        if self.subwords.as_ref().is_some_and(|(_, buckets)| !is_finite(buckets)) {
            return Err("the vector of an n-gram holds a number that is not finite".to_owned());
        }
        for matrix in [Some(&self.values), self.context.as_ref()].into_iter().flatten() {
            let mut rows = self.vocab.words().zip(matrix.chunks(self.dimensions));
            rows.try_for_each(|(word, vector)| check_vector(word, vector))?;
        }
        if self.extension.as_ref().is_some_and(|(_, weights)| !is_finite(weights)) {
            return Err("a weight of the model is not finite".to_owned());
        }
        Ok(())
    }
}
