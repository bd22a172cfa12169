//! `compsem vectors evaluate`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use compsem_datasets::{Store, StoreOptions};
use compsem_embeddings::{
    AnalogyScore, Benchmark, Method, Relation, SimilarityScore, Space, Tally,
};
use compsem_files::printable;
use serde_json::json;

use super::files::Input;
use super::query::METHODS;
use crate::options::{Common, one_of};
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    input: Input,
    /// Files, BATS folders, or men, simlex-999, wordsim-353, rare-words, google-analogies, bats
    #[arg(value_name = "DATASET", required = true)]
    sets: Vec<PathBuf>,
    /// How to answer analogies
    #[arg(long, default_value = "3cosadd", value_parser = one_of(METHODS))]
    method: Method,
    /// Also list each relation of an analogy set
    #[arg(long)]
    relations: bool,
    #[command(flatten)]
    data: StoreOptions,
}

impl Evaluate {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let sets = self
            .sets
            .iter()
            .map(|name| Ok(Benchmark::read(&find_set(name, &self.data)?)?))
            .collect::<anyhow::Result<Vec<_>>>()?;
        let vectors = self.input.load()?;
        let space = std::cell::LazyCell::new(|| Space::new(&vectors));
        for (name, set) in self.sets.iter().zip(sets) {
            let mut summary = Summary::default();
            let name = name.display().to_string();
            summary.add("set", &name, json!({ "set": name }));
            match set {
                Benchmark::Similarity(set) => add_similarity(&mut summary, set.score(&vectors)),
                Benchmark::Analogy(set) => {
                    self.add_analogies(&mut summary, &set.score(&space, self.method, common.seed))
                }
            }
            summary.print(common.json)?;
        }
        Ok(())
    }

    fn add_analogies(&self, summary: &mut Summary, score: &AnalogyScore) {
        let rule = if self.method.is_pairwise() {
            "unknown words count as wrong"
        } else {
            "pairs with unknown words are left out"
        };
        let (accuracy, tally) = score.summary(None);
        let method = self.method.to_string();
        let members = json!({ "method": method, "accuracy": accuracy, "tally": tally });
        summary.add("method", format!("{method}; {rule}"), members);

        let category = |name: &str| (name.to_owned(), score.summary(Some(name)));
        let mut rows = Vec::from_iter(score.categories().into_iter().map(category));
        rows.push(("mean of relations".to_owned(), (accuracy, tally)));
        add_rows(summary, "category", rows);
        if self.relations {
            let row = |one: &Relation| (one.name.clone(), (one.accuracy(), one.tally));
            add_rows(summary, "relation", score.relations.iter().map(row).collect());
        }
        for (key, bins) in [
            ("cosine of b and its answer", score.by_answer_cosine),
            ("cosine of a and a'", score.by_example_cosine),
        ] {
            let mut rows = Vec::new();
            for (bin, tally) in bins.into_iter().enumerate().filter(|(_, tally)| tally.total > 0) {
                let end = (bin + 1) as f64 / 10.0;
                let start = if bin == 0 { "below".to_owned() } else { format!("0.{bin} to") };
                let accuracy = tally.correct as f64 / tally.total as f64;
                rows.push((format!("{start} {end:.1}"), (Some(accuracy), tally)));
            }
            add_rows(summary, key, rows);
        }
    }
}

/// A path that exists, or else a set of the catalogue.
pub(crate) fn find_set(name: &Path, data: &StoreOptions) -> anyhow::Result<PathBuf> {
    if name.exists() {
        return Ok(name.to_owned());
    }
    let set = Store::open(data, ".".as_ref())?.obtain(&name.to_string_lossy().to_lowercase());
    let set = set.with_context(|| format!("there is no file {}", name.display()))?;
    Ok(set.path("data")?.to_owned())
}

fn add_similarity(summary: &mut Summary, score: SimilarityScore) {
    let SimilarityScore { correlation, covered, total } = score;
    let value = correlation.map(|rho| rho.value());
    let interval = correlation.map(|rho| rho.interval());
    let text = match value.zip(interval) {
        Some((rho, [low, high])) => format!("{rho:.3} (95% interval {low:.3} to {high:.3})"),
        None => "none: too few pairs are covered".to_owned(),
    };
    summary.add("spearman", text, json!({ "spearman": value, "interval": interval }));
    let members = json!({ "covered": covered, "total": total });
    summary.add("coverage", format!("{covered} of {total} pairs"), members);
}

fn add_rows(summary: &mut Summary, heading: &str, rows: Vec<(String, (Option<f64>, Tally))>) {
    let (mut cells, mut objects) = (Vec::new(), Vec::new());
    for (name, (accuracy, tally)) in &rows {
        let percentage = accuracy.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share));
        let covered = format!("{} of {}", tally.covered, tally.total);
        cells.push(vec![printable(name), percentage, tally.correct.to_string(), covered]);
        objects.push(json!({ "name": name, "accuracy": accuracy, "tally": tally }));
    }
    if !rows.is_empty() {
        let key = format!("by_{}", heading.replace('\'', "_prime").replace(' ', "_"));
        summary.add_table(
            &key,
            &[heading, "accuracy", "correct", "covered"],
            cells,
            objects.into(),
        );
    }
}
