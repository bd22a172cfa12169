//! `compsem trees compare`.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;
use compsem_corpora::{Tokeniser, Tree, bracket_safe};
use compsem_eval_metrics::span_f1;
use compsem_files::excerpt;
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

/// Each measure, summed over the sentences so far.
struct Sums {
    sentences: usize,
    /// The F1 of each unordered pair of files.
    pairs: Vec<f64>,
    files: Vec<FileSums>,
}

#[derive(Clone, Default)]
struct FileSums {
    left_f1: f64,
    right_f1: f64,
    depth: f64,
}

impl Sums {
    fn new(files: usize) -> Self {
        Self {
            sentences: 0,
            pairs: vec![0.0; files * (files - 1) / 2],
            files: vec![FileSums::default(); files],
        }
    }

    /// Adds one sentence, given its tree in each file.
    fn add(&mut self, trees: &[Tree]) {
        self.sentences += 1;
        let pairs =
            (0..trees.len()).flat_map(|later| (0..later).map(move |earlier| [later, earlier]));
        for (sum, [later, earlier]) in self.pairs.iter_mut().zip(pairs) {
            *sum += span_f1(trees[later].spans(), trees[earlier].spans());
        }
        let left = Tree::left_branching(trees[0].leaves());
        let right = Tree::right_branching(trees[0].leaves());
        for (sums, tree) in self.files.iter_mut().zip(trees) {
            sums.left_f1 += span_f1(tree.spans(), left.spans());
            sums.right_f1 += span_f1(tree.spans(), right.spans());
            sums.depth += tree.mean_depth();
        }
    }
}

impl Compare {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        let Sums { sentences, pairs, files } = self.read()?;
        let mean = |sum: f64| sum / sentences as f64;
        let f1 = pairs.iter().copied().map(mean).sum::<f64>() / pairs.len() as f64;
        let mut summary = Summary::default();
        summary.add("sentences", sentences.to_string(), json!({ "sentences": sentences }));
        summary.add("F1", format!("{:.2}", 100.0 * f1), json!({ "f1": f1 }));

        let mut cells = Vec::new();
        let mut rows = Vec::new();
        for (file, sums) in self.files.iter().zip(files) {
            let file = file.display().to_string();
            let [left, right, depth] = [sums.left_f1, sums.right_f1, sums.depth].map(mean);
            rows.push(
                json!({ "file": file, "f1_left": left, "f1_right": right, "mean_depth": depth }),
            );
            let numbers = [100.0 * left, 100.0 * right, depth].map(|value| format!("{value:.2}"));
            cells.push([file].into_iter().chain(numbers).collect());
        }
        let headings = ["file", "F1 with left-branching", "F1 with right-branching", "mean depth"];
        summary.add_table("files", &headings, cells, json!(rows));
        Ok(summary.print(common.json)?)
    }

    /// Reads the files in step, so that a mismatch can name both lines and no tree is kept.
    fn read(&self) -> anyhow::Result<Sums> {
        ensure!(
            self.files.iter().filter(|&file| file == "-").count() < 2,
            "only one file can be standard input"
        );
        let sources = self.files.iter().map(|file| Source::of_trees(file, &self.reading));
        let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
        let mut sums = Sums::new(sources.len());
        loop {
            let row = sources.iter_mut().map(Source::next_tree).collect::<Result<Vec<_>, _>>()?;
            let Some(first) = row.iter().position(Option::is_some) else { break };
            let (words, _) = row[first].as_ref().expect("it was just found");
            let place = || sources[first].place();
            for (entry, source) in row.iter().zip(&sources) {
                let Some((others, _)) = entry else {
                    let file = source.path().display();
                    let count = sums.sentences;
                    bail!("{file} ends after {count} trees, and there is another at {}", place());
                };
                if let Some(reason) = self.difference(words, others) {
                    bail!("{} and {} are different sentences: {reason}", place(), source.place());
                }
            }
            let trees: Vec<Tree> = row.into_iter().flatten().map(|(_, tree)| tree).collect();
            sums.add(&trees);
        }
        ensure!(sums.sentences > 0, "{} has no trees", self.files[0].display());
        Ok(sums)
    }

    fn difference(&self, first: &[String], second: &[String]) -> Option<String> {
        if first.len() != second.len() {
            return Some(format!("they have {} and {} tokens", first.len(), second.len()));
        }
        let spelling = |word: &str| Tokeniser::Current.lowercase(&bracket_safe(word));
        let differs = |(a, b): &(&String, &String)| {
            !self.ignore_words && a != b && spelling(a) != spelling(b)
        };
        let (a, b) = first.iter().zip(second).find(differs)?;
        let (a, b) = (excerpt(a), excerpt(b));
        Some(format!("one has `{a}` where the other has `{b}` (--ignore-words allows this)"))
    }
}
