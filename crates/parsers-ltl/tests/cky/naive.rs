//! The thesis's equations as printed: f64, one cell call for each candidate, autograd throughout.

use std::collections::HashMap;
use std::ops::Range;

use compsem_tensor::{Kind, Parameter, Tensor};

pub(crate) struct Naive {
    /// W, U, V, b and q.
    pub(crate) parameters: Vec<Tensor>,
    temperature: f64,
    straight_through: bool,
}

pub(crate) struct Node {
    pub(crate) h: Tensor,
    c: Tensor,
    /// Where the heaviest candidate splits, and its softmax weight.
    pub(crate) best: Option<(usize, f64)>,
}

pub(crate) fn double(tensor: &Tensor) -> Tensor {
    tensor.detach().to_kind(Kind::Double).set_requires_grad(true)
}

impl Naive {
    pub(crate) fn new(parameters: &[Parameter], temperature: f64, straight_through: bool) -> Self {
        Self {
            parameters: parameters.iter().map(|parameter| double(parameter)).collect(),
            temperature,
            straight_through,
        }
    }

    /// Eq. 6.2.
    fn cell(&self, word: &Tensor, left: &Node, right: &Node) -> Node {
        let [w, u, v, b, _] = &self.parameters[..] else { panic!("five parameters") };
        let gates = (word.matmul(w) + left.h.matmul(u) + right.h.matmul(v) + b).chunk(5, 0);
        let c = &left.c * gates[1].sigmoid()
            + &right.c * gates[2].sigmoid()
            + gates[3].tanh() * gates[0].sigmoid();
        Node { h: gates[4].sigmoid() * c.tanh(), c, best: None }
    }

    pub(crate) fn chart(&self, words: &Tensor) -> HashMap<Range<usize>, Node> {
        let (length, query) = (words.size()[0] as usize, &self.parameters[4]);
        let nothing = Node { h: query.zeros_like(), c: query.zeros_like(), best: None };
        let no_word = words.get(0).zeros_like();
        let mut chart = HashMap::new();
        for start in 0..length {
            chart.insert(start..start + 1, self.cell(&words.get(start as i64), &nothing, &nothing));
        }
        for width in 2..=length {
            for start in 0..=length - width {
                let end = start + width;
                let join =
                    |middle| self.cell(&no_word, &chart[&(start..middle)], &chart[&(middle..end)]);
                let (h, c): (Vec<_>, Vec<_>) =
                    (start + 1..end).map(join).map(|node| (node.h, node.c)).unzip();
                // Eq. 7.1 and 7.2.
                let energies: Vec<_> =
                    h.iter().map(|h| h.dot(query) / (h.norm() * query.norm())).collect();
                let mut weights =
                    (Tensor::stack(&energies, 0) / self.temperature).softmax(0, Kind::Double);
                let best = weights.argmax(0, false);
                let choice =
                    (start + 1 + best.int64_value(&[]) as usize, weights.max().double_value(&[]));
                if self.straight_through {
                    weights = best.one_hot(width as i64 - 1) + (&weights - weights.detach());
                }
                let [h, c] = [h, c].map(|values| weights.matmul(&Tensor::stack(&values, 0)));
                chart.insert(start..end, Node { h, c, best: Some(choice) });
            }
        }
        chart
    }
}
