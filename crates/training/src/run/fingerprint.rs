//! The hash by which a run knows its own checkpoint.

use compsem_corpora::Tokeniser;
use compsem_tensor::to_vec;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Training;
use super::balance::Balance;
use super::start::Start;
use crate::config::{Optimiser, Parses, RANDOM_DEVIATION, Rules, Schedule, is_default};
use crate::data::{Dataset, Pretrained, Targets, UntrainedWords};
use crate::encoders::ModelConfig;
use crate::error::Error;
use crate::model::SentenceModel;
use crate::setting::Setting;

/// What has come to decide a run since the first release, outside the encoder's and the head's
/// options. A new setting, here or there, is left out while it has its default, so that the
/// checkpoints of earlier runs keep their hash.
#[derive(Serialize)]
struct LaterSettings {
    tokeniser: Tokeniser,
    /// A checksum of the words that join the model when it is saved, and of their vectors.
    untrained_words: u32,
    #[serde(skip_serializing_if = "is_default")]
    balance: Balance,
    #[serde(skip_serializing_if = "is_default")]
    word_deviation: Option<f32>,
    /// The warm-up, and the epochs over which the rate then falls.
    #[serde(skip_serializing_if = "is_default")]
    warm_up: Option<(f64, usize)>,
    #[serde(skip_serializing_if = "is_default")]
    head_rate_factor: Option<f64>,
    /// A checksum of the model that gives the leaves, or is fine-tuned.
    #[serde(skip_serializing_if = "is_default")]
    pretrained: Option<u32>,
    /// A checksum of the model that is continued.
    #[serde(skip_serializing_if = "is_default")]
    from_model: Option<u32>,
    /// The limit decides which texts are cut into sentences, and so these counts.
    #[serde(skip_serializing_if = "is_default")]
    long_texts: [usize; 2],
}

fn checksum(untrained: &UntrainedWords) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(json!(untrained.words).to_string().as_bytes());
    sum.update(bytemuck::cast_slice(&untrained.rows));
    sum.finalize()
}

fn long_texts(dataset: &Dataset) -> usize {
    dataset
        .examples
        .iter()
        .flat_map(|example| &example.sentences)
        .filter(|text| text.is_long)
        .count()
}

impl Training<'_> {
    /// A hash of all that decides the course of a run, as opposed to where it stops.
    pub(crate) fn fingerprint(&self, start: &Start) -> Result<String, Error> {
        let mut hash = self.first_release_hash(start);
        let later = LaterSettings {
            tokeniser: self.train.tokeniser(),
            untrained_words: checksum(&start.untrained),
            balance: Balance::new(&self.schedule, &self.blueprint(start), self.train, self.dev)?,
            word_deviation: Some(self.schedule.word_deviation)
                .filter(|&own| own != RANDOM_DEVIATION),
            warm_up: self.schedule.warm_up.map(|share| (share, self.schedule.epochs)),
            head_rate_factor: Some(self.schedule.head_rate_factor).filter(|&factor| factor != 1.0),
            pretrained: self.pretrained.as_deref().map(Pretrained::checksum),
            from_model: self.from_model.map(SentenceModel::dense_checksum),
            long_texts: [Some(self.train), self.dev].map(|set| set.map_or(0, long_texts)),
        };
        let is_of_first_release = start.rules == Rules::FirstRelease
            && is_default(&later.balance)
            && later.warm_up.is_none()
            && later.pretrained.or(later.from_model).is_none();
        if !is_of_first_release {
            hash.update(json!(later).to_string());
        }
        Ok(hex::encode(hash.finalize()))
    }

    /// Stored checkpoints hold this hash, so no byte that goes into it may change. The patterns
    /// name every field, so that the compiler points to a new one: add it to [`LaterSettings`].
    fn first_release_hash(&self, start: &Start) -> Sha256 {
        let Start { table, targets, .. } = start;
        let ModelConfig {
            encoder,
            hidden_size,
            head_size,
            lowercase,
            attention,
            beam,
            first_beam,
            options,
            head,
            word_size: _,
        } = &self.model;
        let Schedule {
            check_every,
            batch_size,
            learning_rate,
            max_gradient_norm,
            seed,
            optimiser,
            half_life,
            weight_decay,
            curriculum,
            freeze_words,
            epochs: _,
            warm_up: _,
            head_rate_factor: _,
            patience: _,
            word_deviation: _,
            class_weights: _,
            dev_metric: _,
        } = &self.schedule;
        let description = json!([
            [encoder, table.size, hidden_size, head_size, lowercase],
            [check_every, batch_size, learning_rate, max_gradient_norm, seed],
            [self.train.fingerprint(), self.dev.map(Dataset::fingerprint)],
            table.vocab.words().collect::<Vec<_>>(),
        ]);
        let mut hash = Sha256::new_with_prefix(description.to_string());
        if *attention || self.model.changed_settings().any(|setting| setting == Setting::Beam) {
            hash.update(json!([attention, beam, first_beam]).to_string());
        }
        if *options != Default::default() || half_life.is_some() || *curriculum {
            hash.update(json!([options, half_life, curriculum]).to_string());
        }
        if *weight_decay != 0.0 {
            hash.update(json!({ "weight_decay": weight_decay }).to_string());
        }
        if self.model.parses_to_train() != Parses::Ignored {
            hash.update(self.train.parse_fingerprint());
        }
        if *head != Default::default() || *freeze_words {
            let text = self.text.map(Dataset::fingerprint);
            hash.update(json!([head, freeze_words, text]).to_string());
        }
        if *optimiser != Optimiser::Adam {
            hash.update(json!(optimiser).to_string());
        }
        if let Some(Targets { words, vectors }) = targets {
            hash.update(json!(words.names()).to_string());
            // Only some signs are hashed, since the last bits may differ between machines.
            for value in to_vec(vectors).into_iter().step_by(97) {
                hash.update([u8::from(value > 0.0)]);
            }
        }
        if self.vectors.is_some() || self.from_model.is_some() {
            table.values.iter().for_each(|value| hash.update(value.to_le_bytes()));
        }
        hash
    }
}
