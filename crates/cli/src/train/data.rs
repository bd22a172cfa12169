//! Reading the files of a run, and holding out its dev set.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use compsem_corpora::Tokeniser;
use compsem_tensor::check_range;
use compsem_training::{
    Columns, Dataset, ModelConfig, Parses, ReadOptions, Runtime, SentenceModel, TooLong,
};

use super::Train;
use crate::trees::source::Parser;

/// The thesis holds out 128 batches of definitions (§7.2.2). Running text gets as many examples.
const MAX_HELD_OUT_DEFINITIONS: usize = 2048;

/// What a file of examples is read for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Training,
    /// The running text of --text.
    Text,
    /// Any file that is not trained on.
    Scoring,
}

/// The examples of a run.
pub(super) struct Data {
    pub(super) train: Dataset,
    pub(super) dev: Option<Dataset>,
    pub(super) test: Option<Dataset>,
    /// Running text that is learned beside the labels.
    pub(super) text: Option<Dataset>,
    /// Whether the model is to cut every text into sentences.
    pub(super) are_documents: bool,
}

/// Reads files as one model needs them.
struct Reader<'a> {
    flags: &'a Train,
    model: ModelConfig,
    runtime: Runtime,
    /// The tokeniser of the run that resumes, or of the model that is continued.
    tokeniser: Option<Tokeniser>,
    parser: Option<Parser>,
}

impl Train {
    /// Reads the data for a model of this shape, which may continue an `earlier` one.
    pub(super) fn read_data(
        &self,
        model: ModelConfig,
        earlier: Option<&SentenceModel>,
        runtime: Runtime,
    ) -> Result<Data> {
        check_range("--holdout", self.holdout, 0.0..1.0)?;
        let tokeniser = self.first_release_tokeniser().or(earlier.map(SentenceModel::tokeniser));
        let trained_with = earlier.and_then(SentenceModel::tree_source);
        let parser = self.trees.open(model.parses_to_train(), trained_with, runtime)?;
        let mut reader = Reader { flags: self, model, runtime, tokeniser, parser };
        let files = if self.train.is_empty() { self.text.as_slice() } else { &self.train };
        let (first, more) =
            files.split_first().context("give --train, or `train` in the TOML file")?;
        let mut train = reader.read_first(first)?;
        for path in more {
            train.append(reader.read(path, Role::Training)?)?;
        }
        // Synonyms share a definition. A run of the first release must keep its split to resume.
        let splits_by_text = self.targets.is_some() && self.first_release_tokeniser().is_none();
        for path in &self.unseen {
            let unseen = reader.read(path, Role::Scoring)?;
            let removed = train.exclude_labels_of(&unseen);
            tracing::info!("left out {removed} definitions of the words in {}", path.display());
            if splits_by_text {
                let removed = train.exclude_texts_of(&unseen);
                tracing::info!("left out {removed} copies of its definitions under other words");
            }
        }
        let read =
            |path: Option<&PathBuf>, role| path.map(|path| reader.read(path, role)).transpose();
        let dev = read(self.dev.as_ref(), Role::Scoring)?;
        let dev = dev.or_else(|| self.hold_out(&mut train, splits_by_text));
        let text = read(self.text.as_ref().filter(|_| !self.train.is_empty()), Role::Text)?;
        let test = read(self.test.as_ref(), Role::Scoring)?;
        Ok(Data { train, dev, test, text, are_documents: reader.model.options.documents })
    }

    fn hold_out(&self, train: &mut Dataset, splits_by_text: bool) -> Option<Dataset> {
        if self.targets.is_none() && !self.train.is_empty() {
            return train.hold_out_share(self.holdout);
        }
        let count = MAX_HELD_OUT_DEFINITIONS.min((self.holdout * train.len() as f64) as usize);
        let hold_out = if splits_by_text { Dataset::hold_out_by_text } else { Dataset::hold_out };
        (count > 0).then(|| hold_out(train, count)).filter(|dev| !dev.is_empty())
    }
}

impl Reader<'_> {
    fn options(&self, role: Role) -> ReadOptions {
        let flags = self.flags;
        let mut options = flags.lengths.read_options(&self.model, self.runtime);
        options.binary_sentiment = flags.binary;
        if role != Role::Scoring {
            options.parses = self.model.parses_to_train();
            options.limit = flags.limit;
            options.phrases = flags.phrases;
        }
        flags.columns.apply(&Columns::default(), &mut options);
        options.tokeniser = self.tokeniser.unwrap_or(options.tokeniser);
        options
    }

    fn read(&self, path: &Path, role: Role) -> Result<Dataset> {
        let is_text = role == Role::Text || self.flags.train.is_empty();
        let mut options = self.options(role);
        let parser = self.parser.as_ref().filter(|_| options.parses != Parses::Ignored);
        if parser.is_some() {
            options.parses = Parses::Ignored;
        }
        let mut dataset = match self.model.head.pretext.filter(|_| is_text) {
            Some(pretext) => Dataset::read_text(path, pretext, &options)?,
            None if self.model.answers_questions() => Dataset::read_questions(path, &options)?,
            None if self.flags.only_trees => Dataset::read_trees(path, &options)?,
            None => Dataset::read(path, &options)?,
        };
        parser.iter().try_for_each(|parser| parser.annotate(&mut dataset))?;
        Ok(dataset)
    }

    /// Reads the first training file, which settles whether the texts are documents.
    fn read_first(&mut self, path: &Path) -> Result<Dataset> {
        let Train { documents, targets, .. } = self.flags;
        match documents {
            Some(true) => self.model.use_documents(),
            Some(false) => self.model.options.documents = false,
            None => {}
        }
        let options = self.options(Role::Training);
        let is_settled = documents.is_some()
            || targets.is_some()
            || self.flags.only_trees
            || options.too_long != TooLong::Split
            || self.flags.first_release_tokeniser().is_some();
        if is_settled {
            return self.read(path, Role::Training);
        }
        // A model of documents takes longer sentences, so the limit is not yet known.
        let mut train = Dataset::read(path, &ReadOptions { max_tokens: usize::MAX, ..options })?;
        if train.has_documents() {
            tracing::info!("these are documents: each is cut into sentences, which are averaged");
            self.model.use_documents();
        }
        train.split_long_texts(path, &self.options(Role::Training))?;
        Ok(train)
    }
}
