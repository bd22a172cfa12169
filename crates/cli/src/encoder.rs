//! Naming a sentence encoder: a trained model, a distilled one, a BERT, a lexicon, or word vectors with a way to
//! compose them.

use std::path::{Path, PathBuf};

use clap::Args;
use compsem_categorial::Lexicon;
use compsem_corpora::Sentence;
use compsem_datasets::StoreOptions;
use compsem_distilled::Distilled;
use compsem_embeddings::{
    ComposedWords, Composition, CompositionConfig, EncodeError, Format, SentenceEncoder, Setting,
    WordVectors,
};
use compsem_experiments::{bert_encoder, lexicon_encoder, open_bert};
use compsem_sentence_encoders::bert::Purpose;
use compsem_training::{is_model, model_files};
use ndarray::Array2;

use crate::bert;
use crate::input::{InputFlags, Rows, Source, as_raw_text};
use crate::options::{Choice, Common, name_of, one_of, with_default};
use crate::vectors::{alternatives, set};

pub(crate) const ENCODER_HELP: &str = "A model from `compsem distil` or `compsem train`, a file of word vectors, \
    a lexicon, a folder of model2vec's, or a BERT's folder or name on the Hugging Face hub";

const METHODS: &[Choice<Composition>] = &[
    ("own", Composition::Own, "what the model was trained for, or else the mean"),
    ("mean", Composition::Mean, "the mean of the words"),
    ("tfidf", Composition::TfIdf, "weighted by inverse document frequency"),
    ("sif", Composition::Sif, "smooth inverse frequency, less the common direction"),
    ("gem", Composition::Gem, "weighted by what a word adds to the span of its neighbours"),
];

/// The kinds of encoder that a command may be given.
pub(crate) enum Named {
    /// A folder from `compsem train`.
    Model,
    /// A BERT's folder, or its name on the Hugging Face hub.
    Bert,
    /// A file from `compsem distil`, or a folder of model2vec's.
    Distilled,
    /// A file from `compsem compose train`.
    Lexicon,
    /// A file of vectors.
    Vectors,
}

/// An encoder of any kind, which takes raw text.
pub(crate) struct Encoder {
    model: Box<dyn SentenceEncoder>,
    /// The name of the encoder's kind or, for word vectors, of their method.
    pub(crate) method: &'static str,
    pub(crate) size: usize,
    /// The files that decide the vectors.
    pub(crate) files: Vec<PathBuf>,
    /// Whether a sentence's vector is the same whichever sentences are encoded with it.
    pub(crate) is_streamable: bool,
}

impl Encoder {
    fn new(
        model: impl SentenceEncoder + 'static,
        method: &'static str,
        size: usize,
        files: Vec<PathBuf>,
    ) -> Self {
        Self { model: Box::new(model), method, size, files, is_streamable: true }
    }

    pub(crate) fn vectors(&self, texts: &[impl AsRef<str>]) -> anyhow::Result<Vec<Vec<f32>>> {
        let matrix = self.encode(&Vec::from_iter(texts.iter().map(AsRef::as_ref)));
        // An error keeps its type, so that it gets its advice.
        let matrix =
            matrix.map_err(|error| match error.downcast::<compsem_embeddings::Error>() {
                Ok(known) => anyhow::Error::from(*known),
                Err(other) => anyhow::Error::from_boxed(other),
            })?;
        Ok(matrix.rows().into_iter().map(|row| row.to_vec()).collect())
    }

    /// Refuses a method whose vectors cannot be compared from one call to the next.
    pub(crate) fn streamable(self) -> anyhow::Result<Self> {
        let method = self.method;
        anyhow::ensure!(
            self.is_streamable,
            "--method {method} needs --fit, with sentences to take its statistics from"
        );
        Ok(self)
    }
}

impl SentenceEncoder for Encoder {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        self.model.encode(sentences)
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Composing word vectors")]
pub(crate) struct Method {
    #[arg(long, value_parser = one_of(METHODS), help = with_default("How to compose a sentence's words", name_of(METHODS, usual().method)))]
    method: Option<Composition>,
    #[arg(long, value_name = "FILE", requires = "method", help = format!(
        "Take statistics from this file's sentences, and not from those that are encoded. For {}",
        methods_with(Setting::Statistics)
    ))]
    pub(crate) fit: Option<PathBuf>,
    #[arg(long, value_name = "A", requires = "method", help = format!(
        "A word of this probability weighs a half. For {} [default: {}]",
        methods_with(Setting::Smoothing), usual().smoothing
    ))]
    smoothing: Option<f64>,
    #[arg(long, value_name = "N", requires = "method", help = format!(
        "How many common directions to remove. For {} [default: {}; gem {}, or a fifth of the dimensions if fewer]",
        methods_with(Setting::Removed), Composition::Sif.removed_for(usize::MAX), Composition::Gem.removed_for(usize::MAX)
    ))]
    remove: Option<usize>,
    #[arg(long, value_name = "N", help = with_default("Passes of inference over a sentence. For own, with paragraph vectors", usual().passes))]
    passes: Option<usize>,
}

fn usual() -> CompositionConfig {
    CompositionConfig::new(Composition::Own)
}

fn methods_with(setting: Setting) -> String {
    alternatives(METHODS.iter().filter(|choice| choice.1.takes(setting)).map(|choice| choice.0))
}

impl Method {
    pub(crate) fn is_given(&self) -> bool {
        self.method.is_some() || self.passes.is_some()
    }

    /// What `path` names. These flags are refused for anything but word vectors and lexicons.
    pub(crate) fn kind_of(&self, path: &Path) -> anyhow::Result<Named> {
        // A hub name is `owner/name`. A mistyped path within a folder is not sent to the hub.
        let is_hub_name = path.is_relative()
            && path.components().count() == 2
            && !path.parent().is_some_and(Path::exists)
            && Format::from_name(path).is_none();
        let kind = match path.is_dir() {
            true if is_model(path) => Named::Model,
            _ if Distilled::is_at(path) => Named::Distilled,
            false if Lexicon::is_at(path) => return Ok(Named::Lexicon),
            false if !is_hub_name => return Ok(Named::Vectors),
            _ => Named::Bert,
        };
        anyhow::ensure!(
            !self.is_given(),
            "--method and --passes are for word vectors, not a model"
        );
        Ok(kind)
    }

    /// Starts the threads, and opens the encoder that `path` names. `reading` says how to read the
    /// file for `--fit`.
    pub(crate) fn open(
        &self,
        path: &Path,
        common: &Common,
        data: &StoreOptions,
        reading: &InputFlags,
    ) -> anyhow::Result<Encoder> {
        let kind = self.kind_of(path)?;
        if matches!(kind, Named::Distilled | Named::Lexicon | Named::Vectors) {
            common.require_cpu()?;
            common.start()?;
        }
        Ok(match kind {
            Named::Model => {
                let (mut model, runtime) = common.load(path)?;
                model.cut_texts_above(model.config().max_tokens(runtime));
                let size = model.vector_size();
                Encoder::new(model, "model", size, model_files(path))
            }
            Named::Bert => {
                let bert = open_bert(path, Purpose::Vectors, data, bert::start(common)?)?;
                let size = bert.size();
                let files = bert.files().to_vec();
                Encoder::new(bert_encoder(bert), "bert", size, files)
            }
            Named::Distilled => {
                let model = Distilled::load(path)?;
                let size = model.size();
                let files = if path.is_dir() {
                    Distilled::model2vec_files(path).into()
                } else {
                    vec![path.to_owned()]
                };
                Encoder::new(model, "distilled", size, files)
            }
            Named::Lexicon => {
                let (lexicon, method) = self.open_lexicon(path)?;
                let size = lexicon.vectors().dimensions();
                Encoder::new(lexicon_encoder(lexicon), method, size, vec![path.to_owned()])
            }
            Named::Vectors => {
                let (words, method) = self.compose(path, common.seed, reading)?;
                let size = words.size();
                let is_streamable = words.is_streamable();
                let second = Format::from_name(path).and_then(|format| format.second_file(path));
                let files = [path.to_owned()].into_iter().chain(second).chain(self.fit.clone());
                Encoder { is_streamable, ..Encoder::new(words, method, size, files.collect()) }
            }
        })
    }

    /// The lexicon at `path` with the functors that the method uses, and that method's name.
    pub(crate) fn open_lexicon(&self, path: &Path) -> anyhow::Result<(Lexicon, &'static str)> {
        let Self { method, fit: None, smoothing: None, remove: None, passes: None } = self else {
            anyhow::bail!("a lexicon takes no --fit, --smoothing, --remove or --passes");
        };
        match method {
            None | Some(Composition::Own) => Ok((Lexicon::load(path)?, "plf")),
            Some(Composition::Mean) => Ok((Lexicon::load(path)?.without_functors(), "addition")),
            Some(_) => anyhow::bail!("a lexicon takes --method own, or mean to add its words"),
        }
    }

    /// The word vectors at `path` with their method, and that method's name.
    fn compose(
        &self,
        path: &Path,
        seed: u64,
        reading: &InputFlags,
    ) -> anyhow::Result<(ComposedWords, &'static str)> {
        let flags = [
            ("fit", Setting::Statistics, self.fit.is_some()),
            ("smoothing", Setting::Smoothing, self.smoothing.is_some()),
            ("remove", Setting::Removed, self.remove.is_some()),
            ("passes", Setting::Passes, self.passes.is_some()),
        ];
        for (flag, setting, is_given) in flags {
            let is_used = self.method.unwrap_or(Composition::Own).takes(setting);
            anyhow::ensure!(
                is_used || !is_given,
                "--{flag} needs --method {}",
                methods_with(setting)
            );
        }
        let vectors = WordVectors::load(path)?;
        anyhow::ensure!(
            self.passes.is_none() || vectors.infers_paragraphs(),
            "--passes needs paragraph vectors, from --model dm or dbow, in a .vectors file"
        );
        let own = if vectors.is_extended() { Composition::Own } else { Composition::Mean };
        let method = self.method.unwrap_or(own);
        let mut config = CompositionConfig { method, removed: self.remove, seed, ..usual() };
        set(&mut config.smoothing, self.smoothing);
        set(&mut config.passes, self.passes);
        let name = name_of(METHODS, method);
        let encoder = ComposedWords::new(vectors, config)?;
        let Some(path) = &self.fit else { return Ok((encoder, name)) };
        let lines = read_texts(reading.open(path, as_raw_text(), Rows::EachSentence)?)?;
        let texts = lines.iter().map(String::as_str).filter(|text| !text.is_empty());
        Ok((encoder.fitted_to(&Vec::from_iter(texts))?, name))
    }
}

/// The text of every row, with empty ones in their places.
pub(crate) fn read_texts(mut source: Source) -> anyhow::Result<Vec<String>> {
    let mut texts = Vec::new();
    while let Some(row) = source.next_row()? {
        texts.extend(row.iter().map(Sentence::raw_text));
    }
    Ok(texts)
}
