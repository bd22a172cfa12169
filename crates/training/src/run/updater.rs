//! The optimiser of a run.

use compsem_tensor::{Adam, Error, Parameter, RowGradient, Sgd, TensorFile};

use crate::config::{Optimiser, Schedule};
use crate::model::SentenceModel;

enum Rule {
    Adam(Adam),
    Sgd(Sgd),
}

pub(crate) struct Updater {
    rule: Rule,
    /// The parameters that weight decay shrinks.
    matrices: Vec<Parameter>,
    weight_decay: f64,
}

impl Updater {
    pub(crate) fn new(model: &SentenceModel, schedule: &Schedule) -> Self {
        let is_fixed = schedule.freeze_words && model.config().word_extras() == 0;
        let dense = model.dense_parameters();
        let matrices = dense.iter().filter(|parameter| parameter.dim() > 1).cloned().collect();
        let table = (!is_fixed).then(|| model.words.clone());
        let rule = match schedule.optimiser {
            Optimiser::Adam => {
                let mut adam = Adam::new(dense, table, schedule.max_gradient_norm);
                adam.hasten(&model.head.parameters(), schedule.head_rate_factor);
                Rule::Adam(adam)
            }
            Optimiser::Sgd => Rule::Sgd(Sgd::new(dense, table, schedule.max_gradient_norm)),
        };
        Self { rule, matrices, weight_decay: schedule.weight_decay }
    }

    pub(crate) fn step(&mut self, words: &RowGradient, rate: f64) -> Result<(), Error> {
        if self.weight_decay > 0.0 {
            for matrix in &self.matrices {
                let _ = matrix.detach().g_mul_scalar_(1.0 - rate * self.weight_decay);
            }
        }
        match &mut self.rule {
            Rule::Adam(adam) => adam.step(Some(words), rate),
            Rule::Sgd(sgd) => sgd.step(Some(words), rate),
        }
    }

    pub(crate) fn save(&self, file: &mut TensorFile) {
        if let Rule::Adam(adam) = &self.rule {
            adam.save(file);
        }
    }

    pub(crate) fn restore(&mut self, file: &TensorFile) -> Result<(), Error> {
        if let Rule::Adam(adam) = &mut self.rule { adam.restore(file) } else { Ok(()) }
    }
}
