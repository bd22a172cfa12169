//! `compsem bert`.

mod attention;
mod encode;
mod survey;
mod texts;

use std::path::Path;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use compsem_datasets::{Store, StoreOptions};
use compsem_sentence_encoders::bert::{Bert, FILES, Heads};
use compsem_tensor::Device;

use crate::options::Common;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Draw the attention of every head, or of some, over a text or a pair
    Attention(attention::Attention),
    /// Sort the attention maps of a file's texts into Kovaleva et al.'s five patterns
    Patterns(survey::Patterns),
    /// Give the cosine between two checkpoints' attention, head by head
    Compare(survey::Compare),
    /// Turn texts into the mean of their last states
    Encode(encode::Encode),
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

/// Starts the threads, which are all for libtorch.
pub(crate) fn start(common: &Common) -> Result<Device> {
    let (runtime, _) = common.start()?;
    runtime.give_threads_to_libtorch();
    Ok(runtime.device())
}

#[derive(Args)]
struct Checkpoint {
    /// A folder, or a name on the Hugging Face hub such as google-bert/bert-base-uncased
    model: String,
    /// Make these heads of MODEL attend evenly: 3.10,12 is head 10 of layer 3, and all of layer 12
    #[arg(long, value_name = "HEADS")]
    off: Option<Heads>,
}

impl Checkpoint {
    fn load(&self, data: &StoreOptions, device: Device) -> Result<Bert> {
        let mut bert = load(&self.model, data, device)?;
        self.off.iter().try_for_each(|heads| bert.switch_off(heads))?;
        Ok(bert)
    }
}

fn load(name: &str, data: &StoreOptions, device: Device) -> Result<Bert> {
    if Path::new(name).exists() {
        return Ok(Bert::load(name.as_ref(), device)?);
    }
    let folder = Store::open(data, ".".as_ref())?.obtain_model(name, &FILES);
    Ok(Bert::load(&folder.with_context(|| format!("there is no folder {name}"))?, device)?)
}
