//! The beam search against a list of every derivation.

use std::ops::Range;

use compsem_corpora::Tree;
use compsem_parsers_ltl::{Beam, SearchConfig, ShiftReduce};
use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{Backend, Batch, Encoder, NodeCounts, Sizes};

use crate::naive::{Naive, Node, double};
use crate::{BACKENDS, assert_close, pass, perturb, random_words, roots_and_gradients};

const LENGTHS: [usize; 6] = [4, 1, 6, 2, 5, 3];
/// The number of binary trees over six words.
const EVERY_TREE: usize = 42;

fn model(seed: u64, width: usize, backend: Backend, lengths: &[usize]) -> (ShiftReduce, Batch) {
    let mut random = Random::new(seed);
    let config = SearchConfig { beam: Beam::fixed(width).unwrap(), ..SearchConfig::default() };
    let model =
        ShiftReduce::new(Sizes::new(5, 9).unwrap(), &config, backend, &mut random, Device::Cpu);
    perturb(&model, 0.7, &mut random);
    (model, Batch::new(random_words(lengths, 5, &mut random), lengths.to_vec()).unwrap())
}

/// A parser with a stack of its own.
struct Derivation {
    stack: Vec<(Range<usize>, Node)>,
    spans: Vec<Range<usize>>,
    score: Tensor,
}

impl Derivation {
    fn value(&self) -> f64 {
        self.score.double_value(&[])
    }

    /// Eq. 8.1 and 8.2.
    fn successors(&self, naive: &Naive, leaves: &[Node]) -> Vec<Self> {
        let [.., slots, missing, weight, bias] = &naive.parameters[..] else { panic!("too few") };
        let shifted = self.stack.last().map_or(0, |(span, _)| span.end);
        let stacked = |depth| self.stack.iter().rev().nth(depth).map(|(_, node)| node);
        let seen = [stacked(0), stacked(1), leaves.get(shifted)].into_iter().zip(missing.unbind(0));
        let terms = seen
            .zip(slots.chunk(3, 1))
            .map(|((node, missing), matrix)| matrix.mv(node.map_or(&missing, |node| &node.h)));
        let scores = (bias + weight.mv(&terms.sum::<Tensor>().tanh())).log_softmax(0, None);

        let next = |action, kept: &[_], span: Range<usize>, node| Self {
            stack: [kept, &[(span.clone(), node)]].concat(),
            spans: [&self.spans[..], &[span]].concat(),
            score: &self.score + scores.get(action),
        };
        let mut all = Vec::from_iter(
            leaves
                .get(shifted)
                .map(|leaf| next(0, &self.stack, shifted..shifted + 1, leaf.clone())),
        );
        if let [kept @ .., (left_span, left), (_, right)] = &self.stack[..] {
            all.push(next(1, kept, left_span.start..shifted, naive.join(left, right)));
        }
        all
    }
}

/// Best first. With no `width`, nothing is ever pruned.
fn derivations(naive: &Naive, words: &Tensor, width: Option<usize>) -> Vec<Derivation> {
    let leaves: Vec<Node> = words.unbind(0).iter().map(|word| naive.leaf(word)).collect();
    let mut all =
        vec![Derivation { stack: Vec::new(), spans: Vec::new(), score: Tensor::from(0.0) }];
    for _ in 0..2 * leaves.len() - 1 {
        all = all.iter().flat_map(|derivation| derivation.successors(naive, &leaves)).collect();
        all.sort_by(|a, b| b.value().total_cmp(&a.value()));
        all.truncate(width.unwrap_or(usize::MAX));
    }
    all
}

fn sentences(batch: &Batch, words: &Tensor) -> Vec<Tensor> {
    batch.sentences().map(|rows| words.narrow(0, rows.start as i64, rows.len() as i64)).collect()
}

#[test]
fn a_wide_beam_finds_the_best_tree_of_all_and_a_beam_of_one_is_greedy() {
    let mut differences = 0;
    for (seed, backend) in (0..8).zip(BACKENDS.into_iter().cycle()) {
        let [best, greedy] = [(EVERY_TREE, None), (1, Some(1))].map(|(width, naive_width)| {
            let (model, batch) = model(seed, width, backend, &LENGTHS);
            let naive = Naive::of(&model.parameters());
            let encoding = model.encode(&batch, &pass(None)).unwrap();
            let trees: Vec<Tree> =
                encoding.trees.unwrap().into_iter().map(|parse| parse.tree).collect();
            for (at, words) in sentences(&batch, &double(batch.inputs())).iter().enumerate() {
                let all = derivations(&naive, words, naive_width);
                assert_eq!(all.len(), [1, 1, 2, 5, 14, EVERY_TREE][LENGTHS[at] - 1].min(width));
                assert_eq!(trees[at], Tree::from_spans(LENGTHS[at], all[0].spans.clone()).unwrap());
                assert_close(
                    &[encoding.roots.get(at as i64)],
                    &[all[0].stack[0].1.h.shallow_clone()],
                );
            }
            trees
        });
        differences += usize::from(best != greedy);
    }
    assert!(differences > 0, "the cases should tell the two searches apart");
}

#[test]
fn the_scorer_and_the_cell_get_the_naive_gradient_on_both_back_ends() {
    for (seed, width) in [(1, 3), (2, 5), (3, EVERY_TREE)] {
        for backend in BACKENDS {
            let (model, batch) = model(seed, width, backend, &LENGTHS);
            let naive = Naive::of(&model.parameters());
            let words = double(batch.inputs());
            let root = |words: &Tensor| {
                let beam = derivations(&naive, words, Some(width));
                let soft = Tensor::stack(&beam.iter().map(|end| &end.score).collect::<Vec<_>>(), 0)
                    .softmax(0, None);
                let roots =
                    Tensor::stack(&beam.iter().map(|end| &end.stack[0].1.h).collect::<Vec<_>>(), 0);
                roots.get(0) + (&soft - soft.detach()).matmul(&roots)
            };
            let expected = naive
                .results(&sentences(&batch, &words).iter().map(root).collect::<Vec<_>>(), &words);
            let found =
                roots_and_gradients(&model, &batch, model.encode(&batch, &pass(Some(0))).unwrap());
            assert_close(&found, &expected);
            let scorer = &found[found.len() - 4..];
            assert!(scorer.iter().all(|gradient| gradient.norm().double_value(&[]) > 1e-4));
        }
    }
}

#[test]
fn equal_subtrees_are_computed_once() {
    let counts = |width| {
        let (model, batch) = model(1, width, Backend::Fused, &[4]);
        model.encode(&batch, &pass(None)).unwrap().node_counts.unwrap()
    };
    assert_eq!(counts(1), NodeCounts { computed: 7, naive: 7 });
    // 4 words have 3 subtrees of two, 4 of three and 5 of four. The beam grows 1, 1, 2, 3, 5, 5, 5.
    assert_eq!(counts(5), NodeCounts { computed: 4 + 3 + 4 + 5, naive: 22 });
}

#[test]
fn a_wider_scorer_has_more_weights_and_noise_moves_only_training() {
    let mut random = Random::new(1);
    let config =
        SearchConfig { scorer_size: Some(20), noise: Some(2.0), ..SearchConfig::default() };
    let sizes = Sizes::new(5, 9).unwrap();
    let parser = ShiftReduce::new(sizes, &config, Backend::Fused, &mut random, Device::Cpu);
    assert_eq!(parser.parameters()[4].size(), [20, 27]);
    let (_, batch) = model(1, 5, Backend::Fused, &LENGTHS);
    let trees = |training| parser.encode(&batch, &pass(training)).unwrap().trees;
    assert!(trees(None) == trees(None) && trees(Some(1)) == trees(Some(1)));
    assert!(trees(Some(1)) != trees(None) && trees(Some(1)) != trees(Some(2)));
}
