//! The model as one safetensors file: `factors`, `core`, and the lemmas in the metadata.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::Error as FileError;
use compsem_tensor::{TensorFile, TensorFormat};
use serde_json::json;

use super::SvoModel;
use crate::Error;
use crate::arrays::Matrix;
use crate::stored;

const NOUNS_KEY: &str = "nouns";
const VERBS_KEY: &str = "verbs";
const FACTORS: &str = "factors";
const CORE: &str = "core";
const FORMAT: TensorFormat = TensorFormat {
    description: "a model from `compsem compose svo train`",
    version_key: "compsem_svo_version",
    version: 1,
    text_keys: &[NOUNS_KEY, VERBS_KEY],
};

impl SvoModel {
    /// Writes the file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let list = |lemmas: &Vocab| json!(Vec::from_iter(lemmas.words())).to_string();
        let mut file = TensorFile::default();
        file.set_metadata(NOUNS_KEY, list(&self.nouns));
        file.set_metadata(VERBS_KEY, list(&self.verbs));
        file.insert_array(FACTORS, self.factors.view());
        file.insert_array(CORE, self.core.view());
        Ok(FORMAT.save(file, path)?)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = TensorFile::open(path)?;
        FORMAT.check(&file, path)?;
        Ok(Self::decode(&file).map_err(|problem| FileError::file(path, problem))?)
    }

    fn decode(file: &TensorFile) -> Result<Self, String> {
        let (nouns, factors) = table(file, NOUNS_KEY, FACTORS)?;
        let (verbs, core) = table(file, VERBS_KEY, CORE)?;
        if core.ncols() != factors.ncols().saturating_pow(2) {
            return Err(format!("`{CORE}` needs a column for each pair of factors"));
        }
        Ok(Self { nouns, factors, verbs, core })
    }
}

/// The lemmas under `key`, and the matrix `name` that has a row for each.
fn table(file: &TensorFile, key: &str, name: &str) -> Result<(Vocab, Matrix), String> {
    let lemmas = Vocab::from_iter(stored::json::<Vec<String>>(file, key)?);
    let matrix = stored::matrix(file, name)?;
    if matrix.nrows() != lemmas.len() {
        return Err(format!("`{name}` needs a row for each lemma"));
    }
    Ok((lemmas, matrix))
}
