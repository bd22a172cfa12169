//! `compsem grammar`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use compsem_corpora::{LabelledOptions, Sentence, Tokeniser};
use compsem_embeddings::WordVectors;
use compsem_files::{Error as FileError, OutputGate, is_stream};
use compsem_grammar::{GrammarConfig, Member, Report};
use compsem_tensor::check_range;
use serde_json::json;

use crate::input::{InputFlags, Rows};
use crate::options::{Common, with_default};
use crate::output::Summary;
use crate::progress::TrainingBar;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Learn a grammar from text, for `compsem parse` and --trees-from; run it again to resume
    Train(Train),
}

fn usual() -> GrammarConfig {
    GrammarConfig::default()
}

#[derive(Args)]
pub(crate) struct Train {
    /// Text, a table, CoNLL-U or a treebank. Only the words are used
    #[arg(required = true, value_name = "TEXT")]
    files: Vec<PathBuf>,
    /// The file for the grammar. Until the run ends, FILE.checkpoint stands beside it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Sentences whose likelihood picks each grammar's best epoch [default: some of the text]
    #[arg(long, value_name = "FILE")]
    dev: Option<PathBuf>,
    /// Read only until N sentences are short enough to train on
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    limit: usize,
    /// Leave out the sentences of more words than this
    #[arg(long, value_name = "N", default_value_t = usual().max_words)]
    max_words: usize,
    /// Make a grammar that parses with punctuation: a span that cuts across it weighs less
    #[arg(long)]
    punctuation: bool,
    /// Start the words from this file of word vectors
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// The number of kinds of phrase, a multiple of 16; there are twice as many word classes
    #[arg(long, value_name = "N", default_value_t = usual().phrases)]
    nonterminals: usize,
    /// The length of a symbol's vector, a multiple of 16
    #[arg(long, value_name = "N", default_value_t = usual().dimensions)]
    dim: usize,
    /// How many words are known by their spelling; rarer ones go by their shape and ending
    #[arg(long, value_name = "N", default_value_t = usual().max_vocabulary)]
    max_vocabulary: usize,
    /// How strongly a word that often ends a sentence is taken to end a phrase; 0 is off
    #[arg(long, value_name = "POWER", default_value_t = usual().end_bias)]
    end_bias: f32,
    /// How many grammars to train first, whose trees then guide the final ones
    #[arg(long, value_name = "N", default_value_t = usual().voters)]
    voters: usize,
    /// What each voter's span adds to the logarithm of that span's weight
    #[arg(long, value_name = "WEIGHT", default_value_t = usual().focus)]
    focus: f32,
    /// How many final grammars to train, which parse together
    #[arg(long, value_name = "N", default_value_t = usual().members)]
    members: usize,
    #[arg(long, value_name = "N", help = with_default(
        "The passes over the text for each grammar",
        format!("{}, or more for a short text", usual().epochs_for(usize::MAX)),
    ))]
    epochs: Option<usize>,
    /// The number of sentences in a step
    #[arg(long, value_name = "N", default_value_t = usual().batch_size)]
    batch: usize,
    /// Adam's first step size
    #[arg(long, value_name = "RATE", default_value_t = usual().learning_rate)]
    learning_rate: f64,
    #[command(flatten)]
    reading: InputFlags,
}

impl Command {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let Self::Train(train) = self;
        common.require_cpu()?;
        train.run(common)
    }
}

impl Train {
    fn run(self, common: &Common) -> Result<()> {
        let started = Instant::now();
        let (_, threads) = common.start()?;
        let checkpoint = self.out.with_added_extension("checkpoint");
        let mut config = self.config(common.seed, &checkpoint)?;
        ensure!(!is_stream(&self.out), "--out must be a file, since a checkpoint stands beside it");
        let mut gate = OutputGate::new(self.files.iter().chain(&self.dev).chain(&self.vectors));
        gate.admit(&self.out)?;
        gate.admit(&checkpoint)?;

        let (mut train, left_out) = self.read(&self.files, &config)?;
        let dev = match &self.dev {
            Some(dev) => self.read(std::slice::from_ref(dev), &config)?.0,
            None => GrammarConfig::hold_out(&mut train),
        };
        if let Some(path) = &self.vectors {
            let vectors = WordVectors::load(path)?;
            for token in train.iter().flat_map(|sentence| &sentence.tokens) {
                let word = Tokeniser::Current.lowercase(token);
                if let Some(vector) = vectors.get(&word).or_else(|| vectors.get(token)) {
                    config.word_vectors.entry(word).or_insert_with(|| vector.into_owned());
                }
            }
            ensure!(
                !config.word_vectors.is_empty(),
                "{} has none of the text's words",
                path.display()
            );
        }

        let mut bar = TrainingBar::new("sentences");
        let (grammar, report) = config
            .train(&train, &dev, |progress| bar.show("training", progress.done, progress.total))?;
        drop(bar);
        grammar.save(&self.out)?;
        fs::remove_file(&checkpoint).map_err(FileError::io(&checkpoint))?;

        let mut summary = self.summary(&config, &report, left_out);
        let seconds = started.elapsed().as_secs_f64();
        let speed = report.speed();
        summary.add(
            "training",
            format!(
                "seed {}, {seconds:.0} s, {speed:.0} sentences/s (threads: {threads})",
                common.seed
            ),
            json!({ "seconds": seconds, "sentences_per_second": speed, "threads": threads }),
        );
        Ok(summary.print(common.json)?)
    }

    fn config(&self, seed: u64, checkpoint: &Path) -> Result<GrammarConfig> {
        let config = GrammarConfig {
            phrases: self.nonterminals,
            dimensions: self.dim,
            max_vocabulary: self.max_vocabulary,
            max_words: self.max_words,
            epochs: self.epochs,
            batch_size: self.batch,
            learning_rate: self.learning_rate,
            end_bias: self.end_bias,
            voters: self.voters,
            focus: self.focus,
            members: self.members,
            uses_punctuation: self.punctuation,
            seed,
            checkpoint: Some(checkpoint.to_owned()),
            ..usual()
        };
        config.check()?;
        check_range("--limit", self.limit, 1..)?;
        Ok(config)
    }

    /// The sentences that are short enough to train on, and how many others came among them.
    fn read(&self, files: &[PathBuf], config: &GrammarConfig) -> Result<(Vec<Sentence>, usize)> {
        let mut sentences = Vec::new();
        let mut left_out = 0;
        for path in files {
            let mut source =
                self.reading.open(path, LabelledOptions::default(), Rows::EachSentence)?;
            while sentences.len() < self.limit
                && let Some(row) = source.next_row()?
            {
                for sentence in row.into_iter().flat_map(Sentence::split_paragraph) {
                    if config.can_train_on(&sentence) {
                        sentences.push(sentence);
                    } else {
                        left_out += 1;
                    }
                }
            }
        }
        if sentences.len() >= self.limit {
            sentences.truncate(self.limit);
            tracing::info!("stopped reading at {} sentences: see --limit", self.limit);
        }
        Ok((sentences, left_out))
    }

    fn summary(&self, config: &GrammarConfig, report: &Report, left_out: usize) -> Summary {
        let mut summary = Summary::default();
        let out = self.out.display().to_string();
        let GrammarConfig { phrases, members, voters, max_words, .. } = config;
        let text = format!("{out}: {phrases} phrases; members: {members}; voters: {voters}");
        summary.add("grammar", text, json!({ "grammar": out, "settings": config }));
        let sentences = report.sentences;
        let text =
            format!("{sentences} sentences; {left_out} more had under 2 or over {max_words} words");
        summary.add("text", text, json!({ "sentences": sentences, "left_out": left_out }));
        let perplexities = Vec::from_iter(report.members[*voters..].iter().map(Member::perplexity));
        let shown =
            Vec::from_iter(perplexities.iter().map(|value| format!("{value:.1}"))).join(", ");
        let figures = json!({ "perplexities": perplexities, "curves": report.members });
        summary.add("perplexity", format!("{shown} for each word of dev"), figures);
        summary
    }
}
