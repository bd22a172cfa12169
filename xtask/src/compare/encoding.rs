//! Encoding sentences with a distilled model, beside another library's encoder.

use std::fs;

use anyhow::{Context, Result};

use super::Bench;
use super::program::{Program, Timing};
use crate::checkout::output;

const SCRIPT: &str = "sentence_encoders.py";

pub(super) fn teacher(bench: &Bench) -> Result<Vec<Program>> {
    let name = "sentence-transformers/all-MiniLM-L6-v2";
    programs(bench, ["all-MiniLM-L6-v2 in PyTorch", name], "sts,sick-r")
}

/// Both are so fast that they need more sentences.
pub(super) fn wordllama(bench: &Bench) -> Result<Vec<Program>> {
    programs(bench, ["WordLlama", "wordllama"], "sts,sick-r,sst,msrp,paws")
}

/// The programs encode the user's text, or else the distinct sentences of the harness's `tasks`.
fn programs(
    bench: &Bench,
    [name, encoder]: [&'static str; 2],
    tasks: &str,
) -> Result<Vec<Program>> {
    let model =
        bench.flags.encoder.as_ref().context("give --encoder, a model from `compsem distil`")?;
    let text = match &bench.flags.data {
        Some(path) => fs::read_to_string(path).with_context(|| path.display().to_string())?,
        None => output(bench.compsem_with_data("sentences list").args(["--tasks", tasks]))?,
    };
    let encode = |file: &str, text: &str| -> Result<_> {
        let path = bench.scratch.join(file);
        fs::write(&path, text)?;
        let mut command = bench.compsem("encode --input text");
        command.arg("--out").arg(bench.scratch.join("vectors.npy")).arg(model).arg(&path);
        Ok((command, path))
    };
    let (start_up, _) = encode("first.txt", "One sentence.\n")?;
    let (command, path) = encode("sentences.txt", &text)?;
    let timing = Timing::Beyond { start_up: Box::new(start_up), items: text.lines().count() };
    let mut ours = Program::new("compsem", command, timing, bench.threads());
    ours.difference = "its time also includes reading the text and writing the vectors";

    let mut command = bench.script(SCRIPT, &bench.flags.pytorch_python)?;
    command.arg(encoder).arg(path).args(["--threads", &bench.threads().to_string()]);
    let peer = Program::new(name, command, Timing::Reported, bench.threads());
    Ok([ours, peer].map(|program| Program { items: "sentences", ..program }).into())
}
