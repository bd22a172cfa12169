//! A corpus as whole sentences.

use std::mem;
use std::ops::ControlFlow;
use std::path::Path;

use compsem_files::Error;

use super::{CorpusEvent, CorpusOptions, read_corpus};
use crate::Sentence;

/// Calls `visit` with each sentence of a corpus, in its own letter case, until `visit` breaks. A
/// sentence of more than `max_tokens` is truncated, and the second argument is then `true`.
pub fn read_sentences(
    path: &Path,
    options: &CorpusOptions,
    max_tokens: usize,
    mut visit: impl FnMut(Sentence, bool) -> ControlFlow<()>,
) -> Result<(), Error> {
    let options = CorpusOptions { lowercase: false, ..options.clone() };
    let mut tokens = Vec::new();
    let mut is_cut = false;
    let mut has_stopped = false;
    let outcome = read_corpus(path, &options, |event| {
        match event {
            CorpusEvent::Token(_) if tokens.len() == max_tokens => is_cut = true,
            CorpusEvent::Token(token) => tokens.push(token.to_owned()),
            CorpusEvent::SentenceEnd => {
                let sentence = Sentence::from_tokens(mem::take(&mut tokens));
                has_stopped = visit(sentence, mem::take(&mut is_cut)).is_break();
            }
            CorpusEvent::DocumentEnd => {}
        }
        // Only an error stops the reader.
        if has_stopped { Err(Error::file(path, "stopped")) } else { Ok(()) }
    });
    if has_stopped { Ok(()) } else { outcome.map(drop) }
}
