//! `compsem listops`.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::bail;
use clap::{Args, value_parser};
use compsem_corpora::synthetic::ListOps;
use compsem_corpora::{LabelledOptions, LabelledReader};
use serde_json::json;

use crate::options::Common;

/// After this many draws without a new expression, none is assumed to be left.
const MAX_DRAWS: usize = 10_000;

#[derive(Args)]
pub(crate) struct Generate {
    /// How many expressions to write
    count: usize,
    /// Allow repeated expressions, which are common among the short ones
    #[arg(long)]
    repeats: bool,
    /// The most tokens that an expression may have
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u16).range(4..))]
    max_tokens: u16,
    /// A ListOps file, such as the test set, whose expressions must not appear; may be repeated
    #[arg(long, value_name = "FILE")]
    exclude: Vec<PathBuf>,
}

impl Generate {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let mut excluded = HashSet::new();
        for path in &self.exclude {
            for example in LabelledReader::open(path, &LabelledOptions::default())? {
                excluded.extend(example?.sentences.iter().map(|sentence| sentence.tokens.concat()));
            }
        }
        let mut items = ListOps::new(common.seed, self.max_tokens.into());
        let mut output = BufWriter::new(io::stdout());
        for written in 0..self.count {
            let mut draws = items.by_ref().take(MAX_DRAWS);
            let Some(item) =
                draws.find(|item| !excluded.contains(&item.expression.tokens.concat()))
            else {
                bail!("only {written} different expressions were found: raise --max-tokens");
            };
            if !self.repeats {
                excluded.insert(item.expression.tokens.concat());
            }
            let tree = item.expression.tree.expect("a generated expression has its tree");
            let expression = tree.to_brackets(&item.expression.tokens);
            if common.json {
                writeln!(output, "{}", json!({ "answer": item.answer, "expression": expression }))?;
            } else {
                writeln!(output, "{}\t{expression}", item.answer)?;
            }
        }
        Ok(output.flush()?)
    }
}
