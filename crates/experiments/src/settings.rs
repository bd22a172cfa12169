//! What to reproduce, and how thoroughly.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use compsem_tensor::CancelFlag;
use compsem_training::Runtime;
use serde::{Deserialize, Serialize};

/// How much time to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// Less data and fewer epochs, so that everything ends within 15 minutes on two cores.
    Quick,
    /// All the data at hand, and three seeds of each sentence model that a claim compares.
    Standard,
    /// The thesis's protocol: the best on dev of three seeds in chapter 7, and of five in chapter 8.
    Full,
}

/// The settings of a [`Reproduction`](crate::Reproduction).
#[derive(Debug, Clone)]
pub struct Settings {
    /// The tables to run, from [`table_names`](crate::table_names). Empty means all.
    pub only: Vec<String>,
    /// How much time to spend.
    pub profile: Profile,
    /// The seed of each row's first run. Further runs count up from it.
    pub seed: u64,
    /// Train on at most this many examples, and word vectors on 100 times as many tokens.
    pub limit: Option<usize>,
    /// Train sentence models for this many epochs, in place of the profile's number.
    pub epochs: Option<usize>,
    /// Train each sentence model on this many seeds, in place of the profile's number.
    pub runs: Option<NonZeroUsize>,
    /// The text for word vectors, in place of the `wikipedia-parsed` data set or text8.
    pub corpus: Option<PathBuf>,
    /// Where to train.
    pub runtime: Runtime,
    /// Stops the run with [`Error::Cancelled`](crate::Error::Cancelled). Sentence models and word
    /// vectors stop during training, and other steps run to their end.
    pub cancel: CancelFlag,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            only: Vec::new(),
            profile: Profile::Quick,
            seed: 1,
            limit: None,
            epochs: None,
            runs: None,
            corpus: None,
            runtime: Runtime::default(),
            cancel: CancelFlag::default(),
        }
    }
}

impl Settings {
    pub(crate) fn is_quick(&self) -> bool {
        self.profile == Profile::Quick
    }

    /// The user's number of epochs for a sentence model, or else the profile's.
    pub(crate) fn epochs(&self) -> usize {
        self.epochs.unwrap_or(match self.profile {
            Profile::Quick => 1,
            Profile::Standard => 10,
            Profile::Full => 30,
        })
    }

    /// The profile's number of training examples, or the user's if that is smaller.
    pub(crate) fn capped(&self, examples: usize) -> usize {
        self.limit.map_or(examples, |limit| limit.min(examples))
    }
}
