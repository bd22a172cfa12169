//! `compsem vectors induce`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use clap::{ArgGroup, Args};
use compsem_corpora::Tokeniser;
use compsem_datasets::StoreOptions;
use compsem_embeddings::{
    ALaCarte, IdCorpus, InductionConfig, LoadOptions, NonceSet, Space, VectorFile,
};
use compsem_files::{OutputGate, is_standard_output, printable};
use serde_json::json;

use super::corpus::Corpus;
use super::output::{Numbers, OutputFlags, admit_ids, print_beside};
use super::{find_set, set};
use crate::options::{Common, with_default};
use crate::output::Summary;

const NEIGHBOURS: usize = 10;

#[derive(Args)]
#[command(group = ArgGroup::new("goal").required(true).multiple(true))]
pub(crate) struct Induce {
    /// A file of word vectors
    vectors: PathBuf,
    /// Write the vectors, with the corpus's other words and its n-grams added
    #[arg(long, value_name = "FILE", group = "goal")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    /// List the neighbours of a word that is left out of this sentence; may be repeated
    #[arg(long, value_name = "SENTENCE", group = "goal")]
    context: Vec<String>,
    /// Score on a file of defined words, or on nonces-dev or nonces-test
    #[arg(long, value_name = "DATASET", group = "goal")]
    nonces: Option<PathBuf>,
    /// How many words on each side are context
    #[arg(long, value_name = "N", default_value_t = InductionConfig::default().window)]
    window: usize,
    /// With --out: add the words that occur at least N times
    #[arg(long, value_name = "N", requires = "out", default_value_t = InductionConfig::default().min_count)]
    min_count: u64,
    /// With --out: add n-grams of up to N words, at most 3
    #[arg(long, value_name = "N", requires = "out", default_value_t = InductionConfig::default().ngrams)]
    ngrams: usize,
    #[arg(long, value_name = "N", requires = "out", help = with_default("With --out: add the n-grams that occur at least N times", InductionConfig::default().ngram_min_count))]
    ngram_min_count: Option<u64>,
    /// Keep the parsed corpus in this file, as `compsem vectors train` does
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    /// Read the first N tokens, rounded up to about 50,000
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    data: StoreOptions,
}

impl Induce {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let started = Instant::now();
        let Self { window, min_count, ngrams, .. } = self;
        anyhow::ensure!(
            ngrams != 1 || self.ngram_min_count.is_none(),
            "--ngram-min-count needs --ngrams 2 or more"
        );
        let mut config = InductionConfig { window, min_count, ngrams, ..Default::default() };
        set(&mut config.ngram_min_count, self.ngram_min_count);
        config.check()?;
        let has_tables = self.nonces.is_some() || !self.context.is_empty();
        anyhow::ensure!(
            !(has_tables && self.out.as_deref().is_some_and(is_standard_output)),
            "--context and --nonces print to standard output, so --out must be a file"
        );
        let nonce_file = self.nonces.as_ref().map(|name| find_set(name, &self.data)).transpose()?;
        let file = VectorFile::open(&self.vectors, &LoadOptions::default())?;
        let mut gate = OutputGate::new([&self.corpus.path, &self.vectors]);
        gate.protect(&nonce_file).protect(file.second_file());
        admit_ids(self.ids.as_deref(), &mut gate)?;
        let output =
            self.out.as_deref().map(|out| self.output.admit(out, &mut gate)).transpose()?;
        let has_phrases = config.ngrams > 1;
        if let Some(output) = &output {
            output.check_words(has_phrases.then_some("of the"))?;
        }

        let nonces = nonce_file.as_deref().map(NonceSet::read).transpose()?;
        let vectors = file.read()?;
        if let Some(output) = &output {
            output.check_words(vectors.vocab().words())?;
            output.check_room(vectors.matrix().len(), Numbers::Sparse)?;
        }
        // The corpus's words must be cut as the vectors' were.
        let mut options = self.corpus.options();
        if options.tokeniser == Tokeniser::Current && vectors.tokeniser() == Tokeniser::FirstRelease
        {
            options.tokeniser = Tokeniser::FirstRelease;
        }
        let mut corpus = IdCorpus::prepare(&self.corpus.path, &options, self.ids.as_deref())?;
        corpus.truncate(self.limit.unwrap_or(u64::MAX));
        if let Some(output) = output.as_ref().filter(|_| has_phrases) {
            // Text cannot hold a phrase that ends in a number, and any word may end one.
            output.check_words(corpus.words().iter().map(|word| format!("in {word}")))?;
        }
        let held_out = nonces.as_ref().map(NonceSet::words).unwrap_or_default();
        let model = ALaCarte::fit(&vectors, &corpus, config.clone(), &held_out)?;

        let mut summary = match &output {
            Some(output) => output.save(&model.extend()?)?,
            None => Summary::default(),
        };
        let tokens = corpus.tokens();
        let seconds = started.elapsed().as_secs_f64();
        let facts = json!({ "tokens": tokens, "seconds": seconds, "settings": config });
        summary.add("training", format!("{tokens} tokens, {seconds:.1} s"), facts);
        if let Some(nonces) = nonces {
            let scores = nonces.score(&model).context("none of the defined words has a vector")?;
            let cells = ["mean", "à la carte"].into_iter().zip(scores).map(|(method, score)| {
                let covered = format!("{} of {}", score.covered, score.total);
                let reciprocal_rank = format!("{:.4}", score.mean_reciprocal_rank);
                vec![method.to_owned(), reciprocal_rank, score.median_rank.to_string(), covered]
            });
            let objects = json!({ "mean": scores[0], "a_la_carte": scores[1] });
            let headings = ["method", "MRR", "median rank", "covered"];
            summary.add_table("nonces", &headings, cells, objects);
        }
        if !self.context.is_empty() {
            let vector = model.induce(&Vec::from_iter(self.context.iter().map(String::as_str)));
            let vector = vector.context("no word of the context has a vector")?;
            let nearest = Space::new(&vectors).nearest(&vector, NEIGHBOURS)?;
            let cells =
                nearest.iter().map(|one| vec![printable(&one.word), format!("{:.4}", one.score)]);
            let objects =
                nearest.iter().map(|one| json!({ "neighbour": one.word, "score": one.score }));
            summary.add_table("neighbours", &["neighbour", "score"], cells, objects.collect());
        }
        print_beside(&self.out, &summary, common)
    }
}
