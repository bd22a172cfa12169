//! Each model against its formula, on numbers small enough to work by hand.

use std::sync::Arc;

use compsem_corpora::ParsedReader;
use compsem_corpora::PhraseKind::{self, *};
use compsem_embeddings::WordVectors;
use ndarray::arr2;

use super::*;
use crate::Learner;

fn lexicon(learner: Learner) -> Lexicon {
    let vectors = arr2(&[[1.0, 2.0], [3.0, 5.0], [-1.0, 1.0], [1.0, 2.5], [2.0, 0.0]]);
    let vocab = ["v", "h", "a", "near", "rare"].into_iter().collect();
    let vectors = WordVectors::from_matrix(vocab, vectors.view()).unwrap();
    let mut lexicon = Lexicon::new(vectors, Arc::default(), learner);
    let long = arr2(&[[1.0, 0.0], [0.0, 1.0], [2.0, 0.0], [0.0, 0.0]]);
    for (form, kind, name, values) in [
        (Form::Matrix, SubjectVerb, "v", arr2(&[[0.0, 1.0], [2.0, 0.0]])),
        (Form::Matrix, VerbObject, "v", arr2(&[[3.0, 0.0], [1.0, 1.0]])),
        (Form::Matrix, AdjectiveNoun, "rare", arr2(&[[0.0, 1.0], [1.0, 0.0]])),
        (Form::Matrix, PrepositionHead, "near", arr2(&[[1.0, 0.0], [0.0, -1.0]])),
        (Form::Matrix, PrepositionObject, "near", arr2(&[[0.0, 2.0], [0.0, 0.0]])),
        (Form::Pair, VerbObject, "", long.clone()),
        (Form::Pair, SubjectRelative, "", long.clone()),
        (Form::Tensor, SubjectRelative, "", long.clone()),
        (Form::Tensor, SubjectVerbObject, "v", long),
        (Form::LowRank, SubjectVerbObject, "v", arr2(&[[1.0, 0.0], [0.0, 2.0], [1.0, -1.0]])),
        (Form::Relational, SubjectVerbObject, "v", arr2(&[[1.0, 2.0], [3.0, 4.0]])),
        (Form::Unit, VerbObject, "v h", arr2(&[[7.0, 8.0]])),
    ] {
        let set = lexicon.functor_sets.entry((form, kind)).or_default();
        set.functors.insert(name.to_owned(), Arc::new(Functor { values, examples: 1 }));
    }
    lexicon
}

fn compose(lexicon: &Lexicon, model: Model, kind: PhraseKind, verb: &str) -> Composed {
    let phrase = Phrase::of_words(kind, &[verb, "h", "a"][..kind.words()]);
    Composer::new(lexicon, model).compose(&phrase).unwrap()
}

#[test]
fn each_model_follows_its_formula() {
    let cases: [(Model, PhraseKind, &[f32]); 26] = [
        (Model::Addition, SubjectRelative, &[3.0, 8.0]),
        (Model::Multiplication, SubjectRelative, &[-3.0, 10.0]),
        (Model::Argument, SubjectRelative, &[-1.0, 1.0]),
        (Model::Verb, SubjectRelative, &[1.0, 2.0]),
        (Model::Head, SubjectRelative, &[3.0, 5.0]),
        (Model::Head, VerbObject, &[1.0, 2.0]),
        (Model::Kintsch, VerbObject, &[5.0, 9.5]),
        (Model::TensorProduct, VerbObject, &[3.0, 5.0, 6.0, 10.0]),
        (Model::Convolution, VerbObject, &[13.0, 11.0]),
        (Model::WeightedAddition, VerbObject, &[2.0, 3.5]),
        (Model::Dilation, VerbObject, &[28.0, 51.0]),
        (Model::TargetUnit, VerbObject, &[7.0, 8.0]),
        (Model::FullAddition, VerbObject, &[7.0, 2.0]),
        (Model::Plf, VerbObject, &[14.0, 5.0]),
        (Model::Plf, SubjectRelative, &[8.0, 4.0]),
        (Model::Plf, ObjectRelative, &[16.0, 4.0]),
        (Model::PlfOriginal, SubjectVerbObject, &[9.0, 6.0]),
        (Model::Splf, ObjectRelative, &[5.0, 4.0]),
        (Model::Varg, SubjectRelative, &[-2.0, 1.0]),
        (Model::Vhn, SubjectRelative, &[10.0, 3.0]),
        (Model::Fplf, SubjectRelative, &[-1.0, 5.0]),
        (Model::RpTensor, SubjectRelative, &[0.0, -10.0]),
        (Model::Relational, SubjectVerbObject, &[-3.0, 6.0, -15.0, 20.0]),
        (Model::Kronecker, SubjectVerbObject, &[-3.0, 6.0, -10.0, 20.0]),
        (Model::MultiStep, SubjectVerbObject, &[3.0, -5.0]),
        (Model::LowRank, SubjectVerbObject, &[6.0, -6.0]),
    ];
    let lexicon = lexicon(Learner::Ridge);
    for (model, kind, expected) in cases {
        assert_eq!(compose(&lexicon, model, kind, "v").vector.to_vec(), expected, "{model:?}");
    }
}

#[test]
fn a_shrunk_functor_adds_to_addition_and_a_missing_one_is_addition() {
    let [plain, shrunk] = [Learner::Ridge, Learner::ShrunkRidge].map(lexicon);
    let kind = SubjectVerbObject;
    let sum = |verb| compose(&plain, Model::Addition, kind, verb).vector;
    for model in [Model::Plf, Model::MultiStep, Model::LowRank] {
        let change = compose(&plain, model, kind, "v").vector;
        assert_eq!(compose(&shrunk, model, kind, "v").vector, sum("v") + change);
    }
    for model in [Model::Plf, Model::PlfOriginal, Model::Splf, Model::MultiStep, Model::LowRank] {
        let composed = compose(&plain, model, kind, "rare");
        assert_eq!(composed.vector, sum("rare"));
        assert!(composed.functors.first().unwrap().3.is_none() && composed.unknown.is_empty());
    }
    let unknown = compose(&plain, Model::Plf, kind, "unheard");
    assert_eq!((unknown.vector.to_vec(), unknown.unknown.len()), (vec![2.0, 6.0], 1));
}

/// Each word is `lemma/tag/head/relation`.
fn compose_parse(lexicon: &Lexicon, words: &str) -> Result<Vec<f32>, Error> {
    let row = |(word, id): (&str, usize)| {
        let [lemma, tag, head, relation] = Vec::from_iter(word.split('/')).try_into().unwrap();
        format!("{id}\t{lemma}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n")
    };
    let file = tempfile::Builder::new().suffix(".conllu").tempfile().unwrap();
    std::fs::write(&file, String::from_iter(words.split(' ').zip(1..).map(row))).unwrap();
    let terms = ParsedReader::open(file.path(), false)?.read()?.unwrap().terms();
    Ok(lexicon.compose_sentence(&terms)?.to_vec())
}

#[test]
fn a_sentence_has_one_vector_in_either_voice_and_either_scheme() {
    let active = "h/NOUN/2/nsubj v/VERB/0/root a/NOUN/2/obj ./PUNCT/2/punct";
    let ridge = lexicon(Learner::Ridge);
    for (words, expected) in [
        (active, [9.0, 6.0]),
        ("a/NOUN/2/nsubj v/VERB/0/root h/NOUN/2/dobj", [17.0, 6.0]),
        ("a/NOUN/2/nsubj:pass v/VERB/0/root by/ADP/4/case h/NOUN/2/obl:agent", [9.0, 6.0]),
        ("a/NOUN/2/nsubjpass v/VERB/0/ROOT by/ADP/2/agent h/NOUN/3/pobj", [9.0, 6.0]),
        ("h/NOUN/0/root that/PRON/3/nsubj v/VERB/1/acl:relcl a/NOUN/3/obj", [9.0, 6.0]),
        ("h/NOUN/0/root near/ADP/4/case rare/ADJ/4/amod a/NOUN/1/nmod", [4.0, 3.5]),
        ("h/NOUN/0/ROOT near/ADP/1/prep rare/ADJ/4/amod a/NOUN/2/pobj", [4.0, 3.5]),
    ] {
        assert_eq!(compose_parse(&ridge, words).unwrap(), expected, "{words}");
    }
    assert_eq!(compose_parse(&lexicon(Learner::ShrunkRidge), active).unwrap(), [11.0, 12.0]);
    let cycle = compose_parse(&ridge, "h/NOUN/2/dep a/NOUN/1/dep v/VERB/0/root");
    assert!(cycle.unwrap_err().to_string().contains("cycle"));
    assert_eq!(compose_parse(&ridge.without_functors(), active).unwrap(), [3.0, 8.0]);
}
