//! Running text as examples.

use std::cmp::Reverse;
use std::mem;
use std::ops::ControlFlow;
use std::path::Path;

use compsem_corpora::{CorpusOptions, Sentence, Vocab, read_sentences};
use compsem_files::Error as FileError;
use compsem_sentence_encoders::Pretext;

use super::{Dataset, Example, ExampleKind, Labels, ReadOptions, Spelling, TooLong};
use crate::error::Error;

/// The number of sentences in a passage. Seven of every eight links between neighbours lie within one.
const PASSAGE: usize = 8;

impl Dataset {
    /// Reads a corpus, as single sentences or as passages if the pretext uses neighbours. The limit
    /// counts sentences. One that is too long is left out and ends its passage, unless it is to be
    /// truncated. Passages run on across lines and documents.
    ///
    /// For [`Pretext::Seq2seq`], the file has pairs: two columns, or lines with one tab.
    pub fn read_text(path: &Path, pretext: Pretext, options: &ReadOptions) -> Result<Self, Error> {
        options.check()?;
        if pretext == Pretext::Seq2seq {
            return Self::read_translations(path, options);
        }
        let kind =
            if pretext.uses_neighbours() { ExampleKind::Passage } else { ExampleKind::Labelled };
        let mut text = Self { kind, ..Self::empty(Labels::default(), 1) };
        let mut passage = Vec::new();
        let mut left = options.limit.unwrap_or(usize::MAX);
        text.tokeniser = options.tokeniser;
        let corpus = CorpusOptions {
            format: options.input,
            columns: options.columns.clone(),
            tokeniser: options.tokeniser,
            ..CorpusOptions::default()
        };
        read_sentences(path, &corpus, options.max_tokens, |sentence, is_cut| {
            let is_kept = !is_cut || options.too_long == TooLong::Truncate;
            text.omissions.skipped += usize::from(!is_kept);
            text.omissions.truncated += usize::from(is_kept && is_cut);
            passage.extend(is_kept.then_some(sentence));
            if !is_kept || passage.len() == text.passage_size() {
                text.add_passage(mem::take(&mut passage));
            }
            left -= usize::from(is_kept);
            if left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        text.add_passage(passage);
        let kept = text.sentences();
        let skipped = text.omissions.skipped;
        let summary =
            format!("{kept} sentences; {skipped} left out as too long or without a neighbour");
        if text.is_empty() {
            return Err(FileError::file(path, format!("nothing to use: {summary}")).into());
        }
        tracing::info!("{}: {summary}", path.display());
        Ok(text)
    }

    /// The number of sentences in all the examples.
    pub fn sentences(&self) -> usize {
        self.examples.iter().map(|example| example.sentences.len()).sum()
    }

    /// The most consecutive sentences in an example.
    pub(crate) fn passage_size(&self) -> usize {
        match self.kind {
            ExampleKind::Passage => PASSAGE,
            ExampleKind::Translation => 2,
            ExampleKind::Labelled | ExampleKind::Question => 1,
        }
    }

    fn add_passage(&mut self, sentences: Vec<Sentence>) {
        if sentences.len() > usize::from(self.kind == ExampleKind::Passage) {
            self.push(sentences);
        } else {
            self.omissions.skipped += sentences.len();
        }
    }

    /// A set with no examples, whose words are those of `sets` in `spelling`, the commonest first.
    /// A word needs to occur `fewest` times.
    pub(crate) fn words_by_count(spelling: Spelling, sets: &[&Self], fewest: usize) -> Self {
        let mut words = Vocab::default();
        let mut counts = Vec::new();
        for set in sets {
            let rows: Vec<_> =
                set.words.words().map(|word| words.add(&spelling.word(word)).index()).collect();
            counts.resize(words.len(), 0_usize);
            for word in set.examples.iter().flat_map(Example::words) {
                counts[rows[word]] += 1;
            }
        }
        let mut order: Vec<usize> =
            (0..words.len()).filter(|&word| counts[word] >= fewest).collect();
        order.sort_by_key(|&word| Reverse(counts[word]));
        let words = order.into_iter().map(|word| words.word_at(word)).collect();
        Self { words, ..Self::empty(Labels::default(), 1) }
    }
}
