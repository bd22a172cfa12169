//! The data of the inference tables: SNLI, its parsed part, and MultiNLI.

use std::path::Path;
use std::rc::Rc;

use compsem_corpora::NliReader;
use compsem_datasets::Located;
use compsem_embeddings::Model;
use compsem_training::{Dataset, ModelConfig, Parses, ReadOptions, Runtime, TooLong};

use super::sources::{Found, Sources};
use crate::table::grouped;
use crate::work::classifier::{Inputs, Start};
use crate::work::parsed_dev::ParsedDev;
use crate::{Error, Profile};

pub(super) const SNLI_PAIRS: usize = 549_367;
const MULTINLI_PAIRS: usize = 392_702;

/// Inputs with their description, or how to get them.
pub(super) type Data = Found<(Rc<Inputs>, String)>;

/// Reads the pairs of each split, and under `quick` only so many of train, dev and test.
pub(super) struct Reader<'a> {
    sources: &'a Sources<'a>,
    limits: [usize; 3],
}

impl<'a> Reader<'a> {
    pub(super) fn new(sources: &'a Sources, quick_pairs: [usize; 3]) -> Self {
        let is_quick = sources.settings.profile == Profile::Quick;
        Self::always(sources, if is_quick { quick_pairs } else { [usize::MAX; 3] })
    }

    /// With the same limits under every profile.
    pub(super) fn always(sources: &'a Sources, mut limits: [usize; 3]) -> Self {
        limits[0] = sources.settings.capped(limits[0]);
        Self { sources, limits }
    }

    pub(super) fn snli(&self, parses: Parses) -> Result<Data, Error> {
        let snli = match self.sources.obtain("snli")? {
            Ok(snli) => snli,
            Err(advice) => return Ok(Err(advice)),
        };
        let sample;
        let (train, caveat) = if parses == Parses::Ignored || has_parses(snli.path("train")?)? {
            (snli.path("train")?, snli.caveat())
        } else {
            sample = self.sources.store.locate("snli-parsed")?;
            let Some(sample) = &sample else { return Ok(Err(lacks_parses("snli"))) };
            (sample.path("data")?, Some("those that have parses in the mirror".to_owned()))
        };
        let [limit, dev_limit, test_limit] = self.limits;
        let splits = [
            read(train, limit, parses, self.training_tokens())?,
            read(snli.path("dev")?, dev_limit, parses, scored_tokens())?,
            read(snli.path("test")?, test_limit, parses, scored_tokens())?,
        ];
        self.describe("SNLI", SNLI_PAIRS, splits, caveat)
    }

    /// With SNLI's training pairs added (§8.2). MultiNLI's test labels are secret, so models are
    /// chosen on the mismatched dev set and scored on the matched one.
    pub(super) fn multinli(&self) -> Result<Data, Error> {
        let (multinli, snli) =
            match (self.sources.obtain("multinli")?, self.sources.obtain("snli")?) {
                (Ok(multinli), Ok(snli)) => (multinli, snli),
                (Err(advice), _) | (_, Err(advice)) => return Ok(Err(advice)),
            };
        let training = |set: &Located, limit| {
            read(set.path("train")?, limit, Parses::Ignored, self.training_tokens())
        };
        let scored =
            |role, limit| read(multinli.path(role)?, limit, Parses::Ignored, scored_tokens());
        let [limit, dev_limit, test_limit] = self.limits;
        let mut train = training(&multinli, limit.div_ceil(2))?;
        if limit > train.len() {
            train.append(training(&snli, limit - train.len())?)?;
        }
        let splits =
            [train, scored("dev_mismatched", dev_limit)?, scored("dev_matched", test_limit)?];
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
    ) -> Result<Data, Error> {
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
        Ok(Ok((Inputs::new(splits, start)?, description)))
    }
}

/// The longest sentence to score. Without gradients a chart fits on every back end, so the same
/// pairs are scored on all of them.
fn scored_tokens() -> usize {
    ModelConfig::default().max_tokens(Runtime::default())
}

/// Long sentences are cut, so that every model sees the same tokens and every test pair is scored.
fn read(path: &Path, limit: usize, parses: Parses, max_tokens: usize) -> Result<Dataset, Error> {
    let mut options = ReadOptions::default();
    options.limit = Some(limit);
    options.parses = parses;
    options.max_tokens = max_tokens;
    options.too_long = TooLong::Truncate;
    Ok(Dataset::read(path, &options)?)
}

fn has_parses(path: &Path) -> Result<bool, Error> {
    Ok(NliReader::open(path)?.next().transpose()?.is_some_and(|pair| pair.premise.tree.is_some()))
}

fn lacks_parses(set: &str) -> String {
    format!("Missing: this copy has no parses; run `cargo xtask data fetch {set}` when online.")
}

/// The dev sentences of `snli`, or the matched ones of `multinli`.
pub(super) fn parsed_dev(sources: &Sources, set: &str) -> Result<Found<ParsedDev>, Error> {
    let official = match sources.obtain(set)? {
        Ok(official) => official,
        Err(advice) => return Ok(Err(advice)),
    };
    let read = |path| ParsedDev::read(path, scored_tokens());
    let is_snli = set == "snli";
    let mut dev = read(official.path(if is_snli { "dev" } else { "dev_matched" })?)?;
    let sample =
        if dev.is_none() && !is_snli { sources.store.locate("multinli-parsed")? } else { None };
    if let Some(sample) = &sample {
        dev = read(sample.path("data")?)?;
    }
    Ok(dev.ok_or_else(|| lacks_parses(set)))
}

pub(super) fn word_vectors(sources: &Sources) -> Result<(Start, String), Error> {
    // GloVe's download alone can outlast the quick profile.
    let glove = match sources.settings.profile {
        Profile::Quick => sources.store.locate("glove-6b")?,
        _ => sources.obtain("glove-6b")?.ok(),
    };
    Ok(match glove {
        Some(glove) => (Start::File(glove.path("100d")?.to_owned()), "GloVe 6B".to_owned()),
        None => match sources.vectors(Model::SkipGram)? {
            Ok((job, corpus)) => {
                (Start::Trained(job), format!("skip-gram vectors trained here on {corpus}"))
            }
            Err(_) => (Start::Random, "random word vectors".to_owned()),
        },
    })
}
