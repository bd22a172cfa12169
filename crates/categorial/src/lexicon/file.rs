//! A lexicon as one safetensors file: `vectors`, a tensor named `form/kind/word` for each functor,
//! and a JSON header in the metadata.

use std::path::Path;
use std::sync::Arc;

use compsem_corpora::{PhraseKind, Vocab};
use compsem_embeddings::WordVectors;
use compsem_files::Error as FileError;
use compsem_tensor::{TensorFile, TensorFormat};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Form, Functor, Lexicon, Readings};
use crate::stored;
use crate::{Error, Learner};

const HEADER_KEY: &str = "compsem_lexicon";
const VECTORS: &str = "vectors";
const FORMAT: TensorFormat = TensorFormat {
    description: "a lexicon from `compsem compose train`",
    version_key: "compsem_lexicon_version",
    version: 2,
    text_keys: &[HEADER_KEY],
};

#[derive(Serialize, Deserialize)]
struct Header<R> {
    learner: Learner,
    words: Vec<String>,
    #[serde(flatten)]
    readings: R,
    #[serde(rename = "shelves")]
    sets: Vec<Contents>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    form: Form,
    kind: PhraseKind,
    strength: Option<f32>,
    /// Each functor's word, and the occurrences that it was learned from.
    examples: Vec<(String, usize)>,
}

fn name(form: Form, kind: PhraseKind, word: &str) -> String {
    format!("{}/{}/{word}", form.name(), kind.name())
}

impl Lexicon {
    /// Writes the file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let mut file = TensorFile::default();
        file.insert_array(VECTORS, self.vectors.matrix());
        let mut sets = Vec::new();
        for (&(form, kind), set) in &self.functor_sets {
            let mut examples = Vec::new();
            for (word, functor) in &set.functors {
                file.insert_array(&name(form, kind, word), functor.values.view());
                examples.push((word.clone(), functor.examples));
            }
            sets.push(Contents { form, kind, strength: set.strength, examples });
        }
        let words = self.vectors.vocab().words().map(str::to_owned).collect();
        let header = Header { learner: self.learner, words, readings: &*self.readings, sets };
        file.set_metadata(HEADER_KEY, json!(header).to_string());
        Ok(FORMAT.save(file, path)?)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::from_file(&TensorFile::open(path)?, path)
    }

    /// Whether `path` is a file that [`save`](Self::save) wrote.
    pub fn is_at(path: &Path) -> bool {
        FORMAT.is_at(path)
    }

    /// Whether `file` is a lexicon, and not some other file of tensors.
    pub(crate) fn is_stored_in(file: &TensorFile) -> bool {
        file.metadata(FORMAT.version_key).is_some()
    }

    pub(crate) fn from_file(file: &TensorFile, path: &Path) -> Result<Self, Error> {
        FORMAT.check(file, path)?;
        Ok(Self::decode(file).map_err(|problem| FileError::file(path, problem))?)
    }

    fn decode(file: &TensorFile) -> Result<Self, String> {
        let header: Header<Readings> = stored::json(file, HEADER_KEY)?;
        let vocab: Vocab = header.words.iter().collect();
        let vectors = WordVectors::from_matrix(vocab, stored::matrix(file, VECTORS)?.view())
            .ok_or("it does not have one vector for each word")?;
        let width = vectors.dimensions();
        let mut lexicon = Self::new(vectors, Arc::new(header.readings), header.learner);
        for Contents { form, kind, strength, examples } in header.sets {
            let set = lexicon.functor_sets.entry((form, kind)).or_default();
            set.strength = strength;
            for (word, examples) in examples {
                let name = name(form, kind, &word);
                let values = stored::matrix(file, &name)?;
                let rows = form.rows(width, (values.nrows() / 3).max(1));
                if values.dim() != (rows, width) {
                    let needs = format!("`{name}` needs the shape [{rows}, {width}]");
                    return Err(format!("{needs}, but is {:?}", values.shape()));
                }
                set.functors.insert(word, Arc::new(Functor { values, examples }));
            }
        }
        Ok(lexicon)
    }
}
