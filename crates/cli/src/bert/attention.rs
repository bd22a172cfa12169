//! `compsem bert attention`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::drawing::{AttentionMap, attention_maps_svg};
use compsem_datasets::StoreOptions;
use compsem_sentence_encoders::bert::{Head, Heads, Purpose, Strengths};
use compsem_tensor::{Device, to_vec};
use serde_json::json;

use super::ModelFlags;
use crate::options::Common;

/// The most attention weights in one output: 144 heads over 128 pieces, or 9 over 512.
const MAX_CELLS: usize = 144 * 128 * 128;
/// How many chosen maps go in a row. Their labels make them too wide for more.
const CHOSEN_IN_A_ROW: usize = 4;

#[derive(Args)]
pub(crate) struct Attention {
    #[command(flatten)]
    model: ModelFlags,
    /// The text to read
    text: String,
    /// The second text of a pair
    second: Option<String>,
    /// Give only these heads, written as for --off. Up to 12 are drawn large, with their word pieces
    #[arg(long, value_name = "HEADS")]
    heads: Option<Heads>,
    /// With --json, add the hidden states: the embeddings, and each layer's output
    #[arg(long)]
    states: bool,
    #[command(flatten)]
    data: StoreOptions,
}

impl Attention {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        ensure!(common.json || !self.states, "--states needs --json");
        let bert = self.model.load(Purpose::Attention, &self.data, device)?;
        let pieces = bert.pieces(&self.text, self.second.as_deref())?;
        let columns = if self.heads.is_some() { CHOSEN_IN_A_ROW } else { bert.shape()[1] };
        let heads = self.heads.map_or(Ok(bert.heads()), |heads| heads.within(bert.shape()))?;
        let size = pieces.names().len();
        ensure!(
            heads.len() * size * size <= MAX_CELLS,
            "for {size} word pieces, choose at most {} heads with --heads",
            MAX_CELLS / (size * size)
        );
        let trace = bert.trace(&pieces)?;
        let maps = heads.into_iter().map(|head| {
            let weights = trace.map(head);
            (head, Strengths::of(&weights, pieces.boundary()), weights)
        });

        if !common.json {
            let captioned = |(head, strengths, weights): (Head, Strengths, _)| AttentionMap {
                caption: format!("{head} {}", strengths.pattern().name()),
                weights,
            };
            let maps: Vec<_> = maps.map(captioned).collect();
            let picture = attention_maps_svg(pieces.names(), &maps, columns);
            return Ok(writeln!(io::stdout(), "{picture}")?);
        }
        let heads = maps.map(|(Head { layer, head }, strengths, weights)| {
            json!({
                "layer": layer + 1, "head": head + 1, "pattern": strengths.pattern(), "strengths": strengths,
                "weights": weights.chunks(size).collect::<Vec<_>>(),
            })
        });
        let mut object = json!({ "pieces": pieces.names(), "heads": heads.collect::<Vec<_>>() });
        if self.states {
            let values = to_vec(&trace.states);
            let states: Vec<&[f32]> = values.chunks(trace.states.size()[2] as usize).collect();
            object["states"] = json!(states.chunks(size).collect::<Vec<_>>());
        }
        Ok(writeln!(io::stdout(), "{object}")?)
    }
}
