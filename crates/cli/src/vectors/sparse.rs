//! `compsem vectors sparsify` and `compsem vectors explain`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use compsem_embeddings::{Dimension, SparseConfig, WordVectors};
use compsem_files::printable;
use serde_json::json;

use super::files::Input;
use super::output::{Numbers, OutputFlags, print_beside};
use super::set;
use crate::options::{Common, with_default};
use crate::output::Summary;
use crate::progress::TrainingBar;

#[derive(Args)]
pub(crate) struct Sparsify {
    #[command(flatten)]
    input: Input,
    /// The file to write, or - for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    /// The length of a code
    #[arg(long, value_name = "N", default_value_t = SparseConfig::default().dimensions)]
    dim: usize,
    /// The weight of the L1 penalty, below 1; a larger one gives more zeros
    #[arg(long, value_name = "WEIGHT", default_value_t = SparseConfig::default().penalty)]
    penalty: f64,
    /// Passes over the vectors
    #[arg(long, value_name = "N", default_value_t = SparseConfig::default().iterations)]
    iterations: usize,
    /// Code the file's first N words
    #[arg(long, value_name = "N", default_value_t = SparseConfig::default().words)]
    words: usize,
    /// Also code N two-word phrases from `compsem vectors induce`, which is CNNSE; 0 is NNSE
    #[arg(long, value_name = "N", default_value_t = SparseConfig::default().phrases)]
    phrases: usize,
    #[arg(long, value_name = "WEIGHT", help = with_default("With --phrases: how strongly a phrase is held to the mean of its words", SparseConfig::default().phrase_weight))]
    phrase_weight: Option<f64>,
}

impl Sparsify {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let started = Instant::now();
        let Self { dim: dimensions, penalty, iterations, words, phrases, .. } = self;
        anyhow::ensure!(
            phrases > 0 || self.phrase_weight.is_none(),
            "--phrase-weight needs --phrases 1 or more"
        );
        let mut config =
            SparseConfig { dimensions, penalty, iterations, words, phrases, ..Default::default() };
        set(&mut config.phrase_weight, self.phrase_weight);
        config.seed = common.seed;
        config.check()?;
        let (output, vectors) = self.input.load_after(|gate| self.output.admit(&self.out, gate))?;
        let words = config.coded_words(&vectors)?;
        output.check_words(&words)?;
        output.check_room(words.len() * config.dimensions, Numbers::Sparse)?;

        let mut bar = TrainingBar::new("passes");
        let codes = config
            .factorise(&vectors, move |passes| bar.show("coding", passes.done, passes.total))?;
        let mut summary = output.save(&codes)?;
        let seconds = started.elapsed().as_secs_f64();
        add_sparsity(&mut summary, &codes);
        let facts = json!({ "seconds": seconds, "settings": config });
        summary.add("training", format!("seed {}, {seconds:.1} s", common.seed), facts);
        print_beside([&self.out], &summary, common)
    }
}

pub(super) fn add_sparsity(summary: &mut Summary, vectors: &WordVectors) {
    let zeros = vectors.sparsity();
    let matrix = vectors.matrix();
    let empty =
        matrix.rows().into_iter().filter(|row| row.iter().all(|&value| value == 0.0)).count();
    let text = format!("{:.1}% of the numbers; {empty} words have nothing else", 100.0 * zeros);
    summary.add("zeros", text, json!({ "zeros": zeros, "empty_words": empty }));
}

#[derive(Args)]
pub(crate) struct Explain {
    #[command(flatten)]
    input: Input,
    /// Words, or phrases in quotes
    #[arg(value_name = "TEXT", required = true)]
    texts: Vec<String>,
    /// How many of the highest dimensions to list for each text
    #[arg(long, value_name = "N", default_value = "5")]
    top_dimensions: NonZeroUsize,
    /// How many words to list for each dimension
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
}

impl Explain {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let vectors = self.input.load()?;
        let mut cells = Vec::new();
        let mut objects = Vec::new();
        for text in &self.texts {
            let dimensions = vectors.explain(text, self.top_dimensions.get(), self.top)?;
            if dimensions.is_empty() {
                tracing::warn!("`{}` has no dimension above zero", printable(text));
            }
            for Dimension { index, weight, words } in &dimensions {
                let words = printable(&words.join(", "));
                cells.push(vec![printable(text), index.to_string(), format!("{weight:.3}"), words]);
            }
            objects.push(json!({ "text": text, "dimensions": dimensions }));
        }
        let mut summary = Summary::default();
        let headings = ["text", "dimension", "weight", "top words"];
        summary.add_table("results", &headings, cells, objects.into());
        Ok(summary.print(common.json)?)
    }
}
