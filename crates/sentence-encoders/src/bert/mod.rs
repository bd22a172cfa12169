//! BERT (Devlin et al. 2019), and Kovaleva et al.'s (2019) ways of looking at its attention.

mod architecture;
mod checkpoint;
mod config;
mod file;
mod folder;
mod heads;
mod layers;
mod modules;
mod patterns;
mod readout;
mod tokeniser;
mod tunable;
mod weights;
mod words;

use std::path::PathBuf;

pub use architecture::Architecture;
pub use checkpoint::{Checkpoint, Purpose};
use compsem_tensor::{Device, Tensor, rows_of, to_vec};
use config::Config;
pub use folder::Fetch;
pub use heads::{Head, Heads};
use layers::Layers;
pub use patterns::{Pattern, Strengths};
use readout::Readout;
pub use tokeniser::Pieces;
use tokeniser::{Excess, Tokeniser};
pub use tunable::TunableBert;

use crate::layers::{Padding, Weights, column};

/// The most tokens in one batch, counting padding.
const BATCH_TOKENS: usize = 1024;
/// The names of the layer that a task's head reads, which not every checkpoint has.
const POOLER: [&str; 2] = ["pooler.dense.weight", "pooler.dense.bias"];

/// Why BERT could not be loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file of the checkpoint could not be read, or makes no sense.
    #[error(transparent)]
    File(#[from] compsem_files::Error),
    /// The folder lacks a file that every model needs, or one that its other files name.
    #[error("{}: it has no {lacks}", folder.display())]
    Incomplete {
        /// The folder.
        folder: PathBuf,
        /// The missing file's name.
        lacks: String,
    },
    /// A [`Fetch`] failed.
    #[error(transparent)]
    Fetch(Box<dyn std::error::Error + Send + Sync>),
    /// The model's numbers overflowed.
    #[error("the model's result is not finite: its weights or its `layer_norm_eps` are unusable")]
    NotFinite,
    /// The text is longer than the model takes.
    #[error("the text has {pieces} word pieces, and the model takes {limit}")]
    TooLong {
        /// The number of word pieces, counting `[CLS]` and `[SEP]`.
        pieces: usize,
        /// The model's limit.
        limit: usize,
    },
    /// A request does not suit the model.
    #[error("{0}")]
    Setting(String),
}

/// A pretrained BERT with its tokeniser. It does not train, but a [`TunableBert`] can start from it.
#[derive(Debug)]
pub struct Bert {
    config: Config,
    /// Every tensor below, under its name in a checkpoint.
    weights: Vec<(String, Tensor)>,
    tokeniser: Tokeniser,
    /// The vectors of the word pieces.
    pieces: Tensor,
    layers: Layers,
    /// The checkpoint's pooler, which only fine-tuning uses.
    pooler: Vec<(String, Tensor)>,
    /// Zero for a head that is switched off and one for any other, `[layers, heads, 1, 1]`.
    switches: Tensor,
    readout: Readout,
    files: Vec<PathBuf>,
}

/// All that BERT computes for one text.
#[derive(Debug)]
pub struct Trace {
    /// The embeddings and each layer's output, `[layers + 1, pieces, size]`.
    pub states: Tensor,
    /// The attention maps, `[layers, heads, pieces, pieces]`. A piece's row sums to one.
    pub attention: Tensor,
}

impl Bert {
    /// Loads a checkpoint's weights. A task's head is ignored.
    pub fn new(checkpoint: &Checkpoint, device: Device) -> Result<Self, Error> {
        let Checkpoint { config, tokeniser, readout, weights, files } = checkpoint;
        let mut source = weights.open(device)?;
        let bert = Self::assemble(config.clone(), tokeniser.clone(), &mut source, device)?;
        let size = config.hidden_size;
        let mut pooler = Vec::new();
        if weights.has(POOLER[0])? {
            for (name, shape) in POOLER.into_iter().zip([&[size, size][..], &[size]]) {
                pooler.push((name.to_owned(), source(name, shape)?));
            }
        }
        Ok(Self { pooler, readout: readout.to_device(device), files: files.clone(), ..bert })
    }

    /// A model that encodes a text as the mean of its states.
    fn assemble(
        config: Config,
        tokeniser: Tokeniser,
        source: Weights<Error>,
        device: Device,
    ) -> Result<Self, Error> {
        let shape = config.block_shape();
        let mut named = Vec::new();
        let mut weights = |name: &str, shape: &[usize]| {
            let tensor = source(name, shape)?;
            named.push((name.to_owned(), tensor.shallow_clone()));
            Ok::<_, Error>(tensor)
        };
        let pieces =
            weights("embeddings.word_embeddings.weight", &[config.vocab_size, shape.size])?;
        let layers = Layers::new(&config, &mut weights)?;
        let switches = column(vec![1.0; layers.blocks.len() * shape.heads], device);
        let switches = switches.view([-1, shape.heads as i64, 1, 1]);
        Ok(Self {
            config,
            weights: named,
            tokeniser,
            pieces,
            layers,
            pooler: Vec::new(),
            switches,
            readout: Readout::mean(shape.size),
            files: Vec::new(),
        })
    }

    /// The files that the model was read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The model's tokeniser with all its settings, as the contents of a `tokenizer.json`.
    pub fn tokeniser_description(&self) -> Result<String, Error> {
        self.tokeniser.description()
    }

    /// The number of layers, and of heads in each.
    pub fn shape(&self) -> [usize; 2] {
        [self.layers.blocks.len(), self.switches.size()[1] as usize]
    }

    /// Every attention head, layer by layer.
    pub fn heads(&self) -> Vec<Head> {
        let [layers, heads] = self.shape();
        (0..layers).flat_map(|layer| (0..heads).map(move |head| Head { layer, head })).collect()
    }

    /// The length of a text's vector.
    pub fn size(&self) -> usize {
        self.readout.size
    }

    /// Makes these heads attend evenly to every piece, which is how Kovaleva et al. disable one.
    pub fn switch_off(&mut self, heads: &Heads) -> Result<(), Error> {
        for Head { layer, head } in heads.within(self.shape())? {
            let _ = self.switches.get(layer as i64).get(head as i64).fill_(0.0);
        }
        Ok(())
    }

    /// Splits a text or a pair into word pieces, between `[CLS]` and `[SEP]`.
    pub fn pieces(&self, text: &str, second: Option<&str>) -> Result<Pieces, Error> {
        self.tokeniser.split(text, second, Excess::Refuse)
    }

    /// Splits one text into word pieces, and keeps as many of them as the model takes.
    pub fn truncated_pieces(&self, text: &str) -> Result<Pieces, Error> {
        self.tokeniser.split(text, None, Excess::Drop)
    }

    /// Runs the model on one text, which it must have split itself, and keeps every layer's results.
    pub fn trace(&self, pieces: &Pieces) -> Result<Trace, Error> {
        let padding = Padding::new(&[pieces.ids.len()], self.switches.device());
        let mut states = vec![self.embed(&[pieces], &padding)];
        let mut attention = Vec::new();
        for (block, switches) in self.layers.blocks.iter().zip(self.switches.unbind(0)) {
            let (next, maps) = block.forward(&states[attention.len()], &padding, Some(&switches));
            states.push(next);
            attention.push(maps);
        }
        let states = finite(Tensor::stack(&states, 0))?;
        Ok(Trace { states, attention: Tensor::cat(&attention, 0) })
    }

    /// Each text's vector: by default the mean of the last layer's states, with those of `[CLS]`
    /// and `[SEP]`, and otherwise what the checkpoint's modules make of them.
    pub fn encode(&self, texts: &[Pieces]) -> Result<Vec<Vec<f32>>, Error> {
        let mut vectors = vec![Vec::new(); texts.len()];
        self.in_batches(&Vec::from_iter(texts), |members, lengths, states| {
            let results = finite(self.readout.forward(states, lengths))?;
            for (&text, vector) in members.iter().zip(to_vec(&results).chunks(self.size())) {
                vectors[text] = vector.to_vec();
            }
            Ok(())
        })?;
        Ok(vectors)
    }

    /// Runs the model on texts of like length. `visit` gets each batch's places among `texts`, their
    /// numbers of pieces, and the last layer's states end to end.
    fn in_batches(
        &self,
        texts: &[&Pieces],
        mut visit: impl FnMut(&[usize], &[usize], &Tensor) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|&text| std::cmp::Reverse(texts[text].ids.len()));
        let mut rest = &order[..];
        while let Some(&longest) = rest.first() {
            let count = (BATCH_TOKENS / texts[longest].ids.len()).clamp(1, rest.len());
            let members = rest.split_off(..count).expect("there are that many");
            let batch: Vec<&Pieces> = members.iter().map(|&text| texts[text]).collect();
            let lengths: Vec<usize> = batch.iter().map(|text| text.ids.len()).collect();
            let padding = Padding::new(&lengths, self.switches.device());
            let mut states = self.embed(&batch, &padding);
            for (block, switches) in self.layers.blocks.iter().zip(self.switches.unbind(0)) {
                states = block.forward(&states, &padding, Some(&switches)).0;
            }
            visit(members, &lengths, &states)?;
        }
        Ok(())
    }

    fn embed(&self, texts: &[&Pieces], padding: &Padding) -> Tensor {
        let pieces = rows_of(&self.pieces, texts.iter().flat_map(|text| text.ids.iter().copied()));
        let segments = texts.iter().flat_map(|text| text.segments.iter().copied());
        self.layers.embed(&pieces, segments, padding)
    }
}

fn finite(values: Tensor) -> Result<Tensor, Error> {
    if values.isfinite().all().int64_value(&[]) == 1 { Ok(values) } else { Err(Error::NotFinite) }
}

impl Trace {
    /// One head's attention, row by row.
    ///
    /// # Panics
    /// If the model has no such head.
    pub fn map(&self, Head { layer, head }: Head) -> Vec<f32> {
        to_vec(&self.attention.get(layer as i64).get(head as i64))
    }

    /// The pattern of each head, layer by layer. The second text of a pair starts at `boundary`.
    pub fn patterns(&self, boundary: Option<usize>) -> Vec<Pattern> {
        let pieces = self.attention.size()[3] as usize;
        let pattern = |map| Strengths::of(map, boundary).pattern();
        to_vec(&self.attention).chunks(pieces * pieces).map(pattern).collect()
    }

    /// For each head, layer by layer, the cosine between its flattened maps here and in `other`.
    pub fn similarities(&self, other: &Self) -> Result<Vec<f32>, Error> {
        if self.attention.size() != other.attention.size() {
            let problem = "only models with the same layers, heads and word pieces can be compared";
            return Err(Error::Setting(problem.to_owned()));
        }
        let [own, other] = [self, other].map(|trace| trace.attention.flatten(2, 3));
        Ok(to_vec(&Tensor::cosine_similarity(&own, &other, 2, 1e-12)))
    }
}
