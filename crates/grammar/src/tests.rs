//! The chart against the enumeration of every tree, and the gradient against autograd.

use std::ops::Range;

use compsem_corpora::Sentence;
use compsem_tensor::{Random, Tensor, to_vec};

use crate::chart::Chart;
use crate::phases::{Draw, Relation, Shape};
use crate::rules::{Counts, Rules};
use crate::spans::Spans;
use crate::{Error, Grammar, GrammarConfig, Parse};

/// More words than one block of the softmax holds.
const SHAPE: Shape = Shape { phrases: 16, size: 32, words: 250 };

/// The spans of each binary tree over `span`.
fn all_trees(span: Range<usize>) -> Vec<Vec<Range<usize>>> {
    let mut trees = if span.len() == 1 { vec![Vec::new()] } else { Vec::new() };
    for middle in span.start + 1..span.end {
        for left in all_trees(span.start..middle) {
            for right in all_trees(middle..span.end) {
                trees.push([std::slice::from_ref(&span), &left, &right].concat());
            }
        }
    }
    trees
}

/// The grammar's formulas in libtorch, in double precision.
struct Oracle {
    root: Tensor,
    /// L and R, `[phrases, symbols]`.
    children: [Tensor; 2],
    /// `[tags, words]`.
    emissions: Tensor,
}

impl Oracle {
    fn new(weights: &Tensor) -> Self {
        let rows = |values: Range<usize>| {
            weights
                .narrow(0, values.start as i64, values.len() as i64)
                .view([-1, SHAPE.size as i64])
        };
        let scale = |draw| weights.get(SHAPE.log_scale(draw) as i64).exp();
        let angle = |vectors: &Tensor| {
            let parts = vectors.chunk(2, 1);
            Tensor::complex(&parts[0], &parts[1])
        };
        let turn = |relation, parents: &Tensor| {
            let turned = angle(&rows(SHAPE.relation(relation))) * angle(parents);
            Tensor::cat(&[turned.real(), turned.imag()], 1) * (SHAPE.size as f64 / 2.0).sqrt()
        };
        let symbols = rows(SHAPE.symbols(0..3 * SHAPE.phrases));
        let phrases = rows(SHAPE.symbols(0..SHAPE.phrases));
        let tags = rows(SHAPE.symbols(SHAPE.phrases..3 * SHAPE.phrases));
        let choose = |queries: Tensor, keys: &Tensor, draw| {
            (queries.mm(&keys.tr()) * scale(draw)).softmax(1, None)
        };
        Self {
            root: choose(rows(SHAPE.relation(Relation::Root)), &phrases, Draw::Root).view(-1),
            children: [Relation::Left, Relation::Right]
                .map(|side| choose(turn(side, &phrases), &symbols, Draw::Child)),
            emissions: choose(turn(Relation::Emit, &tags), &rows(SHAPE.word_values()), Draw::Word),
        }
    }

    /// Each symbol's probability of the part of one `tree` that is over `span`.
    fn symbols(&self, tree: &[Range<usize>], span: Range<usize>, words: &[usize]) -> Tensor {
        let phrases = SHAPE.phrases as i64;
        if span.len() == 1 {
            return self
                .emissions
                .select(1, words[span.start] as i64)
                .constant_pad_nd([phrases, 0]);
        }
        let lefts = tree.iter().filter(|left| left.start == span.start && left.end < span.end);
        let middle = lefts.map(|left| left.end).max().unwrap_or(span.start + 1);
        let left = self.children[0].mv(&self.symbols(tree, span.start..middle, words));
        let right = self.children[1].mv(&self.symbols(tree, middle..span.end, words));
        (left * right).constant_pad_nd([0, 2 * phrases])
    }

    /// Each tree's probability times its weight.
    fn trees(&self, words: &[usize], chart: &Chart) -> Tensor {
        let spans = Spans(words.len());
        let weigh = |tree: Vec<Range<usize>>| {
            let log_weight: f32 =
                tree.iter().map(|span| chart.log_weights[spans.at(span.start, span.len())]).sum();
            let is_right_child = |&at: &usize| tree.iter().any(|span| span.end == at + 1);
            let ends = (0..words.len()).filter(is_right_child).map(|at| chart.end_weights[at]);
            let weight = log_weight.exp() * ends.product::<f32>();
            let top = self.symbols(&tree, 0..words.len(), words).narrow(0, 0, SHAPE.phrases as i64);
            top.dot(&self.root) * f64::from(weight)
        };
        Tensor::stack(&Vec::from_iter(all_trees(0..words.len()).into_iter().map(weigh)), 0)
    }
}

#[test]
fn likelihoods_marginals_and_gradients_are_those_of_the_enumerated_trees() {
    let mut random = Random::new(3);
    let weights = SHAPE.draw(&mut random);
    let tracked = Tensor::from_slice(&Vec::from_iter(weights.iter().copied().map(f64::from)))
        .set_requires_grad(true);
    let oracle = Oracle::new(&tracked);
    let mut rules = Rules::new(SHAPE, &weights);
    let mut chart = Chart::default();
    let mut counts = [Counts::default(), Counts::default()];
    counts.iter_mut().for_each(|counts| counts.clear(SHAPE.phrases));
    let mut loss = Tensor::from(0.0);
    for (at, words) in [&[7, 249, 7, 96, 0, 130][..], &[95, 7], &[1, 2, 3]].into_iter().enumerate()
    {
        let spans = chart.start(words.len());
        chart.log_weights = random.normal(spans.count(), 1.0);
        chart.end_weights = random.normal(words.len(), 1.0).into_iter().map(f32::exp).collect();
        let trees = oracle.trees(words, &chart);
        let likelihood = trees.sum(None).log();
        assert!((chart.inside(&rules, words) - likelihood.double_value(&[])).abs() < 1e-4);
        loss -= likelihood;

        chart.outside(&rules);
        let mut marginals = vec![0.0; spans.count()];
        let trees_with_shares =
            all_trees(0..words.len()).into_iter().zip(to_vec(&(&trees / trees.sum(None))));
        for (tree, share) in trees_with_shares {
            tree.iter().for_each(|span| marginals[spans.at(span.start, span.len())] += share);
        }
        assert!(marginals.iter().zip(&chart.marginals).all(|(a, b)| (a - b).abs() < 1e-4));
        let sum = |tree: &Vec<Range<usize>>| {
            tree.iter().map(|span| marginals[spans.at(span.start, span.len())]).sum()
        };
        let best = all_trees(0..words.len()).iter().map(sum).fold(0.0, f32::max);
        assert!((sum(&spans.best_tree(&marginals)) - best).abs() < 1e-5);
        chart.count(&rules, words, &mut counts[at % 2]);
    }

    loss.backward();
    let mut gradient = vec![f32::NAN; SHAPE.count()];
    rules.backward(&weights, &counts.each_ref(), &mut gradient);
    for (at, (found, expected)) in gradient.iter().zip(to_vec(&tracked.grad())).enumerate() {
        assert!(
            (found - expected).abs() < 1e-3 * (1.0 + expected.abs()),
            "{at}: {found}, {expected}"
        );
    }
}

#[test]
fn a_long_sentence_neither_underflows_nor_loses_its_marginals() {
    let mut random = Random::new(1);
    let rules = Rules::new(SHAPE, &SHAPE.draw(&mut random));
    let words = Vec::from_iter((0..120).map(|_| random.below(SHAPE.words)));
    let mut chart = Chart::default();
    chart.start(words.len());
    assert!((-2000.0..-300.0).contains(&chart.inside(&rules, &words)));
    chart.outside(&rules);
    assert!((chart.marginals.iter().sum::<f32>() - 119.0).abs() < 0.1);
}

fn toy_text() -> Vec<Sentence> {
    let mut random = Random::new(1);
    let mut pick = |words: [&'static str; 3]| words[random.below(3)];
    let mut sentence = |_| {
        let nouns = [(); 2]
            .map(|()| format!("{} {}", pick(["the", "a", "every"]), pick(["cat", "dog", "owl"])));
        Sentence::from_text(&format!(
            "{} {} , {} .",
            nouns[0],
            pick(["sees", "bites", "likes"]),
            nouns[1]
        ))
    };
    (0..96).map(&mut sentence).collect()
}

fn small() -> GrammarConfig {
    GrammarConfig {
        phrases: 16,
        dimensions: 32,
        epochs: Some(6),
        batch_size: 16,
        learning_rate: 0.02,
        voters: 2,
        members: 2,
        ..GrammarConfig::default()
    }
}

#[test]
fn punctuation_shapes_the_trees_of_a_grammar_that_is_unsure() {
    let text = toy_text();
    let follows_comma = |uses_punctuation| {
        let config = GrammarConfig { uses_punctuation, learning_rate: 1e-6, members: 8, ..small() };
        let config = GrammarConfig { epochs: Some(1), voters: 0, ..config };
        let (grammar, _) = config.train(&text, &text[..20], |_| {}).unwrap();
        let has_both_pieces =
            |parse: &Parse| [0..3, 4..6, 0..7].iter().all(|span| parse.tree.spans().contains(span));
        grammar.parse_all(&text).unwrap().iter().all(has_both_pieces)
    };
    assert_eq!([true, false].map(follows_comma), [true, false]);
}

#[test]
fn a_grammar_learns_its_language_and_is_saved_whole() {
    let text = toy_text();
    let config = GrammarConfig { uses_punctuation: true, ..small() };
    let (grammar, report) = config.train(&text, &text[..20], |_| {}).unwrap();
    // Each place has three words, and there are nine in all.
    assert!(report.members.iter().all(|member| member.perplexity() < 4.5), "{report:?}");
    let parse = grammar.parse(&text[0]).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("toy.grammar");
    grammar.save(&path).unwrap();
    assert_eq!(Grammar::load(&path).unwrap().parse(&text[0]).unwrap(), parse);
    for text in ["!", "( cat )", "? ?"] {
        assert!(grammar.parse(&Sentence::from_text(text)).unwrap().tree.spans().len() <= 1);
    }
}

#[test]
fn a_short_text_gets_more_epochs_unless_they_are_set() {
    let text = &toy_text()[..16];
    let epochs_taken = |epochs| {
        let config = GrammarConfig { epochs, voters: 0, members: 1, ..small() };
        let (_, report) = config.train(text, text, |_| {}).unwrap();
        report.members[0].perplexities.len()
    };
    assert_eq!([None, Some(3)].map(epochs_taken), [40, 3]);
    let usual = GrammarConfig::default();
    assert_eq!([2000, 100_000].map(|sentences| usual.epochs_for(sentences)), [16, 4]);
}

#[test]
fn a_run_that_is_stopped_goes_on_to_the_same_weights() {
    let text = toy_text();
    let (whole, _) = small().train(&text, &text, |_| {}).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let checkpoint = Some(folder.path().join("checkpoint"));
    // These are within a voter, between the voters and the members, and within a member.
    for epochs in [8, 12, 15] {
        let config = GrammarConfig { checkpoint: checkpoint.clone(), ..small() };
        let stop = |progress: compsem_tensor::Progress| {
            if progress.done >= epochs * text.len() {
                config.cancel.cancel();
            }
        };
        assert!(matches!(config.train(&text, &text, stop), Err(Error::Cancelled(_))));
    }
    let config = GrammarConfig { checkpoint, ..small() };
    assert!(matches!(config.train(&text[1..], &text, |_| {}), Err(Error::OtherRun(_))));
    let mut first = None;
    let (resumed, _) =
        config.train(&text, &text, |progress| _ = first.get_or_insert(progress.done)).unwrap();
    assert_eq!(first, Some(15 * text.len()));
    assert_eq!(resumed.members, whole.members);
}
