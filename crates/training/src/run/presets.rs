//! The shapes and schedules that suit a kind of start or of data.

use std::rc::Rc;

use super::Training;
use crate::config::HeadOptions;
use crate::data::Pretrained;
use crate::encoders::ModelConfig;
use crate::model::SentenceModel;
use crate::setting::Setting;

impl<'a> Training<'a> {
    /// Takes the leaves from a frozen model, with the schedule that suits them.
    pub fn use_pretrained(&mut self, pretrained: Rc<Pretrained>) {
        self.pretrained = Some(pretrained);
    }

    /// Cuts every text into sentences, with the shape and the schedule that suit documents.
    pub fn use_documents(&mut self) {
        self.model.use_documents();
    }

    /// Starts from the shape, the leaves and the weights of a trained model.
    pub fn continue_from(&mut self, model: &'a SentenceModel) {
        self.from_model = Some(model);
        self.pretrained = model.pretrained().cloned();
        self.model = model.config_to_continue();
    }
}

impl ModelConfig {
    /// Cuts every text into sentences. A chart is pruned, so that its time is linear in their length.
    pub fn use_documents(&mut self) {
        self.options.documents = true;
        if self.encoder.takes(Setting::Chart) {
            self.options.max_span.get_or_insert(2);
        }
    }
}

impl SentenceModel {
    /// The model's shape, without what served only its own objective.
    pub fn config_to_continue(&self) -> ModelConfig {
        let mut config = self.config().clone();
        let HeadOptions { pair, modules, from_average, .. } = config.head;
        config.head = HeadOptions { pair, modules, from_average, ..HeadOptions::default() };
        config.options.tree_loss = 0.0;
        config
    }
}
