//! Each system's settings, which give it a minute or two of one core.

use compsem_training::{EncoderSpec, ModelConfig, PairHead, Pretext, Schedule, encoders};

use super::data::Data;

pub(super) struct System {
    pub(super) name: &'static str,
    pub(super) data: Data,
    pub(super) published: Option<f64>,
    /// Whether it has a vector for any sentence, with no parse.
    pub(super) is_entrant: bool,
    encoder: &'static EncoderSpec,
    /// The hidden size and the head's.
    sizes: [usize; 2],
    /// The epochs, the batch size and the first learning rate.
    schedule: (usize, usize, f64),
    /// The examples between two looks at dev.
    check_every: usize,
    freeze_words: bool,
    pair: Option<PairHead>,
    modules: Option<[usize; 2]>,
}

impl System {
    const fn new(
        name: &'static str,
        encoder: &'static EncoderSpec,
        data: Data,
        sizes: [usize; 2],
        schedule: (usize, usize, f64),
    ) -> Self {
        let (published, pair, modules) = (None, None, None);
        Self {
            name,
            data,
            published,
            is_entrant: true,
            encoder,
            sizes,
            schedule,
            check_every: 50_000,
            freeze_words: true,
            pair,
            modules,
        }
    }

    pub(super) fn settings(&self) -> (ModelConfig, Schedule) {
        let (mut model, mut schedule) = (ModelConfig::default(), Schedule::default());
        (model.encoder, [model.hidden_size, model.head_size]) = (self.encoder, self.sizes);
        (model.head.pair, model.head.modules) = (self.pair, self.modules);
        model.head.pretext = self.data.pretext();
        (schedule.epochs, schedule.batch_size, schedule.learning_rate) = self.schedule;
        (schedule.freeze_words, schedule.patience, schedule.check_every) =
            (self.freeze_words, 4.0, self.check_every);
        (model, schedule)
    }
}

pub(super) const SYSTEMS: &[System] = {
    use Data::*;
    &[
        System {
            freeze_words: false,
            published: Some(0.432),
            ..System::new(
                "100D recursive autoencoder",
                &encoders::RAE,
                Sst,
                [100, 200],
                (2, 128, 0.005),
            )
        },
        System {
            freeze_words: false,
            is_entrant: false,
            published: Some(0.444),
            ..System::new(
                "25D matrix-vector RNN",
                &encoders::MV_RNN,
                Sst,
                [25, 200],
                (2, 128, 0.005),
            )
        },
        System {
            freeze_words: false,
            modules: Some([1, 4]),
            ..System::new(
                "100D averaging network, modular head",
                &encoders::DAN,
                Sst,
                [100, 50],
                (2, 128, 0.003),
            )
        },
        System {
            pair: Some(PairHead::Manhattan),
            freeze_words: false,
            ..System::new("50D Siamese LSTM", &encoders::LSTM, Sick, [50, 200], (9, 32, 0.007))
        },
        System::new("ARC-I, 32 maps", &encoders::ARC_I, Msrp, [32, 50], (6, 32, 0.001)),
        System {
            is_entrant: false,
            // It passes from guessing the majority to overfitting within an epoch or two.
            check_every: 1_000,
            ..System::new("ARC-II, 16 maps", &encoders::ARC_II, Msrp, [16, 50], (3, 32, 0.002))
        },
        System {
            published: Some(0.845),
            ..System::new("200D InferSent", &encoders::BILSTM_MAX, Snli, [200, 200], (2, 64, 0.003))
        },
        System {
            freeze_words: false,
            ..System::new(
                "200D USE, averaging network",
                &encoders::DAN,
                SnliAndText,
                [200, 200],
                (3, 64, 0.002),
            )
        },
        System {
            freeze_words: false,
            ..System::new(
                "64D USE, Transformer",
                &encoders::TRANSFORMER,
                SnliAndText,
                [64, 200],
                (1, 64, 0.002),
            )
        },
        System::new(
            "128D sequence autoencoder",
            &encoders::GRU,
            Text(Pretext::Autoencoder, 100_000),
            [128, 128],
            (1, 64, 0.005),
        ),
        System::new(
            "128D Skip-Thought",
            &encoders::GRU,
            Text(Pretext::SkipThought, 60_000),
            [128, 128],
            (1, 8, 0.005),
        ),
        System::new(
            "200D Quick Thoughts",
            &encoders::TWIN_GRU,
            Text(Pretext::QuickThoughts, 250_000),
            [200, 200],
            (1, 50, 0.005),
        ),
        System::new("64D ADNet", &encoders::ADNET, Forms, [64, 64], (2, 64, 0.003)),
    ]
};
