//! The GloVe and word2vec text formats: a word and its numbers on each line. word2vec's, which is
//! also fastText's `.vec`, opens with a line that gives the number of words and of dimensions.

use std::path::Path;

use compsem_corpora::{Error, Lines, Vocab};

use crate::WordVectors;

/// Reads a whole GloVe or word2vec text file. Of a repeated word, the first vector is kept.
pub fn read_text(path: &Path) -> Result<WordVectors, Error> {
    let mut reader = TextReader::open(path)?;
    let (mut values, dimensions) = (Vec::new(), reader.dimensions());
    while let Some((_, vector)) = reader.next_vector()? {
        values.extend_from_slice(vector);
    }
    Ok(WordVectors { vocab: reader.seen, values, dimensions })
}

/// Streams a GloVe or word2vec text file, plain or compressed, for those who need only some of it.
pub struct TextReader {
    lines: Lines,
    /// The header's line and the number of words that it gives.
    promised: Option<(usize, usize)>,
    rows: usize,
    seen: Vocab,
    vector: Vec<f32>,
}

impl TextReader {
    /// Opens `path` and finds its dimensions.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path)?;
        let to_first_vector = |lines: &mut Lines| match lines.advance()? {
            true => Ok(()),
            false => Err(Error::file(path, "the file holds no vectors")),
        };
        to_first_vector(&mut lines)?;
        let header = header(lines.text());
        let promised = header.map(|[words, _]| (lines.number(), words));
        if header.is_some() {
            to_first_vector(&mut lines)?;
        }
        let numbers = fields(lines.text()).skip(1).collect::<Vec<_>>();
        let numbers = numbers.iter().rev().take_while(|field| number(field).is_some()).count();
        if numbers == 0 {
            return Err(lines.error("expected a word and then its numbers, separated by spaces"));
        }
        if let Some([_, dimensions]) = header.filter(|&[_, dimensions]| dimensions != numbers) {
            return Err(lines.error(format!(
                "the header gives {dimensions} dimensions, but this line has {numbers}"
            )));
        }
        Ok(Self { lines, promised, rows: 0, seen: Vocab::default(), vector: vec![0.0; numbers] })
    }

    /// The length of each vector.
    pub fn dimensions(&self) -> usize {
        self.vector.len()
    }

    /// The next word and its vector. A word seen before is passed over, with a warning.
    pub fn next_vector(&mut self) -> Result<Option<(&str, &[f32])>, Error> {
        // `open` stops on the first vector.
        while self.rows == 0 || self.lines.advance()? {
            self.rows += 1;
            let word = parse_row(self.lines.text(), &mut self.vector)
                .map_err(|problem| self.lines.error(problem))?;
            let known = self.seen.len();
            let id = self.seen.add(word);
            if id.index() == known {
                return Ok(Some((self.seen.word(id), &self.vector)));
            }
            tracing::warn!(
                "{}",
                self.lines.error(format!("`{word}` is repeated; its first vector is kept"))
            );
        }
        match self.promised {
            Some((line, words)) if words != self.rows => Err(self.lines.error_at(
                line,
                format!("the header gives {words} words, but the file has {}", self.rows),
            )),
            _ => Ok(None),
        }
    }
}

/// Only ASCII spaces and tabs separate: GloVe 840B has words that hold a no-break space.
const SEPARATORS: [char; 2] = [' ', '\t'];

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(SEPARATORS).filter(|field| !field.is_empty())
}

fn number(field: &str) -> Option<f32> {
    fast_float2::parse(field).ok()
}

fn header(line: &str) -> Option<[usize; 2]> {
    fields(line).map(|field| field.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Takes the numbers from the right, since the word itself may hold spaces. Returns the word.
fn parse_row<'a>(line: &'a str, vector: &mut [f32]) -> Result<&'a str, String> {
    let dimensions = vector.len();
    let ragged =
        |amount| format!("expected a word and {dimensions} numbers, but this line has {amount}");
    let mut rest = line.trim_matches(SEPARATORS);
    for value in vector.iter_mut().rev() {
        let (before, field) = rest.rsplit_once(SEPARATORS).ok_or_else(|| ragged("fewer"))?;
        let parsed = number(field).filter(|number| number.is_finite());
        *value = parsed.ok_or_else(|| format!("`{field:.40}` is not a finite number"))?;
        rest = before.trim_end_matches(SEPARATORS);
    }
    match rest.rsplit_once(SEPARATORS) {
        Some((_, last)) if number(last).is_some() => Err(ragged("more")),
        _ => Ok(rest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<WordVectors, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("v.txt");
        std::fs::write(&path, text).unwrap();
        read_text(&path).map_err(|error| error.to_string())
    }

    #[test]
    fn a_header_and_stray_white_space_change_nothing() {
        let glove = read("cat 1 -2.5\n7 3e-1 4\n").unwrap();
        assert_eq!(glove.get("7"), Some(&[0.3, 4.0][..]));
        assert_eq!(read("\u{feff}2 2\r\ncat 1 -2.5 \r\n\r\n7\t0.3  4").unwrap(), glove);
    }

    #[test]
    fn words_may_hold_spaces_and_the_first_of_a_repeat_wins() {
        let vectors = read(". . . 1 2\n\u{a0} 3 4\na\u{a0}b 5 6\n. . . 7 8\n").unwrap();
        assert_eq!(vectors.vocab().words().collect::<Vec<_>>(), [". . .", "\u{a0}", "a\u{a0}b"]);
        assert_eq!(vectors.get(". . ."), Some(&[1.0, 2.0][..]));
    }

    #[test]
    fn bad_files_name_the_line() {
        let cases = [
            ("", "v.txt: the file holds no vectors"),
            ("My vectors\na 1 2\n", ":1: expected a word and then its numbers"),
            ("a 1 2\nb 1\n", ":2: expected a word and 2 numbers, but this line has fewer"),
            ("a 1 2\nb 1 2 3\n", ":2: expected a word and 2 numbers, but this line has more"),
            ("a 1 2\nb NaN 2\n", ":2: `NaN` is not a finite number"),
            ("a 1 2\nb 1,5 2\n", ":2: `1,5` is not a finite number"),
            (
                "99999999999 2\na 1 2\n",
                ":1: the header gives 99999999999 words, but the file has 1",
            ),
            ("1 99999999999\na 1 2\n", ":2: the header gives 99999999999 dimensions"),
        ];
        for (text, expected) in cases {
            let error = read(text).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
