//! Entrants that are distilled from a pretrained model.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use compsem_distilled::{DistilConfig, Distilled, Stage, Teacher, Text};
use serde_json::{Value, json};

use super::{Cost, Entrant, Trained};
use crate::table::Measurement;
use crate::work::pretrained::Pretrained;
use crate::work::{Runner, step_folder};
use crate::{Error, bert_encoder};

/// About the most time that a sentence of the text takes, for the teacher and a student.
const TIME_PER_SENTENCE: Duration = Duration::from_millis(6);

pub(crate) struct Student {
    pub(crate) teacher: Pretrained,
    /// The folder of the teacher's vectors.
    pub(crate) cache: PathBuf,
    pub(crate) text: Rc<Text>,
    pub(crate) config: DistilConfig,
}

impl Student {
    fn folder(&self) -> Result<String, Error> {
        let sentences = Vec::from_iter(self.text.sentences().words());
        Ok(step_folder(json!([self.teacher.key()?, sentences, self.config])))
    }
}

impl Entrant for Student {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        let is_done = runner.stored::<f64>(&self.folder()?).is_some();
        Ok(TIME_PER_SENTENCE * if is_done { 0 } else { self.text.sentences().len() as u32 })
    }

    /// The time leaves out the teacher's, which the students share.
    fn train(&self, runner: Runner) -> Result<Trained, Error> {
        let folder = self.folder()?;
        let model = format!("{folder}/model.distilled");
        let file = runner.results.join(&model);
        let seconds = runner.cached(&folder, || {
            let bert = self.teacher.load()?;
            let tokeniser = bert.tokeniser_description()?;
            let cache = Some(self.cache.clone());
            let teacher = Teacher { encoder: &bert_encoder(bert), tokeniser, cache };
            let config = DistilConfig { cancel: runner.cancel.clone(), ..self.config.clone() };
            let mut started = Instant::now();
            let (student, _) = config.train(&teacher, &self.text, |stage, progress| {
                if stage == Stage::Teacher {
                    started = Instant::now();
                }
                (runner.on_progress)(stage.name(), progress);
            })?;
            student.save(&file)?;
            Ok(started.elapsed().as_secs_f64())
        })?;
        Ok(Trained {
            encoder: Box::new(Distilled::load(&file)?),
            run: Measurement { seconds, model, ..Measurement::of_seed(self.config.seed) },
            key: Value::Null,
            cost: Cost::OfFiles(vec![file]),
        })
    }
}
