//! The defaults that depend on the corpus's size.

use super::{Model, TrainConfig};

/// The usual settings suit a corpus of this many tokens or more. With them, a much smaller corpus
/// gets too few updates to move the vectors from where they start.
const LARGE_CORPUS: u64 = 16_000_000;
/// Below this many tokens the epochs stop growing, so that a toy corpus stays quick.
const SMALL_CORPUS: u64 = 100_000;
/// GloVe's count for full weight stays between these. The greater is the paper's.
const FULL_WEIGHT_COUNTS: [f64; 2] = [10.0, 100.0];

impl TrainConfig {
    /// [`epochs`](Self::epochs) if it is set, and otherwise the default for a corpus of `tokens`.
    pub fn epochs_for(&self, tokens: u64) -> usize {
        // Three models start with many epochs and gain little from more, so theirs grow slowly.
        let (usual, growth) = match self.model {
            Model::DistributedBag => (20.0, 0.25),
            Model::Glove => (15.0, 0.25),
            Model::DistributedMemory => (10.0, 0.25),
            Model::Sent2Vec => (10.0, 0.5),
            Model::Count | Model::Lsa => (1.0, 0.0),
            _ => (3.0, 0.5),
        };
        let shortfall = LARGE_CORPUS as f64 / tokens.clamp(SMALL_CORPUS, LARGE_CORPUS) as f64;
        self.epochs.unwrap_or((usual * shortfall.powf(growth)).round() as usize)
    }

    /// [`full_weight_count`](Self::full_weight_count) if it is set, and otherwise the default for a
    /// corpus of `tokens`. The default is in proportion to the corpus, as the counts are.
    pub fn full_weight_count_for(&self, tokens: u64) -> f64 {
        let [least, usual] = FULL_WEIGHT_COUNTS;
        let scaled = (usual * tokens as f64 / LARGE_CORPUS as f64).round();
        self.full_weight_count.unwrap_or(scaled.clamp(least, usual))
    }

    /// These settings, with the values that a corpus of `tokens` gives to those left open.
    pub fn for_corpus(self, tokens: u64) -> Self {
        Self {
            epochs: Some(self.epochs_for(tokens)),
            full_weight_count: Some(self.full_weight_count_for(tokens)),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: [u64; 6] = [0, 100_000, 500_000, 2_000_000, 16_000_000, 40_000_000];

    #[test]
    fn a_large_corpus_has_the_usual_settings_and_a_small_one_has_more_epochs() {
        let epochs = |model| SIZES.map(|tokens| TrainConfig::new(model).epochs_for(tokens));
        assert_eq!(epochs(Model::SkipGram), [38, 38, 17, 8, 3, 3]);
        assert_eq!(epochs(Model::DistributedMemory), [36, 36, 24, 17, 10, 10]);
        assert_eq!(epochs(Model::Glove), [53, 53, 36, 25, 15, 15]);
        assert_eq!(epochs(Model::DistributedBag), [71, 71, 48, 34, 20, 20]);
        assert_eq!(epochs(Model::Sent2Vec), [126, 126, 57, 28, 10, 10]);
        let glove = TrainConfig::new(Model::Glove);
        let counts = SIZES.map(|tokens| glove.full_weight_count_for(tokens));
        assert_eq!(counts, [10.0, 10.0, 10.0, 13.0, 100.0, 100.0]);
    }

    #[test]
    fn given_settings_are_kept() {
        let given = TrainConfig {
            epochs: Some(2),
            full_weight_count: Some(500.0),
            ..TrainConfig::new(Model::Glove)
        };
        assert_eq!(given.clone().for_corpus(1000), given);
    }
}
