//! The corpus, and a trainer for all or part of it. Each is made when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_categorial::{
    Benchmark, Form, Learner, Lexicon, Model, PhraseCorpus, TrainConfig, Trainer,
};
use compsem_corpora::{PhraseKind, Vocab};
use compsem_datasets::file_sha256;
use compsem_embeddings::{self as embeddings, IdCorpus, LoadOptions, WordVectors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::Error;
use crate::table::grouped;
use crate::work::vectors::VectorJob;
use crate::work::{Runner, step_folder};

/// The number of contexts in Mitchell and Lapata's co-occurrence space.
const COUNT_CONTEXTS: usize = 2000;

/// A set, with the checksum of its file.
pub(crate) struct Data {
    pub(super) set: Benchmark,
    sha256: String,
}

impl Data {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        Ok(Self { set: Benchmark::read(path)?, sha256: file_sha256(path)? })
    }
}

/// The parsed corpus that the tables of chapters 3 to 5 share.
pub(crate) struct Study {
    path: PathBuf,
    name: String,
    limit: Option<usize>,
    config: TrainConfig,
    google_news: Option<PathBuf>,
    sha256: String,
    lazy: Lazy,
}

/// The parts of a study that are made when they are first needed.
#[derive(Default)]
struct Lazy {
    corpus: OnceCell<(PhraseCorpus, Rc<IdCorpus>)>,
    /// The stage that was last used, with its divisor.
    stage: RefCell<Option<(usize, Rc<Stage>)>>,
    word_time: OnceCell<Duration>,
}

impl Study {
    pub(crate) fn new(
        (path, name): (PathBuf, String),
        limit: Option<usize>,
        seed: u64,
        google_news: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let sha256 = file_sha256(&path)?;
        let config = TrainConfig { seed, ..TrainConfig::default() };
        Ok(Self { path, name, limit, config, google_news, sha256, lazy: Lazy::default() })
    }

    /// All that a result from these sets depends on.
    pub(super) fn key<'a>(&self, sets: impl IntoIterator<Item = &'a Data>) -> Value {
        let sets: Vec<&str> = sets.into_iter().map(|data| data.sha256.as_str()).collect();
        json!([self.sha256, self.name, self.limit, self.config, self.google_news.is_some(), sets])
    }

    /// The time of `cost` trainings of the word vectors. The first call adds their own training.
    pub(crate) fn estimate(&self, cost: f64) -> Result<Duration, Error> {
        if let Some(time) = self.lazy.word_time.get() {
            return Ok(time.mul_f64(cost));
        }
        let (corpus, lemmas) = self.corpus()?;
        let time = corpus.word_config().estimate(lemmas)?;
        Ok(self.lazy.word_time.get_or_init(|| time).mul_f64(cost + 1.0))
    }

    /// A lexicon of the whole corpus's vectors, and perhaps its words' matrices: the file within the
    /// results, and the seconds that it took.
    pub(crate) fn lexicon_file(
        &self,
        runner: Runner,
        has_matrices: bool,
    ) -> Result<(String, f64), Error> {
        let folder = step_folder(json!(["lexicon", has_matrices, self.key([])]));
        let file = format!("{folder}/words.lexicon");
        let seconds = runner.cached(&folder, || {
            let started = Instant::now();
            let stage = Bench { study: self, runner }.stage(1)?;
            let config = TrainConfig { cancel: runner.cancel.clone(), ..self.config.clone() };
            let lexicon =
                if has_matrices { stage.trainer.train_matrices(&config)? } else { stage.words() };
            lexicon.save(&runner.results.join(&file))?;
            Ok(started.elapsed().as_secs_f64())
        })?;
        Ok((file, seconds))
    }

    /// A description of the whole corpus.
    pub(crate) fn description(&self) -> Result<String, Error> {
        Ok(self.describe(&self.corpus()?.0, 1))
    }

    pub(super) fn seed(&self) -> u64 {
        self.config.seed
    }

    pub(super) fn corpus(&self) -> Result<&(PhraseCorpus, Rc<IdCorpus>), Error> {
        if let Some(corpus) = self.lazy.corpus.get() {
            return Ok(corpus);
        }
        tracing::info!("reading the phrases of {}", self.path.display());
        let corpus = PhraseCorpus::read(&self.path, false, self.limit)?;
        let lemmas = Rc::new(corpus.lemmas()?);
        Ok(self.lazy.corpus.get_or_init(|| (corpus, lemmas)))
    }

    fn describe(&self, corpus: &PhraseCorpus, divisor: usize) -> String {
        let is_part = divisor > 1 || self.limit.is_some_and(|limit| corpus.tokens() >= limit);
        let extent = if is_part { "Only the first " } else { "" };
        format!("{extent}{} words of {}", grouped(corpus.tokens()), self.name)
    }
}

/// A study, and the runner of its steps.
#[derive(Clone, Copy)]
pub(crate) struct Bench<'a> {
    pub(super) study: &'a Study,
    pub(super) runner: Runner<'a>,
}

impl Bench<'_> {
    /// A result that several tables share, from the first 1/`divisor` of the corpus.
    pub(super) fn step<T: Serialize + DeserializeOwned>(
        self,
        name: &str,
        divisor: usize,
        sets: &[&Data],
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let folder = step_folder(json!([name, divisor, self.study.key(sets.iter().copied())]));
        self.runner.cached(&folder, compute)
    }

    /// Skip-gram vectors from the first 1/`divisor` of the corpus.
    pub(super) fn stage(self, divisor: usize) -> Result<Rc<Stage>, Error> {
        let study = self.study;
        if let Some((_, stage)) = study.lazy.stage.take().filter(|(known, _)| *known == divisor) {
            study.lazy.stage.replace(Some((divisor, stage.clone())));
            return Ok(stage);
        }
        let (whole, all_lemmas) = study.corpus()?;
        let part = (divisor > 1).then(|| whole.start(whole.tokens() / divisor));
        let (corpus, lemmas) = match &part {
            Some(part) => (part, Rc::new(part.lemmas()?)),
            None => (whole, all_lemmas.clone()),
        };
        let words = embeddings::TrainConfig { seed: study.config.seed, ..corpus.word_config() };
        let trainer = Trainer::new(corpus, self.vectors(lemmas, &words)?, &words)?;
        let data = study.describe(corpus, divisor);
        let stage =
            Rc::new(Stage { trainer, config: study.config.clone(), tokens: corpus.tokens(), data });
        study.lazy.stage.replace(Some((divisor, stage.clone())));
        Ok(stage)
    }

    /// Vectors of p(context | word) / p(context) from the whole corpus.
    pub(super) fn counts(self) -> Result<Stage, Error> {
        let (corpus, lemmas) = self.study.corpus()?;
        let words = embeddings::TrainConfig {
            weighting: embeddings::Weighting::Ratio,
            contexts: COUNT_CONTEXTS,
            reduce: false,
            min_count: corpus.word_config().min_count,
            ..embeddings::TrainConfig::new(embeddings::Model::Count)
        };
        let trainer =
            Trainer::over_counts(corpus, self.vectors(lemmas.clone(), &words)?, words.window)?;
        let data = format!("{}; count vectors", self.study.describe(corpus, 1));
        Ok(Stage { trainer, config: self.study.config.clone(), tokens: corpus.tokens(), data })
    }

    /// The vectors for the thesis's 300D baselines, and their description.
    pub(super) fn baseline(self, stage: &Stage, words: &Vocab) -> Result<(Lexicon, String), Error> {
        let ours = stage.words();
        let Some(path) = &self.study.google_news else {
            let source = format!("{}; our 100D vectors in place of GoogleNews's", stage.data);
            return Ok((ours, source));
        };
        let wanted: Vocab = words.words().chain(ours.nouns()).collect();
        let options = LoadOptions { only: Some(&wanted), lossy: true, ..LoadOptions::default() };
        let vectors = WordVectors::load_with(path, &options)?;
        Ok((ours.with_vectors(vectors), "GoogleNews's vectors".to_owned()))
    }

    fn vectors(
        self,
        lemmas: Rc<IdCorpus>,
        config: &embeddings::TrainConfig,
    ) -> Result<WordVectors, Error> {
        let (file, _) = VectorJob::new(lemmas, config.clone()).file(self.runner)?;
        Ok(WordVectors::load(&file)?)
    }
}

/// Word vectors, ready for functors.
pub(super) struct Stage {
    pub(super) trainer: Trainer,
    pub(super) config: TrainConfig,
    pub(super) tokens: usize,
    /// A description of the corpus that the vectors were trained on.
    pub(super) data: String,
}

/// The form of some functors, and the kinds of phrase to learn them for.
pub(super) type What<'a> = (Form, &'a [PhraseKind]);

impl Stage {
    /// A lexicon with no functors.
    pub(super) fn words(&self) -> Lexicon {
        self.trainer.lexicon(Learner::Ridge)
    }

    pub(super) fn learn(
        &self,
        base: &Lexicon,
        what: What,
        names: &Vocab,
        strength: f32,
    ) -> Result<Lexicon, Error> {
        Ok(self.trainer.learn(base, what, names, strength, &self.config)?)
    }

    /// The penalty or rate at which `model` does best on `dev`, with functors for `dev`'s words.
    pub(super) fn tune(
        &self,
        base: &Lexicon,
        what: What,
        model: Model,
        dev: &Benchmark,
    ) -> Result<(f32, Lexicon), Error> {
        Ok(self.trainer.tune(base, what, model, dev, &self.config)?)
    }
}
