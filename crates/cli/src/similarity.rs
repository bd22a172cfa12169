//! `compsem similarity`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use compsem_corpora::Sentence;
use compsem_datasets::StoreOptions;
use compsem_tensor::kernels::{dot_product, normalised};
use serde_json::json;

use crate::encoder::{ENCODER_HELP, Encoder, Method};
use crate::input::{InputFlags, Rows, answer_rows, as_raw_text};
use crate::options::Common;

#[derive(Args)]
pub(crate) struct Similarity {
    #[arg(help = ENCODER_HELP)]
    encoder: PathBuf,
    /// A sentence. Alone, it is a file of pairs: a table, or lines with a tab [default: standard input]
    #[arg(value_name = "FIRST|FILE", default_value = "-", hide_default_value = true)]
    first: String,
    /// The sentence to compare it with
    second: Option<String>,
    #[command(flatten)]
    reading: InputFlags,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    data: StoreOptions,
}

impl Similarity {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let encoder =
            self.method.open(&self.encoder, common, &self.data, &self.reading)?.streamable()?;
        let print = |cosine: Option<f32>| {
            let text = match cosine {
                _ if common.json => json!({ "cosine": cosine }).to_string(),
                Some(cosine) => format!("{cosine:.4}"),
                None => String::new(),
            };
            Ok(writeln!(io::stdout(), "{text}")?)
        };
        if let Some(second) = self.second {
            let cosine = cosines(&encoder, &[[self.first, second]])?[0];
            return print(Some(
                cosine.context("the encoder knows no word of one of these sentences")?,
            ));
        }

        let source = self.reading.open(self.first.as_ref(), as_raw_text(), Rows::Of(2))?;
        let admit = |row: Vec<Sentence>| {
            Ok(Some([0, 1].map(|at| row[at].raw_text()))
                .filter(|pair| !pair.contains(&String::new())))
        };
        let mut blank_rows = 0;
        answer_rows(
            source,
            admit,
            |pairs| cosines(&encoder, pairs),
            |answer| {
                let cosine = answer.and_then(|(_, cosine)| cosine);
                blank_rows += usize::from(cosine.is_none());
                print(cosine)
            },
        )?;
        if blank_rows > 0 {
            tracing::warn!("rows left blank, for a sentence with no known word: {blank_rows}");
        }
        Ok(())
    }
}

/// Each pair's cosine, unless one of its vectors is zero.
fn cosines(encoder: &Encoder, pairs: &[[String; 2]]) -> Result<Vec<Option<f32>>> {
    let vectors = encoder.vectors(pairs.as_flattened())?;
    let cosine = |pair: &[Vec<f32>]| {
        let is_known = pair.iter().all(|vector| vector.iter().any(|&value| value != 0.0));
        is_known.then(|| dot_product(&normalised(&pair[0]), &normalised(&pair[1])))
    };
    Ok(vectors.chunks(2).map(cosine).collect())
}
