//! `compsem answer`, and `compsem questions`, which makes questions to try it on.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_corpora::synthetic::{Split, TwoHops};
use compsem_corpora::{QuestionReader, as_written};
use compsem_files::printable;
use compsem_training::{Answer, Module, Step, Task};
use serde_json::json;

use crate::options::{Choice, Common, one_of};

/// How many of the question's tokens a step lists, and how many it quotes on each side of a passage's.
const HEAVIEST: usize = 2;
const QUOTED: usize = 4;

const SPLITS: &[Choice<Split>] = &[
    ("train", Split::Train, "to train on"),
    ("dev", Split::Dev, "to choose settings by"),
    ("test", Split::Test, "to score once"),
];

#[derive(Args)]
pub(crate) struct Generate {
    /// How many questions to write
    count: usize,
    /// Which names to use; the three splits share none
    #[arg(long, default_value = "train", value_parser = one_of(SPLITS))]
    split: Split,
}

impl Generate {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        common.require_cpu()?;
        let mut output = BufWriter::new(io::stdout());
        for question in TwoHops::new(self.split, common.seed).take(self.count) {
            writeln!(output, "{}", json!(question))?;
        }
        Ok(output.flush()?)
    }
}

#[derive(Args)]
pub(crate) struct AnswerQuestions {
    /// The folder that `compsem train --encoder multi-hop` wrote
    model: PathBuf,
    /// Questions with their paragraphs, as HotpotQA's JSON or JSON Lines [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// Answer the first N questions only
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

impl AnswerQuestions {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let (model, _) = common.load(&self.model)?;
        ensure!(model.task() == Task::Answers, "this model does not answer questions");
        let reader = QuestionReader::open(&self.file)?;
        let path = reader.path().display().to_string();
        let mut reader = reader.peekable();
        ensure!(reader.peek().is_some(), "{path}: it has no questions");
        for item in reader.take(self.limit.unwrap_or(usize::MAX)) {
            let (line, question) = item?;
            let answers = model.answer(std::slice::from_ref(&question));
            let answer = answers.with_context(|| format!("{path}:{line}"))?.remove(0);
            let text = if common.json {
                let mut object = json!(answer);
                object["_id"] = question.id.into();
                object.to_string()
            } else {
                outline(&question.text, &answer)
            };
            writeln!(io::stdout(), "{text}")?;
        }
        Ok(())
    }
}

/// The question, a line for each step, and the answer.
fn outline(question: &str, answer: &Answer) -> String {
    let mut text = printable(question) + "\n";
    for step in &answer.steps {
        let line = format!("  {:<9} {}", format!("{:?}", step.module), describe(step, answer));
        text += printable(&line).trim_end();
        text.push('\n');
    }
    text + &format!("  answer    {}\n", printable(&answer.text))
}

/// The words that a step takes from the question, and where its map points in the passage.
fn describe(step: &Step, answer: &Answer) -> String {
    if step.module == Module::NoOp {
        return String::new();
    }
    let weighed = |&at: &usize| format!("{} {:.2}", answer.question[at], step.question[at]);
    let words = Vec::from_iter(by_weight(&step.question).iter().take(HEAVIEST).map(weighed));
    let Some(&at) = by_weight(&step.passage).first() else { return words.join(", ") };
    let passage = &answer.passage;
    let [before, own, after] =
        [at.saturating_sub(QUOTED)..at, at..at + 1, at + 1..passage.len().min(at + 1 + QUOTED)]
            .map(|range| as_written(&passage[range]).0);
    format!("{:<30} → {before} [{own} {:.2}] {after}", words.join(", "), step.passage[at])
}

/// The places of `weights`, the heaviest first.
fn by_weight(weights: &[f32]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..weights.len());
    places.sort_by(|&first, &second| weights[second].total_cmp(&weights[first]));
    places
}
