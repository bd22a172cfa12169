//! `compsem bert attention`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::drawing::{AttentionMap, attention_maps_svg};
use compsem_datasets::StoreOptions;
use compsem_sentence_encoders::bert::{Head, Heads, Purpose, Strengths};
use compsem_tensor::{Device, to_vec};
use serde_json::json;

use super::Checkpoint;
use crate::options::Common;

/// All 144 heads of 128 pieces, or 9 of 512.
const MAX_CELLS: usize = 144 * 128 * 128;
/// Maps with their pieces are too wide for more.
const CHOSEN_IN_A_ROW: usize = 4;

#[derive(Args)]
pub(crate) struct Attention {
    #[command(flatten)]
    checkpoint: Checkpoint,
    /// The text
    text: String,
    /// The second of a pair
    second: Option<String>,
    /// Only these heads, written as for --off. Up to 12 are drawn large, with their word pieces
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
        let bert = self.checkpoint.load_for(Purpose::Attention, &self.data, device)?;
        let (pieces, shape) = (bert.pieces(&self.text, self.second.as_deref())?, bert.shape());
        let columns = if self.heads.is_some() { CHOSEN_IN_A_ROW } else { shape[1] };
        let heads = self.heads.unwrap_or(Heads::all(shape[0])).within(shape)?;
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
            return Ok(writeln!(
                io::stdout(),
                "{}",
                attention_maps_svg(pieces.names(), &maps, columns)
            )?);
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
            let states: Vec<&[f32]> = values.chunks(bert.state_size()).collect();
            object["states"] = json!(states.chunks(size).collect::<Vec<_>>());
        }
        Ok(writeln!(io::stdout(), "{object}")?)
    }
}
