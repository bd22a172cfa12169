//! The 100D CKY model on SNLI: one epoch at batch 16, and prediction.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use compsem_files::{read_text, stream_atomically};

use super::Bench;
use super::program::{Program, Timing, reported_number};
use crate::checkout::output;

const PYTORCH: &str = "cky_pytorch.py";
const DYNET: &str = "cky_dynet.py";

pub(super) const TRAINING_PAIRS: usize = 1600;
const PREDICTED_PAIRS: usize = 9600;
/// Room for all of SNLI's training file.
const MAX_BYTES: usize = 1 << 30;
/// SNLI has each premise in this many pairs in a row.
const PAIRS_OF_A_PREMISE: usize = 3;

pub(super) fn pairs_help() -> String {
    format!(
        "Take the first N pairs [default: {TRAINING_PAIRS} for cky and fine-tuning, {PREDICTED_PAIRS} for cky-predict]"
    )
}

pub(super) fn training(bench: &Bench) -> Result<Vec<Program>> {
    let data = gzipped_pairs(bench, 1)?;
    let pairs = bench.flags.pairs.map_or(TRAINING_PAIRS, NonZeroUsize::get);
    let program = |name, command, threads| Program::new(name, command, Timing::Reported, threads);

    let ours = program("compsem", train(bench, &data, pairs), bench.threads());
    let mut pytorch = program(PYTORCH, pytorch(bench, &data, pairs)?, bench.threads());
    pytorch.difference = "it keeps every candidate for autograd, and does not clip the gradient";
    let mut dynet = program(DYNET, bench.script(DYNET, &bench.flags.dynet_python)?, 1);
    dynet.command.arg(&data).args(["--pairs", &pairs.to_string(), "--batch", "16"]);
    dynet.difference = "as in the thesis, it multiplies by the cell's matrices for each candidate, not once for each span";
    Ok(vec![ours, pytorch, dynet])
}

pub(super) fn prediction(bench: &Bench) -> Result<Vec<Program>> {
    // We encode a sentence only once in a batch, and the peer does not. So that both do the same
    // work, the pairs of one premise are moved far apart.
    let data = gzipped_pairs(bench, PAIRS_OF_A_PREMISE)?;
    let most = bench.flags.pairs.map_or(PREDICTED_PAIRS, NonZeroUsize::get);
    output(&mut train(bench, &data, most.min(TRAINING_PAIRS)))?;
    let evaluate = |pairs: usize| {
        let mut command = bench.compsem("evaluate --json");
        command.arg(bench.scratch.join("model")).arg(&data).args(["--limit", &pairs.to_string()]);
        command
    };
    let pairs = reported_number(&mut evaluate(most), "total")? as usize;
    let timing = Timing::Beyond { start_up: Box::new(evaluate(1)), items: pairs };
    let mut ours = Program::new("compsem", evaluate(pairs), timing, bench.threads());
    ours.difference = "its time includes reading the pairs, but not loading the model";

    let mut peer = pytorch(bench, &data, pairs)?;
    peer.arg("--predict");
    Ok(vec![ours, Program::new(PYTORCH, peer, Timing::Reported, bench.threads())])
}

fn train(bench: &Bench, data: &Path, pairs: usize) -> Command {
    let mut command = bench.compsem("train --encoder cky --epochs 1 --batch 16 --holdout 0");
    command.args(["--json", "--overwrite", "--limit", &pairs.to_string()]);
    command.arg("--train").arg(data).arg("--out").arg(bench.scratch.join("model"));
    command
}

fn pytorch(bench: &Bench, data: &Path, pairs: usize) -> Result<Command> {
    let mut command = bench.script(PYTORCH, &bench.flags.pytorch_python)?;
    command.arg(data).args(["--pairs", &pairs.to_string(), "--batch", "16"]);
    command.args(["--threads", &bench.threads().to_string()]);
    // PyTorch is at its best when the allocator keeps its memory.
    for name in ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"] {
        command.env(name, "4000000000");
    }
    Ok(command)
}

/// The pairs as gzip, which is all that the peers read. Every `stride`th line comes first.
pub(super) fn gzipped_pairs(bench: &Bench, stride: usize) -> Result<PathBuf> {
    let path = match &bench.flags.data {
        Some(path) => path.clone(),
        None => bench.store.obtain("snli")?.path("dev")?.to_owned(),
    };
    let text = read_text(&path, MAX_BYTES)?;
    let mut lines = (0..stride).flat_map(|first| text.lines().skip(first).step_by(stride));
    let copy = bench.scratch.join("pairs.jsonl.gz");
    stream_atomically(&copy, |gzip| lines.try_for_each(|line| writeln!(gzip, "{line}")))?;
    Ok(copy)
}
