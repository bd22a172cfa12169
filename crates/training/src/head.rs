//! From sentence vectors to label scores.

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};

/// Eq. 7.3 for a pair. A lone sentence goes into the same two layers as it is.
pub(crate) struct Head {
    hidden: Linear,
    output: Linear,
    takes_pairs: bool,
}

impl Head {
    /// `sizes` are those of a sentence vector, the hidden layer and the set of labels.
    pub(crate) fn new(
        takes_pairs: bool,
        sizes: [usize; 3],
        random: &mut Random,
        device: Device,
    ) -> Self {
        let [sentence, hidden, labels] = sizes;
        let features = if takes_pairs { 4 * sentence } else { sentence };
        Self {
            hidden: Linear::new("head.hidden", features, hidden, random, device),
            output: Linear::new("head.output", hidden, labels, random, device),
            takes_pairs,
        }
    }

    /// Maps all first sentences and then all second ones to logits `[examples, labels]`.
    pub(crate) fn logits(&self, sentences: &Tensor) -> Tensor {
        let features = if self.takes_pairs {
            let [first, second]: [Tensor; 2] =
                sentences.chunk(2, 0).try_into().expect("sentences come in pairs");
            Tensor::cat(&[(&first - &second).square(), &first * &second, first, second], 1)
        } else {
            sentences.shallow_clone()
        };
        self.output.forward(&self.hidden.forward(&features).relu())
    }

    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        [self.hidden.parameters(), self.output.parameters()].concat()
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn a_pair_becomes_squared_difference_product_and_both_vectors() {
        let head = Head::new(true, [1, 4, 4], &mut Random::new(1), Device::Cpu);
        for weight in head.parameters().iter().filter(|parameter| parameter.dim() == 2) {
            weight.detach().copy_(&Tensor::eye(4, (weight.kind(), Device::Cpu)));
        }
        let logits = head.logits(&Tensor::from_slice(&[5_f32, 1.0, 2.0, -3.0]).view([4, 1]));
        assert_eq!(to_vec(&logits), [9.0, 10.0, 5.0, 2.0, 16.0, 0.0, 1.0, 0.0]);
    }
}
