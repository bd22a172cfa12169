//! The flags that say how word vectors are composed.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_embeddings::{ComposedWords, Composition, CompositionConfig, WordVectors};

use crate::input::{InputFlags, Rows, Source, as_raw_text, raw_text};
use crate::options::{Choice, one_of};
use crate::vectors::set;

const METHODS: &[Choice<Composition>] = &[
    ("own", Composition::Own, "what the model was trained for, or else the mean"),
    ("mean", Composition::Mean, "the mean of the words"),
    ("tfidf", Composition::TfIdf, "weighted by inverse document frequency"),
    ("sif", Composition::Sif, "smooth inverse frequency, less the common direction"),
    ("gem", Composition::Gem, "weighted by what a word adds to the span of its neighbours"),
];

#[derive(Args)]
#[command(next_help_heading = "Composing word vectors")]
pub(super) struct Method {
    /// How to compose [default: own]
    #[arg(long, value_parser = one_of(METHODS))]
    method: Option<Composition>,
    /// tfidf, sif, gem: take statistics from this file's sentences [default: the sentences themselves]
    #[arg(long, value_name = "FILE", requires = "method")]
    pub(super) fit: Option<PathBuf>,
    /// sif: the probability of a word that weighs a half [default: 0.001]
    #[arg(long, value_name = "A", requires = "method")]
    smoothing: Option<f64>,
    /// sif, gem: the common directions to remove [default: 1; gem 17, or a fifth of the dimensions if fewer]
    #[arg(long, value_name = "N", requires = "method")]
    remove: Option<usize>,
    /// Paragraph vectors: the passes of inference over a sentence [default: 50]
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
}

impl Method {
    pub(super) fn is_given(&self) -> bool {
        self.method.is_some()
    }

    /// The encoder, and its method's name. `reading` says how to read the file for `--fit`.
    pub(super) fn load(
        &self,
        path: &Path,
        seed: u64,
        reading: &InputFlags,
    ) -> anyhow::Result<(ComposedWords, &str)> {
        let vectors = WordVectors::load(path)?;
        let usual = if vectors.is_extended() { Composition::Own } else { Composition::Mean };
        let mut config = CompositionConfig::new(self.method.unwrap_or(usual));
        set(&mut config.smoothing, self.smoothing);
        set(&mut config.passes, self.passes);
        (config.removed, config.seed) = (self.remove, seed);
        let name =
            METHODS.iter().find(|choice| choice.1 == config.method).map_or("", |choice| choice.0);
        let encoder = ComposedWords::new(vectors, config)?;
        let Some(path) = &self.fit else { return Ok((encoder, name)) };
        let lines = read_texts(reading.open(path, as_raw_text(), Rows::EachSentence)?)?;
        let texts = lines.iter().map(String::as_str).filter(|text| !text.is_empty());
        Ok((encoder.fitted_to(&Vec::from_iter(texts))?, name))
    }
}

/// The text of every row, with empty ones in their places.
pub(super) fn read_texts(mut source: Source) -> anyhow::Result<Vec<String>> {
    let mut texts = Vec::new();
    while let Some(row) = source.next_row()? {
        texts.extend(row.iter().map(raw_text));
    }
    Ok(texts)
}
