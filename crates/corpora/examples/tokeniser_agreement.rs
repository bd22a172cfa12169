//! Measures how often the tokeniser gives the tokens of a corpus's own parses.
//!
//! `cargo run -p compsem-corpora --example tokeniser_agreement -- snli_1.0_dev.jsonl`

use std::error::Error;
use std::path::PathBuf;

use compsem_corpora::{Sentence, tokenise};
use compsem_files::Lines;

fn main() -> Result<(), Box<dyn Error>> {
    let path =
        PathBuf::from(std::env::args_os().nth(1).ok_or("give a .jsonl file with binary parses")?);
    let mut lines = Lines::open(&path)?;
    let (mut agreed, mut total) = (0_u32, 0_u32);
    while lines.advance()? {
        let row: serde_json::Value = serde_json::from_str(lines.text())?;
        let field =
            |name: &str| row[name].as_str().ok_or_else(|| lines.error(format!("no `{name}`")));
        for name in ["sentence1", "sentence2"] {
            let ours = tokenise(field(name)?);
            let theirs = Sentence::from_brackets(field(&format!("{name}_binary_parse"))?)?.tokens;
            total += 1;
            if ours == theirs {
                agreed += 1;
            } else {
                eprintln!("ours:   {}\ntheirs: {}", ours.join(" "), theirs.join(" "));
            }
        }
    }
    println!(
        "{agreed} of {total} sentences agree ({:.2}%)",
        100.0 * f64::from(agreed) / f64::from(total)
    );
    Ok(())
}
