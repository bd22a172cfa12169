//! `compsem bert encode`.

use anyhow::Result;
use clap::Args;
use compsem_datasets::StoreOptions;
use compsem_tensor::Device;

use super::Checkpoint;
use super::texts::Texts;
use crate::encode::VectorOutput;
use crate::options::Common;

const TEXTS_AT_ONCE: usize = 512;

#[derive(Args)]
pub(crate) struct Encode {
    #[command(flatten)]
    checkpoint: Checkpoint,
    #[command(flatten)]
    texts: Texts,
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    data: StoreOptions,
}

impl Encode {
    pub(super) fn run(self, common: &Common, device: Device) -> Result<()> {
        let mut texts = self.texts.open()?;
        let bert = self.checkpoint.load(&self.data, device)?;
        self.output.write(bert.size(), common.json, |write| {
            loop {
                let (mut lines, mut pieces) = (vec![texts.line()], Vec::new());
                while pieces.len() < TEXTS_AT_ONCE && texts.advance()? {
                    lines.push(texts.line());
                    pieces.push(texts.pieces(&bert)?);
                }
                for (vector, gap) in bert.encode(&pieces).into_iter().zip(lines.windows(2)) {
                    // A blank line keeps its row.
                    (gap[0] + 1..gap[1]).try_for_each(|_| write(None))?;
                    write(Some(vector))?;
                }
                if pieces.len() < TEXTS_AT_ONCE {
                    return Ok(());
                }
            }
        })
    }
}
