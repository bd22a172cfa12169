//! Finding a BERT by its name on the Hugging Face hub.

use std::path::Path;

use compsem_datasets::{Snapshot, Store, StoreOptions};
use compsem_distilled::Distilled;
use compsem_embeddings::{EncodeError, SentenceEncoder};
use compsem_files::Error as FileError;
use compsem_sentence_encoders::bert::{Bert, Checkpoint, Error as BertError, Purpose};
use compsem_tensor::Device;
use compsem_training::Pretrained;
use ndarray::Array2;

use crate::Error;

/// A copy of a model that needs no download.
struct LocalCopy {
    checkpoint: Result<Checkpoint, BertError>,
    /// Whether it is known to have every file that matters. `transformers` leaves a model's
    /// pooling out of the cache, and an old snapshot may have a fault that the hub has since mended.
    is_certain: bool,
}

/// The model `name` at `revision`, which is a branch or a commit.
///
/// It is looked for as `models/NAME` in the store's cache and mirror, then in the user's Hugging Face
/// cache, and then on the hub. Only the files that the checkpoint reads are downloaded.
pub fn obtain_checkpoint(
    store: &Store,
    name: &str,
    revision: &str,
    purpose: Purpose,
) -> Result<Checkpoint, Error> {
    let copy = match local_copy(store, name, revision, purpose)? {
        Some(copy) if copy.is_certain => return Ok(copy.checkpoint?),
        doubtful => doubtful,
    };
    match (store.hub_model(name, revision), copy) {
        (Ok(model), _) => {
            let mut fetch = |file: &str| Ok(model.fetch(file)?);
            let checkpoint = Checkpoint::gather(&model.folder(), purpose, &mut fetch)?;
            model.finish()?;
            Ok(checkpoint)
        }
        (Err(reason), Some(copy)) => {
            tracing::info!("{reason}; using the files of {name} that are cached");
            Ok(copy.checkpoint?)
        }
        (Err(reason), None) => Err(reason.into()),
    }
}

/// Opens `model`, which is a folder or else a name on the hub.
pub fn open_bert(
    model: &Path,
    purpose: Purpose,
    data: &StoreOptions,
    device: Device,
) -> Result<Bert, Error> {
    let name = model.to_string_lossy();
    if model.is_file() {
        let problem = "it is a file: give the folder that holds the model";
        return Err(FileError::file(model, problem).into());
    }
    let checkpoint = if model.exists() {
        Checkpoint::open(model, purpose)?
    } else {
        match obtain_checkpoint(&Store::open(data, ".".as_ref())?, &name, "main", purpose) {
            Err(Error::Data(cause)) => return Err(Error::NoModel { name: name.into(), cause }),
            found => found?,
        }
    };
    Ok(Bert::new(&checkpoint, device)?)
}

/// Opens a source of leaves: a distilled model, or a BERT as [`open_bert`] finds it.
pub fn open_pretrained(
    model: &Path,
    data: &StoreOptions,
    device: Device,
) -> Result<Pretrained, Error> {
    Ok(if Distilled::is_at(model) {
        Pretrained::Distilled(Distilled::load(model)?.into())
    } else {
        Pretrained::Bert(open_bert(model, Purpose::Attention, data, device)?.into())
    })
}

/// As [`obtain_checkpoint`], without asking the hub.
pub(crate) fn locate_checkpoint(
    store: &Store,
    name: &str,
    revision: &str,
    purpose: Purpose,
) -> Result<Option<Checkpoint>, Error> {
    Ok(local_copy(store, name, revision, purpose)?.map(|copy| copy.checkpoint).transpose()?)
}

fn local_copy(
    store: &Store,
    name: &str,
    revision: &str,
    purpose: Purpose,
) -> Result<Option<LocalCopy>, Error> {
    let is_whole = |checkpoint: &Result<Checkpoint, BertError>| {
        !matches!(checkpoint, Err(BertError::Incomplete { .. }))
    };
    let folders = store.model_folders(name)?;
    if let Some(checkpoint) =
        folders.iter().map(|folder| Checkpoint::open(folder, purpose)).find(is_whole)
    {
        return Ok(Some(LocalCopy { checkpoint, is_certain: true }));
    }
    let Some(snapshot) = Snapshot::cached(name, revision)? else { return Ok(None) };
    let mut has_every_file = true;
    let checkpoint = Checkpoint::gather(&snapshot.folder(), purpose, &mut |file| {
        has_every_file &= snapshot.accounts_for(file);
        Ok(())
    });
    let is_certain = has_every_file && checkpoint.is_ok();
    Ok(is_whole(&checkpoint).then_some(LocalCopy { checkpoint, is_certain }))
}

/// Lets the harness score a checkpoint's own vectors. A sentence past the model's limit is cut.
pub fn bert_encoder(bert: Bert) -> impl SentenceEncoder {
    move |sentences: &[&str]| -> Result<Array2<f32>, EncodeError> {
        let pieces = sentences.iter().map(|text| bert.truncated_pieces(text));
        let vectors = bert.encode(&pieces.collect::<Result<Vec<_>, _>>()?)?;
        Ok(Array2::from_shape_vec((vectors.len(), bert.size()), vectors.concat())?)
    }
}
