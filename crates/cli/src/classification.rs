//! What `evaluate` and `train --test` say of a classifier.

use std::cmp::Reverse;

use compsem_eval_metrics::LabelCounts;
use compsem_files::printable;
use compsem_training::{Classification, Evaluation};
use serde_json::{Value, json};

use crate::output::Summary;

/// With more labels than this, the commonest mistakes are shown in place of the matrix.
const MAX_SHOWN_LABELS: usize = 10;
/// With more labels than this, the JSON has no matrix.
const MAX_MATRIX_LABELS: usize = 1000;

fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.2}", 100.0 * share))
}

/// Each label that the data has or the model gave, with its counts.
fn used_labels(result: &Classification) -> impl DoubleEndedIterator<Item = (&str, LabelCounts)> {
    let labels = result.labels.iter().map(String::as_str).zip(result.confusion.labels().to_vec());
    labels.filter(|(_, counts)| counts.f1().is_some())
}

impl Summary {
    pub(crate) fn add_classification(&mut self, heading: &str, result: &Classification) {
        let &Classification { accuracy, unseen, calibration_error, loss, .. } = result;
        let correct = accuracy.correct();
        let total = accuracy.total();
        let [low, high] = accuracy.interval().map(|share| 100.0 * share);
        let share = percent(Some(accuracy.value()));
        let text = format!("{share}% ({correct} of {total}; 95% interval {low:.1} to {high:.1})");
        let figures = json!({
            "accuracy": accuracy.value(), "interval": accuracy.interval(),
            "correct": correct, "total": total, "unseen_labels": unseen, "loss": loss,
        });
        self.add(heading, text, figures);
        if unseen > 0 {
            self.add_line(
                "",
                format!("{unseen} had a label unseen in training, and count as wrong"),
            );
        }

        // Of labels that tie, the first is named.
        if let Some((label, counts)) =
            used_labels(result).rev().max_by_key(|(_, counts)| counts.total)
        {
            let share = counts.total as f64 / total as f64;
            let text = format!(
                "{}% have the commonest label, `{}`",
                percent(Some(share)),
                printable(label)
            );
            self.add("majority", text, json!({ "majority_share": share, "majority_label": label }));
        }
        let macro_f1 = result.confusion.macro_f1();
        self.add("macro-F1", format!("{macro_f1:.3}"), json!({ "macro_f1": macro_f1 }));
        if let Some(auc) = result.auc {
            self.add("AUC", format!("{auc:.3}"), json!({ "auc": auc }));
        }
        let text = format!("{calibration_error:.3} between confidence and accuracy, on average");
        self.add("calibration", text, json!({ "calibration_error": calibration_error }));

        let row = |(label, counts): (&str, LabelCounts)| {
            json!({
                "label": label, "precision": counts.precision(), "recall": counts.recall(), "f1": counts.f1(),
                "correct": counts.correct, "total": counts.total, "predicted": counts.predicted,
            })
        };
        let places = 0..result.labels.len();
        let matrix_row = |truth| {
            Value::from_iter(places.clone().map(|given| result.confusion.count(truth, given)))
        };
        let matrix = (places.len() <= MAX_MATRIX_LABELS)
            .then(|| Value::from_iter(places.clone().map(matrix_row)));
        let recall = |(label, counts): (&str, LabelCounts)| {
            Some(
                json!({ "label": label, "recall": counts.recall()?, "correct": counts.correct, "total": counts.total }),
            )
        };
        self.add_to_json(json!({
            "recalls": Value::from_iter(used_labels(result).filter_map(recall)),
            "labels": Value::from_iter(used_labels(result).map(row)),
            "confusion": { "labels": result.labels, "matrix": matrix },
        }));
    }

    /// Adds a classifier's figures for each label, and what it confuses. Other models have neither.
    pub(crate) fn add_label_tables(&mut self, evaluation: &Evaluation) {
        let Evaluation::Labels(result @ Classification { labels, confusion, .. }) = evaluation
        else {
            return;
        };
        let row = |(label, counts): (&str, LabelCounts)| {
            let shares = [counts.precision(), counts.recall(), counts.f1()].map(percent);
            [printable(label), counts.total.to_string()].into_iter().chain(shares).collect()
        };
        let headings = ["label", "examples", "precision", "recall", "F1"];
        self.add_text_table(&headings, used_labels(result).map(row));

        let names: Vec<String> = labels.iter().map(|label| printable(label)).collect();
        if names.len() <= MAX_SHOWN_LABELS {
            let headings =
                ["true \\ predicted"].into_iter().chain(names.iter().map(String::as_str));
            let row = |(truth, name): (usize, &String)| {
                let counts =
                    (0..names.len()).map(|given| confusion.count(truth, given).to_string());
                [name.clone()].into_iter().chain(counts).collect()
            };
            return self
                .add_text_table(&Vec::from_iter(headings), names.iter().enumerate().map(row));
        }
        let mut mistakes =
            Vec::from_iter(confusion.cells().filter(|([truth, given], _)| truth != given));
        mistakes.sort_by_key(|&(_, count)| Reverse(count));
        mistakes.truncate(MAX_SHOWN_LABELS);
        let row = |([truth, given], count): ([usize; 2], usize)| {
            vec![names[truth].clone(), names[given].clone(), count.to_string()]
        };
        self.add_text_table(
            &["true", "most often mistaken for", "examples"],
            mistakes.into_iter().map(row),
        );
    }
}
