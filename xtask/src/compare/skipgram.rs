//! Skip-gram, from one text file to written word2vec text.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Bench, Program, reported_number};
use crate::checkout::output;

pub(super) const PEER: &str = "skipgram_gensim.py";

/// Both programs take these flags.
const SETTINGS: &str = "--window 10 --negative 10 --min-count 10 --epochs 3 --sample 0.0001";
const SIMILARITY_SETS: [&str; 2] = ["men", "simlex-999"];

fn vectors_of(bench: &Bench, program: &str) -> PathBuf {
    bench.scratch.join(format!("{program}.txt"))
}

pub(super) fn programs(bench: &Bench) -> Result<Vec<Program>> {
    let text = bench.flags.data.clone().map_or_else(|| wikipedia_lemmas(bench), Ok)?;
    let threads = bench.flags.threads.to_string();
    let mut ours = bench.compsem("vectors train --tokenised --keep-case --dim 100");
    ours.arg(&text).arg("--out").arg(vectors_of(bench, "compsem"));
    ours.args(SETTINGS.split(' ')).args(["--threads", &threads]);

    let mut gensim = bench.peer(PEER, &bench.flags.gensim_python);
    gensim.arg(&text).arg(vectors_of(bench, PEER));
    gensim.args(SETTINGS.split(' ')).args(["--workers", &threads]);
    // These variables would hold OpenBLAS to an older, slower kernel.
    gensim.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
    Ok(vec![Program::new("compsem", ours), Program::new(PEER, gensim)])
}

fn wikipedia_lemmas(bench: &Bench) -> Result<PathBuf> {
    let missing = "the set `wikipedia-parsed` is missing; give tokenised text with --data";
    let wikipedia = bench.store.locate("wikipedia-parsed")?.context(missing)?;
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
