//! Joining sets of examples, and taking parts of them.

use std::collections::{HashMap, HashSet};
use std::mem;

use compsem_corpora::{Vocab, is_punctuation};
use compsem_tensor::Random;

use super::{Dataset, Example, Labels, Omissions};
use crate::error::{Error, require};

impl Dataset {
    /// Adds the examples of another file, as §8.2 adds SNLI's to MultiNLI's.
    pub fn append(&mut self, other: Self) -> Result<(), Error> {
        require(
            self.kind == other.kind
                && self.unit() == other.unit()
                && self.has_scores == other.has_scores,
            "pairs and single sentences, or labels and scores, cannot be trained on together",
        )?;
        let labels: Vec<usize> =
            other.labels.names().iter().map(|label| self.labels.add(label)).collect();
        let relabelled = |example: Example| Example {
            label: labels.get(example.label).copied().unwrap_or(0),
            ..example
        };
        self.adopt(other.examples.into_iter().map(relabelled), &other.words);
        let Omissions { unlabelled, skipped, truncated, empty } = other.omissions;
        self.omissions.unlabelled += unlabelled;
        self.omissions.skipped += skipped;
        self.omissions.truncated += truncated;
        self.omissions.empty += empty;
        self.is_sentiment_treebank |= other.is_sentiment_treebank;
        Ok(())
    }

    /// The most examples that [`hold_out_share`](Self::hold_out_share) takes.
    pub const MAX_HELD_OUT: usize = 10_000;

    /// Holds out a `share` of the examples as a dev set, unless that would be none.
    pub fn hold_out_share(&mut self, share: f64) -> Option<Self> {
        let count = Self::MAX_HELD_OUT.min((share * self.len() as f64) as usize);
        (count > 0).then(|| self.hold_out(count))
    }

    /// Moves `count` examples into a new set. Which ones depends only on the sizes, so runs with
    /// different seeds are scored on the same examples.
    pub fn hold_out(&mut self, count: usize) -> Self {
        let mut is_held: Vec<bool> = (0..self.len()).map(|example| example < count).collect();
        Random::new(0).shuffle(&mut is_held);
        let mut is_held = is_held.into_iter();
        self.split_off(|_| is_held.next() == Some(true))
    }

    /// As [`hold_out`](Self::hold_out), but examples with the same text stay together, so the new
    /// set may have a few more than `count`. A dictionary gives synonyms the same definition.
    pub fn hold_out_by_text(&mut self, count: usize) -> Self {
        let texts = self.texts();
        let mut sizes = HashMap::<&str, usize>::new();
        let mut distinct = Vec::new();
        for text in &texts {
            let size = sizes.entry(text).or_default();
            distinct.extend((*size == 0).then_some(text.as_str()));
            *size += 1;
        }
        Random::new(0).shuffle(&mut distinct);
        let mut held = HashSet::new();
        let mut size = 0;
        // One text stays, so that something is left to train on.
        for text in distinct.into_iter().skip(1) {
            if size < count {
                held.insert(text);
                size += sizes[text];
            }
        }
        let mut is_held = texts.iter().map(|text| held.contains(text.as_str()));
        self.split_off(|_| is_held.next() == Some(true))
    }

    /// Removes the examples that have the text of one of `other`'s, and returns how many there were.
    pub fn exclude_texts_of(&mut self, other: &Self) -> usize {
        let excluded: HashSet<String> = other.texts().into_iter().collect();
        let mut is_excluded = self.texts().into_iter().map(|text| excluded.contains(&text));
        self.split_off(|_| is_excluded.next() == Some(true)).len()
    }

    /// Each example's letters and digits in lower case. Copies of a definition differ in the rest.
    fn texts(&self) -> Vec<String> {
        let letters = |token: &str| {
            // The Treebank's names for brackets have letters.
            let word = if is_punctuation(token) { "" } else { token };
            word.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
        };
        let tokens: Vec<String> = self.words.words().map(letters).collect();
        let text = |example: &Example| example.words().map(|word| tokens[word].as_str()).collect();
        self.examples.iter().map(text).collect()
    }

    /// Removes the examples that have one of `other`'s labels, and returns how many there were.
    /// The labels stay, so a reverse dictionary still ranks those words.
    pub fn exclude_labels_of(&mut self, other: &Self) -> usize {
        let is_in = |label: &String| other.labels.number(label).is_some();
        let excluded: Vec<bool> = self.labels.names().iter().map(is_in).collect();
        self.split_off(|example| excluded.get(example.label) == Some(&true)).len()
    }

    /// Moves the chosen examples into a new set. Each part gets a vocabulary of its own, or a model
    /// would keep untrained vectors for the other's words.
    pub(super) fn split_off(&mut self, leaves: impl FnMut(&Example) -> bool) -> Self {
        let (leaving, staying): (Vec<_>, Vec<_>) =
            mem::take(&mut self.examples).into_iter().partition(leaves);
        let words = mem::take(&mut self.words);
        let mut part = Self { omissions: Omissions::default(), ..self.clone() };
        part.adopt(leaving, &words);
        self.adopt(staying, &words);
        part
    }

    /// Adds examples whose ids are from `words`.
    fn adopt(&mut self, examples: impl IntoIterator<Item = Example>, words: &Vocab) {
        for mut example in examples {
            for word in example.sentences.iter_mut().flat_map(|text| &mut text.words) {
                *word = self.words.add(words.word(*word));
            }
            self.examples.push(example);
        }
    }

    /// `labels` must have every label that an example has.
    pub(super) fn relabel(&mut self, labels: Labels) {
        let numbers: Vec<_> = self.labels.names().iter().map(|name| labels.number(name)).collect();
        for example in &mut self.examples {
            example.label = numbers[example.label].expect("the new labels have this one");
        }
        self.labels = labels;
    }
}

#[cfg(test)]
mod tests {
    use compsem_corpora::Sentence;

    use super::*;

    fn definitions(texts: impl IntoIterator<Item = String>) -> Dataset {
        let examples = texts.into_iter().map(|text| (Sentence::from_text(&text), "word"));
        Dataset::from_labelled(examples).unwrap()
    }

    #[test]
    fn copies_of_a_text_are_held_out_together() {
        let mut train = definitions((0..300).map(|at| format!("gloss {}", at % 100)));
        let dev = train.hold_out_by_text(31);
        assert_eq!([train.len(), dev.len()], [267, 33]);
        assert_eq!(train.exclude_texts_of(&dev), 0);

        let mut alike = definitions((0..9).map(|_| "one gloss".to_owned()));
        assert!(alike.hold_out_by_text(3).is_empty());
    }

    #[test]
    fn a_text_is_the_same_whatever_its_case_and_punctuation() {
        let mut train = definitions(["(of a cat) well-fed".to_owned(), "of a cat".to_owned()]);
        assert_eq!(train.exclude_texts_of(&definitions(["Of a cat well fed.".to_owned()])), 1);
        assert_eq!(train.texts(), ["ofacat"]);
    }
}
