//! What tables draw on: data sets, and the corpus and word vectors that they share.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, ParsedReader};
use compsem_datasets::{Error as DataError, Located, Store};
use compsem_embeddings::{IdCorpus, Model, Setting, TrainConfig};
use compsem_files::Error as FileError;

use crate::table::grouped;
use crate::work::categorial::Study;
use crate::work::vectors::VectorJob;
use crate::{Error, Profile, Settings};

/// How `--limit`, which counts examples, applies to running text.
const TOKENS_PER_EXAMPLE: u64 = 100;

/// How much of the parsed corpus the quick profile reads, and the least that `--limit` leaves.
const QUICK_PARSED_TOKENS: usize = 3_000_000;
const FEWEST_PARSED_TOKENS: usize = 50_000;
/// The text to parse where there is no parsed corpus, and as much of it as the mirror's has.
const TEXT_TO_PARSE: (&str, usize) = ("wikitext-103", 40_000_000);

/// Something, or a sentence on how to get it.
pub(super) type Found<T> = Result<T, String>;

pub(super) struct Sources<'a> {
    pub(super) settings: &'a Settings,
    pub(super) store: &'a Store,
    results: &'a Path,
    /// With its description.
    corpus: OnceCell<Found<(Rc<IdCorpus>, String)>>,
    vectors: RefCell<Vec<(Model, Rc<VectorJob>)>>,
    study: OnceCell<Found<Rc<Study>>>,
    /// The sets that could not be had, each with the advice for its rows.
    missing: RefCell<HashMap<String, String>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(settings: &'a Settings, store: &'a Store, results: &'a Path) -> Self {
        Self {
            settings,
            store,
            results,
            corpus: OnceCell::new(),
            vectors: RefCell::default(),
            study: OnceCell::new(),
            missing: RefCell::default(),
        }
    }

    /// The set from wherever it is, downloaded if need be.
    pub(super) fn obtain(&self, name: &str) -> Result<Found<Located>, Error> {
        if let Some(advice) = self.missing.borrow().get(name) {
            return Ok(Err(advice.clone()));
        }
        match self.store.obtain(name) {
            Err(reason @ DataError::Download { .. }) => {
                tracing::warn!("{reason}");
                let advice =
                    format!("Missing: run `cargo xtask data fetch {name}` when online ({reason}).");
                self.missing.borrow_mut().insert(name.to_owned(), advice.clone());
                Ok(Err(advice))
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
                // Two million buckets take 800 MB, which a small corpus has no use for.
                if model.spec().takes(Setting::Buckets) {
                    config.buckets = config.buckets.min(corpus.tokens().max(1) as usize);
                }
                // The leaderboard asks paragraph vectors about sentences.
                config.per_sentence = model.spec().takes(Setting::PerSentence);
                jobs.push((model, Rc::new(VectorJob::new(corpus, config))));
                jobs.len() - 1
            });
            (jobs[at].1.clone(), description)
        }))
    }

    /// The parsed corpus. Unless `may_parse`, only one that is already parsed.
    pub(super) fn study(&self, may_parse: bool) -> Result<Found<Rc<Study>>, Error> {
        if let Some(study) = self.study.get() {
            return Ok(study.clone());
        }
        let (settings, is_quick) = (self.settings, self.settings.profile == Profile::Quick);
        let study = match self.parsed_corpus(may_parse && !is_quick)? {
            Ok(corpus) => {
                let tokens = |limit: usize| {
                    limit.saturating_mul(TOKENS_PER_EXAMPLE as usize).max(FEWEST_PARSED_TOKENS)
                };
                let limit = settings
                    .limit
                    .map(tokens)
                    .into_iter()
                    .chain(is_quick.then_some(QUICK_PARSED_TOKENS))
                    .min();
                // Reading all 3.6 GB of them would outlast the quick profile.
                let google_news = self.store.locate("google-news")?.filter(|_| !is_quick);
                let google_news =
                    google_news.map(|set| set.path("data").map(Path::to_owned)).transpose()?;
                Ok(Rc::new(Study::new(corpus, limit, settings.seed, google_news)?))
            }
            Err(advice) if !may_parse => return Ok(Err(advice)),
            Err(advice) => Err(advice),
        };
        Ok(self.study.get_or_init(|| study).clone())
    }

    /// Its path and its name. `--corpus` counts if it is CoNLL.
    fn parsed_corpus(&self, may_parse: bool) -> Result<Found<(PathBuf, String)>, Error> {
        if let Some(path) =
            self.settings.corpus.as_ref().filter(|path| ParsedReader::open(path, false).is_ok())
        {
            return Ok(Ok((
                path.clone(),
                path.file_name().unwrap_or_default().display().to_string(),
            )));
        }
        if let Some(wikipedia) = self.store.locate("wikipedia-parsed")? {
            return Ok(Ok((wikipedia.path("data")?.to_owned(), "Wikipedia".to_owned())));
        }
        let (text, tokens) = TEXT_TO_PARSE;
        let tokens = self.settings.capped(tokens / TOKENS_PER_EXAMPLE as usize)
            * TOKENS_PER_EXAMPLE as usize;
        let advice = "Missing: a parsed corpus. Give --corpus a folder of CoNLL-U, or run --profile standard online, \
                      which downloads WikiText and parses it with spaCy";
        if !may_parse && !self.store.parsed_path(text, tokens).exists() {
            return Ok(Err(format!("{advice}.")));
        }
        match self.store.parse(text, tokens, rayon::current_num_threads()) {
            Err(reason @ (DataError::Download { .. } | DataError::Parse(_))) => {
                Ok(Err(format!("{advice} ({reason}).")))
            }
            path => Ok(Ok((path?, "WikiText-103".to_owned()))),
        }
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
                options.tokeniser = compsem_corpora::Tokeniser::Spaces;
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
