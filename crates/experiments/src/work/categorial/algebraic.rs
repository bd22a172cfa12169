//! Mitchell and Lapata's nine functions.

use compsem_categorial::{Composer, Form, Model};
use compsem_corpora::PhraseKind::{self, *};

use super::adjectives::similarity_sets;
use super::scores::chosen;
use super::study::Stage;
use super::{Bench, Data, Scored};
use crate::Error;

pub(crate) const KINDS: [PhraseKind; 3] = [AdjectiveNoun, NounNoun, VerbObject];
const FUNCTIONS: [(&str, Model); 9] = [
    ("additive", Model::Addition),
    ("Kintsch", Model::Kintsch),
    ("multiplicative", Model::Multiplication),
    ("tensor product", Model::TensorProduct),
    ("convolution", Model::Convolution),
    ("weighted additive", Model::WeightedAddition),
    ("dilation", Model::Dilation),
    ("target unit", Model::TargetUnit),
    ("head only", Model::Head),
];

/// The table over count vectors, and then the table over skip-gram vectors.
pub(crate) fn measure(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    Ok(vec![rows(&bench.counts()?, &sets[0])?, rows(&*bench.stage(1)?, &sets[0])?])
}

fn rows(stage: &Stage, data: &Data) -> Result<Vec<Scored>, Error> {
    let lexicon =
        stage.learn(&stage.words(), (Form::Unit, &KINDS), &data.set.functor_words(), 0.0)?;
    let mut rows = Vec::new();
    for set in similarity_sets(data)? {
        let addition = set.score(Composer::new(&lexicon, Model::Addition))?;
        for (name, model) in FUNCTIONS {
            let (score, parameters) = set.score_tuned(Composer::new(&lexicon, model))?;
            let parameters = chosen(parameters.iter().filter_map(|fold| fold.describe(model)));
            let row = stage.compared(&format!("{}: {name}", set.kind().name()), &score, &addition);
            rows.push(row.with("Parameters by fold", parameters));
        }
    }
    Ok(rows)
}
