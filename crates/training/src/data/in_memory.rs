//! Making a [`Dataset`] from values in memory.

use std::path::Path;

use compsem_corpora::synthetic::ListOpsItem;
use compsem_corpora::{Labelled, NliPair, Sentence, Targets};

use super::dataset::nli_labels;
use super::{Dataset, Labels, ReadOptions};
use crate::config::Parses;
use crate::error::Error;

/// The text of one example: a string or a [`Sentence`], or an array of two for a pair.
pub trait ExampleText {
    /// The example's sentences. Strings are cut by the default tokeniser.
    fn into_sentences(self) -> Vec<Sentence>;
}

impl ExampleText for Sentence {
    fn into_sentences(self) -> Vec<Sentence> {
        vec![self]
    }
}

impl<T: AsRef<str> + ?Sized> ExampleText for &T {
    fn into_sentences(self) -> Vec<Sentence> {
        vec![Sentence::from_text(self.as_ref())]
    }
}

impl ExampleText for String {
    fn into_sentences(self) -> Vec<Sentence> {
        self.as_str().into_sentences()
    }
}

impl<T: ExampleText> ExampleText for [T; 2] {
    fn into_sentences(self) -> Vec<Sentence> {
        self.into_iter().flat_map(T::into_sentences).collect()
    }
}

impl ExampleText for Vec<Sentence> {
    fn into_sentences(self) -> Vec<Sentence> {
        self
    }
}

fn any_length() -> ReadOptions {
    ReadOptions { max_tokens: usize::MAX, parses: Parses::Optional, ..ReadOptions::default() }
}

impl Dataset {
    /// What errors call the file of examples that came from memory.
    pub const IN_MEMORY: &str = "examples";

    /// Takes sentences or pairs of any length, each with its label. An empty sentence or label is
    /// refused by its place among the examples.
    pub fn from_labelled(
        examples: impl IntoIterator<Item = (impl ExampleText, impl ToString)>,
    ) -> Result<Self, Error> {
        Self::from_examples(examples, Targets::Labels, &any_length())
    }

    /// Takes sentences or pairs of any length, each with a number to predict.
    pub fn from_scored(
        examples: impl IntoIterator<Item = (impl ExampleText, f32)>,
    ) -> Result<Self, Error> {
        Self::from_examples(examples, Targets::Scores, &any_length())
    }

    /// Puts the examples through the same checks as a file's rows.
    pub fn from_examples(
        examples: impl IntoIterator<Item = (impl ExampleText, impl ToString)>,
        targets: Targets,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let mut dataset = Self::empty(Labels::default(), 1);
        dataset.has_scores = targets == Targets::Scores;
        for (line, (text, label)) in (1..).zip(examples) {
            let example =
                Labelled { sentences: text.into_sentences(), label: label.to_string(), line };
            dataset.admit(example, Path::new(Self::IN_MEMORY), targets, options)?;
        }
        if !dataset.has_scores {
            dataset.order_labels();
        }
        Ok(dataset)
    }

    /// Takes inference pairs of any length, with any trees that they have.
    pub fn from_nli(pairs: impl IntoIterator<Item = NliPair>) -> Self {
        let mut dataset = Self::empty(nli_labels(), 2);
        for pair in pairs {
            dataset.push([pair.premise, pair.hypothesis]).label = pair.label as usize;
        }
        dataset
    }

    /// Takes ListOps expressions of any length. Only an encoder that needs parses sees their trees.
    pub fn from_listops(items: impl IntoIterator<Item = ListOpsItem>) -> Self {
        let mut dataset = Self::empty((0..10).map(|digit| digit.to_string()).collect(), 1);
        for item in items {
            dataset.push([item.expression]).label = item.answer.into();
        }
        dataset
    }

    /// Groups sentences into examples of `per_example` each, whose label means nothing.
    pub(crate) fn unlabelled(sentences: &[Sentence], per_example: usize) -> Self {
        let mut dataset = Self::empty(Labels::default(), per_example);
        sentences.chunks(per_example).for_each(|example| _ = dataset.push(example.to_vec()));
        dataset
    }
}
