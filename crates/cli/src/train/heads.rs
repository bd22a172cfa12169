//! The flags for what stands above the encoder.

use clap::Args;
use compsem_training::{Heads, PairHead, Pretext};

use crate::options::{Choice, one_of};

const PAIR_HEADS: &[Choice<PairHead>] = &[
    ("thesis", PairHead::Thesis, "two layers over (u − v)², u ⊙ v, u and v"),
    ("infersent", PairHead::Infersent, "the same with |u − v|"),
    ("concatenation", PairHead::Concatenation, "two layers over u and v"),
    ("manhattan", PairHead::Manhattan, "exp(−s‖u − v‖₁), for scores: the Siamese LSTM's"),
];

const PRETEXTS: &[Choice<Pretext>] = &[
    ("autoencoder", Pretext::Autoencoder, "write each sentence again"),
    ("skip-thought", Pretext::SkipThought, "write the sentences before and after it"),
    ("quick-thoughts", Pretext::QuickThoughts, "pick those sentences out of the batch"),
];

#[derive(Args)]
#[command(next_help_heading = "Heads")]
pub(super) struct HeadFlags {
    /// How to compare a pair's vectors u and v [default: as in the encoder's paper]
    #[arg(long, value_parser = one_of(PAIR_HEADS))]
    head: Option<PairHead>,
    /// What to learn from --text
    #[arg(long, value_parser = one_of(PRETEXTS))]
    objective: Option<Pretext>,
    /// Make the hidden layer of the head a modular one, with this many modules
    #[arg(long, value_name = "M")]
    modules: Option<usize>,
    /// How many of them its controller picks for an example [default: 1]
    #[arg(long, value_name = "K")]
    picks: Option<usize>,
    /// The weight of ADNet's discriminator and motivator [default: 0.3]
    #[arg(long, value_name = "WEIGHT")]
    adversary_weight: Option<f64>,
}

impl HeadFlags {
    pub(super) fn apply(&self, heads: &mut Heads) {
        (heads.pair, heads.pretext) = (self.head, self.objective);
        let is_modular = self.modules.or(self.picks).is_some();
        heads.modules = is_modular.then(|| [self.picks.unwrap_or(1), self.modules.unwrap_or(0)]);
        heads.adversary_weight = self.adversary_weight;
    }
}
