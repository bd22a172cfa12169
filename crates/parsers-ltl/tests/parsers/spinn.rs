//! SPINN against a version that takes one sentence and one action at a time.

use compsem_corpora::Tree;
use compsem_parsers_ltl::{Spinn, Teaching};
use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, Error, Sizes};

use crate::naive::{Naive, Node, double};
use crate::{assert_close, pass, perturb, random_words};

fn model(teaching: Teaching, lengths: &[usize]) -> (Spinn, Batch) {
    let mut random = Random::new(1);
    let model = Spinn::new(Sizes::new(4, 6).unwrap(), teaching, &mut random, Device::Cpu);
    perturb(&model, 0.3, &mut random);
    (model, Batch::new(random_words(lengths, 4, &mut random), lengths.to_vec()).unwrap())
}

/// Builds `tree`. Returns the root's output, and the log-probability of each free choice.
fn follow(naive: &Naive, words: &Tensor, tree: &Tree) -> (Tensor, Vec<Tensor>) {
    let [.., context, gate_weight, gate_bias, weight, bias] = &naive.parameters[..] else {
        panic!("too few")
    };
    let mut queue: Vec<Node> = words.unbind(0).iter().rev().map(|word| naive.leaf(word)).collect();
    let zero = queue[0].h.zeros_like();
    let mut stack = Vec::<Node>::new();
    let mut choices = Vec::new();
    let mut h = weight.get(0).zeros_like();
    let mut c = weight.get(0).zeros_like();
    let mut spans = tree.spans().iter().peekable();
    while stack.len() > 1 || !queue.is_empty() {
        let seen = [queue.last(), stack.last(), stack.iter().rev().nth(1)]
            .map(|node| node.map_or(&zero, |node| &node.h));
        let gates = (gate_weight.mv(&Tensor::cat(&[seen[0], seen[1], seen[2], &h], 0)) + gate_bias)
            .chunk(4, 0);
        c = c * gates[1].sigmoid() + gates[2].tanh() * gates[0].sigmoid();
        h = gates[3].sigmoid() * c.tanh();
        let reduces = spans.next_if(|span| span.end == tree.leaves() - queue.len()).is_some();
        if stack.len() > 1 && !queue.is_empty() {
            choices.push((weight.mv(&h) + bias).log_softmax(0, None).get(reduces.into()));
        }
        let top = if reduces {
            let children = stack.split_off(stack.len() - 2);
            naive.cell(&h.matmul(context), &children[0], &children[1])
        } else {
            queue.pop().unwrap()
        };
        stack.push(top);
    }
    (stack.remove(0).h, choices)
}

#[test]
fn given_sampled_and_greedy_trees_have_the_naive_values() {
    let lengths = [5, 1, 9, 2, 7];
    let given = lengths.map(Tree::balanced).to_vec();
    for (teaching, training) in [
        (Teaching::Imitation, Some(1)),
        (Teaching::Reinforcement, Some(1)),
        (Teaching::Imitation, None),
    ] {
        let (model, batch) = model(teaching, &lengths);
        let batch = batch.with_trees(given.clone()).unwrap();
        let encoding = model.encode(&batch, &pass(training)).unwrap();
        let trees: Vec<Tree> =
            encoding.trees.unwrap().into_iter().map(|parse| parse.tree).collect();

        let naive = Naive::of(&model.parameters());
        let words = double(batch.inputs());
        let sentences = words.split_with_sizes(lengths.map(|length| length as i64), 0);
        let (roots, choices): (Vec<_>, Vec<_>) =
            sentences.iter().zip(&trees).map(|(words, tree)| follow(&naive, words, tree)).unzip();
        assert_close(&[encoding.roots], &[Tensor::stack(&roots, 0)]);
        let all = Tensor::stack(&choices.iter().flatten().collect::<Vec<_>>(), 0);
        match (teaching, training) {
            (_, None) => assert!(all.min().exp().double_value(&[]) >= 0.5),
            (Teaching::Imitation, _) => {
                assert_eq!(trees, given);
                assert_close(&[encoding.auxiliary_loss.unwrap()], &[-all.mean(None)]);
            }
            _ => {
                let sums = choices.iter().map(|choices| {
                    choices.iter().fold(Tensor::from(0.0), |sum, choice| sum + choice)
                });
                assert_close(
                    &[encoding.log_probabilities.unwrap()],
                    &[Tensor::stack(&sums.collect::<Vec<_>>(), 0)],
                );
            }
        }
    }
}

#[test]
fn a_tree_is_sampled_as_often_as_its_probability_says() {
    const DRAWS: usize = 2000;
    let (model, batch) = model(Teaching::Reinforcement, &[3]);
    let copies = Batch::new(batch.inputs().repeat([DRAWS as i64, 1]), vec![3; DRAWS]).unwrap();
    let encoding = model.encode(&copies, &pass(Some(5))).unwrap();
    let trees = encoding.trees.unwrap();
    let share =
        trees.iter().filter(|parse| parse.tree == trees[0].tree).count() as f64 / DRAWS as f64;
    let probability = encoding.log_probabilities.unwrap().double_value(&[0]).exp();
    assert!(
        (share - probability).abs() < 0.03 && (probability - 0.5).abs() > 0.05,
        "{share}, {probability}"
    );
}

#[test]
fn imitation_without_trees_is_an_error() {
    let (model, batch) = model(Teaching::Imitation, &[3]);
    assert!(matches!(model.encode(&batch, &pass(Some(1))), Err(Error::NeedsTrees)));
}

#[test]
fn the_weight_scales_the_second_loss_and_leaves_the_vectors_alone() {
    for teaching in [Teaching::Imitation, Teaching::Reinforcement] {
        let [(plain, plain_roots), (weighted, roots)] = [1.0, 0.25].map(|weight| {
            let (model, batch) = model(teaching, &[5]);
            let model = model.with_loss_weight(weight);
            let batch = batch.with_trees(vec![Tree::left_branching(5)]).unwrap();
            let encoding = model.encode(&batch, &pass(Some(1))).unwrap();
            let loss = encoding.auxiliary_loss.as_ref().or(encoding.log_probabilities.as_ref());
            (loss.unwrap().sum(None).double_value(&[]), encoding.roots.detach())
        });
        assert!(plain != 0.0 && (weighted / plain - 0.25).abs() < 1e-6, "{weighted}, {plain}");
        assert!(roots.equal(&plain_roots));
    }
}
