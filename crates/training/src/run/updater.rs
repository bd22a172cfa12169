//! The optimiser of a run.

use compsem_tensor::{Adam, Error, RowGradient, Sgd, TensorFile};

use crate::config::{Optimiser, Schedule};
use crate::model::SentenceModel;

pub(crate) enum Updater {
    Adam(Adam),
    Sgd(Sgd),
}

impl Updater {
    pub(crate) fn new(model: &SentenceModel, schedule: &Schedule) -> Self {
        let is_fixed = schedule.freeze_words && model.config().word_extras() == 0;
        let dense = model.dense_parameters();
        let table = (!is_fixed).then(|| model.words.clone());
        match schedule.optimiser {
            Optimiser::Adam => Self::Adam(Adam::new(dense, table, schedule.max_gradient_norm)),
            Optimiser::Sgd => Self::Sgd(Sgd::new(dense, table, schedule.max_gradient_norm)),
        }
    }

    pub(crate) fn step(&mut self, words: &RowGradient, rate: f64) -> Result<(), Error> {
        match self {
            Self::Adam(adam) => adam.step(Some(words), rate),
            Self::Sgd(sgd) => sgd.step(Some(words), rate),
        }
    }

    pub(crate) fn save(&self, file: &mut TensorFile) {
        if let Self::Adam(adam) = self {
            adam.save(file);
        }
    }

    pub(crate) fn restore(&mut self, file: &TensorFile) -> Result<(), Error> {
        if let Self::Adam(adam) = self { adam.restore(file) } else { Ok(()) }
    }
}
