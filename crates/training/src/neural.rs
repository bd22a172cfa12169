//! The settings of the tutorial's neural models.

use compsem_sentence_encoders::{DeepAveraging, MatrixVector, Pretext};
use serde::{Deserialize, Serialize};

use crate::settings::require;
use crate::{EncoderKind, Error, ModelConfig};

/// A node of the matrix-vector network holds this number squared, and ARC's vector 14 times it.
const MAX_SQUARED_SIZE: usize = 256;

/// How two sentence vectors u and v are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PairHead {
    /// (u − v)², u ⊙ v, u and v go into two layers (eq. 7.3).
    Thesis,
    /// The same with |u − v| (Conneau et al. 2017).
    Infersent,
    /// Only u and v (Hu et al. 2014).
    Concatenation,
    /// exp(−s‖u − v‖₁), stretched over the training scores' range (Mueller and Thyagarajan 2016,
    /// who have s = 1). The scale s is learned.
    Manhattan,
}

/// What stands above the encoder. The default is the thesis's head.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Heads {
    /// `None` takes the one of the encoder's paper.
    pub pair: Option<PairHead>,
    /// Makes the head's hidden layer modular: how many modules it picks, and of how many.
    pub modules: Option<[usize; 2]>,
    /// What it learns from running text. ADNet's encoder brings its own.
    pub pretext: Option<Pretext>,
    /// The weight of ADNet's discriminator and motivator, against its loss for each word.
    pub adversary_weight: Option<f64>,
}

impl Heads {
    /// ADNet's, unless another is set.
    pub const ADVERSARY_WEIGHT: f64 = 0.3;

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl ModelConfig {
    /// What it learns besides labels, or in their place.
    pub fn pretext(&self) -> Option<Pretext> {
        if self.encoder == EncoderKind::Adnet { Some(Pretext::Adnet) } else { self.heads.pretext }
    }

    pub(crate) fn pair_head(&self) -> PairHead {
        use EncoderKind::*;
        self.heads.pair.unwrap_or(match self.encoder {
            BiLstmMax | DeepAveraging | Transformer => PairHead::Infersent,
            ArcOne => PairHead::Concatenation,
            _ => PairHead::Thesis,
        })
    }

    /// How many values of its own a word has after its vector.
    pub(crate) fn word_extras(&self) -> usize {
        match self.encoder {
            EncoderKind::MatrixVector => MatrixVector::word_extras(self.hidden_size),
            EncoderKind::DeepAveraging => DeepAveraging::WORD_EXTRAS,
            _ => 0,
        }
    }

    /// The length of a row of the word table.
    pub(crate) fn row_size(&self) -> usize {
        self.word_size + self.word_extras()
    }

    pub(crate) fn check_heads(&self) -> Result<(), Error> {
        use EncoderKind::*;
        let (Heads { pair, modules, pretext, adversary_weight }, encoder) =
            (&self.heads, self.encoder);
        let is_manhattan = *pair == Some(PairHead::Manhattan);
        let needs_parses = self.parses(true) != crate::Parses::Ignored;
        [
            (
                self.attention && encoder.is_from_tutorial(),
                "this encoder has no nodes to attend over",
            ),
            (
                matches!(encoder, MatrixVector | ArcOne | ArcTwo)
                    && self.hidden_size > MAX_SQUARED_SIZE,
                &format!("this encoder's hidden size is at most {MAX_SQUARED_SIZE}"),
            ),
            (
                self.extensions.leaf_lstm && self.word_extras() > 0,
                "this encoder needs its words' own values, so it takes no leaf LSTM",
            ),
            (encoder == ArcTwo && pair.is_some(), "ARC-II compares its sentences itself"),
            (is_manhattan && modules.is_some(), "the Manhattan head has no layer to make modular"),
            (
                pretext.is_some() && (needs_parses || matches!(encoder, ArcTwo | RlSpinn)),
                "this encoder cannot learn from running text",
            ),
            (
                pretext.is_some_and(|pretext| (pretext == Pretext::Adnet) != (encoder == Adnet)),
                "ADNet's encoder and its objective go together",
            ),
            (
                adversary_weight
                    .is_some_and(|weight| encoder != Adnet || !(0.0..=1000.0).contains(&weight)),
                "the adversary's weight is only for ADNet, and from 0 to 1000",
            ),
        ]
        .into_iter()
        .try_for_each(|(is_wrong, problem)| require(!is_wrong, problem))
    }
}
