//! `compsem compose derive`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use compsem_categorial::ccg::{Derivation, Tensors, draw, read_auto};
use compsem_files::{OutputGate, is_standard_output, write_atomically};
use serde_json::json;

use super::query::add_nearest;
use crate::options::Common;
use crate::output::Summary;

/// How many of a tensor's values, and how many nearest nouns, are printed.
const SHOWN: usize = 8;

#[derive(Args)]
pub(crate) struct Derive {
    /// A phrase to find a derivation for
    #[arg(required_unless_present = "auto", conflicts_with = "auto", requires = "lexicon")]
    phrase: Vec<String>,
    /// Read derivations from this file, in AUTO format
    #[arg(long, value_name = "FILE")]
    auto: Option<PathBuf>,
    /// A trained lexicon, or a safetensors file whose tensors are named as in `eat (S\NP)/NP`
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// Find up to N derivations, the plainest first
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "auto")]
    most: usize,
    /// Draw the derivations in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Derive {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        if let Some(path) = &self.svg {
            OutputGate::new(self.auto.iter().chain(&self.lexicon)).admit(path)?;
        }
        let tensors = self.lexicon.as_deref().map(Tensors::load).transpose()?;
        let derivations = match (&self.auto, &tensors) {
            (Some(path), _) => read_auto(path)?,
            (None, Some(tensors)) => tensors.derive(&self.phrase.join(" "), self.most)?,
            (None, None) => anyhow::bail!("a phrase needs --lexicon"),
        };
        if let Some(path) = &self.svg {
            write_atomically(path, draw(&derivations).as_bytes())?;
            if is_standard_output(path) {
                return Ok(());
            }
        }
        for (derivation, number) in derivations.iter().zip(1..) {
            let summary = describe(derivation, tensors.as_ref());
            summary.with_context(|| format!("derivation {number}"))?.print(common.json)?;
        }
        Ok(())
    }
}

fn describe(derivation: &Derivation, tensors: Option<&Tensors>) -> anyhow::Result<Summary> {
    let mut summary = Summary::default();
    let text = derivation.to_string();
    let category = derivation.category().to_string();
    summary.add("derivation", &text, json!({ "derivation": text }));
    summary.add("category", &category, json!({ "category": category }));
    let Some(tensors) = tensors else { return Ok(summary) };

    let tensor = tensors.compose(derivation)?;
    let values: Vec<f32> = tensor.iter().copied().collect();
    let start: Vec<String> = values.iter().take(SHOWN).map(|value| format!("{value:.4}")).collect();
    let more = if values.len() > SHOWN { " …" } else { "" };
    let text = format!("{:?}: {}{more}", tensor.shape(), start.join(" "));
    summary.add("tensor", text, json!({ "shape": tensor.shape(), "values": values }));
    if let Some((lexicon, vector)) = tensors.trained().zip(tensor.view().into_dimensionality().ok())
    {
        add_nearest(&mut summary, &lexicon.nearest_nouns(vector, SHOWN)?);
    }
    Ok(summary)
}
