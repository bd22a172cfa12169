//! `compsem predict`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use compsem_training::{Prediction, SentenceModel, Task};
use serde_json::{Map, Value, json};

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;
use crate::output::csv_row;

const UNKNOWN_WORDS: &str = "unknown_words";

#[derive(Args)]
pub(crate) struct Predict {
    #[command(flatten)]
    questions: Questions,
}

impl Predict {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let loaded @ (model, _) = &common.load(&self.questions.model)?;
        let mut headings = match model.task() {
            Task::Labels => vec!["label".to_owned()],
            Task::Words { .. } => vec!["word".to_owned(), "cosine".to_owned()],
            _ => vec!["score".to_owned()],
        };
        if model.task() == Task::Labels {
            headings.extend(model.labels().iter().map(|label| format!("p({label})")));
        }
        headings.push(UNKNOWN_WORDS.to_owned());
        // The header is not printed until the file has proved readable.
        let mut header = (!common.json).then(|| csv_row(&headings));
        let rows = Rows::Of(model.sentences_per_example());
        self.questions.answer(loaded, rows, SentenceModel::predict, |answer| {
            let (object, cells) = match answer {
                None => (Value::Null, vec![String::new(); headings.len()]),
                Some((row, prediction)) => {
                    let unknown: usize =
                        row.iter().map(|sentence| model.unknown_words(sentence)).sum();
                    let (mut object, mut cells) = describe(prediction, model.labels());
                    object[UNKNOWN_WORDS] = unknown.into();
                    cells.push(unknown.to_string());
                    (object, cells)
                }
            };
            let line = if common.json { format!("{object}\n") } else { csv_row(&cells) };
            Ok(write!(io::stdout(), "{}{line}", header.take().unwrap_or_default())?)
        })?;
        Ok(write!(io::stdout(), "{}", header.unwrap_or_default())?)
    }
}

/// A prediction as a JSON object, and as the cells of a CSV row.
fn describe(prediction: Prediction, labels: &[String]) -> (Value, Vec<String>) {
    match prediction {
        Prediction::Label { label, probabilities } => {
            let shares = probabilities.iter().map(|&share| Value::from(share));
            let by_label: Map<_, _> = labels.iter().cloned().zip(shares).collect();
            let object = json!({ "label": label, "probabilities": by_label });
            let mut cells = vec![label];
            cells.extend(probabilities.iter().map(|share| format!("{share:.6}")));
            (object, cells)
        }
        Prediction::Score(score) => (json!({ "score": score }), vec![score.to_string()]),
        Prediction::Word(word, cosine) => {
            (json!({ "word": word, "cosine": cosine }), vec![word, format!("{cosine:.6}")])
        }
    }
}
