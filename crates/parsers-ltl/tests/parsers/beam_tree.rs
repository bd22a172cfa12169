//! The beam tree against a search in which every element of the beam has its own copy of all.

use std::collections::HashSet;
use std::ops::Range;

use compsem_corpora::Tree;
use compsem_parsers_ltl::{Beam, BeamTree, Prior, SearchConfig};
use compsem_tensor::{Device, Random, Tensor, quick_gelu};
use compsem_treelstm::{Backend, Batch, Encoder, MlpScorer, Sizes, TreePrior};

use crate::naive::{Naive, Node, double};
use crate::{BACKENDS, assert_close, pass, perturb, random_words, roots_and_gradients};

const LENGTHS: [usize; 6] = [4, 1, 9, 2, 6, 3];
const LEFT_PRIOR: f32 = 0.5;

#[derive(Clone)]
struct Layer {
    nodes: Vec<(Range<usize>, Node)>,
    spans: Vec<Range<usize>>,
}

fn merges(naive: &Naive, (layer, score): &(Layer, Tensor)) -> Vec<(Layer, Tensor)> {
    let [.., weight, bias, output] = &naive.parameters[..] else { panic!("too few") };
    let energy = |pair: &[(Range<usize>, Node)]| {
        quick_gelu(&(weight.mv(&Tensor::cat(&[&pair[0].1.h, &pair[1].1.h], 0)) + bias)).dot(output)
            + if pair[0].0.start == 0 { f64::from(LEFT_PRIOR) } else { 0.0 }
    };
    let energies: Vec<_> = layer.nodes.windows(2).map(energy).collect();
    let merge = |(at, log_probability): (usize, Tensor)| {
        let mut next = layer.clone();
        let (right, (span, left)) = (next.nodes.remove(at + 1), &layer.nodes[at]);
        next.nodes[at] = (span.start..right.0.end, naive.join(left, &right.1));
        next.spans.push(next.nodes[at].0.clone());
        (next, score + log_probability)
    };
    Tensor::stack(&energies, 0)
        .log_softmax(0, None)
        .unbind(0)
        .into_iter()
        .enumerate()
        .map(merge)
        .collect()
}

/// Best first.
fn search(naive: &Naive, words: &Tensor, width: usize) -> Vec<(Layer, Tensor)> {
    let leaf = |(at, word)| (at..at + 1, naive.leaf(&word));
    let nodes = words.unbind(0).into_iter().enumerate().map(leaf).collect();
    let mut beam = vec![(Layer { nodes, spans: Vec::new() }, Tensor::from(0.0))];
    while beam[0].0.nodes.len() > 1 {
        beam = beam.iter().flat_map(|element| merges(naive, element)).collect();
        beam.sort_by(|a, b| b.1.double_value(&[]).total_cmp(&a.1.double_value(&[])));
        let mut seen = HashSet::new();
        beam.retain_mut(|(layer, _)| {
            layer.spans.sort_by_key(|span| (span.start, span.end));
            seen.insert(layer.spans.clone())
        });
        beam.truncate(width);
    }
    beam
}

fn model(width: usize, noise: f32, backend: Backend, lengths: &[usize]) -> (BeamTree, Batch) {
    let mut random = Random::new(width as u64);
    let config = SearchConfig {
        beam: Beam::fixed(width).unwrap(),
        noise: Some(noise),
        scorer_size: Some(6),
        ..SearchConfig::default()
    };
    let model =
        BeamTree::new(Sizes::new(5, 9).unwrap(), &config, backend, &mut random, Device::Cpu)
            .with_prior(Prior::new(TreePrior::Left, LEFT_PRIOR));
    perturb(&model, 0.7, &mut random);
    (model, Batch::new(random_words(lengths, 5, &mut random), lengths.to_vec()).unwrap())
}

#[test]
fn trees_values_and_gradients_are_the_naive_ones_on_both_back_ends() {
    for (width, backend) in [2, 5, 42].into_iter().flat_map(|width| BACKENDS.map(|b| (width, b))) {
        let (model, batch) = model(width, 0.0, backend, &LENGTHS);
        let naive = Naive::of(&model.parameters());
        let words = double(batch.inputs());
        let mut encoding = model.encode(&batch, &pass(Some(0))).unwrap();
        let sentences = words.split_with_sizes(LENGTHS.map(|length| length as i64), 0);
        let mut roots = Vec::new();
        for (words, found) in sentences.iter().zip(encoding.trees.take().unwrap()) {
            let beam = search(&naive, words, width);
            let length = found.tree.leaves();
            assert_eq!(found.tree, Tree::from_spans(length, beam[0].0.spans.clone()).unwrap());
            let log_probability: f32 = found.weights.iter().map(|weight| weight.ln()).sum();
            assert!((f64::from(log_probability) - beam[0].1.double_value(&[])).abs() < 1e-4);
            let (outputs, scores): (Vec<_>, Vec<_>) =
                beam.iter().map(|(layer, score)| (&layer.nodes[0].1.h, score)).unzip();
            roots.push(
                Tensor::stack(&scores, 0).softmax(0, None).matmul(&Tensor::stack(&outputs, 0)),
            );
        }
        assert_close(
            &roots_and_gradients(&model, &batch, encoding),
            &naive.results(&roots, &words),
        );
    }
}

#[test]
fn a_scorer_of_the_user_searches_as_the_same_network_built_in_does() {
    for backend in BACKENDS {
        let results = |is_own: bool| {
            let (mut model, batch) = model(3, 1.0, backend, &LENGTHS);
            if is_own {
                let trained = model.parameters();
                let scorer = MlpScorer::new(2 * 9, 6, &mut Random::new(0), Device::Cpu);
                model = model.with_scorer(Box::new(scorer));
                for (own, trained) in model.parameters().iter().zip(trained) {
                    own.detach().copy_(&trained.detach());
                }
            }
            roots_and_gradients(&model, &batch, model.encode(&batch, &pass(Some(1))).unwrap())
        };
        assert_close(&results(true), &results(false));
    }
}

#[test]
fn only_training_samples_the_beam() {
    let roots = |noise, training| {
        let (model, batch) = model(2, noise, Backend::Fused, &LENGTHS);
        model.encode(&batch, &pass(training)).unwrap().roots.detach()
    };
    assert!(roots(1.0, None).equal(&roots(0.0, Some(1))));
    assert!(roots(1.0, Some(1)).equal(&roots(1.0, Some(1))));
    assert!(!roots(1.0, Some(1)).allclose(&roots(1.0, Some(2)), 1e-3, 1e-3, false));
}

#[test]
fn sentences_with_nothing_to_merge_are_their_leaves() {
    for backend in BACKENDS {
        let (model, batch) = model(5, 1.0, backend, &[1, 1]);
        let encoding = model.encode(&batch, &pass(Some(1))).unwrap();
        assert!(encoding.roots.equal(&Tensor::cat(&encoding.nodes.unwrap(), 0)));
    }
}

#[test]
fn a_strong_prior_gives_its_shape() {
    let tree = |prior| {
        let (model, batch) = model(1, 0.0, Backend::Fused, &[8]);
        let model = model.with_prior(Prior::new(prior, 100.0));
        model.encode(&batch, &pass(None)).unwrap().trees.unwrap()[0].tree.clone()
    };
    assert_eq!(tree(TreePrior::Left), Tree::left_branching(8));
    assert_eq!(tree(TreePrior::Right), Tree::right_branching(8));
    // All pairs of words are equally balanced, so the scorer picks among them. But no two
    // neighbours stay single, which takes three pairs at least.
    let balanced = tree(TreePrior::Balanced);
    assert!(balanced.spans().iter().filter(|span| span.len() == 2).count() >= 3);
}
