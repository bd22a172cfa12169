//! The files of finished tables, from which `compsem reproduce` builds its report.

use std::fs;

use serde_json::{Value, json};

use crate::compose::named;
use crate::sandbox::{Sandbox, assert_mentions, in_checkout, snli_like};

const REPRODUCE: &str = "compsem reproduce --offline";

#[test]
fn a_run_goes_on_from_the_table_files_alone_and_rows_keep_their_machine() {
    let first = Sandbox::new();
    let second = Sandbox::new();
    for (seed, split) in (1..).zip(["train", "dev", "test"]) {
        for sandbox in [&first, &second] {
            sandbox.write(&format!("mirror/snli/snli_1.0_{split}.jsonl"), snli_like(seed, 12));
        }
    }
    let line = format!("{REPRODUCE} --runs 2");
    let begun = first.json(&format!("{line} --only snli --threads 1"));
    let file = "results/tables/quick-runs2/snli.json";
    second.write(file, format!("\u{feff}{}", first.read(file).replace('\n', "\r\n")));

    let (report, log) =
        second.succeed(&format!("{line} --only snli,snli-attention --threads 2 --resume --json"));
    let report: Value = serde_json::from_str(&report).unwrap();
    assert_eq!(log.matches("INFO training ").count(), 4, "only attention is trained: {log}");
    assert_eq!(report["tables"][0], begun["tables"][0]);
    for (table, threads) in [(0, "threads: 1"), (1, "threads: 2")] {
        assert_mentions(report["tables"][table]["rows"][0]["machine"].as_str().unwrap(), threads);
    }
    let claim = |report: &Value, id| named(&report["claims"], "id", id).clone();
    assert_eq!(claim(&report, "cky-beats-bag-of-words"), claim(&begun, "cky-beats-bag-of-words"));
    let across_files = claim(&report, "attention-helps");
    assert!(across_files["comparisons"][0]["ours"].is_array(), "{across_files}");
    assert_mentions(
        &second.read("results/report.md"),
        "Not run yet, and left out with any claims on them: word-similarity",
    );
}

#[test]
fn a_table_is_kept_only_when_resuming_with_its_settings_and_only_if_it_has_results() {
    let sandbox = Sandbox::new();
    let line = format!("{REPRODUCE} --only synthetic,snli --limit 1 --runs 1");
    sandbox.succeed(&line);
    let file = "results/tables/quick-limit1-runs1/synthetic.json";
    let mut stored: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    stored["origin"]["commit"] = json!("other");
    sandbox.write(file, stored.to_string());
    for split in ["train", "dev", "test"] {
        sandbox.write(&format!("mirror/snli/snli_1.0_{split}.jsonl"), snli_like(1, 4));
    }

    let first_row =
        |report: &Value, table| named(&report["tables"], "name", table)["rows"][0].clone();
    let resumed = sandbox.json(&format!("{line} --resume"));
    assert_eq!(first_row(&resumed, "synthetic")["commit"], "other");
    assert_mentions(&sandbox.read("results/report.csv"), ",other,");
    assert!(first_row(&resumed, "snli")["ours"].is_object(), "its data has come");
    let only_synthetic = line.replace(",snli", "");
    for flags in ["--resume --seed 2", ""] {
        let report = sandbox.json(&format!("{only_synthetic} {flags}"));
        assert_ne!(first_row(&report, "synthetic")["commit"], "other", "{flags}");
        assert_eq!(report["tables"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_stored_table_gives_its_verdict_and_a_damaged_or_newer_one_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("tables-v1", "results/tables/standard");
    let line = format!("{REPRODUCE} --profile standard --only nonces --resume");
    let report = sandbox.json(&line);
    assert_eq!(report["claims"][0]["verdict"], "holds");
    assert!(report["claims"][0]["comparisons"][0]["interval"][0].as_f64().unwrap() > 1.0);

    let file = "results/tables/standard/nonces.json";
    let whole = sandbox.read(file);
    for (text, expected) in [
        (whole[..whole.len() / 2].to_owned(), "Delete it to measure the table again"),
        (
            whole.replace("\"items\": \"", "\"items\": \"AAAA"),
            "Delete it to measure the table again",
        ),
        (whole.replace("\"format_version\": 1", "\"format_version\": 2"), "format version 2"),
    ] {
        sandbox.write(file, text);
        let error = sandbox.fail(&line);
        assert_mentions(&error, "nonces.json");
        assert_mentions(&error, expected);
    }
}

#[test]
fn the_committed_report_is_what_the_committed_tables_give() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder("docs/results/tables/standard", "results/tables/standard");
    sandbox.succeed(&format!("{REPRODUCE} --profile standard --only nonces --resume"));
    for name in ["report.md", "report.html"] {
        let committed = fs::read_to_string(in_checkout(&format!("docs/results/{name}"))).unwrap();
        assert!(
            sandbox.read(&format!("results/{name}")) == committed,
            "docs/results/{name} is out of date"
        );
    }
}
