//! Attention over one sentence's nodes, guided by the other sentence (§7.2.1).

use compsem_tensor::{Device, Parameter, Ragged, Random, Tensor};

/// The parameters of f(x, y) = a · tanh(Aᵢ x + Aₛ y).
struct Mechanism {
    node: Parameter,
    other: Parameter,
    score: Parameter,
}

/// The first sentence of a pair and the second have a mechanism each.
pub(crate) struct Attention([Mechanism; 2]);

impl Attention {
    pub(crate) fn new(size: usize, random: &mut Random, device: Device) -> Self {
        Self(["first", "second"].map(|side| {
            let mut draw = |name, shape: &[usize]| {
                Parameter::uniform(format!("attention.{side}.{name}"), shape, size, random, device)
            };
            Mechanism {
                node: draw("node", &[size, size]),
                other: draw("other", &[size, size]),
                score: draw("score", &[size]),
            }
        }))
    }

    /// Takes all first sentences and then all second ones. Returns their new vectors, and for each
    /// side the weights of its nodes, end to end.
    pub(crate) fn attend(&self, roots: &Tensor, nodes: &[Tensor]) -> (Tensor, [Tensor; 2]) {
        let roots = roots.chunk(2, 0);
        let pairs = nodes.len() / 2;
        let [first, second] = [0, 1].map(|side| {
            let Mechanism { node, other, score } = &self.0[side];
            let nodes = &nodes[side * pairs..][..pairs];
            let counts: Vec<usize> = nodes.iter().map(|nodes| nodes.size()[0] as usize).collect();
            let sentences = Ragged::new(&counts, score.device());
            let nodes = Tensor::cat(nodes, 0);
            let guides = sentences.spread(&roots[1 - side].mm(other));
            let energies = guides.addmm(&nodes, node).tanh().mv(score);
            let weights = sentences.unpad(&sentences.pad(&energies).softmax(-1, None));
            (sentences.sum(&(&weights * nodes)), weights)
        });
        (Tensor::cat(&[first.0, second.0], 0), [first.1, second.1])
    }

    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        let all = self.0.iter().flat_map(|Mechanism { node, other, score }| [node, other, score]);
        all.cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sentence_is_weighed_by_its_partners_root_with_its_own_sides_parameters() {
        let mut random = Random::new(1);
        let attention = Attention::new(3, &mut random, Device::Cpu);
        let mut rows =
            |count: usize| Tensor::from_slice(&random.normal(3 * count, 2.0)).view([-1, 3]);
        let (roots, nodes) = (rows(4), [3, 1, 6, 2].map(rows));
        let (found, _) = attention.attend(&roots, &nodes);
        for (sentence, nodes) in (0..).zip(&nodes) {
            let Mechanism { node, other, score } = &attention.0[sentence as usize / 2];
            let energies =
                (nodes.mm(node) + roots.get((sentence + 2) % 4).matmul(other)).tanh().mv(score);
            let expected = energies.softmax(0, None).matmul(nodes);
            assert!(found.get(sentence).allclose(&expected, 1e-5, 1e-6, false));
        }
    }
}
