//! Skip-gram, from one text file to written word2vec text.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Bench, Contestant, reported};
use crate::checkout::output;

pub(super) const PEER: &str = "skipgram_gensim.py";

/// Both programs take these flags.
const SETTINGS: [&str; 10] = [
    "--window",
    "10",
    "--negative",
    "10",
    "--min-count",
    "10",
    "--epochs",
    "3",
    "--sample",
    "0.0001",
];
const SETS: [&str; 2] = ["men", "simlex-999"];

fn vectors_of(bench: &Bench, name: &str) -> PathBuf {
    bench.scratch.join(format!("{name}.txt"))
}

pub(super) fn contestants(bench: &Bench) -> Result<Vec<Contestant>> {
    let (text, threads) = (
        bench.flags.data.clone().map_or_else(|| wikipedia_lemmas(bench), Ok)?,
        bench.flags.threads.to_string(),
    );
    let mut ours = Command::new(&bench.compsem);
    ours.args([
        "vectors",
        "train",
        "--tokenised",
        "--keep-case",
        "--dim",
        "100",
        "--threads",
        &threads,
    ])
    .args(SETTINGS);
    ours.arg(&text).arg("--out").arg(vectors_of(bench, "compsem"));

    let mut gensim = bench.peer(PEER, &bench.flags.gensim_python);
    gensim.arg(&text).arg(vectors_of(bench, PEER)).args(SETTINGS).args(["--workers", &threads]);
    // These would hold OpenBLAS to an older, slower kernel.
    gensim.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    Ok(vec![Contestant::new("compsem", ours), Contestant::new(PEER, gensim)])
}

fn wikipedia_lemmas(bench: &Bench) -> Result<PathBuf> {
    let wikipedia = bench
        .store
        .locate("wikipedia-parsed")?
        .context("the mirror has no Wikipedia; give tokenised text with --data")?;
    let (text, mut command) = (bench.scratch.join("corpus"), Command::new(&bench.compsem));
    command
        .args(["vectors", "tokens", "--tokens", "lemma", "--no-punctuation"])
        .arg(wikipedia.path("data")?);
    output(command.stdout(File::create(&text)?))?;
    Ok(text)
}

/// Spearman's correlation on the similarity sets that are at hand.
pub(super) fn score(bench: &Bench, contestants: &mut [Contestant]) -> Result<()> {
    for name in SETS {
        let Some(set) = bench.store.locate(name)? else {
            eprintln!("no score on {name}: run `cargo xtask data fetch {name}`");
            continue;
        };
        for contestant in &mut *contestants {
            let mut command = Command::new(&bench.compsem);
            command
                .args(["vectors", "evaluate", "--json"])
                .arg(vectors_of(bench, contestant.name))
                .arg(set.path("data")?);
            contestant.scores.push((name, reported(&mut command, "spearman")?));
        }
    }
    Ok(())
}
