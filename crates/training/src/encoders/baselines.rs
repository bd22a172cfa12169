//! The encoders that follow a given tree, or none (§7.1.1, ch. 9).

use compsem_treelstm::{BagOfWords, ChildSum, FixedTree, Lstm, MeanOfWords, OnLstm, TreeShape};

use super::{Build, Built, Context, EncoderSpec, Nodes};
use crate::config::Parses;
use crate::setting::Setting;

/// The tree-LSTM over the data's binary parses.
pub static SUPERVISED: EncoderSpec = EncoderSpec {
    parses_to_train: Parses::Binary,
    parses_to_encode: Parses::Binary,
    ..fixed("supervised", "the tree-LSTM over the data's binary parses", |context| {
        fixed_tree(TreeShape::Given, context)
    })
};

/// The tree-LSTM over left-branching trees.
pub static LEFT: EncoderSpec =
    fixed("left", "the tree-LSTM over left-branching trees", |context| {
        fixed_tree(TreeShape::Left, context)
    });

/// The tree-LSTM over right-branching trees.
pub static RIGHT: EncoderSpec =
    fixed("right", "the tree-LSTM over right-branching trees", |context| {
        fixed_tree(TreeShape::Right, context)
    });

/// The tree-LSTM over balanced trees.
pub static BALANCED: EncoderSpec =
    fixed("balanced", "the tree-LSTM over balanced trees", |context| {
        fixed_tree(TreeShape::Balanced, context)
    });

/// The tree-LSTM over random trees.
pub static RANDOM: EncoderSpec = fixed("random", "the tree-LSTM over random trees", |context| {
    fixed_tree(TreeShape::Random, context)
});

/// Tai et al.'s child-sum tree-LSTM over the data's full parses or dependencies.
pub static CHILD_SUM: EncoderSpec = EncoderSpec {
    parses_to_train: Parses::Full,
    parses_to_encode: Parses::Full,
    nodes: Nodes::Tree,
    name: "child-sum",
    summary: "the child-sum tree-LSTM over full parses or dependencies",
    build: |context| Ok(Box::new(ChildSum::new(context.sizes, context.random, context.device))),
    ..LSTM
};

/// The ordered-neurons LSTM (ch. 9). Its tree is read off afterwards, and has no nodes of its own.
pub static ON_LSTM: EncoderSpec = EncoderSpec {
    name: "on-lstm",
    summary: "the ordered-neurons LSTM",
    build: |context| Ok(Box::new(OnLstm::new(context.sizes, context.random, context.device))),
    ..LSTM
};

/// The LSTM (eq. 6.1).
pub static LSTM: EncoderSpec = EncoderSpec {
    nodes: Nodes::Tokens,
    hidden_matrices: 4,
    ..EncoderSpec::new("lstm", "the LSTM", |context| {
        Ok(Box::new(Lstm::new(context.sizes, context.random, context.device)))
    })
};

/// The bag of words (§7.1.1).
pub static BOW: EncoderSpec = EncoderSpec {
    nodes: Nodes::Tokens,
    ..EncoderSpec::new("bow", "the bag of words", |context| {
        Ok(Box::new(BagOfWords::new(context.sizes, context.random, context.device)))
    })
};

/// The mean of the word vectors. With no hidden layer in the head, the model is linear.
pub static MEAN: EncoderSpec = EncoderSpec {
    nodes: Nodes::Tokens,
    ..EncoderSpec::new("mean", "the mean of the word vectors", |context| {
        Ok(Box::new(MeanOfWords::new(context.sizes)))
    })
};

/// An encoder that runs a binary cell over one tree for each sentence.
pub(super) const fn over_trees(
    name: &'static str,
    summary: &'static str,
    build: Build,
) -> EncoderSpec {
    let spec = EncoderSpec::new(name, summary, build);
    // The tree-LSTM has five gates, each with a matrix for either child.
    EncoderSpec { nodes: Nodes::Tree, hidden_matrices: 10, ..spec }
}

const fn fixed(name: &'static str, summary: &'static str, build: Build) -> EncoderSpec {
    EncoderSpec { settings: &[Setting::Cell], can_fuse: true, ..over_trees(name, summary, build) }
}

fn fixed_tree(shape: TreeShape, context: Context) -> Built {
    let cell = (context.cell)(context.sizes, context.random, context.device);
    Ok(Box::new(FixedTree::new(cell, shape, context.backend)))
}
