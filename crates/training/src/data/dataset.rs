//! Labelled examples, held as word ids.

use compsem_corpora::{
    Columns, Dependencies, NliLabel, Sentence, Tokeniser, Tree, Vocab, WordId, sentence_spans,
};
use sha2::{Digest, Sha256};

use super::{Labels, Omissions, TreeSource};
use crate::config::ClassWeights;

const DOCUMENT_TOKENS: usize = 50;

#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub(crate) words: Vec<WordId>,
    pub(crate) tree: Option<Tree>,
    pub(crate) dependencies: Option<Dependencies>,
    /// The tokens at which a sentence starts, after the first.
    pub(super) breaks: Vec<usize>,
    /// Whether the text is too long to compose whole, so that any model cuts it into sentences.
    pub(crate) is_long: bool,
}

impl Text {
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
    /// The example's line in its file, or else its place among the examples, from 1.
    pub(crate) line: usize,
}

impl Example {
    /// The example's tokens, as indices into its data set's words.
    pub(crate) fn words(&self) -> impl Iterator<Item = usize> {
        self.sentences.iter().flat_map(|text| &text.words).map(|word| word.index())
    }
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
    /// Whether an example is a run of consecutive sentences.
    pub(crate) has_passages: bool,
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
            has_passages: false,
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
        let text = |Sentence { tokens, tree, dependencies, .. }| Text {
            words: tokens.iter().map(|word| self.words.add(word)).collect(),
            tree,
            dependencies,
            breaks: sentence_spans(&tokens).iter().skip(1).map(|span| span.start).collect(),
            is_long: false,
        };
        let sentences = sentences.into_iter().map(text).collect();
        let line = self.len() + 1;
        self.examples.push_mut(Example { sentences, line, ..Example::default() })
    }

    /// What an example is: `pairs`, `sentences` or `passages`.
    pub fn unit(&self) -> &'static str {
        match self.sentences_per_example {
            _ if self.has_passages => "passages",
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

    /// A hash of the tokens and labels, whatever file format they came in.
    pub fn fingerprint(&self) -> String {
        let mut hash = Sha256::new();
        for example in &self.examples {
            match self.labels.names().get(example.label) {
                Some(label) => hash.update(label),
                None => hash.update(example.score.to_le_bytes()),
            }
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
