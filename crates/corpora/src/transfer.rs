//! The sets that sentence vectors are scored on, as text that no tokeniser has touched.

use std::path::Path;

use compsem_files::{Error, Lines, excerpt};

use crate::records::{Field, Record, Records, split_cells};
use crate::{LabelledOptions, LabelledReader};

const FIRST: &[&str] = &["sentence1", "sentence_a", "#1 string"];
const SECOND: &[&str] = &["sentence2", "sentence_b", "#2 string"];
const SCORE: &[&str] = &["score", "relatedness_score"];
const LABEL: &[&str] = &["label", "entailment_judgment", "quality"];
/// The STS benchmark has no header. Its rows are genre, file, year, id, score and two sentences.
const STS_SCORE: usize = 4;

/// A sentence or a pair, with its rating or label.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TextExample<T> {
    /// One sentence or two.
    pub texts: Vec<String>,
    /// What is to be predicted.
    pub target: T,
}

impl TextExample<f64> {
    /// Reads the STS benchmark, SICK, or a table with `sentence1`, `sentence2` and `score`.
    pub fn read_rated_pairs(path: &Path) -> Result<Vec<Self>, Error> {
        let rating = |cell: &str| {
            let number = cell.replace(',', ".").parse().ok();
            let number = number.filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| format!("the score `{}` is not a number", excerpt(cell)))
        };
        let mut lines = Lines::open(path)?;
        let is_sts = lines.advance()? && lines.text().trim_start_matches('"').starts_with("main-");
        if !is_sts {
            return read_table(path, SCORE, rating);
        }
        let mut pairs = Vec::new();
        lines.hold();
        while lines.advance()? {
            // In the benchmark's own files a quote is text, but a spreadsheet may quote every cell.
            let quoted = lines.text().starts_with('"').then(|| split_cells(lines.text(), b'\t'));
            let bare = || lines.text().split('\t').map(|cell| cell.trim().to_owned()).collect();
            let cells = quoted.flatten().unwrap_or_else(bare);
            let pair = match cells.get(STS_SCORE..) {
                _ if cells.iter().all(|cell| cell.is_empty()) => continue,
                Some([score, first, second, ..]) => pair([first, second], rating(score)),
                _ => Err("expected 7 cells with tabs between them".to_owned()),
            };
            pairs.push(pair.map_err(|problem| lines.error(problem))?);
        }
        Ok(pairs)
    }
}

impl TextExample<String> {
    /// Reads SICK's entailments, MSRP, or a table with `sentence1`, `sentence2` and `label`.
    /// Labels are put in lower case.
    pub fn read_labelled_pairs(path: &Path) -> Result<Vec<Self>, Error> {
        read_table(path, LABEL, |cell| match cell {
            "" => Err("the label is empty".to_owned()),
            _ => Ok(cell.to_lowercase()),
        })
    }

    /// Reads the Sentiment Treebank's whole sentences that are not neutral, as `negative` or
    /// `positive`. Their tokens are parted by spaces.
    pub fn read_sentiment(path: &Path) -> Result<Vec<Self>, Error> {
        let options = LabelledOptions { binary_sentiment: true, ..LabelledOptions::default() };
        let example = |item: crate::Labelled| Self {
            texts: vec![item.sentences[0].tokens.join(" ")],
            target: item.label,
        };
        LabelledReader::open(path, &options)?.map(|item| item.map(example)).collect()
    }
}

fn pair<T>(texts: [&str; 2], target: Result<T, String>) -> Result<TextExample<T>, String> {
    if texts.contains(&"") {
        return Err("a sentence is empty".to_owned());
    }
    Ok(TextExample { texts: texts.map(str::to_owned).into(), target: target? })
}

fn read_table<T>(
    path: &Path,
    target: &[&str],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<TextExample<T>>, Error> {
    let fields = [FIRST, SECOND, target].map(Field::required).into();
    let (mut records, mut pairs) = (Records::new(Lines::open(path)?, fields)?, Vec::new());
    while let Some(Record { line, values }) = records.read()? {
        let pair = pair([&values[0], &values[1]], parse(&values[2]));
        pairs.push(pair.map_err(|problem| records.lines.error_at(line, problem))?);
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rated(text: &str) -> Result<Vec<TextExample<f64>>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        TextExample::read_rated_pairs(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_benchmarks_own_layout_and_a_table_give_the_same_pairs() {
        let own = rated("main-news\tf\t2012\t1\t2.5\t\"A cat\tA dog, too\tsource\tsource\r\n\r\n");
        assert_eq!(own.as_ref().unwrap()[0].texts, ["\"A cat", "A dog, too"]);
        assert_eq!(own, rated("\"main-news\"\tf\t2012\t1\t\"2.5\"\t\"\"\"A cat\"\t\"A dog, too\""));
        assert_eq!(own, rated("Score;Sentence1;Sentence2\n2,5;\"\"\"A cat\";A dog, too\n"));
    }

    #[test]
    fn a_bad_row_is_named() {
        let first = "main-news\tf\t2012\t1\t2.5\ta\tb\n";
        for (row, problem) in [
            ("main-news\tf\t2012\t1\tNaN\ta\tb", ":2: the score `NaN`"),
            ("main-news\tf\t2012\t1\t1\ta", ":2: expected 7 cells"),
            ("main-news\tf\t2012\t1\t1\t\tb", ":2: a sentence is empty"),
        ] {
            assert!(rated(&format!("{first}{row}")).unwrap_err().contains(problem));
        }
    }
}
