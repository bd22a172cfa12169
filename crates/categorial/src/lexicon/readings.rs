//! What the corpus says of written words: their lemmas and parts of speech.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compsem_corpora::{Vocab, WordClass};
use serde::{Deserialize, Serialize};

/// A form, its lemma and part of speech, and how often the three occurred together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading(
    pub(crate) String,
    pub(crate) String,
    pub(crate) WordClass,
    pub(crate) u64,
);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Readings {
    /// The readings are sorted by form, and then commonest first.
    readings: Vec<Reading>,
    /// How often each form was any other part of speech. A file may lack these counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    other_uses: Option<BTreeMap<String, u64>>,
}

/// The shares of a form's occurrences in the corpus.
pub(super) struct Shares {
    /// The share as a noun, a name, an adjective or a verb.
    pub(super) content: f64,
    pub(super) verb: f64,
}

impl Readings {
    /// Keeps the `other_uses` of the forms that have a reading, or `min_count` such uses.
    pub(crate) fn new(
        mut readings: Vec<Reading>,
        other_uses: impl IntoIterator<Item = (String, u64)>,
        min_count: u64,
    ) -> Self {
        readings.sort_by(|a, b| (&a.0, b.3).cmp(&(&b.0, a.3)));
        let sorted = Self { readings, other_uses: None };
        let matters =
            |(form, count): &(String, u64)| *count >= min_count || !sorted.of(form).is_empty();
        let other_uses = Some(other_uses.into_iter().filter(matters).collect());
        Self { other_uses, ..sorted }
    }

    /// A copy with only the readings whose lemmas are in `vocab`.
    pub(crate) fn within(&self, vocab: &Vocab) -> Self {
        let kept = self.readings.iter().filter(|reading| vocab.id(&reading.1).is_some());
        Self { readings: kept.cloned().collect(), other_uses: self.other_uses.clone() }
    }

    pub(crate) fn of(&self, form: &str) -> &[Reading] {
        let start = self.readings.partition_point(|reading| reading.0.as_str() < form);
        let rest = &self.readings[start..];
        &rest[..rest.partition_point(|reading| reading.0 == form)]
    }

    pub(super) fn of_lemma(&self, lemma: &str) -> impl Iterator<Item = &Reading> {
        self.readings.iter().filter(move |reading| reading.1 == lemma)
    }

    /// A form's shares, or `None` if the corpus lacks the form, or if other uses were not counted.
    pub(super) fn shares(&self, form: &str) -> Option<Shares> {
        let other = self.other_uses.as_ref()?.get(form).map_or(0.0, |&count| count as f64);
        let readings = self.of(form).iter();
        let verbs = readings.clone().filter(|reading| reading.2 == WordClass::Verb);
        let content: f64 = readings.map(|reading| reading.3 as f64).sum();
        let verb: f64 = verbs.map(|reading| reading.3 as f64).sum();
        let total = content + other;
        (total > 0.0).then(|| Shares { content: content / total, verb: verb / total })
    }

    /// The lemmas that are a common noun at least a fifth of the time, commonest first.
    pub(crate) fn nouns(&self) -> Vec<&str> {
        let mut counts = BTreeMap::<&str, [u64; 2]>::new();
        for Reading(_, lemma, class, count) in &self.readings {
            let [as_noun, total] = counts.entry(lemma).or_default();
            *total = total.saturating_add(*count);
            *as_noun = as_noun.saturating_add(if *class == WordClass::Noun { *count } else { 0 });
        }
        counts.retain(|_, [as_noun, total]| *as_noun >= total.div_ceil(5));
        let mut nouns = Vec::from_iter(counts);
        nouns.sort_by_key(|(_, [as_noun, _])| Reverse(*as_noun));
        nouns.into_iter().map(|(lemma, _)| lemma).collect()
    }
}
