//! Results, on standard output.

use std::io::{self, Write};

use comfy_table::{Table, presets};
use compsem_eval_metrics::Ranks;
use compsem_files::{printable, spreadsheet_safe};
use compsem_training::{Evaluation, Marks};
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
        self.add_line(label, text);
        self.add_to_json(members);
    }

    /// Adds a line for people, which the JSON leaves out.
    pub(crate) fn add_line(&mut self, label: &str, text: impl AsRef<str>) {
        self.lines.push(format!("{label:<12}{}", text.as_ref()));
    }

    /// Adds the members of a JSON object, which have no line for people.
    pub(crate) fn add_to_json(&mut self, members: Value) {
        for (key, value) in members.as_object().into_iter().flatten() {
            self.object[key] = value.clone();
        }
    }

    /// `words` is the number of words that a reverse dictionary ranks.
    pub(crate) fn add_evaluation(&mut self, label: &str, evaluation: &Evaluation, words: usize) {
        self.object["score"] = evaluation.value().into();
        match evaluation {
            Evaluation::Labels(result) => self.add_classification(label, result),
            Evaluation::Scores { spearman, mean_squared_error: error } => {
                let (value, interval) = spearman.map(|rho| (rho.value(), rho.interval())).unzip();
                let rho =
                    value.zip(interval).map_or("undefined".to_owned(), |(value, [low, high])| {
                        format!("{value:.3} (95% interval {low:.3} to {high:.3})")
                    });
                let figures =
                    json!({ "spearman": value, "interval": interval, "mean_squared_error": error });
                self.add(
                    label,
                    format!("Spearman's ρ {rho}; mean squared error {error:.4}"),
                    figures,
                );
            }
            Evaluation::Trees(scores) => {
                let f1 = scores.sentence_f1;
                let text = format!(
                    "sentence F1 {:.2} on {} sentences",
                    100.0 * evaluation.value(),
                    f1.total()
                );
                self.add(
                    label,
                    text,
                    json!({ "sentence_f1": f1.value(), "interval": f1.interval() }),
                );
            }
            Evaluation::Answers(marks) => self.add_marks(label, marks),
            Evaluation::Words { ranks, unranked } => self.add_ranks(label, ranks, words, *unranked),
            Evaluation::Text { loss, mismatched_loss, count } => {
                let text = format!(
                    "loss {loss:.3}, and {mismatched_loss:.3} from another sentence's vector ({count} words or neighbours)"
                );
                let figures =
                    json!({ "loss": loss, "mismatched_loss": mismatched_loss, "total": count });
                self.add(label, text, figures);
            }
        }
    }

    /// Adds a line for all the questions, and one for each type of them.
    fn add_marks(&mut self, label: &str, marks: &Marks) {
        let describe = |marks: &Marks| {
            let [exact, f1] = [marks.exact(), marks.f1()];
            let total = marks.0.len();
            let text =
                format!("{:.2}% exact, F1 {:.2} ({total} questions)", 100.0 * exact, 100.0 * f1);
            (text, json!({ "exact": exact, "f1": f1, "total": total }))
        };
        let (text, figures) = describe(marks);
        self.add(label, text, figures);
        for (kind, marks) in marks.by_kind() {
            let (text, mut figures) = describe(&marks);
            let (layout, share) = marks.commonest_layout();
            self.add_line(&printable(kind), format!("{text}; {:.1}% by {layout}", 100.0 * share));
            figures["layout"] = layout.into();
            figures["layout_share"] = share.into();
            self.object["types"][kind] = figures;
        }
    }

    pub(crate) fn add_ranks(&mut self, label: &str, ranks: &Ranks, words: usize, unranked: usize) {
        let median = ranks.median();
        let total = ranks.questions();
        let [ten, hundred] = [10, 100].map(|top| ranks.accuracy_at(top));
        let tops = format!("top 10 {:.1}%, top 100 {:.1}%", 100.0 * ten, 100.0 * hundred);
        let counts = format!("{total} definitions; {unranked} more define other words");
        self.add_line(label, format!("median rank {median} of {words} words; {tops} ({counts})"));
        self.add_to_json(json!({ "median_rank": median, "top_10": ten, "top_100": hundred }));
        self.add_to_json(json!({ "words_ranked": words, "total": total, "unranked": unranked }));
    }

    pub(crate) fn json(&self) -> &Value {
        &self.object
    }

    /// Adds a table for people, and `rows` as the JSON member `key`.
    pub(crate) fn add_table(
        &mut self,
        key: &str,
        headings: &[&str],
        cells: impl IntoIterator<Item = Vec<String>>,
        rows: Value,
    ) {
        self.add_text_table(headings, cells);
        self.object[key] = rows;
    }

    /// Adds a table for people, which the JSON leaves out.
    pub(crate) fn add_text_table(
        &mut self,
        headings: &[&str],
        cells: impl IntoIterator<Item = Vec<String>>,
    ) {
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header(headings).add_rows(cells);
        self.lines.push(format!("{}{table}", if self.lines.is_empty() { "" } else { "\n" }));
    }

    pub(crate) fn print(&self, as_json: bool) -> io::Result<()> {
        let text = if as_json { self.object.to_string() } else { self.lines.join("\n") };
        writeln!(io::stdout(), "{text}")
    }
}

/// One line of CSV, in which no cell is a formula.
pub(crate) fn csv_row(cells: &[impl AsRef<str>]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let cells = cells.iter().map(|cell| spreadsheet_safe(cell.as_ref()));
    writer.write_record(cells).expect("writing to memory cannot fail");
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("the cells are text")
}
