//! The one place that tells what kind of text a file holds, from its name and its first lines.

use std::path::Path;

use compsem_files::{
    Error, Field, Header, Lines, MAX_TITLE_LINES, Records, excerpt, extension, find_in_first_lines,
    uncompressed_name,
};
use serde::Serialize;

use crate::Columns;
use crate::columns::STS;
use crate::corpus::conll;
use crate::labelled::{FASTTEXT_LABEL, WORDNET_FILES, is_listops, open_records};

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

/// What is known about a file before it is read.
pub(crate) struct Clues<'a> {
    /// What the user said that it holds.
    pub(crate) declared: Option<InputKind>,
    /// What it is taken for if nothing else fits.
    pub(crate) usual: InputKind,
    pub(crate) columns: &'a Columns,
    /// Whether `.tok` names definitions, and not merely text that has been tokenised.
    pub(crate) expects_definitions: bool,
    /// Whether a stream's writer may wait for the answer to its first line before it sends another.
    pub(crate) is_conversation: bool,
}

impl FileKind {
    /// Looks at the first lines, and leaves them unread.
    pub(crate) fn of(lines: &mut Lines, clues: &Clues) -> Result<Self, Error> {
        let is_data = match clues.declared {
            Some(InputKind::Text) => return Ok(Self::Text),
            Some(InputKind::Trees) => return Ok(Self::Trees),
            Some(InputKind::Conll) => return Ok(Self::Conll),
            Some(InputKind::Data) => true,
            None => clues.usual == InputKind::Data,
        };
        if clues.columns.no_header {
            return Ok(Self::Table);
        }
        let extension = extension(lines.path());
        let name = uncompressed_name(lines.path());
        match extension.as_str() {
            conll if conll.starts_with("conll") => return Ok(Self::Conll),
            "mrg" | "ptb" => return Ok(Self::Trees),
            "tok" if is_data || clues.expects_definitions => return Ok(Self::Definitions),
            _ if WORDNET_FILES.iter().any(|file| name.ends_with(file)) => return Ok(Self::WordNet),
            _ => {}
        }
        let is_named_json = matches!(&*extension, "json" | "jsonl" | "ndjson");
        let is_data = is_data || is_named_json || matches!(&*extension, "csv" | "tsv");
        let sees_one_line = clues.is_conversation && lines.is_stream() && !is_data;
        let first = match sees_one_line {
            true => lines.peek(0).map(|(_, text)| text.to_owned()),
            false => find_in_first_lines(lines, |_, text| Some(text.to_owned())),
        };
        let first = first.unwrap_or_default();
        if is_named_json && first.trim_start().starts_with(['{', '[', '"']) {
            return Ok(Self::Json);
        }
        if let Some(kind) = Self::of_first_line(&first, is_data) {
            return Ok(kind);
        }
        let found = match sees_one_line {
            true => Self::of_line(&first, clues.columns),
            false => Self::of_first_lines(lines, clues.columns, is_data),
        };
        match found {
            Some(kind) => Ok(kind),
            None if is_data => Ok(Self::Table),
            None if clues.usual == InputKind::Trees => Ok(Self::Trees),
            // A name such as `.txt` settles it, but a stream has none.
            None if !lines.is_named() && could_be_header(&first, clues.columns) => {
                let problem =
                    format!("`{}` could be a table's header or a sentence", excerpt(&first));
                Err(Error::Kind { path: lines.path().to_owned(), line: 1, problem })
            }
            None => Ok(Self::Text),
        }
    }

    /// Refuses one of the first lines of a stream that was taken for text, if it shows otherwise.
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

    /// The kinds that show themselves in their first line.
    fn of_first_line(line: &str, is_data: bool) -> Option<Self> {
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
        } else if is_listops(line, is_data) {
            Some(Self::ListOps)
        } else if line.trim_start_matches('"').starts_with("main-") && has_cells(line, STS.len()) {
            Some(Self::Sts)
        } else if is_conll_comment(line) {
            Some(Self::Conll)
        } else if is_data && matches!(line.as_bytes(), [b'(', b'0'..=b'9', ..]) {
            // A tree of the Sentiment Treebank may be as short as `(4 fine)`.
            Some(Self::Trees)
        } else {
            None
        }
    }

    /// The kinds whose first lines may be a title, comments, or trees too small to tell from text.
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

    /// The kinds that one line can show, wherever it stands.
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
    let columns = Columns::default();
    let clues = Clues {
        declared: Some(InputKind::Data),
        usual: InputKind::Data,
        columns: &columns,
        expects_definitions: false,
        is_conversation: false,
    };
    let kind = FileKind::of(&mut lines, &clues)?;
    open_records(lines, kind, fields, &columns)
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
