//! A grammar as one safetensors file: `members` has a row of weights for each member of the ensemble,
//! and the metadata holds their shape and the words.

use std::path::Path;

use compsem_files::Error as FileError;
use compsem_tensor::{TensorFile, TensorFormat};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::lexicon::Lexicon;
use crate::phases::Shape;
use crate::{Error, Grammar};

const MEMBERS: &str = "members";
const HEADER_KEY: &str = "grammar";
const FORMAT: TensorFormat = TensorFormat {
    description: "a grammar from `compsem grammar train`",
    version_key: "compsem_grammar_version",
    version: 1,
    text_keys: &[HEADER_KEY],
};

#[derive(Serialize, Deserialize)]
struct Header {
    shape: Shape,
    uses_punctuation: bool,
    words: Vec<String>,
}

impl Grammar {
    /// Whether `path` is a file that [`save`](Self::save) wrote.
    pub fn is_at(path: &Path) -> bool {
        FORMAT.is_at(path)
    }

    /// Writes the grammar's file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let words = self.lexicon.0.words().map(str::to_owned).collect();
        let header = Header { shape: self.shape, uses_punctuation: self.uses_punctuation, words };
        let weights = self.members.concat();
        let rows = ArrayView2::from_shape((self.members.len(), self.shape.count()), &weights);
        let mut file = TensorFile::default();
        file.insert_array(MEMBERS, rows.expect("every member has the shape"));
        file.set_metadata(HEADER_KEY, json!(header).to_string());
        Ok(FORMAT.save(file, path)?)
    }

    /// Opens a file that [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let blame = |problem: String| FileError::file(path, problem);
        let file = TensorFile::open(path)?;
        FORMAT.check(&file, path)?;
        let Header { shape, uses_punctuation, words } =
            serde_json::from_str(file.metadata(HEADER_KEY).unwrap_or_default())
                .map_err(|error| blame(format!("its `{HEADER_KEY}` is wrong: {error}")))?;
        let lexicon = Lexicon(words.into_iter().collect());
        let weights = file.array(MEMBERS).map_err(|error| blame(error.to_string()))?;
        let is_whole = shape.is_valid()
            && shape.words == lexicon.rows()
            && matches!(*weights.shape(), [members, count] if members > 0 && count == shape.count());
        if !is_whole {
            return Err(blame("its weights do not have the shape that it states".to_owned()).into());
        }
        let members = weights.rows().into_iter().map(|row| row.to_vec()).collect();
        Ok(Self::new(lexicon, shape, members, uses_punctuation))
    }
}
