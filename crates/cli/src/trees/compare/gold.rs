//! Scoring files against a treebank, beside trees that need no learning.

use std::path::PathBuf;

use anyhow::Result;
use compsem_corpora::Tree;
use compsem_files::printable;
use compsem_tensor::Random;
use serde_json::{Value, json};

use super::aligned::{Aligned, Entry, Trees};
use super::scores::{Scores, interval, percent};
use crate::output::Summary;

const BASELINES: [&str; 5] =
    ["left-branching", "right-branching", "random", "punctuation rule", "ceiling"];
/// How many of the commonest labels get a column.
const SHOWN_LABELS: usize = 6;

/// The trees of the [`BASELINES`]. The ceiling is the treebank's own tree, made binary.
fn baselines(gold: &Trees, breaks: &[usize], random: &mut Random) -> [Trees; 5] {
    let like_gold = |shape: &mut dyn FnMut(&Tree) -> Tree| Trees {
        over_tokens: gold.over_tokens.as_ref().map(&mut *shape),
        over_words: gold.over_words.as_ref().map(shape),
        labelled: None,
    };
    let by_punctuation =
        gold.over_words.as_ref().map(|tree| Tree::right_branching_pieces(tree.leaves(), breaks));
    [
        like_gold(&mut |tree| Tree::left_branching(tree.leaves())),
        like_gold(&mut |tree| Tree::right_branching(tree.leaves())),
        like_gold(&mut |tree| Tree::by_merging(tree.leaves(), |pairs| random.below(pairs))),
        Trees { over_words: by_punctuation, ..Trees::default() },
        like_gold(&mut Tree::binarised),
    ]
}

/// The first file of `trees` is the treebank, and `files` are the others.
pub(super) fn score(mut trees: Aligned, files: &[PathBuf], seed: u64) -> Result<Summary> {
    let mut random = Random::new(seed);
    let mut systems = vec![Scores::default(); files.len() + BASELINES.len()];
    while let Some(Entry { breaks, row }) = trees.next()? {
        let baselines = baselines(&row[0], &breaks, &mut random);
        for (scores, predicted) in systems.iter_mut().zip(row[1..].iter().chain(&baselines)) {
            scores.add(predicted, &row[0]);
        }
    }
    let names = files.iter().map(|file| file.display().to_string());
    let systems = Vec::from_iter(names.chain(BASELINES.map(str::to_owned)).zip(systems));

    let mut summary = Summary::default();
    let sentences = trees.sentences;
    let scored = systems[0].1.kim.sentence_f1.total();
    let text = format!("{sentences}, of which {scored} have two words or more");
    summary.add("sentences", text, json!({ "sentences": sentences }));
    summary.add_line(
        "measure",
        "Kim et al.'s, without punctuation or the root; the thesis's F1 has both",
    );
    let cells = |(name, scores): &(String, Scores)| {
        let kim = scores.kim;
        let range = interval(kim.sentence_f1).unwrap_or_default();
        let others =
            [kim.corpus_f1.value(), kim.precision.value(), kim.recall.value(), scores.thesis_f1()];
        [name.clone(), percent(kim.sentence_f1.value()), range]
            .into_iter()
            .chain(others.map(percent))
            .collect()
    };
    let headings =
        ["trees", "sentence F1", "95% interval", "corpus F1", "precision", "recall", "thesis's F1"];
    summary.add_text_table(&headings, systems.iter().map(cells));
    add_labels(&mut summary, &systems);

    let objects = |systems: &[(String, Scores)], key: &str| {
        let object = |(name, scores): &(String, Scores)| {
            let mut object = scores.json();
            object[key] = name.as_str().into();
            object
        };
        Value::from_iter(systems.iter().map(object))
    };
    let (own, simple) = systems.split_at(files.len());
    summary.add_to_json(
        json!({ "files": objects(own, "file"), "baselines": objects(simple, "name") }),
    );
    if let [(_, scores)] = own {
        summary.add_to_json(scores.json());
    }
    Ok(summary)
}

fn add_labels(summary: &mut Summary, systems: &[(String, Scores)]) {
    let mut labels = Vec::from_iter(&systems[0].1.recall_by_label);
    labels.sort_by(|a, b| b.1.total().total_cmp(&a.1.total()));
    labels.truncate(SHOWN_LABELS);
    if labels.is_empty() {
        return;
    }
    let names = Vec::from_iter(labels.iter().map(|(label, _)| printable(label)));
    let headings = ["recall by label"].into_iter().chain(names.iter().map(String::as_str));
    let cells = |(name, scores): &(String, Scores)| {
        let recall =
            |label| percent(scores.recall_by_label.get(label).and_then(|recall| recall.value()));
        [name.clone()].into_iter().chain(labels.iter().map(|&(label, _)| recall(label))).collect()
    };
    summary.add_text_table(&Vec::from_iter(headings), systems.iter().map(cells));
}
