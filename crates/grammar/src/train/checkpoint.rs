//! The state from which a run goes on, which is saved after each epoch.

use std::path::Path;

use compsem_files::Error as FileError;
use compsem_tensor::{TensorFile, TensorFormat};
use ndarray::ArrayView1;
use serde_json::json;

use super::Report;
use super::learner::State;
use crate::Error;

const RUN_KEY: &str = "run";
const STATE: [&str; 3] = ["weights", "adam.mean", "adam.square"];
const FORMAT: TensorFormat = TensorFormat {
    description: "a checkpoint of `compsem grammar train`",
    version_key: "compsem_grammar_checkpoint_version",
    version: 1,
    text_keys: &[RUN_KEY],
};

#[derive(Default)]
pub(super) struct Checkpoint {
    /// Tells this run's checkpoint from any other's.
    pub(super) fingerprint: u32,
    pub(super) report: Report,
    /// The best weights of each grammar that has begun, with the voters first.
    pub(super) best: Vec<Vec<f32>>,
}

impl Checkpoint {
    pub(super) fn save(&self, latest: &State, path: &Path) -> Result<(), FileError> {
        let mut file = TensorFile::default();
        for (name, values) in STATE.iter().zip(latest) {
            file.insert_array(name, ArrayView1::from(values));
        }
        for (member, weights) in self.best.iter().enumerate() {
            file.insert_array(&format!("best.{member}"), ArrayView1::from(weights));
        }
        file.set_metadata(RUN_KEY, json!([self.fingerprint, self.report]).to_string());
        FORMAT.save(file, path)
    }

    /// Opens the checkpoint of the run with this `fingerprint`, whose grammars have `count` weights.
    pub(super) fn load(
        path: &Path,
        fingerprint: u32,
        count: usize,
    ) -> Result<(Self, State), Error> {
        let blame = |problem: String| FileError::file(path, problem);
        let file = TensorFile::open(path)?;
        FORMAT.check(&file, path)?;
        let (stored, report): (u32, Report) =
            serde_json::from_str(file.metadata(RUN_KEY).unwrap_or_default())
                .map_err(|error| blame(format!("its `{RUN_KEY}` is wrong: {error}")))?;
        if stored != fingerprint {
            return Err(Error::OtherRun(path.to_owned()));
        }
        let values = |name: &str| {
            let values = file.floats(name).filter(|values| values.len() == count);
            values.map(<[f32]>::to_vec).ok_or_else(|| blame(format!("its `{name}` is damaged")))
        };
        let best = (0..report.members.len()).map(|member| values(&format!("best.{member}")));
        let best = best.collect::<Result<_, _>>()?;
        let [weights, means, squares] = STATE.map(values);
        Ok((Self { fingerprint, report, best }, [weights?, means?, squares?]))
    }
}
