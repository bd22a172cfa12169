//! Words and their ids.

use foldhash::HashMap;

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
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Vocab {
    words: Vec<String>,
    ids: HashMap<String, WordId>,
}

impl Vocab {
    /// The id of `word`, which is added if it is new.
    ///
    /// # Panics
    /// Past 2³² words.
    pub fn add(&mut self, word: &str) -> WordId {
        self.id(word).unwrap_or_else(|| {
            let id = WordId(self.words.len().try_into().expect("fewer than 2³² words"));
            self.words.push(word.to_owned());
            self.ids.insert(word.to_owned(), id);
            id
        })
    }

    /// The id of `word`, if it is known.
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.ids.get(word).copied()
    }

    /// The word of an id that this vocabulary gave out.
    pub fn word(&self, id: WordId) -> &str {
        &self.words[id.index()]
    }

    /// The word at a position below [`len`](Self::len).
    pub fn word_at(&self, index: usize) -> &str {
        &self.words[index]
    }

    /// All words, in the order of their ids.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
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
