//! A dev set's sentences with the parser's trees, against which induced trees are judged.

use std::path::Path;

use compsem_corpora::drawing::{Svg, heat_map_svg, tree_svg};
use compsem_corpora::{Labelled, LabelledOptions, LabelledReader, Sentence, Tree};
use compsem_files::Error as FileError;
use compsem_training::SentenceModel;
use serde_json::json;

use super::classifier::ClassifierJob;
use super::{Runner, step_folder};
use crate::Error;
use crate::table::{Figure, Measurement, grouped};
use crate::treebank::Treebank;

/// The pictures show the first few different sentences of a length that fits a page.
const PICTURED: usize = 3;
const PICTURED_TOKENS: std::ops::RangeInclusive<usize> = 8..=14;

/// The pairs of an inference data set that have a label.
pub(crate) fn read_pairs(
    path: &Path,
) -> Result<impl Iterator<Item = Result<[Sentence; 2], FileError>>, FileError> {
    Ok(LabelledReader::open(path, &LabelledOptions::default())?.map(move |example| {
        let Labelled { mut sentences, line, .. } = example?;
        sentences.retain(|sentence| !sentence.tokens.is_empty());
        let problem =
            |_| FileError::file(path, format!("line {line} lacks a sentence of its pair"));
        sentences.try_into().map_err(problem)
    }))
}

pub(crate) struct ParsedDev {
    /// Each premise, and then its hypothesis.
    sentences: Vec<Sentence>,
    pub(crate) parser: Treebank,
}

impl ParsedDev {
    /// Leaves out pairs that are too long. Returns `None` if no pair is left, or one lacks a parse.
    pub(crate) fn read(path: &Path, max_tokens: usize) -> Result<Option<Self>, Error> {
        let mut sentences = Vec::new();
        for pair in read_pairs(path)? {
            let pair = pair?;
            if pair.iter().all(|sentence| sentence.tokens.len() <= max_tokens) {
                sentences.extend(pair);
            }
        }
        let trees: Option<Vec<_>> =
            sentences.iter().map(|sentence| sentence.tree.clone()).collect();
        let parser = trees.filter(|trees| !trees.is_empty()).map(Treebank);
        Ok(parser.map(|parser| Self { sentences, parser }))
    }

    /// Left-branching trees, right-branching trees and the parser's trees.
    pub(crate) fn references(&self) -> [Treebank; 3] {
        let left = self.parser.reshaped(Tree::left_branching);
        let right = self.parser.reshaped(Tree::right_branching);
        [left, right, self.parser.clone()]
    }

    pub(crate) fn description(&self) -> String {
        format!("{} dev sentences", grouped(self.sentences.len()))
    }

    /// The trees that one of a job's runs gives to these sentences.
    pub(crate) fn induced(
        &self,
        job: &ClassifierJob,
        run: &Measurement,
        runner: Runner,
    ) -> Result<Treebank, Error> {
        let tokens: Vec<_> = self.sentences.iter().map(|sentence| &sentence.tokens).collect();
        let folder = step_folder(json!(["trees", run.model, run.history.checks, tokens]));
        let lines: Vec<String> = runner.cached(&folder, || {
            let parses = job.load(run, runner)?.parse(&self.sentences)?;
            let parses = parses.iter().zip(&tokens);
            Ok(parses.map(|(parse, tokens)| parse.tree.to_brackets(tokens)).collect())
        })?;
        let trees: Option<Vec<_>> =
            lines.iter().map(|line| Sentence::from_brackets(line).ok()?.tree).collect();
        let problem = "these cached trees are damaged: delete the folder";
        let damaged = || FileError::file(&runner.results.join(&folder), problem);
        Ok(Treebank(trees.filter(|trees| trees.len() == tokens.len()).ok_or_else(damaged)?))
    }

    fn pictured(&self) -> Vec<Sentence> {
        let mut chosen: Vec<Sentence> = Vec::new();
        // Premises only, since a pair's sentences are much alike.
        for sentence in self.sentences.iter().step_by(2) {
            if chosen.len() < PICTURED
                && PICTURED_TOKENS.contains(&sentence.tokens.len())
                && !chosen.contains(sentence)
            {
                chosen.push(sentence.clone());
            }
        }
        if chosen.is_empty() { self.sentences[..1].to_vec() } else { chosen }
    }

    pub(crate) fn parser_figure(&self) -> Figure {
        let draw =
            |sentence: &Sentence| Some(tree_svg(sentence.tree.as_ref()?, &sentence.tokens, None));
        figure("Trees: the Stanford parser".to_owned(), self.pictured().iter().filter_map(draw))
    }

    pub(crate) fn tree_figure(&self, system: &str, model: &SentenceModel) -> Result<Figure, Error> {
        tree_figure(system, model, &self.pictured())
    }

    pub(crate) fn attention_figure(
        &self,
        system: &str,
        model: &SentenceModel,
    ) -> Result<Figure, Error> {
        let pairs = self.sentences.as_chunks().0;
        let premise = self.pictured().remove(0);
        let pair = pairs.iter().find(|[first, _]| *first == premise).unwrap_or(&pairs[0]);
        let attended = pair.iter().zip(model.attend(pair)?);
        let pictures = attended.map(|(sentence, weights)| heat_map_svg(&sentence.tokens, &weights));
        Ok(figure(format!("Attention (%): {system}"), pictures))
    }
}

/// The trees that a system's model gives to `sentences`.
pub(crate) fn tree_figure(
    system: &str,
    model: &SentenceModel,
    sentences: &[Sentence],
) -> Result<Figure, Error> {
    let parses = sentences.iter().zip(model.parse(sentences)?);
    let pictures = parses
        .map(|(sentence, parse)| tree_svg(&parse.tree, &sentence.tokens, Some(&parse.weights)));
    Ok(figure(format!("Trees: {system}"), pictures))
}

fn figure(caption: String, pictures: impl Iterator<Item = Svg>) -> Figure {
    Figure { caption, pictures: pictures.map(|picture| picture.to_string()).collect() }
}
