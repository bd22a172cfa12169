//! Named tensors and text in the safetensors format, which NumPy and PyTorch users can read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use compsem_files::{Error as FileError, Input, stream_atomically, uncompressed_name};
use half::{bf16, f16};
use ndarray::{ArrayD, ArrayView, Dimension};
use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorInfo};

use crate::Error;
use crate::kernels::{Mapped, is_finite};

const _: () = assert!(cfg!(target_endian = "little"), "safetensors files are little-endian");

/// A file starts with its header's length, in this many bytes, and pads the header to a multiple.
const LENGTH_BYTES: usize = size_of::<u64>();
/// No reader of safetensors accepts a longer header.
const MAX_HEADER_BYTES: usize = 100_000_000;

/// A tensor is read in pieces of this size, so that it is never in memory twice.
const PIECE_BYTES: usize = 4 << 20;

/// The contents of a safetensors file, independent of any device.
///
/// Tensors of F32, F64, F16 and BF16 are read as `f32`. A number that is not finite is neither read
/// nor written. Equal contents give equal bytes.
#[derive(Debug, Default)]
pub struct TensorFile<'a> {
    tensors: BTreeMap<String, Entry<'a>>,
    metadata: BTreeMap<String, String>,
    source: Source,
}

#[derive(Debug)]
struct Entry<'a> {
    dtype: Dtype,
    shape: Vec<usize>,
    data: Data<'a>,
}

#[derive(Debug)]
enum Data<'a> {
    Inserted(Cow<'a, [f32]>),
    /// A range of the [`Source`].
    Stored(Range<usize>),
}

/// The bytes of the file that was opened.
#[derive(Debug)]
enum Source {
    Mapped(Mapped),
    InMemory(Vec<u8>),
}

impl Default for Source {
    fn default() -> Self {
        Self::InMemory(Vec::new())
    }
}

impl Source {
    fn open(path: &Path) -> Result<Self, FileError> {
        let is_compressed = path.file_name() != Some(uncompressed_name(path).as_os_str());
        if path.is_file() && !is_compressed {
            let mapped = File::open(path).and_then(|file| Mapped::new(&file, None));
            return mapped.map(Self::Mapped).map_err(FileError::io(path));
        }
        let mut bytes = Vec::new();
        Input::open(path)?.read_to_end(&mut bytes).map_err(FileError::io(path))?;
        Ok(Self::InMemory(bytes))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::InMemory(bytes) => bytes,
        }
    }
}

impl<'a> TensorFile<'a> {
    /// Maps a file into memory and reads its header. A pipe or a compressed file is read whole.
    /// A [mapped](Mapped) file must not be changed in place while this value lives.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let source = Source::open(path)?;
        let (length, header) = SafeTensors::read_metadata(source.bytes())
            .map_err(|error| FileError::file(path, Error::Format(error.to_string())))?;
        let start = LENGTH_BYTES + length;
        let tensors = header.tensors().into_iter().map(|(name, info)| {
            let data = Data::Stored(start + info.data_offsets.0..start + info.data_offsets.1);
            (name, Entry { dtype: info.dtype, shape: info.shape.clone(), data })
        });
        let metadata = header.metadata().clone().into_iter().flatten().collect();
        Ok(Self { tensors: tensors.collect(), metadata, source })
    }

    /// The tensors' names, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    /// A tensor's shape, if the file has that tensor.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        Some(&self.tensors.get(name)?.shape)
    }

    /// The number of values in all the tensors.
    pub fn values(&self) -> usize {
        self.tensors.values().map(|entry| entry.shape.iter().product::<usize>()).sum()
    }

    /// A copy of a tensor.
    pub fn array(&self, name: &str) -> Result<ArrayD<f32>, Error> {
        let mut values =
            Vec::with_capacity(self.shape(name).map_or(0, |shape| shape.iter().product()));
        self.read(name, |piece| values.extend_from_slice(piece))?;
        ArrayD::from_shape_vec(self.tensors[name].shape.clone(), values)
            .map_err(|error| Error::Format(format!("`{name}`: {error}")))
    }

    /// A tensor's values where they lie, if they are aligned `f32`s. They are not checked.
    pub fn floats(&self, name: &str) -> Option<&[f32]> {
        let entry = self.tensors.get(name).filter(|entry| entry.dtype == Dtype::F32)?;
        bytemuck::try_cast_slice(self.bytes_of(entry)).ok()
    }

    /// Calls `visit` with a tensor's values in row-major order, a piece at a time.
    pub(crate) fn read(&self, name: &str, mut visit: impl FnMut(&[f32])) -> Result<(), Error> {
        let entry = self.tensors.get(name).ok_or_else(|| Error::MissingTensor(name.to_owned()))?;
        for bytes in self.pieces_of(entry) {
            let values = match entry.dtype {
                Dtype::F32 => decode(bytes, f32::from_le_bytes),
                Dtype::F64 => decode(bytes, |number| f64::from_le_bytes(number) as f32),
                Dtype::F16 => decode(bytes, |number| f16::from_le_bytes(number).to_f32()),
                Dtype::BF16 => decode(bytes, |number| bf16::from_le_bytes(number).to_f32()),
                other => {
                    return Err(Error::Type { name: name.to_owned(), found: other.to_string() });
                }
            };
            require_finite(name, &values)?;
            visit(&values);
        }
        Ok(())
    }

    /// Stores an array. It is copied only if it is not in row-major order.
    pub fn insert_array<D: Dimension>(&mut self, name: &str, array: ArrayView<'a, f32, D>) {
        let values = array.to_slice().map_or_else(|| array.iter().copied().collect(), Cow::from);
        self.insert_values(name, array.shape().to_vec(), values);
    }

    pub(crate) fn insert_values(&mut self, name: &str, shape: Vec<usize>, values: Cow<'a, [f32]>) {
        let entry = Entry { dtype: Dtype::F32, shape, data: Data::Inserted(values) };
        self.tensors.insert(name.to_owned(), entry);
    }

    /// Text from the file's header.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// Stores text in the file's header.
    pub fn set_metadata(&mut self, key: &str, value: String) {
        self.metadata.insert(key.to_owned(), value);
    }

    /// A CRC-32 of the tensors' bytes in the order of their names, and then of the header's text
    /// under `keys`. Files store it, so its definition must stay.
    pub fn checksum(&self, keys: &[&str]) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        for entry in self.tensors.values() {
            self.pieces_of(entry).for_each(|piece| sum.update(piece));
        }
        for text in keys.iter().filter_map(|key| self.metadata(key)) {
            sum.update(text.as_bytes());
        }
        sum.finalize()
    }

    /// Replaces `path` atomically. The tensors are streamed out, so they are never held twice.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        let header = self.header().map_err(|error| FileError::file(path, error))?;
        stream_atomically(path, |file| {
            file.write_all(&(header.len() as u64).to_le_bytes())?;
            file.write_all(&header)?;
            self.tensors.values().try_for_each(|entry| file.write_all(self.bytes_of(entry)))
        })
    }

    /// The library's writers put the metadata in the random order of a `HashMap`, so the header
    /// that it makes is sorted here.
    fn header(&self) -> Result<Vec<u8>, Error> {
        let mut infos = Vec::new();
        let mut start = 0;
        for (name, entry) in &self.tensors {
            if let Data::Inserted(values) = &entry.data {
                require_finite(name, values)?;
            }
            let end = start + self.bytes_of(entry).len();
            let shape = entry.shape.clone();
            let info = TensorInfo { dtype: entry.dtype, shape, data_offsets: (start, end) };
            infos.push((name.clone(), info));
            start = end;
        }
        let metadata = self.metadata.clone().into_iter().collect();
        let header = Metadata::new(Some(metadata), infos);
        let mut header =
            serde_json::json!(header.map_err(|error| Error::Format(error.to_string()))?);
        header.sort_all_objects();
        let mut bytes = header.to_string().into_bytes();
        bytes.resize(bytes.len().next_multiple_of(LENGTH_BYTES), b' ');
        if bytes.len() > MAX_HEADER_BYTES {
            return Err(Error::HeaderTooLarge);
        }
        Ok(bytes)
    }

    /// A tensor's bytes, piece by piece. A mapped piece leaves memory when the next is asked for.
    fn pieces_of<'b>(&'b self, entry: &'b Entry<'a>) -> impl Iterator<Item = &'b [u8]> {
        let mut pieces = self.bytes_of(entry).chunks(PIECE_BYTES);
        let mut done = 0..0;
        std::iter::from_fn(move || {
            if let (Source::Mapped(file), Data::Stored(range)) = (&self.source, &entry.data) {
                file.release(range.start + done.start..range.start + done.end);
            }
            let piece = pieces.next()?;
            done = done.end..done.end + piece.len();
            Some(piece)
        })
    }

    fn bytes_of<'b>(&'b self, entry: &'b Entry<'a>) -> &'b [u8] {
        match &entry.data {
            Data::Inserted(values) => bytemuck::cast_slice(values),
            Data::Stored(range) => &self.source.bytes()[range.clone()],
        }
    }
}

fn decode<const WIDTH: usize>(bytes: &[u8], number: impl Fn([u8; WIDTH]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| number(bytes)).collect()
}

fn require_finite(name: &str, values: &[f32]) -> Result<(), Error> {
    if is_finite(values) { Ok(()) } else { Err(Error::NotFinite(name.to_owned())) }
}
