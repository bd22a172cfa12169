//! Learners that start from text, on text whose contexts follow a known matrix.

use std::fmt::Write;

use compsem_embeddings::{Model as VectorModel, TrainConfig as WordConfig};
use compsem_tensor::Random;
use ndarray::{Axis, concatenate, s};

use super::*;
use crate::arrays::{Matrix, gaussian, relative_error, stack};

const SIZE: usize = 4;
const CONTEXTS: usize = 200;
const KIND: PhraseKind = PhraseKind::AdjectiveNoun;

/// Each of [`SIZE`] nouns follows `adjective`, and then comes a context c with a probability in
/// proportion to exp(n J · c). A context's last coordinate is 1, and takes up the normalisation.
/// Each noun occurs about `count` times.
fn generated(truth: &Matrix, nouns: &Matrix, count: f32, random: &mut Random) -> Trainer {
    let mut contexts = gaussian(random, (CONTEXTS, SIZE), 1.0);
    contexts.column_mut(SIZE - 1).fill(1.0);
    let mut text = String::new();
    for (noun, scores) in nouns.dot(truth).dot(&contexts.t()).exp().rows().into_iter().enumerate() {
        for (context, score) in scores.iter().enumerate() {
            for _ in 0..(count * score / scores.sum()).round() as usize {
                let rows = [
                    ("adjective", "ADJ\t_\t_\t2\tamod"),
                    (&format!("n{noun}"), "NOUN\t_\t_\t0\troot"),
                    (&format!("c{context}"), "X\t_\t_\t2\tdep"),
                ];
                for ((word, rest), id) in rows.iter().zip(1..) {
                    writeln!(text, "{id}\t{word}\t_\t{rest}").unwrap();
                }
            }
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();

    let names =
        (0..CONTEXTS).map(|at| format!("c{at}")).chain((0..SIZE).map(|at| format!("n{at}")));
    let targets = concatenate![Axis(0), contexts, *nouns, gaussian(random, (1, SIZE), 1.0)];
    let counts = (0..targets.nrows()).map(|row| u64::from(row < CONTEXTS)).collect();
    let vectors =
        WordVectors::from_matrix(names.chain(["adjective".into()]).collect(), targets.view());
    let words = WordConfig { sample: 0.0, negatives: 3, ..WordConfig::new(VectorModel::SkipGram) };
    let corpus = PhraseCorpus::read(file.path(), false, None).unwrap();
    Trainer::new(&corpus, vectors.unwrap().with_contexts(targets.view(), counts), &words).unwrap()
}

#[test]
fn each_learner_recovers_the_matrix_behind_the_contexts() {
    let mut random = Random::new(3);
    let truth = gaussian(&mut random, (SIZE, SIZE), 1.0) * 0.4;
    let nouns = Matrix::eye(SIZE) + gaussian(&mut random, (SIZE, SIZE), 1.0) * 0.2;
    let trainer = generated(&truth, &nouns, 3000.0, &mut random);
    let names = ["adjective"].into_iter().collect();
    let learn = |learner, strength| {
        let base = trainer.lexicon(learner);
        trainer.learn(&base, (Form::Matrix, &[KIND]), &names, strength, &TrainConfig::default())
    };
    let sums = &nouns + &trainer.empty.vector_or_zeros("adjective");

    // The shrunk learners work on the scale of a sum, and the last goes half way.
    let expected = nouns.dot(&truth);
    for (learner, strength, expected) in [
        (Learner::Ridge, 1e-3, expected.clone()),
        (Learner::Skipgram, 0.01, expected.clone()),
        (Learner::ShrunkRidge, 1e-3, &expected * 2.0),
        (Learner::ShrunkSkipgram, 0.01, &expected + &sums / 2.0),
    ] {
        let lexicon = learn(learner, strength).unwrap();
        let phrases = nouns.rows().into_iter().map(|noun| lexicon.apply(KIND, "adjective", noun));
        let found = stack(phrases, SIZE);
        let [found, expected] =
            [found, expected].map(|vectors| vectors.slice(s![.., ..SIZE - 1]).to_owned());
        let error = relative_error(&found, &expected);
        assert!(error < 0.15, "{learner:?} is off by {error}");
        assert_eq!(learn(learner, strength).unwrap().functor_sets, lexicon.functor_sets);
    }

    let stiff = learn(Learner::ShrunkRidge, 1e9).unwrap();
    assert!((stiff.apply(KIND, "adjective", nouns.row(0)) - sums.row(0)).abs().sum() < 1e-4);
    let wild = learn(Learner::Skipgram, 1e30);
    assert!(wild.unwrap_err().to_string().contains("lower the learning rate"));
}

#[test]
fn a_matrix_moves_as_far_from_the_identity_whatever_its_count() {
    let distance = |count| {
        let mut random = Random::new(3);
        let truth = gaussian(&mut random, (SIZE, SIZE), 1.0) * 0.4;
        let trainer = generated(&truth, &Matrix::eye(SIZE), count, &mut random);
        let base = trainer.lexicon(Learner::Skipgram);
        let names = ["adjective"].into_iter().collect();
        // At this rate no matrix comes near the truth, so its distance shows its steps.
        let learned =
            trainer.learn(&base, (Form::Matrix, &[KIND]), &names, 1e-5, &TrainConfig::default());
        (&learned.unwrap().matrix(KIND, "adjective").unwrap() - &Matrix::eye(SIZE))
            .pow2()
            .sum()
            .sqrt()
    };
    let ratio = distance(3000.0) / distance(500.0);
    assert!((0.8..1.25).contains(&ratio), "{ratio}");
}
