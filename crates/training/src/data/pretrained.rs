//! Frozen models that give every token a vector.

use std::path::Path;

use compsem_corpora::written_forms;
use compsem_distilled::Distilled;
use compsem_sentence_encoders::bert::Bert;
use compsem_tensor::Device;

use crate::error::Error;

/// A frozen model whose vectors are an encoder's leaves. No word is unknown to it.
#[derive(Debug)]
pub enum Pretrained {
    /// A BERT, whose vector for a token depends on the whole sentence.
    Bert(Box<Bert>),
    /// A distilled model, which composes each token from its word pieces.
    Distilled(Box<Distilled>),
}

impl Pretrained {
    /// The length of a token's vector.
    pub fn size(&self) -> usize {
        match self {
            Self::Bert(bert) => bert.state_size(),
            Self::Distilled(model) => model.size(),
        }
    }

    /// The vectors of all the sentences' tokens, end to end.
    pub(crate) fn vectors(&self, sentences: &[Vec<&str>]) -> Result<Vec<f32>, Error> {
        Ok(match self {
            Self::Bert(bert) => {
                bert.token_states(&Vec::from_iter(sentences.iter().map(Vec::as_slice)))?
            }
            Self::Distilled(model) => {
                let written = |token: &str| written_forms(token).first().copied();
                let tokens =
                    sentences.iter().flatten().map(|&token| written(token).unwrap_or(token));
                model.encode_words(&Vec::from_iter(tokens))?
            }
        })
    }

    pub(crate) fn checksum(&self) -> u32 {
        match self {
            Self::Bert(bert) => bert.checksum(),
            Self::Distilled(model) => model.checksum(),
        }
    }

    pub(crate) fn save(&self, path: &Path) -> Result<(), Error> {
        match self {
            Self::Bert(bert) => Ok(bert.save(path)?),
            Self::Distilled(model) => Ok(model.save(path)?),
        }
    }

    /// Whether `path` is a file that [`save`](Self::save) wrote.
    pub(crate) fn is_at(path: &Path) -> bool {
        Bert::is_at(path) || Distilled::is_at(path)
    }

    pub(crate) fn load(path: &Path, device: Device) -> Result<Self, Error> {
        Ok(if Distilled::is_at(path) {
            Self::Distilled(Distilled::load(path)?.into())
        } else {
            Self::Bert(Bert::load(path, device)?.into())
        })
    }
}
