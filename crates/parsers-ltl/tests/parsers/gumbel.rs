//! The Gumbel tree-LSTM against Choi et al.'s algorithm, a whole sequence at a time.

use compsem_corpora::Tree;
use compsem_parsers_ltl::Gumbel;
use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, TreeLstm};

use crate::naive::{Naive, Node, double};
use crate::{assert_close, pass, perturb, random_words, roots_and_gradients};

/// The root's output, and the tree.
fn compose(naive: &Naive, words: &Tensor, mut noise: Option<Random>) -> (Tensor, Tree) {
    let mut layer: Vec<Node> = words.unbind(0).iter().map(|word| naive.leaf(word)).collect();
    let tree = Tree::by_merging(layer.len(), |pairs| {
        let parents: Vec<Node> =
            layer.windows(2).map(|pair| naive.join(&pair[0], &pair[1])).collect();
        // Eq. 6.3 and 6.4.
        let energies: Vec<Tensor> =
            parents.iter().map(|parent| parent.h.dot(&naive.parameters[4])).collect();
        let noise = noise.as_mut().map_or(vec![0.0; pairs], |noise| noise.gumbel(pairs));
        let soft = (Tensor::stack(&energies, 0).log_softmax(0, None) + Tensor::from_slice(&noise))
            .softmax(0, None);
        let best = soft.argmax(0, false);
        let choice = best.one_hot(pairs as i64) + (&soft - soft.detach());
        let next = |at: usize| {
            let mass =
                |start: usize, end: usize| choice.slice(0, start as i64, end as i64, 1).sum(None);
            let mix = |part: fn(&Node) -> &Tensor| {
                mass(at + 1, pairs) * part(&layer[at])
                    + mass(at, at + 1) * part(&parents[at])
                    + mass(0, at) * part(&layer[at + 1])
            };
            Node { h: mix(|node| &node.h), c: mix(|node| &node.c), best: None }
        };
        layer = (0..pairs).map(next).collect();
        best.int64_value(&[]) as usize
    });
    (layer.remove(0).h, tree)
}

#[test]
fn trees_values_and_gradients_are_the_naive_ones_with_noise_and_without() {
    let lengths = [3, 1, 8, 2, 5, 8];
    for (seed, training) in [(1, Some(7)), (2, Some(8)), (3, None)] {
        let mut random = Random::new(seed);
        let cell = TreeLstm::new(4, 7, &mut random, Device::Cpu);
        let model = Gumbel::new(Box::new(cell), &mut random, Device::Cpu);
        perturb(&model, 0.5, &mut random);
        let batch = Batch::new(random_words(&lengths, 4, &mut random), lengths.to_vec()).unwrap();

        let naive = Naive::of(&model.parameters());
        let words = double(batch.inputs());
        let sentences = words.split_with_sizes(lengths.map(|length| length as i64), 0);
        let noise = |sentence| training.map(|seed| Random::with_stream(seed, sentence));
        let (roots, trees): (Vec<_>, Vec<_>) =
            sentences.iter().zip(0..).map(|(words, at)| compose(&naive, words, noise(at))).unzip();

        let mut encoding = model.encode(&batch, &pass(training)).unwrap();
        assert!(encoding.trees.take().unwrap().into_iter().map(|parse| parse.tree).eq(trees));
        assert_close(
            &roots_and_gradients(&model, &batch, encoding),
            &naive.results(&roots, &words),
        );
    }
}
