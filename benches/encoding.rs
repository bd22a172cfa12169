//! A distilled model's speed in Rust, which `python_encoding.py` compares with that in Python.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use compsem_distilled::Distilled;

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo bench` adds `--bench`.
    let paths = Vec::from_iter(env::args().skip(1).filter(|argument| argument != "--bench"));
    let [model, sentences] = &paths[..] else {
        eprintln!("skipped: give a distilled model, and a file with a sentence on each line");
        return Ok(());
    };
    let model = Distilled::load(model.as_ref())?;
    let text = fs::read_to_string(sentences)?;
    let sentences = Vec::from_iter(text.lines());
    // The first pass fills the caches of words.
    model.encode(&sentences)?;
    let started = Instant::now();
    let vectors = model.encode(&sentences)?;
    println!("{}", vectors.nrows() as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
