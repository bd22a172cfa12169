//! Phrases: trees of lemmas, which the models compose.

use std::fmt;

use compsem_corpora::PhraseKind;

/// A lemma, or a functor with its arguments in the order that [`PhraseKind`] gives.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Phrase {
    pub(crate) word: String,
    pub(crate) kind: Option<PhraseKind>,
    pub(crate) arguments: Vec<Phrase>,
}

impl Phrase {
    /// One lemma. Letter case does not matter.
    pub fn word(lemma: &str) -> Self {
        Self { word: lemma.to_lowercase(), kind: None, arguments: Vec::new() }
    }

    /// A functor with its arguments.
    ///
    /// # Panics
    /// If `kind` takes another number of arguments.
    pub fn new(kind: PhraseKind, functor: &str, arguments: Vec<Phrase>) -> Self {
        assert_eq!(arguments.len() + 1, kind.words());
        Self { kind: Some(kind), arguments, ..Self::word(functor) }
    }

    pub(crate) fn of_words(kind: PhraseKind, words: &[&str]) -> Self {
        Self::new(kind, words[0], words[1..].iter().map(|word| Self::word(word)).collect())
    }

    /// The phrase's construction, unless it is one word.
    pub fn kind(&self) -> Option<PhraseKind> {
        self.kind
    }

    /// The phrase's lemmas, each functor before its arguments.
    pub fn words(&self) -> Vec<&str> {
        let arguments = self.arguments.iter().flat_map(Self::words);
        std::iter::once(self.word.as_str()).chain(arguments).collect()
    }
}

/// The lemmas in English order, with brackets round each phrase within it.
impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = &self.word;
        let [first, second] = [0, 1].map(|at| match self.arguments.get(at) {
            Some(part) if part.kind.is_some() => format!("({part})"),
            Some(part) => part.to_string(),
            None => String::new(),
        });
        match self.kind {
            None => write!(formatter, "{word}"),
            Some(PhraseKind::SubjectVerb | PhraseKind::PrepositionHead) => {
                write!(formatter, "{first} {word}")
            }
            Some(PhraseKind::SubjectVerbObject) => write!(formatter, "{first} {word} {second}"),
            Some(PhraseKind::SubjectRelative) => write!(formatter, "{first} that {word} {second}"),
            Some(PhraseKind::ObjectRelative) => write!(formatter, "{first} that {second} {word}"),
            Some(_) => write!(formatter, "{word} {first}"),
        }
    }
}

/// The two-word phrases that a clause's verb makes with its first argument and with its second.
pub(crate) fn roles(kind: PhraseKind) -> [PhraseKind; 2] {
    match kind {
        PhraseKind::ObjectRelative => [PhraseKind::VerbObject, PhraseKind::SubjectVerb],
        _ => [PhraseKind::SubjectVerb, PhraseKind::VerbObject],
    }
}
