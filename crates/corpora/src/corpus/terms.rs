//! A whole dependency parse as functors and their arguments, after Paperno et al. (2014).

use super::parsed::{ParsedSentence, WordClass};
use super::phrases::{PhraseKind, Relation};

/// How the phrase under a word joins the phrase of that word's head.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// The head is a functor, and this phrase is its argument.
    Argument(PhraseKind),
    /// This word is a functor, and the head's phrase is its argument.
    Modifier(PhraseKind),
    /// Neither is a functor of the other.
    Added,
}

/// A word of a parsed sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    /// The word's lemma in lower case. Punctuation has none.
    pub lemma: Option<String>,
    /// The position of the word's head. A root has none.
    pub head: Option<usize>,
    /// How the word joins its head.
    pub link: Link,
}

impl ParsedSentence<'_> {
    /// The sentence's words. A preposition heads its object, a passive has the roles of its active,
    /// and a relative clause takes its noun in the role of its pronoun.
    pub fn terms(self) -> Vec<Term> {
        let mut spelling = String::new();
        let term = |word| Term {
            lemma: self.lemma(word, &mut spelling).map(str::to_owned),
            head: self.head(word),
            link: self.link(word),
        };
        let mut terms = Vec::from_iter(self.words().map(term));
        for word in self.words() {
            if let Some([preposition, modified]) = self.preposition_of(word) {
                terms[preposition].head = Some(modified);
                terms[preposition].link = Link::Modifier(PhraseKind::PrepositionHead);
                terms[word].head = Some(preposition);
                terms[word].link = Link::Argument(PhraseKind::PrepositionObject);
            } else if let (Link::Argument(role), Some(verb)) = (self.link(word), self.head(word))
                && self.is_relative_pronoun(word)
                && let Some((Relation::RelativeClause, _)) = self.dependency(verb)
            {
                terms[word].link = Link::Added;
                terms[verb].link = Link::Modifier(role);
            }
        }
        terms
    }

    fn link(self, word: usize) -> Link {
        let Some((relation, head)) = self.dependency(word) else { return Link::Added };
        let is_under_verb = self.class(head) == Some(WordClass::Verb);
        match relation {
            Relation::Adjective => Link::Modifier(PhraseKind::AdjectiveNoun),
            Relation::Compound if self.class(word) == Some(WordClass::Noun) => {
                Link::Modifier(PhraseKind::NounNoun)
            }
            Relation::Subject | Relation::Agent if is_under_verb => {
                Link::Argument(PhraseKind::SubjectVerb)
            }
            Relation::Object | Relation::PassiveSubject if is_under_verb => {
                Link::Argument(PhraseKind::VerbObject)
            }
            _ => Link::Added,
        }
    }
}
