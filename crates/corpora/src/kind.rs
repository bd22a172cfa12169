//! Telling what kind of text a file holds, from its name and its first lines.

use std::path::Path;

use compsem_files::{
    Error, Field, Header, Lines, MAX_TITLE_LINES, Records, excerpt, extension, find_in_first_lines,
    uncompressed_name,
};
use serde::Serialize;

use crate::columns::STS;
use crate::corpus::conll;
use crate::labelled::{FASTTEXT_LABEL, is_listops, is_rated_tree, open_records};
use crate::wordnet::WORDNET_FILES;
use crate::{Columns, LabelledOptions};

/// Comments that only CoNLL has.
const CONLL_KEYS: [&str; 7] =
    ["label", "sent_id", "text", "global.columns", "newdoc id", "newpar id", "generator"];

/// What a user may say that a file holds, in place of its name and its first lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum InputKind {
    /// A sentence on each line, or running text.
    Text,
    /// Bracketed trees.
    Trees,
    /// CoNLL-U or CoNLL-X.
    Conll,
    /// A table, JSON, or any other file of examples.
    Data,
}

/// What a file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Text,
    /// Lines that carry fastText's `__label__`.
    FastText,
    Trees,
    Conll,
    Table,
    /// The STS benchmark's table, which has no header.
    Sts,
    /// JSON Lines, or one array.
    Json,
    ListOps,
    /// On each line a word and its definition, as in Hill et al.'s files.
    Definitions,
    WordNet,
}

impl FileKind {
    /// Tells the kind from the file's name and first lines, which stay unread. `is_interactive` says
    /// that a stream's writer may wait for the answer to its first line before it sends another.
    pub(crate) fn of(
        lines: &mut Lines,
        options: &LabelledOptions,
        is_interactive: bool,
    ) -> Result<Self, Error> {
        let columns = &options.columns;
        let is_data = match options.input {
            Some(InputKind::Text) => return Ok(Self::Text),
            Some(InputKind::Trees) => return Ok(Self::Trees),
            Some(InputKind::Conll) => return Ok(Self::Conll),
            Some(InputKind::Data) => true,
            None => !options.text_only,
        };
        if columns.no_header {
            return Ok(Self::Table);
        }
        let extension = extension(lines.path());
        let name = uncompressed_name(lines.path());
        match extension.as_str() {
            conll if conll.starts_with("conll") => return Ok(Self::Conll),
            "mrg" | "ptb" => return Ok(Self::Trees),
            "tok" if is_data || options.expects_definitions => return Ok(Self::Definitions),
            _ if WORDNET_FILES.iter().any(|file| name.ends_with(file)) => return Ok(Self::WordNet),
            _ => {}
        }
        let is_named_json = matches!(&*extension, "json" | "jsonl" | "ndjson");
        let is_data = is_data || is_named_json || matches!(&*extension, "csv" | "tsv");
        let sees_one_line = is_interactive && lines.is_stream() && !is_data;
        let first = match sees_one_line {
            true => lines.peek(0).map(|(_, text)| text.to_owned()),
            false => find_in_first_lines(lines, |_, text| Some(text.to_owned())),
        };
        let first = first.unwrap_or_default();
        if is_named_json && first.trim_start().starts_with(['{', '[', '"']) {
            return Ok(Self::Json);
        }
        if let Some(kind) = Self::of_first_line(&first, columns, is_data) {
            return Ok(kind);
        }
        let found = match sees_one_line {
            true => Self::of_line(&first, columns),
            false => Self::of_first_lines(lines, columns, is_data),
        };
        match found {
            Some(kind) => Ok(kind),
            // The JSON reader can say what is wrong with the first line.
            None if is_named_json && !first.is_empty() => Ok(Self::Json),
            None if is_data => Ok(Self::Table),
            None if options.expects_trees => Ok(Self::Trees),
            // A name such as `.txt` settles it, but a stream has none.
            None if !lines.is_named() && could_be_header(&first, columns) => {
                let problem =
                    format!("`{}` could be a table's header or a sentence", excerpt(&first));
                Err(Error::Kind { path: lines.path().to_owned(), line: 1, problem })
            }
            None => Ok(Self::Text),
        }
    }

    /// Refuses one of the first lines of a stream that was taken for text, if it is of another kind.
    pub(crate) fn check_text_line(lines: &Lines, columns: &Columns) -> Result<(), Error> {
        let is_early = lines.number() <= MAX_TITLE_LINES + 1;
        let found = match is_early.then(|| Self::of_line(lines.text(), columns)).flatten() {
            None => return Ok(()),
            Some(Self::Table) => "a table's header",
            Some(Self::Trees) => "a tree",
            Some(_) => "CoNLL",
        };
        let problem =
            format!("this line looks like {found}, but the lines before it were read as sentences");
        Err(Error::Kind { path: lines.path().to_owned(), line: lines.number(), problem })
    }

    /// Recognises the kinds that a file's first line identifies.
    fn of_first_line(line: &str, columns: &Columns, is_data: bool) -> Option<Self> {
        let line = line.trim_ascii();
        let opens = |open: char, next: char| {
            let rest = line.strip_prefix(open).map(str::trim_ascii_start);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(next))
        };
        if line.split_ascii_whitespace().any(|word| word.starts_with(FASTTEXT_LABEL))
            && !opens('{', '"')
        {
            Some(Self::FastText)
        } else if opens('{', '"') || opens('[', '{') || (is_data && line.starts_with('{')) {
            Some(Self::Json)
        } else if is_listops(line, columns, is_data) {
            Some(Self::ListOps)
        } else if line.trim_start_matches('"').starts_with("main-") && has_cells(line, STS.len()) {
            Some(Self::Sts)
        } else if is_conll_comment(line) {
            Some(Self::Conll)
        } else if is_data && is_rated_tree(line) {
            // A tree of the Sentiment Treebank may be as short as `(4 fine)`.
            Some(Self::Trees)
        } else {
            None
        }
    }

    /// Recognises the kinds whose first lines may be a title, comments, or trees too small to tell from text.
    fn of_first_lines(lines: &mut Lines, columns: &Columns, is_data: bool) -> Option<Self> {
        let mut may_be_trees = true;
        let mut may_be_conll = true;
        find_in_first_lines(lines, |_, line| {
            let is_comment = line.starts_with('#') || line.starts_with("*x*");
            let kind = Self::of_line(line, columns).filter(|kind| match kind {
                Self::Trees => may_be_trees,
                // In a table, a row may well open with the number 1.
                Self::Conll => may_be_conll && (!is_data || line.contains("\t_\t")),
                _ => true,
            });
            let line = line.trim_ascii();
            may_be_trees &= is_comment || line.starts_with('(') || !line.contains([' ', ',', '\t']);
            may_be_conll &= is_comment;
            kind
        })
    }

    /// Recognises the kinds that any one line identifies, wherever it stands.
    fn of_line(line: &str, columns: &Columns) -> Option<Self> {
        if is_tree(line.trim_ascii()) {
            Some(Self::Trees)
        } else if is_conll_word(line) {
            Some(Self::Conll)
        } else {
            Header::cuts(line).any(|cells| is_header(line, &cells, columns)).then_some(Self::Table)
        }
    }
}

/// The records of a file that must be a table or JSON, with its columns under the names in `fields`.
pub(crate) fn open_data(path: &Path, fields: Vec<Field>) -> Result<Records, Error> {
    let mut lines = Lines::open(path)?;
    let options = LabelledOptions::default();
    let kind = FileKind::of(&mut lines, &options, false)?;
    open_records(lines, kind, fields, &options.columns)
}

fn has_cells(line: &str, count: usize) -> bool {
    line.split('\t').count() >= count || Header::cuts(line).any(|cells| cells.len() >= count)
}

fn is_conll_comment(line: &str) -> bool {
    let comment = line.strip_prefix('#').map(str::trim_ascii).unwrap_or_default();
    let key = comment.split_once('=').map(|(key, _)| key.trim_ascii());
    comment == "newdoc"
        || key.is_some_and(|key| CONLL_KEYS.iter().any(|known| key.eq_ignore_ascii_case(known)))
}

/// Whether the line is the first word of a CoNLL sentence, or the range `1-2` that stands before it.
fn is_conll_word(line: &str) -> bool {
    ["1\t", "1-", "0"].iter().any(|id| line.starts_with(id))
        && line.split('\t').count() >= conll::MIN_COLUMNS
}

/// Whether the line opens a tree with another inside it. A lone `( aside )` is as likely to be text.
fn is_tree(line: &str) -> bool {
    let Some(inner) = line.strip_prefix('(') else { return false };
    // With labels: `(S (NP`, `( (S`, or `(ROOT` alone where the tree goes on over more lines.
    let (label, rest) = inner.split_at(inner.find([' ', '\t', '(']).unwrap_or(inner.len()));
    let is_label = |text: &str| {
        text.chars().all(|letter| {
            letter.is_ascii_uppercase() || letter.is_ascii_digit() || "-=_$".contains(letter)
        })
    };
    let rest = rest.trim_ascii_start();
    let has_labelled_child = rest.starts_with('(') && !rest.starts_with("( ");
    if is_label(label) && (has_labelled_child || matches!(line, "(ROOT" | "(TOP" | "(S")) {
        return true;
    }
    // Without: `( ( a cat ) sleeps )`, whose first bracket closes only at the end.
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut tokens = line.split_ascii_whitespace();
    for token in tokens.by_ref() {
        depth += usize::from(token == "(");
        depth -= usize::from(token == ")" && depth > 0);
        deepest = deepest.max(depth);
        if depth == 0 {
            break;
        }
    }
    depth == 0 && deepest > 1 && tokens.next().is_none()
}

/// Whether `cells` name the column of sentences, and are not a sentence such as `Review, then send`.
fn is_header(line: &str, cells: &[String], columns: &Columns) -> bool {
    let known = cells.iter().filter(|cell| columns.names_any(cell)).count();
    let is_prose = line.contains(", ") || line.contains("; ");
    cells.len() > 1
        && cells.iter().any(|cell| columns.names_text(cell))
        && (known > 1 || (!is_prose && cells.iter().all(|cell| is_name(cell))))
}

/// Whether a line is a header with unusual names, such as `Tweet,Mood`, or with only one.
fn could_be_header(line: &str, columns: &Columns) -> bool {
    let is_unspaced = !line.contains(", ") && !line.contains("; ");
    let has_letters = |cell: &String| cell.is_empty() || cell.contains(char::is_alphabetic);
    // Two words with a tab between them may be a pair of sentences.
    let are_names = |cells: Vec<String>| {
        cells.len() > 1
            && cells.iter().any(|cell| columns.names_any(cell) || !line.contains('\t'))
            && cells.iter().all(|cell| is_name(cell) && has_letters(cell))
            && !cells[cells.len() - 1].is_empty()
    };
    columns.names_text(line.trim_matches('"')) || (is_unspaced && Header::cuts(line).any(are_names))
}

/// Whether a cell is as short and plain as the name of a column.
fn is_name(cell: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-#:/()".contains(letter);
    cell.split_whitespace().count() <= 2 && cell.chars().all(is_plain)
}
