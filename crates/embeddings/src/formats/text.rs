//! The GloVe and word2vec text formats: a word and its numbers on each line. word2vec's, which is
//! also fastText's `.vec`, opens with a line that gives the number of words and of dimensions.

use std::path::Path;

use compsem_files::{Error, Input, Lines, NOT_UTF8, excerpt, stream_atomically};

use super::collector::Collector;
use super::{Format, LoadOptions, check_promise, known_size, lossy_advice, sizes};
use crate::model::WordVectors;

/// Only ASCII spaces and tabs separate: GloVe 840B has words that hold a no-break space.
const SEPARATORS: [char; 2] = [' ', '\t'];

pub(super) fn read(input: Input, options: &LoadOptions) -> Result<WordVectors, Error> {
    let size = known_size(&input);
    let advice = lossy_advice(&input);
    parse(Lines::new(input).lossy(options.lossy), size, options).map_err(|error| match error {
        Error::Line { path, line, problem } if problem == NOT_UTF8 => {
            Error::line(&path, line, format!("{problem}. Or {advice}"))
        }
        other => other,
    })
}

fn parse(mut lines: Lines, size: Option<u64>, options: &LoadOptions) -> Result<WordVectors, Error> {
    let no_vectors = |lines: &Lines| Error::file(lines.path(), "the file holds no vectors");
    if !lines.advance()? {
        return Err(no_vectors(&lines));
    }
    let header_line = lines.number();
    let header = read_header(&mut lines, options);
    if let Some(sizes) = header {
        check_promise(size, sizes, "0 ".len()).map_err(|problem| lines.error(problem))?;
        if !lines.advance()? {
            return Err(no_vectors(&lines));
        }
    }
    let dimensions = header.map_or(count_numbers(lines.text()), |[_, dimensions]| dimensions);
    if dimensions == 0 {
        return Err(lines.error("expected a word and then its numbers, separated by spaces"));
    }

    let mut vector = vec![0.0; dimensions];
    let mut collector = Collector::new(dimensions, options);
    let mut rows = 0;
    while rows == 0 || lines.advance()? {
        let place = || format!("{}:{}", lines.path().display(), lines.number());
        parse_row(lines.text(), &mut vector)
            .and_then(|word| collector.push(word, &vector, place))
            .map_err(|problem| lines.error(problem))?;
        rows += 1;
    }
    match header {
        Some([words, _]) if words != rows => {
            let advice =
                if dimensions == 1 { "; if it is no header, use --from glove" } else { "" };
            let problem =
                format!("the header gives {words} words, but the file has {rows}{advice}");
            Err(lines.error_at(header_line, problem))
        }
        _ => Ok(collector.finish()),
    }
}

/// The sizes on the current line. In a file of one dimension, `3 1` could also be the word `3`, and
/// it is if the caller has said that the file is GloVe's.
fn read_header(lines: &mut Lines, options: &LoadOptions) -> Option<[usize; 2]> {
    let header = sizes(lines.text())?;
    if options.format != Some(Format::Glove) {
        return Some(header);
    }
    let mut distance = 0;
    while lines.peek(distance)?.1.trim_ascii().is_empty() {
        distance += 1;
    }
    (count_numbers(lines.peek(distance)?.1) > 1).then_some(header)
}

fn number(field: &str) -> Option<f32> {
    fast_float2::parse(field).ok()
}

/// How many numbers end a row, after its first field.
pub(super) fn count_numbers(row: &str) -> usize {
    let fields: Vec<&str> = row.split(SEPARATORS).filter(|field| !field.is_empty()).collect();
    fields.iter().skip(1).rev().take_while(|field| number(field).is_some()).count()
}

/// Fills `vector` with a row's numbers, and returns its word.
fn parse_row<'a>(line: &'a str, vector: &mut [f32]) -> Result<&'a str, String> {
    let line = line.trim_end_matches(SEPARATORS);
    let word = parse_plain_row(line, vector).map_or_else(|| parse_any_row(line, vector), Ok)?;
    if word.is_empty() {
        return Err("the word is blank".to_owned());
    }
    Ok(word)
}

/// The fast path, for a row with single spaces: one pass from the left.
fn parse_plain_row<'a>(line: &'a str, vector: &mut [f32]) -> Option<&'a str> {
    let (word, numbers) = line.split_at(line.find(SEPARATORS)?);
    let mut rest = numbers.as_bytes();
    for value in vector {
        let field = rest.strip_prefix(b" ")?;
        let (parsed, length) = fast_float2::parse_partial::<f32, _>(field).ok()?;
        *value = parsed;
        rest = &field[length..];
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
        *value = number(field).ok_or_else(|| format!("`{}` is not a number", excerpt(field)))?;
        rest = before.trim_end_matches(SEPARATORS);
    }
    let word = rest.trim_start_matches(SEPARATORS);
    if ends_in_a_number(word) { Err(ragged("more")) } else { Ok(word) }
}

/// A word that ends in a number cannot be told from a row with a number too many.
fn ends_in_a_number(word: &str) -> bool {
    word.rsplit_once(SEPARATORS).is_some_and(|(_, last)| number(last).is_some())
}

/// Whether a row would give `word` back.
pub(super) fn holds(word: &str) -> bool {
    word == word.trim_matches(SEPARATORS) && !ends_in_a_number(word)
}

pub(super) fn write(vectors: &WordVectors, path: &Path, with_header: bool) -> Result<(), Error> {
    stream_atomically(path, |file| {
        if with_header {
            writeln!(file, "{} {}", vectors.vocab.len(), vectors.dimensions)?;
        }
        let mut digits = ryu::Buffer::new();
        let mut line = String::new();
        for (word, vector) in vectors.entries() {
            line.clear();
            vector.iter().for_each(|&value| line.extend([" ", digits.format(value)]));
            writeln!(file, "{word}{line}")?;
        }
        Ok(())
    })
}
