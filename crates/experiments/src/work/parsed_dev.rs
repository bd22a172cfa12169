//! A dev set's sentences with the parser's trees, against which induced trees are judged.

use std::path::Path;

use compsem_corpora::drawing::{Svg, heat_map_svg, tree_svg};
use compsem_corpora::{NliReader, Sentence};
use compsem_training::SentenceModel;
use serde_json::json;

use super::classifier::ClassifierJob;
use super::{cached, step_folder};
use crate::Error;
use crate::table::{Figure, Measurement, grouped};
use crate::treebank::Treebank;

/// The pictures show the first few different sentences of a length that fits a page.
const PICTURED: usize = 3;
const PICTURED_TOKENS: std::ops::RangeInclusive<usize> = 8..=14;

pub(crate) struct ParsedDev {
    /// Each premise, and then its hypothesis.
    sentences: Vec<Sentence>,
    pub(crate) parser: Treebank,
}

impl ParsedDev {
    /// Leaves out pairs that are too long. `None` if no pair is left, or one lacks a parse.
    pub(crate) fn read(path: &Path, max_tokens: usize) -> Result<Option<Self>, Error> {
        let mut sentences = Vec::new();
        for pair in NliReader::open(path)? {
            let pair = pair.map(|pair| [pair.premise, pair.hypothesis])?;
            if pair.iter().all(|sentence| sentence.tokens.len() <= max_tokens) {
                sentences.extend(pair);
            }
        }
        let trees: Option<Vec<_>> =
            sentences.iter().map(|sentence| sentence.tree.clone()).collect();
        Ok(trees
            .filter(|trees| !trees.is_empty())
            .map(|trees| Self { sentences, parser: Treebank::new(trees) }))
    }

    pub(crate) fn description(&self) -> String {
        format!("{} dev sentences", grouped(self.sentences.len()))
    }

    /// The trees that one of a job's runs gives to these sentences.
    pub(crate) fn induced(
        &self,
        job: &ClassifierJob,
        run: &Measurement,
        results: &Path,
    ) -> Result<Treebank, Error> {
        let tokens: Vec<_> = self.sentences.iter().map(|sentence| &sentence.tokens).collect();
        let folder =
            results.join(step_folder(json!(["trees", run.model, run.history.checks, tokens])));
        let lines: Vec<String> = cached(&folder, || {
            let parses = job.load(run, results)?.parse(&self.sentences)?;
            Ok(parses
                .iter()
                .zip(&tokens)
                .map(|(parse, tokens)| parse.tree.to_brackets(tokens))
                .collect())
        })?;
        let trees: Option<Vec<_>> =
            lines.iter().map(|line| Sentence::from_brackets(line).ok()?.tree).collect();
        let damaged = || {
            compsem_files::Error::file(&folder, "these cached trees are damaged: delete the folder")
        };
        Ok(Treebank::new(trees.filter(|trees| trees.len() == tokens.len()).ok_or_else(damaged)?))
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
        let sentences = self.pictured();
        let parses = sentences.iter().zip(model.parse(&sentences)?);
        let pictures = parses
            .map(|(sentence, parse)| tree_svg(&parse.tree, &sentence.tokens, Some(&parse.weights)));
        Ok(figure(format!("Trees: {system}"), pictures))
    }

    pub(crate) fn attention_figure(
        &self,
        system: &str,
        model: &SentenceModel,
    ) -> Result<Figure, Error> {
        let pairs = self.sentences.as_chunks().0;
        let premise = self.pictured().remove(0);
        let pair = pairs.iter().find(|[first, _]| *first == premise).unwrap_or(&pairs[0]);
        let attended = model.attend(pair)?;
        let pictures = pair
            .iter()
            .zip(&attended)
            .map(|(sentence, weights)| heat_map_svg(&sentence.tokens, weights));
        Ok(figure(format!("Attention (%): {system}"), pictures))
    }
}

fn figure(caption: String, pictures: impl Iterator<Item = Svg>) -> Figure {
    Figure { caption, pictures: pictures.map(|picture| picture.to_string()).collect() }
}
