//! One measurement: an encoder in the 100D inference model, on random pairs.

use compsem_corpora::synthetic::ToyInference;
use compsem_corpora::{Sentence, Tree};
use compsem_tensor::Random;
use compsem_training::{Dataset, EncoderSpec, ModelConfig, Training};

use crate::snli_lengths::snli_lengths;

/// Enough pairs that CKY stays in its first epoch: at a lower temperature it skips work.
const PAIRS: usize = 4096;
/// The number of batches that take turns in the forward passes.
const FORWARD_BATCHES: usize = 16;
const WORDS: usize = 5000;

#[derive(Clone, Copy)]
pub(crate) enum Work {
    /// A whole training step, with the head and Adam.
    Step,
    /// Prediction.
    Forward,
}

impl Work {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Step => "step",
            Self::Forward => "forward",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) encoder: &'static EncoderSpec,
    /// The length of every sentence, in place of SNLI's lengths.
    pub(crate) length: Option<usize>,
    /// The number of pairs in a batch.
    pub(crate) batch: usize,
    pub(crate) beam: usize,
}

impl Case {
    pub(crate) const BATCH: usize = 16;

    pub(crate) fn new(encoder: &'static EncoderSpec) -> Self {
        Self { encoder, length: None, batch: Self::BATCH, beam: ModelConfig::default().beam }
    }

    pub(crate) fn is_possible(self) -> bool {
        self.length.is_none_or(|length| length <= self.encoder.max_tokens)
    }

    /// Tells this case's `work` from any other's.
    pub(crate) fn key(self, work: Work) -> String {
        format!("{:?}", (work.name(), self.encoder.name, self.length, self.batch, self.beam))
    }

    /// Sets the case up, and gives `measure` a function that does one batch of `work`.
    pub(crate) fn prepare(self, work: Work, measure: impl FnOnce(&mut dyn FnMut())) {
        let train = self.pairs(0, PAIRS);
        let mut training = Training::new(&train);
        training.model = ModelConfig { beam: self.beam, ..ModelConfig::new(self.encoder) };
        training.schedule.batch_size = self.batch;
        let mut steps = training.steps().expect("the encoder can learn from pairs");
        let batches =
            Vec::from_iter((1..).take(FORWARD_BATCHES).map(|seed| self.pairs(seed, self.batch)));
        let mut batches = batches.iter().cycle();
        measure(&mut || match work {
            Work::Step => steps.take().expect("training is stable"),
            Work::Forward => {
                let batch = batches.next().expect("the batches repeat");
                steps.model().evaluate(batch).expect("the task is the same");
            }
        });
    }

    /// Random words under random trees.
    fn pairs(self, seed: u64, count: usize) -> Dataset {
        let mut random = Random::new(seed);
        let lengths = [0, 1].map(snli_lengths);
        Dataset::from_nli(ToyInference::new(seed).take(count).map(|mut pair| {
            [pair.premise, pair.hypothesis] = lengths.each_ref().map(|lengths| {
                let length = self.length.unwrap_or_else(|| lengths[random.below(lengths.len())]);
                let words = (0..length).map(|_| random.below(WORDS).to_string());
                let mut sentence = Sentence::from_tokens(words.collect());
                sentence.tree = Some(Tree::by_merging(length, |pairs| random.below(pairs)));
                sentence
            });
            pair
        }))
    }
}
