//! `compsem trees compare`.

mod aligned;
mod gold;
mod scores;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use aligned::{Aligned, Entry};
use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::Tree;
use compsem_eval_metrics::{Ratio, span_f1};
use scores::{Scores, percent, with_interval};
use serde_json::json;

use crate::input::InputFlags;
use crate::options::Common;
use crate::output::Summary;

#[derive(Args)]
pub(crate) struct Compare {
    /// Files of bracketed trees, or of labelled data with parses (.jsonl, .tsv, .csv). Without --gold,
    /// the F1 is the mean over all pairs of them: the self-F1 of several runs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Score each file against this treebank, beside trees that need no learning
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Score only the sentences of at most N words, not counting punctuation
    #[arg(long, value_name = "N")]
    max_words: Option<NonZeroUsize>,
    /// Compare trees whose words differ, as long as their lengths agree
    #[arg(long)]
    ignore_words: bool,
    #[command(flatten)]
    reading: InputFlags,
}

/// The shape of one file's trees, summed over the sentences.
#[derive(Clone, Default)]
struct Shape {
    left_f1: Ratio,
    right_f1: Ratio,
    depth: Ratio,
}

impl Shape {
    fn add(&mut self, tree: &Tree) {
        self.left_f1.add(span_f1(tree.spans(), Tree::left_branching(tree.leaves()).spans()), 1.0);
        self.right_f1.add(span_f1(tree.spans(), Tree::right_branching(tree.leaves()).spans()), 1.0);
        self.depth.add(tree.mean_depth(), 1.0);
    }
}

impl Compare {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let paths = Vec::from_iter(self.gold.iter().chain(&self.files).map(PathBuf::as_path));
        ensure!(paths.len() > 1, "give two files or more, or a treebank with --gold");
        let mut trees = Aligned::open(&paths, &self.reading, self.gold.is_some())?;
        trees.ignores_words = self.ignore_words;
        trees.max_words = self.max_words.map_or(usize::MAX, NonZeroUsize::get);
        let summary = match self.gold {
            Some(_) => gold::score(trees, &self.files, common.seed)?,
            None => self.agreement(trees)?,
        };
        Ok(summary.print(common.json)?)
    }

    /// Scores every pair of files. A treebank is the gold side of its pairs, and otherwise the later file.
    fn agreement(&self, mut trees: Aligned) -> Result<Summary> {
        let count = self.files.len();
        let mut shapes = vec![Shape::default(); count];
        let mut pairs = vec![Scores::default(); count * (count - 1) / 2];
        while let Some(Entry { row, .. }) = trees.next()? {
            let places =
                (0..count).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
            for (scores, [earlier, later]) in pairs.iter_mut().zip(places) {
                let [predicted, gold] =
                    if trees.is_gold(earlier) { [later, earlier] } else { [earlier, later] };
                scores.add(&row[predicted], &row[gold]);
            }
            for (shape, own) in shapes.iter_mut().zip(&row) {
                own.over_tokens
                    .as_ref()
                    .or(own.over_words.as_ref())
                    .inspect(|tree| shape.add(tree));
            }
        }

        let mean = |figure: fn(&Scores) -> Option<f64>| {
            Some(pairs.iter().map(figure).sum::<Option<f64>>()? / pairs.len() as f64)
        };
        let f1 = mean(Scores::thesis_f1);
        let sentence_f1 = mean(|scores| scores.kim.sentence_f1.value());
        let corpus_f1 = mean(|scores| scores.kim.corpus_f1.value());
        let over = if count > 2 { ", averaged over the pairs of files" } else { "" };
        let thesis = [(
            "F1",
            format!("{} by the thesis's measure: with punctuation and the root{over}", percent(f1)),
        )];
        let shown = |value, ratio: fn(&Scores) -> Ratio| match &pairs[..] {
            [scores] => with_interval(ratio(scores)),
            _ => percent(value),
        };
        let kim = [
            (
                "sentence F1",
                format!(
                    "{} by Kim et al.'s measure: without punctuation or the root{over}",
                    shown(sentence_f1, |scores| scores.kim.sentence_f1)
                ),
            ),
            ("corpus F1", shown(corpus_f1, |scores| scores.kim.corpus_f1)),
        ];

        let mut summary = Summary::default();
        summary.add(
            "sentences",
            trees.sentences.to_string(),
            json!({ "sentences": trees.sentences }),
        );
        let lines = if trees.has_treebank { [&kim[..], &thesis] } else { [&thesis[..], &kim] };
        lines.concat().into_iter().for_each(|(heading, text)| summary.add_line(heading, text));
        if let [scores] = &pairs[..] {
            summary.add_line("precision", with_interval(scores.kim.precision));
            summary.add_line("recall", with_interval(scores.kim.recall));
            summary.add_to_json(scores.json());
        }
        summary
            .add_to_json(json!({ "f1": f1, "sentence_f1": sentence_f1, "corpus_f1": corpus_f1 }));
        self.add_shapes(&mut summary, &shapes);
        Ok(summary)
    }

    fn add_shapes(&self, summary: &mut Summary, shapes: &[Shape]) {
        let mut cells = Vec::new();
        let mut rows = Vec::new();
        for (file, shape) in self.files.iter().zip(shapes) {
            let file = file.display().to_string();
            let [left, right, depth] =
                [shape.left_f1, shape.right_f1, shape.depth].map(Ratio::value);
            rows.push(
                json!({ "file": file, "f1_left": left, "f1_right": right, "mean_depth": depth }),
            );
            cells.push(vec![
                file,
                percent(left),
                percent(right),
                format!("{:.2}", depth.unwrap_or(0.0)),
            ]);
        }
        let headings = ["file", "F1 with left-branching", "F1 with right-branching", "mean depth"];
        summary.add_table("files", &headings, cells, json!(rows));
    }
}
