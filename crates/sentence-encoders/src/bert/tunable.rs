//! BERT as an [`Encoder`] whose weights learn (Devlin et al. 2019, §3.2).

use std::cell::RefCell;
use std::convert::Infallible;

use compsem_tensor::kernels::transformer::Dropout;
use compsem_tensor::{Device, Parameter, Random, Tensor, masked};
use compsem_treelstm::{Backend, Batch, Encoder, Encoding, Error, Pass};

use super::{Architecture, Bert, Head, Layers, POOLER};
use crate::check_batch;
use crate::layers::{Block, Masks, Padding, Pooling, Workspace};

/// The spread of the weights that BERT's pre-training starts from.
const FIRST_DEVIATION: f32 = 0.02;
/// What `transformers` puts before the name of each weight, in a model with a task's head.
const PREFIX: &str = "bert.";

/// Maps the vectors of a text's word pieces to the pooled state of its first piece, `[CLS]`. The
/// table of those vectors is the caller's, so that a step need only touch the rows that it used.
#[derive(Debug)]
pub struct TunableBert {
    architecture: Architecture,
    layers: Layers,
    /// The weight and the bias of the tanh layer over the first state.
    pooler: [Parameter; 2],
    parameters: Vec<Parameter>,
    dropout: f32,
    backend: Backend,
    workspace: RefCell<Workspace>,
}

impl TunableBert {
    /// The name of the table of word pieces, among the names of the [`parameters`](Encoder::parameters).
    pub const PIECE_TABLE: &str = "bert.embeddings.word_embeddings.weight";

    /// Only the pooler is drawn from `random`. [`Bert::copy_into`] or a saved model gives the rest.
    pub fn new(
        architecture: &Architecture,
        dropout: f32,
        backend: Backend,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let mut parameters = Vec::new();
        let mut zeros = |name: &str, shape: &[usize]| {
            let values = vec![0.0; shape.iter().product()];
            let parameter = Parameter::new(format!("{PREFIX}{name}"), &values, shape, device);
            Ok::<_, Infallible>(parameters.push_mut(parameter).shallow_clone())
        };
        let Ok(layers) = Layers::new(&architecture.config, &mut zeros);
        let size = architecture.size();
        let [weight, bias] = POOLER.map(|name| format!("{PREFIX}{name}"));
        let values = random.normal(size * size, FIRST_DEVIATION);
        let pooler = [
            Parameter::new(weight, &values, &[size, size], device),
            Parameter::new(bias, &vec![0.0; size], &[size], device),
        ];
        parameters.extend(pooler.clone());
        let architecture = architecture.clone();
        let workspace = RefCell::default();
        Self { architecture, layers, pooler, parameters, dropout, backend, workspace }
    }

    /// Makes a head of the model with these `parameters` attend evenly, by zeroing its queries.
    pub fn switch_off(parameters: &[Parameter], architecture: &Architecture, head: Head) {
        let size = architecture.size() / architecture.shape()[1];
        let query = format!("{PREFIX}encoder.layer.{}.attention.self.query.", head.layer);
        for parameter in parameters.iter().filter(|parameter| parameter.name().starts_with(&query))
        {
            let _ = parameter.detach().narrow(0, (head.head * size) as i64, size as i64).zero_();
        }
    }

    fn pool(&self, firsts: &Tensor) -> Tensor {
        let [weight, bias] = &self.pooler;
        firsts.linear(weight, Some(&**bias)).tanh()
    }
}

impl Encoder for TunableBert {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.output_size())?;
        let lengths = batch.lengths();
        let fits = lengths.iter().all(|&length| length <= self.architecture.limit());
        let Some(segments) = batch.segments().filter(|_| fits) else {
            return Err(Error::Batch("a BERT needs word pieces that it has cut itself".to_owned()));
        };
        let rate = if pass.training.is_some() { self.dropout } else { 0.0 };
        let mut random = Random::new(pass.training.unwrap_or(0));
        let mut mask = || Dropout::new(rate, &mut random);
        let padding = Padding::new(lengths, batch.inputs().device());
        let embedded = self.layers.embed(batch.inputs(), segments.iter().copied(), &padding);
        let embedded = masked(embedded, mask());
        let blocks = &self.layers.blocks;
        let layers: Vec<(&Block, Masks)> =
            blocks.iter().map(|block| (block, [mask(), mask(), mask()])).collect();

        if self.backend == Backend::Libtorch {
            let mut states = embedded;
            for (block, masks) in layers {
                states = block.forward_with(masks, &states, &padding, None).0;
            }
            return Ok(Encoding::new(self.pool(&Pooling::First.forward(&states, lengths)), None));
        }
        let is_tracked = embedded.requires_grad();
        // An encoding keeps the workspace until its sweep, so that a second one cannot spoil it.
        let mut workspace = self.workspace.take();
        let firsts = workspace.forward(&layers, &embedded, lengths, is_tracked);
        if !is_tracked {
            self.workspace.replace(workspace);
            return Ok(Encoding::new(self.pool(&firsts), None));
        }
        let firsts = firsts.set_requires_grad(true);
        Ok(Encoding::with_sweep(self.pool(&firsts), move |loss| {
            loss.backward();
            let gradient = workspace.backward(blocks, &firsts.grad());
            (embedded * gradient).sum(None).backward();
            self.workspace.replace(workspace);
        }))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone()
    }

    fn output_size(&self) -> usize {
        self.architecture.size()
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn memory(&self, length: usize) -> usize {
        let shape = self.architecture.config.block_shape();
        let kept = 8 * shape.size + 2 * shape.inner_size;
        let weights = shape.heads * length.min(self.architecture.limit());
        let values = if self.backend == Backend::Fused { kept } else { 3 * (kept + weights) };
        length.saturating_mul(self.layers.blocks.len() * values * size_of::<f32>())
    }
}

impl Bert {
    /// A copy of the vectors of the word pieces, `[pieces, size]`.
    pub fn piece_table(&self) -> Tensor {
        self.pieces.copy()
    }

    /// Gives the `parameters` of a [`TunableBert`] this model's weights, and its pooler if it has one.
    pub fn copy_into(&self, parameters: &[Parameter]) {
        for (name, values) in self.weights.iter().chain(&self.pooler) {
            let is_named = |own: &&Parameter| own.name().strip_prefix(PREFIX) == Some(name);
            parameters.iter().filter(is_named).for_each(|own| own.detach().copy_(values));
        }
    }

    /// Forgets the pre-training: draws every weight as it was before that.
    pub fn randomise(&mut self, random: &mut Random) {
        self.pooler.clear();
        for (name, weight) in &mut self.weights {
            let values = match weight.dim() {
                1 => vec![f32::from(name.ends_with("LayerNorm.weight")); weight.numel()],
                _ => random.normal(weight.numel(), FIRST_DEVIATION),
            };
            weight.copy_(&Tensor::from_slice(&values).view_as(weight));
        }
    }
}
