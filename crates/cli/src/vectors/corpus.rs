//! The flags that say how to read a corpus, and `compsem vectors tokens`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::Args;
use compsem_corpora::{Columns, CorpusEvent, CorpusOptions, TokenKind, Tokeniser, read_corpus};
use compsem_files::Error;

use crate::input::InputFlags;
use crate::options::{Choice, one_of};

const TOKENS: &[Choice<TokenKind>] = &[
    ("form", TokenKind::Form, "words as written"),
    ("lemma", TokenKind::Lemma, "lemmas, from CoNLL"),
    ("lemma-pos", TokenKind::LemmaPos, "lemmas with their part of speech, as in dog_NOUN"),
];

#[derive(Args)]
#[command(next_help_heading = "Corpus")]
pub(crate) struct Corpus {
    /// A file or a folder of text, WikiExtractor output, CoNLL, tables or treebanks; plain, .gz or .zst
    #[arg(value_name = "CORPUS")]
    pub(super) path: PathBuf,
    #[command(flatten)]
    reading: InputFlags,
    /// What stands for a word
    #[arg(long, default_value = "form", value_parser = one_of(TOKENS))]
    tokens: TokenKind,
    /// Do not lower-case words
    #[arg(long)]
    keep_case: bool,
    /// Leave out tokens that have no letter or digit
    #[arg(long)]
    no_punctuation: bool,
    /// Skip and count malformed CoNLL sentences
    #[arg(long)]
    skip_bad: bool,
}

impl Corpus {
    pub(super) fn options(&self) -> CorpusOptions {
        CorpusOptions {
            format: self.reading.kind(),
            columns: self.reading.columns(&Columns::default()),
            tokeniser: self.reading.tokeniser(Tokeniser::Current),
            tokens: self.tokens,
            lowercase: !self.keep_case,
            punctuation: !self.no_punctuation,
            skip_bad: self.skip_bad,
        }
    }

    pub(super) fn print_tokens(&self) -> anyhow::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let mut separator = "";
        read_corpus(&self.path, &self.options(), |event| {
            let (pieces, next) = match event {
                CorpusEvent::Token(token) => ([separator, token], " "),
                CorpusEvent::SentenceEnd => (["\n", ""], ""),
                _ => return Ok(()),
            };
            separator = next;
            let written = pieces.iter().try_for_each(|piece| output.write_all(piece.as_bytes()));
            written.map_err(Error::io("standard output".as_ref()))
        })?;
        Ok(output.flush()?)
    }
}
