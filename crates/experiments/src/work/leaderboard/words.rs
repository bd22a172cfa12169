//! Entrants that compose a file of word vectors, and the map of those vectors' affixed words.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_corpora::Vocab;
use compsem_embeddings::{
    ALaCarte, ComposedWords, CompositionConfig, InductionConfig, SparseConfig, WordVectors,
};
use serde::Serialize;
use serde_json::json;

use super::affixes::AffixMap;
use super::{Entrant, Trained};
use crate::Error;
use crate::plot::{Series, scatter_plot};
use crate::table::{Figure, Measurement, Table, percent};
use crate::work::vectors::{FILE, VectorJob};
use crate::work::{Experiment, Report, Work, cached, step_folder};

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
    fn file(&self, results: &Path, report: Report) -> Result<(PathBuf, f64), Error> {
        let (mut file, mut seconds) = self.vectors.file(results, report)?;
        for stage in &self.stages {
            let folder = results.join(step_folder(json!([self.vectors.folder, seconds, stage])));
            seconds += cached(&folder, || {
                let (started, vectors) = (Instant::now(), WordVectors::load(&file)?);
                let changed = match stage {
                    Stage::Induce(config) => ALaCarte::fit(
                        &vectors,
                        &self.vectors.corpus,
                        config.clone(),
                        &Vocab::default(),
                    )?
                    .extend(),
                    Stage::Sparsify(config) => config.factorise(&vectors, |progress| {
                        report("sparse codes", progress.done, progress.total)
                    }),
                };
                changed?.save(&folder.join(FILE), None)?;
                Ok(started.elapsed().as_secs_f64())
            })?;
            file = folder.join(FILE);
        }
        Ok((file, seconds))
    }
}

impl Entrant for Composed {
    /// The stages take seconds.
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.vectors.estimate(results)
    }

    fn train(&self, results: &Path, report: Report) -> Result<Trained, Error> {
        let (file, seconds) = self.file(results, report)?;
        let (vectors, seed) = (WordVectors::load(&file)?, self.config.seed);
        let model = file.strip_prefix(results).unwrap_or(&file).display().to_string();
        let zeros = Some(vectors.sparsity()).filter(|&zeros| zeros > 0.01);
        let details = Vec::from_iter(zeros.map(|zeros| ("Zeros".to_owned(), percent(zeros))));
        Ok(Trained {
            encoder: Box::new(ComposedWords::new(vectors, self.config.clone())?),
            run: Measurement { seed, runs: 1, seconds, model, details, ..Measurement::default() },
            key: json!(self.config),
        })
    }
}

/// A table, and under it a map for each of some vectors that its rows have trained.
pub(crate) struct WithAffixMaps {
    pub(crate) table: Table<Box<dyn Work>>,
    pub(crate) vectors: Vec<(&'static str, Rc<VectorJob>)>,
    pub(crate) seed: u64,
}

impl Experiment for WithAffixMaps {
    fn estimate(&self, results: &Path) -> Result<Duration, Error> {
        self.table.estimate(results)
    }

    fn run(self: Box<Self>, results: &Path, report: Report) -> Result<Vec<Table>, Error> {
        let mut tables = Box::new(self.table).run(results, report)?;
        for (name, job) in self.vectors {
            let vectors = WordVectors::load(&job.file(results, report)?.0)?;
            let Some(AffixMap { points, purity, .. }) = AffixMap::new(&vectors, self.seed) else {
                continue;
            };
            let series = |(at, affix): (usize, &str)| {
                let own = points.iter().filter(|point| point.0 == at).map(|point| point.1.into());
                Series { name: affix.to_owned(), points: own.collect() }
            };
            let caption = format!(
                "Affixed words by t-SNE: {name}. Of {} words, {} are nearest to one with the same affix",
                points.len(),
                percent(purity)
            );
            let picture = scatter_plot(&Vec::from_iter(
                AffixMap::AFFIXES.into_iter().enumerate().map(series),
            ));
            tables[0].figures.push(Figure { caption, pictures: vec![picture] });
        }
        Ok(tables)
    }
}
