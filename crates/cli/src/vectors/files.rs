//! The flags that say how to read vector files, and `compsem vectors convert`.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_corpora::Vocab;
use compsem_embeddings::{Format, LoadOptions, VectorFile, WordVectors};
use compsem_files::{Lines, OutputGate};

use super::output::{Numbers, OutputFlags, print_beside};
use crate::options::{Choice, Common, one_of};

pub(super) const FORMATS: &[Choice<Format>] = &[
    (
        "vectors",
        Format::Native,
        "the whole model, with context vectors, counts and subwords (.vectors)",
    ),
    ("word2vec", Format::Word2VecText, "text with a header line (.txt)"),
    ("vec", Format::Word2VecText, "word2vec's text, as fastText names it (.vec)"),
    ("glove", Format::Glove, "text without a header line (.glove)"),
    ("word2vec-binary", Format::Word2VecBinary, "word2vec's binary format (.bin)"),
    ("fasttext", Format::FastText, "a fastText model, for reading only"),
    ("npy", Format::Npy, "a NumPy matrix, with a .vocab file beside it (.npy)"),
];

#[derive(Args)]
pub(crate) struct Input {
    /// A file of word vectors, a pipe, or - for standard input
    pub(super) file: PathBuf,
    /// The file's format [default: from its first bytes]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS))]
    from: Option<Format>,
    /// Keep only the words of this file, one on each line
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,
    /// Replace bytes that are not UTF-8 instead of stopping
    #[arg(long)]
    lossy: bool,
}

impl Input {
    pub(super) fn load(&self) -> anyhow::Result<WordVectors> {
        Ok(self.load_after(|_| Ok(()))?.1)
    }

    /// Loads the vectors once `admit` has passed the outputs through a gate that protects them.
    pub(super) fn load_after<T>(
        &self,
        admit: impl FnOnce(&mut OutputGate) -> anyhow::Result<T>,
    ) -> anyhow::Result<(T, WordVectors)> {
        let only = self.only.as_deref().map(read_words).transpose()?;
        let options = LoadOptions { format: self.from, only: only.as_ref(), lossy: self.lossy };
        let file = VectorFile::open(&self.file, &options)?;
        let mut gate = OutputGate::new([&self.file]);
        let outputs = admit(gate.protect(&self.only).protect(file.second_file()))?;
        let vectors = file.read()?;
        if let Some(only) = &only {
            tracing::info!(
                "the file has {} of the {} words asked for",
                vectors.vocab().len(),
                only.len()
            );
        }
        Ok((outputs, vectors))
    }
}

pub(crate) fn read_words(path: &Path) -> anyhow::Result<Vocab> {
    let mut lines = Lines::open(path)?;
    let mut words = Vocab::default();
    while lines.advance()? {
        words.add(lines.text().trim_ascii());
    }
    Ok(words)
}

#[derive(Args)]
pub(crate) struct Convert {
    #[command(flatten)]
    input: Input,
    /// The file to write, or - for standard output; .gz or .zst compresses it
    out: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    /// Write the context vectors in place of the word vectors
    #[arg(long)]
    context: bool,
}

impl Convert {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let (output, mut vectors) =
            self.input.load_after(|gate| self.output.admit(&self.out, gate))?;
        if self.context {
            vectors = vectors.context_vectors().ok_or_else(|| {
                anyhow::anyhow!("{} has no context vectors", self.input.file.display())
            })?;
        }
        let numbers = if vectors.sparsity() > 0.1 { Numbers::Sparse } else { Numbers::Dense };
        output.check_room(vectors.matrix().len(), numbers)?;
        print_beside([&self.out], &output.save(&vectors)?, common)
    }
}
