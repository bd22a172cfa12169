//! Answering questions about paragraphs, and showing the steps that led to each answer.

use std::collections::BTreeMap;

use compsem_corpora::{Question, Sentence, as_written};
use compsem_eval_metrics::{answer_f1, is_exact_match};
use compsem_sentence_encoders::multi_hop::{Module, Reader, Reasoning};
use compsem_tensor::{Tensor, to_vec};
use compsem_treelstm::Pass;
use serde::Serialize;

use super::classification::likeliest;
use super::forward::require_finite;
use super::leaves::tokens_of;
use super::parts::Parts;
use super::{Head, SentenceModel, Task, Words};
use crate::data::{Dataset, Example};
use crate::error::{Error, require};

/// The most tokens in an answer.
const LONGEST_ANSWER: usize = 30;

/// An answer, with the steps that led to it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Answer {
    /// Words of the paragraphs, or `yes` or `no`.
    #[serde(rename = "answer")]
    pub text: String,
    /// The question's tokens.
    pub question: Vec<String>,
    /// The tokens of all its paragraphs.
    pub passage: Vec<String>,
    /// The layout that the controller chose.
    pub steps: Vec<Step>,
}

/// One step of an [`Answer`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    /// The module that ran.
    pub module: Module,
    /// The weight of each of the question's tokens in this step's sub-question.
    pub question: Vec<f32>,
    /// The weight of each of the passage's tokens, as it is read from the map that this step made: by
    /// Compare if that runs, and otherwise as the bridge or as the answer's start. The last step makes none.
    pub passage: Vec<f32>,
}

/// How a model did on one question.
#[derive(Debug, Clone, PartialEq)]
pub struct Marked {
    /// The question's type, such as `bridge`.
    pub kind: String,
    /// Whether the answer has the true one's words, apart from case, punctuation and articles.
    pub is_exact: bool,
    /// The F1 of those words.
    pub f1: f64,
    /// The modules that ran.
    pub layout: Vec<Module>,
}

/// How a model did on each of some questions.
#[derive(Debug, Clone, PartialEq)]
pub struct Marks(pub Vec<Marked>);

impl Marks {
    /// The share of exact answers.
    pub fn exact(&self) -> f64 {
        self.0.iter().filter(|marked| marked.is_exact).count() as f64 / self.0.len() as f64
    }

    /// The mean F1.
    pub fn f1(&self) -> f64 {
        self.0.iter().map(|marked| marked.f1).sum::<f64>() / self.0.len() as f64
    }

    /// The marks of each type of question.
    pub fn by_kind(&self) -> BTreeMap<&str, Self> {
        let mut kinds = BTreeMap::new();
        for marked in &self.0 {
            kinds.entry(marked.kind.as_str()).or_insert(Self(Vec::new())).0.push(marked.clone());
        }
        kinds
    }

    /// The commonest layout, written as `Find, Relocate, NoOp`, and the share of questions that got it.
    pub fn commonest_layout(&self) -> (String, f64) {
        let mut counts = BTreeMap::<&[Module], usize>::new();
        self.0.iter().for_each(|marked| *counts.entry(&marked.layout).or_default() += 1);
        let (layout, count) =
            counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default();
        let names = Vec::from_iter(layout.iter().map(|module| format!("{module:?}")));
        (names.join(", "), count as f64 / self.0.len() as f64)
    }
}

impl SentenceModel {
    /// Answers each question from its paragraphs. Any answer, type or facts that it has are not used.
    pub fn answer(&self, questions: &[Question]) -> Result<Vec<Answer>, Error> {
        require(self.task() == Task::Answers, "this model does not answer questions")?;
        let texts = |question: &Question| {
            let passage = question.passage(self.tokeniser()).tokens;
            [Sentence::cut(&question.text, self.tokeniser()), Sentence::from_tokens(passage)]
        };
        let sentences = Vec::from_iter(questions.iter().flat_map(texts));
        let has_words = sentences.iter().all(|text| !text.tokens.is_empty());
        require(has_words, "a question and its paragraphs each need a word")?;
        let mut answers = Vec::new();
        self.each_answer(&self.examples_of(&sentences, 2), |_, answer| answers.push(answer))?;
        Ok(answers)
    }

    pub(super) fn mark_answers(&self, questions: &Dataset) -> Result<Marks, Error> {
        let mut marks = Vec::new();
        self.each_answer(questions, |example, answer| {
            let truth = example.answer.as_ref().map_or("", |gold| &gold.text);
            marks.push(Marked {
                kind: questions.labels.names()[example.label].clone(),
                is_exact: is_exact_match(&answer.text, truth),
                f1: answer_f1(&answer.text, truth),
                layout: answer.steps.iter().map(|step| step.module).collect(),
            });
        })?;
        Ok(Marks(marks))
    }

    fn each_answer(
        &self,
        questions: &Dataset,
        mut visit: impl FnMut(&Example, Answer),
    ) -> Result<(), Error> {
        self.read_through(questions, |piece, words| {
            let reasoning = self.reason(piece, words, None)?;
            require_finite(&Tensor::cat(&[&reasoning.yes, &reasoning.end.exp()], 1), piece)?;
            for (at, example) in piece.iter().enumerate() {
                let tokens = [0, 1].map(|side| {
                    let tokens = tokens_of(&example.sentences[side].words, &questions.words);
                    tokens.into_iter().map(str::to_owned).collect()
                });
                visit(example, read_answer(&reasoning, at, tokens));
            }
            Ok(())
        })
    }

    /// Runs the network. In training, `seed` is that of its random choices.
    pub(crate) fn reason(
        &self,
        examples: &[&Example],
        words: Words,
        seed: Option<u64>,
    ) -> Result<Reasoning, Error> {
        let Head::Modules(network) = &self.head else { unreachable!("the task is to answer") };
        let pass =
            Pass { training: seed, nodes: true, epochs_done: self.all_epochs(), trees: false };
        // Read together, the questions would be padded to the length of the passages.
        let states = |side: usize| {
            let texts = Vec::from_iter(examples.iter().map(|example| &example.sentences[side]));
            let encoding =
                self.encode_parts(&self.cut(&texts, words, false)?, words, pass.clone())?;
            Ok::<_, Error>(encoding.nodes.expect("the reader gives its states"))
        };
        Ok(network.forward(&states(0)?, &states(1)?, &pass))
    }

    /// The signature of each token of `parts`, whatever its letter case.
    pub(super) fn signatures(&self, parts: &Parts, words: Words) -> Tensor {
        let size = self.config().hidden_size;
        let tokens = parts.distinct.iter().flat_map(|part| tokens_of(part.words, words.tokens));
        let values =
            tokens.flat_map(|token| Reader::signature(&self.tokeniser().lowercase(token), size));
        let values = Tensor::from_slice(&Vec::from_iter(values));
        values.view([-1, size as i64]).to_device(words.table.device())
    }
}

/// The answer to the question in row `at` of `reasoning`.
fn read_answer(reasoning: &Reasoning, at: usize, [question, passage]: [Vec<String>; 2]) -> Answer {
    let row = |values: &Tensor| to_vec(&values.get(at as i64));
    let over_passage = |values: &Tensor| row(values)[..passage.len()].to_vec();
    let text = if likeliest(&row(&reasoning.kind)) == 1 {
        ["no", "yes"][likeliest(&row(&reasoning.yes))].to_owned()
    } else {
        let [starts, ends] = [&reasoning.start, &reasoning.end].map(over_passage);
        let best_end =
            |start: usize| start + likeliest(&ends[start..ends.len().min(start + LONGEST_ANSWER)]);
        let scores =
            Vec::from_iter((0..starts.len()).map(|start| starts[start] + ends[best_end(start)]));
        let start = likeliest(&scores);
        as_written(&passage[start..=best_end(start)]).0
    };
    let layout = Vec::from_iter(
        reasoning.modules.iter().map(|weights| Module::ALL[likeliest(&row(weights))]),
    );
    let readings = match layout[..] {
        [_, _, Module::Compare] => reasoning.compared.each_ref().to_vec(),
        [_, _, _] => vec![&reasoning.bridge, &reasoning.start],
        _ => vec![&reasoning.start],
    };
    let step = |(step, module): (usize, Module)| Step {
        module,
        question: row(&reasoning.focus[step])[..question.len()].to_vec(),
        passage: readings.get(step).map(|reading| over_passage(&reading.exp())).unwrap_or_default(),
    };
    let steps = layout.into_iter().enumerate().map(step).collect();
    Answer { text, question, passage, steps }
}
