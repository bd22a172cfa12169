//! Each system's settings, which give it a minute or two of one core.

use compsem_training::{
    ClassWeights, EncoderSpec, HeadOptions, ModelConfig, PairHead, Pretext, Schedule, encoders,
};

use super::data::Data;

pub(super) struct System {
    pub(super) name: &'static str,
    pub(super) data: Data,
    pub(super) published: Option<f64>,
    /// Whether the system has a vector for any sentence, with no parse, as the leaderboard needs.
    pub(super) is_entrant: bool,
    /// The number of epochs outside the full profile.
    pub(super) epochs: usize,
    encoder: &'static EncoderSpec,
    hidden_size: usize,
    head_size: usize,
    pair: Option<PairHead>,
    modules: Option<[usize; 2]>,
    batch_size: usize,
    learning_rate: f64,
    check_every: usize,
    freeze_words: bool,
}

impl System {
    pub(super) fn model(&self) -> ModelConfig {
        let &Self { encoder, hidden_size, head_size, pair, modules, data, .. } = self;
        let head = HeadOptions { pair, modules, pretext: data.pretext(), ..HeadOptions::default() };
        ModelConfig { encoder, hidden_size, head_size, head, ..ModelConfig::default() }
    }

    pub(super) fn schedule(&self, epochs: usize, seed: u64) -> Schedule {
        Schedule {
            epochs,
            seed,
            batch_size: self.batch_size,
            learning_rate: self.learning_rate,
            // The rate ends at an eighth of what it was.
            half_life: Some(epochs as f64 / 3.0),
            freeze_words: self.freeze_words,
            check_every: self.check_every,
            patience: 4.0,
            // The papers report accuracy, also where most phrases are neutral.
            class_weights: ClassWeights::Equal,
            ..Schedule::default()
        }
    }
}

const RAE: System = System {
    name: "100D recursive autoencoder",
    data: Data::Sst,
    published: Some(0.432),
    is_entrant: true,
    epochs: 2,
    encoder: &encoders::RAE,
    hidden_size: 100,
    head_size: 200,
    pair: None,
    modules: None,
    batch_size: 128,
    learning_rate: 0.005,
    check_every: 50_000,
    freeze_words: false,
};
/// The settings that most of the systems start from.
const BASE: System = System { published: None, batch_size: 64, freeze_words: true, ..RAE };
const ARC_I: System = System {
    name: "ARC-I, 32 maps",
    data: Data::Msrp,
    encoder: &encoders::ARC_I,
    hidden_size: 32,
    head_size: 50,
    epochs: 6,
    batch_size: 32,
    learning_rate: 0.001,
    ..BASE
};
const USE: System = System {
    name: "200D USE, averaging network",
    data: Data::SnliAndText,
    encoder: &encoders::DAN,
    hidden_size: 200,
    epochs: 3,
    learning_rate: 0.002,
    freeze_words: false,
    ..BASE
};
const AUTOENCODER: System = System {
    name: "128D sequence autoencoder",
    data: Data::Text(Pretext::Autoencoder, 100_000),
    encoder: &encoders::GRU,
    hidden_size: 128,
    head_size: 128,
    epochs: 1,
    ..BASE
};

pub(super) const SYSTEMS: &[System] = &[
    RAE,
    System {
        name: "25D matrix-vector RNN",
        published: Some(0.444),
        is_entrant: false,
        encoder: &encoders::MV_RNN,
        hidden_size: 25,
        ..RAE
    },
    System {
        name: "100D averaging network, modular head",
        published: None,
        encoder: &encoders::DAN,
        head_size: 50,
        modules: Some([1, 4]),
        learning_rate: 0.003,
        ..RAE
    },
    System {
        name: "50D Siamese LSTM",
        data: Data::Sick,
        encoder: &encoders::LSTM,
        hidden_size: 50,
        pair: Some(PairHead::Manhattan),
        epochs: 9,
        batch_size: 32,
        learning_rate: 0.007,
        freeze_words: false,
        ..BASE
    },
    ARC_I,
    System {
        name: "ARC-II, 16 maps",
        is_entrant: false,
        encoder: &encoders::ARC_II,
        hidden_size: 16,
        epochs: 3,
        learning_rate: 0.002,
        // ARC-II passes from guessing the majority to overfitting within an epoch or two.
        check_every: 1_000,
        ..ARC_I
    },
    System {
        name: "200D InferSent",
        data: Data::Snli,
        published: Some(0.845),
        encoder: &encoders::BILSTM_MAX,
        hidden_size: 200,
        learning_rate: 0.003,
        ..BASE
    },
    USE,
    System {
        name: "64D USE, Transformer",
        encoder: &encoders::TRANSFORMER,
        hidden_size: 64,
        epochs: 1,
        ..USE
    },
    AUTOENCODER,
    System {
        name: "128D sequence to sequence",
        data: Data::Entailments,
        is_entrant: false,
        epochs: 2,
        freeze_words: false,
        ..AUTOENCODER
    },
    System {
        name: "128D Skip-Thought",
        data: Data::Text(Pretext::SkipThought, 60_000),
        batch_size: 8,
        ..AUTOENCODER
    },
    System {
        name: "200D Quick Thoughts",
        data: Data::Text(Pretext::QuickThoughts, 250_000),
        encoder: &encoders::TWIN_GRU,
        hidden_size: 200,
        head_size: 200,
        batch_size: 50,
        ..AUTOENCODER
    },
    System {
        name: "64D ADNet",
        data: Data::Forms,
        encoder: &encoders::ADNET,
        hidden_size: 64,
        head_size: 64,
        learning_rate: 0.003,
        ..BASE
    },
];
