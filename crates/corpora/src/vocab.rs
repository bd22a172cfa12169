//! Words and their ids.

use std::fmt;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A word's position in a [`Vocab`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordId(u32);

impl WordId {
    /// The position, from 0.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Distinct words, numbered in the order in which they were added.
#[derive(Clone, Default)]
pub struct Vocab {
    words: Words,
    ids: HashTable<WordId>,
    hasher: RandomState,
}

/// Words end to end. With a `String` for each, and another as its key, they would take several
/// times the memory.
#[derive(Clone, Default, PartialEq, Eq)]
struct Words {
    text: String,
    ends: Vec<usize>,
}

impl Words {
    #[inline]
    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }
}

impl Vocab {
    /// The id of `word`, which is added if it is new.
    ///
    /// # Panics
    /// Past 2³² words.
    pub fn add(&mut self, word: &str) -> WordId {
        self.id(word).unwrap_or_else(|| {
            let id = WordId(self.len().try_into().expect("fewer than 2³² words"));
            let Self { words, ids, hasher } = self;
            words.text.push_str(word);
            words.ends.push(words.text.len());
            ids.insert_unique(hasher.hash_one(word), id, |id| {
                hasher.hash_one(words.get(id.index()))
            });
            id
        })
    }

    /// The id of `word`, if it is known.
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.ids.find(self.hasher.hash_one(word), |&id| self.word(id) == word).copied()
    }

    /// The word of an id that this vocabulary gave out.
    pub fn word(&self, id: WordId) -> &str {
        self.words.get(id.index())
    }

    /// The word at a position below [`len`](Self::len).
    pub fn word_at(&self, index: usize) -> &str {
        self.words.get(index)
    }

    /// All words, in the order of their ids.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| self.words.get(index))
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.ends.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl PartialEq for Vocab {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Eq for Vocab {}

impl fmt::Debug for Vocab {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.words()).finish()
    }
}

impl<W: AsRef<str>> FromIterator<W> for Vocab {
    fn from_iter<I: IntoIterator<Item = W>>(words: I) -> Self {
        let mut vocab = Self::default();
        for word in words {
            vocab.add(word.as_ref());
        }
        vocab
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_word_keeps_its_first_id() {
        let mut vocab: Vocab = ["b", "a", "b"].into_iter().collect();
        assert_eq!(vocab.words().collect::<Vec<_>>(), ["b", "a"]);
        let id = vocab.add("a");
        assert_eq!((id.index(), vocab.word(id), vocab.id("c")), (1, "a", None));
    }
}
