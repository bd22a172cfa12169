//! Both measures of one file's trees against another's.

use std::collections::{BTreeMap, HashMap, HashSet};

use compsem_eval_metrics::{BracketScores, Ratio, scored_spans, span_f1};
use serde_json::{Map, Value, json};

use super::aligned::Trees;

#[derive(Clone, Default)]
pub(super) struct Scores {
    pub(super) kim: BracketScores,
    /// The share of each label's phrases that were found.
    pub(super) recall_by_label: BTreeMap<String, Ratio>,
    thesis: Ratio,
    /// Whether a tree had no punctuation, which the thesis's measure needs.
    lacks_punctuation: bool,
}

pub(super) fn percent(share: Option<f64>) -> String {
    share.map_or("-".to_owned(), |share| format!("{:.2}", 100.0 * share))
}

pub(super) fn interval(ratio: Ratio) -> Option<String> {
    ratio.interval().map(|[low, high]| format!("{:.1} to {:.1}", 100.0 * low, 100.0 * high))
}

pub(super) fn with_interval(ratio: Ratio) -> String {
    let interval = interval(ratio).map(|interval| format!(" (95% interval {interval})"));
    percent(ratio.value()) + &interval.unwrap_or_default()
}

impl Scores {
    pub(super) fn add(&mut self, predicted: &Trees, gold: &Trees) {
        match predicted.over_tokens.as_ref().zip(gold.over_tokens.as_ref()) {
            Some((predicted, gold)) => {
                self.thesis.add(span_f1(predicted.spans(), gold.spans()), 1.0)
            }
            None => self.lacks_punctuation = true,
        }
        let Some((found, wanted)) = predicted.over_words.as_ref().zip(gold.over_words.as_ref())
        else {
            return;
        };
        let words = wanted.leaves();
        self.kim.add(found.spans(), wanted.spans(), words);

        let found = scored_spans(found.spans(), words);
        let phrases = gold.labelled.iter().flat_map(|sentence| sentence.phrases());
        let phrases: HashSet<_> = phrases.filter(|(_, span)| span.len() < words).collect();
        let mut counts: HashMap<&str, [f64; 2]> = HashMap::new();
        for (label, span) in phrases {
            let [matched, total] = counts.entry(label).or_default();
            *matched += f64::from(found.contains(&span));
            *total += 1.0;
        }
        for (label, [matched, total]) in counts {
            self.recall_by_label.entry(label.to_owned()).or_default().add(matched, total);
        }
    }

    pub(super) fn thesis_f1(&self) -> Option<f64> {
        self.thesis.value().filter(|_| !self.lacks_punctuation)
    }

    pub(super) fn json(&self) -> Value {
        let BracketScores { sentence_f1, corpus_f1, precision, recall } = self.kim;
        let mut object =
            json!({ "f1": self.thesis_f1(), "scored_sentences": sentence_f1.total() as usize });
        let named = [
            ("sentence_f1", sentence_f1),
            ("corpus_f1", corpus_f1),
            ("precision", precision),
            ("recall", recall),
        ];
        for (name, ratio) in named {
            object[name] = json!(ratio.value());
            object[format!("{name}_interval")] = json!(ratio.interval());
        }
        let of_label = |(label, recall): (&String, &Ratio)| {
            (label.clone(), json!({ "recall": recall.value(), "total": recall.total() as usize }))
        };
        object["recall_by_label"] =
            Map::from_iter(self.recall_by_label.iter().map(of_label)).into();
        object
    }
}
