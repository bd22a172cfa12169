//! The three tasks of GLUE on which BERT is fine-tuned.

use std::rc::Rc;

use compsem_corpora::{LabelledOptions, LabelledReader, Sentence, as_written};
use compsem_training::{Dataset, ReadOptions};

use crate::table::{Metric, grouped};
use crate::tables::sources::{Found, Sources};
use crate::work::bert::Texts;
use crate::work::classifier::{Inputs, Start};

/// How many test examples have their attention maps examined.
pub(super) const EXAMINED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Task {
    Mrpc,
    Sst,
    Sts,
}

#[derive(Clone)]
pub(super) struct Data {
    pub(super) inputs: Rc<Inputs>,
    /// The first test examples.
    pub(super) texts: Texts,
    pub(super) description: String,
}

impl Task {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Mrpc => "MRPC",
            Self::Sst => "SST-2",
            Self::Sts => "STS-B",
        }
    }

    pub(super) fn metric(self) -> Metric {
        match self {
            Self::Mrpc | Self::Sst => Metric::Accuracy,
            Self::Sts => Metric::Spearman,
        }
    }

    /// Kovaleva et al.'s figures, as the tutorial gives them: pretrained, from random weights, and fine-tuned.
    pub(super) fn published(self) -> [f64; 3] {
        match self {
            Self::Mrpc => [0.316, 0.683, 0.823],
            Self::Sst => [0.491, 0.805, 0.92],
            Self::Sts => [0.331, 0.029, 0.827],
        }
    }

    pub(super) fn read(self, sources: &Sources) -> Found<Data> {
        let (train, dev, test) = match self {
            Self::Mrpc => (sources.path("msrp-train")?, None, sources.path("msrp-test")?),
            Self::Sts => (
                sources.path("sts-train")?,
                Some(sources.path("sts-dev")?),
                sources.path("sts-test")?,
            ),
            Self::Sst => {
                let sst = sources.obtain("sst")?;
                let [train, dev, test] = ["train", "dev", "test"].map(|role| sst.path(role));
                (train?.to_owned(), Some(dev?.to_owned()), test?.to_owned())
            }
        };
        let options = ReadOptions { binary_sentiment: true, ..ReadOptions::default() };
        let texts = LabelledReader::open(&test, &LabelledOptions::default())?.take(EXAMINED);
        let written =
            |text: &Sentence| text.text().map_or_else(|| as_written(&text.tokens).0, str::to_owned);
        let texts =
            texts.map(|example| example.map(|own| own.sentences.iter().map(written).collect()));
        let texts = Rc::new(texts.collect::<Result<_, _>>()?);

        let test = Dataset::read(&test, &options)?;
        let limited = ReadOptions { limit: sources.settings.limit, ..options.clone() };
        let mut train = Dataset::read(&train, &limited)?;
        train.exclude_texts_of(&test);
        let dev = match dev {
            Some(path) => Dataset::read(&path, &options)?,
            None => train.hold_out(train.len().div_ceil(10)),
        };
        train.exclude_texts_of(&dev);
        let [train_size, test_size] = [&train, &test].map(|split| grouped(split.len()));
        let description =
            format!("{}: {train_size} training and {test_size} test {}", self.name(), train.unit());
        Ok(Data { inputs: Inputs::new([train, dev, test], Start::Random)?, texts, description })
    }
}
