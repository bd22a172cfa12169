//! From a phrase to its vector.

mod algebraic;
mod model;
mod sentence;

use std::collections::BTreeSet;

pub use algebraic::Parameters;
use compsem_corpora::PhraseKind;
pub use model::Model;
use ndarray::{Axis, concatenate};

use crate::arrays::{Matrix, Vector, outer, times};
use crate::lexicon::Functor;
use crate::phrase::roles;
use crate::train::low_rank;
use crate::{Error, Form, Lexicon, Phrase};

/// Composes phrases by one model, from a lexicon's vectors and functors.
///
/// One rule covers all that the lexicon lacks: a word with no vector is zeros, and a functor that
/// was not learned adds its word's vector to its arguments. The relational model, which has no
/// sums, falls back to the Kronecker model.
#[derive(Debug, Clone, Copy)]
pub struct Composer<'a> {
    pub(crate) lexicon: &'a Lexicon,
    pub(crate) model: Model,
    parameters: Parameters,
}

/// A phrase's vector, and what went into it.
#[derive(Debug, Clone, Default)]
pub struct Composed {
    /// The phrase's vector. Its length is a word's, or the square of that after an outer product.
    pub vector: ndarray::Array1<f32>,
    /// The words that have no vector.
    pub unknown: BTreeSet<String>,
    /// Each functor that the model asked for, as its form, kind and word, with the occurrences
    /// that it was learned from. None means that it backed off.
    pub functors: BTreeSet<(Form, PhraseKind, String, Option<usize>)>,
}

impl<'a> Composer<'a> {
    /// A composer with the default [`Parameters`].
    pub fn new(lexicon: &'a Lexicon, model: Model) -> Self {
        Self { lexicon, model, parameters: Parameters::default() }
    }

    /// The same composer with other parameters.
    pub fn with(self, parameters: Parameters) -> Self {
        Self { parameters, ..self }
    }

    /// The vector of a phrase.
    pub fn compose(&self, phrase: &Phrase) -> Result<Composed, Error> {
        let unknown = phrase.words().into_iter().filter(|word| self.lexicon.row(word).is_none());
        let mut composed =
            Composed { unknown: unknown.map(str::to_owned).collect(), ..Composed::default() };
        composed.vector =
            Walk { composer: self, notes: &mut composed }.phrase(self.model, phrase)?;
        let is_finite = composed.vector.iter().all(|value| value.is_finite());
        crate::require(is_finite, "the phrase's vector overflows")?;
        Ok(composed)
    }
}

/// A walk down a phrase, which notes the functors that it asks for.
struct Walk<'a, 'b> {
    composer: &'b Composer<'a>,
    notes: &'b mut Composed,
}

impl<'a> Walk<'a, '_> {
    fn phrase(&mut self, model: Model, phrase: &Phrase) -> Result<Vector, Error> {
        let own = self.composer.lexicon.vector_or_zeros(&phrase.word);
        let Some(kind) = phrase.kind else { return Ok(own) };
        let parts = phrase.arguments.iter().map(|part| self.phrase(model.for_parts(), part));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        if !model.composes(kind) || parts.iter().any(|part| part.len() != own.len()) {
            return Err(Error::Unsupported(model, kind));
        }
        Ok(match (model, &parts[..]) {
            (Model::Addition, _) => parts.iter().fold(own, |sum, part| sum + part),
            (Model::Multiplication, _) => parts.iter().fold(own, |product, part| product * part),
            (Model::Argument, [.., last]) => last.clone(),
            (Model::Head, [head, ..]) if kind.head() == 1 => head.clone(),
            (Model::Verb | Model::Head, _) => own,
            (_, [argument]) => self.pair(model, kind, phrase, own, argument),
            (_, _) => self.clause(model, kind, &phrase.word, own, [&parts[0], &parts[1]]),
        })
    }

    fn pair(
        &mut self,
        model: Model,
        kind: PhraseKind,
        phrase: &Phrase,
        u: Vector,
        v: &Vector,
    ) -> Vector {
        let Composer { lexicon, parameters, .. } = *self.composer;
        let word = phrase.word.as_str();
        match model {
            Model::Kintsch => algebraic::kintsch(lexicon, word, v, parameters.neighbours),
            Model::TensorProduct => outer(u.view(), v.view()),
            Model::Convolution => algebraic::convolution(&u, v),
            Model::WeightedAddition => u * parameters.weight + v * (1.0 - parameters.weight),
            Model::Dilation => algebraic::dilation(&u, v, parameters),
            Model::TargetUnit => {
                let words: Vec<&str> =
                    phrase.words().iter().map(|word| lexicon.lemma(word)).collect();
                let name = words.join(" ");
                self.learned(Form::Unit, kind, &name, u + v, |unit| unit.row(0).to_owned())
            }
            Model::FullAddition => self.by_pair(kind, &u, v),
            Model::PlfOriginal if !lexicon.adds_vectors(kind, word) => {
                self.apply(kind, word, v) + u
            }
            _ => self.apply(kind, word, v),
        }
    }

    /// Composes a verb with two nouns (thesis §4.2). In a sentence, `head` is the subject.
    fn clause(
        &mut self,
        model: Model,
        kind: PhraseKind,
        verb: &str,
        own: Vector,
        [head, argument]: [&Vector; 2],
    ) -> Vector {
        let lexicon = self.composer.lexicon;
        let [head_role, argument_role] = roles(kind);
        let lemma = lexicon.lemma(verb);
        let sum = &own + head + argument;
        match model {
            Model::Varg => self.apply(argument_role, verb, argument),
            Model::Vhn => self.apply(head_role, verb, head),
            Model::Splf => self.apply(argument_role, verb, argument) + head,
            Model::Fplf => {
                let inner = self.apply(argument_role, verb, argument);
                self.by_pair(kind, head, &inner)
            }
            Model::RpTensor => {
                let inner = self.apply(argument_role, verb, argument);
                let inputs = outer(inner.view(), head.view());
                self.learned(Form::Tensor, kind, "", inner + head, |tensor| {
                    times(inputs.view(), tensor.view())
                })
            }
            Model::MultiStep => self.learned(Form::Tensor, kind, lemma, sum, |tensor| {
                times(outer(argument.view(), head.view()).view(), tensor.view())
            }),
            Model::LowRank => self.learned(Form::LowRank, kind, lemma, sum, |factors| {
                low_rank::apply(factors, head.view(), argument.view())
            }),
            Model::Relational if let Some(verb) = self.find(Form::Relational, kind, lemma) => {
                outer(head.view(), argument.view()) * verb.values.flatten()
            }
            Model::Relational | Model::Kronecker => {
                outer((&own * head).view(), (&own * argument).view())
            }
            _ => {
                // The verb's own vector counts once at most, however many sides bring it in.
                let brought =
                    roles(kind).iter().filter(|&&role| lexicon.adds_vectors(role, verb)).count();
                let wanted = usize::from(brought > 0 || model == Model::PlfOriginal);
                self.apply(head_role, verb, head)
                    + self.apply(argument_role, verb, argument)
                    + own * (wanted as f32 - brought as f32)
            }
        }
    }

    fn apply(&mut self, kind: PhraseKind, word: &str, argument: &Vector) -> Vector {
        let lexicon = self.composer.lexicon;
        self.find(Form::Matrix, kind, lexicon.lemma(word));
        lexicon.apply(kind, word, argument.view())
    }

    fn by_pair(&mut self, kind: PhraseKind, first: &Vector, second: &Vector) -> Vector {
        let both = concatenate![Axis(0), *first, *second];
        self.learned(Form::Pair, kind, "", first + second, |pair| times(both.view(), pair.view()))
    }

    /// What a functor gives, or `sum` if there is none. A shrunk one adds to `sum`.
    fn learned(
        &mut self,
        form: Form,
        kind: PhraseKind,
        name: &str,
        sum: Vector,
        apply: impl FnOnce(&Matrix) -> Vector,
    ) -> Vector {
        match self.find(form, kind, name).map(|functor| apply(&functor.values)) {
            Some(change) if self.composer.lexicon.learner.is_shrunk() => sum + change,
            learned => learned.unwrap_or(sum),
        }
    }

    fn find(&mut self, form: Form, kind: PhraseKind, name: &str) -> Option<&'a Functor> {
        let functor = self.composer.lexicon.functor(form, kind, name);
        let examples = functor.map(|functor| functor.examples);
        self.notes.functors.insert((form, kind, name.to_owned(), examples));
        functor
    }
}

#[cfg(test)]
mod tests;
