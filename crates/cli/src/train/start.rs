//! The flags that say what a run starts from, other than word vectors.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use clap::Args;
use compsem_datasets::{Store, StoreOptions};
use compsem_experiments::open_pretrained;
use compsem_training::{Pretrained, Runtime, SentenceModel, model_files};

#[derive(Args)]
#[command(next_help_heading = "Start")]
pub(super) struct StartFlags {
    /// Take the leaves from a frozen model: a BERT's name on the Hugging Face hub or its folder, or a distilled model. With --encoder bert, fine-tune that BERT
    #[arg(long, value_name = "NAME", conflicts_with_all = ["vectors", "word_dim", "text", "from_model"])]
    pub(super) pretrained: Option<String>,
    /// Go on from the shape, the words and the weights of a model that `compsem train` wrote
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["vectors", "targets", "text"])]
    pub(super) from_model: Option<PathBuf>,
    #[command(flatten)]
    data: StoreOptions,
}

impl StartFlags {
    /// The files that are read, as far as they are known before anything is opened.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        let earlier = self.from_model.iter().flat_map(|folder| model_files(folder));
        let distilled = self.pretrained.iter().map(PathBuf::from).filter(|path| path.is_file());
        earlier.filter(|path| path.exists()).chain(distilled).collect()
    }

    pub(super) fn earlier_model(&self, runtime: Runtime) -> Result<Option<SentenceModel>> {
        Ok(self
            .from_model
            .as_ref()
            .map(|folder| SentenceModel::load(folder, runtime))
            .transpose()?)
    }

    pub(super) fn open_pretrained(&self, runtime: Runtime) -> Result<Option<Rc<Pretrained>>> {
        let Some(path) = self.pretrained.as_ref().map(Path::new) else { return Ok(None) };
        Ok(Some(Rc::new(open_pretrained(path, &self.data, runtime.device())?)))
    }

    /// The folder that keeps a BERT's vectors of the data.
    pub(super) fn cache(&self) -> Result<PathBuf> {
        Ok(Store::open(&self.data, ".".as_ref())?.work_folder("leaves"))
    }
}
