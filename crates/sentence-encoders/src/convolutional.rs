//! ARC-I and ARC-II (Hu et al. 2014): convolutions over each sentence, or over the pair at once.

use compsem_tensor::{Device, Kind, Parameter, Random, Tensor};
use compsem_treelstm::{Batch, Encoder, Encoding, Error, Pass, Sizes};

use crate::layers::{Padding, halves};
use crate::{check_batch, training_bytes};

/// The length to which the ARC models pad a sentence, and so the longest that they take. It stays
/// whole through three windows and poolings.
pub const ARC_TOKENS: usize = 62;
const WINDOW: usize = 3;

/// The length left after `layers` convolutions, each with its pooling.
fn length_after(layers: usize) -> usize {
    (0..layers).fold(ARC_TOKENS, |length, _| (length + 1 - WINDOW) / 2)
}

/// The words of a batch, padded to `[sentences, ARC_TOKENS, word size]`.
fn padded(batch: &Batch) -> Result<Tensor, Error> {
    if let Some(length) = batch.lengths().iter().find(|&&length| length > ARC_TOKENS) {
        return Err(Error::Batch(format!("ARC takes at most {ARC_TOKENS} tokens, not {length}")));
    }
    let inputs = batch.inputs();
    Ok(Padding::to_length(batch.lengths(), ARC_TOKENS, inputs.device()).pad(inputs, 0.0))
}

/// Padded words as an image of one row, `[sentences, word size, 1, ARC_TOKENS]`.
fn as_image(words: &Tensor) -> Tensor {
    words.transpose(1, 2).unsqueeze(2)
}

#[derive(Debug)]
struct Convolution {
    /// `[maps, inputs, height, WINDOW]`.
    weight: Parameter,
    bias: Parameter,
}

impl Convolution {
    /// Draws the weights at He et al.'s (2015) scale, which keeps the variance through a ReLU.
    fn new(name: &str, shape: [usize; 3], random: &mut Random, device: Device) -> Self {
        let [maps, inputs, height] = shape;
        let fan_in = inputs * height * WINDOW;
        let values = random.uniform(maps * fan_in, (6.0 / fan_in as f32).sqrt());
        let shape = [maps, inputs, height, WINDOW];
        Self {
            weight: Parameter::new(format!("{name}.weight"), &values, &shape, device),
            bias: Parameter::new(format!("{name}.bias"), &vec![0.0; maps], &[maps], device),
        }
    }

    /// Each window's sum, and the paper's gate g: zero if the window holds only zeros, and else one.
    fn sums(&self, image: &Tensor) -> (Tensor, Tensor) {
        let is_filled = image.detach().abs().amax(1, true).gt(0.0).to_kind(Kind::Float);
        let gate = is_filled.max_pool2d(&self.weight.size()[2..], [1, 1], [0, 0], [1, 1], false);
        (image.conv2d(&self.weight, Some(&*self.bias), [1, 1], [0, 0], [1, 1], 1), gate)
    }

    fn forward(&self, image: &Tensor) -> Tensor {
        let (sums, gate) = self.sums(image);
        pooled(&sums, &gate)
    }

    fn parameters(&self) -> [Parameter; 2] {
        [self.weight.clone(), self.bias.clone()]
    }
}

/// Applies the gate, max pooling over windows of two (two by two in a grid), and a ReLU.
fn pooled(sums: &Tensor, gate: &Tensor) -> Tensor {
    let window = [sums.size()[2].min(2), 2];
    (sums * gate).max_pool2d(window, window, [0, 0], [1, 1], false).relu()
}

/// ARC-I's sentence model: two convolutions, each with its pooling. The vector is the last layer,
/// 14 places of as many feature maps as the hidden size.
#[derive(Debug)]
pub struct ArcOne {
    layers: [Convolution; 2],
    sizes: Sizes,
}

impl ArcOne {
    /// Draws the weights from `random`.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let maps = sizes.hidden();
        let layers = [("convolution.1", sizes.input()), ("convolution.2", maps)]
            .map(|(name, inputs)| Convolution::new(name, [maps, inputs, 1], random, device));
        Self { layers, sizes }
    }
}

impl Encoder for ArcOne {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.sizes.input())?;
        let image = as_image(&padded(batch)?);
        let image = self.layers.iter().fold(image, |image, layer| layer.forward(&image));
        Ok(Encoding::new(image.flatten(1, 3), None))
    }

    fn parameters(&self) -> Vec<Parameter> {
        self.layers.iter().flat_map(Convolution::parameters).collect()
    }

    fn output_size(&self) -> usize {
        length_after(self.layers.len()) * self.sizes.hidden()
    }

    fn memory(&self, _: usize) -> usize {
        training_bytes(ARC_TOKENS * (self.sizes.input() + 3 * self.sizes.hidden()))
    }
}

/// The encoder for [`ArcTwo`], which gives a sentence as its word vectors, padded with zeros.
#[derive(Debug)]
pub struct PaddedWords(Sizes);

impl PaddedWords {
    /// Takes the sizes of the [`ArcTwo`] that follows.
    pub fn new(sizes: Sizes) -> Self {
        Self(sizes)
    }
}

impl Encoder for PaddedWords {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        check_batch(batch, pass, self.0.input())?;
        Ok(Encoding::new(padded(batch)?.flatten(1, 2), None))
    }

    fn parameters(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn output_size(&self) -> usize {
        ARC_TOKENS * self.0.input()
    }

    /// Each sentence is charged half of the pair's grid.
    fn memory(&self, _: usize) -> usize {
        training_bytes(ARC_TOKENS.pow(2) * self.0.hidden() / 2)
    }
}

/// ARC-II: every window of one sentence meets every window of the other, and two more convolutions
/// run over that grid. Each of the three has its pooling.
#[derive(Debug)]
pub struct ArcTwo {
    /// The first layer's matrix, as its part for each sentence.
    sides: [Convolution; 2],
    layers: [Convolution; 2],
    maps: usize,
}

impl ArcTwo {
    /// Draws the weights from `random`. The hidden size is the number of feature maps.
    pub fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let maps = sizes.hidden();
        let mut pair = |names: [&str; 2], shape| {
            names.map(|name| Convolution::new(name, shape, random, device))
        };
        let sides = pair(["grid.first", "grid.second"], [maps, sizes.input(), 1]);
        Self { sides, layers: pair(["grid.2", "grid.3"], [maps, maps, WINDOW]), maps }
    }

    /// Maps the [`PaddedWords`] of all first sentences, and then all second ones, to
    /// `[pairs, output size]`.
    pub fn forward(&self, sentences: &Tensor) -> Tensor {
        let [first, second] =
            halves(&as_image(&sentences.unflatten(1, [ARC_TOKENS as i64, -1])), 0);
        let (rows, row_gate) = self.sides[0].sums(&first);
        let (columns, column_gate) = self.sides[1].sums(&second);
        let gate = row_gate.transpose(2, 3).maximum(&column_gate);
        let grid = pooled(&(rows.transpose(2, 3) + columns), &gate);
        self.layers.iter().fold(grid, |grid, layer| layer.forward(&grid)).flatten(1, 3)
    }

    /// The length of a pair's vector.
    pub fn output_size(&self) -> usize {
        length_after(1 + self.layers.len()).pow(2) * self.maps
    }

    /// The weights that training changes.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.sides.iter().chain(&self.layers).flat_map(Convolution::parameters).collect()
    }
}
