//! Holds the rule of `docs/architecture.md` that a crate's folders import in one direction.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Fails unless the top-level modules of a crate are `layers`, and each names only earlier ones.
/// Comments and unit tests may name any.
fn assert_layered(name: &str, layers: &[&str]) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates").join(name).join("src");
    let layer_of = |module: &str| layers.iter().position(|layer| *layer == module);
    let files = WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|file| file.is_file() && !file.ends_with("lib.rs")) {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let own =
            layer_of(top.trim_end_matches(".rs")).unwrap_or_else(|| panic!("{top} has no layer"));
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        for line in lines.filter(|line| !line.trim_start().starts_with("//")) {
            for path in line.split("crate::").skip(1) {
                let module =
                    path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
                let is_below = module.and_then(layer_of).is_some_and(|layer| layer <= own);
                assert!(is_below, "{}: `{}`", file.display(), line.trim());
            }
        }
    }
}

#[test]
fn the_folders_of_training_import_only_those_below_them() {
    assert_layered(
        "training",
        &[
            "duration",
            "setting",
            "error",
            "config",
            "data",
            "encoders",
            "model",
            "objectives",
            "run",
        ],
    );
}

#[test]
fn the_folders_of_embeddings_import_only_those_below_them() {
    let layers = [
        "setting",
        "error",
        "dense",
        "id_corpus",
        "model",
        "formats",
        "sampling",
        "train",
        "query",
        "derived",
        "benchmarks",
        "sentences",
        "harness",
    ];
    assert_layered("embeddings", &layers);
}
