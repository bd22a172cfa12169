//! MEN, SimLex-999, WordSim-353, Rare Words, and any other list of rated pairs.

use std::path::Path;

use compsem_corpora::split_cells;
use compsem_eval_metrics::Spearman;
use compsem_files::{Error as FileError, Lines};

use crate::query::{Unit, dot};
use crate::{Error, WordVectors};

/// The suffixes of MEN's lemma form, and the tags that they stand for.
const MEN_TAGS: [(&str, &str); 3] = [("-n", "NOUN"), ("-v", "VERB"), ("-j", "ADJ")];

/// Pairs of words with a rating of how similar or related they are.
#[derive(Debug, Clone, PartialEq)]
pub struct SimilaritySet {
    pairs: Vec<([String; 2], f64)>,
}

/// How well cosines agree with the ratings.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SimilarityScore {
    /// Over the covered pairs, if there are enough for one.
    pub correlation: Option<Spearman>,
    /// The pairs whose two words both have a vector.
    pub covered: usize,
    /// All pairs.
    pub total: usize,
}

/// A row's two words, its rating and the rating's column. The rating is the first number after
/// the words, which passes over SimLex's part of speech.
pub(super) fn rated_pair(line: &str) -> Option<([String; 2], f64, usize)> {
    let separators: &[u8] = if line.contains(['\t', ';', ',', '|']) { b"\t;,|" } else { b" " };
    separators.iter().find_map(|&separator| {
        let mut cells = split_cells(line.trim_ascii(), separator)?;
        cells.retain(|cell| separator != b' ' || !cell.is_empty());
        // Where commas do not separate cells, one in a number is a decimal comma.
        let number = |cell: &str| {
            cell.replace(',', ".").parse().ok().filter(|rating: &f64| rating.is_finite())
        };
        // pandas and R number their rows in a first column.
        if cells.len() > 3 && number(&cells[0]).is_some() && number(&cells[2]).is_none() {
            cells.remove(0);
        }
        let (column, rating) = cells
            .iter()
            .enumerate()
            .skip(2)
            .find_map(|(column, cell)| Some((column, number(cell)?)))?;
        cells[..2]
            .iter()
            .all(|word| !word.is_empty())
            .then(|| ([cells[0].clone(), cells[1].clone()], rating, column))
    })
}

fn is_header(line: &str) -> bool {
    let line = line.to_lowercase();
    let mut names = line.split(|letter: char| !letter.is_alphabetic());
    names.any(|name| ["word", "score", "rating", "similarity"].contains(&name))
}

impl SimilaritySet {
    /// Reads rows of two words and a rating. A header may stand above them, and a title above that.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (mut lines, mut pairs, mut rating_column) = (Lines::open(path)?, Vec::new(), None);
        // The first line that is not a row, until a header shows it to have been a title.
        let (mut unexplained, mut has_header) = (None, false);
        while lines.advance()? {
            let line = lines.text();
            if line.starts_with('#') || line.chars().all(|letter| "\t;,| \"".contains(letter)) {
                continue;
            }
            // WordSim's own header goes on to number its raters.
            match rated_pair(line).filter(|(words, ..)| !words[0].eq_ignore_ascii_case("word 1")) {
                Some((words, rating, column))
                    if unexplained.is_none() && column == *rating_column.get_or_insert(column) =>
                {
                    pairs.push((words, rating))
                }
                None if pairs.is_empty() && is_header(line) => {
                    (unexplained, has_header) = (None, true)
                }
                None if pairs.is_empty() && !has_header => {
                    unexplained = unexplained.or(Some(lines.number()))
                }
                _ => {
                    let problem = "expected two words and then a rating, or a header such as `word1,word2,score`";
                    return Err(lines
                        .error_at(unexplained.unwrap_or(lines.number()), problem)
                        .into());
                }
            }
        }
        if pairs.is_empty() {
            return Err(FileError::file(path, "no row has two words and a rating").into());
        }
        Ok(Self { pairs })
    }

    /// The pairs as they were written, with their ratings.
    pub fn pairs(&self) -> &[([String; 2], f64)] {
        &self.pairs
    }

    /// Spearman's correlation of cosines with ratings, over the pairs that the vectors cover.
    pub fn score(&self, vectors: &WordVectors) -> SimilarityScore {
        let untag = |word: &'_ str| {
            MEN_TAGS
                .iter()
                .find_map(|(suffix, tag)| Some((word.strip_suffix(suffix)?.to_owned(), *tag)))
        };
        let is_tagged =
            self.pairs.iter().flat_map(|(words, _)| words).all(|word| untag(word).is_some());
        let unit = |word: &str| match untag(word).filter(|_| is_tagged) {
            Some((lemma, tag)) if vectors.vocab.id(&format!("{lemma}_{tag}")).is_some() => {
                Unit::of(vectors, &format!("{lemma}_{tag}"))
            }
            Some((lemma, _)) => Unit::of(vectors, &lemma),
            None => Unit::of(vectors, word),
        };
        let cosine = |([first, second], rating): &([String; 2], f64)| {
            Some((dot(&unit(first)?.vector, &unit(second)?.vector).into(), *rating))
        };
        let covered: Vec<(f64, f64)> = self.pairs.iter().filter_map(cosine).collect();
        SimilarityScore {
            correlation: Spearman::of(&covered),
            covered: covered.len(),
            total: self.pairs.len(),
        }
    }
}
