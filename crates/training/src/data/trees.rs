//! Trees as the data of a run: a treebank to imitate, or the trees that some parser gives.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use compsem_corpora::{LabelledOptions, LabelledReader, Sentence, Tree, WordId};
use compsem_files::Error as FileError;
use serde::{Deserialize, Serialize};

use super::{Dataset, Labels, ReadOptions, TooLong};
use crate::error::Error;

/// How many sentences a parser is given at once.
const PARSED_AT_ONCE: usize = 4096;

/// The parser that gave a data set its trees. A model keeps this, since new text needs the same one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeSource {
    /// The parser's file or folder.
    pub path: PathBuf,
    /// The checksum of its weights.
    pub sha256: String,
}

impl Dataset {
    /// Reads a treebank, or the parses of a table, for a model that learns only to parse.
    pub fn read_trees(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        options.check()?;
        let choices = LabelledOptions {
            input: options.input,
            columns: options.columns.clone(),
            text_only: true,
            expects_trees: true,
            ..LabelledOptions::default()
        };
        let mut dataset = Self { is_treebank: true, ..Self::empty(Labels::default(), 1) };
        // A sentence with a tree cannot be cut.
        let mut options = options.clone();
        if options.too_long == TooLong::Split {
            options.too_long = TooLong::Refuse;
        }
        for row in LabelledReader::open(path, &choices)?.take(options.limit.unwrap_or(usize::MAX)) {
            let row = row?;
            for mut sentence in row.sentences {
                let line = row.line;
                if sentence.tree.is_none() {
                    return Err(FileError::line(
                        path,
                        line,
                        "this sentence has no constituency tree",
                    )
                    .into());
                }
                if dataset.admit_length(sentence.tokens.len(), path, line, &options)? {
                    sentence.truncate(options.max_tokens);
                    dataset.push([sentence]).line = line;
                }
            }
        }
        if dataset.is_empty() {
            return Err(
                FileError::file(path, "nothing to use: it has no tree within the limit").into()
            );
        }
        tracing::info!("{}: {}", path.display(), dataset.summary());
        Ok(dataset)
    }

    /// Replaces every parse with the tree that `parse` gives. It sees each distinct sentence once.
    ///
    /// # Panics
    /// If `parse` does not give a tree for each sentence.
    pub fn set_trees<E>(
        &mut self,
        source: Option<TreeSource>,
        parse: impl Fn(&[Sentence]) -> Result<Vec<Tree>, E>,
    ) -> Result<(), E> {
        let mut distinct: Vec<&[WordId]> = Vec::new();
        let mut known = HashMap::new();
        let mut places = Vec::new();
        for text in self.examples.iter().flat_map(|example| &example.sentences) {
            places.push(*known.entry(&text.words).or_insert_with(|| {
                distinct.push(&text.words);
                distinct.len() - 1
            }));
        }
        let token = |&word: &WordId| self.words.word(word).to_owned();
        let sentence = |words: &&[WordId]| Sentence::from_tokens(words.iter().map(token).collect());
        let mut trees = Vec::new();
        for chunk in distinct.chunks(PARSED_AT_ONCE) {
            trees.extend(parse(&Vec::from_iter(chunk.iter().map(sentence)))?);
        }
        for (text, place) in
            self.examples.iter_mut().flat_map(|example| &mut example.sentences).zip(places)
        {
            text.tree = Some(trees[place].clone());
            text.dependencies = None;
        }
        self.tree_source = source;
        Ok(())
    }
}
