//! `compsem bert patterns` and `compare`: a figure for each head, over a file of texts.

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_datasets::StoreOptions;
use compsem_experiments::open_bert;
use compsem_sentence_encoders::bert::{Pattern, Purpose};
use compsem_tensor::Device;
use serde_json::{Value, json};

use super::ModelFlags;
use super::texts::Texts;
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Patterns {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    data: StoreOptions,
}

impl Patterns {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        let bert = self.model.load(Purpose::Attention, &self.data, device)?;
        let [_, width] = bert.shape();
        let mut counts = vec![[0_usize; Pattern::ALL.len()]; bert.heads().len()];
        let total = self.texts.each(&bert, |_, pieces| {
            let patterns = bert.trace(&pieces)?.patterns(pieces.boundary());
            for (pattern, counts) in patterns.into_iter().zip(&mut counts) {
                counts[pattern as usize] += 1;
            }
            Ok(())
        })?;

        let share = |heads: &[[usize; 5]], pattern: Pattern| {
            let maps: usize = heads.iter().map(|counts| counts[pattern as usize]).sum();
            maps as f64 / (total * heads.len()) as f64
        };
        let shares = |heads: &[[usize; 5]]| {
            Value::from_iter(Pattern::ALL.map(|pattern| (pattern.name(), share(heads, pattern))))
        };
        let commonest = |counts: &[usize; 5]| {
            let pattern = Pattern::ALL.into_iter().max_by_key(|&pattern| counts[pattern as usize]);
            pattern.map_or("", Pattern::name).chars().take(4).collect()
        };

        let mut summary = Summary::default();
        summary.add("texts", total.to_string(), json!({ "texts": total }));
        let names = Pattern::ALL.map(Pattern::name);
        let cells = Pattern::ALL.map(|pattern| format!("{:.1}%", 100.0 * share(&counts, pattern)));
        summary.add_table("shares", &names, [cells.into()], shares(&counts));
        let cells = counts.iter().map(commonest).collect();
        add_grid(&mut summary, "heads", width, cells, counts.chunks(1).map(shares).collect());
        Ok(summary.print(common.json)?)
    }
}

#[derive(Args)]
pub(crate) struct Compare {
    #[command(flatten)]
    model: ModelFlags,
    /// The checkpoint to compare it with, such as the same before fine-tuning
    other: String,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    data: StoreOptions,
}

impl Compare {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        let bert = self.model.load(Purpose::Attention, &self.data, device)?;
        let other = open_bert(self.other.as_ref(), Purpose::Attention, &self.data, device)?;
        ensure!(bert.shape() == other.shape(), "the models need the same layers and heads");
        let [layers, width] = bert.shape();
        let mut sums = vec![0.0; layers * width];
        let total = self.texts.each(&bert, |row, pieces| {
            let theirs = self.texts.pieces(row, &other)?;
            let theirs = theirs.filter(|theirs| theirs.names() == pieces.names());
            let theirs = theirs.context("the models cut this text into different word pieces")?;
            let cosines = bert.trace(&pieces)?.similarities(&other.trace(&theirs)?)?;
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
            width,
            cells,
            cosines.into_iter().map(Value::from).collect(),
        );
        Ok(summary.print(common.json)?)
    }
}

/// Adds a table with a row for each layer and `width` heads in each. Each head has a cell for people
/// and a value for JSON.
fn add_grid(summary: &mut Summary, key: &str, width: usize, cells: Vec<String>, json: Vec<Value>) {
    let numbers: Vec<String> = (1..=width).map(|head| head.to_string()).collect();
    let headings: Vec<&str> =
        ["layer \\ head"].into_iter().chain(numbers.iter().map(String::as_str)).collect();
    let rows =
        cells.chunks(width).zip(1..).map(|(cells, layer)| [&[format!("{layer}")], cells].concat());
    summary.add_table(key, &headings, rows, json.chunks(width).collect());
}
