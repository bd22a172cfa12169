//! `compsem bert patterns` and `compare`: a figure for each head, over a file of texts.

use anyhow::{Result, ensure};
use clap::Args;
use compsem_datasets::StoreOptions;
use compsem_sentence_encoders::bert::{Heads, Pattern, Purpose, Strengths};
use compsem_tensor::Device;
use serde_json::{Map, Value, json};

use super::texts::Texts;
use super::{Checkpoint, open};
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Patterns {
    #[command(flatten)]
    checkpoint: Checkpoint,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    data: StoreOptions,
}

impl Patterns {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        let bert = self.checkpoint.load_for(Purpose::Attention, &self.data, device)?;
        let shape @ [layers, width] = bert.shape();
        let heads = Heads::all(layers).within(shape)?;
        let mut counts = vec![[0_usize; Pattern::ALL.len()]; heads.len()];
        let total = self.texts.each(|text| {
            let pieces = text.pieces(&bert)?;
            let trace = bert.trace(&pieces)?;
            for (&head, counts) in heads.iter().zip(&mut counts) {
                counts[Strengths::of(&trace.map(head), pieces.boundary()).pattern() as usize] += 1;
            }
            Ok(())
        })?;

        let mut summary = Summary::default();
        summary.add("texts", total.to_string(), json!({ "texts": total }));
        let share = |heads: &[[usize; 5]], pattern: Pattern| {
            let maps: usize = heads.iter().map(|counts| counts[pattern as usize]).sum();
            maps as f64 / (total * heads.len()) as f64
        };
        let shares = |heads: &[[usize; 5]]| -> Map<_, _> {
            Pattern::ALL
                .map(|pattern| (pattern.name().to_owned(), share(heads, pattern).into()))
                .into_iter()
                .collect()
        };
        let overall =
            Pattern::ALL.map(|pattern| format!("{:.1}%", 100.0 * share(&counts, pattern)));
        summary.add_table(
            "shares",
            &Pattern::ALL.map(Pattern::name),
            [overall.into()],
            shares(&counts).into(),
        );
        let commonest = |counts: &[usize; 5]| {
            let pattern = Pattern::ALL.into_iter().max_by_key(|&pattern| counts[pattern as usize]);
            pattern.map_or("", Pattern::name).chars().take(4).collect()
        };
        let by_head =
            counts.chunks(width).map(|layer| layer.chunks(1).map(shares).collect::<Value>());
        add_grid(
            &mut summary,
            "heads",
            counts.iter().map(commonest).collect(),
            width,
            by_head.collect(),
        );
        Ok(summary.print(common.json)?)
    }
}

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    checkpoint: Checkpoint,
    /// The checkpoint to compare it with, such as the same before fine-tuning
    other: String,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    data: StoreOptions,
}

impl Compare {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        let bert = self.checkpoint.load_for(Purpose::Attention, &self.data, device)?;
        let other = open(self.other.as_ref(), Purpose::Attention, &self.data, device)?;
        let [layers, width] = bert.shape();
        let mut sums = vec![0.0; layers * width];
        let total = self.texts.each(|text| {
            let pieces = [text.pieces(&bert)?, text.pieces(&other)?];
            ensure!(
                pieces[0].names() == pieces[1].names(),
                text.error("the models cut this text into different word pieces")
            );
            let cosines = bert.trace(&pieces[0])?.similarities(&other.trace(&pieces[1])?)?;
            sums.iter_mut().zip(cosines).for_each(|(sum, cosine)| *sum += f64::from(cosine));
            Ok(())
        })?;

        let cosines: Vec<f64> = sums.iter().map(|sum| sum / total as f64).collect();
        let mean = cosines.iter().sum::<f64>() / cosines.len() as f64;
        let mut summary = Summary::default();
        summary.add("texts", total.to_string(), json!({ "texts": total }));
        summary.add("mean cosine", format!("{mean:.3}"), json!({ "mean_cosine": mean }));
        let cells = cosines.iter().map(|cosine| format!("{cosine:.2}")).collect();
        add_grid(
            &mut summary,
            "cosines",
            cells,
            width,
            json!(cosines.chunks(width).collect::<Vec<_>>()),
        );
        Ok(summary.print(common.json)?)
    }
}

/// A row for each layer and a column for each head.
fn add_grid(summary: &mut Summary, key: &str, cells: Vec<String>, width: usize, json: Value) {
    let numbers: Vec<String> = (1..=width).map(|head| head.to_string()).collect();
    let headings: Vec<&str> =
        ["layer \\ head"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let rows =
        cells.chunks(width).zip(1..).map(|(cells, layer)| [&[format!("{layer}")], cells].concat());
    summary.add_table(key, &headings, rows, json);
}
