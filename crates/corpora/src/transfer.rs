//! The sets that sentence vectors are scored on, as text that no tokeniser has touched.

use std::path::Path;

use compsem_files::{Error, Field, Record, parse_number};

use crate::kind::open_data;
use crate::{LabelledOptions, LabelledReader};

const FIRST: &[&str] = &["sentence1", "sentence_a", "#1 string"];
const SECOND: &[&str] = &["sentence2", "sentence_b", "#2 string"];
const SCORE: &[&str] = &["score", "relatedness_score"];
const LABEL: &[&str] = &["label", "entailment_judgment", "quality"];

/// A sentence or a pair, with its rating or label.
#[derive(Debug, Clone, PartialEq)]
pub struct TextExample<T> {
    /// One sentence or two.
    pub texts: Vec<String>,
    /// What is to be predicted.
    pub target: T,
}

impl TextExample<f64> {
    /// Reads the STS benchmark, SICK, or a table with `sentence1`, `sentence2` and `score`.
    pub fn read_rated_pairs(path: &Path) -> Result<Vec<Self>, Error> {
        read_table(path, SCORE, |cell| parse_number(cell, "score"))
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
    /// `positive`. Their tokens are separated by spaces.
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
    let mut records = open_data(path, fields)?;
    let mut pairs = Vec::new();
    while let Some(Record { line, values, .. }) = records.read()? {
        let pair = pair([&values[0], &values[1]], parse(&values[2]));
        pairs.push(pair.map_err(|problem| records.lines().error_at(line, problem))?);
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
            ("main-news\tf\t2012\t1\t1\ta", ":2: this row has 6 cells, but the first row has 7"),
            ("main-news\tf\t2012\t1\t1\t\tb", ":2: a sentence is empty"),
        ] {
            assert!(rated(&format!("{first}{row}")).unwrap_err().contains(problem));
        }
    }
}
