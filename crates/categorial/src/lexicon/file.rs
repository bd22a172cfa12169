//! A lexicon as one safetensors file: `vectors`, a tensor named `form/kind/word` for each functor,
//! and a JSON header in the metadata.

use std::path::Path;
use std::sync::Arc;

use compsem_corpora::{PhraseKind, Vocab};
use compsem_embeddings::WordVectors;
use compsem_files::{Error as FileError, uncompressed_name};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Form, Functor, Lexicon, Readings, Shelf};
use crate::arrays::Matrix;
use crate::tensor_file::{self, TensorFile};
use crate::{Error, Learner};

const VERSION_KEY: &str = "compsem_lexicon_version";
const HEADER_KEY: &str = "compsem_lexicon";
const FORMAT_VERSION: &str = "1";

#[derive(Serialize, Deserialize)]
struct Header<R> {
    learner: Learner,
    words: Vec<String>,
    readings: R,
    shelves: Vec<Contents>,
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
    /// Whether [`save`](Self::save) could write `path`. Call it before long work.
    pub fn check_path(path: &Path) -> Result<(), Error> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let problem = if path.is_dir() {
            "this is a folder"
        } else if folder.is_some_and(|folder| !folder.is_dir()) {
            "its folder does not exist"
        } else if path.file_name() != Some(uncompressed_name(path).as_os_str()) {
            "a lexicon cannot be compressed"
        } else {
            return Ok(());
        };
        Err(FileError::file(path, problem).into())
    }

    /// Writes the file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Self::check_path(path)?;
        let (mut arrays, mut shelves) =
            (vec![("vectors".to_owned(), self.vectors.matrix())], Vec::new());
        for (&(form, kind), Shelf { functors, strength }) in &self.shelves {
            arrays.extend(
                functors
                    .iter()
                    .map(|(word, functor)| (name(form, kind, word), functor.values.view())),
            );
            let examples = functors.iter().map(|(word, functor)| (word.clone(), functor.examples));
            shelves.push(Contents {
                form,
                kind,
                strength: *strength,
                examples: examples.collect(),
            });
        }
        let words = self.vectors.vocab().words().map(str::to_owned).collect();
        let header = Header { learner: self.learner, words, readings: &*self.readings, shelves };
        let text =
            [(VERSION_KEY, FORMAT_VERSION.to_owned()), (HEADER_KEY, json!(header).to_string())];
        Ok(tensor_file::write(
            path,
            text.map(|(key, text)| (key.to_owned(), text)).into(),
            &arrays,
        )?)
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let lexicon = Self::from_file(&TensorFile::open(path)?).and_then(|lexicon| {
            lexicon.ok_or_else(|| "this is not a lexicon from `compsem compose train`".to_owned())
        });
        Ok(lexicon.map_err(|problem| FileError::file(path, problem))?)
    }

    /// `None` for some other file of tensors.
    pub(crate) fn from_file(file: &TensorFile) -> Result<Option<Self>, String> {
        let Some(version) = file.text(VERSION_KEY) else { return Ok(None) };
        if version != FORMAT_VERSION {
            return Err(format!(
                "it has format version {version}, and this release reads {FORMAT_VERSION}"
            ));
        }
        let header: Header<Readings> =
            serde_json::from_str(file.text(HEADER_KEY).unwrap_or_default())
                .map_err(|error| format!("its header is damaged: {error}"))?;
        let matrix = |name: &str| -> Result<Matrix, String> {
            file.array(name)?.into_dimensionality().map_err(|_| format!("`{name}` is not a matrix"))
        };
        let vocab: Vocab = header.words.iter().collect();
        let vectors = WordVectors::from_matrix(vocab, matrix("vectors")?.view())
            .ok_or("it does not have one vector for each word")?;
        let width = vectors.dimensions();
        let mut lexicon = Self::new(vectors, Arc::new(header.readings), header.learner);
        for Contents { form, kind, strength, examples } in header.shelves {
            let shelf = lexicon.shelves.entry((form, kind)).or_default();
            shelf.strength = strength;
            for (word, examples) in examples {
                let name = name(form, kind, &word);
                let values = matrix(&name)?;
                let rows = form.rows(width, (values.nrows() / 3).max(1));
                if values.dim() != (rows, width) {
                    let found = values.shape();
                    return Err(format!(
                        "`{name}` needs the shape [{rows}, {width}], but is {found:?}"
                    ));
                }
                shelf.functors.insert(word, Arc::new(Functor { values, examples }));
            }
        }
        Ok(Some(lexicon))
    }
}
