//! `compsem predict`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use compsem_files::same_name;
use compsem_training::{Prediction, SentenceModel, Task};
use serde_json::{Map, Value, json};

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;
use crate::output::csv_row;

const PROBABILITIES: &str = "probabilities";
const UNKNOWN_WORDS: &str = "unknown_words";

#[derive(Args)]
pub(crate) struct Predict {
    /// Copy this column of the table to the start of each answer, such as an id; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    #[command(flatten)]
    questions: Questions,
}

impl Predict {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let loaded @ (model, _) = &self.questions.load(common)?;
        let mut headings = match model.task() {
            Task::Labels => vec!["label".to_owned()],
            Task::Words { .. } => vec!["word".to_owned(), "cosine".to_owned()],
            _ => vec!["score".to_owned()],
        };
        if model.task() == Task::Labels {
            headings.extend(model.labels().iter().map(|label| format!("p({label})")));
        }
        headings.push(UNKNOWN_WORDS.to_owned());
        // A gold `label` that is kept must not be taken for the answer.
        let is_taken = |name: &str| {
            name == PROBABILITIES || headings.iter().any(|heading| same_name(heading, name))
        };
        let rename =
            |name: &String| if is_taken(name) { format!("input_{name}") } else { name.clone() };
        let kept_names: Vec<String> = self.keep.iter().map(rename).collect();
        // The header is not printed until the file has proved readable.
        let mut header =
            (!common.json).then(|| csv_row(&[kept_names.clone(), headings.clone()].concat()));
        let rows = Rows::Of(model.sentences_per_example());
        self.questions.answer_keeping(
            &self.keep,
            loaded,
            rows,
            SentenceModel::predict,
            |kept, answer| {
                let (mut object, mut cells) = match answer {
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
                let kept =
                    (0..kept_names.len()).map(|at| kept.get(at).cloned().unwrap_or_default());
                cells.splice(..0, kept);
                for (name, cell) in kept_names.iter().zip(&cells) {
                    object[name] = cell.as_str().into();
                }
                let line = if common.json { format!("{object}\n") } else { csv_row(&cells) };
                Ok(write!(io::stdout(), "{}{line}", header.take().unwrap_or_default())?)
            },
        )?;
        Ok(write!(io::stdout(), "{}", header.unwrap_or_default())?)
    }
}

/// A prediction as a JSON object, and as the cells of a CSV row.
pub(crate) fn describe(prediction: Prediction, labels: &[String]) -> (Value, Vec<String>) {
    match prediction {
        Prediction::Label { label, probabilities } => {
            let shares = probabilities.iter().map(|&share| Value::from(share));
            let by_label: Map<_, _> = labels.iter().cloned().zip(shares).collect();
            let object = json!({ "label": label, PROBABILITIES: by_label });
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
