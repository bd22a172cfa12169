//! `compsem vectors phrases`.

use std::io::{self, BufWriter, Write};

use anyhow::ensure;
use clap::Args;
use compsem_corpora::{Collocations, CorpusEvent, read_corpus};
use compsem_files::Error;
use compsem_tensor::check_range;

use super::corpus::Corpus;

#[derive(Args)]
pub(crate) struct Phrases {
    /// Join no pair that occurs fewer times than this
    #[arg(long, value_name = "N", default_value_t = 10)]
    min_count: u64,
    /// How strongly two words must attract: 0 is chance, and 1 is that they never occur apart
    #[arg(long, value_name = "NPMI", default_value_t = 0.5)]
    threshold: f64,
    #[command(flatten)]
    corpus: Corpus,
}

impl Phrases {
    pub(super) fn run(self) -> anyhow::Result<()> {
        check_range("the threshold", self.threshold, 0.0..=1.0)?;
        let path = &self.corpus.path;
        let is_pipe = path == "-" || (path.exists() && !path.is_file() && !path.is_dir());
        ensure!(!is_pipe, "the corpus is read twice, so it cannot be a pipe");
        let options = self.corpus.options();
        let collocations = Collocations::find(path, &options, self.min_count, self.threshold)?;
        tracing::info!("pairs of words to join: {}", collocations.count());

        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        // The latest word, or nothing if it was joined to the one before.
        let mut previous = String::new();
        let mut is_line_start = true;
        read_corpus(path, &options, |event| {
            let written = match event {
                CorpusEvent::Token(token) if collocations.joins(&previous, token) => {
                    previous.clear();
                    write!(output, "_{token}")
                }
                CorpusEvent::Token(token) => {
                    token.clone_into(&mut previous);
                    let separator = if std::mem::take(&mut is_line_start) { "" } else { " " };
                    write!(output, "{separator}{token}")
                }
                CorpusEvent::SentenceEnd => {
                    previous.clear();
                    is_line_start = true;
                    writeln!(output)
                }
                CorpusEvent::DocumentEnd => Ok(()),
            };
            written.map_err(Error::io("standard output".as_ref()))
        })?;
        Ok(output.flush()?)
    }
}
