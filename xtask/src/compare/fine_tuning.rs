//! Fine-tuning MiniLM on SNLI, beside `transformers` in PyTorch.

use std::num::NonZeroUsize;

use anyhow::Result;

use super::Bench;
use super::cky::{TRAINING_PAIRS, gzipped_pairs};
use super::program::{Program, Timing};

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Both programs take one pass over the same pairs, in batches of 32.
pub(super) fn training(bench: &Bench) -> Result<Vec<Program>> {
    let data = gzipped_pairs(bench, 1)?;
    let pairs = bench.flags.pairs.map_or(TRAINING_PAIRS, NonZeroUsize::get).to_string();
    let mut command =
        bench.compsem("train --json --encoder bert --epochs 1 --holdout 0 --overwrite");
    command.args(["--pretrained", MODEL, "--limit", &pairs, "--train"]).arg(&data);
    command.arg("--out").arg(bench.scratch.join("model"));
    let mut ours = Program::new("compsem", command, Timing::Reported, bench.threads());
    ours.difference =
        "its time includes cutting the text, and a step updates only the word pieces that it used";

    let mut command = bench.script("bert_pytorch.py", &bench.flags.pytorch_python)?;
    command.arg(MODEL).arg(&data).args(["--pairs", &pairs]);
    command.args(["--threads", &bench.threads().to_string()]);
    let mut peer = Program::new("PyTorch", command, Timing::Reported, bench.threads());
    peer.difference = "its batches hold pairs of like length, so that it pads little";
    Ok(vec![ours, peer])
}
