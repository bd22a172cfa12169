//! Cutting text into word pieces, by the `tokenizers` crate.

use compsem_corpora::Vocab;
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::Error;

/// A cache that has grown to this many words starts again.
const MAX_CACHED_WORDS: usize = 500_000;
/// What WordPiece puts before the rest of a word, and what SentencePiece and byte-level BPE put
/// before its start.
const MARKS: [&str; 3] = ["##", "▁", "Ġ"];

/// A tokeniser that adds no markers and drops the unknown piece.
#[derive(Debug)]
pub(crate) struct Pieces {
    tokeniser: Tokenizer,
    /// The contents of its `tokenizer.json`.
    pub(crate) description: String,
    unknown: Option<u32>,
    /// Whether a word between spaces has the same pieces wherever it stands.
    cuts_at_spaces: bool,
}

/// The pieces of the words that one thread has met. Looking a word up is some hundred times as fast
/// as cutting it.
#[derive(Debug, Default)]
pub(crate) struct WordCache {
    words: Vocab,
    /// Where each word's pieces end.
    ends: Vec<usize>,
    pieces: Vec<u32>,
}

fn failure(error: impl ToString) -> Error {
    Error::Tokeniser(error.to_string())
}

impl Pieces {
    pub(crate) fn new(description: String) -> Result<Self, Error> {
        let json: Value = serde_json::from_str(&description).map_err(failure)?;
        let mut tokeniser: Tokenizer = description.parse().map_err(failure)?;
        tokeniser.with_padding(None).with_truncation(None).map_err(failure)?;
        let named =
            json["model"]["unk_token"].as_str().and_then(|name| tokeniser.token_to_id(name));
        let unknown = named.or(json["model"]["unk_id"].as_u64().map(|id| id as u32));
        let added = tokeniser.get_added_vocabulary().get_vocab();
        let cuts_at_spaces = json["pre_tokenizer"]["type"] == "BertPreTokenizer"
            && (json["normalizer"].is_null() || json["normalizer"]["type"] == "BertNormalizer")
            && added.keys().all(|token| !token.contains(char::is_whitespace));
        Ok(Self { tokeniser, description, unknown, cuts_at_spaces })
    }

    /// One more than the highest id.
    pub(crate) fn count(&self) -> usize {
        self.tokeniser.get_vocab(true).into_values().max().map_or(0, |id| id as usize + 1)
    }

    /// A piece as the tokeniser writes it, such as `##ing`.
    pub(crate) fn name(&self, piece: u32) -> String {
        self.tokeniser.id_to_token(piece).unwrap_or_default()
    }

    /// A piece as text, without the mark that says where in a word it stands.
    pub(crate) fn text(&self, piece: u32) -> String {
        let name = self.name(piece);
        let bare = MARKS.iter().find_map(|mark| name.strip_prefix(mark));
        bare.filter(|bare| !bare.is_empty()).unwrap_or(&name).to_owned()
    }

    pub(crate) fn is_known(&self, piece: u32) -> bool {
        Some(piece) != self.unknown
    }

    /// The pieces of `text`, with any unknown ones.
    pub(crate) fn cut_afresh(&self, text: &str) -> Result<Vec<u32>, Error> {
        Ok(self.tokeniser.encode_fast(text, false).map_err(failure)?.get_ids().to_vec())
    }

    /// Adds the known pieces of `text` to `pieces`.
    pub(crate) fn cut(
        &self,
        text: &str,
        cache: &mut WordCache,
        pieces: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let known = |text| {
            Ok::<_, Error>(self.cut_afresh(text)?.into_iter().filter(|&piece| self.is_known(piece)))
        };
        if !self.cuts_at_spaces {
            pieces.extend(known(text)?);
            return Ok(());
        }
        if cache.words.len() > MAX_CACHED_WORDS {
            *cache = WordCache::default();
        }
        for word in text.split(' ') {
            let index = match cache.words.id(word) {
                Some(id) => id.index(),
                None => {
                    cache.pieces.extend(known(word)?);
                    cache.ends.push(cache.pieces.len());
                    cache.words.add(word).index()
                }
            };
            let start = index.checked_sub(1).map_or(0, |before| cache.ends[before]);
            pieces.extend_from_slice(&cache.pieces[start..cache.ends[index]]);
        }
        Ok(())
    }
}
