//! A distilled model as one safetensors file: `rows`, `weights` and a tensor for each layer, whose
//! last row is its bias. The metadata holds the widths and the tokeniser.

use std::path::Path;

use compsem_files::Error as FileError;
use compsem_tensor::kernels::is_finite;
use compsem_tensor::{TensorFile, TensorFormat};
use ndarray::{ArrayView1, ArrayView2};
use serde_json::json;

use crate::model::{Distilled, Table};
use crate::network::{Compose, LANES, Layer, Network, Role, Shape};
use crate::pieces::Pieces;
use crate::{Error, model2vec};

pub(crate) const ROWS: &str = "rows";
const WEIGHTS: &str = "weights";
const SHAPE_KEY: &str = "shape";
const TOKENISER_KEY: &str = "tokeniser";
const FORMAT: TensorFormat = TensorFormat {
    description: "a model from `compsem distil`",
    version_key: "compsem_distilled_version",
    version: 1,
    text_keys: &[SHAPE_KEY, TOKENISER_KEY],
};
/// Far above any real model's width, and low enough that no product of two overflows.
pub(crate) const MAX_WIDTH: usize = 4096;

fn matrix(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values).expect("the rows are whole")
}

impl Distilled {
    /// Whether `path` is a file that [`save`](Self::save) wrote, or a folder of model2vec's.
    pub fn is_at(path: &Path) -> bool {
        model2vec::is_at(path) || FORMAT.is_at(path)
    }

    /// Writes the model's file atomically.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        if !self.is_own() {
            let problem = "a model of model2vec's would lose its limit on length in this format";
            return Err(FileError::file(path, problem).into());
        }
        Ok(FORMAT.save(self.contents(), path)?)
    }

    /// A checksum of the tensors that [`save`](Self::save) writes, and of their description.
    pub fn checksum(&self) -> u32 {
        self.contents().checksum(FORMAT.text_keys)
    }

    /// Whether [`save`](Self::save) can write this model, which it cannot if it is model2vec's.
    pub fn is_own(&self) -> bool {
        self.habits.is_none()
    }

    fn contents(&self) -> TensorFile<'_> {
        let shape = self.network.shape;
        let mut file = TensorFile::default();
        file.insert_array(ROWS, matrix(self.student().rows, shape.size));
        file.insert_array(WEIGHTS, ArrayView1::from(&self.weights));
        for ((role, _), layer) in shape.layers().into_iter().zip(&self.network.layers) {
            file.insert_array(role.name(), matrix(&layer.values, layer.outputs));
        }
        file.set_metadata(SHAPE_KEY, json!(shape).to_string());
        file.set_metadata(TOKENISER_KEY, self.pieces.description.clone());
        file
    }

    /// Opens a file that [`save`](Self::save) wrote, or a folder of model2vec's.
    ///
    /// The file stays mapped into memory. It is safe to delete it, or to replace it as `save` and `mv`
    /// do, but not to overwrite it in place, as `cp` does.
    pub fn load(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return model2vec::load(path);
        }
        let file = TensorFile::open(path)?;
        FORMAT.check(&file, path)?;
        Ok(Self::decode(file).map_err(|problem| FileError::file(path, problem))?)
    }

    fn decode(file: TensorFile<'static>) -> Result<Self, String> {
        let text = |key| file.metadata(key).ok_or(format!("its header has no `{key}`"));
        let shape: Shape = serde_json::from_str(text(SHAPE_KEY)?)
            .map_err(|error| format!("its `{SHAPE_KEY}` is wrong: {error}"))?;
        let is_fit = |width: &usize| (1..=MAX_WIDTH).contains(width) && width.is_multiple_of(LANES);
        let widths = [shape.size, shape.state, shape.hidden];
        if !widths[..if shape.compose == Compose::Sum { 1 } else { 3 }].iter().all(is_fit) {
            return Err(format!("its widths must be multiples of {LANES}, up to {MAX_WIDTH}"));
        }
        let pieces =
            Pieces::new(text(TOKENISER_KEY)?.to_owned()).map_err(|error| error.to_string())?;
        let count = pieces.count();
        let floats = |name: &str, expected: &[usize]| {
            let values = file.floats(name).filter(|_| file.shape(name) == Some(expected));
            let problem = || format!("`{name}` must be finite f32s of the shape {expected:?}");
            values.filter(|values| is_finite(values)).ok_or_else(problem)
        };
        floats(ROWS, &[count, shape.size])?;
        let weights = floats(WEIGHTS, &[count])?.to_vec();
        let layer = |(role, [inputs, outputs]): (Role, [usize; 2])| {
            Ok(Layer::new(floats(role.name(), &[inputs + 1, outputs])?.to_vec(), outputs))
        };
        let layers = shape.layers().into_iter().map(layer).collect::<Result<_, String>>()?;
        Ok(Self::new(pieces, Table::Mapped(file), weights, Network { shape, layers }))
    }
}
