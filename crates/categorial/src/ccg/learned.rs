//! A trained lexicon's words as tensors of any category.
//!
//! PLF adds what a verb makes of each argument, and a sum is not multilinear. So each vector gets a
//! last coordinate of 1, through which a tensor can reach one argument at a time.

use compsem_corpora::PhraseKind;
use ndarray::ArrayD;

use super::category::{Category, Spaces};
use super::contraction::{values, zeros};
use super::derivation::{Derivation, Rule, Step};
use crate::lexicon::Tag;
use crate::{Error, Lexicon};

pub(super) fn spaces(lexicon: &Lexicon) -> Spaces {
    let size = lexicon.vectors.dimensions() + 1;
    Spaces::new(size, size)
}

/// Refuses substitution. It gives one coordinate of an argument to two tensors at once, and these
/// tensors would then lose the argument, since each reaches it only while the other takes the 1.
pub(super) fn check_rules(derivation: &Derivation) -> Result<(), Error> {
    match &derivation.step {
        Step::Word(_) => Ok(()),
        Step::Rule(Rule::Substitute(_), _) => Err(Error::Grammar(format!(
            "`{}` is made by substitution, which a trained lexicon cannot compose",
            derivation.text()
        ))),
        Step::Rule(_, children) => children.iter().try_for_each(check_rules),
    }
}

pub(super) fn no_tensor(word: &str, category: &Category) -> Error {
    Error::Grammar(format!("the lexicon has no tensor for `{word}` as {category}"))
}

pub(super) fn tensor(
    lexicon: &Lexicon,
    word: &str,
    category: &Category,
) -> Result<ArrayD<f32>, Error> {
    let named = |error| Error::Grammar(format!("`{word}`: {error}"));
    let mut tensor = zeros(category, spaces(lexicon)).map_err(named)?;
    let choice = lexicon.choice(word, category);
    let tag = choice.as_ref().map(|choice| choice.tag);
    let mut arguments = Vec::new();
    let mut result = category;
    while let Some((inner, _, argument)) = result.parts() {
        arguments.insert(0, argument);
        result = inner;
    }

    let is_first_order = arguments.iter().all(|argument| argument.order() == 1);
    if tag == Some(Tag::Determiner) || !is_first_order {
        if category.parts().is_none_or(|(result, _, argument)| result.order() != argument.order()) {
            return Err(no_tensor(word, category));
        }
        // As in PLF, such a word hands its argument on: `that` makes a verb phrase a noun modifier.
        let size = tensor.len().isqrt();
        values(&mut tensor).iter_mut().step_by(size + 1).for_each(|value| *value = 1.0);
        return Ok(tensor);
    }
    let lemma = choice.map(|choice| choice.lemma).or_else(|| lexicon.known_lemma(word));
    let lemma =
        lemma.ok_or_else(|| Error::Grammar(format!("the lexicon has no vector for `{word}`")))?;

    let roles: &[PhraseKind] = match &tag {
        Some(Tag::Modifier(kind)) => std::slice::from_ref(kind),
        Some(Tag::Verb) => &[PhraseKind::SubjectVerb, PhraseKind::VerbObject],
        _ => &[],
    };
    let one = lexicon.vectors.dimensions();
    let mut place = vec![one; arguments.len() + 1];
    tensor[&place[..]] = 1.0;
    let mut has_vector = arguments.is_empty();
    for axis in 1..place.len() {
        let matrix = roles.get(axis - 1).and_then(|&role| lexicon.matrix(role, lemma));
        let adds = matrix.is_none() || lexicon.learner.is_shrunk();
        has_vector |= adds;
        for (input, output) in ndarray::indices((one, one)) {
            place[0] = output;
            place[axis] = input;
            tensor[&place[..]] = matrix.map_or(0.0, |matrix| matrix[[input, output]])
                + f32::from(adds && input == output);
        }
        place[axis] = one;
    }
    for (output, value) in
        lexicon.vector_or_zeros(lemma).into_iter().enumerate().filter(|_| has_vector)
    {
        place[0] = output;
        tensor[&place[..]] = value;
    }
    Ok(tensor)
}
