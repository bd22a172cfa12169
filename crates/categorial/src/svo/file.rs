//! The model as one safetensors file: `factors`, `core`, and the lemmas in the metadata.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::Error as FileError;
use serde_json::json;

use super::SvoModel;
use crate::arrays::Matrix;
use crate::tensor_file::{self, TensorFile};
use crate::{Error, Lexicon};

const VERSION_KEY: &str = "compsem_svo_version";
const FORMAT_VERSION: &str = "1";

impl SvoModel {
    /// Writes the file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Lexicon::check_path(path)?;
        let list = |lemmas: &Vocab| json!(Vec::from_iter(lemmas.words())).to_string();
        let text = [
            (VERSION_KEY, FORMAT_VERSION.to_owned()),
            ("nouns", list(&self.nouns)),
            ("verbs", list(&self.verbs)),
        ];
        let arrays =
            [("factors".to_owned(), self.factors.view()), ("core".to_owned(), self.core.view())];
        Ok(tensor_file::write(
            path,
            text.map(|(key, text)| (key.to_owned(), text)).into(),
            &arrays,
        )?)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Ok(Self::from_file(&TensorFile::open(path)?)
            .map_err(|problem| FileError::file(path, problem))?)
    }

    fn from_file(file: &TensorFile) -> Result<Self, String> {
        let version =
            file.text(VERSION_KEY).ok_or("this is not a model from `compsem compose svo train`")?;
        if version != FORMAT_VERSION {
            return Err(format!(
                "it has format version {version}, and this release reads {FORMAT_VERSION}"
            ));
        }
        let table = |lemmas: &str, name: &str| {
            let lemmas: Vec<String> = serde_json::from_str(file.text(lemmas).unwrap_or_default())
                .map_err(|error| format!("its header is damaged: {error}"))?;
            let (lemmas, matrix) =
                (Vocab::from_iter(lemmas), file.array(name)?.into_dimensionality());
            let matrix = matrix.ok().filter(|matrix: &Matrix| matrix.nrows() == lemmas.len());
            Ok::<_, String>((
                lemmas,
                matrix.ok_or_else(|| format!("`{name}` needs a row for each lemma"))?,
            ))
        };
        let ((nouns, factors), (verbs, core)) =
            (table("nouns", "factors")?, table("verbs", "core")?);
        if core.ncols() != factors.ncols().pow(2) {
            return Err("`core` needs a column for each pair of factors".to_owned());
        }
        Ok(Self { nouns, factors, verbs, core })
    }
}
