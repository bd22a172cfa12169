//! Questions that ask which of some sentences means the same as a given one.

use std::path::Path;

use compsem_files::{Error, Lines};
use serde::Deserialize;

use crate::{is_punctuation, tokenise};

/// Similarities this close are a tie. The same words added in another order differ by less.
const TIE: f64 = 1e-5;

/// A sentence, and some others of which one is its paraphrase.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Choice {
    /// The sentence to match.
    #[serde(rename = "input")]
    pub text: String,
    /// The sentences to choose from.
    #[serde(rename = "sentences")]
    pub options: Vec<String>,
    /// The place of the paraphrase among the options.
    #[serde(rename = "label")]
    pub answer: usize,
}

impl Choice {
    /// Reads SemAntoNeg (Vahtola et al. 2022), or any JSON Lines with `input`, `sentences` and `label`.
    pub fn read(path: &Path) -> Result<Vec<Self>, Error> {
        let mut lines = Lines::open(path)?;
        let mut choices = Vec::new();
        while lines.advance()? {
            let choice: Self = serde_json::from_str(lines.text()).map_err(|error| {
                lines.error(format!(
                    "expected an object with `input`, `sentences` and `label`: {error}"
                ))
            })?;
            if choice.options.len() < 2 || choice.answer >= choice.options.len() {
                return Err(
                    lines.error("`label` must be the place of one of two or more `sentences`")
                );
            }
            choices.push(choice);
        }
        Ok(choices)
    }

    /// The text, and then the options.
    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.text).chain(&self.options).map(String::as_str)
    }

    /// Whether the paraphrase is more similar to the text than every other option. A tie is wrong.
    pub fn is_answered_by(&self, similarity: impl Fn(&str, &str) -> f64) -> bool {
        let right = similarity(&self.text, &self.options[self.answer]);
        let mut others = self.options.iter().enumerate().filter(|&(at, _)| at != self.answer);
        others.all(|(_, option)| right > similarity(&self.text, option) + TIE)
    }
}

/// A text's tokens in lower case, without punctuation.
pub fn plain_words(text: &str) -> Vec<String> {
    let mut words = tokenise(&text.to_lowercase());
    words.retain(|word| !is_punctuation(word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tie_is_wrong() {
        let options = ["bb", "ccc", "ddd"].map(str::to_owned).into();
        let choice = Choice { text: "a".to_owned(), options, answer: 2 };
        assert!(!choice.is_answered_by(|_, option| option.len() as f64));
        assert!(choice.is_answered_by(|_, option| f64::from(option.as_bytes()[0])));
    }

    #[test]
    fn a_label_past_the_options_is_refused_with_its_line() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let row = |label| format!(r#"{{"input": "a", "sentences": ["b", "c"], "label": {label}}}"#);
        std::fs::write(&file, format!("\u{feff}{}\r\n\r\n{}\r\n", row(1), row(2))).unwrap();
        assert!(Choice::read(file.path()).unwrap_err().to_string().contains(":3: `label` must"));
    }
}
