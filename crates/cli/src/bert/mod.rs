//! `compsem bert`.

mod attention;
mod encode;
mod survey;
mod texts;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use compsem_datasets::StoreOptions;
use compsem_experiments::open_bert;
use compsem_sentence_encoders::bert::{Bert, Heads, Purpose};
use compsem_tensor::Device;

pub(crate) use self::encode::Encode;
use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Draw the attention of every head, or of some, over a text or a pair
    Attention(attention::Attention),
    /// Sort the attention maps of a file's texts into Kovaleva et al.'s five patterns
    Patterns(survey::Patterns),
    /// Give the cosine between two checkpoints' attention, head by head
    Compare(survey::Compare),
    /// Turn texts into vectors: the mean of their last states, or the model's own pooling
    Encode(Encode),
}

impl Command {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let device = start(common)?;
        match self {
            Self::Attention(attention) => attention.run(common, device),
            Self::Patterns(patterns) => patterns.run(common, device),
            Self::Compare(compare) => compare.run(common, device),
            Self::Encode(encode) => encode.run(common, device),
        }
    }
}

/// Starts the threads, which are all for libtorch, and finds the device.
pub(crate) fn start(common: &Common) -> Result<Device> {
    let has_backend = common.settings().contains_key("backend");
    ensure!(!has_backend, "a BERT builds no trees: leave out --backend");
    let (runtime, _) = common.start()?;
    runtime.give_threads_to_libtorch();
    Ok(runtime.device())
}

#[derive(Args)]
struct ModelFlags {
    /// A folder, or a name on the Hugging Face hub such as google-bert/bert-base-uncased
    model: String,
    /// Make these heads of MODEL attend evenly: 3.10,12 is head 10 of layer 3, and all of layer 12
    #[arg(long, value_name = "HEADS")]
    off: Option<Heads>,
}

impl ModelFlags {
    fn load(&self, purpose: Purpose, data: &StoreOptions, device: Device) -> Result<Bert> {
        ensure!(data.catalogue.is_none(), "a BERT reads no data set: leave out --catalogue");
        let mut bert = open_bert(self.model.as_ref(), purpose, data, device)?;
        self.off.iter().try_for_each(|heads| bert.switch_off(heads))?;
        Ok(bert)
    }
}
