//! Examples in named columns: SNLI and MultiNLI as they come, or a user's own CSV, TSV or JSON Lines.

use compsem_files::{Error, Lines};
use serde::{Deserialize, Serialize};

use super::{Labelled, LabelledOptions, Source};
use crate::records::{Field, Record, Records, same_name};
use crate::{Sentence, Tokeniser};

const TEXT: &[&str] = &[
    "sentence1",
    "premise",
    "text",
    "sentence",
    "text1",
    "text_a",
    "sentence_a",
    "question1",
    "#1 string",
    "review",
    "definition",
    "description",
];
const SECOND: &[&str] = &[
    "sentence2",
    "hypothesis",
    "text2",
    "text_b",
    "sentence_b",
    "question2",
    "#2 string",
    "text_pair",
];
const LABEL: &[&str] = &[
    "gold_label",
    "label",
    "class",
    "category",
    "labels",
    "sentiment",
    "entailment_judgment",
    "is_duplicate",
    "quality",
    "target",
    "word",
];
const SCORE: &[&str] = &["score", "similarity", "relatedness_score"];
/// SNLI's mark for a pair on which no label had a majority.
const NO_MAJORITY: &str = "-";

/// The names of a table's columns. One that is not given is looked for under its usual names.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// The sentence, or the first of a pair.
    pub text: Option<String>,
    /// The second of a pair. If `text` is given and this is not, there is none.
    pub second: Option<String>,
    /// The label.
    pub label: Option<String>,
    /// A number to predict, in place of a label.
    pub score: Option<String>,
}

pub(super) struct Table {
    records: Records,
    has_scores: bool,
    every_row: bool,
    tokeniser: Tokeniser,
    unlabelled: usize,
}

/// The places of the fields.
const SENTENCES: [usize; 2] = [0, 1];
const TARGET: usize = 2;
const PARSES: [usize; 2] = [3, 4];

impl Table {
    pub(super) fn new(lines: Lines, options: &LabelledOptions) -> Result<Self, Error> {
        let Columns { text, second, label, score } = &options.columns;
        let named = |name: &Option<String>| name.as_deref().map(|name| Field::required(&[name]));
        let target =
            named(score).or(named(label)).unwrap_or(Field::required(&[LABEL, SCORE].concat()));
        let parse = |column: &Option<String>, usual: &str| {
            let column = column.as_deref().unwrap_or(usual);
            let (full, binary) = (format!("{column}_parse"), format!("{column}_binary_parse"));
            Field::optional(&if options.full_parses {
                [&*full, &binary]
            } else {
                [&*binary, &full]
            })
        };
        let fields = vec![
            named(text).unwrap_or(Field::required(TEXT)),
            named(second).unwrap_or(Field::optional(if text.is_some() { &[] } else { SECOND })),
            if options.text_only { Field::optional(&LABEL[..2]) } else { target },
            parse(text, TEXT[0]),
            parse(second, SECOND[0]),
        ];
        let records = Records::new(lines, fields)?;
        let is_usual_score =
            |name: &String| label.is_none() && SCORE.iter().any(|usual| same_name(usual, name));
        let has_scores =
            score.is_some() || records.names[TARGET].as_ref().is_some_and(is_usual_score);
        let used: Vec<&str> = records.names[..TARGET + usize::from(!options.text_only)]
            .iter()
            .flatten()
            .map(String::as_str)
            .collect();
        tracing::info!(
            "{}: reading the columns `{}`",
            records.lines.path().display(),
            used.join("`, `")
        );
        Ok(Self {
            records,
            has_scores,
            every_row: options.every_row,
            tokeniser: options.tokeniser,
            unlabelled: 0,
        })
    }
}

impl Source for Table {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let count = 1 + usize::from(self.records.names[SENTENCES[1]].is_some());
        while let Some(Record { line, mut values }) = self.records.read()? {
            if count == 2 && !self.has_scores && !self.every_row && values[TARGET] == NO_MAJORITY {
                self.unlabelled += 1;
                continue;
            }
            let sentence = |at: usize| {
                let role = ["first sentence", "second sentence"][at];
                Sentence::from_cells(
                    role,
                    &values[SENTENCES[at]],
                    &values[PARSES[at]],
                    self.tokeniser,
                )
            };
            let sentences: Result<_, _> = (0..count).map(sentence).collect();
            let sentences =
                sentences.map_err(|problem| self.records.lines.error_at(line, problem))?;
            return Ok(Some(Labelled { sentences, label: values.swap_remove(TARGET), line }));
        }
        Ok(None)
    }

    fn has_scores(&self) -> Option<bool> {
        Some(self.has_scores)
    }

    fn unlabelled(&self) -> usize {
        self.unlabelled
    }
}
