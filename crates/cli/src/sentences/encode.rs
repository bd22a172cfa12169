//! `compsem sentences encode`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use compsem_corpora::Sentence;
use compsem_embeddings::ComposedWords;

use super::encoder::{Method, read_texts};
use crate::input::{Rows, Sentences, answer_rows, as_raw_text, raw_text};
use crate::options::Common;
use crate::vector_output::VectorOutput;

#[derive(Args)]
pub(crate) struct Encode {
    /// A file of word vectors
    vectors: PathBuf,
    #[command(flatten)]
    sentences: Sentences,
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    method: Method,
}

impl Encode {
    pub(super) fn run(self, common: &Common) -> Result<()> {
        common.start()?;
        let inputs = [&self.vectors, &self.sentences.file].into_iter().chain(&self.method.fit);
        let writer = self.output.prepare(inputs, common.json)?;
        let (encoder, _) = self.method.load(&self.vectors, common.seed, &self.sentences.flags)?;
        let source = self.sentences.open(as_raw_text(), Rows::Of(1))?;
        let mut zero_rows = 0;
        writer.write(encoder.size(), |write| {
            let mut write_row = |vector: &[f32]| {
                zero_rows += usize::from(vector.iter().all(|&value| value == 0.0));
                write(Some(vector))
            };
            if encoder.is_streamable() {
                let admit = |row: Vec<Sentence>| Ok(Some(raw_text(&row[0])));
                let print = |answer: Option<(&String, Vec<f32>)>| {
                    answer.map_or(Ok(()), |(_, vector)| write_row(&vector))
                };
                return answer_rows(source, admit, |texts| compose(&encoder, texts), print);
            }
            // These methods weigh each word by the statistics of all the sentences.
            compose(&encoder, &read_texts(source)?)?.iter().try_for_each(|vector| write_row(vector))
        })?;
        if zero_rows > 0 {
            tracing::warn!("rows of zeros, for lines with no known word: {zero_rows}");
        }
        Ok(())
    }
}

fn compose(encoder: &ComposedWords, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let matrix = encoder.compose(&Vec::from_iter(texts.iter().map(String::as_str)))?;
    Ok(matrix.rows().into_iter().map(|row| row.to_vec()).collect())
}
