//! Scoring anything that turns a sentence into a vector, after SentEval (Conneau and Kiela 2018).

mod classifier;
mod contrasts;
mod fresh;
mod probes;
mod read;
mod stored;
mod task;

use std::collections::BTreeMap;
use std::path::PathBuf;

use classifier::{Classifier, Examples};
use compsem_corpora::Vocab;
use compsem_eval_metrics::{Accuracy, Spearman, pearson};
use compsem_tensor::kernels::{dot_product, normalised};
pub use fresh::fresh_classifiers;
use read::{Item, Questions, Texts};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
pub use stored::StoredVectors;
pub use task::SentenceTask;
use task::Source;

use crate::dense::{Matrix, flat};
use crate::error::{Error, require};
use crate::sentences::SentenceEncoder;

/// An encoder's result on one task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskScore {
    /// Spearman's ρ or the accuracy, on test. Cosines that are all equal correlate at zero.
    pub value: f64,
    /// The value's 95% confidence interval.
    pub interval: [f64; 2],
    /// The same measure on dev, to tune by. SemAntoNeg has no dev set.
    pub dev: Option<f64>,
    /// Pearson's r on test, for a task of ratings.
    pub pearson: Option<f64>,
    /// The number of test items.
    pub items: usize,
}

impl TaskScore {
    fn of_accuracy(dev: Option<Accuracy>, test: Accuracy) -> Self {
        Self {
            value: test.value(),
            interval: test.interval(),
            dev: dev.map(Accuracy::value),
            pearson: None,
            items: test.total(),
        }
    }
}

/// ρ to three places, or a percentage.
impl std::fmt::Display for TaskScore {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.pearson {
            Some(_) => write!(formatter, "{:.3}", self.value),
            None => write!(formatter, "{:.1}%", 100.0 * self.value),
        }
    }
}

/// Some tasks with their data.
#[derive(Debug, Default)]
pub struct Harness {
    tasks: BTreeMap<SentenceTask, Questions>,
    texts: Texts,
}

impl Harness {
    /// Reads each task from the paths of its [`SentenceTask::files`].
    pub fn read(
        tasks: impl IntoIterator<Item = (SentenceTask, Vec<PathBuf>)>,
    ) -> Result<Self, Error> {
        let mut harness = Self::default();
        for (task, paths) in BTreeMap::from_iter(tasks) {
            let files = task.files().len();
            require(paths.len() == files, &format!("{task} needs {files} files"))?;
            harness.tasks.insert(task, read::questions(task, &paths, &mut harness.texts)?);
        }
        Ok(harness)
    }

    /// Every distinct sentence that an encoder will be given, and the words that probes ask about.
    pub fn sentences(&self) -> Vocab {
        self.texts.values().flat_map(Vocab::words).collect()
    }

    /// A digest that is equal for equal tasks on equal data.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new_with_prefix(format!("{:?}", self.tasks));
        self.sentences().words().for_each(|text| hash.update([text.as_bytes(), b"\n"].concat()));
        hex::encode(hash.finalize())
    }

    /// Scores the encoder on each task, in the order of [`SentenceTask::ALL`]. The seed is for
    /// the classifiers.
    pub fn score(
        &self,
        encoder: &dyn SentenceEncoder,
        seed: u64,
    ) -> Result<Vec<(SentenceTask, TaskScore)>, Error> {
        self.score_only(&SentenceTask::ALL, encoder, seed)
    }

    /// Scores the encoder on those of the harness's tasks that are among `tasks`.
    pub fn score_only(
        &self,
        tasks: &[SentenceTask],
        encoder: &dyn SentenceEncoder,
        seed: u64,
    ) -> Result<Vec<(SentenceTask, TaskScore)>, Error> {
        let is_needed = |source| {
            tasks
                .iter()
                .any(|task| task.source() == source || (task.is_probe() && source == Source::Words))
        };
        let mut vectors = Vectors::default();
        for (&source, texts) in self.texts.iter().filter(|(source, _)| is_needed(**source)) {
            let matrix = encoder.encode(&Vec::from_iter(texts.words())).map_err(Error::Encoder)?;
            let width = vectors.0.values().next().unwrap_or(&matrix).ncols();
            let is_whole = matrix.dim() == (texts.len(), width) && width > 0;
            require(is_whole, "the encoder must give each sentence a vector, all of one length")?;
            let is_finite = matrix.iter().all(|value| value.is_finite());
            require(is_finite, "a sentence's vector holds a number that is not finite")?;
            vectors.0.insert(source, matrix.as_standard_layout().into_owned());
        }
        let score = |(&task, questions): (&SentenceTask, &Questions)| match questions {
            Questions::Ratings(splits) => (task, vectors.correlate(splits)),
            Questions::Classes(splits) => (task, vectors.classify(task, splits, seed)),
            Questions::Contrasts(contrasts) => {
                let source = task.source();
                let row = |text: &str| {
                    (source, self.texts[&source].id(text).expect("it was read").index())
                };
                (task, contrasts.score(&|first, second| vectors.cosine([row(first), row(second)])))
            }
        };
        Ok(self.tasks.iter().filter(|(task, _)| tasks.contains(task)).map(score).collect())
    }

    /// Scores a rule that needs no learning on each task that
    /// [tests composition](SentenceTask::tests_composition).
    pub fn score_rules(&self) -> Vec<(SentenceTask, TaskScore)> {
        let score = |(&task, questions): (&SentenceTask, &Questions)| match questions {
            Questions::Contrasts(contrasts) => Some((task, contrasts.score_rule())),
            _ => None,
        };
        self.tasks.iter().filter_map(score).collect()
    }
}

#[derive(Default)]
struct Vectors(BTreeMap<Source, Matrix>);

impl Vectors {
    fn row(&self, (source, row): (Source, usize)) -> &[f32] {
        let matrix = &self.0[&source];
        &flat(matrix)[row * matrix.ncols()..][..matrix.ncols()]
    }

    fn cosine(&self, rows: [(Source, usize); 2]) -> f64 {
        let [first, second] = rows.map(|row| normalised(self.row(row)));
        dot_product(&first, &second).into()
    }

    fn correlate(&self, splits: &[Vec<Item<f64>>; 2]) -> TaskScore {
        let compare = |(rows, rating): &Item<f64>| (self.cosine([rows[0], rows[1]]), *rating);
        let [dev, test] = splits.each_ref().map(|items| Vec::from_iter(items.iter().map(compare)));
        let rho = Spearman::of(&test);
        TaskScore {
            value: rho.map_or(0.0, Spearman::value),
            interval: rho.map_or([-1.0, 1.0], Spearman::interval),
            dev: Some(Spearman::of(&dev).map_or(0.0, Spearman::value)),
            pearson: Some(pearson(&test).unwrap_or(0.0)),
            items: test.len(),
        }
    }

    fn classify(&self, task: SentenceTask, splits: &[Vec<Item<usize>>; 3], seed: u64) -> TaskScore {
        let examples = |items: &Vec<Item<usize>>| {
            let mut values = Vec::new();
            items.iter().for_each(|(rows, _)| self.add_features(task, rows, &mut values));
            let features =
                Matrix::from_shape_vec((items.len(), values.len() / items.len()), values);
            let classes = items.iter().map(|item| item.1).collect();
            Examples { features: features.expect("the rows are whole"), classes }
        };
        let classifier =
            if task.is_probe() { Classifier::HiddenLayer } else { Classifier::Logistic };
        let [dev, test] = classifier.score(splits.each_ref().map(examples), seed);
        TaskScore::of_accuracy(Some(dev), test)
    }

    /// |u − v| and u ⊙ v for a pair. Otherwise the sentence s, and w and s ⊙ w for each word w.
    fn add_features(&self, task: SentenceTask, rows: &[(Source, usize)], values: &mut Vec<f32>) {
        let first = self.row(rows[0]);
        if task.source() == Source::Sst {
            values.extend(first);
        }
        for other in rows[1..].iter().map(|&row| self.row(row)) {
            if task.is_probe() {
                values.extend(other);
            } else {
                values.extend(first.iter().zip(other).map(|(a, b)| (a - b).abs()));
            }
            values.extend(first.iter().zip(other).map(|(a, b)| a * b));
        }
    }
}
