//! A classifier's accuracy, beside how near its trees are to those that people made.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use compsem_corpora::{LabelledOptions, LabelledReader, Sentence, Tree};
use compsem_eval_metrics::BracketScores;
use compsem_training::encoders;
use serde_json::json;

use super::classifier::{ClassifierJob, with_each_seed};
use super::parsers::{Parser, ParserJob};
use super::{Runner, Work, step_folder};
use crate::Error;
use crate::table::{Measurement, Metric, out_of_100};

/// Sentences with the trees that people gave them.
pub(crate) struct Gold {
    pub(crate) name: &'static str,
    pub(crate) sentences: Vec<Sentence>,
}

impl Gold {
    /// Reads the sentences of at most `max_tokens` from a treebank.
    pub(crate) fn read(name: &'static str, path: &Path, max_tokens: usize) -> Result<Self, Error> {
        let options =
            LabelledOptions { text_only: true, expects_trees: true, ..LabelledOptions::default() };
        let mut sentences = Vec::new();
        for row in LabelledReader::open(path, &options)? {
            sentences.extend(row?.sentences);
        }
        sentences.retain(|sentence| (1..=max_tokens).contains(&sentence.tokens.len()));
        Ok(Self { name, sentences })
    }

    /// What tells these trees from any others, for the cache.
    fn key(&self) -> Vec<String> {
        let brackets = |gold: &Sentence| Some(gold.tree.as_ref()?.to_brackets(&gold.tokens));
        self.sentences.iter().filter_map(brackets).collect()
    }

    /// The sentences without their trees and tags.
    fn tokens(&self) -> Vec<Sentence> {
        self.sentences.iter().map(|gold| Sentence::from_tokens(gold.tokens.clone())).collect()
    }

    /// The sentence F1 of `trees`, by Kim et al.'s (2019) measure.
    fn f1(&self, trees: &[Tree]) -> Option<f64> {
        let mut scores = BracketScores::default();
        for (gold, tree) in self.sentences.iter().zip(trees) {
            if let Some([tree, gold]) = gold.trees_over_words(tree) {
                scores.add(tree.spans(), gold.spans(), gold.leaves());
            }
        }
        scores.sentence_f1.value()
    }
}

pub(crate) struct SyntaxJob {
    pub(crate) classifier: ClassifierJob,
    /// The source of the classifier's trees. Without one, its encoder chooses them.
    pub(crate) parser: Option<ParserJob>,
    pub(crate) gold: Rc<[Gold]>,
}

impl SyntaxJob {
    /// Trains on the parser's trees.
    fn following(&self, source: &ParserJob, runner: Runner) -> Result<Option<Measurement>, Error> {
        let parser = source.parser(runner)?;
        let inputs = self.classifier.inputs.with_trees(|sentences| parser.trees(sentences))?;
        let job = ClassifierJob { inputs, ..self.classifier.clone() };
        let runs = job.run_all(runner)?;
        let Some(best) = with_each_seed(&runs, Metric::Accuracy) else { return Ok(None) };
        self.with_f1(best, &source.folder(), &parser, runner).map(Some)
    }

    /// Trains on the encoder's own trees, and takes those of the run that did best on dev.
    fn choosing(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let runs = self.classifier.run_all(runner)?;
        let Some(best) = with_each_seed(&runs, Metric::Accuracy) else { return Ok(None) };
        let parser = Parser::Model(self.classifier.load(&best, runner)?.into());
        let folder = best.model.clone();
        self.with_f1(best, &folder, &parser, runner).map(Some)
    }

    /// Adds a column for each treebank. `folder` holds the parser.
    fn with_f1(
        &self,
        mut run: Measurement,
        folder: &str,
        parser: &Parser,
        runner: Runner,
    ) -> Result<Measurement, Error> {
        for gold in self.gold.iter() {
            let step = step_folder(json!(["F1", folder, gold.key()]));
            let f1 =
                runner.cached(&step, || Ok(gold.f1(&parser.trees::<Error>(&gold.tokens())?)))?;
            run.add(&format!("F1, {}", gold.name), f1.map(out_of_100).unwrap_or_default());
        }
        Ok(run)
    }
}

impl Work for SyntaxJob {
    fn estimate(&self, runner: Runner) -> Result<Duration, Error> {
        // Until the parser has run there are no trees to time, and left-branching ones cost as much.
        let mut job = self.classifier.clone();
        if self.parser.is_some() {
            job.model.encoder = &encoders::LEFT;
        }
        job.estimate(runner)
    }

    fn run(&self, runner: Runner) -> Result<Option<Measurement>, Error> {
        let runs = Vec::from_iter(self.classifier.seeds().map(|seed| self.classifier.folder(seed)));
        let parser = self.parser.as_ref().map(ParserJob::folder);
        let gold = Vec::from_iter(self.gold.iter().map(Gold::key));
        runner.cached(&step_folder(json!([runs, parser, gold])), || match &self.parser {
            Some(parser) => self.following(parser, runner),
            None => self.choosing(runner),
        })
    }
}
