//! The gated recursive cell (Ray Chowdhury and Caragea 2023).

use compsem_tensor::{Device, LayerNorm, Linear, Parameter, Random, Tensor, quick_gelu};

use super::{Cell, Side, State};
use crate::Sizes;
use crate::forest::{Family, FusedCell, Gates, Layer, Spare};

/// The inner layer is this many times as wide as a node.
const EXPANSION: usize = 4;

/// A two-layer network reads both children, and gives three gates and a candidate u. The parent
/// is LayerNorm(σ(g₁)·left + σ(g₂)·right + σ(g₃)·u). A node's memory is its output.
#[derive(Debug)]
pub(super) struct Gated {
    sizes: Sizes,
    word: Linear,
    word_norm: LayerNorm,
    left: Linear,
    right: Parameter,
    gates: Linear,
    norm: LayerNorm,
    spare: Spare,
}

impl Gated {
    pub(super) fn new(sizes: Sizes, random: &mut Random, device: Device) -> Self {
        let hidden = sizes.hidden();
        let inner = EXPANSION * hidden;
        let right_shape = [inner, hidden];
        Self {
            sizes,
            word: Linear::new("cell.word", sizes.input(), hidden, random, device),
            word_norm: LayerNorm::new("cell.word_norm", hidden, device),
            left: Linear::new("cell.left", hidden, inner, random, device),
            right: Parameter::uniform("cell.right.weight", &right_shape, hidden, random, device),
            gates: Linear::new("cell.gates", inner, 4 * hidden, random, device),
            norm: LayerNorm::new("cell.norm", hidden, device),
            spare: Spare::default(),
        }
    }
}

fn state(output: Tensor) -> State {
    State { memory: output.shallow_clone(), output }
}

impl Cell for Gated {
    fn input_size(&self) -> usize {
        self.sizes.input()
    }

    fn hidden_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn parameters(&self) -> Vec<Parameter> {
        let layers = [&self.word, &self.left, &self.gates].map(Linear::parameters);
        let norms = [&self.word_norm, &self.norm].map(LayerNorm::parameters);
        [layers.concat(), norms.concat(), vec![self.right.clone()]].concat()
    }

    fn leaves(&self, inputs: &Tensor) -> State {
        state(self.word_norm.forward(&self.word.forward(inputs)))
    }

    fn project(&self, side: Side, output: &Tensor) -> Tensor {
        match side {
            Side::Left => self.left.forward(output),
            Side::Right => output.linear::<Tensor>(&self.right, None),
        }
    }

    fn join(&self, inner: &Tensor, left: &Tensor, right: &Tensor) -> State {
        let hidden = self.sizes.hidden() as i64;
        let parts =
            self.gates.forward(&quick_gelu(inner)).split_with_sizes([3 * hidden, hidden], 1);
        let gates = parts[0].sigmoid().chunk(3, 1);
        let sum = (left * &gates[0]).addcmul(right, &gates[1]).addcmul(&parts[1], &gates[2]);
        state(self.norm.forward(&sum))
    }

    fn fused(&self) -> Option<FusedCell<'_>> {
        let matrix = self.right.clone();
        let layers = vec![
            Layer::of_linear(&self.word, Gates::PLAIN),
            Layer::of_linear(&self.left, Gates::PLAIN),
            Layer { matrix, has_output_rows: true, bias: None, gates: Gates::PLAIN },
            Layer::of_linear(&self.gates, Gates::GATED),
        ];
        Some(FusedCell {
            family: Family::Gated,
            hidden_size: self.sizes.hidden(),
            layers,
            norms: [&self.word_norm, &self.norm].map(LayerNorm::parameters).concat(),
            spare: &self.spare,
        })
    }
}
