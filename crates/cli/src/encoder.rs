//! Naming a sentence encoder: a trained model, a BERT, or word vectors with a way to compose them.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_embeddings::{ComposedWords, Composition, CompositionConfig, Format, WordVectors};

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

/// The kinds of encoder that a command may be given.
pub(crate) enum Named {
    /// A folder from `compsem train`.
    Model,
    /// A BERT's folder, or its name on the Hugging Face hub.
    Bert,
    /// A file of vectors.
    Vectors,
}

#[derive(Args)]
#[command(next_help_heading = "Composing word vectors")]
pub(crate) struct Method {
    /// How to compose [default: own]
    #[arg(long, value_parser = one_of(METHODS))]
    method: Option<Composition>,
    /// tfidf, sif, gem: take statistics from this file's sentences [default: the sentences themselves]
    #[arg(long, value_name = "FILE", requires = "method")]
    pub(crate) fit: Option<PathBuf>,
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
    pub(crate) fn is_given(&self) -> bool {
        self.method.is_some() || self.passes.is_some()
    }

    /// What `path` names. These flags are refused for anything but word vectors.
    pub(crate) fn kind_of(&self, path: &Path) -> anyhow::Result<Named> {
        let has = |name| path.join(name).exists();
        // Other libraries' `vocab.json` comes with `merges.txt`.
        let is_model = has("checkpoint.safetensors") || (has("vocab.json") && !has("merges.txt"));
        // A hub name is `owner/name`. A mistyped path within a folder is not sent to the hub.
        let is_hub_name = path.is_relative()
            && path.components().count() == 2
            && !path.parent().is_some_and(Path::exists)
            && Format::from_name(path).is_none();
        if !path.is_dir() && !is_hub_name {
            return Ok(Named::Vectors);
        }
        anyhow::ensure!(
            !self.is_given(),
            "--method and --passes are for word vectors, not a model"
        );
        Ok(if is_model { Named::Model } else { Named::Bert })
    }

    /// The encoder, and its method's name. `reading` says how to read the file for `--fit`.
    pub(crate) fn load(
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
pub(crate) fn read_texts(mut source: Source) -> anyhow::Result<Vec<String>> {
    let mut texts = Vec::new();
    while let Some(row) = source.next_row()? {
        texts.extend(row.iter().map(raw_text));
    }
    Ok(texts)
}
