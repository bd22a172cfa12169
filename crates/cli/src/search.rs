//! `compsem search`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use compsem_datasets::{Store, StoreOptions};
use compsem_files::{Error as FileError, excerpt, printable};
use compsem_search::{Entry, Index};
use serde_json::json;

use crate::encoder::{ENCODER_HELP, Encoder, Method};
use crate::index_file::IndexFlags;
use crate::input::{InputFlags, Rows, Source, as_raw_text};
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Search {
    #[arg(help = ENCODER_HELP)]
    encoder: PathBuf,
    /// What to search: lines of text, a table, JSON, a treebank or CoNLL-U
    file: PathBuf,
    /// What to look for; each is searched for separately
    #[arg(value_name = "QUERY", required = true)]
    queries: Vec<String>,
    /// How many rows to list for each query
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    index: IndexFlags,
    #[command(flatten)]
    reading: InputFlags,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    data: StoreOptions,
}

/// The next row that has text, with its line as the note.
fn next_entry(source: &mut Source) -> Result<Option<Entry>, FileError> {
    while let Some(row) = source.next_row()? {
        let text = row[0].raw_text();
        if !text.is_empty() {
            return Ok(Some(Entry { text, note: source.line().to_string() }));
        }
    }
    Ok(None)
}

impl Search {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let encoder =
            self.method.open(&self.encoder, common, &self.data, &self.reading)?.streamable()?;
        let vectors = encoder.vectors(&self.queries)?;
        let index = self.open_index(&encoder, common.seed)?;

        let mut cells = Vec::new();
        let mut objects = Vec::new();
        // One query needs no column of its own.
        let first_column = usize::from(self.queries.len() == 1);
        for (query, vector) in self.queries.iter().zip(&vectors) {
            let nearest =
                index.nearest(vector, self.top).with_context(|| format!("`{}`", excerpt(query)))?;
            for (row, cosine) in nearest {
                let text = index.text(row);
                let line = index.note(row);
                let all =
                    [printable(query), format!("{cosine:.3}"), printable(line), printable(text)];
                cells.push(all[first_column..].to_vec());
                let line = line.parse::<usize>().ok();
                objects
                    .push(json!({ "query": query, "cosine": cosine, "line": line, "text": text }));
            }
        }
        let mut summary = Summary::default();
        let headings = ["query", "cosine", "line", "text"];
        summary.add_table("results", &headings[first_column..], cells, objects.into());
        Ok(summary.print(common.json)?)
    }

    fn open_index(&self, encoder: &Encoder, seed: u64) -> Result<Index> {
        let store = Store::open(&self.data, ".".as_ref())?;
        let settings = format!("search {:?} {:?} {seed}", self.reading, self.method);
        let file = self.index.locate(&store, encoder, &self.file, &settings)?;
        if let Some(index) = Index::open(&file.path, &file.source)? {
            return Ok(index);
        }
        file.admit(&self.file)?;
        let mut source = self.reading.open(&self.file, as_raw_text(), Rows::Of(1))?;
        let entries = std::iter::from_fn(|| next_entry(&mut source).transpose());
        Ok(Index::build(&file.path, &file.source, encoder, entries.fuse())?)
    }
}
