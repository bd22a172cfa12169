//! Inducing an ensemble of grammars from sentences. Any voters are trained first, and the members
//! then focus on their trees (Park and Kim 2024).

mod checkpoint;
mod ends;
mod learner;
mod start;

use std::collections::HashMap;
use std::ops::Bound;
use std::path::PathBuf;
use std::time::Instant;

use checkpoint::Checkpoint;
use compsem_corpora::Sentence;
use compsem_tensor::{CancelFlag, Progress, Random, check_range, require_memory};
use ends::Ends;
use learner::{Example, Learner, vote};
use serde::{Deserialize, Serialize};
use serde_json::json;
use start::Start;

use crate::chart::Chart;
use crate::lexicon::{Lexicon, Words};
use crate::phases::Shape;
use crate::{Error, Grammar};

const HELD_OUT_EVERY: usize = 20;
const MAX_HELD_OUT: usize = 1000;
/// A short text gets more epochs, up to a limit, until a grammar has seen this many sentences.
const SENTENCES_IN_ALL: usize = 32_000;
const USUAL_EPOCHS: usize = 4;
const MOST_EPOCHS: usize = 40;

/// How a grammar is induced.
#[derive(Debug, Clone, Serialize)]
pub struct GrammarConfig {
    /// The number of nonterminals, a multiple of 16. There are twice as many preterminals.
    pub phrases: usize,
    /// The length of a symbol's vector, a multiple of 16.
    pub dimensions: usize,
    /// The most words that are known by their spelling. The others go by their shape and ending.
    pub max_vocabulary: usize,
    /// The longest sentence to train on, in words. Longer ones are left out.
    pub max_words: usize,
    /// The number of passes over the text for each grammar. `None` lets the text's length decide:
    /// see [`epochs_for`](Self::epochs_for).
    pub epochs: Option<usize>,
    /// The number of sentences in a step.
    pub batch_size: usize,
    /// Adam's first step size. It falls over the second half of the epochs.
    pub learning_rate: f64,
    /// How strongly training takes a word that often ends a sentence to end a phrase. Zero is off.
    pub end_bias: f32,
    /// How many grammars are trained first, only to vote on the spans of the text.
    pub voters: usize,
    /// What a vote adds to the logarithm of a span's weight.
    pub focus: f32,
    /// How many grammars make up the result. Their marginals are averaged.
    pub members: usize,
    /// Whether spans that cut across punctuation weigh less in parsing.
    pub uses_punctuation: bool,
    /// The seed of the first weights and of the order of the sentences.
    pub seed: u64,
    /// Vectors that words in lower case start from. All must have one length.
    #[serde(skip)]
    pub word_vectors: HashMap<String, Vec<f32>>,
    /// A file that is written after each epoch, and that the same run goes on from.
    #[serde(skip)]
    pub checkpoint: Option<PathBuf>,
    /// A flag that stops the run with [`Error::Cancelled`].
    #[serde(skip)]
    pub cancel: CancelFlag,
}

impl Default for GrammarConfig {
    fn default() -> Self {
        Self {
            phrases: 64,
            dimensions: 128,
            max_vocabulary: 2000,
            max_words: 30,
            epochs: None,
            batch_size: 32,
            learning_rate: 0.008,
            end_bias: 0.3,
            voters: 0,
            focus: 1.0,
            members: 8,
            uses_punctuation: false,
            seed: 1,
            word_vectors: HashMap::new(),
            checkpoint: None,
            cancel: CancelFlag::default(),
        }
    }
}

/// What a run has done, over all the processes that worked on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The number of sentences trained on.
    pub sentences: usize,
    /// The voters, and then the members of the result.
    pub members: Vec<Member>,
    /// The time spent in training steps.
    pub step_seconds: f64,
}

/// The training of one grammar.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// The perplexity of dev after each epoch. The epoch with the lowest is kept.
    pub perplexities: Vec<f64>,
}

impl Member {
    /// The perplexity of the epoch that is kept.
    pub fn perplexity(&self) -> f64 {
        self.perplexities.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

impl Report {
    fn epochs(&self) -> usize {
        self.members.iter().map(|member| member.perplexities.len()).sum()
    }

    /// The number of sentences that the training steps took each second.
    pub fn speed(&self) -> f64 {
        (self.sentences * self.epochs()) as f64 / self.step_seconds
    }
}

impl GrammarConfig {
    /// Refuses a setting that is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        if !(Shape { phrases: self.phrases, size: self.dimensions, words: 0 }).is_valid() {
            return Err(Error::Setting(format!(
                "the numbers of phrases and of dimensions must be multiples of {}, up to {}",
                Shape::LANES,
                Shape::MAX_WIDTH
            )));
        }
        check_range("the size of the vocabulary", self.max_vocabulary, 1..=1_000_000)?;
        check_range("the longest sentence", self.max_words, 2..=Grammar::MAX_WORDS)?;
        check_range("the number of epochs", self.epochs, 1..=100_000)?;
        check_range("the batch size", self.batch_size, 1..)?;
        check_range(
            "the learning rate",
            self.learning_rate,
            (Bound::Excluded(0.0), Bound::Included(1.0)),
        )?;
        check_range("the end bias", self.end_bias, 0.0..=2.0)?;
        check_range("the number of voters", self.voters, 0..=100)?;
        check_range("the focus", self.focus, 0.0..=10.0)?;
        Ok(check_range("the number of members", self.members, 1..=100)?)
    }

    /// Learns from the words of `train`, and never from its trees. Each grammar keeps the epoch that
    /// makes `dev` likeliest. `on_progress` is told the number of sentences so far.
    pub fn train(
        &self,
        train: &[Sentence],
        dev: &[Sentence],
        mut on_progress: impl FnMut(Progress),
    ) -> Result<(Grammar, Report), Error> {
        self.check()?;
        let lexicon = Lexicon::of(self.usable(train), self.max_vocabulary);
        let read = |sentences| Vec::from_iter(self.usable(sentences).map(|one| lexicon.read(one)));
        let text = read(train);
        let dev = read(dev);
        if text.is_empty() || dev.is_empty() {
            let problem =
                format!("the text and dev each need a sentence of 2 to {} words", self.max_words);
            return Err(Error::Setting(problem));
        }
        let shape = Shape { phrases: self.phrases, size: self.dimensions, words: lexicon.rows() };
        self.check_memory(shape)?;

        let fingerprint = self.fingerprint(&lexicon, &text, &dev);
        let start = Start::new(&text, &lexicon, &self.word_vectors);
        let ends = Ends::count(&text, lexicon.rows());
        let example = |words| {
            let end_weights = ends.weights(&words, self.end_bias);
            Example { words, end_weights, votes: Vec::new() }
        };
        let mut examples = Vec::from_iter(text.into_iter().map(example));
        let mut run = Checkpoint { fingerprint, ..Checkpoint::default() };
        run.report.sentences = examples.len();
        let mut resumed = None;
        if let Some(path) = self.checkpoint.as_ref().filter(|path| path.exists()) {
            let (stored, state) = Checkpoint::load(path, fingerprint, shape.count())?;
            tracing::info!("resuming after {} epochs in all", stored.report.epochs());
            run = stored;
            resumed = Some(state);
        }
        for member in 0..self.voters + self.members {
            if member == self.voters {
                for weights in &run.best[..self.voters] {
                    vote(shape, weights, self.uses_punctuation, &mut examples);
                }
            }
            if member + 1 < run.best.len() {
                continue;
            }
            let state = resumed.take().unwrap_or_else(|| {
                let mut random = Random::with_stream(self.seed, member as u64);
                let zeros = vec![0.0; shape.count()];
                [start.weights(shape, &mut random), zeros.clone(), zeros]
            });
            let mut learner = Learner::new(shape, state);
            self.fit(&mut learner, member, &examples, &dev, &mut run, &mut on_progress)?;
        }
        let members = run.best.split_off(self.voters);
        Ok((Grammar::new(lexicon, shape, members, self.uses_punctuation), run.report))
    }

    /// The epochs for a text of so many `sentences`. Unless they were set, a short text gets more,
    /// since it would otherwise give too few steps to learn from.
    pub fn epochs_for(&self, sentences: usize) -> usize {
        let enough = SENTENCES_IN_ALL / sentences.max(1);
        self.epochs.unwrap_or(enough.clamp(USUAL_EPOCHS, MOST_EPOCHS))
    }

    /// Takes a dev set out of `text`: one sentence in twenty, up to 1,000, whatever the seed.
    pub fn hold_out(text: &mut Vec<Sentence>) -> Vec<Sentence> {
        Random::new(0).shuffle(text);
        text.split_off(text.len() - text.len().div_ceil(HELD_OUT_EVERY).min(MAX_HELD_OUT))
    }

    /// Whether the sentence has from two to [`max_words`](Self::max_words) words.
    pub fn can_train_on(&self, sentence: &Sentence) -> bool {
        let words = sentence.are_words().into_iter().filter(|&is_word| is_word).count();
        (2..=self.max_words).contains(&words)
    }

    fn usable<'a>(&self, sentences: &'a [Sentence]) -> impl Iterator<Item = &'a Sentence> {
        sentences.iter().filter(|sentence| self.can_train_on(sentence))
    }

    fn check_memory(&self, shape: Shape) -> Result<(), Error> {
        // A learner has the weights, their gradient and Adam's two moments.
        let weights = (4 + self.voters + self.members) * shape.count();
        let threads = rayon::current_num_threads();
        let tables =
            (self.members + 1) * (shape.words + 12 * shape.phrases) + threads * 3 * shape.phrases;
        let charts = threads * Chart::memory(self.max_words, shape.phrases);
        let bytes = (weights + tables * 2 * shape.phrases) * size_of::<f32>() + charts;
        Ok(require_memory(bytes, "training this grammar")?)
    }

    /// A checksum of all that decides the course of a run.
    fn fingerprint(&self, lexicon: &Lexicon, train: &[Words], dev: &[Words]) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        sum.update(json!([self, train.len()]).to_string().as_bytes());
        for words in train.iter().chain(dev) {
            sum.update(json!([words.rows, words.classes, words.breaks]).to_string().as_bytes());
        }
        for (_, word) in lexicon.words() {
            sum.update(json!([word, self.word_vectors.get(word)]).to_string().as_bytes());
        }
        sum.finalize()
    }

    /// Runs the epochs that one grammar has left.
    fn fit(
        &self,
        learner: &mut Learner,
        member: usize,
        examples: &[Example],
        dev: &[Words],
        run: &mut Checkpoint,
        on_progress: &mut impl FnMut(Progress),
    ) -> Result<(), Error> {
        run.report.members.resize_with(member + 1, Member::default);
        run.best.resize_with(member + 1, Vec::new);
        let grammars = self.voters + self.members;
        let epochs = self.epochs_for(examples.len());
        let total = grammars * epochs * examples.len();
        let steps = examples.len().div_ceil(self.batch_size);
        for epoch in run.report.members[member].perplexities.len()..epochs {
            let started = Instant::now();
            let epochs_before = member * epochs + epoch;
            let mut order = Vec::from_iter(examples);
            // The streams that draw the weights count up from zero.
            Random::with_stream(self.seed, u64::MAX - epochs_before as u64).shuffle(&mut order);
            for (at, batch) in order.chunks_mut(self.batch_size).enumerate() {
                self.cancel.check()?;
                on_progress(Progress {
                    done: epochs_before * examples.len() + at * self.batch_size,
                    total,
                });
                let step = epoch * steps + at;
                let share_left = 1.0 - step as f64 / (epochs * steps) as f64;
                let rate = self.learning_rate * (2.0 * share_left).min(1.0);
                learner.step(batch, self.focus, rate, step as u64 + 1)?;
            }
            run.report.step_seconds += started.elapsed().as_secs_f64();

            let perplexity = learner.perplexity(dev);
            if !perplexity.is_finite() {
                return Err(Error::Diverged);
            }
            if perplexity < run.report.members[member].perplexity() {
                run.best[member].clone_from(&learner.state[0]);
            }
            run.report.members[member].perplexities.push(perplexity);
            tracing::info!(
                "grammar {} of {grammars}, epoch {}: dev perplexity {perplexity:.1}",
                member + 1,
                epoch + 1
            );
            if let Some(path) = &self.checkpoint {
                run.save(&learner.state, path)?;
            }
        }
        Ok(())
    }
}
