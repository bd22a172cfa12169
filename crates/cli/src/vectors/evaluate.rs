//! `compsem vectors evaluate`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use compsem_datasets::{Store, StoreOptions};
use compsem_embeddings::{AnalogyScore, Benchmark, Method, SimilarityScore, Space, Tally};
use compsem_files::printable;
use serde_json::{Value, json};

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
            let (mut summary, name) = (Summary::default(), name.display().to_string());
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
        let ((accuracy, tally), method) = (score.summary(None), self.method.to_string());
        summary.add(
            "method",
            format!("{method}; {rule}"),
            json!({ "method": method, "accuracy": accuracy, "tally": tally }),
        );

        let categories =
            score.categories().into_iter().map(|name| (name.to_owned(), score.summary(Some(name))));
        add_rows(
            summary,
            "category",
            categories.chain([("mean of relations".to_owned(), (accuracy, tally))]).collect(),
        );
        if self.relations {
            let rows = score
                .relations
                .iter()
                .map(|relation| (relation.name.clone(), (relation.accuracy(), relation.tally)));
            add_rows(summary, "relation", rows.collect());
        }
        for (key, bins) in [
            ("cosine of b and its answer", score.by_answer_cosine),
            ("cosine of a and a'", score.by_example_cosine),
        ] {
            let rows = bins.into_iter().enumerate().filter(|(_, tally)| tally.total > 0).map(
                |(bin, tally)| {
                    let name = if bin == 0 {
                        "below 0.1".to_owned()
                    } else {
                        format!("0.{bin} to {:.1}", (bin + 1) as f64 / 10.0)
                    };
                    (name, (Some(tally.correct as f64 / tally.total as f64), tally))
                },
            );
            add_rows(summary, key, rows.collect());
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

fn add_similarity(
    summary: &mut Summary,
    SimilarityScore { correlation, covered, total, .. }: SimilarityScore,
) {
    let text = correlation.map_or("none: too few pairs are covered".to_owned(), |rho| {
        format!(
            "{:.3} (95% interval {:.3} to {:.3})",
            rho.value(),
            rho.interval()[0],
            rho.interval()[1]
        )
    });
    let members = json!({ "spearman": correlation.map(|rho| rho.value()), "interval": correlation.map(|rho| rho.interval()) });
    summary.add("spearman", text, members);
    summary.add(
        "coverage",
        format!("{covered} of {total} pairs"),
        json!({ "covered": covered, "total": total }),
    );
}

fn add_rows(summary: &mut Summary, heading: &str, rows: Vec<(String, (Option<f64>, Tally))>) {
    let cells = rows.iter().map(|(name, (accuracy, tally))| {
        let accuracy = accuracy.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share));
        vec![
            printable(name),
            accuracy,
            tally.correct.to_string(),
            format!("{} of {}", tally.covered, tally.total),
        ]
    });
    let objects: Value = rows.iter().map(|(name, (accuracy, tally))| json!({ "name": name, "accuracy": accuracy, "tally": tally })).collect();
    if !rows.is_empty() {
        let key = format!("by_{}", heading.replace('\'', "_prime").replace(' ', "_"));
        summary.add_table(&key, &[heading, "accuracy", "correct", "covered"], cells, objects);
    }
}
