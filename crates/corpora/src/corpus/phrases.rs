//! Phrases from dependency parses, whether labelled as by UD, Stanford or spaCy.

use serde::{Deserialize, Serialize};

use super::parsed::{ParsedSentence, WordClass};

/// A grammatical construction. Each variant lists its words in the order of [`Phrase::positions`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PhraseKind {
    /// Adjective, noun.
    AdjectiveNoun,
    /// Modifier, head: both are common nouns.
    NounNoun,
    /// Verb, subject. Passive subjects do not count.
    SubjectVerb,
    /// Verb, object.
    VerbObject,
    /// Verb, subject, object.
    SubjectVerbObject,
    /// Verb, head noun, object: *device that detects planets*.
    SubjectRelative,
    /// Verb, head noun, subject: *device that astronomers use*.
    ObjectRelative,
    /// Preposition, and the noun or verb that it modifies.
    PrepositionHead,
    /// Preposition, object.
    PrepositionObject,
}

impl PhraseKind {
    /// Every kind.
    pub const ALL: [Self; 9] = [
        Self::AdjectiveNoun,
        Self::NounNoun,
        Self::SubjectVerb,
        Self::VerbObject,
        Self::SubjectVerbObject,
        Self::SubjectRelative,
        Self::ObjectRelative,
        Self::PrepositionHead,
        Self::PrepositionObject,
    ];

    /// The construction's name, such as `adjective-noun`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AdjectiveNoun => "adjective-noun",
            Self::NounNoun => "noun-noun",
            Self::SubjectVerb => "subject-verb",
            Self::VerbObject => "verb-object",
            Self::SubjectVerbObject => "subject-verb-object",
            Self::SubjectRelative => "subject-relative",
            Self::ObjectRelative => "object-relative",
            Self::PrepositionHead => "preposition-head",
            Self::PrepositionObject => "preposition-object",
        }
    }

    /// Which of a phrase's words is its syntactic head.
    pub fn head(self) -> usize {
        usize::from(!matches!(self, Self::SubjectVerb | Self::VerbObject | Self::SubjectVerbObject))
    }

    /// How many words a phrase has.
    pub fn words(self) -> usize {
        match self {
            Self::SubjectVerbObject | Self::SubjectRelative | Self::ObjectRelative => 3,
            _ => 2,
        }
    }
}

/// One phrase in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Phrase {
    kind: PhraseKind,
    positions: [usize; 3],
}

impl Phrase {
    /// The phrase's construction.
    pub fn kind(&self) -> PhraseKind {
        self.kind
    }

    /// The positions of the phrase's words in the sentence: the functor, and then its arguments.
    pub fn positions(&self) -> &[usize] {
        &self.positions[..self.kind.words()]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Adjective,
    Compound,
    Subject,
    Object,
    RelativeClause,
    PassiveSubject,
    /// The `by` of a passive in spaCy and Stanford, and its noun in UD.
    Agent,
    /// spaCy and Stanford hang a preposition from the word that it modifies, and its object from it.
    Preposition,
    PrepositionObject,
    /// UD hangs a preposition from its object.
    Case,
}

/// A preposition is looked for this many words before its object.
const CASE_REACH: usize = 50;

const LABELS: [(&str, Relation); 16] = [
    ("amod", Relation::Adjective),
    ("compound", Relation::Compound),
    ("nn", Relation::Compound),
    ("nsubj", Relation::Subject),
    ("obj", Relation::Object),
    ("dobj", Relation::Object),
    ("acl:relcl", Relation::RelativeClause),
    ("rcmod", Relation::RelativeClause),
    ("relcl", Relation::RelativeClause),
    ("nsubj:pass", Relation::PassiveSubject),
    ("nsubjpass", Relation::PassiveSubject),
    ("obl:agent", Relation::Agent),
    ("agent", Relation::Agent),
    ("prep", Relation::Preposition),
    ("pobj", Relation::PrepositionObject),
    ("case", Relation::Case),
];

impl ParsedSentence<'_> {
    /// Every phrase whose arguments are nouns or names, or else the verb that a preposition modifies.
    pub fn phrases(self) -> Vec<Phrase> {
        let is = |word, class| self.class(word) == Some(class);
        let is_nominal = |word| matches!(self.class(word), Some(WordClass::Noun | WordClass::Name));
        let mut phrases = Vec::new();
        let mut found = |kind, positions| phrases.push(Phrase { kind, positions });
        // Each verb's subject and object.
        let mut arguments = vec![[None; 2]; self.words().len()];

        for word in self.words() {
            if let Some([preposition, modified]) = self.preposition_of(word) {
                if is_nominal(word) {
                    found(PhraseKind::PrepositionObject, [preposition, word, 0]);
                }
                if is_nominal(modified) || is(modified, WordClass::Verb) {
                    found(PhraseKind::PrepositionHead, [preposition, modified, 0]);
                }
            }
            let Some((relation, head)) = self.dependency(word) else { continue };
            match relation {
                Relation::Adjective if is(word, WordClass::Adjective) && is_nominal(head) => {
                    found(PhraseKind::AdjectiveNoun, [word, head, 0]);
                }
                Relation::Compound if is(word, WordClass::Noun) && is(head, WordClass::Noun) => {
                    found(PhraseKind::NounNoun, [word, head, 0]);
                }
                Relation::Subject | Relation::Object if is(head, WordClass::Verb) => {
                    let side = usize::from(relation == Relation::Object);
                    arguments[head][side] = Some(word);
                    if is_nominal(word) {
                        let kind = [PhraseKind::SubjectVerb, PhraseKind::VerbObject][side];
                        found(kind, [head, word, 0]);
                    }
                }
                _ => {}
            }
        }

        for (verb, arguments) in arguments.into_iter().enumerate() {
            let [Some(subject), Some(object)] = arguments else { continue };
            if is_nominal(subject) && is_nominal(object) {
                found(PhraseKind::SubjectVerbObject, [verb, subject, object]);
            } else if let Some((Relation::RelativeClause, noun)) = self.dependency(verb)
                && is_nominal(noun)
            {
                if self.is_relative_pronoun(subject) && is_nominal(object) {
                    found(PhraseKind::SubjectRelative, [verb, noun, object]);
                } else if self.is_relative_pronoun(object) && is_nominal(subject) {
                    found(PhraseKind::ObjectRelative, [verb, noun, subject]);
                }
            }
        }
        phrases
    }

    /// The preposition that a word is the object of, and the word which that modifies.
    pub(super) fn preposition_of(self, word: usize) -> Option<[usize; 2]> {
        let head = self.head(word)?;
        match self.dependency(word) {
            Some((Relation::PrepositionObject, _)) => match self.dependency(head)? {
                (Relation::Preposition, modified) => Some([head, modified]),
                _ => None,
            },
            None if ["obl", "nmod"].iter().any(|label| self.relation(word).starts_with(label)) => {
                // UD counts the possessive 's as a case too, but it follows its noun.
                let is_case =
                    |&other: &usize| self.dependency(other) == Some((Relation::Case, word));
                Some([(word.saturating_sub(CASE_REACH)..word).find(is_case)?, head])
            }
            _ => None,
        }
    }

    pub(super) fn dependency(self, word: usize) -> Option<(Relation, usize)> {
        let label = self.relation(word);
        let (_, relation) = LABELS.iter().find(|(name, _)| name.eq_ignore_ascii_case(label))?;
        Some((*relation, self.head(word)?))
    }
}
