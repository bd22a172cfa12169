//! Questions about paragraphs as examples.

use std::ops::Range;
use std::path::Path;

use compsem_corpora::{Labelled, Passage, Question, QuestionReader, Sentence, Targets};
use compsem_files::Error as FileError;
use serde::Serialize;

use super::{Dataset, ExampleKind, Labels, ReadOptions};
use crate::error::Error;

/// The type of a question whose file gives it none.
const UNTYPED: &str = "question";

/// What a question's losses and scores are measured against.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct GoldAnswer {
    pub(crate) text: String,
    /// For a yes or a no, whether it is yes.
    pub(crate) is_yes: Option<bool>,
    /// The answer's tokens in the passage, unless it is not there.
    pub(crate) span: Option<Range<usize>>,
    pub(crate) bridge: Option<usize>,
}

impl Dataset {
    /// Reads questions with their answers from JSON in HotpotQA's form. The limit on tokens is for
    /// all of a question's paragraphs together.
    pub fn read_questions(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        options.check()?;
        let reader = QuestionReader::open(path)?;
        let path = &reader.path().to_owned();
        let questions = Self::of_questions(reader, path, options)?;
        let answers = questions.examples.iter().filter_map(|example| example.answer.as_ref());
        let lost =
            answers.filter(|answer| answer.is_yes.is_none() && answer.span.is_none()).count();
        let summary = questions.summary();
        tracing::info!("{}: {summary}; {lost} answers are not in their paragraphs", path.display());
        Ok(questions)
    }

    /// Puts questions through the same checks as a file's.
    pub fn from_questions(
        questions: impl IntoIterator<Item = Question>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        Self::of_questions((1..).zip(questions).map(Ok), Self::IN_MEMORY.as_ref(), options)
    }

    fn of_questions(
        mut questions: impl Iterator<Item = Result<(usize, Question), FileError>>,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut dataset = Self::empty(Labels::default(), 2);
        dataset.kind = ExampleKind::Question;
        dataset.tokeniser = options.tokeniser;
        while options.limit != Some(dataset.len())
            && let Some((line, question)) = questions.next().transpose()?
        {
            dataset.admit_question(question, path, line, options)?;
        }
        if dataset.is_empty() {
            return Err(FileError::file(path, "nothing to use: it has no questions").into());
        }
        dataset.order_labels();
        Ok(dataset)
    }

    fn admit_question(
        &mut self,
        question: Question,
        path: &Path,
        line: usize,
        options: &ReadOptions,
    ) -> Result<(), Error> {
        let Passage { tokens, answer: span, bridge } = question.passage(options.tokeniser);
        let is_yes = question.yes_or_no();
        let Some(text) = question.answer.filter(|answer| !answer.trim().is_empty()) else {
            self.omissions.empty += 1;
            let missing = Error::Empty { path: path.to_owned(), line, part: "answer" };
            return if options.skip_empty { Ok(()) } else { Err(missing) };
        };
        let sentences =
            vec![Sentence::cut(&question.text, options.tokeniser), Sentence::from_tokens(tokens)];
        let label = question.kind.filter(|kind| !kind.is_empty()).unwrap_or(UNTYPED.to_owned());
        let before = self.len();
        self.admit(Labelled { sentences, label, line }, path, Targets::Labels, options)?;
        if let Some(example) = self.examples.get_mut(before) {
            // Truncating may have cut them off.
            let length = example.sentences[1].words.len();
            let span = span.filter(|span| span.end <= length);
            let bridge = bridge.filter(|&token| token < length);
            example.answer = Some(GoldAnswer { text, is_yes, span, bridge }.into());
        }
        Ok(())
    }
}
