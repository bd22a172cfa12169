//! A lexicon as an encoder of raw text, which spaCy parses for it.

use std::fs;

use compsem_categorial::Lexicon;
use compsem_corpora::ParsedReader;
use compsem_datasets::parse_sentences;
use compsem_embeddings::{EncodeError, SentenceEncoder};
use ndarray::Array2;

/// Parses each text as one sentence, and composes it. Each call starts spaCy, which takes seconds.
pub fn lexicon_encoder(lexicon: Lexicon) -> impl SentenceEncoder {
    move |texts: &[&str]| -> Result<Array2<f32>, EncodeError> {
        let mut vectors = Array2::zeros((texts.len(), lexicon.vectors().dimensions()));
        let has_words = |row: &usize| texts[*row].contains(char::is_alphanumeric);
        let rows = Vec::from_iter((0..texts.len()).filter(has_words));
        if rows.is_empty() {
            return Ok(vectors);
        }
        let folder = tempfile::tempdir()?;
        let [lines, parses] = ["lines.txt", "parses.conllu"].map(|name| folder.path().join(name));
        let line = |&row: &usize| texts[row].replace(['\n', '\r'], " ") + "\n";
        fs::write(&lines, String::from_iter(rows.iter().map(line)))?;
        parse_sentences(&lines, &parses)?;
        let mut reader = ParsedReader::open(&parses, false)?;
        for row in rows {
            let sentence = reader.read()?.ok_or("spaCy gave too few parses")?;
            vectors.row_mut(row).assign(&lexicon.compose_sentence(&sentence.terms())?);
        }
        Ok(vectors)
    }
}
