//! A model's folder, read and checked without loading the transformer's weights.

use std::path::{Path, PathBuf};

use super::Error;
use super::config::Config;
use super::folder::{Fetch, Folder};
use super::modules::Modules;
use super::readout::Readout;
use super::tokeniser::Tokeniser;
use super::weights::WeightFiles;

/// What a model is opened for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To encode texts. The folder's modules and pooling must be supported.
    Vectors,
    /// To look inside the transformer. Whatever comes after it is left unread, so the model
    /// encodes a text as the mean of its states.
    Attention,
}

/// A folder as `transformers` or `sentence-transformers` saves it. Each setting that changes the
/// word pieces or the vector is followed, or else the folder is refused with that setting's name.
#[derive(Debug)]
pub struct Checkpoint {
    pub(super) config: Config,
    pub(super) tokeniser: Tokeniser,
    pub(super) readout: Readout,
    pub(super) weights: WeightFiles,
    pub(super) files: Vec<PathBuf>,
}

impl Checkpoint {
    /// Reads the settings and the tokeniser in `folder`, and finds its weights.
    pub fn open(folder: &Path, purpose: Purpose) -> Result<Self, Error> {
        Self::gather(folder, purpose, &mut |_| Ok(()))
    }

    /// Opens `folder` as [`open`](Self::open) does, but calls `fetch` with each file's name before it
    /// looks for the file. The weights come last, so a model that is refused costs little to fetch.
    pub fn gather(folder: &Path, purpose: Purpose, fetch: Fetch) -> Result<Self, Error> {
        let mut folder = Folder { root: folder, fetch, found: Vec::new() };
        let modules = Modules::read(&mut folder)?;
        let within = modules.transformer_folder();
        let config = Config::read(&mut folder, within)?;
        let text_settings = modules.text_settings(&mut folder, purpose)?;
        let tokeniser = Tokeniser::read(&mut folder, within, &config, text_settings)?;
        let size = config.hidden_size;
        let readout = match purpose {
            Purpose::Vectors => modules.readout(&mut folder, size)?,
            Purpose::Attention => Readout::mean(size),
        };
        let weights = WeightFiles::find(&mut folder, within)?;
        Ok(Self { config, tokeniser, readout, weights, files: folder.found })
    }

    /// The number of layers, and of heads in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.config.num_hidden_layers, self.config.num_attention_heads]
    }

    /// The folder's files that make the model.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
