//! Keeping on disk the vectors that a slow model gives to texts.

use std::fs;
use std::path::Path;

use compsem_files::Error as FileError;
use ndarray::Array2;
use sha2::{Digest, Sha256};

use crate::{TensorFile, TensorFormat};

const VECTORS: &str = "vectors";
const FORMAT: TensorFormat = TensorFormat {
    description: "a file of a teacher's vectors",
    version_key: "compsem_teacher_vectors_version",
    version: 1,
    text_keys: &[],
};

/// The matrix of `rows` rows that `compute` makes of `texts`. It is kept in `folder`, which must serve
/// only that one function, in a file named after the texts. A damaged file is computed again.
pub fn cached_matrix<E: From<FileError>>(
    folder: &Path,
    texts: &[impl AsRef<str>],
    rows: usize,
    compute: impl FnOnce() -> Result<Array2<f32>, E>,
) -> Result<Array2<f32>, E> {
    let mut hash = Sha256::new();
    for text in texts.iter().map(AsRef::as_ref) {
        hash.update((text.len() as u64).to_le_bytes());
        hash.update(text);
    }
    let path = folder.join(hex::encode(hash.finalize())).with_extension("safetensors");
    let file = TensorFile::open(&path).ok().filter(|file| FORMAT.check(file, &path).is_ok());
    let stored = file.and_then(|file| file.array(VECTORS).ok()?.into_dimensionality().ok());
    if let Some(matrix) = stored.filter(|matrix: &Array2<f32>| matrix.nrows() == rows) {
        return Ok(matrix);
    }
    let matrix = compute()?;
    let mut file = TensorFile::default();
    file.insert_array(VECTORS, matrix.view());
    fs::create_dir_all(folder).map_err(FileError::io(folder))?;
    FORMAT.save(file, &path)?;
    Ok(matrix)
}
