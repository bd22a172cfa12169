//! A model's shape: an encoder, with its sizes and options.

use std::ptr;

use compsem_parsers_ltl::Beam;
use compsem_sentence_encoders::Pretext;
use compsem_sentence_encoders::bert::Architecture;
use compsem_tensor::{POSITIVE, Random, check_range};
use compsem_treelstm::{Backend, CellKind, Sizes};
use serde::{Deserialize, Serialize};

use super::spec::MAX_SIZE;
use super::{Built, CKY, Context, EncoderSpec, Nodes, Output, find};
use crate::config::{EncoderOptions, HeadOptions, PairHead, Parses, Runtime, is_default};
use crate::error::{Error, require};
use crate::setting::Setting;

const DEFAULT_BEAM: usize = 5;
/// The longest sentence for a whole chart on libtorch, where its memory is cubic in the length.
const LIBTORCH_CHART_TOKENS: usize = 100;
/// The longest sentence for a chart that is pruned far enough.
const PRUNED_CHART_TOKENS: usize = 1000;

/// The shape of a model. The defaults are those of §7.2.1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    /// The encoder: one of [`ALL`](super::ALL), or your own.
    pub encoder: &'static EncoderSpec,
    /// The length of a word vector. Pretrained vectors bring their own length.
    pub word_size: usize,
    /// The length of a sentence vector.
    pub hidden_size: usize,
    /// The width of the classifier's hidden layer. With 0 it has none.
    pub head_size: usize,
    /// Whether words are lower-cased before they are looked up.
    pub lowercase: bool,
    /// Whether each sentence of a pair becomes a weighted sum of its nodes (§7.2.1).
    pub attention: bool,
    /// The width of the parser's beam.
    pub beam: usize,
    /// A width for the beam to start from, which narrows to `beam` over two epochs.
    pub first_beam: Option<usize>,
    /// The encoder's other options.
    #[serde(rename = "extensions", default, skip_serializing_if = "is_default")]
    pub options: EncoderOptions,
    /// The options of the layers above the encoder.
    #[serde(rename = "heads", default, skip_serializing_if = "is_default")]
    pub head: HeadOptions,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self::new(&CKY)
    }
}

impl ModelConfig {
    /// The default shape, with `encoder` in place of CKY.
    pub fn new(encoder: &'static EncoderSpec) -> Self {
        Self {
            encoder,
            word_size: 100,
            hidden_size: 100,
            head_size: 200,
            lowercase: true,
            attention: false,
            beam: DEFAULT_BEAM,
            first_beam: None,
            options: EncoderOptions::default(),
            head: HeadOptions::default(),
        }
    }

    /// Whether the fused back end can run the model.
    pub fn can_fuse(&self) -> bool {
        // Only a chart scores its candidates inside the back end.
        let has_chart = self.encoder.nodes == Nodes::Chart;
        let has_cosine = self.encoder.scorer.is_none() && self.options.scorer_size.is_none();
        let has_kernels = match self.options.cell {
            CellKind::TreeLstm => has_cosine || !has_chart,
            CellKind::Gated => !has_chart,
            CellKind::LayerNorm => false,
        };
        self.encoder.can_fuse && self.encoder.cell.is_none() && has_kernels
    }

    /// The parses that the model takes from its training data.
    pub fn parses_to_train(&self) -> Parses {
        if self.options.tree_loss != 0.0 { Parses::Optional } else { self.encoder.parses_to_train }
    }

    /// Gives a chart a tree loss, unless it has one.
    pub fn learn_trees(&mut self) {
        if self.encoder.takes(Setting::Chart) && self.options.tree_loss == 0.0 {
            self.options.tree_loss = 1.0;
        }
    }

    /// The longest sentence to accept by default.
    pub fn max_tokens(&self, runtime: Runtime) -> usize {
        let is_cubic =
            self.encoder.nodes == Nodes::Chart && self.backend(runtime) != Backend::Fused;
        let unpruned = if is_cubic { LIBTORCH_CHART_TOKENS } else { self.encoder.max_tokens };
        // A pruned chart may have about as many spans as the longest whole one.
        let widest_band = unpruned * unpruned / (2 * PRUNED_CHART_TOKENS);
        let is_pruned = self.options.max_span.is_some_and(|band| band <= widest_band);
        if is_pruned { PRUNED_CHART_TOKENS } else { unpruned }
    }

    /// Whether the model can cut a text into sentences, and average their vectors.
    pub fn can_cut_texts(&self) -> bool {
        self.encoder.takes(Setting::Documents)
            && self.parses_to_train() == Parses::Ignored
            && self.pretext().is_none()
    }

    /// Whether the model learns from questions about paragraphs, and from nothing else.
    pub fn answers_questions(&self) -> bool {
        matches!(self.encoder.output, Output::States { .. })
    }

    /// What the model learns from running text, beside labels or in their place.
    pub fn pretext(&self) -> Option<Pretext> {
        self.encoder.pretext.or(self.head.pretext)
    }

    /// Refuses a value that is out of range, and a setting that the encoder does not take.
    pub fn check(&self) -> Result<(), Error> {
        let Self { encoder, options, head, .. } = self;
        require(
            ptr::eq(find(encoder.name, &[encoder])?, *encoder),
            &format!("a built-in encoder is called `{}`: give yours another name", encoder.name),
        )?;
        if let Some(setting) = self.changed_settings().find(|&setting| !encoder.takes(setting)) {
            return Err(Error::UnusedSetting { setting, encoder: encoder.name });
        }
        check_range("the word size", self.word_size, 1..=MAX_SIZE)?;
        check_range("the hidden size", self.hidden_size, 1..=encoder.max_hidden_size)?;
        let has_layer = self.pretext().is_some() || head.modules.is_some();
        check_range("the head size", self.head_size, usize::from(has_layer)..=MAX_SIZE)?;
        check_range("the scorer's size", options.scorer_size, 1..=MAX_SIZE)?;
        check_range("dropout", options.dropout, 0.0..1.0)?;
        check_range("the noise", options.noise, 0.0..=100.0)?;
        check_range("the tree loss", options.tree_loss, 0.0..=100.0)?;
        check_range("the parser's loss", options.parser_loss, 0.0..=1000.0)?;
        check_range("the adversary's weight", head.adversary_weight, 0.0..=1000.0)?;
        if let Some(prior) = options.prior {
            check_range("the prior's weight", prior.weight, 0.0..=100.0)?;
            check_range("the prior's epochs", prior.epochs, POSITIVE)?;
        }
        let takes_cell = encoder.settings.contains(&Setting::Cell);
        require(encoder.cell.is_none() || takes_cell, "this encoder cannot be given a cell")?;
        let takes_scorer = encoder.settings.contains(&Setting::ScorerSize);
        require(encoder.scorer.is_none() || takes_scorer, "this encoder cannot be given a scorer")?;
        require(
            head.pair != Some(PairHead::Manhattan) || head.modules.is_none(),
            "the Manhattan head has no layer to make modular",
        )?;
        require(
            head.pretext.is_none() || options.tree_loss == 0.0,
            "running text has no parses for the tree loss",
        )?;
        require(
            head.pretext != Some(Pretext::Adnet) || encoder.pretext == head.pretext,
            "ADNet's objective needs its encoder",
        )?;
        require(
            !options.documents || self.can_cut_texts(),
            "a tree loss and an objective on running text need single sentences, not documents",
        )?;
        Ok(self.beam().map(drop)?)
    }

    /// The settings that differ from their defaults, of those that only some encoders take.
    pub(crate) fn changed_settings(&self) -> impl Iterator<Item = Setting> {
        let Self { options, head, .. } = self;
        let changes = [
            (Setting::Attention, self.attention),
            (Setting::Beam, self.beam != DEFAULT_BEAM || self.first_beam.is_some()),
            (Setting::LeafLstm, options.leaf_lstm),
            (Setting::Cell, options.cell != CellKind::default()),
            (Setting::ScorerSize, options.scorer_size.is_some()),
            (Setting::Noise, options.noise.is_some()),
            (Setting::Prior, options.prior.is_some()),
            (Setting::Chart, options.additive || options.max_span.is_some()),
            (Setting::Chart, options.tree_loss != 0.0),
            (Setting::ParserLoss, options.parser_loss.is_some()),
            (Setting::PairHead, head.pair.is_some()),
            (Setting::Pretext, head.pretext.is_some() && head.pretext != self.encoder.pretext),
            (Setting::AdversaryWeight, head.adversary_weight.is_some()),
            (Setting::Documents, options.documents),
        ];
        changes.into_iter().filter_map(|(setting, is_changed)| is_changed.then_some(setting))
    }

    /// Makes the encoder, for inputs of `input_size` values.
    pub(crate) fn build(
        &self,
        input_size: usize,
        bert: Option<&Architecture>,
        runtime: Runtime,
        random: &mut Random,
    ) -> Built {
        (self.encoder.build)(Context {
            sizes: Sizes::new(input_size, self.hidden_size)?,
            options: &self.options,
            beam: self.beam()?,
            cell: self.encoder.cell.unwrap_or(self.options.cell.constructor()),
            scorer: self.encoder.scorer,
            bert,
            backend: self.backend(runtime),
            device: runtime.device(),
            random,
        })
    }

    fn beam(&self) -> Result<Beam, compsem_treelstm::Error> {
        Beam::narrowing(self.first_beam.unwrap_or(self.beam), self.beam)
    }

    pub(crate) fn backend(&self, runtime: Runtime) -> Backend {
        if self.can_fuse() { runtime.backend() } else { Backend::Libtorch }
    }

    /// Whether the fused back end holds packed copies of all the weights. A BERT packs one at a time.
    pub(crate) fn packs_weights(&self, runtime: Runtime) -> bool {
        self.backend(runtime) == Backend::Fused && !self.encoder.fine_tunes
    }

    pub(crate) fn pair_head(&self) -> PairHead {
        self.head.pair.unwrap_or(self.encoder.pair_head)
    }

    /// How many values of the encoder's own follow each word's vector.
    pub(crate) fn word_extras(&self) -> usize {
        (self.encoder.word_extras)(self.hidden_size)
    }

    /// The length of a row of the word table.
    pub(crate) fn row_size(&self) -> usize {
        self.word_size + self.word_extras()
    }
}
