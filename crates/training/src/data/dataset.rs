//! Labelled examples, held as word ids.

use std::borrow::Cow;
use std::collections::BTreeMap;

use compsem_corpora::{
    Columns, Dependencies, NliLabel, Sentence, Tokeniser, Tree, Vocab, WordId, as_written,
    sentence_spans,
};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{GoldAnswer, Labels, Omissions, TreeSource};
use crate::config::ClassWeights;

const DOCUMENT_TOKENS: usize = 50;

#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub(crate) words: Vec<WordId>,
    /// The text that the tokens were cut from, unless it came as tokens.
    raw: Option<Box<str>>,
    pub(crate) tree: Option<Tree>,
    pub(crate) dependencies: Option<Dependencies>,
    /// The tokens at which a sentence starts, after the first.
    pub(super) breaks: Vec<usize>,
    /// Whether the text is too long to compose whole, so that any model cuts it into sentences.
    pub(crate) is_long: bool,
}

impl Text {
    /// The text as people wrote it, for a model that cuts it in its own way.
    pub(crate) fn as_written(&self, tokens: &Vocab) -> Cow<'_, str> {
        let tokens = || Vec::from_iter(self.words.iter().map(|&word| tokens.word(word)));
        self.raw.as_deref().map_or_else(|| as_written(&tokens()).0.into(), Cow::from)
    }

    /// The text's sentences if it is cut, as a long one always is, and otherwise the whole of it.
    pub(crate) fn parts(&self, is_cut: bool) -> impl Iterator<Item = &[WordId]> {
        let breaks = if is_cut || self.is_long { &self.breaks[..] } else { &[] };
        let starts = [0].into_iter().chain(breaks.iter().copied());
        let ends = breaks.iter().copied().chain([self.words.len()]);
        starts.zip(ends).map(|(start, end)| &self.words[start..end])
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Example {
    pub(crate) sentences: Vec<Text>,
    pub(crate) label: usize,
    pub(crate) score: f32,
    pub(crate) answer: Option<Box<GoldAnswer>>,
    /// The example's line in its file, or else its place among the examples, from 1.
    pub(crate) line: usize,
}

impl Example {
    /// The example's tokens, as indices into its data set's words.
    pub(crate) fn words(&self) -> impl Iterator<Item = usize> {
        self.sentences.iter().flat_map(|text| &text.words).map(|word| word.index())
    }
}

/// What the texts of an example are to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExampleKind {
    /// A sentence or a pair, with whatever label or score it has.
    Labelled,
    /// A run of consecutive sentences.
    Passage,
    /// A sentence, and what a decoder is to write from it.
    Translation,
    /// A question and its paragraphs. The label is the question's type.
    Question,
}

/// Examples of one task: each is one sentence or a pair, with a label or a score.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The distinct tokens as they were written. A model maps them to its own words.
    pub(crate) words: Vocab,
    pub(crate) examples: Vec<Example>,
    /// The distinct labels. A data set of scores has none.
    pub(crate) labels: Labels,
    pub(crate) has_scores: bool,
    pub(crate) kind: ExampleKind,
    /// Whether the trees are all that there is to learn.
    pub(crate) is_treebank: bool,
    pub(crate) tree_source: Option<TreeSource>,
    pub(crate) sentences_per_example: usize,
    /// The column names that the user gave for this data set.
    pub(crate) columns: Columns,
    pub(super) tokeniser: Tokeniser,
    pub(super) omissions: Omissions,
    pub(super) is_sentiment_treebank: bool,
}

pub(super) fn nli_labels() -> Labels {
    NliLabel::ALL.map(NliLabel::name).into_iter().collect()
}

impl Dataset {
    pub(super) fn empty(labels: Labels, sentences_per_example: usize) -> Self {
        Self {
            words: Vocab::default(),
            examples: Vec::new(),
            labels,
            has_scores: false,
            kind: ExampleKind::Labelled,
            is_treebank: false,
            tree_source: None,
            columns: Columns::default(),
            sentences_per_example,
            tokeniser: Tokeniser::Current,
            omissions: Omissions::default(),
            is_sentiment_treebank: false,
        }
    }

    pub(super) fn push(&mut self, sentences: impl IntoIterator<Item = Sentence>) -> &mut Example {
        let text = |sentence: Sentence| Text {
            words: sentence.tokens.iter().map(|word| self.words.add(word)).collect(),
            raw: sentence.text().map(Box::from),
            breaks: sentence_spans(&sentence.tokens)
                .iter()
                .skip(1)
                .map(|span| span.start)
                .collect(),
            tree: sentence.tree,
            dependencies: sentence.dependencies,
            is_long: false,
        };
        let sentences = sentences.into_iter().map(text).collect();
        let line = self.len() + 1;
        self.examples.push_mut(Example { sentences, line, ..Example::default() })
    }

    /// What an example is: `pairs`, `sentences`, `passages` or `questions`.
    pub fn unit(&self) -> &'static str {
        match self.sentences_per_example {
            _ if self.kind == ExampleKind::Passage => "passages",
            _ if self.kind == ExampleKind::Translation => "pairs",
            _ if self.kind == ExampleKind::Question => "questions",
            1 => "sentences",
            _ => "pairs",
        }
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.examples.len()
    }

    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.examples.is_empty()
    }

    /// How the raw text was cut into tokens.
    pub fn tokeniser(&self) -> Tokeniser {
        self.tokeniser
    }

    /// Whether the data was read from the Sentiment Treebank, which alone has phrases and a binary form.
    pub fn is_sentiment_treebank(&self) -> bool {
        self.is_sentiment_treebank
    }

    /// What reading left out or changed.
    pub fn omissions(&self) -> Omissions {
        self.omissions
    }

    /// Whether the texts are documents: on average, two sentences or more and over 50 tokens.
    pub fn has_documents(&self) -> bool {
        let texts = || self.examples.iter().flat_map(|example| &example.sentences);
        let breaks: usize = texts().map(|text| text.breaks.len()).sum();
        let tokens: usize = texts().map(|text| text.words.len()).sum();
        breaks >= self.sentences() && tokens > DOCUMENT_TOKENS * self.sentences()
    }

    /// Whether one label has [`ClassWeights::UNBALANCED`] times the examples of another.
    pub fn is_unbalanced(&self) -> bool {
        let counts = self.label_counts();
        let commonest = counts.iter().copied().max().unwrap_or(0);
        counts.iter().any(|&count| count > 0 && count * ClassWeights::UNBALANCED <= commonest)
    }

    /// The number of examples of each label.
    pub(crate) fn label_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.labels.names().len().max(1)];
        self.examples.iter().for_each(|example| counts[example.label] += 1);
        counts
    }

    /// The accuracy of always giving the commonest label.
    pub fn majority_share(&self) -> f64 {
        self.label_counts().into_iter().max().unwrap_or(0) as f64 / self.len().max(1) as f64
    }

    /// For each example, whether it has the commonest label or, for a question, the commonest answer.
    pub fn majority_hits(&self) -> Vec<bool> {
        let key = |example: &Example| match &example.answer {
            Some(answer) => answer.text.clone(),
            None => example.label.to_string(),
        };
        let mut counts = BTreeMap::<String, usize>::new();
        self.examples.iter().for_each(|example| *counts.entry(key(example)).or_default() += 1);
        let commonest = counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default().0;
        self.examples.iter().map(|example| key(example) == commonest).collect()
    }

    /// A hash of the tokens and labels, whatever file format they came in.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for example in &self.examples {
            match self.labels.names().get(example.label) {
                Some(label) => hash.update(label),
                None => hash.update(example.score.to_le_bytes()),
            }
            example.answer.iter().for_each(|answer| hash.update(json!(answer).to_string()));
            // Neither separator occurs in UTF-8.
            for sentence in &example.sentences {
                for &word in &sentence.words {
                    hash.update([0xfe]);
                    hash.update(self.words.word(word));
                }
                hash.update([0xff]);
            }
        }
        hex::encode(hash.finalize())
    }

    /// A hash of the parses that were kept.
    pub fn parse_fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        let texts = self.examples.iter().flat_map(|example| &example.sentences);
        for Text { tree, dependencies, .. } in texts {
            let bounds = tree.iter().flat_map(Tree::spans).flat_map(|span| [span.start, span.end]);
            let heads = dependencies.iter().flat_map(Dependencies::heads);
            let heads = heads.map(|head| head.map_or(0, |head| head + 1));
            bounds.chain(heads).for_each(|number| hash.update((number as u32).to_le_bytes()));
        }
        hex::encode(hash.finalize())
    }
}
