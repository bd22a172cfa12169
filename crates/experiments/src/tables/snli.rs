//! The CKY tree-LSTM's rows of Tables 7.2 and 8.1.

use std::rc::Rc;

use compsem_datasets::{Error as DataError, Located, Store};
use compsem_training::{Dataset, EncoderKind, ModelConfig, ReadOptions};

use crate::job::{Inputs, Job};
use crate::table::{Row, Table, grouped};
use crate::{Error, Profile, Settings};

pub(super) const NAME: &str = "snli";

/// Each system, its published test accuracy, and the seeds from which the thesis took the best.
const SYSTEMS: [(&str, EncoderKind, f64, usize); 2] = [
    ("100D CKY tree-LSTM (Table 7.2)", EncoderKind::Cky, 0.828, 3),
    ("100D CKY, straight-through (Table 8.1)", EncoderKind::CkyStraightThrough, 0.822, 5),
];
const OFFICIAL_PAIRS: usize = 549_367;
const QUICK_PAIRS: usize = 110_000;

pub(super) fn plan(settings: &Settings, store: &Store) -> Result<Table<Job>, Error> {
    let (inputs, data) = match obtain(store, "snli")? {
        Ok(snli) => read(settings, store, &snli).map(|(inputs, data)| (Some(inputs), data))?,
        Err(reason) => (
            None,
            format!(
                "SNLI is missing. To get it, run `cargo xtask data fetch snli` when online ({reason})."
            ),
        ),
    };
    let rows = SYSTEMS.map(|(system, encoder, published, thesis_runs)| {
        let ours = inputs.clone().map(|inputs| {
            let mut model = ModelConfig::default();
            model.encoder = encoder;
            let runs = if settings.profile == Profile::Full { thesis_runs } else { 1 };
            Job {
                schedule: super::schedule(settings, &inputs, 1),
                inputs,
                model,
                runs,
                runtime: settings.runtime,
            }
        });
        Row { system, published: Some(published), data: data.clone(), ours }
    });
    let note = format!(
        "Test accuracy of the model that did best on dev. The published figures are Maillard's (2019), from all {} \
         training pairs and 100D GloVe vectors; a row with less is not comparable with them.",
        grouped(OFFICIAL_PAIRS)
    );
    Ok(Table { name: NAME, title: "Natural language inference on SNLI", note, rows: rows.into() })
}

/// The set from wherever it is, or the reason why it cannot be downloaded.
fn obtain(store: &Store, name: &str) -> Result<Result<Located, DataError>, Error> {
    match store.locate(name)?.map_or_else(|| store.fetch(name), Ok) {
        Err(reason @ DataError::Download { .. }) => {
            tracing::warn!("{reason}");
            Ok(Err(reason))
        }
        found => Ok(Ok(found?)),
    }
}

fn read(settings: &Settings, store: &Store, snli: &Located) -> Result<(Rc<Inputs>, String), Error> {
    let is_quick = settings.profile == Profile::Quick;
    let split = |role, limit| {
        let mut options = ReadOptions::default();
        (options.limit, options.max_tokens) = (limit, settings.runtime.max_tokens());
        Ok::<_, Error>(Dataset::read_nli(snli.path(role)?, &options)?)
    };
    let limit = settings.capped(if is_quick { QUICK_PAIRS } else { usize::MAX });
    let splits = [split("train", Some(limit))?, split("dev", None)?, split("test", None)?];

    // GloVe's download alone can outlast the quick profile.
    let glove = if is_quick { store.locate("glove-6b")? } else { obtain(store, "glove-6b")?.ok() };
    let vectors = glove.map(|glove| glove.path("100d").map(ToOwned::to_owned)).transpose()?;
    let words = if vectors.is_some() { "GloVe 6B" } else { "random word vectors" };

    let inputs = Inputs::new(splits, vectors)?;
    let extent = if inputs.train.len() < OFFICIAL_PAIRS { "Part of SNLI" } else { "SNLI" };
    let caveat = snli.caveat().map(|caveat| format!(" ({caveat})")).unwrap_or_default();
    let [train, test] = [&inputs.train, &inputs.test].map(|split| grouped(split.len()));
    Ok((inputs, format!("{extent}: {train} training pairs{caveat}; {test} test pairs; {words}")))
}
