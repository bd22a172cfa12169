//! `compsem bert encode`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use compsem_datasets::StoreOptions;
use compsem_sentence_encoders::bert::Purpose;
use compsem_tensor::Device;

use super::ModelFlags;
use super::texts::Texts;
use crate::input::{Sentences, answer_rows};
use crate::options::Common;
use crate::vector_output::VectorOutput;

#[derive(Args)]
pub(crate) struct Encode {
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    data: StoreOptions,
}

impl Encode {
    /// The command as `compsem encode` runs it, with every head switched on.
    pub(crate) fn new(
        model: &Path,
        sentences: Sentences,
        truncate: bool,
        output: VectorOutput,
        data: StoreOptions,
    ) -> Self {
        let model = ModelFlags { model: model.display().to_string(), off: None };
        Self { model, texts: Texts { sentences, limit: None, truncate }, output, data }
    }

    pub(crate) fn run(self, common: &Common, device: Device) -> Result<()> {
        let bert = self.model.load(Purpose::Vectors, &self.data, device)?;
        let inputs = bert.files().iter().chain([&self.texts.sentences.file]);
        let writer = self.output.prepare(inputs, common.json)?;
        let source = self.texts.open()?;
        writer.write(bert.size(), |write| {
            answer_rows(
                source,
                |row| self.texts.pieces(&row, &bert),
                |pieces| Ok(bert.encode(pieces)?),
                |answer| write(answer.as_ref().map(|(_, vector)| vector.as_slice())),
            )
        })
    }
}
