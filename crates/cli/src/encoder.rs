//! Naming a sentence encoder: a trained model, a BERT, or word vectors with a way to compose them.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_embeddings::{
    ComposedWords, Composition, CompositionConfig, Format, Setting, WordVectors,
};

use crate::input::{InputFlags, Rows, Source, as_raw_text, raw_text};
use crate::options::{Choice, name_of, one_of, with_default};
use crate::vectors::{alternatives, set};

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
    #[arg(long, value_parser = one_of(METHODS), help = with_default("How to compose a sentence's words", name_of(METHODS, usual().method)))]
    method: Option<Composition>,
    #[arg(long, value_name = "FILE", requires = "method", help = format!(
        "Take statistics from this file's sentences, and not from those that are encoded. For {}",
        methods_with(Setting::Statistics)
    ))]
    pub(crate) fit: Option<PathBuf>,
    #[arg(long, value_name = "A", requires = "method", help = format!(
        "A word of this probability weighs a half. For {} [default: {}]",
        methods_with(Setting::Smoothing), usual().smoothing
    ))]
    smoothing: Option<f64>,
    #[arg(long, value_name = "N", requires = "method", help = format!(
        "How many common directions to remove. For {} [default: {}; gem {}, or a fifth of the dimensions if fewer]",
        methods_with(Setting::Removed), Composition::Sif.removed_for(usize::MAX), Composition::Gem.removed_for(usize::MAX)
    ))]
    remove: Option<usize>,
    #[arg(long, value_name = "N", help = with_default("Passes of inference over a sentence. For own, with paragraph vectors", usual().passes))]
    passes: Option<usize>,
}

fn usual() -> CompositionConfig {
    CompositionConfig::new(Composition::Own)
}

fn methods_with(setting: Setting) -> String {
    alternatives(METHODS.iter().filter(|choice| choice.1.takes(setting)).map(|choice| choice.0))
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
        let flags = [
            ("fit", Setting::Statistics, self.fit.is_some()),
            ("smoothing", Setting::Smoothing, self.smoothing.is_some()),
            ("remove", Setting::Removed, self.remove.is_some()),
            ("passes", Setting::Passes, self.passes.is_some()),
        ];
        for (flag, setting, is_given) in flags {
            let is_used = self.method.unwrap_or(Composition::Own).takes(setting);
            anyhow::ensure!(
                is_used || !is_given,
                "--{flag} needs --method {}",
                methods_with(setting)
            );
        }
        let vectors = WordVectors::load(path)?;
        anyhow::ensure!(
            self.passes.is_none() || vectors.infers_paragraphs(),
            "--passes needs paragraph vectors, from --model dm or dbow, in a .vectors file"
        );
        let own = if vectors.is_extended() { Composition::Own } else { Composition::Mean };
        let method = self.method.unwrap_or(own);
        let mut config = CompositionConfig { method, removed: self.remove, seed, ..usual() };
        set(&mut config.smoothing, self.smoothing);
        set(&mut config.passes, self.passes);
        let name = name_of(METHODS, method);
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
