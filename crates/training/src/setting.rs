//! The settings that only some encoders take.

use std::fmt;

/// A setting that only some encoders take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// Attention over the encoder's nodes.
    Attention,
    /// The beam's width, and its first width.
    Beam,
    /// [`EncoderOptions::leaf_lstm`](crate::EncoderOptions::leaf_lstm).
    LeafLstm,
    /// [`EncoderOptions::cell`](crate::EncoderOptions::cell).
    Cell,
    /// [`EncoderOptions::scorer_size`](crate::EncoderOptions::scorer_size).
    ScorerSize,
    /// [`EncoderOptions::noise`](crate::EncoderOptions::noise).
    Noise,
    /// [`EncoderOptions::prior`](crate::EncoderOptions::prior).
    Prior,
    /// The options of a chart: additive scores, the widest span and the tree loss.
    Chart,
    /// [`EncoderOptions::parser_loss`](crate::EncoderOptions::parser_loss).
    ParserLoss,
    /// [`HeadOptions::pair`](crate::HeadOptions::pair).
    PairHead,
    /// [`HeadOptions::pretext`](crate::HeadOptions::pretext).
    Pretext,
    /// [`HeadOptions::adversary_weight`](crate::HeadOptions::adversary_weight).
    AdversaryWeight,
    /// [`EncoderOptions::documents`](crate::EncoderOptions::documents).
    Documents,
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Attention => "attention",
            Self::Beam => "a beam",
            Self::LeafLstm => "a leaf LSTM",
            Self::Cell => "a choice of cell",
            Self::ScorerSize => "a size for its scorer",
            Self::Noise => "noise",
            Self::Prior => "a prior",
            Self::Chart => "additive scores, a widest span or a tree loss",
            Self::ParserLoss => "a weight for its parser's loss",
            Self::PairHead => "a choice of head for pairs",
            Self::Pretext => "an objective on running text",
            Self::AdversaryWeight => "a weight for an adversary",
            Self::Documents => "texts that are cut into sentences",
        })
    }
}
