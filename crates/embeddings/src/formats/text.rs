//! The GloVe and word2vec text formats: a word and its numbers on each line. word2vec's, which is
//! also fastText's `.vec`, opens with a line that gives the number of words and of dimensions.

use std::path::Path;

use compsem_files::{Error, Lines, stream_atomically};

use super::collector::Collector;
use super::{LoadOptions, check_promise, sizes};
use crate::WordVectors;

/// Only ASCII spaces and tabs separate: GloVe 840B has words that hold a no-break space.
const SEPARATORS: [char; 2] = [' ', '\t'];

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<WordVectors, Error> {
    let mut lines = Lines::open(path)?;
    let to_first_vector = |lines: &mut Lines| {
        lines.advance()?.then_some(()).ok_or_else(|| Error::file(path, "the file holds no vectors"))
    };
    to_first_vector(&mut lines)?;
    let (header, header_line) = (sizes(lines.text()), lines.number());
    if let Some(sizes) = header {
        check_promise(path, sizes, "0 ".len()).map_err(|problem| lines.error(problem))?;
        to_first_vector(&mut lines)?;
    }
    let fields: Vec<&str> = lines.text().split_ascii_whitespace().skip(1).collect();
    let numbers = fields.iter().rev().take_while(|field| number(field).is_some()).count();
    if numbers == 0 {
        return Err(lines.error("expected a word and then its numbers, separated by spaces"));
    }

    let mut vector = vec![0.0; header.map_or(numbers, |[_, dimensions]| dimensions)];
    let (mut collector, mut rows) = (Collector::new(vector.len(), options), 0);
    while rows == 0 || lines.advance()? {
        let word = parse_row(lines.text(), &mut vector).map_err(|problem| lines.error(problem))?;
        collector.push(word, &vector, || format!("{}:{}", path.display(), lines.number()));
        rows += 1;
    }
    match header {
        Some([words, _]) if words != rows => Err(lines.error_at(
            header_line,
            format!("the header gives {words} words, but the file has {rows}"),
        )),
        _ => Ok(collector.finish()),
    }
}

fn number(field: &str) -> Option<f32> {
    fast_float2::parse(field).ok()
}

/// Returns the word.
fn parse_row<'a>(line: &'a str, vector: &mut [f32]) -> Result<&'a str, String> {
    let line = line.trim_matches(SEPARATORS);
    parse_plain_row(line, vector).map_or_else(|| parse_any_row(line, vector), Ok)
}

/// Nearly every row: one pass from the left, with single spaces.
fn parse_plain_row<'a>(line: &'a str, vector: &mut [f32]) -> Option<&'a str> {
    let (word, numbers) = line.split_at(line.find(SEPARATORS)?);
    let mut rest = numbers.as_bytes();
    for value in vector {
        let field = rest.strip_prefix(b" ")?;
        let (parsed, length) = fast_float2::parse_partial::<f32, _>(field)
            .ok()
            .filter(|(parsed, _)| parsed.is_finite())?;
        (*value, rest) = (parsed, &field[length..]);
    }
    rest.is_empty().then_some(word)
}

/// Takes the numbers from the right, since the word itself may hold spaces.
fn parse_any_row<'a>(mut rest: &'a str, vector: &mut [f32]) -> Result<&'a str, String> {
    let dimensions = vector.len();
    let ragged =
        |amount| format!("expected a word and {dimensions} numbers, but this line has {amount}");
    for value in vector.iter_mut().rev() {
        let (before, field) = rest.rsplit_once(SEPARATORS).ok_or_else(|| ragged("fewer"))?;
        let parsed = number(field).filter(|number| number.is_finite());
        *value = parsed.ok_or_else(|| format!("`{field:.40}` is not a finite number"))?;
        rest = before.trim_end_matches(SEPARATORS);
    }
    if ends_in_a_number(rest) { Err(ragged("more")) } else { Ok(rest) }
}

/// Such a word cannot be told from a row with a number too many.
fn ends_in_a_number(word: &str) -> bool {
    word.rsplit_once(SEPARATORS).is_some_and(|(_, last)| number(last).is_some())
}

pub(super) fn write(vectors: &WordVectors, path: &Path, with_header: bool) -> Result<(), Error> {
    vectors.check_words(path, |word| {
        word == word.trim_matches(SEPARATORS) && !ends_in_a_number(word)
    })?;
    stream_atomically(path, |file| {
        if with_header {
            writeln!(file, "{} {}", vectors.vocab.len(), vectors.dimensions)?;
        }
        let (mut digits, mut line) = (ryu::Buffer::new(), String::new());
        for (word, vector) in vectors.entries() {
            line.clear();
            vector.iter().for_each(|&value| line.extend([" ", digits.format(value)]));
            writeln!(file, "{word}{line}")?;
        }
        Ok(())
    })
}
