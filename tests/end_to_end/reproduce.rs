//! `compsem reproduce`, which is what `cargo xtask reproduce` runs once it has built it.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions};
use crate::upstream::{Reply, Upstream};

#[test]
fn without_data_the_synthetic_table_runs_and_snli_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    let (table, log) = sandbox.succeed("compsem reproduce --offline --limit 1");
    assert_mentions(&log, "estimated time");
    assert_mentions(&table, "Synthetic tasks");
    for format in ["html", "md", "csv", "json"] {
        let report = sandbox.read(&format!("results/report.{format}"));
        assert_mentions(&report, "cargo xtask data fetch snli");
        assert_mentions(&report, "Synthetic: 1 training and 2,000 test");
    }
    let page = sandbox.read("results/report.html");
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(!page.contains("src=") && !page.contains("href="));

    let report: Value = serde_json::from_str(&sandbox.read("results/report.json")).unwrap();
    assert!(report["tables"][0]["rows"][0]["ours"].is_null());
    assert!(report["tables"][1]["rows"][0]["published"].is_null());
}

#[test]
fn snli_is_downloaded_trained_and_cached_by_settings_and_inputs() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    let line = "compsem reproduce --only snli --catalogue catalogue.toml";
    let report = sandbox.json(line);
    assert_eq!(report["tables"].as_array().unwrap().len(), 1);
    let row = &report["tables"][0]["rows"][0];
    assert_eq!(row["data"], "Part of SNLI: 64 training pairs; 30 test pairs; random word vectors");
    let ours = &row["ours"];
    assert!(
        ours["interval"][0].as_f64() < ours["accuracy"].as_f64()
            && ours["accuracy"].as_f64() < ours["interval"][1].as_f64()
    );
    let model = ours["model"].as_str().unwrap();
    let score =
        sandbox.json(&format!("compsem evaluate results/{model} cache/snli/snli_1.0_test.jsonl"));
    assert_eq!(score["accuracy"], ours["accuracy"]);

    assert_eq!(sandbox.json(line), report, "even the times come from the cache");
    let model_with = |flags: &str| {
        sandbox.json(&format!("{line} {flags}"))["tables"][0]["rows"][0]["ours"]["model"].clone()
    };
    assert_ne!(model_with("--seed 2"), model);
    sandbox.write("mirror/glove-6b/glove.6B.100d.txt", "dog 0.1 0.2\ncat 0.3 0.1\n");
    assert_ne!(model_with(""), model);
    assert_mentions(&sandbox.read("results/report.md"), "GloVe 6B");
}

#[test]
fn the_full_profile_reports_the_best_seed_on_dev() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole, Reply::Status(404)]);
    let report = sandbox
        .json("compsem reproduce --only snli --catalogue catalogue.toml --profile full --limit 2");
    let rows = &report["tables"][0]["rows"];
    assert_eq!((&rows[0]["ours"]["runs"], &rows[1]["ours"]["runs"]), (&3.into(), &5.into()));

    let best_dev = |run: &Value| {
        let checks = run["history"]["checks"].as_array().unwrap().iter();
        checks.map(|check| check["dev_score"].as_f64().unwrap()).fold(0.0, f64::max)
    };
    let runs = std::fs::read_dir(sandbox.path("results/cache")).unwrap().map(|entry| {
        let stored: Value = serde_json::from_slice(
            &std::fs::read(entry.unwrap().path().join("result.json")).unwrap(),
        )
        .unwrap();
        best_dev(&stored["measurement"])
    });
    assert_eq!(
        runs.fold(0.0, f64::max),
        best_dev(&rows[0]["ours"]).max(best_dev(&rows[1]["ours"]))
    );
}
