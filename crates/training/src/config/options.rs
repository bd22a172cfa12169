//! The options that change an encoder, and those for the head above it.

use compsem_parsers_ltl::Prior;
use compsem_sentence_encoders::Pretext;
use compsem_treelstm::CellKind;
use serde::{Deserialize, Serialize};

/// Options for the encoder (§7.4, §8.4 and ch. 9). The default is the encoder of its paper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EncoderOptions {
    /// Whether a bidirectional LSTM reads the words before the encoder does.
    pub leaf_lstm: bool,
    /// The share of the values in word vectors and sentence vectors that training drops.
    pub dropout: f32,
    /// The function that composes two nodes of a tree.
    pub cell: CellKind,
    /// The width of the parser's scorer. For CKY it makes a network take the cosine's place.
    pub scorer_size: Option<usize>,
    /// The scale of the Gumbel noise on the parser's choices in training. `None` means 1 for the
    /// beam tree, and no noise for the others.
    pub noise: Option<f32>,
    /// Whether the score of a span in the chart adds its children's scores.
    pub additive: bool,
    /// A shape of tree for the parser to favour.
    pub prior: Option<Prior>,
    /// The widest right child in the chart. A limit makes the cost linear in a sentence's length.
    pub max_span: Option<usize>,
    /// The weight of a loss that teaches the chart from the training sentences that have a parse.
    pub tree_loss: f32,
    /// The weight of the loss that teaches SPINN's or RL-SPINN's parser. `None` means 1.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parser_loss: Option<f32>,
    /// Whether every text is cut into sentences, whose vectors are averaged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub documents: bool,
}

/// Options for the layers above the encoder. The default is the head of the encoder's paper.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HeadOptions {
    /// How a pair's vectors are compared. `None` follows the encoder's paper.
    pub pair: Option<PairHead>,
    /// Makes the hidden layer modular: the number of modules to pick, and the number in all.
    pub modules: Option<[usize; 2]>,
    /// What the model learns from running text. ADNet's encoder brings its own objective.
    pub pretext: Option<Pretext>,
    /// The weight of ADNet's discriminator and motivator, against its loss for each word.
    pub adversary_weight: Option<f64>,
    /// A reverse dictionary's loss.
    #[serde(default, skip_serializing_if = "is_default")]
    pub word_loss: WordLoss,
    /// Whether a linear map of the average of the words is added to the output. A reverse dictionary
    /// starts as that average alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_average: bool,
}

/// Keeps a setting out of stored models and their hashes until it is used.
pub(crate) fn is_default<T: Default + PartialEq>(setting: &T) -> bool {
    *setting == T::default()
}

/// How a reverse dictionary's output is compared with the vector of the defined word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordLoss {
    /// One minus their cosine (§7.2.2).
    #[default]
    Cosine,
    /// The cross-entropy of a softmax over the cosines with that word and with random others.
    Softmax,
}

impl HeadOptions {
    /// The default of [`adversary_weight`](Self::adversary_weight).
    pub const ADVERSARY_WEIGHT: f64 = 0.004;
}

/// How two sentence vectors u and v are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PairHead {
    /// (u − v)², u ⊙ v, u and v go into two layers (eq. 7.3).
    Thesis,
    /// The thesis's head with |u − v| in place of the square (Conneau et al. 2017).
    Infersent,
    /// Only u and v go into the layers (Hu et al. 2014).
    Concatenation,
    /// exp(−s‖u − v‖₁), stretched over the training scores' range (Mueller and Thyagarajan 2016,
    /// who have s = 1). The scale s is learned.
    Manhattan,
}

/// Which of a file's parses a model needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Parses {
    /// The model is given no parses.
    Ignored,
    /// Every sentence needs a constituency tree. SNLI gives its binary one.
    Binary,
    /// Every sentence needs a tree of any kind. SNLI gives the parser's own.
    Full,
    /// The model is given a sentence's constituency tree if it has one. SNLI gives its binary one.
    Optional,
}
