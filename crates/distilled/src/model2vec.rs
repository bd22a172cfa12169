//! model2vec's folders: `config.json`, `tokenizer.json`, and `model.safetensors` with `embeddings`.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_files::{Error as FileError, read_text, write_atomically};
use compsem_tensor::TensorFile;
use ndarray::{Array2, Ix1, Ix2};
use serde_json::{Value, json};

use crate::Error;
use crate::model::{Distilled, Table};
use crate::network::{Compose, Network, Shape};
use crate::pieces::{Pieces, WordCache};

const CONFIG: &str = "config.json";
const TOKENISER: &str = "tokenizer.json";
const TENSORS: &str = "model.safetensors";
/// With this file, sentence-transformers opens the folder too.
const MODULES: &str = "modules.json";
const EMBEDDINGS: &str = "embeddings";
/// The largest tokenisers take tens of megabytes.
const MAX_TEXT_BYTES: usize = 256 << 20;
/// model2vec's limit on a text's pieces, where the config states none.
const USUAL_MAX_PIECES: usize = 512;

/// Where model2vec's way of encoding differs from ours.
#[derive(Debug)]
pub(crate) struct Habits {
    /// Whether a vector has length one. Otherwise it is the mean of its rows.
    pub(crate) normalises: bool,
    max_pieces: usize,
    /// That limit, times the median length of a piece.
    max_letters: usize,
}

impl Habits {
    /// Adds the known pieces of the start of `text` to `found`.
    pub(crate) fn cut(
        &self,
        text: &str,
        pieces: &Pieces,
        cache: &mut WordCache,
        found: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let limit = found.len().saturating_add(self.max_pieces);
        let end = text.char_indices().nth(self.max_letters).map_or(text.len(), |(at, _)| at);
        pieces.cut(&text[..end], cache, found)?;
        found.truncate(limit);
        Ok(())
    }
}

fn read_config(folder: &Path) -> Result<Value, FileError> {
    let path = folder.join(CONFIG);
    serde_json::from_str(&read_text(&path, MAX_TEXT_BYTES)?)
        .map_err(|error| FileError::file(&path, error))
}

pub(crate) fn is_at(path: &Path) -> bool {
    let has_table = |file: TensorFile| file.shape(EMBEDDINGS).is_some();
    path.join(CONFIG).is_file() && TensorFile::open(&path.join(TENSORS)).is_ok_and(has_table)
}

pub(crate) fn load(folder: &Path) -> Result<Distilled, Error> {
    let config = read_config(folder)?;
    let pieces = Pieces::new(read_text(&folder.join(TOKENISER), MAX_TEXT_BYTES)?)?;
    let count = pieces.count();
    let path = folder.join(TENSORS);
    let refuse = |problem: String| Error::from(FileError::file(&path, problem));
    let file = TensorFile::open(&path)?;
    if let Some(other) = file.names().find(|name| ![EMBEDDINGS, "weights"].contains(name)) {
        return Err(refuse(format!("its tensor `{other}` is not supported")));
    }
    let array = |name| file.array(name).map_err(|error| refuse(error.to_string()));
    let rows = array(EMBEDDINGS)?.into_dimensionality::<Ix2>().ok();
    let rows = rows.filter(|rows| rows.nrows() == count && !rows.is_empty());
    let rows = rows.ok_or_else(|| refuse(format!("it needs a row for each of {count} pieces")))?;
    let weights = match file.shape("weights") {
        None => Some(vec![1.0; count]),
        Some(_) => {
            array("weights")?.into_dimensionality::<Ix1>().ok().map(|weights| weights.to_vec())
        }
    };
    let weights = weights.filter(|weights| weights.len() == count);
    let weights =
        weights.ok_or_else(|| refuse(format!("it needs a weight for each of {count} pieces")))?;

    let mut lengths =
        Vec::from_iter((0..count as u32).map(|piece| pieces.name(piece).chars().count()));
    lengths.sort_unstable();
    let median = lengths[(count - 1) / 2].midpoint(lengths[count / 2]);
    let max_pieces = match config.get("max_length") {
        None => USUAL_MAX_PIECES,
        Some(limit) => limit.as_u64().map_or(usize::MAX, |limit| limit as usize),
    };
    let shape = Shape { compose: Compose::Sum, size: rows.ncols(), state: 0, hidden: 0 };
    let table = Table::InMemory(rows.into_raw_vec_and_offset().0);
    let mut model = Distilled::new(pieces, table, weights, Network { shape, layers: Vec::new() });
    let max_letters = max_pieces.saturating_mul(median);
    model.habits =
        Some(Habits { normalises: config["normalize"] == true, max_pieces, max_letters });
    Ok(model)
}

impl Distilled {
    /// The files of a model2vec folder.
    pub fn model2vec_files(folder: &Path) -> [PathBuf; 4] {
        [CONFIG, TOKENISER, TENSORS, MODULES].map(|name| folder.join(name))
    }

    /// Writes a [`Compose::Sum`] model as a folder that model2vec and sentence-transformers open.
    /// Both read only the first 512 pieces of a text. Each file is replaced atomically.
    pub fn save_as_model2vec(&self, folder: &Path) -> Result<(), Error> {
        if self.compose() != Compose::Sum {
            let problem =
                "model2vec's layout holds only a model that was distilled with `--compose sum`";
            return Err(Error::Setting(problem.to_owned()));
        }
        let student = self.student();
        let weighted = |(piece, column)| student.weights[piece] * student.row(piece as u32)[column];
        let rows = Array2::from_shape_fn((student.weights.len(), self.size()), weighted);
        let mut file = TensorFile::default();
        file.insert_array(EMBEDDINGS, rows.view());
        let config = json!({
            "model_type": "model2vec",
            "architectures": ["StaticModel"],
            "hidden_dim": self.size(),
            "normalize": self.habits.as_ref().is_none_or(|habits| habits.normalises),
        });
        let modules = json!([
            { "idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding" },
            { "idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize" },
        ]);

        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        let [config_path, tokeniser_path, tensors_path, modules_path] =
            Self::model2vec_files(folder);
        file.save(&tensors_path)?;
        write_atomically(&tokeniser_path, self.pieces.description.as_bytes())?;
        write_atomically(&modules_path, format!("{modules:#}\n").as_bytes())?;
        Ok(write_atomically(&config_path, format!("{config:#}\n").as_bytes())?)
    }
}
