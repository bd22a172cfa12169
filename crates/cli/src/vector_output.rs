//! Writing a vector for each input row: what the three `encode` commands share.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use compsem_files::{OutputGate, extension, is_stream, stream_atomically, stream_with_header};
use serde_json::json;

/// NumPy pads a header to a multiple of 64 bytes, and this many hold any shape of two numbers.
const NPY_HEADER_BYTES: usize = 128;

/// Takes a row's vector, or `None` for a row of zeros.
pub(crate) type WriteRow<'a> = dyn FnMut(Option<&[f32]>) -> Result<()> + 'a;

#[derive(Args)]
pub(crate) struct VectorOutput {
    /// A .npy file for a float32 matrix, or any other name for text [default: text, on standard output]
    #[arg(long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    out: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Json,
    Matrix,
}

/// An output that has passed the gate.
pub(crate) struct VectorWriter<'a> {
    path: &'a Path,
    format: Format,
}

impl VectorOutput {
    /// Refuses an output that cannot be written, or that is one of `inputs`.
    pub(crate) fn prepare(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        as_json: bool,
    ) -> Result<VectorWriter<'_>> {
        let is_matrix = extension(&self.out) == "npy";
        ensure!(!(is_matrix && as_json), "a .npy file cannot be JSON");
        OutputGate::new(inputs).admit(&self.out)?;
        let text = if as_json { Format::Json } else { Format::Text };
        Ok(VectorWriter { path: &self.out, format: if is_matrix { Format::Matrix } else { text } })
    }
}

impl VectorWriter<'_> {
    /// Writes the vectors of `size` numbers that `produce` passes to its callback. If that fails, a file is left
    /// as it was, since a short one would pass for a whole one.
    pub(crate) fn write(
        self,
        size: usize,
        produce: impl FnOnce(&mut WriteRow) -> Result<()>,
    ) -> Result<()> {
        let zeros = vec![0.0; size];
        let flushes_rows = is_stream(self.path);
        let mut failure = None;
        let write_rows = |sink: &mut dyn Write| {
            let mut rows = 0;
            let produced = produce(&mut |vector| {
                let vector = vector.unwrap_or(&zeros);
                ensure!(
                    vector.iter().all(|value| value.is_finite()),
                    "its vector has a number that is not finite"
                );
                self.format.write_row(vector, sink)?;
                rows += 1;
                Ok(if flushes_rows { sink.flush() } else { Ok(()) }?)
            });
            produced.map(|()| rows).map_err(|error| {
                error.downcast().unwrap_or_else(|other| {
                    failure = Some(other);
                    io::ErrorKind::Other.into()
                })
            })
        };
        let written = match self.format {
            Format::Matrix => {
                stream_with_header(self.path, |sink| Ok(npy_header(write_rows(sink)?, size)))
            }
            _ => stream_atomically(self.path, |sink| write_rows(sink).map(drop)),
        };
        failure.map_or_else(|| Ok(written?), Err)
    }
}

impl Format {
    fn write_row(self, vector: &[f32], sink: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Matrix => sink.write_all(bytemuck::cast_slice(vector)),
            Self::Json => writeln!(sink, "{}", json!(vector)),
            Self::Text => {
                let numbers: Vec<String> = vector.iter().map(f32::to_string).collect();
                writeln!(sink, "{}", numbers.join(" "))
            }
        }
    }
}

/// Version 1.0 of NumPy's format: its mark, the length of the rest, and the shape as Python.
/// `ndarray-npy` writes a header only with the whole matrix, which would have to be held.
fn npy_header(rows: usize, columns: usize) -> [u8; NPY_HEADER_BYTES] {
    let mut header = b"\x93NUMPY\x01\x00".to_vec();
    let length = NPY_HEADER_BYTES - header.len() - size_of::<u16>();
    header.extend((length as u16).to_le_bytes());
    let shape = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
    header.extend(format!("{shape:width$}\n", width = length - 1).bytes());
    header.try_into().expect("the shape was padded to fit")
}
