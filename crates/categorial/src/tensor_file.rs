//! Named arrays and text in the safetensors format, which NumPy and PyTorch users can read.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;

use compsem_files::{Error, stream_atomically};
use compsem_tensor::kernels::Mapped;
use ndarray::{ArrayD, ArrayView2};
use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorInfo};

pub(crate) struct TensorFile {
    bytes: Mapped,
    /// Where the arrays start.
    start: usize,
    header: Metadata,
}

impl TensorFile {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::file(path, "this is a folder, and a lexicon is one file"));
        }
        let bytes =
            File::open(path).and_then(|file| Mapped::new(&file, None)).map_err(Error::io(path))?;
        let (length, header) = SafeTensors::read_metadata(&bytes).map_err(|error| {
            Error::file(path, format!("this is not a lexicon, or it is damaged ({error})"))
        })?;
        Ok(Self { bytes, start: size_of::<u64>() + length, header })
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.header.metadata().as_ref()?.get(key).map(String::as_str)
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.header.offset_keys()
    }

    pub(crate) fn array(&self, name: &str) -> Result<ArrayD<f32>, String> {
        let info = self.header.info(name).ok_or_else(|| format!("it has no tensor `{name}`"))?;
        let bytes = &self.bytes[self.start..][info.data_offsets.0..info.data_offsets.1];
        let values: Vec<f32> = match info.dtype {
            Dtype::F32 => {
                bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
            }
            Dtype::F64 => {
                bytes.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect()
            }
            other => return Err(format!("`{name}` is {other}, and must be F32 or F64")),
        };
        if !values.iter().all(|value| value.is_finite()) {
            return Err(format!("`{name}` holds a value that is not a finite number"));
        }
        ArrayD::from_shape_vec(info.shape.clone(), values)
            .map_err(|error| format!("`{name}`: {error}"))
    }
}

/// Streams the arrays out, so that they are never held twice.
pub(crate) fn write(
    path: &Path,
    text: HashMap<String, String>,
    arrays: &[(String, ArrayView2<f32>)],
) -> Result<(), Error> {
    let mut end = 0;
    let describe = |(name, array): &(String, ArrayView2<f32>)| {
        let start = end;
        end += array.len() * size_of::<f32>();
        let shape = array.shape().to_vec();
        (name.clone(), TensorInfo { dtype: Dtype::F32, shape, data_offsets: (start, end) })
    };
    let header = Metadata::new(Some(text), arrays.iter().map(describe).collect());
    stream_atomically(path, |file| {
        let mut header = serde_json::to_vec(&header.map_err(io::Error::other)?)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        file.write_all(&(header.len() as u64).to_le_bytes())?;
        file.write_all(&header)?;
        arrays.iter().try_for_each(|(_, array)| {
            let array = array.as_standard_layout();
            file.write_all(bytemuck::cast_slice(array.as_slice().expect("it is in order")))
        })
    })
}
