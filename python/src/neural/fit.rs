//! An estimator's parameters as a [`Training`], with the defaults and presets of `compsem train`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use compsem_corpora::Targets;
use compsem_datasets::StoreOptions;
use compsem_experiments::open_pretrained;
use compsem_tensor::check_range;
use compsem_training::{
    ClassWeights, Dataset, ModelConfig, ReadOptions, Runtime, Schedule, SentenceModel, TooLong,
    Training, VectorSource, encoders,
};
use pyo3::prelude::*;

use super::Example;
use crate::convert::choose;
use crate::work::Task;

#[derive(FromPyObject)]
enum Weights {
    Named(String),
    Given(Vec<(String, f32)>),
}

/// `None` leaves a setting to the defaults and the presets.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Settings {
    encoder: String,
    vectors: Option<PathBuf>,
    pretrained: Option<PathBuf>,
    dim: Option<usize>,
    word_dim: Option<usize>,
    attention: Option<bool>,
    max_span: Option<usize>,
    dropout: Option<f32>,
    epochs: Option<usize>,
    patience: Option<f64>,
    batch_size: Option<usize>,
    learning_rate: Option<f64>,
    holdout: f64,
    class_weight: Weights,
    random_state: u64,
    pub(super) device: String,
}

/// How `model` takes new text. A long text is cut into sentences if the model can do that.
pub(super) fn read_options(model: &ModelConfig, runtime: Runtime) -> ReadOptions {
    let too_long = if model.can_cut_texts() { TooLong::Split } else { TooLong::Refuse };
    ReadOptions { too_long, ..model.read_options(runtime) }
}

impl Settings {
    pub(super) fn fit(
        &self,
        examples: Vec<(Example, String)>,
        are_scores: bool,
        data: &StoreOptions,
        runtime: Runtime,
        task: &Task,
    ) -> Result<SentenceModel> {
        let starts = [self.vectors.is_some(), self.pretrained.is_some(), self.word_dim.is_some()];
        let given = starts.into_iter().filter(|&is_given| is_given).count();
        ensure!(given <= 1, "give at most one of vectors, pretrained and word_dim");
        check_range("holdout", self.holdout, 0.0..1.0)?;
        let specs = encoders::ALL.iter().map(|&spec| (spec.name, spec));
        let mut model = ModelConfig::new(choose("encoder", &self.encoder, specs)?);
        ensure!(!model.answers_questions(), "this encoder answers questions: use `compsem train`");
        self.shape(&mut model);
        let (mut train, are_documents) = read(examples, are_scores, model.clone(), runtime)?;
        let dev = train.hold_out_share(self.holdout);

        let mut training = Training {
            dev: dev.as_ref(),
            vectors: self.vectors.as_deref().map(VectorSource::File),
            model,
            runtime,
            cancel: task.cancel.clone(),
            ..Training::new(&train)
        };
        training.schedule.seed = self.random_state;
        training.schedule.class_weights = self.class_weights()?;
        if let Some(name) = &self.pretrained {
            training.use_pretrained(Rc::new(open_pretrained(name, data, runtime.device())?));
        }
        if are_documents {
            training.use_documents();
        } else if training.has_rare_labels() {
            training.use_rare_labels();
        }
        // The presets depend on the shape, and the parameters then win over the presets.
        self.shape(&mut training.model);
        self.schedule(&mut training.schedule);
        Ok(training.fit(|progress| task.report(progress))?.model)
    }

    fn shape(&self, model: &mut ModelConfig) {
        model.hidden_size = self.dim.unwrap_or(model.hidden_size);
        model.word_size = self.word_dim.unwrap_or(model.word_size);
        model.attention = self.attention.unwrap_or(model.attention);
        model.options.max_span = self.max_span.or(model.options.max_span);
        model.options.dropout = self.dropout.unwrap_or(model.options.dropout);
    }

    fn schedule(&self, schedule: &mut Schedule) {
        schedule.epochs = self.epochs.unwrap_or(schedule.epochs);
        schedule.patience = self.patience.unwrap_or(schedule.patience);
        schedule.batch_size = self.batch_size.unwrap_or(schedule.batch_size);
        schedule.learning_rate = self.learning_rate.unwrap_or(schedule.learning_rate);
    }

    fn class_weights(&self) -> Result<ClassWeights> {
        Ok(match &self.class_weight {
            Weights::Given(weights) => ClassWeights::Given(weights.clone()),
            Weights::Named(name) => match name.as_str() {
                "auto" => ClassWeights::Auto,
                "equal" => ClassWeights::Equal,
                "balanced" => ClassWeights::Balanced,
                _ => bail!("class_weight must be \"auto\", \"balanced\", None or a dictionary"),
            },
        })
    }
}

/// The training set, and whether its texts are documents.
fn read(
    examples: Vec<(Example, String)>,
    are_scores: bool,
    mut model: ModelConfig,
    runtime: Runtime,
) -> Result<(Dataset, bool)> {
    let targets = if are_scores { Targets::Scores } else { Targets::Labels };
    let options = ReadOptions { parses: model.parses_to_train(), ..read_options(&model, runtime) };
    let mut train = Dataset::from_examples(examples, targets, &options)?;
    let are_documents = model.can_cut_texts() && train.has_documents();
    if are_documents {
        model.use_documents();
    }
    if model.can_cut_texts() {
        train.split_long_texts(Path::new(Dataset::IN_MEMORY), &read_options(&model, runtime))?;
    }
    Ok((train, are_documents))
}
