//! `compsem lookup`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_datasets::{Store, StoreOptions};
use compsem_eval_metrics::Ranks;
use compsem_experiments::distillation::wordnet_folder;
use compsem_files::printable;
use compsem_search::{Answer, Definition, Dictionary, Error as SearchError, WordFilter};
use compsem_training::is_dictionary;
use serde_json::json;

use crate::answers::typed_sentence;
use crate::encoder::{ENCODER_HELP, Encoder, Method, Named};
use crate::index_file::IndexFlags;
use crate::options::Common;
use crate::output::Summary;

const DEFAULT_ENCODER: &str = "dictionary";

#[derive(Args)]
#[command(
    override_usage = "compsem lookup [OPTIONS] [ENCODER] <DESCRIPTION>\n       compsem lookup [OPTIONS] [ENCODER] --test <FILE>"
)]
pub(crate) struct Lookup {
    #[arg(value_name = "ENCODER", required_unless_present = "test", help = format!(
        "{ENCODER_HELP}. A model from `compsem train --targets` answers from its own words \
         [default: COMPSEM_DICTIONARY, or {DEFAULT_ENCODER}]"
    ))]
    first: Option<String>,
    /// What the word means
    #[arg(value_name = "DESCRIPTION", conflicts_with = "test")]
    second: Option<String>,
    /// How many words to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10, conflicts_with = "test")]
    top: usize,
    /// The definitions to search, in any form that `compsem train` reads [default: WordNet]
    #[arg(long, value_name = "FILE")]
    definitions: Option<PathBuf>,
    /// List only words of this part of speech, which WordNet gives
    #[arg(long, value_name = "PART", value_parser = ["noun", "verb", "adjective", "adverb"])]
    pos: Option<String>,
    /// List only words that are spelt so: ? is any letter and * is any letters, as in 'v?l*'
    #[arg(long)]
    pattern: Option<String>,
    /// List phrases too, such as "sea cow"
    #[arg(long)]
    phrases: bool,
    /// Look up each definition of this file, and report where its word ranks
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    #[command(flatten)]
    index: IndexFlags,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    data: StoreOptions,
}

impl Lookup {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        // The encoder comes first, and may be left out.
        let mut words = Vec::from_iter(self.first.iter().chain(&self.second));
        let description = words.pop_if(|_| self.test.is_none());
        let usual = || std::env::var_os("COMPSEM_DICTIONARY").unwrap_or(DEFAULT_ENCODER.into());
        let path = PathBuf::from(words.pop().map_or_else(usual, Into::into));
        let filter = WordFilter {
            part_of_speech: self.pos.clone(),
            pattern: self.pattern.clone(),
            phrases: self.phrases,
        };

        let is_model = matches!(self.method.kind_of(&path)?, Named::Model);
        if is_model && is_dictionary(&path) && self.definitions.is_none() {
            let description =
                description.context("score a trained dictionary with `compsem evaluate`")?;
            ensure!(
                self.pos.is_none() && self.index.index.is_none(),
                "a trained dictionary answers from its own words: --pos and --index need --definitions"
            );
            let filter = WordFilter { phrases: true, ..filter };
            return Ok(self
                .ask_trained(&path, description, &filter, common)?
                .print(common.json)?);
        }

        let encoder =
            self.method.open(&path, common, &self.data, &Default::default())?.streamable()?;
        let questions = self.test.as_deref().map(Definition::read).transpose()?;
        let dictionary = self.open_dictionary(&encoder, common.seed)?;
        ensure!(
            self.pos.is_none() || dictionary.has_parts_of_speech(),
            "--pos needs WordNet's definitions"
        );
        let summary = match description {
            Some(description) => {
                let vector = &encoder.vectors(&[description])?[0];
                list(&dictionary.lookup(description, vector, &filter, self.top)?)
            }
            None => score(&dictionary, &encoder, &questions.unwrap_or_default(), &filter)?,
        };
        Ok(summary.print(common.json)?)
    }

    fn open_dictionary(&self, encoder: &Encoder, seed: u64) -> Result<Dictionary> {
        let store = Store::open(&self.data, ".".as_ref())?;
        let path = self.definitions.clone().map_or_else(|| wordnet_folder(&store), Ok)?;
        let settings = format!("lookup {:?} {seed}", self.method);
        let file = self.index.locate(&store, encoder, &path, &settings)?;
        if let Some(dictionary) = Dictionary::open(&file.path, &file.source)? {
            return Ok(dictionary);
        }
        file.admit(&path)?;
        Ok(Dictionary::build(&file.path, &file.source, encoder, &Definition::read(&path)?)?)
    }

    fn ask_trained(
        &self,
        folder: &Path,
        description: &str,
        filter: &WordFilter,
        common: &Common,
    ) -> Result<Summary> {
        let (model, runtime) = common.load(folder)?;
        let description = typed_sentence(description, &model, runtime)?;
        let mut words = model
            .lookup(&description, if self.pattern.is_some() { usize::MAX } else { self.top })?;
        words.retain(|(word, _)| filter.allows(word));
        words.truncate(self.top);
        let unknown = model.unknown_words(&description);
        ensure!(unknown < description.tokens.len(), "the model knows none of these words");
        let mut summary = Summary::default();
        let cells =
            words.iter().map(|(word, cosine)| vec![printable(word), format!("{cosine:.3}")]);
        let rows = words.iter().map(|(word, cosine)| json!({ "word": word, "cosine": cosine }));
        summary.add_table("words", &["word", "cosine"], cells, rows.collect());
        Ok(summary)
    }
}

fn list(answers: &[Answer]) -> Summary {
    let cells = answers.iter().map(|&Answer { word, score, gloss, part_of_speech }| {
        vec![printable(word), format!("{score:.3}"), printable(part_of_speech), printable(gloss)]
    });
    let objects = answers.iter().map(|Answer { word, score, gloss, part_of_speech }| {
        json!({ "word": word, "score": score, "part_of_speech": part_of_speech, "gloss": gloss })
    });
    let mut summary = Summary::default();
    summary.add_table(
        "words",
        &["word", "score", "part of speech", "gloss"],
        cells,
        objects.collect(),
    );
    summary
}

/// The ranks of the questions' words. A question is left out if the dictionary could never give its
/// word, and its word ranks last if the lookup fails for any other reason.
fn score(
    dictionary: &Dictionary,
    encoder: &Encoder,
    questions: &[Definition],
    filter: &WordFilter,
) -> Result<Summary> {
    let words = dictionary.lookup("", &vec![1.0; encoder.size], filter, usize::MAX)?;
    let is_ranked =
        |question: &&Definition| words.iter().any(|answer| answer.word == question.word);
    let ranked = Vec::from_iter(questions.iter().filter(is_ranked));
    let vectors =
        encoder.vectors(&Vec::from_iter(ranked.iter().map(|question| &question.gloss)))?;
    let mut ranks = Vec::new();
    for (question, vector) in ranked.iter().zip(&vectors) {
        let answers = match dictionary.lookup(&question.gloss, vector, filter, usize::MAX) {
            Err(SearchError::ZeroQuery) => Vec::new(),
            found => found?,
        };
        let own = answers.iter().find(|answer| answer.word == question.word);
        // A tie counts against the answer.
        let rank = own.map(|own| answers.partition_point(|answer| answer.score >= own.score));
        ranks.push(rank.unwrap_or(words.len()));
    }
    let ranks = Ranks::new(ranks).context("the dictionary has none of this file's words")?;
    let mut summary = Summary::default();
    summary.add_ranks("test", &ranks, words.len(), questions.len() - ranked.len());
    Ok(summary)
}
