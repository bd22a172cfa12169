//! Each baseline against its equations, written out for one node at a time.

use compsem_corpora::{Dependencies, Tree};
use compsem_tensor::{Device, Parameter, Random, Tensor, to_vec};
use compsem_treelstm::{
    Backend, BagOfWords, Batch, Cell, CellKind, ChildSum, Encoder, Error, FixedTree, LeafLstm,
    Lstm, OnLstm, Pass, Sizes, TreeShape,
};

const LENGTHS: [usize; 4] = [2, 5, 1, 4];

fn tree_lstm() -> Box<dyn Cell> {
    CellKind::TreeLstm.constructor()(sizes(), &mut Random::new(1), Device::Cpu)
}

fn sizes() -> Sizes {
    Sizes::new(3, 6).unwrap()
}

fn batch() -> Batch {
    let words = Tensor::from_slice(&Random::new(2).normal(3 * LENGTHS.iter().sum::<usize>(), 1.0));
    Batch::new(words.view([-1, 3]).detach().set_requires_grad(true), LENGTHS.to_vec()).unwrap()
}

fn flat_trees() -> Vec<Tree> {
    let inner = [vec![], vec![0..3, 3..5], vec![], vec![1..3, 0..4]];
    let tree = |(length, inner): (usize, Vec<_>)| {
        Tree::from_spans(length, inner.into_iter().chain(Some(0..length))).unwrap()
    };
    LENGTHS.into_iter().zip(inner).map(tree).collect()
}

/// `naive` maps a sentence's number and words to its nodes and its root. Gradients must agree too.
#[track_caller]
fn check(
    encoder: &dyn Encoder,
    batch: &Batch,
    naive: impl Fn(usize, Vec<Tensor>) -> (Vec<Tensor>, Tensor),
) {
    let words = batch.inputs().unbind(0);
    let sentences =
        batch.sentences().map(|rows| words[rows].iter().map(Tensor::shallow_clone).collect());
    let (nodes, roots): (Vec<_>, Vec<_>) =
        sentences.enumerate().map(|(at, words)| naive(at, words)).unzip();
    let expected = Tensor::stack(&nodes.into_iter().flatten().chain(roots).collect::<Vec<_>>(), 0);

    let pass = Pass { nodes: true, ..Pass::default() };
    let encoding = encoder.encode(batch, &pass).unwrap();
    let found = Tensor::cat(
        &encoding.nodes.iter().flatten().chain([&encoding.roots]).collect::<Vec<_>>(),
        0,
    );
    assert!(found.allclose(&expected, 1e-4, 1e-5, false));

    // Opposite losses leave no gradient if the two agree.
    expected.sin().sum(None).backward();
    assert!(batch.inputs().grad().abs().max().double_value(&[]) > 1e-2);
    encoding.backward(&-found.sin().sum(None));
    for gradient in
        encoder.parameters().iter().map(|parameter| parameter.grad()).chain([batch.inputs().grad()])
    {
        assert!(gradient.abs().max().double_value(&[]) < 1e-4);
    }
}

fn with_last_as_root(nodes: Vec<Tensor>) -> (Vec<Tensor>, Tensor) {
    let root = nodes[nodes.len() - 1].shallow_clone();
    (nodes, root)
}

/// Tai et al.'s eq. 2 to 8, from the children's outputs and memories. With one child it is eq. 6.1.
fn child_sum(
    parameters: &[Parameter],
    word: Option<&Tensor>,
    children: &[&[Tensor; 2]],
) -> [Tensor; 2] {
    let [w, u, b] = parameters else { panic!("three parameters") };
    let input = word.map_or(b.shallow_clone(), |word| w.mv(word) + &**b);
    let gates =
        children.iter().fold(input.shallow_clone(), |sum, [h, _]| sum + u.mv(h)).chunk(4, 0);
    let kept = children.iter().map(|[h, c]| (&input + u.mv(h)).chunk(4, 0)[1].sigmoid() * c);
    let c = kept.fold(gates[0].sigmoid() * gates[2].tanh(), |sum, kept| sum + kept);
    [gates[3].sigmoid() * c.tanh(), c]
}

fn outputs(states: Vec<[Tensor; 2]>) -> Vec<Tensor> {
    states.into_iter().map(|[h, _]| h).collect()
}

#[test]
fn the_bag_of_words_adds_squashed_projections() {
    let bag = BagOfWords::new(sizes(), &mut Random::new(1), Device::Cpu);
    let parameters = bag.parameters();
    check(&bag, &batch(), |_, words| {
        let terms: Vec<Tensor> =
            words.iter().map(|word| (parameters[0].mv(word) + &*parameters[1]).tanh()).collect();
        let sum = terms.iter().sum();
        (terms, sum)
    });
}

#[test]
fn the_lstm_follows_eq_6_1_and_starts_with_a_forget_bias_of_one() {
    let lstm = Lstm::new(sizes(), &mut Random::new(1), Device::Cpu);
    assert_eq!(to_vec(&lstm.parameters()[2]), [[0.0; 6], [1.0; 6], [0.0; 6], [0.0; 6]].concat());
    check(&lstm, &batch(), |_, words| {
        let mut steps = Vec::new();
        for word in &words {
            steps.push(child_sum(&lstm.parameters(), Some(word), &Vec::from_iter(steps.last())));
        }
        with_last_as_root(outputs(steps))
    });
}

#[test]
fn child_sum_composes_constituents_of_any_branching() {
    let model = ChildSum::new(sizes(), &mut Random::new(1), Device::Cpu);
    let trees = flat_trees();
    check(&model, &batch().with_trees(trees.clone()).unwrap(), |sentence, words| {
        let mut nodes: Vec<_> =
            words.iter().map(|word| child_sum(&model.parameters(), Some(word), &[])).collect();
        for children in trees[sentence].children() {
            let children: Vec<_> = children.into_iter().map(|child| &nodes[child]).collect();
            nodes.push(child_sum(&model.parameters(), None, &children));
        }
        with_last_as_root(outputs(nodes))
    });
}

#[test]
fn child_sum_composes_dependencies_whose_arcs_cross() {
    fn node(model: &ChildSum, heads: &[usize], words: &[Tensor], word: usize) -> [Tensor; 2] {
        let dependents = (0..heads.len()).filter(|&other| heads[other] == word + 1);
        let children: Vec<_> = dependents.map(|other| node(model, heads, words, other)).collect();
        child_sum(&model.parameters(), Some(&words[word]), &children.iter().collect::<Vec<_>>())
    }
    let heads: [&[usize]; 4] = [&[2, 0], &[3, 4, 0, 3, 3], &[0], &[0, 1, 2, 3]];
    let trees = heads.map(|heads| {
        Dependencies::new(heads.iter().map(|head| head.checked_sub(1)).collect()).unwrap()
    });
    let model = ChildSum::new(sizes(), &mut Random::new(1), Device::Cpu);
    check(&model, &batch().with_dependencies(trees.to_vec()).unwrap(), |sentence, words| {
        let nodes = outputs(
            (0..words.len()).map(|word| node(&model, heads[sentence], &words, word)).collect(),
        );
        let root =
            nodes[heads[sentence].iter().position(|&head| head == 0).unwrap()].shallow_clone();
        (nodes, root)
    });
}

#[test]
fn a_fixed_tree_follows_eq_6_2_over_its_shape_on_both_back_ends() {
    let shapes = [
        (TreeShape::Left, LENGTHS.map(Tree::left_branching).to_vec()),
        (TreeShape::Right, LENGTHS.map(Tree::right_branching).to_vec()),
        (TreeShape::Balanced, LENGTHS.map(Tree::balanced).to_vec()),
        (TreeShape::Given, flat_trees().iter().map(Tree::binarised).collect()),
    ];
    for (shape, trees) in shapes {
        for backend in [Backend::Fused, Backend::Libtorch] {
            let model = FixedTree::new(tree_lstm(), shape, backend);
            let [w, u, v, b] = &model.parameters()[..] else { panic!("four parameters") };
            let cell = |terms: Tensor, [left, right]: [&Tensor; 2]| {
                let gates = (terms + &**b).chunk(5, 0);
                let c = left * gates[1].sigmoid()
                    + right * gates[2].sigmoid()
                    + gates[3].tanh() * gates[0].sigmoid();
                [gates[4].sigmoid() * c.tanh(), c]
            };
            check(&model, &batch().with_trees(flat_trees()).unwrap(), |sentence, words| {
                let mut nodes: Vec<_> = words
                    .iter()
                    .map(|word| cell(word.matmul(w), [&Tensor::from(0_f32); 2]))
                    .collect();
                for children in trees[sentence].children() {
                    let [[left_h, left_c], [right_h, right_c]] =
                        [0, 1].map(|side| &nodes[children[side]]);
                    nodes.push(cell(left_h.matmul(u) + right_h.matmul(v), [left_c, right_c]));
                }
                with_last_as_root(outputs(nodes))
            });
        }
    }
}

#[test]
fn random_trees_change_with_the_training_seed_and_given_ones_must_be_there() {
    let model = |shape| FixedTree::new(tree_lstm(), shape, Backend::Fused);
    let trees = |training| {
        let pass = Pass { trees: true, training, ..Pass::default() };
        model(TreeShape::Random).encode(&batch(), &pass).unwrap().trees
    };
    assert_eq!(trees(None), trees(None));
    assert_ne!(trees(Some(1)), trees(Some(2)));
    assert!(matches!(
        model(TreeShape::Given).encode(&batch(), &Pass::default()),
        Err(Error::NeedsTrees)
    ));
    assert!(batch().with_trees(vec![Tree::balanced(12)]).is_err());
}

#[test]
fn on_lstm_follows_its_master_gates() {
    let encoder = OnLstm::new(sizes(), &mut Random::new(1), Device::Cpu);
    let [w, u, b, master_w, master_b, master_u] = &encoder.parameters()[..] else { panic!("six") };
    check(&encoder, &batch(), |_, words| {
        let mut h = Tensor::from_slice(&[0_f32; 6]);
        let mut c = h.shallow_clone();
        let mut step = |word: &Tensor| {
            let gates = (w.mv(word) + u.mv(&h) + &**b).chunk(4, 0);
            let masters = (master_w.mv(word) + master_u.mv(&h) + &**master_b).chunk(2, 0);
            // Two levels of three units.
            let cumax = |terms: &Tensor| {
                terms.softmax(0, None).cumsum(0, None).view([2, 1]).repeat([1, 3]).view(6)
            };
            let keep = cumax(&masters[0]);
            let write = 1.0_f64 - cumax(&masters[1]);
            let forget = &keep * (gates[1].sigmoid() * &write + 1.0 - &write);
            let input = write * (gates[0].sigmoid() * &keep + 1.0 - keep);
            c = forget * &c + input * gates[2].tanh();
            h = gates[3].sigmoid() * c.tanh();
            h.shallow_clone()
        };
        with_last_as_root(words.iter().map(&mut step).collect())
    });
}

#[test]
fn a_leaf_has_its_word_and_what_comes_before_and_after_it_in_its_own_sentence() {
    let leaves = LeafLstm::new(3, &mut Random::new(1), Device::Cpu).unwrap();
    let batch = batch();
    let parameters = leaves.parameters();
    let found = leaves.transform(&batch).unwrap();
    let read = |parameters, tokens: Vec<usize>| {
        let step = |state: Option<[Tensor; 2]>, token| {
            let word = batch.inputs().get(token as i64);
            Some(child_sum(parameters, Some(&word), &Vec::from_iter(&state)))
        };
        let [output, _] = tokens.into_iter().fold(None, step).unwrap();
        output
    };
    for tokens in batch.sentences() {
        for token in tokens.clone() {
            let before = read(&parameters[..3], (tokens.start..=token).collect());
            let after = read(&parameters[3..], (token..tokens.end).rev().collect());
            let expected = Tensor::cat(&[batch.inputs().get(token as i64), before, after], 0);
            assert!(found.get(token as i64).allclose(&expected, 1e-4, 1e-5, false));
        }
    }
}
