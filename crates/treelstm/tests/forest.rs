//! The forest's operations, with libtorch's autograd as the oracle for the fused back end.

use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{
    Backend, Batch, Cell, CellKind, CosineScorer, Error, Forest, Grove, Mixing, NodeId, Scorer,
    Sizes, TreeLstm,
};

const LENGTHS: [usize; 4] = [6, 1, 9, 4];

fn words(random: &mut Random) -> Tensor {
    Tensor::from_slice(&random.normal(20 * 7, 1.0)).view([20, 7]).detach().set_requires_grad(true)
}

/// Random trees that share nodes with each other and with a chart, read while they still grow.
fn tangle(seed: u64, backend: Backend) -> Vec<Tensor> {
    let mut random = Random::new(seed);
    let cell = TreeLstm::new(7, 11, &mut random, Device::Cpu);
    let scorer = CosineScorer::new(11, &mut random, Device::Cpu);
    let words = words(&mut random);
    let forest =
        Forest::new(&Batch::new(words.tanh(), LENGTHS.to_vec()).unwrap(), &cell, backend).unwrap();
    let mut forest = forest.with_scorer(&scorer, Mixing::soft(0.3).unwrap()).unwrap();
    let mut outputs = Vec::new();
    for _ in 0..3 {
        let mut roots = Vec::new();
        for (sentence, length) in LENGTHS.into_iter().enumerate() {
            let mut nodes: Vec<_> =
                (0..length).map(|position| forest.leaf(sentence, position)).collect();
            if length > 3 {
                let [.., widest] = [0..2, 1..3, 0..3].map(|span| forest.mix(sentence, span));
                nodes.splice(0..3, [widest]);
            }
            while nodes.len() > 1 {
                let at = random.below(nodes.len() - 1);
                let right = nodes.remove(at + 1);
                nodes[at] = forest.join(nodes[at], right);
            }
            roots.extend([nodes[0]; 2]);
        }
        outputs.push(forest.states(&roots));
        // States that the loss does not use must do no harm.
        let _unused = forest.states(&roots[..1]);
    }
    let outputs = Tensor::cat(&outputs, 0);
    forest.backward(
        &(outputs.flatten(0, 1) * Tensor::from_slice(&random.normal(outputs.numel(), 1.0)))
            .sum(None),
    );
    let gradients = [cell.parameters(), scorer.parameters()]
        .concat()
        .into_iter()
        .map(|parameter| parameter.grad());
    [outputs, words.grad()].into_iter().chain(gradients).collect()
}

#[test]
fn joins_and_mixes_agree_between_back_ends() {
    for seed in 0..8 {
        assert_back_ends_agree(|backend| tangle(seed, backend));
    }
}

fn assert_back_ends_agree(results: impl Fn(Backend) -> Vec<Tensor>) {
    let pairs = results(Backend::Fused).into_iter().zip(results(Backend::Libtorch));
    for (at, (fused, libtorch)) in pairs.enumerate() {
        let error = ((fused - &libtorch).norm() / libtorch.norm()).double_value(&[]);
        assert!(error < 1e-4, "result {at}: {error:e}");
    }
}

/// Composes every pair of neighbours, and keeps the parent whose first value is the highest.
fn easy_first(grove: &mut Grove, sentence: usize, size: usize) -> NodeId {
    let mut nodes = grove.leaves(sentence);
    while nodes.len() > 1 {
        let parents = Vec::from_iter(nodes.windows(2).map(|pair| grove.join(pair[0], pair[1])));
        let outputs = grove.outputs(&parents);
        let first_value = |at: &usize| outputs[at * size];
        let best = (0..parents.len()).max_by(|a, b| first_value(a).total_cmp(&first_value(b)));
        let best = best.unwrap();
        nodes.splice(best..best + 2, [parents[best]]);
    }
    nodes[0]
}

/// The roots that a search finds, and every gradient. Most of its nodes get none.
fn searched(kind: CellKind, size: usize, backend: Backend) -> Vec<Tensor> {
    let mut random = Random::new(size as u64);
    let cell = kind.constructor()(Sizes::new(7, size).unwrap(), &mut random, Device::Cpu);
    // Gains of one and biases of zero would hide a mistake.
    for parameter in cell.parameters() {
        let mut values = parameter.detach();
        values += Tensor::from_slice(&random.normal(values.numel(), 0.1)).view_as(&values);
    }
    let words = words(&mut random);
    let batch = Batch::new(words.tanh(), LENGTHS.to_vec()).unwrap();
    let mut forest = Forest::new(&batch, &*cell, backend).unwrap();
    let roots = forest.search(|grove| {
        let sentences = grove.sentences().to_vec();
        sentences.into_iter().map(|sentence| easy_first(grove, sentence, size)).collect()
    });
    let outputs = forest.states(&roots);
    let direction = Tensor::from_slice(&random.normal(outputs.numel(), 1.0));
    forest.backward(&outputs.flatten(0, 1).dot(&direction));
    let gradients = cell.parameters().into_iter().map(|parameter| parameter.grad());
    [outputs, words.grad()].into_iter().chain(gradients).collect()
}

#[test]
fn a_search_with_either_fused_cell_agrees_with_autograd() {
    for kind in [CellKind::TreeLstm, CellKind::Gated] {
        for size in [3, 11, 16, 37] {
            assert_back_ends_agree(|backend| searched(kind, size, backend));
        }
    }
}

#[test]
fn a_closed_chart_without_gradients_has_the_same_states() {
    let mut random = Random::new(1);
    let cell = TreeLstm::new(7, 200, &mut random, Device::Cpu);
    let scorer = CosineScorer::new(200, &mut random, Device::Cpu);
    // These fill several blocks on each thread.
    let lengths = Vec::from_iter((0..40).map(|_| 1 + random.below(12)));
    let words = random.normal(7 * lengths.iter().sum::<usize>(), 1.0);
    let batch = Batch::new(Tensor::from_slice(&words).view([-1, 7]), lengths.clone()).unwrap();
    let states = || {
        let forest = Forest::new(&batch, &cell, Backend::Fused).unwrap();
        let mut forest = forest.with_scorer(&scorer, Mixing::soft(0.5).unwrap()).unwrap();
        let mut nodes = Vec::new();
        for (sentence, &length) in lengths.iter().enumerate() {
            for width in 1..=length {
                nodes.extend((0..=length - width).map(|at| forest.mix(sentence, at..at + width)));
            }
        }
        forest.close();
        forest.states(&nodes)
    };
    let frozen = compsem_tensor::tch::no_grad(states);
    let tracked = states();
    assert!(frozen.equal(&tracked) && tracked.requires_grad() && !frozen.requires_grad());
}

#[test]
fn gates_that_saturate_together_stay_finite() {
    let extreme = |backend| {
        let mut random = Random::new(1);
        let cell = TreeLstm::new(7, 11, &mut random, Device::Cpu);
        let biases = random.normal(5 * 11, 60.0).into_iter().map(|bias| bias.clamp(-40.0, 40.0));
        cell.parameters()[3].detach().copy_(&Tensor::from_slice(&Vec::from_iter(biases)));
        let batch = Batch::new(words(&mut random), vec![20]).unwrap();
        let mut forest = Forest::new(&batch, &cell, backend).unwrap();
        let nodes = forest.grow(0, &compsem_corpora::Tree::left_branching(20));
        vec![forest.values(&nodes)]
    };
    assert_back_ends_agree(extreme);
}

#[test]
fn another_scorer_runs_on_libtorch_and_is_refused_by_the_fused_back_end() {
    struct PrefersLast;
    impl Scorer for PrefersLast {
        fn energies(&self, outputs: &Tensor) -> Tensor {
            outputs.select(1, 0).ones_like().cumsum(0, None)
        }
    }
    let mut random = Random::new(1);
    let cell = TreeLstm::new(7, 5, &mut random, Device::Cpu);
    let batch = Batch::new(words(&mut random), LENGTHS.to_vec()).unwrap();
    let on = |backend| {
        Forest::new(&batch, &cell, backend)?.with_scorer(&PrefersLast, Mixing::soft(1.0)?)
    };

    assert!(matches!(on(Backend::Fused), Err(Error::NeedsLibtorch(_))));
    let mut forest = on(Backend::Libtorch).unwrap();
    let [.., root] = [0..2, 1..3, 0..3].map(|span| forest.mix(0, span));
    assert_eq!(forest.choice(root).unwrap().left_tokens, 2);
}

#[test]
fn batches_and_temperatures_are_checked() {
    let mut random = Random::new(1);
    assert!(Batch::new(words(&mut random), vec![19]).is_err());
    assert!(Batch::new(words(&mut random), vec![20, 0]).is_err());
    let batch = Batch::new(words(&mut random), vec![20]).unwrap();
    assert!(
        Forest::new(&batch, &TreeLstm::new(8, 5, &mut random, Device::Cpu), Backend::Fused)
            .is_err()
    );
    assert!(Mixing::soft(0.0).is_err() && Mixing::soft(f64::NAN).is_err());
}

/// Takes the gradient of one state with libtorch alone, after its forest has gone.
fn plain_backward(cell: &TreeLstm) -> Result<(), Error> {
    let batch = Batch::new(words(&mut Random::new(1)), LENGTHS.to_vec())?;
    let mut forest = Forest::new(&batch, cell, Backend::Fused)?;
    let parent = forest.join(forest.leaf(0, 0), forest.leaf(0, 1));
    let states = forest.states(&[parent]);
    drop(forest);
    states.sum(None).backward();
    Ok(())
}

#[test]
fn a_plain_backward_is_an_error_at_the_next_step() {
    let cell = TreeLstm::new(7, 11, &mut Random::new(1), Device::Cpu);
    plain_backward(&cell).unwrap();
    assert!(matches!(plain_backward(&cell), Err(Error::LostGradient)));
}

#[test]
#[should_panic(expected = "in place of `loss.backward()`")]
fn a_plain_backward_in_the_last_step_is_reported_when_the_cell_goes() {
    plain_backward(&TreeLstm::new(7, 11, &mut Random::new(1), Device::Cpu)).unwrap();
}
