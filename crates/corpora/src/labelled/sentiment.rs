//! The Sentiment Treebank (Socher et al. 2013): trees whose every node is rated from 0 to 4.

use std::collections::HashSet;

use compsem_files::{Error, Lines, excerpt, find_in_first_lines};

use super::{Labelled, LabelledOptions, Source};
use crate::tree::{Brackets, Constituent};
use crate::{Sentence, TreeError, TreeReader};

const FINE: [&str; 5] = ["very negative", "negative", "neutral", "positive", "very positive"];
const BINARY: [Option<&str>; 5] =
    [Some(FINE[1]), Some(FINE[1]), None, Some(FINE[3]), Some(FINE[3])];
/// The phrases of a tree can take memory quadratic in its length.
const MAX_TOKENS_FOR_PHRASES: usize = 1000;

pub(super) struct Sentiment {
    trees: TreeReader,
    options: LabelledOptions,
    /// The examples of the latest tree that are yet to be returned.
    pending: Vec<Labelled>,
    seen_phrases: HashSet<Vec<String>>,
    unlabelled: usize,
}

/// Whether a line opens a tree whose root has a rating.
pub(crate) fn is_rated_tree(line: &str) -> bool {
    matches!(line.trim_ascii_start().as_bytes(), [b'(', b'0'..=b'9', ..])
}

impl Sentiment {
    pub(super) fn new(mut lines: Lines, options: &LabelledOptions) -> Result<Self, Error> {
        if find_in_first_lines(&mut lines, |_, line| Some(is_rated_tree(line))) != Some(true) {
            let problem = "this is a treebank, and its sentences have no labels";
            return Err(Error::file(lines.path(), problem));
        }
        let trees = TreeReader::new(lines);
        let options = options.clone();
        Ok(Self {
            trees,
            options,
            pending: Vec::new(),
            seen_phrases: HashSet::new(),
            unlabelled: 0,
        })
    }

    /// Queues the examples of one tree.
    fn queue(&mut self, text: &str) -> Result<(), Error> {
        let line = self.trees.line();
        let refuse = |error| self.trees.refuse(text, error);
        let Brackets { tokens, constituents } = Brackets::read(text).map_err(refuse)?;
        if constituents.last().is_none_or(|root| root.span.len() != tokens.len()) {
            return Err(refuse(TreeError::NoRoot));
        }
        if self.options.phrases && tokens.len() > MAX_TOKENS_FOR_PHRASES {
            let problem = format!("phrases come from at most {MAX_TOKENS_FOR_PHRASES} tokens");
            return Err(self.trees.lines.error_at(line, problem));
        }
        for (at, Constituent { label, span }) in constituents.iter().enumerate() {
            let Some(rating) = label.parse().ok().filter(|&rating: &usize| rating < FINE.len())
            else {
                let problem = format!("a rating is `{}`, not from 0 to 4", excerpt(label));
                return Err(self.trees.lines.error_at(line, problem));
            };
            let words = &tokens[span.clone()];
            let is_root = at + 1 == constituents.len();
            if !(is_root || self.options.phrases && self.seen_phrases.insert(words.to_vec())) {
                continue;
            }
            let label =
                if self.options.binary_sentiment { BINARY[rating] } else { Some(FINE[rating]) };
            let Some(label) = label else {
                self.unlabelled += 1;
                continue;
            };
            let inner = constituents[..=at].iter().rev().map(|inner| &inner.span);
            let inner = inner.take_while(|inner| inner.start >= span.start);
            let spans = inner.map(|inner| inner.start - span.start..inner.end - span.start);
            let sentence = Sentence::with_spans(words.to_vec(), spans).map_err(refuse)?;
            self.pending.push(Labelled::single(sentence, label, line));
        }
        Ok(())
    }
}

impl Source for Sentiment {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        while self.pending.is_empty()
            && let Some(text) = self.trees.read_text()?
        {
            self.queue(&text)?;
        }
        Ok(self.pending.pop())
    }

    fn labels(&self) -> Vec<String> {
        let labels = if self.options.binary_sentiment { &[FINE[1], FINE[3]][..] } else { &FINE };
        labels.iter().map(|&label| label.to_owned()).collect()
    }

    fn unlabelled(&self) -> usize {
        self.unlabelled
    }
}
