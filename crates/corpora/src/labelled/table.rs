//! Examples in named columns: SNLI and MultiNLI as they come, or a user's own table or JSON.

use compsem_files::{ColumnNames, Error, Field, Lines, Record, Records};

use super::{Labelled, LabelledOptions, Source, Targets};
use crate::columns::{LABEL, SCORE, SECOND, STS, TEXT, is_among};
use crate::kind::FileKind;
use crate::{Columns, Sentence, Tokeniser};

/// SNLI's mark for a pair on which no label had a majority.
const NO_MAJORITY: &str = "-";

/// The positions of the fields in a record.
pub(crate) const SENTENCES: [usize; 2] = [0, 1];
const TARGET: usize = 2;
const PARSES: [usize; 2] = [3, 4];
const FIRST_KEPT: usize = 5;

pub(super) struct Table {
    records: Records,
    targets: Targets,
    /// Whether the file is one of MultiRD's files (Zhang et al. 2020), whose labels are words.
    is_dictionary: bool,
    keeps_unlabelled: bool,
    tokeniser: Tokeniser,
    unlabelled: usize,
    kept_cells: Vec<String>,
}

/// The records of a file of `kind`, which is a table unless it is JSON.
pub(crate) fn open_records(
    lines: Lines,
    kind: FileKind,
    fields: Vec<Field>,
    columns: &Columns,
) -> Result<Records, Error> {
    match kind {
        FileKind::Json => Records::of_json(lines, fields),
        FileKind::Sts => Records::of_table(lines, fields, ColumnNames::Known(STS)),
        _ if columns.no_header => Records::of_table(lines, fields, ColumnNames::Numbers),
        _ => Records::of_table(lines, fields, ColumnNames::Header),
    }
}

/// The fields to look for: two sentences, the target, the sentences' parses, and the kept columns.
pub(crate) fn fields(options: &LabelledOptions) -> Vec<Field> {
    let Columns { text, second, label, score, .. } = &options.columns;
    let named = |name: &Option<String>| name.as_deref().map(|name| Field::required(&[name]));
    let target = match options {
        LabelledOptions { text_only: true, keeps_unlabelled: true, .. } => Field::optional(&[]),
        // The label is read only to leave out the pairs that have none.
        LabelledOptions { text_only: true, .. } => Field::optional(&LABEL[..2]),
        _ => named(score).or(named(label)).unwrap_or(Field::required(&[LABEL, SCORE].concat())),
    };
    let parse = |column: &Option<String>, usual: &str| {
        let column = column.as_deref().unwrap_or(usual);
        let full = format!("{column}_parse");
        let binary = format!("{column}_binary_parse");
        match options {
            LabelledOptions { ignores_parses: true, .. } => Field::optional(&[]),
            LabelledOptions { full_parses: true, .. } => Field::optional(&[&full, &binary]),
            _ => Field::optional(&[&binary, &full]),
        }
    };
    let mut fields = vec![
        named(text).unwrap_or(Field::required(TEXT)),
        named(second).unwrap_or(Field::optional(if text.is_some() { &[] } else { SECOND })),
        target,
        parse(text, TEXT[0]),
        parse(second, SECOND[0]),
    ];
    fields.extend(options.kept_columns.iter().map(|name| Field::required(&[name])));
    fields
}

impl Table {
    pub(super) fn new(
        lines: Lines,
        kind: FileKind,
        options: &LabelledOptions,
    ) -> Result<Self, Error> {
        let columns = &options.columns;
        let records = open_records(lines, kind, fields(options), columns)?;
        let names = records.names();
        let is_named = |field: usize, usual: &[&str]| {
            names[field].as_deref().is_some_and(|name| is_among(name, usual))
        };
        let is_dictionary = is_named(SENTENCES[0], &["definitions"]) && is_named(TARGET, &["word"]);
        let targets = if columns.score.is_some() {
            Targets::Scores
        } else if columns.label.is_some() || is_dictionary {
            Targets::Labels
        } else if is_named(TARGET, SCORE) {
            Targets::Scores
        } else {
            Targets::PresumedLabels
        };
        let used = &names[..TARGET + usize::from(!options.text_only)];
        let used: Vec<&str> = used.iter().flatten().map(String::as_str).collect();
        if !used.is_empty() {
            let path = records.lines().path().display();
            tracing::info!("{path}: reading the columns `{}`", used.join("`, `"));
        }
        Ok(Self {
            records,
            targets,
            is_dictionary,
            keeps_unlabelled: options.keeps_unlabelled,
            tokeniser: options.tokeniser,
            unlabelled: 0,
            kept_cells: Vec::new(),
        })
    }
}

impl Source for Table {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        while let Some(Record { line, values, is_blank }) = self.records.read_any()? {
            self.kept_cells = values[FIRST_KEPT..].to_vec();
            if is_blank {
                return Ok(Some(Labelled::empty(line)));
            }
            // In JSON, a later object may have a second sentence that the first one lacks.
            let second = SENTENCES[1];
            let is_pair = self.records.names()[second].is_some() || !values[second].is_empty();
            let target = &values[TARGET];
            let is_unlabelled = is_pair && self.targets != Targets::Scores && target == NO_MAJORITY;
            if is_unlabelled && !self.keeps_unlabelled {
                self.unlabelled += 1;
                continue;
            }
            let sentence = |at: usize| {
                let role = ["first sentence", "second sentence"][at];
                let text = &values[SENTENCES[at]];
                Sentence::from_cells(role, text, &values[PARSES[at]], self.tokeniser)
                    .map_err(|problem| self.records.lines().error_at(line, problem))
            };
            let sentences = (0..=usize::from(is_pair)).map(sentence).collect::<Result<_, _>>()?;
            let label = if self.is_dictionary { target.to_lowercase() } else { target.clone() };
            return Ok(Some(Labelled { sentences, label, line }));
        }
        Ok(None)
    }

    fn targets(&self) -> Targets {
        self.targets
    }

    fn unlabelled(&self) -> usize {
        self.unlabelled
    }

    fn kept_cells(&self) -> &[String] {
        &self.kept_cells
    }
}
