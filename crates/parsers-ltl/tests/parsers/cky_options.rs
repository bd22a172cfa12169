//! CKY's options past the thesis: against every tree of a short sentence, and between back ends.

use std::ops::Range;

use compsem_corpora::Tree;
use compsem_parsers_ltl::{Cky, CkyConfig, Prior, Selection, chart_spans};
use compsem_tensor::{Adam, Device, Random, Tensor};
use compsem_treelstm::{Backend, Batch, CellKind, Encoder, Error, Pass, TreePrior};

use crate::naive::{Naive, Node, double};
use crate::{BACKENDS, assert_close, pass, perturb, random_words, roots_and_gradients};

const LENGTHS: [usize; 5] = [7, 1, 2, 11, 4];
type Change = fn(&mut CkyConfig);

fn model(change: impl Fn(&mut CkyConfig), backend: Backend) -> (Cky, Batch) {
    let mut random = Random::new(4);
    let mut config = CkyConfig { input_size: 5, hidden_size: 9, ..CkyConfig::default() };
    change(&mut config);
    let cky = Cky::new(&config, backend, &mut random, Device::Cpu).unwrap();
    perturb(&cky, 0.3, &mut random);
    let batch = Batch::new(random_words(&LENGTHS, 5, &mut random), LENGTHS.to_vec()).unwrap();
    let trees = LENGTHS.map(|length| Tree::by_merging(length, |pairs| random.below(pairs)));
    (cky, batch.with_trees(trees.into()).unwrap())
}

fn trees(cky: &Cky, batch: &Batch, pass: &Pass) -> Vec<Tree> {
    cky.encode(batch, pass).unwrap().trees.unwrap().into_iter().map(|parse| parse.tree).collect()
}

#[test]
fn each_option_changes_the_gradients_and_in_the_same_way_on_both_back_ends() {
    let changes: [Change; 7] = [
        |config| config.noise = 0.7,
        |config| config.additive = true,
        |config| config.prior = Some(Prior::new(TreePrior::Balanced, 0.5)),
        |config| config.max_span = Some(3),
        |config| config.tree_loss = 0.5,
        |config| (config.tree_loss, config.max_span, config.noise) = (1.0, Some(4), 1.0),
        |config| {
            config.additive = true;
            config.noise = 0.3;
            config.max_span = Some(5);
            config.prior = Some(Prior::new(TreePrior::Right, 0.2));
        },
    ];
    for selection in [Selection::Annealed, Selection::StraightThrough] {
        let run = |change: Change, backend| {
            let (cky, batch) = model(
                |config| {
                    config.selection = selection;
                    change(config)
                },
                backend,
            );
            let mut pass = pass(Some(3));
            pass.epochs_done = 1.5;
            let results = roots_and_gradients(&cky, &batch, cky.encode(&batch, &pass).unwrap());
            (results, trees(&cky, &batch, &pass))
        };
        let plain = run(|_| {}, Backend::Fused).0;
        for change in changes {
            let [fused, libtorch] = BACKENDS.map(|backend| run(change, backend));
            assert_close(&fused.0, &libtorch.0);
            assert_eq!(fused.1, libtorch.1);
            assert!(!fused.0[1].allclose(&plain[1], 1e-3, 1e-3, false));
        }
    }
}

/// A span's node and total, by recursion over its splits, without a chart.
fn additive(naive: &Naive, words: &Tensor, span: Range<usize>, band: usize) -> (Node, Tensor) {
    if span.len() == 1 {
        return (naive.leaf(&words.get(span.start as i64)), Tensor::from(0.0));
    }
    let mut h = vec![];
    let mut c = vec![];
    let mut energies = vec![];
    let query = &naive.parameters[4];
    for middle in span.clone().skip(1).filter(|middle| span.end - middle <= band) {
        let [left, right] =
            [span.start..middle, middle..span.end].map(|part| additive(naive, words, part, band));
        let node = naive.join(&left.0, &right.0);
        energies.push(node.h.dot(query) / (node.h.norm() * query.norm()) + left.1 + right.1);
        h.push(node.h);
        c.push(node.c);
    }
    let weights = Tensor::stack(&energies, 0).softmax(0, None);
    let [h, c, total] = [h, c, energies].map(|values| weights.matmul(&Tensor::stack(&values, 0)));
    (Node { h, c, best: None }, total)
}

#[test]
fn additive_scores_and_pruning_follow_their_definitions() {
    let lengths = [6, 1, 2, 4];
    for (band, backend) in [1, 3, 9].into_iter().flat_map(|band| BACKENDS.map(|b| (band, b))) {
        let (cky, _) =
            model(|config| (config.additive, config.max_span) = (true, Some(band)), backend);
        let batch =
            Batch::new(random_words(&lengths, 5, &mut Random::new(1)), lengths.into()).unwrap();
        let naive = Naive::of(&cky.parameters());
        let words = double(batch.inputs());
        let roots: Vec<_> =
            batch.sentences().map(|tokens| additive(&naive, &words, tokens, band).0.h).collect();
        let found = roots_and_gradients(&cky, &batch, cky.encode(&batch, &pass(None)).unwrap());
        // With one split to each span, the query has no gradient to compare.
        let compared = found.len() - usize::from(band == 1);
        assert_close(&found[..compared], &naive.results(&roots, &words)[..compared]);
    }
}

#[test]
fn a_pruned_chart_is_linear_in_the_length_and_its_trees_keep_to_the_band() {
    assert_eq!([1000, 2000].map(|length| chart_spans(length, Some(4)).count()), [4990, 9990]);
    for backend in BACKENDS {
        let (cky, batch) = model(|config| config.max_span = Some(3), backend);
        let widths = trees(&cky, &batch, &pass(None)).into_iter().flat_map(|tree| {
            tree.children().into_iter().map(move |children| tree.span_of(children[1]).len())
        });
        assert_eq!(widths.max(), Some(3));
    }
}

#[test]
fn a_strong_prior_gives_its_shape() {
    for (prior, shape) in [
        (TreePrior::Left, Tree::left_branching(4)),
        (TreePrior::Right, Tree::right_branching(4)),
        (TreePrior::Balanced, Tree::from_spans(4, [0..2, 2..4, 0..4]).unwrap()),
    ] {
        let (cky, batch) =
            model(|config| config.prior = Some(Prior::new(prior, 20.0)), Backend::Fused);
        assert_eq!(trees(&cky, &batch, &pass(None))[4], shape);
    }
}

#[test]
fn the_tree_loss_alone_teaches_the_trees_and_flat_trees_teach_nothing() {
    let (cky, batch) =
        model(|config| (config.tree_loss, config.hidden_size) = (1.0, 24), Backend::Fused);
    let given = batch.trees().unwrap().to_vec();
    let mut adam = Adam::new(cky.parameters(), None, 5.0);
    assert_ne!(trees(&cky, &batch, &pass(None)), given);
    for _ in 0..100 {
        let encoding = cky.encode(&batch, &pass(Some(0))).unwrap();
        let nothing = encoding.roots.sum(None) * 0.0;
        encoding.backward(&nothing);
        adam.step(None, 0.02).unwrap();
    }
    assert_eq!(trees(&cky, &batch, &pass(None)), given);

    let flat = LENGTHS.map(|length| Tree::from_spans(length, std::iter::once(0..length)).unwrap());
    let batch = batch.with_trees(flat.into()).unwrap();
    assert!(cky.encode(&batch, &pass(Some(0))).unwrap().auxiliary_loss.is_none());
}

#[test]
fn other_cells_and_the_network_scorer_train_on_libtorch_alone() {
    let changes: [Change; 3] = [
        |config| config.cell = CellKind::LayerNorm.constructor(),
        |config| config.cell = CellKind::Gated.constructor(),
        |config| config.scorer_size = Some(6),
    ];
    for change in changes {
        let (cky, batch) = model(change, Backend::Fused);
        assert!(matches!(cky.encode(&batch, &pass(None)), Err(Error::NeedsLibtorch(_))));
        let (cky, batch) = model(change, Backend::Libtorch);
        let results = roots_and_gradients(&cky, &batch, cky.encode(&batch, &pass(None)).unwrap());
        assert!(results.iter().all(|tensor| tensor.norm().double_value(&[]) > 1e-4));
    }
}
