//! Tensor-based skip-gram's time for an occurrence against skip-gram's for a token, on one thread.
//!
//! `cargo bench --bench functors -- CORPUS` takes any parsed corpus; without one it makes its own.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::Instant;

use compsem_categorial::{Form, Learner, PhraseCorpus, TrainConfig, Trainer};
use compsem_corpora::PhraseKind::AdjectiveNoun;
use compsem_tensor::Random;

/// An occurrence should take at most this many times as long as a token.
const TARGET: f64 = 4.0;

/// Sentences of twenty words whose ranks follow Zipf's law, each with one adjective.
fn generated() -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for (at, draw) in Random::new(1).uniform(2_000_000, 0.5).into_iter().enumerate() {
        let rank = 20_000_f32.powf(draw + 0.5) as usize;
        let id = at % 20 + 1;
        let rest = match id {
            9 => "ADJ\t_\t_\t10\tamod",
            10 => "NOUN\t_\t_\t0\troot",
            _ => "X\t_\t_\t10\tdep",
        };
        writeln!(text, "{id}\tw{rank}\t_\t{rest}")?;
    }
    Ok(text)
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let own = tempfile::NamedTempFile::new()?;
    let path = match std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        Some(path) => PathBuf::from(path),
        None => {
            std::fs::write(&own, generated()?)?;
            own.path().to_owned()
        }
    };
    let corpus = PhraseCorpus::read(&path, false, None)?;
    let lemmas = corpus.lemmas()?;
    let words = compsem_embeddings::TrainConfig { epochs: Some(1), ..corpus.word_config() };
    let config = TrainConfig { epochs: 1, ..TrainConfig::default() };

    let started = Instant::now();
    let vectors = words.train(&lemmas, |_| {})?;
    let per_token = started.elapsed().as_secs_f64() / corpus.tokens() as f64;
    println!("skip-gram: {:.2} µs for each of {} tokens", 1e6 * per_token, corpus.tokens());

    let trainer = Trainer::new(&corpus, vectors, &words)?;
    let adjectives = trainer.functor_words(AdjectiveNoun, 50).into_iter().collect();
    for learner in [Learner::Skipgram, Learner::ShrunkSkipgram] {
        let base = trainer.lexicon(learner);
        let matrices = (Form::Matrix, &[AdjectiveNoun][..]);
        let started = Instant::now();
        let lexicon = trainer.learn(&base, matrices, &adjectives, config.rate, &config)?;
        let occurrences = lexicon.holdings()[0].examples;
        let each = started.elapsed().as_secs_f64() / occurrences as f64;
        println!(
            "{learner:?}: {:.2} µs for each of {occurrences} occurrences of {} adjectives, or {:.2} tokens' time (target: at most {TARGET})",
            1e6 * each,
            adjectives.len(),
            each / per_token
        );
    }
    Ok(())
}
