//! Results, on standard output.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use compsem_eval_metrics::Accuracy;
use serde_json::{Value, json};

/// Named figures, for people or as one JSON object.
#[derive(Default)]
pub(crate) struct Summary {
    lines: Vec<String>,
    object: Value,
}

impl Summary {
    /// Adds a line for people, and the same facts as the members of a JSON object.
    pub(crate) fn add(&mut self, label: &str, text: impl AsRef<str>, members: Value) {
        self.lines.push(format!("{label:<12}{}", text.as_ref()));
        for (key, value) in members.as_object().into_iter().flatten() {
            self.object[key] = value.clone();
        }
    }

    pub(crate) fn add_accuracy(&mut self, label: &str, accuracy: Accuracy) {
        let (correct, total, interval) =
            (accuracy.correct(), accuracy.total(), accuracy.interval());
        let [value, low, high] =
            [accuracy.value(), interval[0], interval[1]].map(|share| 100.0 * share);
        self.add(
            label,
            format!("{value:.2}% ({correct} of {total}; 95% interval {low:.1} to {high:.1})"),
            json!({ "accuracy": accuracy.value(), "interval": interval, "correct": correct, "total": total }),
        );
    }

    /// Adds a table for people, and `rows` as the JSON member `key`.
    pub(crate) fn add_table(
        &mut self,
        key: &str,
        headings: &[&str],
        cells: impl IntoIterator<Item = Vec<String>>,
        rows: Value,
    ) {
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header(headings).add_rows(cells);
        self.lines.push(format!("{}{table}", if self.lines.is_empty() { "" } else { "\n" }));
        self.object[key] = rows;
    }

    pub(crate) fn print(&self, as_json: bool) -> io::Result<()> {
        writeln!(
            io::stdout(),
            "{}",
            if as_json { self.object.to_string() } else { self.lines.join("\n") }
        )
    }
}
