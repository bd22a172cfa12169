//! `compsem vectors info` and `compsem vectors words`.

use std::io::{self, BufWriter, Write};

use clap::Args;
use compsem_files::printable;
use serde_json::json;

use super::files::Input;
use crate::options::Common;
use crate::output::Summary;

const SHOWN_WORDS: usize = 10;

#[derive(Args)]
pub(crate) struct Info {
    #[command(flatten)]
    input: Input,
}

impl Info {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let vectors = self.input.load()?;
        let vocab = vectors.vocab();
        let dimensions = vectors.dimensions();
        let first = Vec::from_iter(vocab.words().take(SHOWN_WORDS));
        let mut summary = Summary::default();
        summary.add("words", vocab.len().to_string(), json!({ "words": vocab.len() }));
        summary.add("dimensions", dimensions.to_string(), json!({ "dimensions": dimensions }));
        summary.add("first", printable(&first.join(" ")), json!({ "first_words": first }));
        let tokens: Option<u64> = vocab.words().map(|word| vectors.count(word)).sum();
        let text = tokens
            .map_or("unknown".to_owned(), |tokens| format!("{tokens} of these words in training"));
        summary.add("tokens", text, json!({ "tokens": tokens }));
        let has_contexts = first.first().is_some_and(|word| vectors.context(word).is_some());
        for (label, is_there) in [("contexts", has_contexts), ("subwords", vectors.has_subwords())]
        {
            summary.add(label, if is_there { "yes" } else { "no" }, json!({ label: is_there }));
        }
        Ok(summary.print(common.json)?)
    }
}

#[derive(Args)]
pub(crate) struct Words {
    #[command(flatten)]
    input: Input,
    /// Put a tab and its count in training after each word
    #[arg(long)]
    counts: bool,
}

impl Words {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let vectors = self.input.load()?;
        let mut output = BufWriter::new(io::stdout().lock());
        for word in vectors.vocab().words() {
            match vectors.count(word) {
                None if self.counts => anyhow::bail!("this file has no counts"),
                count if common.json => {
                    writeln!(output, "{}", json!({ "word": word, "count": count }))?
                }
                Some(count) if self.counts => writeln!(output, "{}\t{count}", printable(word))?,
                _ => writeln!(output, "{}", printable(word))?,
            }
        }
        Ok(output.flush()?)
    }
}
