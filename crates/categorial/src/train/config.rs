//! The settings of functor training, and their defaults.

use std::ops::Bound::Excluded;

use compsem_corpora::PhraseKind;
use compsem_tensor::{CancelFlag, check_range};
use serde::{Deserialize, Serialize};

use crate::{Error, Form};

/// How words' matrices are learned.
///
/// A shrunk learner starts from addition and is pulled towards it, so that a functor with few
/// examples stays near the sum of its words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Learner {
    /// Ridge regression to two-step phrase vectors (thesis §4.3).
    Ridge,
    /// Ridge regression, shrunk towards addition.
    ShrunkRidge,
    /// Tensor-based skip-gram (thesis §5.1.2).
    Skipgram,
    /// Tensor-based skip-gram, shrunk towards addition.
    ShrunkSkipgram,
}

impl Learner {
    /// Whether the learner shrinks towards addition.
    pub fn is_shrunk(self) -> bool {
        matches!(self, Self::ShrunkRidge | Self::ShrunkSkipgram)
    }

    /// Whether the learner gives words' matrices a learning rate, and not a penalty.
    pub fn is_skipgram(self) -> bool {
        matches!(self, Self::Skipgram | Self::ShrunkSkipgram)
    }

    /// The penalties or learning rates that tuning tries, the most cautious first.
    pub fn grid(self, form: Form, kind: PhraseKind) -> &'static [f32] {
        match form {
            Form::Matrix if self.is_skipgram() => &[0.0003, 0.001, 0.003, 0.01],
            Form::Matrix => &[300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3],
            Form::Pair => &[1e5, 1e4, 1e3, 100.0, 10.0, 1.0],
            Form::Tensor if kind == PhraseKind::SubjectVerbObject => &[100.0, 10.0, 1.0],
            Form::Tensor => &[1e4, 1e3, 100.0, 10.0, 1.0],
            Form::LowRank => &[10.0, 1.0, 0.1],
            Form::Relational | Form::Unit => &[0.0],
        }
    }
}

/// A phrase's weight in regression, from its count.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// Every phrase weighs one.
    None,
    /// A phrase weighs its count.
    Count,
    /// The logarithm of the count.
    Log,
    /// The square of the count's logarithm.
    LogSquared,
    /// The count to a power.
    Power(f32),
}

impl Weighting {
    /// Where a phrase that occurs once is kept, logarithms are of twice the count, so that the
    /// rarest phrase weighs ln 2 as it does in the thesis.
    pub(super) fn weight(self, count: usize, min_count: usize) -> f32 {
        let logarithm = (count as f32 * if min_count < 2 { 2.0 } else { 1.0 }).ln();
        match self {
            Self::None => 1.0,
            Self::Count => count as f32,
            Self::Log => logarithm,
            Self::LogSquared => logarithm * logarithm,
            Self::Power(power) => (count as f32).powf(power),
        }
    }
}

/// The settings of a [`Trainer`](crate::Trainer).
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TrainConfig {
    /// How words' matrices are learned. All else is learned by regression, shrunk or not as they are.
    pub learner: Learner,
    /// Ridge regression's penalty γ for a word's matrix.
    pub penalty: f32,
    /// The penalty for matrices that all words share: Guevara's and FPLF's.
    pub shared_penalty: f32,
    /// The penalty for RPTensor, the tensor of the relative pronoun.
    pub pronoun_penalty: f32,
    /// The penalty for verbs' tensors.
    pub verb_penalty: f32,
    /// Tensor-based skip-gram's first step size.
    pub rate: f32,
    /// How regression weighs a phrase by its count.
    pub weighting: Weighting,
    /// Passes over the occurrences of each phrase, and of each matrix of [`Learner::ShrunkSkipgram`].
    pub epochs: usize,
    /// How many occurrences each matrix of [`Learner::Skipgram`] visits, however many it has.
    pub steps: usize,
    /// Context words on each side, for tensor-based skip-gram.
    pub window: usize,
    /// Context words on each side, for phrase vectors.
    pub phrase_window: usize,
    /// Rarer phrases get no vector. `None` is 2, or 1 for three words in under 500M tokens.
    pub min_phrase_count: Option<usize>,
    /// A word in fewer phrases gets no functor. `None` scales with the corpus.
    pub min_examples: Option<usize>,
    /// How many of the commonest transitive verbs get tensors.
    pub verb_tensors: usize,
    /// The rank of low-rank tensors.
    pub rank: usize,
    /// The seed, which fixes the functors on any number of threads, given the word vectors.
    pub seed: u64,
    /// Stops training with [`Error::Cancelled`] when it is set. Functors under way finish first.
    #[serde(skip)]
    pub cancel: CancelFlag,
}

impl Default for TrainConfig {
    fn default() -> Self {
        Self {
            learner: Learner::ShrunkSkipgram,
            penalty: 3.0,
            shared_penalty: 1000.0,
            pronoun_penalty: 1000.0,
            verb_penalty: 10.0,
            rate: 0.001,
            weighting: Weighting::Log,
            epochs: 3,
            steps: 10_000,
            window: 10,
            phrase_window: 15,
            min_phrase_count: None,
            min_examples: None,
            verb_tensors: 10,
            rank: 20,
            seed: 1,
            cancel: CancelFlag::default(),
        }
    }
}

impl TrainConfig {
    /// Refuses a setting out of its range. Training checks too; call this before reading a corpus.
    pub fn check(&self) -> Result<(), Error> {
        let positive = (Excluded(0.0), Excluded(f32::INFINITY));
        check_range("the penalty", self.penalty, positive)?;
        check_range("the shared penalty", self.shared_penalty, positive)?;
        check_range("the pronoun penalty", self.pronoun_penalty, positive)?;
        check_range("the verb penalty", self.verb_penalty, positive)?;
        check_range("the learning rate", self.rate, positive)?;
        if let Weighting::Power(power) = self.weighting {
            check_range("the power of the counts", power, 0.0..=2.0)?;
        }
        check_range("the epochs", self.epochs, 1..=1000)?;
        check_range("the steps", self.steps, 1..=1_000_000_000)?;
        check_range("the window", self.window, 1..=1000)?;
        check_range("the phrase window", self.phrase_window, 1..=1000)?;
        check_range("the rank", self.rank, 1..=1000)?;
        check_range("the minimum count of a phrase", self.min_phrase_count, 1_usize..)?;
        Ok(check_range("the minimum of examples", self.min_examples, 1_usize..)?)
    }
}
