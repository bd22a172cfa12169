//! Reading files of trees in step, so that a mismatch can name both lines and no tree is kept.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use compsem_corpora::{Sentence, Tree, is_same_token};
use compsem_files::excerpt;

use crate::input::{InputFlags, Source};

/// One file's tree for one sentence.
#[derive(Clone, Default)]
pub(super) struct Trees {
    /// The tree over all the tokens, unless the file has no punctuation.
    pub(super) over_tokens: Option<Tree>,
    /// The tree over the words, if there are any.
    pub(super) over_words: Option<Tree>,
    /// The labelled phrases over the words, if the file is a treebank.
    pub(super) labelled: Option<Sentence>,
}

/// One sentence.
pub(super) struct Entry {
    /// The words that follow punctuation.
    pub(super) breaks: Vec<usize>,
    /// The trees of each file.
    pub(super) row: Vec<Trees>,
}

pub(super) struct Aligned {
    sources: Vec<Source>,
    /// Each file's next sentence.
    waiting: Vec<Option<Sentence>>,
    /// The file whose tokens the others must have, with or without its punctuation.
    reference: usize,
    pub(super) has_treebank: bool,
    pub(super) ignores_words: bool,
    pub(super) max_words: usize,
    /// How many sentences have been read, and how many of them were within the limit.
    read: usize,
    pub(super) sentences: usize,
}

impl Aligned {
    /// The reference is the first file if `has_gold`, and otherwise the first treebank or first file.
    pub(super) fn open(paths: &[&Path], reading: &InputFlags, has_gold: bool) -> Result<Self> {
        let streams = paths.iter().filter(|&&path| path == "-").count();
        ensure!(streams < 2, "only one file can be standard input");
        let sources = paths.iter().map(|path| Source::of_trees(path, reading));
        let mut sources = sources.collect::<Result<Vec<_>>>()?;
        let waiting = sources.iter_mut().map(Source::next_parsed).collect::<Result<Vec<_>, _>>()?;
        ensure!(waiting.iter().any(Option::is_some), "{} has no trees", paths[0].display());
        let treebank =
            waiting.iter().position(|first| first.as_ref().is_some_and(Sentence::has_penn_tags));
        Ok(Self {
            sources,
            waiting,
            reference: treebank.filter(|_| !has_gold).unwrap_or(0),
            has_treebank: treebank.is_some(),
            ignores_words: false,
            max_words: usize::MAX,
            read: 0,
            sentences: 0,
        })
    }

    /// Whether the file at this place is the treebank.
    pub(super) fn is_gold(&self, file: usize) -> bool {
        self.has_treebank && file == self.reference
    }

    /// The next sentence that is within the limit.
    pub(super) fn next(&mut self) -> Result<Option<Entry>> {
        while let Some(reference) = self.waiting[self.reference].clone() {
            let are_words = reference.are_words();
            let words = reference.keeping(&are_words);
            let matched = (0..self.sources.len())
                .map(|file| self.trees_in(file, &reference, &words, &are_words));
            let matched = matched.collect::<Result<Vec<_>>>()?;
            for (file, _) in matched.iter().enumerate().filter(|(_, trees)| trees.is_some()) {
                self.waiting[file] = self.sources[file].next_parsed()?;
            }
            self.read += 1;
            if words.tokens.len() <= self.max_words {
                self.sentences += 1;
                let row = matched.into_iter().map(Option::unwrap_or_default).collect();
                return Ok(Some(Entry { breaks: reference.punctuation_breaks(), row }));
            }
        }
        if let Some(longer) = self.waiting.iter().position(Option::is_some) {
            bail!(self.ends_early(self.reference, longer));
        }
        ensure!(self.sentences > 0, "no sentence is within --max-words");
        Ok(None)
    }

    /// A file's trees for the `reference`, or `None` if it has left out a sentence of under two words.
    fn trees_in(
        &self,
        file: usize,
        reference: &Sentence,
        words: &Sentence,
        are_words: &[bool],
    ) -> Result<Option<Trees>> {
        let may_be_left_out = words.tokens.len() < 2;
        let Some(own) = &self.waiting[file] else {
            ensure!(may_be_left_out, self.ends_early(file, self.reference));
            return Ok(None);
        };
        let has_punctuation =
            own.tokens.len() != words.tokens.len() || words.tokens.len() == are_words.len();
        let expected = if has_punctuation { reference } else { words };
        if let Some(reason) = self.difference(&expected.tokens, &own.tokens) {
            let [first, second] = [file.min(self.reference), file.max(self.reference)]
                .map(|at| self.sources[at].place());
            ensure!(may_be_left_out, "{first} and {second} are different sentences: {reason}");
            return Ok(None);
        }
        let own_words = if has_punctuation { own.keeping(are_words) } else { own.clone() };
        Ok(Some(Trees {
            over_tokens: own.tree.clone().filter(|_| has_punctuation),
            over_words: own_words.tree.clone(),
            labelled: own.has_penn_tags().then_some(own_words),
        }))
    }

    fn ends_early(&self, shorter: usize, longer: usize) -> String {
        let file = self.sources[shorter].path().display();
        let place = self.sources[longer].place();
        format!("{file} ends after {} trees, and there is another at {place}", self.read)
    }

    fn difference(&self, first: &[String], second: &[String]) -> Option<String> {
        if first.len() != second.len() {
            return Some(format!("they have {} and {} tokens", first.len(), second.len()));
        }
        let differs = |(a, b): &(&String, &String)| !self.ignores_words && !is_same_token(a, b);
        let (a, b) = first.iter().zip(second).find(differs)?;
        let (a, b) = (excerpt(a), excerpt(b));
        Some(format!("one has `{a}` where the other has `{b}` (--ignore-words allows this)"))
    }
}
