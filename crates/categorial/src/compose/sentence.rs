//! Composing a whole parsed sentence by the practical lexical function (Paperno et al. 2014).

use compsem_corpora::{Link, PhraseKind, Term};

use crate::arrays::{Vector, times};
use crate::{Error, Lexicon, require};

impl Lexicon {
    /// The vector of a sentence, from its [terms](compsem_corpora::ParsedSentence::terms).
    ///
    /// A word's phrase is its own vector plus its dependents' phrases. A phrase that is the argument
    /// of a verb, an adjective, a noun or a preposition first goes through that word's matrix for
    /// the role, if one was learned. A word with no vector adds nothing.
    pub fn compose_sentence(&self, terms: &[Term]) -> Result<Vector, Error> {
        let is_inside = |term: &Term| term.head.is_none_or(|head| head < terms.len());
        require(terms.iter().all(is_inside), "a head is not a word of the sentence")?;
        let mut dependents = vec![Vec::new(); terms.len()];
        for (word, term) in terms.iter().enumerate() {
            term.head.into_iter().for_each(|head| dependents[head].push(word));
        }
        // Each head comes before its dependents.
        let mut order = Vec::from_iter((0..terms.len()).filter(|&word| terms[word].head.is_none()));
        let roots = order.len();
        for at in 0..terms.len() {
            require(at < order.len(), "this sentence is not a tree: its heads form a cycle")?;
            order.extend_from_slice(&dependents[order[at]]);
        }

        let zeros = Vector::zeros(self.vectors.dimensions());
        let mut phrases = vec![zeros.clone(); terms.len()];
        for &word in order.iter().rev() {
            // A functor takes its arguments before it is modified, and the nearest modifier is first.
            dependents[word].sort_by_key(|&dependent| match terms[dependent].link {
                Link::Argument(_) => (0, 0),
                Link::Modifier(_) => (1, dependent.abs_diff(word)),
                Link::Added => (2, 0),
            });
            let own = terms[word].lemma.as_deref().map(|lemma| self.vector_or_zeros(lemma));
            let mut phrase = own.unwrap_or_else(|| zeros.clone());
            for &dependent in &dependents[word] {
                let part = std::mem::take(&mut phrases[dependent]);
                phrase = match terms[dependent].link {
                    Link::Argument(kind) => phrase + self.as_argument(kind, &terms[word], part),
                    Link::Modifier(kind) => {
                        part + self.as_argument(kind, &terms[dependent], phrase)
                    }
                    Link::Added => phrase + part,
                };
            }
            phrases[word] = phrase;
        }
        let sentence = order[..roots].iter().fold(zeros, |sum, &root| sum + &phrases[root]);
        require(sentence.iter().all(|value| value.is_finite()), "the sentence's vector overflows")?;
        Ok(sentence)
    }

    /// What a phrase adds to the functor that takes it.
    fn as_argument(&self, kind: PhraseKind, functor: &Term, phrase: Vector) -> Vector {
        match functor.lemma.as_deref().and_then(|lemma| self.matrix(kind, lemma)) {
            Some(matrix) if self.learner.is_shrunk() => times(phrase.view(), matrix) + phrase,
            Some(matrix) => times(phrase.view(), matrix),
            None => phrase,
        }
    }
}
