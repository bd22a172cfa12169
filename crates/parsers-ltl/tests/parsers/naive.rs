//! The thesis's equations as printed: f64, one cell call for each candidate, autograd throughout.

use std::collections::HashMap;
use std::ops::Range;

use compsem_tensor::{Kind, Parameter, Tensor};

pub(crate) struct Naive {
    /// W, U, V and b, and then the parser's own.
    pub(crate) parameters: Vec<Tensor>,
    temperature: f64,
    straight_through: bool,
}

pub(crate) struct Node {
    pub(crate) h: Tensor,
    pub(crate) c: Tensor,
    /// Where the heaviest candidate splits, and its softmax weight.
    pub(crate) best: Option<(usize, f64)>,
}

impl Clone for Node {
    fn clone(&self) -> Self {
        Self { h: self.h.shallow_clone(), c: self.c.shallow_clone(), best: self.best }
    }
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

    /// For a parser that has no chart.
    pub(crate) fn of(parameters: &[Parameter]) -> Self {
        Self::new(parameters, 1.0, true)
    }

    /// Backpropagates, and gives what `roots_and_gradients` does.
    pub(crate) fn results(&self, roots: &[Tensor], words: &Tensor) -> Vec<Tensor> {
        let roots = Tensor::stack(roots, 0);
        crate::loss(&roots).backward();
        [roots, words.grad()].into_iter().chain(self.parameters.iter().map(Tensor::grad)).collect()
    }

    pub(crate) fn leaf(&self, word: &Tensor) -> Node {
        let zero = self.parameters[1].select(1, 0).zeros_like();
        let nothing = Node { h: zero.shallow_clone(), c: zero, best: None };
        self.cell(&word.matmul(&self.parameters[0]), &nothing, &nothing)
    }

    pub(crate) fn join(&self, left: &Node, right: &Node) -> Node {
        self.cell(&self.parameters[3].zeros_like(), left, right)
    }

    /// Eq. 6.2, given its first term.
    pub(crate) fn cell(&self, input: &Tensor, left: &Node, right: &Node) -> Node {
        let [_, u, v, b, ..] = &self.parameters[..] else { panic!("the cell has four parameters") };
        let gates = (input + left.h.matmul(u) + right.h.matmul(v) + b).chunk(5, 0);
        let c = &left.c * gates[1].sigmoid()
            + &right.c * gates[2].sigmoid()
            + gates[3].tanh() * gates[0].sigmoid();
        Node { h: gates[4].sigmoid() * c.tanh(), c, best: None }
    }

    pub(crate) fn chart(&self, words: &Tensor) -> HashMap<Range<usize>, Node> {
        let length = words.size()[0] as usize;
        let query = &self.parameters[4];
        let mut chart = HashMap::new();
        for start in 0..length {
            chart.insert(start..start + 1, self.leaf(&words.get(start as i64)));
        }
        for width in 2..=length {
            for start in 0..=length - width {
                let end = start + width;
                let join = |middle| self.join(&chart[&(start..middle)], &chart[&(middle..end)]);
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
