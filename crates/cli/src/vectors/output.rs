//! The vector files that a command writes. Each is checked before the work that fills it.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_embeddings::{Format, WordVectors};
use compsem_files::{OutputGate, is_standard_output};
use serde_json::json;

use super::files::FORMATS;
use crate::options::{Common, one_of};
use crate::output::Summary;

/// A dense number as text takes at least this many bytes on average, with its space.
const TEXT_NUMBER_BYTES: u64 = 10;

#[derive(Args)]
pub(super) struct OutputFlags {
    /// The format to write [default: from the file's name]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(FORMATS), requires = "out")]
    to: Option<Format>,
    /// Write the phrase `of the` as `of_the`, as word2vec's formats and gensim need
    #[arg(long, requires = "out")]
    underscores: bool,
}

impl OutputFlags {
    pub(super) fn admit(&self, path: &Path, gate: &mut OutputGate) -> anyhow::Result<Output> {
        Ok(Output { underscores: self.underscores, ..Output::admit(path, self.to, gate)? })
    }
}

/// Whether most numbers are zeros, which are short as text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    Dense,
    Sparse,
}

/// A vector file that has passed the gate.
pub(super) struct Output {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    underscores: bool,
}

impl Output {
    /// Admits `path`, and the second file that its format may need.
    pub(super) fn admit(
        path: &Path,
        format: Option<Format>,
        gate: &mut OutputGate,
    ) -> anyhow::Result<Self> {
        let format = Format::for_writing(path, format)?;
        gate.admit(path)?;
        format.second_file(path).iter().try_for_each(|second| gate.admit(second))?;
        Ok(Self { path: path.to_owned(), format, underscores: false })
    }

    /// Refuses a result of `count` numbers that its disk has no room for.
    pub(super) fn check_room(&self, count: usize, numbers: Numbers) -> anyhow::Result<()> {
        let is_text = matches!(self.format, Format::Word2VecText | Format::Glove);
        let is_long = is_text && numbers == Numbers::Dense;
        let bytes_each = if is_long { TEXT_NUMBER_BYTES } else { size_of::<f32>() as u64 };
        let bytes = bytes_each.saturating_mul(count as u64);
        Ok(OutputGate::default().admit_sized(&self.path, bytes)?)
    }

    /// Refuses a result with any of `words` that the format could not give back.
    pub(super) fn check_words(
        &self,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> anyhow::Result<()> {
        let space = if self.underscores { "_" } else { " " };
        let spelt = words.into_iter().map(|word| word.as_ref().replace(' ', space));
        Ok(self.format.check_words(&self.path, spelt)?)
    }

    /// Writes the file, and describes it.
    pub(super) fn save(&self, vectors: &WordVectors) -> anyhow::Result<Summary> {
        let respelt = self.underscores.then(|| vectors.clone().with_underscores());
        let vectors = respelt.as_ref().unwrap_or(vectors);
        vectors.save(&self.path, Some(self.format))?;

        let file = self.path.display().to_string();
        let words = vectors.vocab().len();
        let dimensions = vectors.dimensions();
        let mut summary = Summary::default();
        summary.add(
            "vectors",
            format!("{file}: {words} words, {dimensions} dimensions"),
            json!({ "file": file, "words": words, "dimensions": dimensions }),
        );
        Ok(summary)
    }
}

/// Admits the cache of a parsed corpus. One that exists is an input, which may lie in a read-only
/// folder; if it proves stale, the library admits it before parsing again.
pub(super) fn admit_ids(path: Option<&Path>, gate: &mut OutputGate) -> anyhow::Result<()> {
    match path {
        Some(path) if path.is_file() => _ = gate.protect([path]),
        Some(path) => gate.admit(path)?,
        None => {}
    }
    Ok(())
}

/// Prints `summary`, unless one of `outputs` has standard output to itself.
pub(super) fn print_beside<'a>(
    outputs: impl IntoIterator<Item = &'a PathBuf>,
    summary: &Summary,
    common: &Common,
) -> anyhow::Result<()> {
    if !outputs.into_iter().any(|path| is_standard_output(path)) {
        summary.print(common.json)?;
    }
    Ok(())
}
