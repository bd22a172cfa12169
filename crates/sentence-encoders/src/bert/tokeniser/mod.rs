//! Cutting a text into a model's word pieces, by the `tokenizers` crate.

mod files;
mod saved;

use std::ops::Range;

use compsem_files::excerpt;
use serde::{Deserialize, Serialize};
use tokenizers::{EncodeInput, Encoding, PostProcessor, Tokenizer};

use super::Error;
use super::config::Config;
use super::folder::Folder;
use files::TokeniserFiles;

/// A text or a pair as BERT reads it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pieces {
    pub(super) ids: Vec<usize>,
    pub(super) segments: Vec<usize>,
    names: Vec<String>,
    boundary: Option<usize>,
}

impl Pieces {
    /// Each piece's number.
    pub fn ids(&self) -> &[usize] {
        &self.ids
    }

    /// For each piece, its row among the model's segment embeddings.
    pub fn segments(&self) -> &[usize] {
        &self.segments
    }

    /// Each piece's text. In WordPiece, a piece that continues a word starts with `##`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The place of the first piece of a pair's second text.
    pub fn boundary(&self) -> Option<usize> {
        self.boundary
    }
}

/// A stretch of a text.
pub(super) struct Window {
    pub(super) pieces: Pieces,
    /// The bytes of the text that each piece stands for. A marker stands for none.
    pub(super) bytes: Vec<Range<usize>>,
}

fn cannot_cut(error: tokenizers::Error) -> Error {
    Error::Setting(format!("the model's tokeniser cannot cut this text: {error}"))
}

/// What `sentence-transformers` adds to a tokeniser's own settings.
pub(super) struct TextSettings {
    /// The most pieces, in place of the tokeniser's own limit.
    pub(super) limit: Option<usize>,
    pub(super) lower_case: bool,
    /// The text that is put before every text.
    pub(super) prompt: String,
}

/// What to do with a text that has more pieces than the model takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Excess {
    Refuse,
    Drop,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tokeniser {
    inner: Tokenizer,
    prompt: String,
    /// The most pieces, counting markers such as `[CLS]`.
    limit: usize,
    /// Whether a long text loses its start, and not its end.
    truncates_start: bool,
    /// Whether the model is told which text of a pair each piece is from.
    uses_segments: bool,
    /// How many pieces, and how many segments, the model has vectors for.
    piece_rows: usize,
    segment_rows: usize,
}

impl Tokeniser {
    pub(super) fn read(
        folder: &mut Folder,
        within: &str,
        config: &Config,
        text: TextSettings,
    ) -> Result<Self, Error> {
        let files = TokeniserFiles::read(folder, within)?;
        let inner = files.build(text.lower_case, config.vocab_size)?;
        let settings = &files.settings;
        // `transformers` writes 1e30 where there is no limit, and the cast saturates.
        let own_limit = settings.get::<f64>("model_max_length")?.or(settings.get("max_len")?);
        let stated = text.limit.or(own_limit.map(|limit| limit as usize));
        let limit = stated.unwrap_or(usize::MAX).min(config.max_position_embeddings);
        let markers = inner.get_post_processor().map_or(0, |adder| adder.added_tokens(false));
        if limit <= markers {
            let problem =
                format!("the model's limit of {limit} word pieces leaves none for a text");
            return Err(Error::Setting(problem));
        }
        let inputs = settings.get::<Vec<String>>("model_input_names")?;
        Ok(Self {
            inner,
            prompt: text.prompt,
            limit,
            truncates_start: settings.json["truncation_side"] == "left",
            uses_segments: inputs
                .is_none_or(|names| names.iter().any(|name| name == "token_type_ids")),
            piece_rows: config.vocab_size,
            segment_rows: config.type_vocab_size,
        })
    }

    pub(super) fn without_prompt(self) -> Self {
        Self { prompt: String::new(), ..self }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    pub(super) fn description(&self) -> Result<String, Error> {
        self.inner.to_string(false).map_err(|error| Error::Setting(error.to_string()))
    }

    /// The pieces of a text or a pair. Only a single text can have its excess dropped.
    pub(super) fn split(
        &self,
        text: &str,
        second: Option<&str>,
        excess: Excess,
    ) -> Result<Pieces, Error> {
        let text = format!("{}{text}", self.prompt);
        let input: EncodeInput = match second {
            Some(second) => (text.as_str(), second).into(),
            None => text.as_str().into(),
        };
        let encoding = self.inner.encode_fast(input, true).map_err(cannot_cut)?;
        let count = encoding.len();
        if count == 0 {
            return Err(Error::Setting("the text has no word pieces".to_owned()));
        }
        if count > self.limit && (excess == Excess::Refuse || second.is_some()) {
            return Err(Error::TooLong { pieces: count, limit: self.limit });
        }

        let places = self.places_to_keep(encoding.get_special_tokens_mask());
        let types = encoding.get_type_ids();
        // Some tokenisers give both texts the same segment.
        let first_word = || encoding.get_sequence_ids().iter().position(|&text| text == Some(1));
        let boundary = || types.iter().position(|&segment| segment != 0).or_else(first_word);
        let boundary = second.and_then(|_| boundary());
        Ok(Pieces { boundary, ..self.pieces_at(&encoding, &places)? })
    }

    /// A text of any length, in equal stretches that the model takes. Each has its own markers.
    pub(super) fn windows(&self, text: &str) -> Result<Vec<Window>, Error> {
        let prompt = self.prompt.len();
        let encoding =
            self.inner.encode(format!("{}{text}", self.prompt), true).map_err(cannot_cut)?;
        let is_marker = encoding.get_special_tokens_mask();
        let (markers, own): (Vec<usize>, Vec<usize>) =
            (0..is_marker.len()).partition(|&at| is_marker[at] != 0);
        let count = own.len().div_ceil(self.limit.saturating_sub(markers.len()).max(1)).max(1);
        let window = |own: &[usize]| {
            let mut places = [&markers, own].concat();
            places.sort_unstable();
            let offsets = places.iter().map(|&at| encoding.get_offsets()[at]);
            let bytes = offsets
                .map(|(start, end)| start.saturating_sub(prompt)..end.saturating_sub(prompt));
            Ok(Window { pieces: self.pieces_at(&encoding, &places)?, bytes: bytes.collect() })
        };
        own.chunks(own.len().div_ceil(count).max(1)).map(window).collect()
    }

    fn pieces_at(&self, encoding: &Encoding, places: &[usize]) -> Result<Pieces, Error> {
        let types = encoding.get_type_ids();
        let segment = |&at: &usize| if self.uses_segments { types[at] as usize } else { 0 };
        let segments: Vec<usize> = places.iter().map(segment).collect();
        if segments.iter().any(|&segment| segment >= self.segment_rows) {
            return Err(Error::Setting("this model takes no pairs".to_owned()));
        }
        let ids: Vec<usize> = places.iter().map(|&at| encoding.get_ids()[at] as usize).collect();
        let names = ids.iter().map(|&id| self.name_of(id)).collect::<Result<_, _>>()?;
        Ok(Pieces { ids, segments, names, boundary: None })
    }

    /// The places of the markers, and of as many of the text's own pieces as the limit allows.
    fn places_to_keep(&self, is_marker: &[u32]) -> Vec<usize> {
        let (mut kept, own): (Vec<usize>, Vec<usize>) =
            (0..is_marker.len()).partition(|&at| is_marker[at] != 0);
        let room = self.limit.saturating_sub(kept.len()).min(own.len());
        kept.extend(if self.truncates_start { &own[own.len() - room..] } else { &own[..room] });
        kept.sort_unstable();
        kept
    }

    /// The text of a piece, which the model must have a vector for.
    fn name_of(&self, id: usize) -> Result<String, Error> {
        let name = self.inner.id_to_token(id as u32).unwrap_or_default();
        if id >= self.piece_rows {
            let name = excerpt(&name);
            let problem =
                format!("the tokeniser has the piece `{name}`, and the model has no vector for it");
            return Err(Error::Setting(problem));
        }
        Ok(name)
    }
}
