//! Dictionary definitions, each labelled with the word that it defines (§7.2.2).

use compsem_files::{Error, Lines};

use super::{Labelled, Source};
use crate::{Sentence, SynsetReader, Tokeniser};

fn definition(word: &str, text: &str, line: usize, tokeniser: Tokeniser) -> Labelled {
    Labelled::single(Sentence::cut(text, tokeniser), &word.to_lowercase(), line)
}

/// Hill et al.'s files: on each line a word, a space and its definition.
pub(super) struct Hill {
    pub(super) lines: Lines,
    pub(super) tokeniser: Tokeniser,
}

impl Source for Hill {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        Ok(self.lines.advance()?.then(|| {
            let line = self.lines.text().trim();
            let (word, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            definition(word, text, self.lines.number(), self.tokeniser)
        }))
    }
}

/// Each word of a synset, with its gloss.
pub(super) struct WordNet {
    synsets: SynsetReader,
    pending: Vec<Labelled>,
    tokeniser: Tokeniser,
}

impl WordNet {
    pub(super) fn new(synsets: SynsetReader, tokeniser: Tokeniser) -> Self {
        Self { synsets, pending: Vec::new(), tokeniser }
    }
}

impl Source for WordNet {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        while self.pending.is_empty()
            && let Some(synset) = self.synsets.next().transpose()?
        {
            let line = self.synsets.line();
            let example =
                |word: &String| definition(word, &synset.definition, line, self.tokeniser);
            self.pending = synset.words.iter().map(example).collect();
        }
        Ok(self.pending.pop())
    }
}
