//! What tables draw on: data sets, and the corpus and word vectors that they share.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, Error as FileError};
use compsem_datasets::{Error as DataError, Located, Store};
use compsem_embeddings::{IdCorpus, Model, TrainConfig};

use crate::table::grouped;
use crate::work::vectors::VectorJob;
use crate::{Error, Settings};

/// How `--limit`, which counts examples, applies to running text.
const TOKENS_PER_EXAMPLE: u64 = 100;

/// Something, or a sentence on how to get it.
pub(super) type Found<T> = Result<T, String>;

pub(super) struct Sources<'a> {
    pub(super) settings: &'a Settings,
    pub(super) store: &'a Store,
    results: &'a Path,
    /// With its description.
    corpus: OnceCell<Found<(Rc<IdCorpus>, String)>>,
    vectors: RefCell<Vec<(Model, Rc<VectorJob>)>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(settings: &'a Settings, store: &'a Store, results: &'a Path) -> Self {
        Self { settings, store, results, corpus: OnceCell::new(), vectors: RefCell::default() }
    }

    /// The set from wherever it is, downloaded if need be.
    pub(super) fn obtain(&self, name: &str) -> Result<Found<Located>, Error> {
        match self.store.locate(name)?.map_or_else(|| self.store.fetch(name), Ok) {
            Err(reason @ DataError::Download { .. }) => {
                tracing::warn!("{reason}");
                Ok(Err(format!(
                    "Missing: run `cargo xtask data fetch {name}` when online ({reason})."
                )))
            }
            found => Ok(Ok(found?)),
        }
    }

    /// The path of a set of one file or folder.
    pub(super) fn path(&self, name: &str) -> Result<Found<PathBuf>, Error> {
        Ok(match self.obtain(name)? {
            Ok(set) => Ok(set.path("data")?.to_owned()),
            Err(advice) => Err(advice),
        })
    }

    /// `model` with its defaults on the corpus, and a description of that corpus.
    pub(super) fn vectors(&self, model: Model) -> Result<Found<(Rc<VectorJob>, String)>, Error> {
        if self.corpus.get().is_none() {
            let corpus = self.prepare_corpus()?;
            self.corpus.get_or_init(|| corpus);
        }
        Ok(self.corpus.get().expect("it was just set").clone().map(|(corpus, description)| {
            let mut jobs = self.vectors.borrow_mut();
            let at = jobs.iter().position(|(known, _)| *known == model).unwrap_or_else(|| {
                let mut config = TrainConfig::new(model);
                config.seed = self.settings.seed;
                jobs.push((model, Rc::new(VectorJob::new(corpus, config))));
                jobs.len() - 1
            });
            (jobs[at].1.clone(), description)
        }))
    }

    /// Lower-cased words with their punctuation, as the sentence models and BATS need them.
    fn prepare_corpus(&self) -> Result<Found<(Rc<IdCorpus>, String)>, Error> {
        let mut options = CorpusOptions::default();
        let (path, name) = match (&self.settings.corpus, self.store.locate("wikipedia-parsed")?) {
            (Some(path), _) => {
                (path.clone(), path.file_name().unwrap_or_default().display().to_string())
            }
            (None, Some(wikipedia)) => (wikipedia.path("data")?.to_owned(), "Wikipedia".to_owned()),
            (None, None) => {
                options.tokenised = true;
                match self.path("text8")? {
                    Ok(path) => (path, "text8".to_owned()),
                    Err(advice) => return Ok(Err(advice)),
                }
            }
        };
        let cache = self.results.join("cache");
        std::fs::create_dir_all(&cache).map_err(FileError::io(&cache))?;
        let mut corpus = IdCorpus::prepare(&path, &options, Some(&cache.join("corpus.ids")))?;
        corpus.truncate(
            self.settings
                .limit
                .map_or(u64::MAX, |limit| (limit as u64).saturating_mul(TOKENS_PER_EXAMPLE)),
        );
        let description = format!("{} tokens of {name}", grouped(corpus.tokens() as usize));
        Ok(Ok((Rc::new(corpus), description)))
    }
}
