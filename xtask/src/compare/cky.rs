//! One epoch of the 100D CKY model at batch 16.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use compsem_files::{Error as FileError, stream_atomically};

use super::{Bench, Program};

pub(super) const PEERS: [&str; 2] = ["cky_pytorch.py", "cky_dynet.py"];

pub(super) fn programs(bench: &Bench) -> Result<Vec<Program>> {
    let data = gzipped_pairs(bench)?;
    let pairs = bench.flags.pairs.to_string();
    let threads = bench.flags.threads.to_string();

    let mut ours = bench.compsem("train --encoder cky --epochs 1 --batch 16 --holdout 0");
    ours.args(["--json", "--overwrite", "--limit", &pairs, "--threads", &threads]);
    ours.arg("--train").arg(&data).arg("--out").arg(bench.scratch.join("model"));

    let peer = |name, python| {
        let mut command = bench.peer(name, python);
        command.arg(&data).args(["--pairs", &pairs, "--batch", "16"]);
        Program::new(name, command)
    };
    let mut pytorch = peer(PEERS[0], &bench.flags.pytorch_python);
    pytorch.command.args(["--threads", &threads]);
    // PyTorch is at its best when the allocator keeps its memory.
    for name in ["MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"] {
        pytorch.command.env(name, "4000000000");
    }
    Ok(vec![Program::new("compsem", ours), pytorch, peer(PEERS[1], &bench.flags.dynet_python)])
}

/// The training pairs as gzip, which is all that the peers read. The official files are plain.
fn gzipped_pairs(bench: &Bench) -> Result<PathBuf> {
    let missing = "SNLI is missing; run `cargo xtask data fetch snli`, or give --data";
    let path = match &bench.flags.data {
        Some(path) => path.clone(),
        None => bench.store.locate("snli")?.context(missing)?.path("dev")?.to_owned(),
    };
    if path.extension().is_some_and(|extension| extension == "gz") {
        return Ok(path);
    }
    let mut plain = File::open(&path).map_err(FileError::io(&path))?;
    let copy = bench.scratch.join("pairs.jsonl.gz");
    stream_atomically(&copy, |gzip| io::copy(&mut plain, gzip).map(drop))?;
    Ok(copy)
}
