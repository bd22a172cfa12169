//! Both back ends against the naive version, on seeded random batches.

use compsem_parsers_ltl::{Cky, CkyConfig, Selection};
use compsem_tensor::{Device, Random, Tensor, to_vec};
use compsem_treelstm::{Backend, Batch, Encoder, Pass};

use crate::naive::{Naive, double};
use crate::{BACKENDS, loss, perturb, random_words, relative_error};

/// Enough epochs to reach the lowest temperature.
const COLD: f64 = 20.0;

struct Case {
    seed: u64,
    config: CkyConfig,
    lengths: Vec<usize>,
    pass: Pass,
}

impl Case {
    fn new(seed: u64, selection: Selection, epochs_done: f64) -> Self {
        let mut random = Random::new(seed);
        let mut config = CkyConfig::default();
        (config.input_size, config.hidden_size) =
            [(3, 5), (17, 13), (10, 37), (100, 100), (8, 16)][seed as usize % 5];
        config.selection = selection;
        let mut lengths = vec![1, 2, 5, 3 + random.below(8), 1 + random.below(12)];
        random.shuffle(&mut lengths);
        let pass = Pass { epochs_done, trees: true, ..Pass::default() };
        Self { seed, config, lengths, pass }
    }

    fn model(&self, backend: Backend) -> (Cky, Tensor) {
        let mut random = Random::new(self.seed);
        let cky = Cky::new(&self.config, backend, &mut random, Device::Cpu).unwrap();
        perturb(&cky, 0.15, &mut random);
        (cky, random_words(&self.lengths, self.config.input_size, &mut random))
    }

    /// The outputs, and the gradients of the inputs and of each parameter.
    fn run(&self, backend: Backend) -> Vec<Tensor> {
        let (cky, words) = self.model(backend);
        let batch = Batch::new(words.shallow_clone(), self.lengths.clone()).unwrap();
        let encoding = cky.encode(&batch, &self.pass).unwrap();
        let outputs = encoding.nodes.iter().flatten();
        let outputs = Tensor::cat(&outputs.chain([&encoding.roots]).collect::<Vec<_>>(), 0);
        encoding.backward(&loss(&outputs));
        [outputs, words.grad()]
            .into_iter()
            .chain(cky.parameters().iter().map(|parameter| parameter.grad()))
            .collect()
    }

    fn naive(&self, temperature: f64) -> (Naive, Tensor, Vec<Tensor>) {
        let (cky, words) = self.model(Backend::Libtorch);
        let naive = Naive::new(
            &cky.parameters(),
            temperature,
            self.config.selection == Selection::StraightThrough,
        );
        let words = double(&words);
        let sentences = words.split_with_sizes(
            self.lengths.iter().map(|&length| length as i64).collect::<Vec<_>>(),
            0,
        );
        (naive, words, sentences)
    }

    fn run_naive(&self, temperature: f64) -> Vec<Tensor> {
        let (naive, words, sentences) = self.naive(temperature);
        let mut nodes = Vec::new();
        let mut roots = Vec::new();
        for (sentence, &length) in sentences.iter().zip(&self.lengths) {
            let mut chart: Vec<_> = naive.chart(sentence).into_iter().collect();
            chart.sort_by_key(|(span, _)| (span.len(), span.start));
            roots.extend(
                chart
                    .iter()
                    .filter(|(span, _)| span.len() == length)
                    .map(|(_, node)| node.h.shallow_clone()),
            );
            nodes.extend(chart.into_iter().filter(|_| self.pass.nodes).map(|(_, node)| node.h));
        }
        nodes.extend(roots);
        let outputs = Tensor::stack(&nodes, 0);
        loss(&outputs).backward();
        [outputs, words.grad()]
            .into_iter()
            .chain(naive.parameters.iter().map(Tensor::grad))
            .collect()
    }
}

fn agree_with_naive(selection: Selection, epochs_done: f64, temperature: f64, tolerance: f64) {
    let mut worst = [0.0_f64; 2];
    for seed in 0..10 {
        let mut case = Case::new(seed, selection, epochs_done);
        case.pass.nodes = seed % 2 == 1;
        let expected = case.run_naive(temperature);
        for (backend, worst) in BACKENDS.into_iter().zip(&mut worst) {
            let names = ["outputs", "inputs", "W", "U", "V", "b", "q"];
            for ((name, found), expected) in names.iter().zip(case.run(backend)).zip(&expected) {
                let error = relative_error(&found, expected);
                assert!(error < tolerance, "{name} on {backend} with seed {seed}: {error:e}");
                *worst = worst.max(error);
            }
        }
    }
    println!(
        "{selection:?} at {temperature}: worst error {:.1e} fused, {:.1e} libtorch",
        worst[0], worst[1]
    );
}

#[test]
fn values_and_gradients_agree_at_temperature_one() {
    agree_with_naive(Selection::Annealed, 0.0, 1.0, 1e-4);
}

#[test]
fn the_temperature_halves_over_each_epoch() {
    agree_with_naive(Selection::Annealed, 2.5, 1.0 / 32_f64.sqrt(), 1e-4);
}

#[test]
fn values_and_gradients_agree_at_the_lowest_temperature() {
    agree_with_naive(Selection::Annealed, COLD, 0.005, 1e-2);
}

#[test]
fn straight_through_values_and_gradients_agree_and_do_not_anneal() {
    agree_with_naive(Selection::StraightThrough, COLD, 1.0, 1e-4);
}

#[test]
fn best_trees_and_their_weights_agree() {
    for (seed, backend) in (0..5).flat_map(|seed| BACKENDS.map(|backend| (seed, backend))) {
        let case = Case::new(seed, Selection::Annealed, 4.0);
        let (cky, words) = case.model(backend);
        let trees = cky
            .encode(&Batch::new(words, case.lengths.clone()).unwrap(), &case.pass)
            .unwrap()
            .trees
            .unwrap();
        let (naive, _, sentences) = case.naive(1.0 / 16.0);
        assert_eq!(trees.iter().map(|found| found.tree.leaves()).collect::<Vec<_>>(), case.lengths);
        for (found, sentence) in trees.iter().zip(sentences) {
            assert!(found.tree.is_binary());
            let chart = naive.chart(&sentence);
            let spans = found.tree.spans();
            for (span, &weight) in spans.iter().zip(&found.weights) {
                let (middle, expected) = chart[span].best.unwrap();
                assert!((f64::from(weight) - expected).abs() < 1e-4);
                assert!(
                    [span.start..middle, middle..span.end]
                        .iter()
                        .all(|child| child.len() == 1 || spans.contains(child))
                );
            }
        }
    }
}

#[test]
fn a_thread_count_gives_the_same_bits_twice_and_all_counts_agree() {
    let case = Case::new(3, Selection::Annealed, 1.0);
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| case.run(Backend::Fused))
    };
    let single = on_threads(1);
    for threads in [1, 2, 7] {
        for ((first, second), single) in
            on_threads(threads).iter().zip(on_threads(threads)).zip(&single)
        {
            assert!(first.equal(&second));
            assert!(relative_error(first, single) < 1e-5);
        }
    }
}

#[test]
fn a_batch_gives_what_its_sentences_give_alone() {
    for backend in BACKENDS {
        let case = Case { lengths: vec![1, 2, 5], ..Case::new(1, Selection::Annealed, 0.0) };
        let run = |groups: &[(i64, &[usize])]| {
            let (cky, words) = case.model(backend);
            let mut outputs = Vec::new();
            for &(first, lengths) in groups {
                let inputs = words.narrow(0, first, lengths.iter().sum::<usize>() as i64);
                let encoding =
                    cky.encode(&Batch::new(inputs, lengths.to_vec()).unwrap(), &case.pass).unwrap();
                let roots = encoding.roots.shallow_clone();
                encoding.backward(&roots.square().sum(None));
                outputs.push(roots);
            }
            let gradients = cky.parameters().into_iter().map(|parameter| parameter.grad());
            [Tensor::cat(&outputs, 0), words.grad()]
                .into_iter()
                .chain(gradients)
                .collect::<Vec<_>>()
        };
        for (together, alone) in
            run(&[(0, &[1, 2, 5])]).iter().zip(run(&[(3, &[5]), (0, &[1]), (1, &[2])])).skip(1)
        {
            assert!(relative_error(together, &alone) < 1e-5, "{backend}");
        }
        assert!(
            relative_error(
                &run(&[(0, &[1, 2, 5])])[0],
                &run(&[(0, &[1]), (1, &[2]), (3, &[5])])[0]
            ) < 1e-5
        );
    }
}

#[test]
fn zero_vectors_give_finite_results() {
    for backend in BACKENDS {
        let cky =
            Cky::new(&CkyConfig::default(), backend, &mut Random::new(1), Device::Cpu).unwrap();
        let batch = Batch::new(Tensor::from_slice(&[0_f32; 400]).view([4, 100]), vec![4]).unwrap();
        let encoding = cky.encode(&batch, &Pass::default()).unwrap();
        let total = loss(&encoding.roots);
        encoding.backward(&total);
        let gradients =
            cky.parameters().into_iter().flat_map(|parameter| to_vec(&parameter.grad()));
        assert!(gradients.chain(to_vec(&total)).all(f32::is_finite), "{backend}");
    }
}
