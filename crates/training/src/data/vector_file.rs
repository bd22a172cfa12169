//! A file of word vectors, searched under a model's spellings.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use compsem_distilled::Distilled;
use compsem_embeddings::WordVectors;

use super::Spelling;
use super::spelling::NEGATION;
use crate::error::Error;

/// Word vectors for a run to start from or to aim at.
#[derive(Debug, Clone, Copy)]
pub enum VectorSource<'a> {
    /// A file in any format, or a distilled model. A run reads it once, and frees it before the first step.
    File(&'a Path),
    /// Vectors that are in memory already.
    Memory(&'a WordVectors),
}

impl<'a> VectorSource<'a> {
    pub(crate) fn open(self) -> Result<Cow<'a, WordVectors>, Error> {
        Ok(match self {
            Self::File(path) if Distilled::is_at(path) => {
                Cow::Owned(Distilled::load(path)?.word_vectors()?)
            }
            Self::File(path) => Cow::Owned(WordVectors::load(path)?),
            Self::Memory(vectors) => Cow::Borrowed(vectors),
        })
    }

    /// What a message calls the vectors.
    pub(crate) fn name(self) -> &'a Path {
        if let Self::File(path) = self { path } else { Path::new("the word vectors") }
    }
}

pub(crate) struct VectorFile<'a> {
    vectors: &'a WordVectors,
    spelling: Spelling,
    /// For each plain word that the file writes only in other ways, the first of those ways.
    respelt: HashMap<Cow<'a, str>, &'a str>,
}

impl<'a> VectorFile<'a> {
    pub(crate) fn new(vectors: &'a WordVectors, spelling: Spelling) -> Self {
        let vocab = vectors.vocab();
        let mut respelt = HashMap::new();
        for word in vocab.words() {
            let plain = spelling.plain(word);
            if plain != word && vocab.id(&plain).is_none() {
                respelt.entry(plain).or_insert(word);
            }
        }
        let mut file = Self { vectors, spelling, respelt };
        // Without `n't` or `not`, the commonest contraction carries the negation.
        if file.entry(NEGATION).is_none()
            && let Some(word) = vocab.words().find(|word| spelling.plain(word).ends_with(NEGATION))
        {
            file.respelt.insert(NEGATION.into(), word);
        }
        file
    }

    /// The file's word for a token of the data: as the model writes it, as the data does, or in
    /// any other spelling.
    pub(crate) fn entry(&self, token: &str) -> Option<&'a str> {
        let as_written = self.listed(&self.spelling.word(token)).or_else(|| self.listed(token));
        as_written.or_else(|| {
            self.spelling.alternatives(token).iter().find_map(|plain| self.plain_entry(plain))
        })
    }

    /// The file's first `count` words as the model spells them, with their vectors. A word may come
    /// more than once, and then has the same vector each time.
    pub(crate) fn first_words(
        &self,
        count: usize,
    ) -> impl Iterator<Item = (Cow<'a, str>, Cow<'a, [f32]>)> {
        let words = self.vectors.vocab().words().take(count).map(|word| self.spelling.plain(word));
        words.chain([NEGATION.into()]).filter_map(|plain| {
            let vector = self.vectors.get(self.plain_entry(&plain)?)?;
            Some((plain, vector))
        })
    }

    fn plain_entry(&self, plain: &str) -> Option<&'a str> {
        self.listed(plain).or_else(|| self.respelt.get(plain).copied())
    }

    fn listed(&self, word: &str) -> Option<&'a str> {
        let vocab = self.vectors.vocab();
        vocab.id(word).map(|id| vocab.word(id))
    }
}
