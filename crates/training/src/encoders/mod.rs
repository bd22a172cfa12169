//! The built-in encoders, and the [`EncoderSpec`] by which any encoder describes itself.

mod baselines;
mod model_config;
mod neural;
mod parsers;
mod spec;

pub use baselines::*;
pub use model_config::ModelConfig;
pub use neural::*;
pub use parsers::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use spec::{Build, Built, Context, EncoderSpec, Nodes, Output};

use crate::error::Error;

/// Every built-in encoder. The command line, its help, the tests and the benchmarks read this list.
pub static ALL: &[&EncoderSpec] = &[
    &CKY,
    &CKY_ST,
    &SHIFT_REDUCE,
    &BEAM_TREE,
    &GUMBEL,
    &RL_SPINN,
    &SPINN,
    &SUPERVISED,
    &CHILD_SUM,
    &LEFT,
    &RIGHT,
    &BALANCED,
    &RANDOM,
    &ON_LSTM,
    &LSTM,
    &BOW,
    &MEAN,
    &RAE,
    &MV_RNN,
    &ARC_I,
    &ARC_II,
    &BILSTM_MAX,
    &DAN,
    &TRANSFORMER,
    &GRU,
    &TWIN_GRU,
    &ADNET,
    &BERT,
    &MULTI_HOP,
    &ONE_HOP,
];

/// The encoder called `name`, among the built-in ones and then among your `own`.
pub fn find(name: &str, own: &[&'static EncoderSpec]) -> Result<&'static EncoderSpec, Error> {
    let found = ALL.iter().chain(own).find(|spec| spec.name == name);
    found.copied().ok_or_else(|| Error::UnknownEncoder(name.to_owned()))
}

/// An encoder is stored as its name.
impl Serialize for EncoderSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

/// Finds a built-in encoder by its name.
impl<'de> Deserialize<'de> for &'static EncoderSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        find(&String::deserialize(deserializer)?, &[]).map_err(serde::de::Error::custom)
    }
}
