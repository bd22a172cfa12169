//! Finding the words and the rating among the columns of a similarity set.

use compsem_files::{
    Error, Field, Header, Lines, MAX_TITLE_LINES, Separators, Table, find_in_first_lines,
    parse_number,
};

const SEPARATORS: Separators = Separators::PunctuationOrSpaces;
const FIRST: &[&str] = &["word1", "w1", "word_a", "term1", "first"];
const SECOND: &[&str] = &["word2", "w2", "word_b", "term2", "second"];
/// The rating's usual names, best first. The Japanese sets have two means, and are scored on the first.
const RATING: &[&str] = &[
    "score",
    "similarity",
    "rating",
    "relatedness",
    "sim",
    "gold",
    "simlex999",
    "human (mean)",
    "mean(remove_extreme_annotator)",
    "mean",
    "average",
];
const EXPECTED: &str =
    "expected two words and then a rating, or a header such as `word1,word2,score`";

/// The columns of the two words and of the rating.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Layout {
    words: [usize; 2],
    rating: usize,
}

fn number(cell: &str) -> Option<f64> {
    parse_number(cell, "rating").ok()
}

impl Layout {
    /// Where there is no header, the rating is the first number after the words, which passes over
    /// a part of speech. pandas and R number their rows in a first column.
    fn of_row(cells: &[String]) -> Option<Self> {
        let is_numbered =
            cells.len() > 3 && number(&cells[0]).is_some() && number(&cells[2]).is_none();
        let first = usize::from(is_numbered);
        let rating = (first + 2..cells.len()).find(|&column| number(&cells[column]).is_some())?;
        Some(Self { words: [first, first + 1], rating })
    }

    /// The header's names say what they can, and the first row's numbers the rest.
    fn of_header(names: &[String], row: &[String]) -> Result<Self, String> {
        let [first, second, rating] =
            [FIRST, SECOND, RATING].map(|usual| Field::optional(usual).position(names));
        let is_number =
            |column: &usize| row.get(*column).is_some_and(|cell| number(cell).is_some());
        let rating = rating?;
        let named_columns = || {
            (0..names.len()).filter(|&column| !names[column].is_empty() && Some(column) != rating)
        };
        let words = match (first?, second?) {
            (Some(first), Some(second)) => [first, second],
            _ => {
                let mut texts = named_columns().filter(|column| !is_number(column));
                [texts.next().ok_or(EXPECTED)?, texts.next().ok_or(EXPECTED)?]
            }
        };
        // A row's id stands before its words, so numbers after them are the likelier ratings.
        let numbers: Vec<usize> =
            named_columns().filter(|column| *column > words[1] && is_number(column)).collect();
        match (rating, &numbers[..]) {
            (Some(rating), _) | (None, &[rating]) => Ok(Self { words, rating }),
            (None, []) => Err(EXPECTED.to_owned()),
            (None, _) => {
                Err("several columns hold numbers: name the rating's column `score`".to_owned())
            }
        }
    }

    fn pair(self, cells: &[String]) -> Option<([String; 2], f64)> {
        let [first, second] =
            self.words.map(|column| cells.get(column).filter(|word| !word.is_empty()));
        Some(([first?.clone(), second?.clone()], number(cells.get(self.rating)?)?))
    }
}

/// Whether a row names columns. WordSim's own header goes on to number its raters.
fn is_header(cells: &[String]) -> bool {
    let has = |usual: &[&str]| Field::optional(usual).position(cells) != Ok(None);
    let is_all_text = cells.iter().all(|cell| number(cell).is_none() && cell != "NaN");
    let mentions_word = cells.iter().any(|cell| cell.to_lowercase().starts_with("word"));
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    filled >= 3
        && ((has(&FIRST[..1]) && has(&SECOND[..1]))
            || (is_all_text && (has(RATING) || mentions_word)))
}

/// Whether one of the first lines has two words and a rating, before any analogy's `: section`.
pub(super) fn are_next(lines: &mut Lines) -> bool {
    let is_rated =
        |cells: &[String]| cells.len() > 2 && cells.iter().any(|cell| number(cell).is_some());
    let verdict = find_in_first_lines(lines, |_, line| {
        let by_spaces: Vec<String> = line.split_ascii_whitespace().map(str::to_owned).collect();
        match line.trim_start().starts_with(':') {
            true => Some(false),
            false => {
                Header::cuts(line).chain([by_spaces]).any(|cells| is_rated(&cells)).then_some(true)
            }
        }
    });
    verdict == Some(true)
}

pub(super) fn read(mut lines: Lines) -> Result<Vec<([String; 2], f64)>, Error> {
    let path = lines.path().to_owned();
    let first_row = Header::first_row(&mut lines, SEPARATORS, MAX_TITLE_LINES);
    let has_spaces = first_row.as_ref().is_some_and(Header::is_cut_at_spaces);
    // A title such as `word similarity ratings` is no header of a table that has commas.
    let is_own_header =
        |header: &Header| header.is_cut_at_spaces() == has_spaces && is_header(&header.names);
    let header = Header::find(&mut lines, SEPARATORS, is_own_header);
    let names = header.as_ref().map(|header| header.names.clone());
    let mut table = match (header, first_row) {
        (Some(header), _) => Table::new(lines, header)?,
        (None, Some(first_row)) => Table::without_header(lines, &first_row),
        (None, None) => return Err(Error::file(&path, "no row has two words and a rating")),
    };
    let mut layout = None;
    let mut pairs = Vec::new();
    while let Some(row) = table.read()? {
        if row.cells[0] == "#" || row.cells[0].starts_with("# ") {
            continue;
        }
        let refuse = |problem: &str| Error::line(&path, row.line, problem);
        let own = match (&names, layout) {
            (Some(_), Some(layout)) => layout,
            (Some(names), None) => {
                Layout::of_header(names, &row.cells).map_err(|problem| refuse(&problem))?
            }
            (None, _) => Layout::of_row(&row.cells).ok_or_else(|| refuse(EXPECTED))?,
        };
        if let Some(rating) = row.cells.get(own.rating) {
            parse_number(rating, "rating")
                .map_err(|problem| refuse(&format!("{EXPECTED}, but {problem}")))?;
        }
        let pair = own.pair(&row.cells).filter(|_| own == *layout.get_or_insert(own));
        pairs.push(pair.ok_or_else(|| refuse(EXPECTED))?);
        if names.is_some() {
            table.check_width(&row, [])?;
        }
    }
    if pairs.is_empty() {
        return Err(Error::file(&path, "no row has two words and a rating"));
    }
    Ok(pairs)
}
