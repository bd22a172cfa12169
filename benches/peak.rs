//! How much of the machine's best matrix-product speed a whole CKY training step achieves.

use std::hint::black_box;
use std::time::{Duration, Instant};

use compsem_benches::snli_lengths;
use compsem_corpora::Sentence;
use compsem_corpora::synthetic::ToyInference;
use compsem_tensor::kernels::{Packed, Rows, multiply};
use compsem_tensor::{Random, Tensor, tch};
use compsem_training::{Dataset, ModelConfig, Runtime, Training};

const ROUNDS: usize = 3;
const BATCH: usize = 16;
const STEPS: usize = 64;

/// GFLOP/s of calling `work` for a third of a second.
fn speed(operations: usize, mut work: impl FnMut()) -> f64 {
    let started = Instant::now();
    let mut calls = 0;
    while started.elapsed() < Duration::from_millis(333) {
        work();
        calls += 1;
    }
    (calls * operations) as f64 / started.elapsed().as_secs_f64() / 1e9
}

/// The speed of our kernel at its best, on every thread at once: whole tiles, and operands that stay cached.
fn own_kernel() -> f64 {
    let (rows, depth, width) = (48, 128, 256);
    let on_one_thread = |_: rayon::BroadcastContext| {
        let mut matrix = Rows::default();
        let mut packed = Packed::default();
        let mut out = Rows::default();
        matrix.reshape(depth, width);
        matrix.span_mut(0..depth).fill(0.5);
        packed.pack(&matrix);
        out.reshape(rows, width);
        let inputs = vec![0.25; rows * depth];
        speed(2 * rows * depth * width, || {
            multiply(black_box(&inputs), &packed, out.span_mut(0..rows))
        })
    };
    rayon::broadcast(on_one_thread).into_iter().sum()
}

fn libtorch_kernel(threads: usize) -> f64 {
    let square = Tensor::from_slice(&Random::new(1).normal(1 << 20, 1.0)).view([1024, 1024]);
    tch::set_num_threads(threads as i32);
    let speed = speed(2 << 30, || drop(black_box(square.mm(&square))));
    tch::set_num_threads(1);
    speed
}

/// The operations in the model's matrix products, forward and twice that backward, without padding.
fn operations(lengths: [usize; 2]) -> usize {
    let ModelConfig { word_size, hidden_size, head_size, .. } = ModelConfig::default();
    // A leaf has three gates. A span is projected for each side on which it can be a child.
    let chart = |n: usize| (3 * n * word_size + 5 * n * (n - 1) * hidden_size) * hidden_size;
    6 * (lengths.map(chart).iter().sum::<usize>() + 4 * hidden_size * head_size)
}

fn main() {
    let threads = Runtime::default().start_threads(None).expect("nothing has used the threads yet");
    let mut random = Random::new(1);
    let lengths = [0, 1].map(snli_lengths);
    let mut total = 0;
    let train = Dataset::from_nli(ToyInference::new(1).take(BATCH * STEPS).map(|mut pair| {
        let lengths = lengths.each_ref().map(|lengths| lengths[random.below(lengths.len())]);
        total += operations(lengths);
        [pair.premise, pair.hypothesis] = lengths.map(|length| {
            Sentence::from_tokens((0..length).map(|_| random.below(5000).to_string()).collect())
        });
        pair
    }));
    println!("{threads} threads; {:.0} MFLOP a pair", total as f64 / train.len() as f64 / 1e6);
    for _ in 0..ROUNDS {
        let training = Training::new(&train);
        let mut steps = training.steps().expect("the settings are valid");
        let started = Instant::now();
        (0..STEPS).for_each(|_| steps.take().expect("training is stable"));
        let step = total as f64 / started.elapsed().as_secs_f64() / 1e9;
        let own = own_kernel();
        let libtorch = libtorch_kernel(threads);
        let share = 100.0 * step / own.max(libtorch);
        println!(
            "GFLOP/s: training {step:.0}, our kernel {own:.0}, libtorch {libtorch:.0}; {share:.0}% of the peak"
        );
    }
}
