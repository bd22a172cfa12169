//! The negative-sampling trainers at two corpus sizes, and loading a text file of vectors.

use std::error::Error;
use std::fs;
use std::time::Duration;

use compsem_corpora::{CorpusOptions, Tokeniser};
use compsem_embeddings::{IdCorpus, Model, Setting, TrainConfig, WordVectors};
use compsem_tensor::Random;
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const WORDS: f32 = 20_000.0;

/// Sentences of twenty words whose ranks follow Zipf's law.
fn text(tokens: usize) -> String {
    let ranks =
        Random::new(1).uniform(tokens, 0.5).into_iter().map(|draw| WORDS.powf(draw + 0.5) as usize);
    ranks
        .enumerate()
        .map(|(at, rank)| format!("w{rank}{}", if at % 20 == 19 { '\n' } else { ' ' }))
        .collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_secs(1))
        .configure_from_args();
    let folder = tempfile::tempdir()?;
    let (source, file) = (folder.path().join("text"), folder.path().join("vectors.txt"));
    let options = CorpusOptions { tokeniser: Tokeniser::Spaces, ..CorpusOptions::default() };

    let mut group = criterion.benchmark_group("vectors_train");
    for tokens in [100_000, 1_000_000] {
        fs::write(&source, text(tokens))?;
        let corpus = IdCorpus::prepare(&source, &options, None)?;
        group.throughput(Throughput::Elements(tokens as u64)).sampling_mode(SamplingMode::Flat);
        for model in [Model::SkipGram, Model::Cbow, Model::FastText] {
            let mut config =
                TrainConfig { epochs: Some(1), min_count: 1, ..TrainConfig::new(model) };
            if model.spec().takes(Setting::Buckets) {
                config.buckets = 100_000;
            }
            let train = || config.train(&corpus, |_| {}).expect("the settings are valid");
            group.bench_function(BenchmarkId::new(format!("{model:?}"), tokens), |bencher| {
                bencher.iter(train)
            });
        }
    }
    group.finish();

    let mut random = Random::new(1);
    let row = |word| {
        format!(
            "w{word}{}\n",
            random.normal(100, 0.4).iter().map(|value| format!(" {value:.5}")).collect::<String>()
        )
    };
    fs::write(&file, (0..WORDS as usize).map(row).collect::<String>())?;
    let mut group = criterion.benchmark_group("vectors_load");
    group.throughput(Throughput::Bytes(fs::metadata(&file)?.len()));
    group.bench_function("text", |bencher| {
        bencher.iter(|| WordVectors::load(&file).expect("the file is valid"))
    });
    group.finish();
    criterion.final_summary();
    Ok(())
}
