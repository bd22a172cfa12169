#![doc = include_str!("../README.md")]
#![allow(clippy::needless_doctest_main)]

mod case;
mod snli_lengths;

use std::process::{self, Command};
use std::time::Duration;
use std::{env, fs};

use case::{Case, Work};
use compsem_training::{EncoderSpec, Runtime, Setting};
use criterion::{AxisScale, BenchmarkId, Criterion, PlotConfiguration, SamplingMode, Throughput};
pub use snli_lengths::snli_lengths;

const LENGTHS: [usize; 5] = [5, 10, 20, 40, 80];
const BATCHES: [usize; 3] = [1, 4, 64];
const BEAMS: [usize; 5] = [1, 2, 10, 20, 50];
/// Tells a copy of this process to run only the benchmark that it names, and print its peak memory.
const PEAK_VARIABLE: &str = "COMPSEM_PEAK_MEMORY_OF";

/// Benchmarks each of `on_snli` on sentences of SNLI's lengths. It also benchmarks each of `plotted`
/// by sentence length, by batch size and, if it has a beam, by the beam's width.
///
/// Call it once, as the whole of `main`. Criterion's arguments apply, such as a filter.
pub fn compare_encoders(on_snli: &[&'static EncoderSpec], plotted: &[&'static EncoderSpec]) {
    Runtime::default().start_threads(None).expect("nothing has used the threads yet");
    let with_beams: Vec<_> =
        plotted.iter().copied().filter(|spec| spec.takes(Setting::Beam)).collect();
    let with_batch = |case, batch| Case { batch, ..case };
    let with_length = |case, length| Case { length: Some(length), ..case };
    let groups = [
        ("snli", grid(on_snli, &[Case::BATCH], with_batch)),
        ("by_length", grid(plotted, &LENGTHS, with_length)),
        ("by_batch", grid(plotted, &BATCHES, with_batch)),
        ("by_beam", grid(&with_beams, &BEAMS, |case, beam| Case { beam, ..case })),
    ];
    if let Ok(wanted) = env::var(PEAK_VARIABLE) {
        print_peak(&wanted, groups.iter().flat_map(|(_, cases)| cases));
    }

    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for (name, cases) in &groups {
        measure_group(&mut criterion, name, Work::Step, cases);
        measure_group(&mut criterion, name, Work::Forward, cases);
    }
    criterion.final_summary();
}

/// A case for each encoder and each value, with that value.
fn grid(
    encoders: &[&'static EncoderSpec],
    values: &[usize],
    vary: fn(Case, usize) -> Case,
) -> Vec<(Case, usize)> {
    let row = |&encoder| values.iter().map(move |&value| (vary(Case::new(encoder), value), value));
    encoders.iter().flat_map(row).filter(|(case, _)| case.is_possible()).collect()
}

fn measure_group(criterion: &mut Criterion, name: &str, work: Work, cases: &[(Case, usize)]) {
    let mut group = criterion.benchmark_group(format!("{}_{name}", work.name()));
    group.sampling_mode(SamplingMode::Flat);
    group.plot_config(PlotConfiguration::default().summary_scale(AxisScale::Logarithmic));
    for &(case, value) in cases {
        let mut has_run = false;
        group.throughput(Throughput::Elements(2 * case.batch as u64));
        case.prepare(work, |run_batch| {
            group.bench_function(BenchmarkId::new(case.encoder.name, value), |bencher| {
                has_run = true;
                bencher.iter(&mut *run_batch);
            });
        });
        if has_run
            && let Some(megabytes) = case.length.and_then(|_| peak_in_new_process(case, work))
        {
            println!("{:24}peak memory: {megabytes:.0} MB\n", "");
        }
    }
    group.finish();
}

/// The system reports only a process's highest mark so far, so each case needs a process of its own.
fn peak_in_new_process(case: Case, work: Work) -> Option<f64> {
    let mut copy = Command::new(env::current_exe().ok()?);
    let output = copy.env(PEAK_VARIABLE, case.key(work)).output().ok()?;
    String::from_utf8_lossy(&output.stdout).lines().last()?.parse().ok()
}

/// Runs two batches of the case whose key is `wanted`, prints the peak, and ends the process.
fn print_peak<'a>(wanted: &str, cases: impl Iterator<Item = &'a (Case, usize)>) -> ! {
    let mut runs = cases.flat_map(|&(case, _)| [(case, Work::Step), (case, Work::Forward)]);
    if let Some((case, work)) = runs.find(|(case, work)| case.key(*work) == wanted) {
        case.prepare(work, |run_batch| (0..2).for_each(|_| run_batch()));
        peak_megabytes().inspect(|peak| println!("{peak}"));
    }
    process::exit(0)
}

/// The most memory that this process has held so far. Only Linux reports it.
pub fn peak_megabytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<f64>().ok()? * 1024.0 / 1e6)
}
