//! `compsem sweep`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::Duration;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mentions, snli_like};

const GRID: &str = r#"
out = "$(touch hacked) 'runs'"
[settings]
dim = 4
epochs = 1
dev = "a.jsonl"
[cases."=1+1"]
train = "a.jsonl"
[cases.late]
train = "b.jsonl"
[grid]
seed = [1, 2]
encoder = ["bow"]
[slurm]
comment = "$(touch hacked)"
"#;

fn with_grid() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", snli_like(1, 30));
    sandbox.write("grid.toml", GRID);
    sandbox
}

#[test]
fn only_failed_jobs_run_again_and_seeds_are_merged() {
    let sandbox = with_grid();
    assert_mentions(&sandbox.fail("compsem sweep grid.toml --parallel 2"), "2 of 4 jobs failed");
    sandbox.write("b.jsonl", snli_like(2, 30));
    assert_eq!(sandbox.json("compsem sweep grid.toml --job 4")["unfinished"], json!([3]));
    assert_eq!(sandbox.succeed("compsem sweep grid.toml").1.matches(" of 4: ").count(), 1);

    let alone = |seed| {
        let flags = format!(
            "--train a.jsonl --dev a.jsonl --dim 4 --epochs 1 --encoder bow --seed {seed} --out m{seed}"
        );
        sandbox.json(&format!("compsem train {flags}"))["dev_score"].as_f64().unwrap()
    };
    let (merged, [first, second]) =
        (sandbox.json("compsem sweep grid.toml --merge"), [1, 2].map(alone));
    let dev = &merged["rows"][0]["dev"];
    assert_eq!(dev["mean"], (first + second) / 2.0);
    assert!(
        (dev["deviation"].as_f64().unwrap() - (first - second).abs() / 2_f64.sqrt()).abs() < 1e-12
    );
    assert_mentions(&sandbox.read("$(touch hacked) 'runs'/summary.csv"), "\n'=1+1,bow,2,2,");
}

#[test]
fn a_task_of_the_job_array_runs_its_job_and_text_stays_text() {
    let sandbox = with_grid();
    let script = sandbox.succeed("compsem sweep grid.toml --slurm").0;
    Command::new("bash")
        .arg(script.trim_end())
        .env("SLURM_ARRAY_TASK_ID", "2")
        .current_dir(sandbox.path(""))
        .assert()
        .success();
    assert!(!sandbox.path("hacked").exists());
    sandbox.succeed("compsem sweep grid.toml --slurm");
    assert_mentions(&fs::read_to_string(script.trim_end()).unwrap(), "#SBATCH --array=1,3,4\n");

    for (old, new, expected) in [
        ("comment = \"", "comment = \"\\n", "on one line"),
        ("\"bow\"", "\"bag\"", "invalid value 'bag'"),
        ("[1, 2]", "[1, 1]", "lists a value twice"),
    ] {
        sandbox.write("grid.toml", GRID.replace(old, new));
        assert_mentions(&sandbox.fail("compsem sweep grid.toml --slurm"), expected);
    }
}

const SMALL: &str =
    "[settings]\ntrain = \"a.jsonl\"\ndim = 4\nepochs = 1\nencoder = \"bow\"\n[grid]\nseed = [1]\n";

/// The jobs' folders, in order of name.
fn job_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path("grid.runs")).unwrap();
    let mut folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.retain(|path| path.is_dir());
    folders.sort();
    folders
}

/// Runs a task of the job array as Slurm would, with three cores.
fn run_task(sandbox: &Sandbox, index: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.arg(sandbox.path("grid.runs/jobs.sh"));
    bash.env("SLURM_ARRAY_TASK_ID", index).env("SLURM_CPUS_PER_TASK", "3");
    bash.status().unwrap().success()
}

#[test]
fn changed_data_is_refused_by_name_until_it_is_restored() {
    let sandbox = with_grid();
    sandbox.write("grid.toml", SMALL);
    sandbox.succeed("compsem sweep grid.toml");
    let summary = sandbox.read("grid.runs/summary.csv");

    sandbox.write("a.jsonl", snli_like(2, 30));
    assert_mentions(&sandbox.fail("compsem sweep grid.toml"), "a.jsonl has changed");
    sandbox.write("grid.toml", SMALL.replace("[1]", "[1, 2]"));
    for flags in ["", "--merge", "--job 2", "--slurm"] {
        let error = sandbox.fail(&format!("compsem sweep grid.toml {flags}"));
        assert_mentions(&error, "a.jsonl has changed");
    }
    assert_eq!(sandbox.read("grid.runs/summary.csv"), summary);

    // A task records the data that it reads, which need not be what was there when it was queued.
    sandbox.write("a.jsonl", snli_like(1, 30));
    sandbox.succeed("compsem sweep grid.toml --slurm");
    sandbox.write("a.jsonl", snli_like(2, 30));
    assert!(run_task(&sandbox, "2"));
    sandbox.write("a.jsonl", snli_like(1, 30));
    assert_mentions(&sandbox.fail("compsem sweep grid.toml --merge"), "run_2_");

    fs::remove_dir_all(&job_folders(&sandbox)[1]).unwrap();
    assert_eq!(sandbox.json("compsem sweep grid.toml")["rows"][0]["finished"], 2);

    // A stored record of version 1 holds the checksum of other data.
    let data = sandbox.path("a.jsonl").canonicalize().unwrap();
    let record = include_str!("../fixtures/sweep-inputs-v1.json")
        .replace("\"DATA\"", &json!(data).to_string());
    fs::write(job_folders(&sandbox)[0].join("inputs.json"), record).unwrap();
    assert_mentions(&sandbox.fail("compsem sweep grid.toml --merge"), "a.jsonl has changed");

    // The first release kept no record, so its runs are held to the data as it is first seen.
    for folder in job_folders(&sandbox) {
        fs::remove_file(folder.join("inputs.json")).unwrap();
    }
    sandbox.succeed("compsem sweep grid.toml --merge");
    sandbox.write("a.jsonl", snli_like(2, 30));
    assert_mentions(&sandbox.fail("compsem sweep grid.toml --merge"), "a.jsonl has changed");
}

#[test]
fn the_first_releases_folders_keep_their_names_and_merge_whatever_their_device() {
    let sandbox = Sandbox::new();
    let settings = "train = [\"/no/such/data.csv\"]\ndim = 4\nlearning-rate = 0.01\n";
    let grid = format!("[settings]\n{settings}[grid]\nseed = [1, 2]\nencoder = [\"bow\"]\n");
    sandbox.write("grid.toml", &grid);
    // The names that the first release gave seed 1, and seed 2 under --device cuda.
    for (name, own, score) in [
        ("run_bow_1_1c693fbd", "seed = 1", 0.25),
        ("run_bow_2_fc69d5ca", "seed = 2\ndevice = \"cuda\"", 0.75),
    ] {
        let job =
            format!("format_version = 1\n{settings}encoder = \"bow\"\nout = \"{name}\"\n{own}");
        sandbox.write(&format!("grid.runs/{name}/job.toml"), job);
        let result = json!({ "format_version": 1, "dev_score": score });
        sandbox.write(&format!("grid.runs/{name}/result.json"), result.to_string());
    }
    assert_eq!(sandbox.json("compsem sweep grid.toml --merge")["rows"][0]["dev"]["mean"], 0.5);
    let unfinished = |flags| {
        sandbox.json(&format!("compsem sweep grid.toml --merge {flags}"))["unfinished"].take()
    };
    assert_eq!(unfinished("--device cuda"), json!([1]));
    sandbox.write("grid.toml", grid.replace("dim = 4", "dim = 5"));
    assert_eq!(unfinished(""), json!([1, 2]));
}

#[test]
fn a_job_array_keeps_within_slurms_limit_and_gets_its_threads() {
    let sandbox = with_grid();
    let seeds: Vec<usize> = (1..=1003).collect();
    sandbox.write("grid.toml", SMALL.replace("[1]", &format!("{seeds:?}")));
    let error = sandbox.fail("compsem sweep grid.toml --slurm");
    assert_mentions(&error, "first with --job 1-1000, then with --job 1001-1003");

    sandbox.succeed("compsem sweep grid.toml --slurm --job 1002-1003 --parallel 4 --threads 2");
    let script = sandbox.read("grid.runs/jobs.sh");
    assert_mentions(&script, "#SBATCH --array=1,2%4\n#SBATCH --cpus-per-task=2\n");
    assert!(run_task(&sandbox, "2"));
    sandbox.succeed("compsem sweep grid.toml --slurm --job 1002");
    assert!(run_task(&sandbox, "1"));
    let results = job_folders(&sandbox).into_iter().map(|folder| {
        let result: Value =
            serde_json::from_slice(&fs::read(folder.join("result.json")).unwrap()).unwrap();
        json!([result["seed"], result["threads"]])
    });
    assert_eq!(Value::from_iter(results), json!([[1002, 3], [1003, 2]]));
}

#[test]
fn a_sweep_does_not_write_over_its_data() {
    let sandbox = Sandbox::new();
    sandbox.write("summary.csv", "text,label\na,x\nb,y\n");
    sandbox.write("grid.toml", format!("out = \".\"\n{}", SMALL.replace("a.jsonl", "summary.csv")));
    assert_mentions(&sandbox.fail("compsem sweep grid.toml"), "would overwrite the input");
    assert_eq!(sandbox.read("summary.csv"), "text,label\na,x\nb,y\n");
}

#[test]
fn a_job_ends_when_its_sweep_is_killed() {
    for signal in ["-TERM", "-KILL"] {
        let sandbox = with_grid();
        let endless = SMALL.replace("epochs = 1", "epochs = 10000\nholdout = 0\nbatch = 1");
        sandbox.write("grid.toml", endless);
        let mut sweep = sandbox.command("compsem sweep grid.toml").spawn().unwrap();
        let started = || {
            let folders = sandbox.path("grid.runs").exists().then(|| job_folders(&sandbox))?;
            folders.into_iter().find(|folder| folder.join("checkpoint.safetensors").exists())
        };
        let folder = loop {
            assert!(sweep.try_wait().unwrap().is_none(), "the sweep ended by itself");
            match started() {
                Some(folder) => break folder,
                None => thread::sleep(Duration::from_millis(10)),
            }
        };
        Command::new("sh")
            .args(["-c", &format!("kill {signal} {}", sweep.id())])
            .assert()
            .success();
        sweep.wait().unwrap();

        // The job holds this lock for as long as it lives.
        File::open(folder.join(".lock")).unwrap().lock().unwrap();
        assert!(!folder.join("result.json").exists());
        assert_mentions(&fs::read_to_string(folder.join("train.log")).unwrap(), "sweep has ended");
    }
}
