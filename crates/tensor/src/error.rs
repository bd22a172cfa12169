//! The crate's one error.

/// What can go wrong with devices, tensor files and optimisers.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A device name that means nothing.
    #[error("unknown device `{0}`: use cpu, cuda or cuda:N")]
    UnknownDevice(String),
    /// CUDA was asked for and there is none.
    #[error(
        "device `{name}` is not available: libtorch sees {count} CUDA devices. To use a GPU, run \
         `pip install torch==2.13.0`, set LIBTORCH to its site-packages/torch, and build again"
    )]
    MissingDevice {
        /// The device asked for.
        name: String,
        /// How many CUDA devices there are.
        count: i64,
    },
    /// Bytes that are not a safetensors file.
    #[error("this is not a safetensors file, or it is damaged ({0})")]
    Format(String),
    /// A file's names and text would not fit in its header.
    #[error("the header would pass the limit of 100 MB that safetensors files have")]
    HeaderTooLarge,
    /// A file lacks a tensor.
    #[error("it has no tensor `{0}`")]
    MissingTensor(String),
    /// A file holds a tensor of another type than the floating-point ones that are read.
    #[error("tensor `{name}` holds {found}, not F32, F64, F16 or BF16")]
    Type {
        /// The tensor's name.
        name: String,
        /// The tensor's type in the file.
        found: String,
    },
    /// A tensor that is read or written holds NaN or infinity.
    #[error("tensor `{0}` holds a value that is not a finite number")]
    NotFinite(String),
    /// A file holds a tensor of the wrong size.
    #[error("tensor `{name}` has shape {found:?}, but {expected:?} is needed")]
    Shape {
        /// The tensor's name.
        name: String,
        /// The tensor's shape in the file.
        found: Vec<usize>,
        /// The shape of the tensor to fill.
        expected: Vec<usize>,
    },
    /// A gradient holds NaN or infinity. No weight was changed.
    #[error("a gradient is not finite")]
    NonFiniteGradient,
}
