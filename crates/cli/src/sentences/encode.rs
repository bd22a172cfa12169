//! `compsem sentences encode`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use compsem_files::{stream_atomically, uncompressed_name};
use ndarray_npy::WriteNpyExt;
use serde_json::json;

use super::encoder::{Method, read_lines};
use crate::options::Common;
use crate::vectors::check_outside;

#[derive(Args)]
pub(crate) struct Encode {
    /// A file of word vectors
    vectors: PathBuf,
    /// A sentence on each line [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// A .npy file for a float32 matrix, or any other name for text [default: text, on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    method: Method,
}

impl Encode {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        common.start()?;
        let extension = self.out.as_deref().and_then(|path| uncompressed_name(path).extension());
        let as_matrix = extension.is_some_and(|name| name.eq_ignore_ascii_case("npy"));
        anyhow::ensure!(!(as_matrix && common.json), "a .npy file cannot be JSON");
        if let Some(out) = &self.out {
            check_outside(out, &self.vectors).and(check_outside(out, &self.file))?;
        }
        let (encoder, _) = self.method.load(&self.vectors, common.seed)?;
        let lines = read_lines(&self.file)?;
        let matrix = encoder.compose(&Vec::from_iter(lines.iter().map(String::as_str)))?;
        let blank = matrix.rows().into_iter().filter(|row| row.iter().all(|&x| x == 0.0)).count();
        if blank > 0 {
            tracing::warn!("rows of zeros, for lines with no known word: {blank}");
        }
        let write = |output: &mut dyn Write| {
            if as_matrix {
                return matrix.write_npy(output).map_err(io::Error::other);
            }
            for row in matrix.rows() {
                if common.json {
                    writeln!(output, "{}", json!(row.to_vec()))?;
                } else {
                    writeln!(output, "{}", row.map(f32::to_string).to_vec().join(" "))?;
                }
            }
            output.flush()
        };
        match &self.out {
            Some(path) => Ok(stream_atomically(path, write)?),
            None => Ok(write(&mut BufWriter::new(io::stdout().lock()))?),
        }
    }
}
