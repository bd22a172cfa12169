//! Inducing a grammar, beside the same model in PyTorch.

use anyhow::Result;

use super::Bench;
use super::program::{Program, Timing};

/// The sizes that both programs get, which are compsem's defaults.
const SIZES: [&str; 6] = ["--nonterminals", "64", "--batch", "32", "--epochs", "1"];
const DIMENSIONS: &str = "128";
const WORDS: &str = "2000";

/// Both programs take one pass over the words of a treebank.
pub(super) fn training(bench: &Bench) -> Result<Vec<Program>> {
    let treebank = match &bench.flags.data {
        Some(path) => path.clone(),
        None => bench.store.obtain("craft")?.path("train")?.to_owned(),
    };
    let mut command = bench.compsem("grammar train --json --members 1");
    command
        .args(SIZES)
        .args(["--dim", DIMENSIONS, "--max-vocabulary", WORDS])
        .arg(&treebank)
        .arg("--dev")
        .arg(&treebank);
    command.arg("--out").arg(bench.scratch.join("induced.grammar"));
    let ours = Program::new("compsem", command, Timing::Reported, bench.threads());

    let mut command = bench.script("pcfg_pytorch.py", &bench.flags.pytorch_python)?;
    command.args(SIZES).args(["--size", DIMENSIONS, "--words", WORDS]).arg(&treebank);
    command.args(["--threads", &bench.threads().to_string()]);
    let mut peer = Program::new("PyTorch", command, Timing::Reported, bench.threads());
    peer.difference = "its batches hold sentences of one length";
    Ok([ours, peer].map(|program| Program { items: "sentences", ..program }).into())
}
