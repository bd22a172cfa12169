//! What the workspace adds to libtorch.

mod adam;
mod device;
mod dropout;
mod floats;
mod gelu;
mod gradients;
mod layer_norm;
mod linear;
mod parameter;
mod ragged;
mod sgd;
mod stored;

pub use adam::Adam;
pub use device::parse_device;
pub use dropout::{dropout, masked};
pub use floats::with_floats;
pub use gelu::quick_gelu;
pub use gradients::RowGradient;
pub use layer_norm::LayerNorm;
pub use linear::Linear;
pub use parameter::{Parameter, to_vec};
pub use ragged::{Ragged, indices, rows_of, straight_through};
pub use sgd::Sgd;
pub use tch::{self, Device, Kind, Tensor};
