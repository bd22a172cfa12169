use compsem_sentence_encoders::{Passages, Pretext, PretextHead, PretextSizes};
use compsem_tensor::{Device, Random, Tensor, to_vec};
use compsem_treelstm::Batch;

use crate::{assert_close, normal};

const LENGTHS: [usize; 6] = [2, 3, 1, 4, 2, 2];
const SIZES: PretextSizes =
    PretextSizes { word: 3, sentence: 4, hidden: 5, vocabulary: 14, forms: 2, is_twin: true };

/// A passage of three sentences, one that stands alone, and a passage of two.
fn with_passages(pretext: Pretext, test: impl FnOnce(&PretextHead, &Tensor, &Passages)) {
    let random = &mut Random::new(1);
    let (batch, words) =
        (Batch::new(normal(14, 3, random), LENGTHS.into()).unwrap(), Vec::from_iter(0..14));
    let passages =
        Passages { batch: &batch, words: &words, sizes: &[3, 1, 2], forms: &[0, 0, 0, 1, 1, 1] };
    let vectors = normal(6, 4, random).set_requires_grad(true);
    test(&PretextHead::new(pretext, SIZES, random, Device::Cpu), &vectors, &passages);
}

fn gradient(loss: Tensor, of: &Tensor) -> Tensor {
    Tensor::run_backward(&[loss], &[of], false, false).remove(0)
}

#[test]
fn skip_thought_writes_both_neighbours_within_a_passage() {
    with_passages(Pretext::SkipThought, |head, vectors, passages| {
        let loss = head.loss(vectors, passages, false);
        // Next: 3, 1 and 2 words. Previous: 2, 3 and 2. Each has its end too.
        assert_eq!(loss.count, 13 + 6);
        let used = gradient(loss.total, vectors).abs().amax(1, false).gt(0.0);
        assert_eq!(to_vec(&used), [1.0, 1.0, 1.0, 0.0, 1.0, 1.0]);
    });
}

#[test]
fn a_decoder_is_never_shown_the_word_that_it_must_give() {
    with_passages(Pretext::Autoencoder, |head, _, passages| {
        let (word, vector) = (
            passages.batch.inputs().narrow(0, 0, 1),
            Tensor::ones([1, 4], (compsem_tensor::Kind::Float, Device::Cpu)),
        );
        let loss = |shown: &Tensor, word: usize| {
            let batch = Batch::new(shown.copy(), vec![1]).unwrap();
            head.loss(
                &vector,
                &Passages { batch: &batch, words: &[word], sizes: &[1], forms: &[] },
                false,
            )
            .total
        };
        // What it is shown changes the odds of the end, but not those of one word against another.
        assert!(!loss(&word, 1).allclose(&loss(&-&word, 1), 1e-4, 1e-4, false));
        assert_close(&(loss(&word, 1) - loss(&word, 2)), &(loss(&-&word, 1) - loss(&-&word, 2)));
    });
}

#[test]
fn quick_thoughts_picks_each_neighbour_from_all_other_sentences() {
    with_passages(Pretext::QuickThoughts, |head, vectors, passages| {
        let odds = |from: i64, to: i64| {
            vectors
                .get(from)
                .narrow(0, 0, 2)
                .dot(&vectors.get(to).narrow(0, 2, 2))
                .double_value(&[])
                .exp()
        };
        let surprise = |(from, to)| {
            -(odds(from, to)
                / (0..6).filter(|&other| other != from).map(|other| odds(from, other)).sum::<f64>())
            .ln()
        };
        let expected: f64 =
            [(0, 1), (1, 0), (1, 2), (2, 1), (4, 5), (5, 4)].map(surprise).iter().sum();
        let loss = head.loss(vectors, passages, false);
        assert_eq!(loss.count, 6);
        assert!((loss.total.double_value(&[]) - expected).abs() < 1e-4);
    });
}

#[test]
fn adnet_draws_the_forms_together_in_meaning_and_apart_in_form() {
    with_passages(Pretext::Adnet, |head, noise, passages| {
        let signs = Tensor::from_slice(&[1_f32, 1.0, 1.0, -1.0, -1.0, -1.0]).unsqueeze(1);
        let vectors = (&signs * 0.5 + noise.detach()).set_requires_grad(true);
        (0..40).for_each(|_| _ = head.adversarial_loss(&vectors, passages));
        head.adversarial_loss(&vectors, passages).unwrap().backward();
        let outwards = (-vectors.grad() * signs).view([6, 2, 2]).sum_dim_intlist(
            [0_i64, 2].as_slice(),
            false,
            None,
        );
        assert_eq!(to_vec(&outwards.sign()), [-1.0, 1.0]);
        for weight in head.parameters() {
            assert_eq!(
                weight.grad().abs().max().double_value(&[]),
                0.0,
                "Adam must leave the critics alone"
            );
            assert!(
                !weight.name().starts_with("discriminator")
                    || to_vec(&weight.abs().max())[0] <= 0.1
            );
        }
    });
}
