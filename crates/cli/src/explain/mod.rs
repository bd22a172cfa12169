//! `compsem explain`.

mod terminal;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use compsem_training::{ExplainedText, Explanation, Phrase, Sentence, SentenceModel, Task};
use serde_json::{Value, json};

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;
use crate::predict::describe;

/// All the examples of a page wait in memory, and a browser has to draw them.
const MAX_DRAWN: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// An outline of the phrases, for a terminal
    Text,
    /// A page with coloured trees, which needs no other file
    Html,
    /// The coloured trees alone, as one picture
    Svg,
}

#[derive(Args)]
pub(crate) struct Explain {
    /// How to write the explanations
    #[arg(long, value_enum, default_value = "text", conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    questions: Questions,
}

impl Explain {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let loaded @ (model, _) = &self.questions.load(common)?;
        let is_explicable = matches!(model.task(), Task::Labels | Task::Scores { .. });
        ensure!(is_explicable, "only a model that gives labels or scores can be explained");
        let count = model.sentences_per_example();
        let mut drawn = Vec::new();
        // An explanation is slow, so each row is explained when it is printed and not with its batch.
        let postpone =
            |_: &SentenceModel, sentences: &[Sentence]| Ok(vec![(); sentences.len() / count]);
        self.questions.answer(loaded, Rows::Of(count), postpone, |row| {
            let explanation = row.map(|(example, ())| model.explain(example)).transpose()?;
            let text = if common.json {
                json!(explanation.map(|found| as_json(found, model.labels()))).to_string()
            } else if self.format == Format::Text {
                explanation.map(|found| terminal::outline(&found)).unwrap_or_default()
            } else {
                drawn.extend(explanation);
                ensure!(drawn.len() <= MAX_DRAWN, "at most {MAX_DRAWN} examples are drawn at once");
                return Ok(());
            };
            Ok(writeln!(io::stdout(), "{text}")?)
        })?;
        match self.format {
            Format::Text => {}
            Format::Html => writeln!(io::stdout(), "{}", model.explanation_page(&drawn))?,
            Format::Svg => writeln!(io::stdout(), "{}", model.explanation_picture(&drawn))?,
        }
        Ok(())
    }
}

fn as_json(Explanation { answer, texts }: Explanation, labels: &[String]) -> Value {
    let text_json = |text: &ExplainedText| {
        let phrase_json = |phrase @ Phrase { span, alone, effect }: &Phrase| {
            let (mut object, _) = describe(alone.clone(), labels);
            object["span"] = json!([span.start, span.end]);
            object["text"] = text.words_of(phrase).into();
            object["effect"] = json!(effect);
            object
        };
        json!({ "tokens": text.tokens, "phrases": Value::from_iter(text.phrases.iter().map(phrase_json)) })
    };
    let (mut object, _) = describe(answer, labels);
    object["texts"] = texts.iter().map(text_json).collect();
    object
}
