//! `compsem attend`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use compsem_corpora::drawing::{Svg, heat_map_svg};
use serde_json::json;

use crate::answers::typed_sentence;
use crate::options::Common;

#[derive(Args)]
pub(crate) struct Attend {
    /// The folder that `compsem train --attention` wrote
    model: PathBuf,
    /// The first sentence; in brackets, if the model follows given trees
    premise: String,
    /// The second sentence
    hypothesis: String,
}

impl Attend {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let (model, runtime) = common.load(&self.model)?;
        let read = |text: &str| typed_sentence(text, &model, runtime);
        let pair = [read(&self.premise)?, read(&self.hypothesis)?];
        let attended = model.attend(&pair)?;

        let sides = pair.iter().map(|sentence| &sentence.tokens).zip(&attended);
        let text = if common.json {
            let sentences = sides.map(|(tokens, nodes)| {
                let (spans, weights): (Vec<_>, Vec<f32>) =
                    nodes.iter().map(|(span, weight)| ([span.start, span.end], weight)).unzip();
                json!({ "tokens": tokens, "spans": spans, "weights": weights })
            });
            json!({ "sentences": sentences.collect::<Vec<_>>() }).to_string()
        } else {
            Svg::stack(sides.map(|(tokens, weights)| heat_map_svg(tokens, weights))).to_string()
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}
