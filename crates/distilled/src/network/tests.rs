//! The pass and its gradient against the equations, written out node by node under autograd.

use std::ops::Range;

use compsem_tensor::kernels::Rows;
use compsem_tensor::{Kind, Tensor, quick_gelu, to_vec};

use super::*;

const PIECES: usize = 7;
const SENTENCES: [&[u32]; 4] = [&[1, 4, 2, 4, 0, 6], &[3], &[5, 1], &[2, 2, 6, 3, 1]];
const REGRETS: [f32; 4] = [0.7, 0.1, -0.4, -1.2];

fn leaf(values: &[f32], width: usize) -> Tensor {
    Tensor::from_slice(values).view([-1, width as i64]).detach().set_requires_grad(true)
}

struct Oracle<'a> {
    shape: Shape,
    rows: Tensor,
    log_weights: Tensor,
    layers: Vec<Tensor>,
    pass: &'a Pass,
}

struct Node {
    meaning: Tensor,
    state: Tensor,
    log_probability: Tensor,
}

impl Oracle<'_> {
    fn affine(&self, role: Role, input: &Tensor) -> Tensor {
        let layer = &self.layers[role as usize];
        input.matmul(&layer.slice(0, 0, -1, 1)) + layer.get(-1)
    }

    fn row(&self, token: usize) -> Tensor {
        self.rows.get(self.pass.tokens[token].into())
    }

    fn state(&self, token: usize, sentence: &Range<usize>) -> Tensor {
        let terms = (0..3).filter_map(|place| {
            let neighbour = (token + place).checked_sub(1).filter(|at| sentence.contains(at))?;
            Some(self.affine(Role::Window, &self.row(neighbour)).view([3, -1]).get(place as i64))
        });
        quick_gelu(&terms.reduce(|sum, term| sum + term).unwrap())
    }

    fn signal(&self, token: usize, sentence: &Range<usize>, column: usize) -> Tensor {
        self.affine(Role::Signals, &self.state(token, sentence)).get(column as i64)
    }

    /// The product of `input` with the readout's rows from `first` on.
    fn read_out(&self, input: &Tensor, first: usize) -> Tensor {
        input.matmul(&self.layers[Role::Readout as usize].narrow(0, first as i64, input.size()[0]))
    }

    fn leaf(&self, token: usize, sentence: &Range<usize>) -> Tensor {
        let weighted = self.row(token) * self.log_weights.get(self.pass.tokens[token].into()).exp();
        match self.shape.compose {
            Compose::Sum => weighted,
            _ => {
                let gain = self.signal(token, sentence, GATE) + 1.0;
                weighted * gain + self.read_out(&self.state(token, sentence), 0)
            }
        }
    }

    fn node(&self, span: Range<usize>, sentence: &Range<usize>) -> Node {
        let Some(branch) = self.pass.branches.list.iter().find(|branch| branch.span == span) else {
            let state = self.state(span.start, sentence);
            let meaning = self.leaf(span.start, sentence);
            return Node { meaning, state, log_probability: Tensor::from(0_f32) };
        };
        let split = branch.gaps().start + branch.choice();
        let left = self.node(span.start..split, sentence);
        let right = self.node(split..span.end, sentence);
        let hidden =
            quick_gelu(&self.affine(Role::Join, &Tensor::cat(&[&left.state, &right.state], 0)));
        let update = self.affine(Role::Update, &hidden);
        let width = self.shape.state as i64;
        let gate = |side| update.get(width + side).sigmoid() * 2.0;
        let height = |token: usize| {
            self.signal(token - 1, sentence, HEIGHTS[0]) + self.signal(token, sentence, HEIGHTS[1])
        };
        let choices =
            Tensor::stack(&Vec::from_iter(branch.gaps().map(height)), 0).log_softmax(0, None);
        Node {
            meaning: left.meaning * gate(0)
                + right.meaning * gate(1)
                + self.read_out(&hidden, self.shape.state),
            state: ((left.state + right.state) / 2_f64.sqrt() + update.narrow(0, 0, width)).tanh(),
            log_probability: left.log_probability
                + right.log_probability
                + choices.get(branch.choice() as i64),
        }
    }

    /// A sentence's vector, and the log-probability of its tree.
    fn sentence(&self, tokens: &Range<usize>) -> (Tensor, Tensor) {
        let flat =
            || tokens.clone().map(|token| self.leaf(token, tokens)).reduce(|sum, leaf| sum + leaf);
        let bias = || self.layers[Role::Readout as usize].get(-1);
        match self.shape.compose {
            Compose::Sum => (flat().unwrap(), Tensor::from(0_f32)),
            Compose::Window => (flat().unwrap() + bias(), Tensor::from(0_f32)),
            Compose::Tree => {
                let root = self.node(tokens.clone(), tokens);
                (root.meaning + bias(), root.log_probability)
            }
        }
    }
}

#[track_caller]
fn assert_close(found: &[f32], expected: &Tensor) {
    let expected = to_vec(expected);
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 2e-4 * (1.0 + expected.abs()), "{found} for {expected}");
    }
}

#[test]
fn vectors_and_gradients_agree_with_autograd() {
    for compose in [Compose::Sum, Compose::Window, Compose::Tree] {
        let mut random = Random::new(1);
        let shape = Shape { compose, size: 16, state: 32, hidden: 48 };
        let layer = |(_, [inputs, outputs]): (Role, [usize; 2])| {
            Layer::new(random.normal((inputs + 1) * outputs, 0.15), outputs)
        };
        let network = Network { shape, layers: shape.layers().into_iter().map(layer).collect() };
        let rows = random.normal(PIECES * shape.size, 1.0);
        let log_weights = random.normal(PIECES, 0.5);
        let weights = Vec::from_iter(log_weights.iter().map(|value| value.exp()));
        let student = Student { rows: &rows, weights: &weights, network: &network };
        let mut pass = Pass::default();
        // What an earlier batch leaves behind must not count.
        pass.read(student, SENTENCES.into_iter().rev().skip(1));
        pass.read(student, SENTENCES.into_iter());
        pass.compose(student, Some(&mut random));
        let mut upstream = Rows::default();
        upstream.reshape(SENTENCES.len(), shape.size);
        upstream.span_mut(0..4).copy_from_slice(&random.normal(4 * shape.size, 1.0));
        let mut gradient = Gradient::default();
        gradient.compute(student, &pass, &upstream, &REGRETS);

        let oracle = Oracle {
            shape,
            rows: leaf(&rows, shape.size),
            log_weights: leaf(&log_weights, 1),
            layers: network.layers.iter().map(|layer| leaf(&layer.values, layer.outputs)).collect(),
            pass: &pass,
        };
        let mut loss = Tensor::from(0_f32);
        for (at, tokens) in pass.sentences.iter().enumerate() {
            let (vector, log_probability) = oracle.sentence(tokens);
            assert_close(pass.vectors.row(at), &vector);
            loss += (vector * Tensor::from_slice(upstream.row(at))).sum(Kind::Float);
            loss += log_probability * f64::from(REGRETS[at]);
        }
        loss.backward();
        for piece in 0..PIECES {
            let slot = pass.slot(piece).unwrap();
            assert_close(gradient.rows.row(slot), &oracle.rows.grad().get(piece as i64));
            assert_close(
                &[gradient.log_weights[slot]],
                &oracle.log_weights.grad().get(piece as i64),
            );
        }
        assert_eq!(gradient.layers.len(), oracle.layers.len());
        for (found, layer) in gradient.layers.iter().zip(&oracle.layers) {
            assert_close(found, &layer.grad());
        }
    }
}

#[test]
fn every_composition_starts_as_the_sum() {
    let mut random = Random::new(2);
    let rows = random.normal(PIECES * 16, 1.0);
    let vectors = [Compose::Sum, Compose::Window, Compose::Tree].map(|compose| {
        let network =
            Network::start(Shape { compose, size: 16, state: 16, hidden: 16 }, &mut random);
        let student = Student { rows: &rows, weights: &[0.5; PIECES], network: &network };
        let mut pass = Pass::default();
        pass.read(student, SENTENCES.into_iter());
        pass.compose(student, None);
        pass.vectors.all().to_vec()
    });
    assert!(vectors[0] == vectors[1] && vectors[0] == vectors[2]);
}
