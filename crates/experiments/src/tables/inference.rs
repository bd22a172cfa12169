//! The data of the inference tables: SNLI, its parsed part, and MultiNLI.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use compsem_embeddings::Model;
use compsem_training::{Dataset, ModelConfig, Parses, ReadOptions, Runtime, TooLong};

use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::table::grouped;
use crate::work::classifier::{Inputs, Start};
use crate::work::parsed_dev::{ParsedDev, read_pairs};

pub(super) const SNLI_PAIRS: usize = 549_367;
const MULTINLI_PAIRS: usize = 392_702;

/// Inputs, and their description.
pub(super) type Data = (Rc<Inputs>, String);

/// The most pairs to read from each split.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) train: usize,
    pub(super) dev: usize,
    pub(super) test: usize,
}

impl Limits {
    pub(super) const NONE: Self = Self { train: usize::MAX, dev: usize::MAX, test: usize::MAX };
}

/// Reads the pairs of each split.
pub(super) struct Reader<'a> {
    sources: &'a Sources<'a>,
    pub(super) limits: Limits,
}

impl<'a> Reader<'a> {
    /// A reader that has limits under the quick profile only.
    pub(super) fn new(sources: &'a Sources, quick: Limits) -> Self {
        Self::always(sources, if sources.settings.is_quick() { quick } else { Limits::NONE })
    }

    /// A reader that has the same limits under every profile.
    pub(super) fn always(sources: &'a Sources, limits: Limits) -> Self {
        Self { sources, limits: Limits { train: sources.settings.capped(limits.train), ..limits } }
    }

    pub(super) fn snli(&self, parses: Parses) -> Found<Data> {
        let snli = self.sources.obtain("snli")?;
        let (train, caveat) = self.snli_training_file(parses)?;
        let splits = [
            read(&train, self.limits.train, parses, self.training_tokens())?,
            read(snli.path("dev")?, self.limits.dev, parses, scored_tokens())?,
            read(snli.path("test")?, self.limits.test, parses, scored_tokens())?,
        ];
        self.describe("SNLI", SNLI_PAIRS, splits, caveat)
    }

    /// The file of training pairs that has `parses`, and how it falls short of the official one.
    fn snli_training_file(&self, parses: Parses) -> Found<(PathBuf, Option<String>)> {
        let snli = self.sources.obtain("snli")?;
        let train = snli.path("train")?;
        if parses == Parses::Ignored || has_parses(train)? {
            return Ok((train.to_owned(), snli.caveat()));
        }
        let sample = self.sources.local_path("snli-parsed")?.ok_or_else(|| lacks_parses("snli"))?;
        Ok((sample, Some("a sample that has parses".to_owned())))
    }

    /// MultiNLI with SNLI's training pairs added (§8.2). MultiNLI's test labels are secret, so
    /// models are chosen on the mismatched dev set and scored on the matched one.
    /// Only the training pairs have `parses`.
    pub(super) fn multinli(&self, parses: Parses) -> Found<Data> {
        let multinli = self.sources.obtain("multinli")?;
        if parses != Parses::Ignored && !has_parses(multinli.path("train")?)? {
            return Err(lacks_parses("multinli"));
        }
        let (snli, _) = self.snli_training_file(parses)?;
        let training = |path: &Path, limit| read(path, limit, parses, self.training_tokens());
        let scored =
            |role, limit| read(multinli.path(role)?, limit, Parses::Ignored, scored_tokens());
        let Limits { train: limit, dev, test } = self.limits;
        let mut train = training(multinli.path("train")?, limit.div_ceil(2))?;
        if limit > train.len() {
            train.append(training(&snli, limit - train.len())?)?;
        }
        let splits = [train, scored("dev_mismatched", dev)?, scored("dev_matched", test)?];
        self.describe("MultiNLI and SNLI", MULTINLI_PAIRS + SNLI_PAIRS, splits, multinli.caveat())
    }

    /// The longest sentence that a chart can train on with this back end.
    fn training_tokens(&self) -> usize {
        ModelConfig::default().max_tokens(self.sources.settings.runtime)
    }

    fn describe(
        &self,
        name: &str,
        official_pairs: usize,
        splits: [Dataset; 3],
        caveat: Option<String>,
    ) -> Found<Data> {
        let (start, words) = word_vectors(self.sources)?;
        let extent = if splits[0].len() < official_pairs { "Part of " } else { "" };
        let caveat = caveat.map(|caveat| format!(" ({caveat})")).unwrap_or_default();
        let [train, _, test] = splits.each_ref().map(|split| grouped(split.len()));
        let truncated = match splits.iter().map(|split| split.omissions().truncated).sum() {
            0 => String::new(),
            pairs => format!("; {} long pairs truncated", grouped(pairs)),
        };
        let description = format!(
            "{extent}{name}: {train} training pairs{caveat}; {test} test pairs{truncated}; {words}"
        );
        Ok((Inputs::new(splits, start)?, description))
    }
}

/// The longest sentence to score. Without gradients a chart fits on every back end, so the same
/// pairs are scored on all of them.
fn scored_tokens() -> usize {
    ModelConfig::default().max_tokens(Runtime::default())
}

/// Long sentences are cut, so that every model sees the same tokens and every test pair is scored.
fn read(path: &Path, limit: usize, parses: Parses, max_tokens: usize) -> Result<Dataset, Error> {
    let too_long = TooLong::Truncate;
    let limit = Some(limit);
    let options = ReadOptions { limit, parses, max_tokens, too_long, ..ReadOptions::default() };
    Ok(Dataset::read(path, &options)?)
}

fn has_parses(path: &Path) -> Result<bool, Error> {
    Ok(read_pairs(path)?.next().transpose()?.is_some_and(|[premise, _]| premise.tree.is_some()))
}

fn lacks_parses(set: &str) -> NotFound {
    NotFound::Missing(format!(
        "Missing: this copy has no parses; run `cargo xtask data fetch {set}` when online."
    ))
}

pub(super) fn snli_dev(sources: &Sources) -> Found<ParsedDev> {
    let dev = ParsedDev::read(sources.obtain("snli")?.path("dev")?, scored_tokens())?;
    dev.ok_or_else(|| lacks_parses("snli"))
}

/// MultiNLI's matched dev sentences or, if those have no parses, a sample that has.
pub(super) fn multinli_dev(sources: &Sources) -> Found<ParsedDev> {
    let mut dev =
        ParsedDev::read(sources.obtain("multinli")?.path("dev_matched")?, scored_tokens())?;
    if dev.is_none()
        && let Some(sample) = sources.local_path("multinli-parsed")?
    {
        dev = ParsedDev::read(&sample, scored_tokens())?;
    }
    dev.ok_or_else(|| lacks_parses("multinli"))
}

/// The best word vectors that can be had, and their description.
pub(super) fn word_vectors(sources: &Sources) -> Result<(Start, String), Error> {
    // GloVe's download alone can outlast the quick profile.
    let glove = match sources.settings.is_quick() {
        true => sources.store.locate("glove-6b")?,
        false => or_advice(sources.obtain("glove-6b"))?.ok(),
    };
    if let Some(glove) = glove {
        return Ok((Start::File(glove.path("100d")?.to_owned()), "GloVe 6B".to_owned()));
    }
    let Ok((job, corpus)) = or_advice(sources.vectors(Model::SkipGram))? else {
        return Ok((Start::Random, "random word vectors".to_owned()));
    };
    Ok((Start::Trained(job), format!("skip-gram vectors trained here on {corpus}")))
}
