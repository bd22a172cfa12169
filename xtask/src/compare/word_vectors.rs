//! Skip-gram with and without subwords, from one text file to written vectors.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Bench;
use super::program::{Program, Timing, reported_number};
use crate::checkout::output;

const GENSIM: &str = "skipgram_gensim.py";
const FASTTEXT: &str = "fasttext";

/// Our program and gensim's take these flags.
const SETTINGS: &str = "--window 10 --negative 10 --min-count 10 --epochs 3 --sample 0.0001";
/// The same for fastText, whose n-grams and buckets are ours by default.
const FASTTEXT_SETTINGS: &str =
    "-dim 100 -ws 10 -neg 10 -minCount 10 -epoch 3 -t 0.0001 -verbose 0";
const SIMILARITY_SETS: [&str; 2] = ["men", "simlex-999"];

const OUR_SAMPLING: &str = "the words of a window share their noise words";

/// Where a program writes word2vec text.
fn vectors_of(bench: &Bench, program: &str) -> PathBuf {
    bench.scratch.join(format!("{program}.vec"))
}

pub(super) fn skipgram(bench: &Bench) -> Result<Vec<Program>> {
    let text = corpus(bench)?;
    let mut command = bench.script(GENSIM, &bench.flags.gensim_python)?;
    command.arg(&text).arg(vectors_of(bench, GENSIM));
    command.args(SETTINGS.split(' ')).args(["--workers", &bench.threads().to_string()]);
    // These variables would hold OpenBLAS to an older, slower kernel.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    let gensim = Program::new(GENSIM, command, Timing::Whole, bench.threads());
    Ok(vec![ours(bench, &text), gensim])
}

pub(super) fn fasttext(bench: &Bench) -> Result<Vec<Program>> {
    let text = corpus(bench)?;
    let mut ours = ours(bench, &text);
    ours.command.args(["--model", "fasttext", "--words-only"]);

    let mut command = bench.installed(FASTTEXT, &bench.flags.fasttext)?;
    command
        .args(["skipgram", "-input"])
        .arg(&text)
        .arg("-output")
        .arg(bench.scratch.join(FASTTEXT));
    command.args(FASTTEXT_SETTINGS.split(' ')).args(["-thread", &bench.threads().to_string()]);
    let mut peer = Program::new(FASTTEXT, command, Timing::Whole, bench.threads());
    peer.difference =
        "it adds up a word's n-grams again for each neighbour, and also writes them to a file";
    Ok(vec![ours, peer])
}

fn ours(bench: &Bench, text: &Path) -> Program {
    let mut command = bench.compsem("vectors train --tokenised --keep-case --dim 100");
    command.arg(text).arg("--out").arg(vectors_of(bench, "compsem")).args(SETTINGS.split(' '));
    let program = Program::new("compsem", command, Timing::Whole, bench.threads());
    Program { difference: OUR_SAMPLING, ..program }
}

/// The user's text, or else the lemmas of Wikipedia if that is at hand, or else text8.
fn corpus(bench: &Bench) -> Result<PathBuf> {
    if let Some(path) = &bench.flags.data {
        return Ok(path.clone());
    }
    let Some(wikipedia) = bench.store.locate("wikipedia-parsed")? else {
        return Ok(bench.store.obtain("text8")?.path("data")?.to_owned());
    };
    let text = bench.scratch.join("corpus");
    let mut command = bench.compsem("vectors tokens --tokens lemma --no-punctuation");
    output(command.arg(wikipedia.path("data")?).stdout(File::create(&text)?))?;
    Ok(text)
}

/// Scores each program's vectors by Spearman's correlation, on the similarity sets that are here.
pub(super) fn score(bench: &Bench, programs: &mut [Program]) -> Result<()> {
    for name in SIMILARITY_SETS {
        let Some(set) = bench.store.locate(name)? else {
            eprintln!("no score on {name}: run `cargo xtask data fetch {name}`");
            continue;
        };
        for program in &mut *programs {
            let mut command = bench.compsem("vectors evaluate --json");
            command.arg(vectors_of(bench, program.name)).arg(set.path("data")?);
            program.scores.push((name, reported_number(&mut command, "spearman")?));
        }
    }
    Ok(())
}
