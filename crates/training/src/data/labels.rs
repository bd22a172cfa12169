//! The labels of a task, and scores as people write them.

use std::collections::HashSet;
use std::fmt;

use compsem_corpora::Vocab;
use compsem_files::parse_number;

/// The most labels that a message lists.
const QUOTED: usize = 12;

/// Labels in order. `Yes` and `yes` are one label, as are `1` and `1.0`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Labels {
    /// Each label as it was first written.
    names: Vec<String>,
    keys: Vocab,
}

fn plain(label: &str) -> &str {
    label.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(label)
}

impl Labels {
    pub(crate) fn add(&mut self, label: &str) -> usize {
        let number = self.keys.add(&plain(label).to_lowercase()).index();
        if number == self.names.len() {
            self.names.push(plain(label).to_owned());
        }
        number
    }

    pub(crate) fn number(&self, label: &str) -> Option<usize> {
        Some(self.keys.id(&plain(label).to_lowercase())?.index())
    }

    /// The first label that is a list of other labels, as `shipping,price` is beside `shipping` and
    /// `price`. Python writes such a list as `['shipping', 'price']`.
    pub(super) fn first_list(&self) -> Option<usize> {
        let bare = |label: &str| label.trim_matches([' ', '[', ']', '\'', '"']).to_lowercase();
        let singles: HashSet<String> = self.names.iter().map(|name| bare(name)).collect();
        self.names.iter().position(|name| {
            let separators = [',', ';', '|'];
            name.contains(separators)
                && name.split(separators).all(|part| singles.contains(&bare(part)))
        })
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }
}

impl<T: AsRef<str>> FromIterator<T> for Labels {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut labels = Self::default();
        names.into_iter().for_each(|name| _ = labels.add(name.as_ref()));
        labels
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.names[..self.names.len().min(QUOTED)].join("`, `"))?;
        match self.names.len().saturating_sub(QUOTED) {
            0 => Ok(()),
            more => write!(formatter, " and {more} more"),
        }
    }
}

/// An empty cell, or what spreadsheets and pandas write in place of a value.
pub(super) fn is_missing(cell: &str) -> bool {
    matches!(cell, "" | "NaN" | "#N/A") || (cell.starts_with('#') && cell.ends_with(['!', '?']))
}

/// A number with a decimal point or a decimal comma.
pub(super) fn parse_score(cell: &str) -> Result<f32, String> {
    let is_thousands =
        |(whole, rest): (&str, &str)| rest.len() == 3 && !matches!(whole, "0" | "-0");
    if cell.split_once(',').is_some_and(is_thousands) {
        return Err(format!(
            "the comma in the score `{cell}` could mark thousands or decimals: use a point"
        ));
    }
    let score = parse_number(cell, "score")? as f32;
    if score.is_finite() { Ok(score) } else { Err(format!("the score `{cell}` is too large")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_label_or_score_agree_and_doubtful_ones_are_refused() {
        let labels: Labels = ["Yes", "1.0", "YES", "1", "v1.0"].into_iter().collect();
        assert_eq!(labels.to_string(), "`Yes`, `1`, `v1.0`");
        assert_eq!(["3.5", "3,5", "0,125", "−2"].map(parse_score), [3.5, 3.5, 0.125, -2.0].map(Ok));
        assert!(["1,250", "inf", "high", "1,2,3"].map(parse_score).iter().all(Result::is_err));
    }
}
