//! `compsem encode`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_files::{stream_atomically, uncompressed_name};
use compsem_tensor::kernels::Mapped;
use compsem_training::SentenceModel;
use ndarray::ArrayView2;
use ndarray_npy::WriteNpyExt;
use serde_json::json;

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;

#[derive(Args)]
pub(crate) struct Encode {
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    questions: Questions,
}

impl Encode {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let loaded = common.load(&self.questions.model)?;
        self.output.write(loaded.0.vector_size(), common.json, |write| {
            self.questions.answer(&loaded, Rows::Of(1), SentenceModel::encode, |answer| {
                write(answer.map(|(_, vector)| vector))
            })
        })
    }
}

#[derive(Args)]
pub(crate) struct VectorOutput {
    /// A .npy file for a float32 matrix, or any other name for text [default: text, on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl VectorOutput {
    /// Writes the vectors that `produce` hands over, with zeros for `None`.
    pub(crate) fn write(
        &self,
        size: usize,
        as_json: bool,
        produce: impl FnOnce(&mut dyn FnMut(Option<Vec<f32>>) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let is_npy = |path: &Path| {
            uncompressed_name(path).extension().is_some_and(|name| name.eq_ignore_ascii_case("npy"))
        };
        let as_matrix = self.out.as_deref().is_some_and(is_npy);
        ensure!(!(as_matrix && as_json), "a .npy file cannot be JSON");
        let write_all = |output: &mut dyn Write| {
            produce(&mut |vector| {
                let vector = vector.unwrap_or_else(|| vec![0.0; size]);
                Ok(if as_matrix {
                    output.write_all(bytemuck::cast_slice(&vector))
                } else if as_json {
                    writeln!(output, "{}", json!(vector))
                } else {
                    writeln!(
                        output,
                        "{}",
                        vector.iter().map(f32::to_string).collect::<Vec<_>>().join(" ")
                    )
                }?)
            })
        };
        let Some(path) = &self.out else { return write_all(&mut io::stdout()) };

        // A matrix's header needs the number of rows, so they wait on disk.
        let folder = std::path::absolute(path)?.with_file_name("");
        let mut spool = BufWriter::new(
            tempfile::tempfile_in(folder).with_context(|| path.display().to_string())?,
        );
        write_all(&mut spool)?;
        let bytes = Mapped::new(&spool.into_inner()?, None)?;
        Ok(stream_atomically(path, |file| {
            if !as_matrix {
                return file.write_all(&bytes);
            }
            let values: &[f32] = bytemuck::try_cast_slice(&bytes).unwrap_or_default();
            let matrix = ArrayView2::from_shape((values.len() / size, size), values)
                .expect("the rows are whole");
            matrix.write_npy(file).map_err(io::Error::other)
        })?)
    }
}
