#![doc = include_str!("../README.md")]

mod choice;
mod columns;
mod corpus;
pub mod drawing;
mod kind;
mod labelled;
mod nli;
mod questions;
mod sentence;
pub mod synthetic;
mod tokeniser;
mod transfer;
mod tree;
mod vocab;
mod wordnet;

pub use choice::{Choice, plain_words};
pub use columns::Columns;
pub use corpus::{Collocations, Link, Term, is_punctuation};
pub use corpus::{CorpusEvent, CorpusOptions, TokenKind, corpus_files, read_corpus};
pub use corpus::{ParsedReader, ParsedSentence, Phrase, PhraseKind, WordClass, read_sentences};
pub use kind::InputKind;
pub use labelled::{Labelled, LabelledOptions, LabelledReader, Targets};
pub use nli::{NliLabel, NliPair};
pub use questions::{Paragraph, Passage, Question, QuestionReader};
pub use sentence::Sentence;
pub use tokeniser::{Tokeniser, as_written, sentence_spans, tokenise, written_forms};
pub use transfer::TextExample;
pub use tree::{Dependencies, Tree, TreeError, TreeReader, bracket_safe, is_same_token};
pub use vocab::{Vocab, WordId};
pub use wordnet::{Synset, SynsetReader};
