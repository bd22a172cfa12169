//! The forest's operations, with libtorch's autograd as the oracle for the fused back end.

use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{
    Backend, Batch, Cell, CosineScorer, Error, Forest, Mixing, Scorer, TreeLstm,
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
        for (fused, libtorch) in
            tangle(seed, Backend::Fused).iter().zip(tangle(seed, Backend::Libtorch))
        {
            let error = ((fused - &libtorch).norm() / libtorch.norm()).double_value(&[]);
            assert!(error < 1e-4, "seed {seed}: {error:e}");
        }
    }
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
