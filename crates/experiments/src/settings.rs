//! What to reproduce, and how thoroughly.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use compsem_tensor::CancelFlag;
use compsem_training::Runtime;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The standard profile trains a sentence model for this many epochs, or for fewer if they would
/// pass [`STANDARD_EXAMPLES`] in all. So the whole of SNLI gets one epoch.
const STANDARD_EPOCHS: usize = 3;
const STANDARD_EXAMPLES: usize = 500_000;

/// How much time to spend.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// Less data and fewer epochs, so that everything ends within 15 minutes on two cores.
    Quick,
    /// Every table, in about six hours on two cores. Chapter 7 has all the pairs at hand, and each
    /// sentence model that a claim compares has three seeds.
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
    /// Keep the tables that the folder has from these settings, whichever code and machine made
    /// them, and report them too.
    pub resume: bool,
    /// The commit that the program was built from, which each table names.
    pub commit: Option<String>,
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
            resume: false,
            commit: None,
            runtime: Runtime::default(),
            cancel: CancelFlag::default(),
        }
    }
}

impl Settings {
    pub(crate) fn is_quick(&self) -> bool {
        self.profile == Profile::Quick
    }

    pub(crate) fn is_full(&self) -> bool {
        self.profile == Profile::Full
    }

    /// The user's number of epochs for a sentence model, or else the profile's for so many `examples`.
    pub(crate) fn epochs(&self, examples: usize) -> usize {
        self.epochs.unwrap_or(match self.profile {
            Profile::Quick => 1,
            Profile::Standard => (STANDARD_EXAMPLES / examples.max(1)).clamp(1, STANDARD_EPOCHS),
            Profile::Full => 30,
        })
    }

    /// The profile, with each setting that changes its figures, such as `standard-seed2-runs5`.
    pub(crate) fn label(&self) -> String {
        let seed = (self.seed != Self::default().seed).then_some(self.seed);
        let corpus = self.corpus.as_ref().map(|path| {
            let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
            hex::encode(&Sha256::digest(path.as_os_str().as_encoded_bytes())[..4])
        });
        let parts = [
            Some(format!("{:?}", self.profile).to_lowercase()),
            seed.map(|seed| format!("seed{seed}")),
            self.limit.map(|limit| format!("limit{limit}")),
            self.epochs.map(|epochs| format!("epochs{epochs}")),
            self.runs.map(|runs| format!("runs{runs}")),
            corpus.map(|hash| format!("corpus{hash}")),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("-")
    }

    /// The profile's number of training examples, or the user's if that is smaller.
    pub(crate) fn capped(&self, examples: usize) -> usize {
        self.limit.map_or(examples, |limit| limit.min(examples))
    }
}
