//! Entrants that compose a sentence's dependency parse from a lexicon.

use std::rc::Rc;
use std::time::Duration;

use compsem_categorial::Lexicon;
use compsem_embeddings::SentenceTask::{self, *};
use serde_json::json;

use super::{Cost, Entrant, Trained};
use crate::table::Measurement;
use crate::work::Runner;
use crate::work::categorial::Study;
use crate::{Error, lexicon_encoder};

/// The other tasks' long sentences would take minutes to parse.
const TASKS: &[SentenceTask] = &[Sts, SickRelatedness, SickEntailment, Negation, RoleSwaps];

pub(crate) struct ParsedComposition {
    pub(crate) study: Rc<Study>,
    /// Without its matrices, the lexicon adds its words.
    pub(crate) has_matrices: bool,
    pub(crate) seed: u64,
}

impl Entrant for ParsedComposition {
    fn estimate(&self, _: Runner) -> Result<Duration, Error> {
        self.study.estimate(if self.has_matrices { 2.0 } else { 0.0 })
    }

    fn train(&self, runner: Runner) -> Result<Trained, Error> {
        let (model, seconds) = self.study.lexicon_file(runner, self.has_matrices)?;
        let file = runner.results.join(&model);
        Ok(Trained {
            encoder: Box::new(lexicon_encoder(Lexicon::load(&file)?)),
            run: Measurement { seconds, model, ..Measurement::of_seed(self.seed) },
            key: json!(self.has_matrices),
            cost: Cost::OfFiles(vec![file]),
        })
    }

    fn tasks(&self) -> &[SentenceTask] {
        TASKS
    }
}
