//! The time and the added peak memory of the inside and outside passes, by the sentence's length.

use std::error::Error;
use std::time::Instant;

use compsem_benches::peak_megabytes;
use compsem_corpora::Sentence;
use compsem_grammar::{Grammar, GrammarConfig};

fn main() -> Result<(), Box<dyn Error>> {
    let text = [Sentence::from_text("word word")];
    let config = GrammarConfig { members: 1, epochs: Some(1), ..GrammarConfig::default() };
    let (grammar, _) = config.train(&text, &text, |_| {})?;
    let before = peak_megabytes().ok_or("peak memory is measured only on Linux")?;
    // In rising order, since the system reports only the highest mark so far.
    for divisor in [4, 2, 1] {
        let length = Grammar::MAX_WORDS / divisor;
        let started = Instant::now();
        grammar.parse(&Sentence::from_text(&"word ".repeat(length)))?;
        let seconds = started.elapsed().as_secs_f64();
        let added = peak_megabytes().unwrap_or(before) - before;
        println!("{length} words: {seconds:.2} s, {added:.0} MB more at the peak");
    }
    Ok(())
}
