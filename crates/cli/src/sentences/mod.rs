//! `compsem sentences`.

mod evaluate;

use clap::Subcommand;

use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Sentences {
    /// Score any encoder, or a .npy file, on similarity, transfer and probing tasks
    Evaluate(evaluate::Evaluate),
    /// Print the sentences of the tasks that `evaluate` scores, one on each line, for another program to encode
    List(evaluate::Tasks),
    /// Turn sentences into vectors, as `compsem encode` does
    Encode(crate::encode::Encode),
}

impl Sentences {
    pub(crate) fn run(self, common: &Common) -> anyhow::Result<()> {
        match self {
            Self::Evaluate(evaluate) => evaluate.run(common),
            Self::List(tasks) => tasks.list(common),
            Self::Encode(encode) => encode.run(common),
        }
    }
}
