#![doc = include_str!("../README.md")]

mod corpus;
pub mod drawing;
mod labelled;
mod nli;
mod records;
mod sentence;
pub mod synthetic;
mod tokeniser;
mod transfer;
mod tree;
mod vocab;

#[doc(hidden)]
pub use corpus::is_punctuation;
pub use corpus::{CorpusEvent, CorpusFormat, CorpusOptions, TokenKind, corpus_files, read_corpus};
pub use corpus::{ParsedReader, ParsedSentence, Phrase, PhraseKind, WordClass, read_sentences};
pub use labelled::{Columns, Labelled, LabelledOptions, LabelledReader};
pub use nli::{NliLabel, NliPair, NliReader};
pub use records::split_cells;
pub use sentence::Sentence;
pub use tokeniser::{Tokeniser, tokenise, written_forms};
pub use transfer::TextExample;
pub use tree::{Dependencies, Tree, TreeError, TreeReader, bracket_safe};
pub use vocab::{Vocab, WordId};
