//! What `compsem distil` learns from: the user's files or the catalogue's sets, and the lessons.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use compsem_corpora::corpus_files;
use compsem_datasets::Store;
use compsem_distilled::Text;
use compsem_experiments::distillation::{DEFAULT_ROWS, DevLessons, Syllabus};

use crate::input::{InputFlags, Rows, as_raw_text};

#[derive(Args)]
#[command(next_help_heading = "Text")]
pub(super) struct TextFlags {
    /// Files or folders to learn from: lines, tables, or pairs in either [default: SNLI, MultiNLI and WordNet]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub(super) text: Vec<PathBuf>,
    #[arg(long, value_name = "N", help = format!(
        "Take N rows from each file or set [default: all of --text; {DEFAULT_ROWS} of a set]"
    ))]
    limit: Option<usize>,
    /// Whether to teach English word order and negation from generated sentences [default: true without --text]
    #[arg(long, value_name = "BOOL")]
    pub(super) lessons: Option<bool>,
    /// Do not fetch the sets that encoders are scored on, and so do not keep their sentences out
    #[arg(long)]
    unfiltered: bool,
    #[command(flatten)]
    reading: InputFlags,
}

impl TextFlags {
    pub(super) fn read(
        &self,
        store: &Store,
        takes_lessons: bool,
        seed: u64,
    ) -> Result<(Text, DevLessons)> {
        let mut syllabus = if self.unfiltered {
            Syllabus::default()
        } else {
            Syllabus::without_test_sets(store).context(
                "cannot read the sets whose sentences must be kept out (--unfiltered does without them)",
            )?
        };
        if self.text.is_empty() {
            syllabus.add_catalogue(store, self.limit.unwrap_or(DEFAULT_ROWS))?;
        }
        for path in &self.text {
            corpus_files(path)?
                .iter()
                .try_for_each(|file| self.add_file(&mut syllabus.text, file))?;
        }
        let has_lessons = takes_lessons && self.lessons.unwrap_or(self.text.is_empty());
        let dev = if has_lessons { syllabus.add_lessons(store, seed)? } else { Vec::new() };
        Ok((syllabus.text, dev))
    }

    fn add_file(&self, text: &mut Text, path: &Path) -> Result<()> {
        let mut source =
            self.reading.open(path, as_raw_text(), Rows::OneOrTwo)?.limited_to(self.limit);
        while let Some(row) = source.next_row()? {
            match &row[..] {
                [first, second] => text.add_pair([&first.raw_text(), &second.raw_text()], None),
                _ => text.add(&row[0].raw_text()),
            }
        }
        Ok(())
    }
}
