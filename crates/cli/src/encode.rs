//! `compsem encode`.

use anyhow::Result;
use clap::Args;
use compsem_training::{SentenceModel, model_files};

use crate::answers::Questions;
use crate::input::Rows;
use crate::options::Common;
use crate::vector_output::VectorOutput;

#[derive(Args)]
pub(crate) struct Encode {
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    questions: Questions,
}

impl Encode {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let mut inputs = model_files(&self.questions.model);
        inputs.push(self.questions.sentences.file.clone());
        let writer = self.output.prepare(inputs, common.json)?;
        let loaded = common.load(&self.questions.model)?;
        writer.write(loaded.0.vector_size(), |write| {
            self.questions.answer(&loaded, Rows::Of(1), SentenceModel::encode, |answer| {
                write(answer.as_ref().map(|(_, vector)| vector.as_slice()))
            })
        })
    }
}
