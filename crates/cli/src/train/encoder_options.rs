//! The flags for an encoder's options.

use clap::Args;
use compsem_parsers_ltl::{BeamTree, Spinn};
use compsem_training::{CellKind, EncoderOptions, Prior, TreePrior};

use crate::options::{Choice, name_of, one_of, with_default};

const PRIOR_WEIGHT: f32 = 1.0;

const CELLS: &[Choice<CellKind>] = &[
    ("tree-lstm", CellKind::TreeLstm, "the binary tree-LSTM"),
    ("layer-norm", CellKind::LayerNorm, "the tree-LSTM with layer normalisation, on libtorch"),
    ("gated", CellKind::Gated, "the gated recursive cell; in a chart, on libtorch"),
];

const PRIORS: &[Choice<TreePrior>] = &[
    ("left", TreePrior::Left, "left-branching trees"),
    ("right", TreePrior::Right, "right-branching trees"),
    ("balanced", TreePrior::Balanced, "balanced trees"),
];

#[derive(Args)]
#[command(next_help_heading = "Encoder options")]
pub(super) struct EncoderFlags {
    /// Read the words with a bidirectional LSTM before composing them
    #[arg(long)]
    leaf_lstm: bool,
    /// While training, drop this share of the word vectors' and sentence vectors' values
    #[arg(long, value_name = "SHARE")]
    dropout: Option<f32>,
    #[arg(long, value_parser = one_of(CELLS))]
    #[arg(help = with_default("The function that composes two nodes", name_of(CELLS, CellKind::default())))]
    cell: Option<CellKind>,
    #[arg(long, value_name = "N", help = with_default(
        "The width of the parser's scorer",
        format!("--dim for shift-reduce, {} for beam-tree, and a cosine for cky", BeamTree::SCORER_SIZE),
    ))]
    scorer_dim: Option<usize>,
    #[arg(long, value_name = "SCALE", help = with_default(
        "The scale of the Gumbel noise on the parser's choices in training",
        format!("none, or {} for beam-tree", BeamTree::NOISE),
    ))]
    noise: Option<f32>,
    /// Add to a span's score those of its children, so that the choice is global
    #[arg(long)]
    additive: bool,
    /// A shape of tree for the parser to favour
    #[arg(long, value_name = "SHAPE", value_parser = one_of(PRIORS))]
    prior: Option<TreePrior>,
    #[arg(long, value_name = "WEIGHT", requires = "prior")]
    #[arg(help = with_default("The most that --prior adds to a score", PRIOR_WEIGHT))]
    prior_weight: Option<f32>,
    /// Fade --prior out over this many epochs
    #[arg(long, value_name = "EPOCHS", requires = "prior")]
    prior_epochs: Option<f64>,
    /// Prune CKY's chart to the trees whose right children have at most N tokens
    #[arg(long, value_name = "N")]
    max_span: Option<usize>,
    /// The weight of a loss that teaches CKY from the training sentences that have a parse
    #[arg(long, value_name = "WEIGHT")]
    tree_loss: Option<f32>,
    #[arg(long, value_name = "WEIGHT")]
    #[arg(help = with_default("The weight of the loss that teaches the parser its actions", Spinn::LOSS_WEIGHT))]
    parser_loss: Option<f32>,
}

impl EncoderFlags {
    pub(super) fn apply(&self, options: &mut EncoderOptions) {
        options.leaf_lstm |= self.leaf_lstm;
        options.additive |= self.additive;
        options.dropout = self.dropout.unwrap_or(options.dropout);
        options.cell = self.cell.unwrap_or(options.cell);
        options.scorer_size = self.scorer_dim.or(options.scorer_size);
        options.noise = self.noise.or(options.noise);
        let weight = self.prior_weight.unwrap_or(PRIOR_WEIGHT);
        let prior = self.prior.map(|shape| Prior { shape, weight, epochs: self.prior_epochs });
        options.prior = prior.or(options.prior);
        options.max_span = self.max_span.or(options.max_span);
        options.tree_loss = self.tree_loss.unwrap_or(options.tree_loss);
        options.parser_loss = self.parser_loss.or(options.parser_loss);
    }
}
