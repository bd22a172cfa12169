//! Reading the parts that the files of lexicons and SVO models share: JSON in the metadata, and matrices.

use compsem_tensor::TensorFile;
use serde::de::DeserializeOwned;

use crate::arrays::Matrix;

pub(crate) fn json<T: DeserializeOwned>(file: &TensorFile, key: &str) -> Result<T, String> {
    serde_json::from_str(file.metadata(key).unwrap_or_default())
        .map_err(|error| format!("`{key}` in its header is missing or damaged: {error}"))
}

/// A tensor with two axes, neither of them empty.
pub(crate) fn matrix(file: &TensorFile, name: &str) -> Result<Matrix, String> {
    let array = file.array(name).map_err(|error| error.to_string())?;
    let matrix = array.into_dimensionality().ok().filter(|matrix: &Matrix| !matrix.is_empty());
    matrix.ok_or_else(|| format!("`{name}` is not a matrix, or it is empty"))
}
