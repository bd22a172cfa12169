//! The settings that go past the thesis's models (§7.4, §8.4, ch. 9).

use compsem_parsers_ltl::Prior;
use compsem_treelstm::CellKind;
use serde::{Deserialize, Serialize};

use crate::settings::{MAX_SIZE, require};
use crate::{EncoderKind, Error};

/// Changes to an encoder. The default changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Extensions {
    /// Whether a bidirectional LSTM reads the words before the encoder does.
    pub leaf_lstm: bool,
    /// While training, the share of the word vectors' and sentence vectors' values to drop.
    pub dropout: f32,
    /// The composition function of CKY, shift-reduce or the beam tree.
    pub cell: CellKind,
    /// The width of those parsers' scorer. For CKY it is a network in place of the cosine.
    pub scorer_size: Option<usize>,
    /// While training, the scale of the Gumbel noise on their choices. Without it, the beam tree
    /// has 1 and the others none.
    pub noise: Option<f32>,
    /// Whether the score of a span in CKY adds its children's.
    pub additive: bool,
    /// A shape of tree for CKY or the beam tree to favour.
    pub prior: Option<Prior>,
    /// The widest right child in CKY's chart, which makes its cost linear in a sentence's length.
    pub max_span: Option<usize>,
    /// The weight of CKY's loss against the training sentences that have a parse.
    pub tree_loss: f32,
}

impl Extensions {
    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check(&self, encoder: EncoderKind) -> Result<(), Error> {
        require((0.0..1.0).contains(&self.dropout), "dropout is a share: at least 0, and below 1")?;
        require(
            self.scorer_size.is_none_or(|size| (1..=MAX_SIZE).contains(&size)),
            &format!("the scorer's size must be from 1 to {MAX_SIZE}"),
        )?;
        require(
            self.prior
                .and_then(|prior| prior.epochs)
                .is_none_or(|epochs| epochs > 0.0 && epochs.is_finite()),
            "a prior must fade over more than 0 epochs",
        )?;
        let prior = self.prior.map(|prior| prior.weight);
        for (name, weight) in
            [("noise", self.noise), ("prior's weight", prior), ("tree loss", Some(self.tree_loss))]
        {
            let is_in_range = weight.is_none_or(|weight| (0.0..=100.0).contains(&weight));
            require(is_in_range, &format!("the {name} must be from 0 to 100"))?;
        }
        let for_any = Self { leaf_lstm: self.leaf_lstm, dropout: self.dropout, ..Self::default() };
        let for_beams = Self {
            cell: self.cell,
            scorer_size: self.scorer_size,
            noise: self.noise,
            ..for_any.clone()
        };
        require(
            encoder.has_chart() || encoder == EncoderKind::BeamTree || self.prior.is_none(),
            "a prior is only for CKY and the beam tree",
        )?;
        require(
            encoder.has_chart() || *self == Self { prior: self.prior, ..for_beams },
            "additive scores, a widest span and a tree loss are only for CKY",
        )?;
        require(
            encoder.has_chart() || encoder.has_beam() || *self == for_any,
            "only CKY, shift-reduce and the beam tree have a choice of cell, scorer and noise",
        )
    }
}
