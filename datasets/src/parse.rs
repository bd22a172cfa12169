//! Parsing a set's text with the project's spaCy script.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use compsem_files::Error as FileError;

use crate::Error;

const SCRIPT: &str = include_str!("../parse_corpus.py");
/// Each process loads the model anew, and a machine with more cores is usually a shared one.
const MAX_PROCESSES: usize = 8;

/// Fails unless `python3` has spaCy and the model that the script loads.
pub fn require_spacy() -> Result<(), Error> {
    run(Command::new("python3").args(["-c", "import spacy, en_core_web_sm"]).stderr(Stdio::null()))
}

/// Writes the first `tokens` tokens of `text` to `out` as CoNLL-U, all at once or not at all.
pub(crate) fn parse(text: &Path, out: &Path, tokens: usize, threads: usize) -> Result<(), Error> {
    tracing::info!("parsing {tokens} tokens of {} with spaCy; this can take hours", text.display());
    let processes = threads.clamp(1, MAX_PROCESSES);
    run_script(text, out, &[&format!("--limit={tokens}"), &format!("--processes={processes}")])
}

/// Parses each line of `text` that is not blank as one sentence, with spaCy, into CoNLL-U at `out`.
pub fn parse_sentences(text: &Path, out: &Path) -> Result<(), Error> {
    run_script(text, out, &["--sentences"])
}

fn run_script(text: &Path, out: &Path, flags: &[&str]) -> Result<(), Error> {
    // As a file, so that the script's worker processes can import it.
    let folder = tempfile::tempdir().map_err(FileError::io(&std::env::temp_dir()))?;
    let script = folder.path().join("parse_corpus.py");
    std::fs::write(&script, SCRIPT).map_err(FileError::io(&script))?;
    run(Command::new("python3").args([&script, text, out]).args(flags))
}

fn run(python: &mut Command) -> Result<(), Error> {
    match python.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::Parse(status.to_string())),
        Err(error) => Err(Error::Parse(error.to_string())),
    }
}
