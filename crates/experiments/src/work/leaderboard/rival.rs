//! WordLlama, a rival that runs in the user's own Python.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;

use compsem_embeddings::{Harness, StoredVectors};
use compsem_files::Error as FileError;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Cost, Entrant, Trained};
use crate::Error;
use crate::table::Measurement;
use crate::work::{Runner, step_folder};

const SCRIPT: &str = include_str!("../../../../../benches/peers/sentence_encoders.py");

pub(crate) struct WordLlama {
    pub(crate) version: String,
    pub(crate) harness: Rc<Harness>,
}

/// What the script prints.
#[derive(Serialize, Deserialize)]
struct Printed {
    bytes: u64,
    sentences_per_second: f64,
}

impl WordLlama {
    /// The version that `python3` has, if it can encode a sentence with it.
    pub(crate) fn working_version() -> Option<String> {
        let sample = tempfile::NamedTempFile::new().ok()?;
        fs::write(&sample, "A sentence.\n").ok()?;
        script(sample.path()).output().ok().filter(|output| output.status.success())?;
        let code = "import importlib.metadata as packages; print(packages.version('wordllama'))";
        let output = Command::new("python3").args(["-c", code]).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// The command that encodes a file of `sentences`.
fn script(sentences: &Path) -> Command {
    let mut python = Command::new("python3");
    python.args(["-c", SCRIPT, "wordllama"]).arg(sentences);
    python.arg(format!("--threads={}", rayon::current_num_threads()));
    python
}

impl Entrant for WordLlama {
    fn train(&self, runner: Runner) -> Result<Trained, Error> {
        let key = json!(["wordllama", self.version, self.harness.fingerprint()]);
        let folder = step_folder(key.clone());
        let [sentences, vectors] =
            ["sentences.txt", "vectors.npy"].map(|name| runner.results.join(&folder).join(name));
        let Printed { bytes, sentences_per_second } = runner.cached(&folder, || {
            let lines =
                String::from_iter(self.harness.sentences().words().flat_map(|text| [text, "\n"]));
            fs::write(&sentences, lines).map_err(FileError::io(&sentences))?;
            let output =
                script(&sentences).arg("--out").arg(&vectors).stderr(Stdio::inherit()).output();
            let printed = output.map_err(FileError::io("python3".as_ref()))?.stdout;
            let failed = |_| FileError::file(&sentences, "WordLlama could not encode these");
            Ok(serde_json::from_slice(&printed).map_err(failed)?)
        })?;
        Ok(Trained {
            encoder: Box::new(StoredVectors::load(&vectors, &self.harness)?),
            run: Measurement::default(),
            key,
            cost: Cost::Reported { bytes, sentences_per_second },
        })
    }
}
