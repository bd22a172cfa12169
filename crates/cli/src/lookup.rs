//! `compsem lookup`.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use compsem_files::printable;
use serde_json::json;

use crate::answers::typed_sentence;
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
#[command(allow_missing_positional = true)]
pub(crate) struct Lookup {
    /// The folder that `compsem train --targets` wrote
    #[arg(env = "COMPSEM_DICTIONARY", default_value = "dictionary")]
    model: PathBuf,
    /// What the word means
    description: String,
    /// How many words to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

impl Lookup {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let (model, runtime) = common.load(&self.model)?;
        let description = typed_sentence(&self.description, &model, runtime)?;
        let words = model.lookup(&description, self.top)?;
        let unknown = model.unknown_words(&description);
        ensure!(unknown < description.tokens.len(), "the model knows none of these words");
        let mut summary = Summary::default();
        let cells =
            words.iter().map(|(word, cosine)| vec![printable(word), format!("{cosine:.3}")]);
        let rows = words.iter().map(|(word, cosine)| json!({ "word": word, "cosine": cosine }));
        summary.add_table("words", &["word", "cosine"], cells, rows.collect());
        Ok(summary.print(common.json)?)
    }
}
