//! The flags that say how to read and write vector files, and `compsem vectors convert`.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_corpora::Vocab;
use compsem_embeddings::{Format, LoadOptions, WordVectors};
use compsem_files::Lines;
use serde_json::json;

use crate::options::{Choice, Common, one_of};
use crate::output::Summary;

pub(super) const FORMATS: &[Choice<Format>] = &[
    ("vectors", Format::Native, "our own, with context vectors, counts and subwords (.vectors)"),
    ("word2vec", Format::Word2VecText, "text with a header line (.txt)"),
    ("vec", Format::Word2VecText, "the same, as fastText names it (.vec)"),
    ("glove", Format::Glove, "text without a header line (.glove)"),
    ("word2vec-binary", Format::Word2VecBinary, "word2vec's binary format (.bin)"),
    ("fasttext", Format::FastText, "a fastText model, for reading only"),
    ("npy", Format::Npy, "a NumPy matrix, with a .vocab file beside it (.npy)"),
];

#[derive(Args)]
pub(crate) struct Input {
    /// A file of word vectors
    pub(super) file: PathBuf,
    /// Its format [default: from its first bytes and its name]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    from: Option<Format>,
    /// Keep only the words of this file, one on each line
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    /// In a binary file, replace bytes that are not UTF-8 instead of stopping
    #[arg(long)]
    lossy: bool,
}

impl Input {
    pub(super) fn load(&self) -> anyhow::Result<WordVectors> {
        let only = self.only.as_deref().map(read_words).transpose()?;
        let mut options = LoadOptions::default();
        (options.format, options.only, options.lossy) = (self.from, only.as_ref(), self.lossy);
        let vectors = WordVectors::load_with(&self.file, &options)?;
        if let Some(only) = &only {
            tracing::info!(
                "the file has {} of the {} words asked for",
                vectors.vocab().len(),
                only.len()
            );
        }
        Ok(vectors)
    }
}

pub(crate) fn read_words(path: &Path) -> anyhow::Result<Vocab> {
    let (mut lines, mut words) = (Lines::open(path)?, Vocab::default());
    while lines.advance()? {
        words.add(lines.text().trim_ascii());
    }
    Ok(words)
}

pub(super) fn describe(path: &Path, vectors: &WordVectors) -> Summary {
    let (mut summary, file) = (Summary::default(), path.display().to_string());
    let (words, dimensions) = (vectors.vocab().len(), vectors.dimensions());
    let text = format!("{file}: {words} words, {dimensions} dimensions");
    summary.add("vectors", text, json!({ "file": file, "words": words, "dimensions": dimensions }));
    summary
}

#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    input: Input,
    /// The file to write; .gz or .zst compresses it
    out: PathBuf,
    /// Its format [default: from its name]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    to: Option<Format>,
    /// Write the context vectors in place of the word vectors
    #[arg(long)]
    context: bool,
}

impl Convert {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let format = Format::for_writing(&self.out, self.to)?;
        let mut vectors = self.input.load()?;
        if self.context {
            vectors = vectors.context_vectors().ok_or_else(|| {
                anyhow::anyhow!("{} has no context vectors", self.input.file.display())
            })?;
        }
        vectors.save(&self.out, Some(format))?;
        Ok(describe(&self.out, &vectors).print(common.json)?)
    }
}
