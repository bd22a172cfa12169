//! What an encoder tells the rest of the crate about itself.

use compsem_parsers_ltl::Beam;
use compsem_sentence_encoders::Pretext;
use compsem_sentence_encoders::bert::Architecture;
use compsem_tensor::{Device, Random};
use compsem_treelstm::{Backend, Encoder, NewCell, NewScorer, Sizes};

use crate::config::{EncoderOptions, PairHead, Parses};
use crate::setting::Setting;

/// An encoder's name, what it needs, and how it is made. Start from [`EncoderSpec::new`], or from
/// a built-in spec to give a built-in parser your own cell or scorer.
#[derive(Debug, Clone, Copy)]
pub struct EncoderSpec {
    /// The name on the command line and in a saved model. No two encoders may share one.
    pub name: &'static str,
    /// One line for the help.
    pub summary: &'static str,
    /// Makes the encoder.
    pub build: Build,
    /// The parser settings that `build` reads. [`takes`](Self::takes) derives the other settings.
    pub settings: &'static [Setting],
    /// Your own cell, in place of a choice among the built-in ones.
    pub cell: Option<NewCell>,
    /// Your own scorer, for CKY or the beam tree.
    pub scorer: Option<NewScorer>,
    /// Whether the fused back end can run the encoder. With the tree-LSTM, that needs a
    /// [`Forest`](compsem_treelstm::Forest) into which nothing computed from its states flows back.
    pub can_fuse: bool,
    /// Whether the encoder picks its own trees, with a weight for each choice.
    pub is_parser: bool,
    /// Whether the encoder is the run's pretrained BERT itself. It reads an example's texts together,
    /// as word pieces, and gives one vector for them.
    pub fine_tunes: bool,
    /// The parses that the encoder needs in training.
    pub parses_to_train: Parses,
    /// The parses that the encoder needs once it is trained.
    pub parses_to_encode: Parses,
    /// The nodes that the encoder gives to attention.
    pub nodes: Nodes,
    /// What the encoder's vectors are.
    pub output: Output,
    /// How the encoder's paper compares a pair.
    pub pair_head: PairHead,
    /// Whether an objective on running text can train the encoder.
    pub learns_from_text: bool,
    /// The objective on running text that the encoder always has.
    pub pretext: Option<Pretext>,
    /// The longest sentence to accept by default. A pair of them should train in a few gigabytes.
    pub max_tokens: usize,
    /// The largest hidden size that the encoder accepts.
    pub max_hidden_size: usize,
    /// Given the hidden size, how many values of the encoder's own follow each word's vector.
    pub word_extras: fn(usize) -> usize,
    /// The fewest hidden × hidden matrices that the encoder has. With this bound, a model that cannot
    /// fit in memory is refused before its weights are drawn.
    pub hidden_matrices: usize,
}

/// A function that makes an encoder.
pub type Build = fn(Context) -> Built;

/// The result of [`EncoderSpec::build`].
pub type Built = Result<Box<dyn Encoder>, compsem_treelstm::Error>;

/// What [`EncoderSpec::build`] is given.
pub struct Context<'a> {
    /// The lengths of the encoder's inputs and of its states.
    pub sizes: Sizes,
    /// The user's options. Those that the spec does not take have their defaults.
    pub options: &'a EncoderOptions,
    /// The beam's widths.
    pub beam: Beam,
    /// Makes the spec's own cell, or else the cell that the options name.
    pub cell: NewCell,
    /// Makes the spec's own scorer.
    pub scorer: Option<NewScorer>,
    /// The BERT to fine-tune, if the spec [does that](EncoderSpec::fine_tunes).
    pub bert: Option<&'a Architecture>,
    /// The back end to run on.
    pub backend: Backend,
    /// Where the weights are to live.
    pub device: Device,
    /// The generator from which to draw the weights.
    pub random: &'a mut Random,
}

/// The rows of [`Encoding::nodes`](compsem_treelstm::Encoding::nodes).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nodes {
    /// The encoder gives no nodes.
    None,
    /// One node for each token.
    Tokens,
    /// The tokens, and then each span of the sentence's tree.
    Tree,
    /// The [spans of a chart](compsem_parsers_ltl::chart_spans).
    Chart,
}

/// The rows of [`Encoding::roots`](compsem_treelstm::Encoding::roots).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// A sentence vector.
    Sentence,
    /// A sentence vector whose halves come from two networks, as in Quick Thoughts.
    TwinHalves,
    /// The padded words themselves, which ARC-II's head compares with the other sentence's.
    Words,
    /// The mean of the tokens' states, from which the multi-hop network answers a question.
    States {
        /// Without a second hop, the network is a control.
        has_second_hop: bool,
    },
}

impl EncoderSpec {
    /// An encoder that runs on libtorch, needs no parses, and takes no parser settings.
    pub const fn new(name: &'static str, summary: &'static str, build: Build) -> Self {
        Self {
            name,
            summary,
            build,
            settings: &[],
            cell: None,
            scorer: None,
            can_fuse: false,
            is_parser: false,
            fine_tunes: false,
            parses_to_train: Parses::Ignored,
            parses_to_encode: Parses::Ignored,
            nodes: Nodes::None,
            output: Output::Sentence,
            pair_head: PairHead::Thesis,
            learns_from_text: true,
            pretext: None,
            max_tokens: 1000,
            max_hidden_size: MAX_SIZE,
            word_extras: |_| 0,
            hidden_matrices: 0,
        }
    }

    /// Whether the encoder uses `setting`. A model that changes any other setting is refused.
    pub fn takes(&self, setting: Setting) -> bool {
        match setting {
            _ if self.fine_tunes || matches!(self.output, Output::States { .. }) => false,
            Setting::Attention => self.nodes != Nodes::None,
            Setting::LeafLstm => (self.word_extras)(1) == 0,
            Setting::PairHead => self.output != Output::Words,
            Setting::Pretext => self.learns_from_text && self.parses_to_train == Parses::Ignored,
            Setting::Documents => {
                self.output != Output::Words
                    && self.parses_to_train == Parses::Ignored
                    && self.pretext.is_none()
            }
            Setting::AdversaryWeight => self.pretext == Some(Pretext::Adnet),
            Setting::Cell if self.cell.is_some() => false,
            Setting::ScorerSize if self.scorer.is_some() => false,
            _ => self.settings.contains(&setting),
        }
    }
}

impl PartialEq for EncoderSpec {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The largest size of a word vector, a state or a layer.
pub(crate) const MAX_SIZE: usize = 4096;
