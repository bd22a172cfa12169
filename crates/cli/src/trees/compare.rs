//! `compsem trees compare`.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;
use compsem_corpora::{Tree, bracket_safe};
use compsem_eval_metrics::Spread;
use compsem_experiments::Treebank;
use serde_json::json;

use crate::input::{InputFlags, Source};
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Compare {
    /// Two or more files of bracketed trees, or of labelled data with parses (.jsonl, .tsv, .csv).
    /// With more than two, the F1 is the mean over all pairs: the self-F1 of several runs
    #[arg(num_args = 2.., required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Compare trees whose words differ, as long as their lengths agree
    #[arg(long)]
    ignore_words: bool,
    #[command(flatten)]
    reading: InputFlags,
}

impl Compare {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let treebanks = self.read()?;
        let sentences = treebanks[0].len();
        let f1 = Spread::of(&Treebank::pairwise_f1(&treebanks)).expect("there are two files").mean;
        let mut summary = Summary::default();
        summary.add("sentences", sentences.to_string(), json!({ "sentences": sentences }));
        summary.add("F1", format!("{:.2}", 100.0 * f1), json!({ "f1": f1 }));

        let (mut cells, mut rows) = (Vec::new(), Vec::new());
        for (file, trees) in self.files.iter().zip(&treebanks) {
            let file = file.display().to_string();
            let [left, right] = [Tree::left_branching, Tree::right_branching]
                .map(|shape| trees.f1(&trees.reshaped(shape)));
            let depth = trees.mean_depth();
            rows.push(
                json!({ "file": file, "f1_left": left, "f1_right": right, "mean_depth": depth }),
            );
            cells.push(
                [file]
                    .into_iter()
                    .chain([100.0 * left, 100.0 * right, depth].map(|value| format!("{value:.2}")))
                    .collect(),
            );
        }
        let headings = ["file", "F1 with left-branching", "F1 with right-branching", "mean depth"];
        summary.add_table("files", &headings, cells, json!(rows));
        Ok(summary.print(common.json)?)
    }

    /// Reads the files in step, so that a mismatch can name both lines.
    fn read(&self) -> anyhow::Result<Vec<Treebank>> {
        ensure!(
            self.files.iter().filter(|&file| file == "-").count() < 2,
            "only one file can be standard input"
        );
        let sources = self.files.iter().map(|file| Source::of_trees(file, &self.reading));
        let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
        let mut trees = vec![Vec::new(); sources.len()];
        loop {
            let row = sources.iter_mut().map(Source::next_tree).collect::<Result<Vec<_>, _>>()?;
            let Some(first) = row.iter().position(Option::is_some) else { break };
            let (words, _) = row[first].as_ref().expect("it was just found");
            for (other, entry) in row.iter().enumerate() {
                let (place, file) = (|at: usize| sources[at].place(), self.files[other].display());
                let Some((others, tree)) = entry else {
                    bail!(
                        "{file} ends after {} trees, and there is another at {}",
                        trees[other].len(),
                        place(first)
                    );
                };
                if let Some(difference) = self.difference(words, others) {
                    bail!(
                        "{} and {} are different sentences: {difference}",
                        place(first),
                        place(other)
                    );
                }
                trees[other].push(tree.clone());
            }
        }
        ensure!(!trees[0].is_empty(), "{} has no trees", self.files[0].display());
        Ok(trees.into_iter().map(Treebank::new).collect())
    }

    fn difference(&self, first: &[String], second: &[String]) -> Option<String> {
        if first.len() != second.len() {
            return Some(format!("they have {} and {} tokens", first.len(), second.len()));
        }
        let spelling = |word: &str| bracket_safe(word).to_lowercase();
        let differs = |(a, b): &(&String, &String)| {
            !self.ignore_words && a != b && spelling(a) != spelling(b)
        };
        let (a, b) = first.iter().zip(second).find(differs)?;
        Some(format!("one has `{a}` where the other has `{b}` (--ignore-words allows this)"))
    }
}
