//! Kills, failed writes, damage and divergence.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::assert::OutputAssertExt;

use crate::sandbox::{Sandbox, assert_mentions, binary};
use crate::train::{SMALL, with_pairs};

const CHECKPOINT: &str = "model/checkpoint.safetensors";

fn weights(sandbox: &Sandbox, model: &str) -> Vec<u8> {
    fs::read(sandbox.path(&format!("{model}/model.safetensors"))).unwrap()
}

#[test]
fn a_run_killed_twenty_times_ends_with_the_weights_of_an_unbroken_one() {
    let sandbox = with_pairs(1500);
    let line = format!(
        "compsem train --train train.jsonl --dev dev.jsonl {SMALL} --batch 1 --check-every 20 --epochs 1 --patience 9 --threads 2"
    );
    let saved = || fs::metadata(sandbox.path(CHECKPOINT)).and_then(|file| file.modified()).ok();
    for kill in 0..20 {
        let before = saved();
        let mut run = sandbox
            .command(&format!("{line} --out model --checkpoint-every 0"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while saved().is_none_or(|now| Some(now) == before) && run.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        // Scattered over a few steps and saves.
        thread::sleep(Duration::from_micros(kill * 7919 % 10_000));
        run.kill().unwrap();
        assert_eq!(run.wait().unwrap().signal(), Some(9));
    }
    assert_mentions(&sandbox.succeed(&format!("{line} --out model")).1, "resuming at epoch");
    assert_eq!(
        sandbox.json(&format!("{line} --out model"))["checks"],
        sandbox.json(&format!("{line} --out whole"))["checks"]
    );
    assert!(weights(&sandbox, "model") == weights(&sandbox, "whole"));
    assert_mentions(&sandbox.fail(&format!("{line} --out model --seed 2")), "--overwrite");
}

#[test]
fn a_failed_write_or_a_damaged_checkpoint_leaves_the_last_good_one() {
    let sandbox = with_pairs(40);
    let train = |epochs, out| {
        format!(
            "compsem train --train train.jsonl {SMALL} --holdout 0 --epochs {epochs} --out {out}"
        )
    };
    sandbox.succeed(&train(4, "whole"));
    sandbox.succeed(&train(2, "model"));

    // A limit on the size of files fails a write as a full disk does.
    let mut limited = Command::new("sh");
    // Room for the model, but not for a checkpoint of three times its size.
    let blocks = fs::metadata(sandbox.path("model/model.safetensors")).unwrap().len() / 512 + 1;
    limited
        .args(["-c", &format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\""), "sh"])
        .arg(binary("compsem"));
    let output = limited
        .args(train(3, "model").split(' ').skip(1))
        .current_dir(sandbox.path(""))
        .assert()
        .code(1);
    assert_mentions(
        &String::from_utf8_lossy(&output.get_output().stderr),
        "checkpoint.safetensors: File too large",
    );
    assert_mentions(&sandbox.succeed(&train(3, "model")).1, "resuming at epoch 2.00");

    let mut bytes = fs::read(sandbox.path(CHECKPOINT)).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write(CHECKPOINT, bytes);
    assert_mentions(&sandbox.fail(&train(4, "model")), "its checksum is wrong; delete it to go on");
    fs::remove_file(sandbox.path(CHECKPOINT)).unwrap();
    assert_mentions(&sandbox.succeed(&train(4, "model")).1, "resuming at epoch 2.00");
    assert!(weights(&sandbox, "model") == weights(&sandbox, "whole"));
}

#[test]
fn a_loss_that_is_not_a_number_names_its_batch() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "text,score\na,1\nb,2\n\nc,5\n");
    let flags = "--optimiser sgd --learning-rate 8000 --clip 1e30";
    let error = sandbox.fail(&format!("compsem train --train t.csv {flags} --out model"));
    assert_mentions(&error, "not a number in batch 1 of epoch ");
    assert_mentions(&error, "on lines [2, 3, 5]");
}
