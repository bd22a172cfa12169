//! What tables draw on: data sets, and the corpus and word vectors that they share.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, ParsedReader, Tokeniser};
use compsem_datasets::{Error as DataError, Located, Store};
use compsem_embeddings::{IdCorpus, Model, Setting, TrainConfig};
use compsem_files::Error as FileError;

use crate::table::{OrAdvice, grouped};
use crate::work::categorial::Study;
use crate::work::step_folder;
use crate::work::vectors::VectorJob;
use crate::{Error, Settings};

/// How `--limit`, which counts examples, applies to running text.
const TOKENS_PER_EXAMPLE: usize = 100;

/// How much text the quick profile trains word vectors on.
const QUICK_TOKENS: usize = 50_000_000;
/// How much of the parsed corpus the quick profile reads, and the least that `--limit` leaves.
const QUICK_PARSED_TOKENS: usize = 10_000_000;
const FEWEST_PARSED_TOKENS: usize = 50_000;
/// Where there is no parsed corpus, this text is parsed.
const TEXT_TO_PARSE: &str = "wikitext-103";
/// A bound on the tokens to parse that is above the size of that text.
const ALL_OF_THE_TEXT: usize = 200_000_000;

/// Why the inputs of a row could not be had.
pub(super) enum NotFound {
    /// The row stays empty, and gives this advice on how to fill it.
    Missing(String),
    /// The reproduction stops.
    Failed(Error),
}

impl<E: Into<Error>> From<E> for NotFound {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(super) type Found<T> = Result<T, NotFound>;

/// Separates missing data, which a row reports, from a failure.
pub(super) fn or_advice<T>(found: Found<T>) -> Result<OrAdvice<T>, Error> {
    match found {
        Ok(value) => Ok(Ok(value)),
        Err(NotFound::Missing(advice)) => Ok(Err(advice)),
        Err(NotFound::Failed(error)) => Err(error),
    }
}

pub(super) struct Sources<'a> {
    pub(super) settings: &'a Settings,
    pub(super) store: &'a Store,
    results: &'a Path,
    /// The text that word vectors train on, and its description.
    corpus: OnceCell<(Rc<IdCorpus>, String)>,
    vectors: RefCell<Vec<(Model, Rc<VectorJob>)>>,
    study: OnceCell<OrAdvice<Rc<Study>>>,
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

    /// Leaves out a slow row of `table` when every table must share the quick profile's 15 minutes.
    pub(super) fn check_time(&self, table: &str) -> Found<()> {
        if self.settings.is_quick() && self.settings.only.is_empty() {
            let advice = format!("Left out to save time: run with `--only {table}`.");
            return Err(NotFound::Missing(advice));
        }
        Ok(())
    }

    /// The data for a slow row of `table`. Advice about missing data comes before that about time.
    pub(super) fn if_time<T: Clone>(
        &self,
        table: &str,
        data: &OrAdvice<T>,
    ) -> Result<OrAdvice<T>, Error> {
        let time = or_advice(self.check_time(table))?;
        Ok(data.clone().and_then(|data| time.map(|()| data)))
    }

    /// Finds a set, and downloads it if need be.
    pub(super) fn obtain(&self, name: &str) -> Found<Located> {
        if let Some(advice) = self.missing.borrow().get(name) {
            return Err(NotFound::Missing(advice.clone()));
        }
        match self.store.obtain(name) {
            Err(reason @ DataError::Download { .. }) => {
                tracing::warn!("{reason}");
                let advice =
                    format!("Missing: run `cargo xtask data fetch {name}` when online ({reason}).");
                self.missing.borrow_mut().insert(name.to_owned(), advice.clone());
                Err(NotFound::Missing(advice))
            }
            found => Ok(found?),
        }
    }

    /// The path of a set of one file or folder, which is downloaded if need be.
    pub(super) fn path(&self, name: &str) -> Found<PathBuf> {
        Ok(self.obtain(name)?.path("data")?.to_owned())
    }

    /// The path of a set of one file or folder, if it needs no download.
    pub(super) fn local_path(&self, name: &str) -> Result<Option<PathBuf>, Error> {
        let Some(set) = self.store.locate(name)? else { return Ok(None) };
        Ok(Some(set.path("data")?.to_owned()))
    }

    /// The path and the name of `--corpus` if it `suits`, or else of Wikipedia if that is at hand.
    pub(super) fn local_corpus(
        &self,
        suits: fn(&Path) -> bool,
    ) -> Result<Option<(PathBuf, String)>, Error> {
        if let Some(path) = self.settings.corpus.as_ref().filter(|path| suits(path)) {
            let name = path.file_name().unwrap_or_default().display().to_string();
            return Ok(Some((path.clone(), name)));
        }
        Ok(self.local_path("wikipedia-parsed")?.map(|path| (path, "Wikipedia".to_owned())))
    }

    /// The path and the name of a corpus. text8 would not do, since it has no sentences.
    pub(super) fn corpus_with_sentences(&self) -> Found<(PathBuf, String)> {
        match self.local_corpus(|_| true)? {
            Some(corpus) => Ok(corpus),
            None => Ok((self.path("wikitext-103")?, "WikiText-103".to_owned())),
        }
    }

    /// The job that trains `model` with its defaults, and a description of the corpus.
    pub(super) fn vectors(&self, model: Model) -> Found<(Rc<VectorJob>, String)> {
        let (corpus, description) = self.corpus()?.clone();
        let mut jobs = self.vectors.borrow_mut();
        if let Some((_, job)) = jobs.iter().find(|(known, _)| *known == model) {
            return Ok((job.clone(), description));
        }
        // The leaderboard asks paragraph vectors about sentences.
        let per_sentence = model.spec().takes(Setting::PerSentence);
        let mut config =
            TrainConfig { seed: self.settings.seed, per_sentence, ..TrainConfig::new(model) };
        // Two million buckets take 800 MB, which a small corpus has no use for.
        if model.spec().takes(Setting::Buckets) {
            config.buckets = config.buckets.min(corpus.tokens().max(1) as usize);
        }
        let job = Rc::new(VectorJob::new(corpus, config));
        jobs.push((model, job.clone()));
        Ok((job, description))
    }

    /// The study of the parsed corpus. Text is parsed for it only if `may_parse`.
    pub(super) fn study(&self, may_parse: bool) -> Result<OrAdvice<Rc<Study>>, Error> {
        if let Some(study) = self.study.get() {
            return Ok(study.clone());
        }
        let study = or_advice(self.new_study(may_parse))?;
        // A later table may be allowed to parse, so only a parse that failed is remembered.
        if study.is_ok() || may_parse {
            self.study.get_or_init(|| study.clone());
        }
        Ok(study)
    }

    fn new_study(&self, may_parse: bool) -> Found<Rc<Study>> {
        let is_quick = self.settings.is_quick();
        let corpus = self.parsed_corpus(may_parse && !is_quick)?;
        let limit = self.token_limit().map(|limit| limit.max(FEWEST_PARSED_TOKENS));
        let limit = limit.into_iter().chain(is_quick.then_some(QUICK_PARSED_TOKENS)).min();
        // Reading these 3.6 GB of vectors would outlast the quick profile.
        let google_news = self.local_path("google-news")?.filter(|_| !is_quick);
        Ok(Rc::new(Study::new(corpus, limit, self.settings.seed, google_news)?))
    }

    fn token_limit(&self) -> Option<usize> {
        self.settings.limit.map(|limit| limit.saturating_mul(TOKENS_PER_EXAMPLE))
    }

    /// The path and the name of the parsed corpus. `--corpus` counts if it is CoNLL.
    fn parsed_corpus(&self, may_parse: bool) -> Found<(PathBuf, String)> {
        if let Some(corpus) = self.local_corpus(|path| ParsedReader::open(path, false).is_ok())? {
            return Ok(corpus);
        }
        let tokens = self.token_limit().unwrap_or(usize::MAX).min(ALL_OF_THE_TEXT);
        let advice = "Missing: a parsed corpus. Give --corpus a folder of CoNLL-U, or run --profile standard online, \
                      which downloads WikiText and parses it with spaCy";
        if !may_parse && !self.store.parsed_path(TEXT_TO_PARSE, tokens).exists() {
            return Err(NotFound::Missing(format!("{advice}.")));
        }
        match self.store.parse(TEXT_TO_PARSE, tokens, rayon::current_num_threads()) {
            Err(reason @ (DataError::Download { .. } | DataError::Parse(_))) => {
                Err(NotFound::Missing(format!("{advice} ({reason}).")))
            }
            path => Ok((path?, "WikiText-103".to_owned())),
        }
    }

    /// The corpus as lower-cased words with their punctuation, which sentence models and BATS need.
    fn corpus(&self) -> Found<&(Rc<IdCorpus>, String)> {
        if let Some(corpus) = self.corpus.get() {
            return Ok(corpus);
        }
        let mut options = CorpusOptions::default();
        let (path, name) = match self.local_corpus(|_| true)? {
            Some(corpus) => corpus,
            None => {
                options.tokeniser = Tokeniser::Spaces;
                (self.path("text8")?, "text8".to_owned())
            }
        };
        let folder = self.results.join(step_folder("corpus".into()));
        std::fs::create_dir_all(&folder).map_err(FileError::io(&folder))?;
        let mut corpus = IdCorpus::prepare(&path, &options, Some(&folder.join("corpus.ids")))?;
        let limits =
            self.token_limit().into_iter().chain(self.settings.is_quick().then_some(QUICK_TOKENS));
        corpus.truncate(limits.min().map_or(u64::MAX, |limit| limit as u64));
        let description = format!("{} tokens of {name}", grouped(corpus.tokens() as usize));
        Ok(self.corpus.get_or_init(|| (Rc::new(corpus), description)))
    }
}
