//! Entrants that compose a file of word vectors, and the map of those vectors' affixed words.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::Vocab;
use compsem_embeddings::{
    ALaCarte, ComposedWords, CompositionConfig, InductionConfig, SparseConfig, WordVectors,
};
use serde::Serialize;
use serde_json::json;

use super::affixes::AffixMap;
use super::{Cost, Entrant, Entry, Trained};
use crate::Error;
use crate::plot::{Series, scatter_plot};
use crate::table::{Figure, Measurement, Table, percent};
use crate::work::vectors::{VectorJob, make_vectors};
use crate::work::{Experiment, Runner, step_folder};

/// What is done to trained vectors before they are composed.
#[derive(Clone, Serialize)]
pub(crate) enum Stage {
    Induce(InductionConfig),
    Sparsify(SparseConfig),
}

pub(crate) struct Composed {
    pub(crate) vectors: Rc<VectorJob>,
    pub(crate) stages: Vec<Stage>,
    pub(crate) config: CompositionConfig,
}

impl Composed {
    /// The last stage's file, and the seconds that all of them took.
    fn file(&self, runner: Runner) -> Result<(PathBuf, f64), Error> {
        let (mut file, mut seconds) = self.vectors.file(runner)?;
        for stage in &self.stages {
            let folder = step_folder(json!([self.vectors.folder, seconds, stage]));
            let (changed, time) = make_vectors(runner, &folder, || {
                let vectors = WordVectors::load(&file)?;
                match stage.clone() {
                    Stage::Induce(config) => {
                        let corpus = &self.vectors.corpus;
                        ALaCarte::fit(&vectors, corpus, config, &Vocab::default())?.extend()
                    }
                    Stage::Sparsify(config) => {
                        let config = SparseConfig { cancel: runner.cancel.clone(), ..config };
                        let on_progress = |progress| (runner.on_progress)("sparse codes", progress);
                        config.factorise(&vectors, on_progress)
                    }
                }
            })?;
            file = changed;
            seconds += time;
        }
        Ok((file, seconds))
    }
}

impl Entrant for Composed {
    /// The stages take seconds.
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.vectors.estimate(runner)
    }

    fn train(&self, runner: Runner) -> Result<Trained, Error> {
        let (file, seconds) = self.file(runner)?;
        let vectors = WordVectors::load(&file)?;
        let model = file.strip_prefix(runner.results).unwrap_or(&file).display().to_string();
        let mut run = Measurement { seconds, model, ..Measurement::of_seed(self.config.seed) };
        let zeros = vectors.sparsity();
        if zeros > 0.01 {
            run.add("Zeros", percent(zeros));
        }
        let encoder = Box::new(ComposedWords::new(vectors, self.config.clone())?);
        Ok(Trained { encoder, run, key: json!(self.config), cost: Cost::OfFiles(vec![file]) })
    }
}

/// The leaderboard, followed by a map of affixed words for each of `vectors`.
pub(crate) struct WithAffixMaps {
    pub(crate) table: Table<Entry>,
    pub(crate) vectors: Vec<(&'static str, Rc<VectorJob>)>,
    pub(crate) seed: u64,
}

impl Experiment for WithAffixMaps {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        self.table.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Vec<Table>, Error> {
        let mut table = self.table.measure(runner)?;
        for (name, job) in &self.vectors {
            let vectors = WordVectors::load(&job.file(runner)?.0)?;
            let Some(map) = AffixMap::new(&vectors, self.seed) else { continue };
            let series = |(at, affix): (usize, &str)| {
                let own = map.points.iter().filter(|point| point.0 == at);
                let points = own.map(|point| point.1.into()).collect();
                Series { name: affix.to_owned(), points, published: None }
            };
            let series: Vec<_> = AffixMap::AFFIXES.into_iter().enumerate().map(series).collect();
            let caption = format!(
                "Affixed words by t-SNE: {name}. Of {} words, {} are nearest to one with the same affix",
                map.points.len(),
                percent(map.purity)
            );
            table.figures.push(Figure { caption, pictures: vec![scatter_plot(&series)] });
        }
        Ok(vec![table])
    }
}
