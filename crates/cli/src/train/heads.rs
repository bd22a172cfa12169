//! The flags for what stands above the encoder.

use clap::Args;
use compsem_training::{HeadOptions, PairHead, Pretext, WordLoss};

use crate::options::{Choice, one_of, with_default};

const PICKS: usize = 1;

const PAIR_HEADS: &[Choice<PairHead>] = &[
    ("thesis", PairHead::Thesis, "two layers over (u − v)², u ⊙ v, u and v"),
    ("infersent", PairHead::Infersent, "two layers over |u − v|, u ⊙ v, u and v"),
    ("concatenation", PairHead::Concatenation, "two layers over u and v"),
    ("manhattan", PairHead::Manhattan, "exp(−s‖u − v‖₁), for scores: the Siamese LSTM's"),
];

const PRETEXTS: &[Choice<Pretext>] = &[
    ("autoencoder", Pretext::Autoencoder, "write each sentence again"),
    ("seq2seq", Pretext::Seq2seq, "write the second sentence of each pair from the first"),
    ("skip-thought", Pretext::SkipThought, "write the sentences before and after each one"),
    ("quick-thoughts", Pretext::QuickThoughts, "pick each sentence's neighbours out of the batch"),
];

const WORD_LOSSES: &[Choice<WordLoss>] = &[
    ("cosine", WordLoss::Cosine, "one minus the cosine with the defined word, as in the thesis"),
    (
        "softmax",
        WordLoss::Softmax,
        "a softmax over the defined word and random others, with a schedule of its own",
    ),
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
    #[arg(long, value_name = "K")]
    #[arg(help = with_default("How many modules the controller picks for an example", PICKS))]
    picks: Option<usize>,
    #[arg(long, value_name = "WEIGHT")]
    #[arg(help = with_default("The weight of ADNet's adversaries", HeadOptions::ADVERSARY_WEIGHT))]
    adversary_weight: Option<f64>,
    #[arg(long, value_parser = one_of(WORD_LOSSES))]
    #[arg(help = with_default("A reverse dictionary's loss", "softmax, with --from-average"))]
    pub(super) loss: Option<WordLoss>,
    /// Add a linear map of the average of the words to the output; a reverse dictionary starts as that alone
    #[arg(long)]
    from_average: bool,
}

impl HeadFlags {
    pub(super) fn apply(&self, heads: &mut HeadOptions) {
        heads.pair = self.head;
        heads.pretext = self.objective;
        let is_modular = self.modules.or(self.picks).is_some();
        heads.modules =
            is_modular.then(|| [self.picks.unwrap_or(PICKS), self.modules.unwrap_or(0)]);
        heads.adversary_weight = self.adversary_weight;
        heads.word_loss = self.loss.unwrap_or(heads.word_loss);
        heads.from_average |= self.from_average;
    }
}
