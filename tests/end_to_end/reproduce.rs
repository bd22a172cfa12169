//! `compsem reproduce`, which is what `cargo xtask reproduce` runs once it has built it.

use serde_json::{Value, json};

use crate::compose::named;
use crate::sandbox::{Sandbox, assert_mentions, binary, snli_like};
use crate::upstream::{Reply, Upstream};
use crate::vectors::toy_text;

fn rows<'a>(report: &'a Value, name: &str) -> &'a [Value] {
    let table = report["tables"].as_array().unwrap().iter().find(|table| table["name"] == name);
    table.unwrap()["rows"].as_array().unwrap()
}

#[test]
fn without_data_the_synthetic_table_runs_and_snli_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    let (summary, log) = sandbox.succeed("compsem reproduce --offline --limit 1");
    assert_mentions(log.lines().next().unwrap(), "within 15 minutes");
    assert_mentions(&log, "estimated time");
    assert_mentions(&summary, "holds: 0; does not hold: 0; undecided at this size: 0; not run: 40");
    assert_mentions(summary.lines().last().unwrap(), "results/report.html");
    for format in ["html", "md", "csv", "json"] {
        let report = sandbox.read(&format!("results/report.{format}"));
        assert_mentions(&report, "cargo xtask data fetch snli");
        assert_mentions(&report, "--only leaderboard");
        assert_mentions(&report, "Synthetic: 1 training and 2,000 test");
    }
    let page = sandbox.read("results/report.html");
    assert_eq!(page.matches("<svg").count(), 4);
    assert!(!page.contains("src="));
    assert_mentions(page.split("</head>").next().unwrap(), "content=\"default-src 'none';");
    for link in page.split("href=\"").skip(1) {
        let anchor =
            link.split('"').next().unwrap().strip_prefix('#').expect("links stay on the page");
        assert_mentions(&page, &format!("id=\"{anchor}\""));
    }

    let report: Value = serde_json::from_str(&sandbox.read("results/report.json")).unwrap();
    for name in ["snli", "snli-parsed", "snli-attention", "latent-trees", "self-f1", "tree-f1"] {
        assert!(rows(&report, name).iter().all(|row| row["ours"].is_null()));
    }
    assert!(rows(&report, "synthetic")[0]["published"].is_null());
    let claim = named(&report["claims"], "id", "cky-beats-bag-of-words");
    assert_eq!(claim["verdict"], "not-run");
    assert_eq!(claim["comparisons"][0]["published"], json!([0.828, 0.776]));
}

#[test]
fn snli_is_downloaded_trained_and_cached_by_settings_and_inputs() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    let line = "compsem reproduce --only snli --catalogue catalogue.toml --runs 1";
    let report = sandbox.json(line);
    assert_eq!(report["tables"].as_array().unwrap().len(), 1);
    let row = &report["tables"][0]["rows"][0];
    assert_eq!(row["data"], "Part of SNLI: 64 training pairs; 30 test pairs; random word vectors");
    let ours = &row["ours"];
    let [low, value, high] = [&ours["interval"][0], &ours["value"], &ours["interval"][1]]
        .map(|number| number.as_f64().unwrap());
    assert!(low < value && value < high, "{ours}");
    let model = ours["model"].as_str().unwrap();
    let score =
        sandbox.json(&format!("compsem evaluate results/{model} cache/snli/snli_1.0_test.jsonl"));
    assert_eq!(score["accuracy"], ours["value"]);

    assert_eq!(named(&report["claims"], "id", "cky-beats-bag-of-words")["verdict"], "undecided");

    let (again, log) = sandbox.succeed(&format!("{line} --json"));
    let again: Value = serde_json::from_str(&again).unwrap();
    assert_eq!(again["tables"], report["tables"], "even the times come from the cache");
    assert_eq!(again["claims"], report["claims"]);
    assert!(!log.contains("snli_1.0"), "{log}");
    let model_with = |flags: &str| {
        sandbox.json(&format!("{line} {flags}"))["tables"][0]["rows"][0]["ours"]["model"].clone()
    };
    assert_ne!(model_with("--seed 2"), model);
    sandbox.write("mirror/glove-6b/glove.6B.100d.txt", "dog 0.1 0.2\ncat 0.3 0.1\n");
    assert_ne!(model_with(""), model);
    assert_mentions(&sandbox.read("results/report.md"), "GloVe 6B");
}

#[cfg(target_os = "linux")]
#[test]
fn a_result_that_another_program_cached_is_not_used() {
    use std::io::Write;

    use assert_cmd::assert::OutputAssertExt;

    let sandbox = Sandbox::new();
    let flags = "reproduce --offline --only synthetic --limit 1";
    let steps = || std::fs::read_dir(sandbox.path("results/cache")).unwrap().count();
    sandbox.succeed(&format!("compsem {flags}"));
    assert_eq!(steps(), 2);

    let other = sandbox.path("other");
    std::fs::copy(binary("compsem"), &other).unwrap();
    std::fs::File::options().append(true).open(&other).unwrap().write_all(b"changed").unwrap();
    // A shell waits until no child of this test still holds the copy open for writing.
    let script = format!("until ./other --version; do sleep 0.1; done; ./other {flags}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script]).current_dir(sandbox.path("")).assert().success();
    assert_eq!(steps(), 4);
}

#[test]
fn a_claim_is_tested_on_the_items_and_seeds_of_the_saved_models() {
    let sandbox = Sandbox::new();
    for (seed, split) in (1..).zip(["train", "dev", "test"]) {
        sandbox.write(&format!("mirror/snli/snli_1.0_{split}.jsonl"), snli_like(seed, 32));
    }
    sandbox.succeed("compsem reproduce --offline --only snli,snli-size --runs 2");
    let report: Value = serde_json::from_str(&sandbox.read("results/report.json")).unwrap();
    let finding = &named(&report["claims"], "id", "cky-beats-bag-of-words")["comparisons"][0];
    let number = |value: &Value| value.as_f64().unwrap();
    let curves = rows(&report, "snli-size");
    assert_eq!(curves[0]["system"], "100D bag of words: 2 pairs");
    let folders = std::fs::read_dir(sandbox.path("results/cache")).unwrap();
    let runs: Vec<Value> = folders
        .map(|folder| std::fs::read(folder.unwrap().path().join("result.json")).unwrap())
        .map(|text| serde_json::from_slice::<Value>(&text).unwrap()["result"].take())
        .collect();
    let bag = &curves[4]["ours"];
    let is_bag =
        |run: &&Value| run["parameters"] == bag["parameters"] && run["history"]["examples"] == 32;
    let scores: Vec<f64> = runs.iter().filter(is_bag).map(|run| number(&run["value"])).collect();
    assert_eq!(scores.len(), 2);
    assert!((number(&finding["ours"][1]) - scores[0].midpoint(scores[1])).abs() < 1e-9);
    let difference = number(&finding["ours"][0]) - number(&finding["ours"][1]);
    assert!((number(&finding["difference"]) - difference).abs() < 1e-9, "{finding}");
    assert!(number(&finding["interval"][0]) < difference);
    assert!(!sandbox.read("results/report.json").contains("evidence"));
    assert_mentions(&sandbox.read("results/report.html"), "published accuracy at 549,367 pairs");
}

#[test]
fn the_full_profile_reports_the_best_seed_on_dev() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    let report = sandbox.json("compsem reproduce --only snli --catalogue catalogue.toml --profile full --limit 2 --epochs 2");
    let rows = rows(&report, "snli");
    assert_eq!((&rows[0]["ours"]["runs"], &rows[8]["ours"]["runs"]), (&3.into(), &5.into()));

    let best_dev = |run: &Value| {
        let checks = run["history"]["checks"].as_array().unwrap().iter();
        checks.map(|check| check["dev_score"].as_f64().unwrap()).fold(0.0, f64::max)
    };
    for row in [0, 1] {
        let runs = std::fs::read_dir(sandbox.path("results/cache")).unwrap().map(|entry| {
            let text = std::fs::read(entry.unwrap().path().join("result.json")).unwrap();
            serde_json::from_slice::<Value>(&text).unwrap()["result"].take()
        });
        let ours = &rows[row]["ours"];
        let seeds: Vec<f64> = runs
            .filter(|run| run["parameters"] == ours["parameters"])
            .map(|run| best_dev(&run))
            .collect();
        assert_eq!((seeds.len(), seeds.into_iter().fold(0.0, f64::max)), (3, best_dev(ours)));
    }
}

#[test]
fn the_trees_in_the_tables_are_those_of_the_saved_models() {
    let sandbox = Sandbox::new();
    for (set, file) in [("snli", "snli_1.0_"), ("multinli", "multinli_1.0_")] {
        for (seed, split) in (1..).zip(["train", "dev", "test", "dev_matched", "dev_mismatched"]) {
            sandbox.write(&format!("mirror/{set}/{file}{split}.jsonl"), snli_like(seed, 20));
        }
    }
    let report = sandbox.json(
        "compsem reproduce --offline --only snli-parsed,snli-attention,latent-trees --runs 2",
    );
    let tables = report["tables"].as_array().unwrap();
    assert!(
        tables
            .iter()
            .flat_map(|table| table["rows"].as_array().unwrap())
            .all(|row| row["ours"].is_object())
    );
    assert_mentions(
        rows(&report, "latent-trees")[5]["data"].as_str().unwrap(),
        "MultiNLI and SNLI: 40 training",
    );

    let model = rows(&report, "latent-trees")[1]["ours"]["model"].as_str().unwrap();
    let dev = "mirror/snli/snli_1.0_dev.jsonl";
    sandbox.write(
        "induced",
        sandbox.succeed(&format!("compsem parse results/{model} {dev} --both")).0,
    );
    let f1 = sandbox.json(&format!("compsem trees compare induced {dev}"))["f1"].as_f64().unwrap();
    let row = &rows(&report, "tree-f1")[5];
    assert_eq!(row["system"], "SNLI: 100D shift-reduce against the parser");
    // Of two runs, each lies 1/√2 deviations from their mean.
    let deviation: f64 = row["ours"]["details"][0][1].as_str().unwrap().parse().unwrap();
    let distance = 100.0 * (f1 - row["ours"]["value"].as_f64().unwrap()).abs();
    assert!((distance - deviation / 2_f64.sqrt()).abs() < 0.05, "{f1} in {row}");

    let gumbel = named(&report["tables"][3]["rows"], "system", "MultiNLI: 100D Gumbel, self-F1");
    assert_eq!(gumbel["published"].as_f64().map(|share| (1000.0 * share).round()), Some(412.0));

    let page = sandbox.read("results/report.html");
    for caption in ["Trees: the Stanford parser", "Trees: 100D Gumbel", "Attention (%): 100D CKY"] {
        assert_mentions(&page, caption);
    }
}

#[test]
fn vectors_are_trained_once_for_the_word_tables_and_the_sentence_models() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    sandbox.write("text", toy_text());
    sandbox.write(
        "mirror/men/men.txt",
        "dog cat 9\ndog park 1\nbig small 8\nbig sees 2\ndog unknown 5\n",
    );
    sandbox.write(
        "mirror/bats/BATS_3.0/1_Inflectional_morphology/I01.txt",
        "big\tsmall\nyoung\told\nhappy\tsad\n",
    );
    let line = "compsem reproduce --only word-similarity,bats,snli --catalogue catalogue.toml --corpus text --runs 1 --json";
    let (report, log) = sandbox.succeed(line);
    assert_eq!(log.matches("training SkipGram vectors").count(), 1);

    let tables = &serde_json::from_str::<Value>(&report).unwrap()["tables"];
    assert_eq!(tables[0]["rows"][0]["ours"]["coverage"], json!([4, 5]));
    assert_mentions(
        tables[0]["rows"][6]["data"].as_str().unwrap(),
        "cargo xtask data fetch simlex-999",
    );
    let row = &tables[1]["rows"][10];
    assert_eq!(
        (&row["system"], &row["published"]),
        (&"Skip-gram, inflectional: 3CosAdd".into(), &0.61.into())
    );
    assert_eq!(row["ours"]["coverage"], json!([6, 6]));
    assert_mentions(
        tables[2]["rows"][0]["data"].as_str().unwrap(),
        "skip-gram vectors trained here on",
    );
    assert_eq!(serde_json::from_str::<Value>(&sandbox.succeed(line).0).unwrap()["tables"], *tables);
}

#[test]
fn the_ablation_scores_on_dev_and_only_the_preset_meets_the_test_set() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    let report = sandbox.json("compsem reproduce --only snli-ablation,snli-preset --catalogue catalogue.toml --limit 4 --epochs 1 --threads 1");
    for row in rows(&report, "snli-ablation") {
        let value = row["ours"]["value"].as_f64().unwrap();
        assert_eq!(value, row["ours"]["history"]["checks"][0]["dev_score"]);
    }
    let tuned = &rows(&report, "snli-preset")[1]["ours"];
    let model = tuned["model"].as_str().unwrap();
    let score =
        sandbox.json(&format!("compsem evaluate results/{model} cache/snli/snli_1.0_test.jsonl"));
    assert_eq!((&score["accuracy"], &tuned["details"][1][0]), (&tuned["value"], &"p".into()));
}

#[test]
fn a_report_that_could_not_be_written_is_refused_before_any_training() {
    let sandbox = Sandbox::new();
    sandbox.write("results/report.md", "the corpus");
    let line = "compsem reproduce --offline --only synthetic";
    assert_mentions(
        &sandbox.fail(&format!("{line} --corpus results/report.md")),
        "overwrite the input",
    );
    sandbox.write("results/report.html/file", "");
    assert_mentions(&sandbox.fail(line), "report.html: it cannot be written");
    assert!(!sandbox.path("results/cache").exists());
    assert_eq!(sandbox.read("results/report.md"), "the corpus");
}

#[test]
fn text_to_parse_is_not_downloaded_without_spacy() {
    let sandbox = Sandbox::new();
    Upstream::start(&sandbox, "wikitext", b"text".into(), None, &[Reply::Whole]);
    // Without the table's own sets, no corpus would be wanted.
    for file in [
        "mitchell-lapata-2010/mitchell-lapata.txt",
        "men/MEN_dataset_lemma_form_full",
        "men/MEN_dataset_lemma_form.test",
    ] {
        sandbox.write(&format!("mirror/{file}"), "never read");
    }
    let mut command = sandbox.command(
        "compsem reproduce --only adjectives --profile standard --catalogue catalogue.toml",
    );
    let output = command.env("PATH", sandbox.path("no-python")).output().unwrap();
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("wikitext")
    );
    assert_mentions(&sandbox.read("results/report.md"), "pip install spacy");
}

#[test]
fn the_listops_table_scores_one_model_on_each_test_set() {
    let sandbox = Sandbox::new();
    let test = "mirror/listops/test_d20s.tsv";
    sandbox.write(test, sandbox.succeed("compsem listops 30 --max-tokens 20").0);
    let report = sandbox.json("compsem reproduce --offline --only listops --limit 1");
    let rows = rows(&report, "listops");
    // The file has no long item, which leaves five sets for each of the three models.
    assert_eq!(rows.len(), 15);
    assert_eq!(rows[4]["system"], "beam tree: 15 arguments");
    assert_eq!(rows[4]["ours"]["model"], rows[0]["ours"]["model"]);
    let model = rows[0]["ours"]["model"].as_str().unwrap();
    let score = sandbox.json(&format!("compsem evaluate results/{model} {test}"));
    assert_eq!(score["accuracy"], rows[0]["ours"]["value"]);
}
