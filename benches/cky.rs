//! The 100D CKY encoder, forward and forward+backward, by sentence length and back end.

use std::hint::black_box;
use std::time::Duration;

use compsem_parsers_ltl::{Cky, CkyConfig};
use compsem_tensor::{Device, Random, Tensor, tch};
use compsem_treelstm::{Backend, Batch, Encoder, Pass};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const LENGTHS: [usize; 5] = [5, 10, 20, 40, 80];
/// More would not fit in a laptop's memory on the libtorch back end at length 80.
const SENTENCES: usize = 4;

fn forward(cky: &Cky, batch: &Batch) {
    let _guard = tch::no_grad_guard();
    let _ = black_box(cky.encode(batch, &Pass::default()).expect("the batch is valid").roots);
}

fn forward_and_backward(cky: &Cky, batch: &Batch) {
    let encoding = cky.encode(batch, &Pass::default()).expect("the batch is valid");
    let loss = encoding.roots.square().sum(None);
    encoding.backward(&loss);
}

fn by_length(criterion: &mut Criterion, name: &str, step: fn(&Cky, &Batch)) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(SENTENCES as u64)).sampling_mode(SamplingMode::Flat);
    let config = CkyConfig::default();
    let cores = tch::get_num_threads();
    // As in training, libtorch keeps to one thread beside the fused back end's.
    for (backend, libtorch_threads) in [(Backend::Fused, 1), (Backend::Libtorch, cores)] {
        tch::set_num_threads(libtorch_threads);
        let mut random = Random::new(1);
        let cky =
            Cky::new(&config, backend, &mut random, Device::Cpu).expect("the defaults are valid");
        for length in LENGTHS {
            let words =
                Tensor::from_slice(&random.normal(SENTENCES * length * config.input_size, 0.4));
            let words = words.view([-1, config.input_size as i64]).detach().set_requires_grad(true);
            let batch = Batch::new(words, vec![length; SENTENCES]).expect("the lengths add up");
            group.bench_function(BenchmarkId::new(backend.to_string(), length), |bencher| {
                bencher.iter(|| step(&cky, &batch))
            });
        }
    }
    group.finish();
}

fn main() {
    let criterion = Criterion::default().sample_size(10).warm_up_time(Duration::from_secs(1));
    let mut criterion = criterion.measurement_time(Duration::from_secs(2)).configure_from_args();
    by_length(&mut criterion, "cky_forward", forward);
    by_length(&mut criterion, "cky_forward_backward", forward_and_backward);
    criterion.final_summary();
}
