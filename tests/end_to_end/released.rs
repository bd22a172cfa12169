//! Files that the first release wrote still open, and give the answers that they gave it.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::Value;
use walkdir::WalkDir;

use crate::sandbox::{Sandbox, assert_mentions};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/first-release");
/// The folder in which the fixtures were made, which their settings name.
const MADE_IN: &str = "/tmp/first-release";
/// Another processor's SIMD adds in another order.
const TOLERANCE: f64 = 1e-4;

/// A copy of the fixtures, as if they had been made in the sandbox.
fn with_fixtures() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in WalkDir::new(FIXTURES).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(FIXTURES).unwrap().to_str().unwrap();
            sandbox.write(name, fs::read(entry.path()).unwrap());
            if name.ends_with(".toml") || name.ends_with(".json") || name.starts_with("answers") {
                sandbox.write(name, sandbox.read(name).replace(MADE_IN, &root(&sandbox)));
            }
        }
    }
    sandbox
}

fn root(sandbox: &Sandbox) -> String {
    sandbox.path("").canonicalize().unwrap().display().to_string()
}

/// Runs each command in a file of answers, and compares its output. Returns the commands' logs.
fn replay(sandbox: &Sandbox, topic: &str) -> Vec<String> {
    let parse = |text: &str| -> Value {
        serde_json::Deserializer::from_str(text).into_iter::<Value>().map(Result::unwrap).collect()
    };
    let answers = sandbox.read(&format!("answers/{topic}.txt"));
    let mut logs = Vec::new();
    for entry in answers.strip_prefix("$ ").unwrap().split("\n$ ") {
        let (command, recorded) = entry.split_once('\n').unwrap();
        let (output, log) = sandbox.succeed(&format!("{command} --threads 1 --json"));
        assert_covers(&parse(&output), &parse(recorded), &format!("{command}: "));
        logs.push(log);
    }
    logs
}

/// `found` may have keys that `recorded` lacks. Times and speeds are not compared.
fn assert_covers(found: &Value, recorded: &Value, place: &str) {
    match (found, recorded) {
        (Value::Object(found), Value::Object(recorded)) => {
            for (key, recorded) in recorded {
                let found = found.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                if !key.contains("second") {
                    assert_covers(found, recorded, &format!("{place}.{key}"));
                }
            }
        }
        (Value::Array(items), Value::Array(recorded)) if items.len() == recorded.len() => {
            for (at, (found, recorded)) in items.iter().zip(recorded).enumerate() {
                assert_covers(found, recorded, &format!("{place}[{at}]"));
            }
        }
        (Value::Number(found), Value::Number(recorded)) => {
            let difference = found.as_f64().unwrap() - recorded.as_f64().unwrap();
            assert!(difference.abs() <= TOLERANCE, "{place} is {found}, and was {recorded}");
        }
        _ => assert!(found == recorded, "{place} is {found}, and was {recorded}"),
    }
}

/// The answers are pairs of commands: one that resumes a run, and one that asks its model.
fn assert_resumes(topic: &str) {
    for log in replay(&with_fixtures(), topic).iter().step_by(2) {
        assert_mentions(log, "resuming at epoch");
    }
}

#[test]
fn tree_encoders_answer_as_they_did() {
    replay(&with_fixtures(), "tree-encoders");
}

#[test]
fn the_other_encoders_answer_as_they_did() {
    replay(&with_fixtures(), "other-encoders");
}

#[test]
fn models_with_each_option_answer_as_they_did() {
    replay(&with_fixtures(), "options");
}

#[test]
fn models_of_each_task_answer_as_they_did() {
    replay(&with_fixtures(), "tasks");
}

#[test]
fn models_of_other_languages_keep_their_tokenisation() {
    replay(&with_fixtures(), "languages");
}

#[test]
fn killed_runs_resume_to_the_same_end() {
    assert_resumes("resumed");
}

#[test]
fn killed_runs_on_other_languages_resume_to_the_same_end() {
    assert_resumes("resumed-languages");
}

#[test]
fn a_finished_run_goes_on_from_its_settings() {
    assert_resumes("settings");
}

/// A job's folder is named by this hash of its settings, which hold absolute paths.
fn job_hash(job_file: &Path) -> String {
    let text = fs::read_to_string(job_file).unwrap();
    let is_hashed = |line: &&str| !line.starts_with("format_version") && !line.starts_with("out =");
    let settings: String = text.split_inclusive('\n').filter(is_hashed).collect();
    format!("{:08x}", crc32fast::hash(settings.as_bytes()))
}

#[test]
fn a_finished_sweep_is_merged_and_not_run_again() {
    let sandbox = with_fixtures();
    for entry in fs::read_dir(Path::new(FIXTURES).join("sweep")).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            let job = format!("sweep/{}", entry.file_name().display());
            let old_hash = job_hash(&entry.path().join("job.toml"));
            assert!(job.ends_with(&old_hash));
            let new_hash = job_hash(&sandbox.path(&format!("{job}/job.toml")));
            for file in ["job.toml", "settings.toml", "result.json"] {
                let file = format!("{job}/{file}");
                sandbox.write(&file, sandbox.read(&file).replace(&old_hash, &new_hash));
            }
            let moved = job.replace(&old_hash, &new_hash);
            fs::rename(sandbox.path(&job), sandbox.path(&moved)).unwrap();
        }
    }
    for log in replay(&sandbox, "sweep") {
        assert!(!log.contains(" of 2: "), "a job ran again:\n{log}");
    }
}

#[test]
fn vectors_of_both_versions_and_each_extension_answer_as_they_did() {
    replay(&with_fixtures(), "vectors");
}

#[test]
fn vectors_of_other_languages_keep_their_tokenisation() {
    replay(&with_fixtures(), "language-vectors");
}

#[test]
fn training_with_a_file_of_ids_gives_the_same_vectors() {
    let sandbox = with_fixtures();
    let corpus = File::options().write(true).open(sandbox.path("inputs/corpus.txt")).unwrap();
    corpus.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    let train =
        "compsem vectors train inputs/corpus.txt --dim 4 --min-count 1 --epochs 5 --threads 1";
    let summary = sandbox.json(&format!("{train} --out cached.vec --ids vectors/corpus.ids"));
    assert_eq!(summary["tokens"], 224);
    sandbox.succeed(&format!("{train} --out fresh.vec"));
    assert_eq!(sandbox.read("cached.vec"), sandbox.read("fresh.vec"));
}

#[test]
fn a_lexicon_and_an_svo_model_answer_as_they_did() {
    replay(&with_fixtures(), "categorial");
}

#[test]
fn a_users_catalogue_and_its_receipt_still_find_a_set() {
    replay(&with_fixtures(), "catalogue");
}
