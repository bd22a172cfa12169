//! Logistic regression, and the probes' network of one hidden layer, trained as SentEval trains them.

use compsem_eval_metrics::Accuracy;
use compsem_tensor::Random;
use ndarray::{ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::dense::{Adam, Matrix, add_layer_gradient, affine, input_gradient, layer, zeros_like};

const BATCH: usize = 64;
const RATE: f32 = 0.003;
const MAX_EPOCHS: usize = 30;
/// The number of epochs without a gain on dev before training stops.
const PATIENCE: usize = 3;
const HIDDEN_SIZE: usize = 64;
/// L2 penalties. Dev chooses among them for logistic regression, and the network takes the first.
const PENALTIES: [f32; 4] = [1e-4, 1e-3, 1e-2, 1e-1];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Classifier {
    Logistic,
    HiddenLayer,
}

pub(super) struct Examples {
    /// `[examples, features]`.
    pub(super) features: Matrix,
    pub(super) classes: Vec<usize>,
}

impl Classifier {
    /// The accuracy on dev and on test, of the penalty and the epoch that do best on dev.
    pub(super) fn score(self, mut splits: [Examples; 3], seed: u64) -> [Accuracy; 2] {
        standardise(&mut splits);
        let [train, dev, test] = &splits;
        let penalties = if self == Self::Logistic { &PENALTIES[..] } else { &PENALTIES[..1] };
        let fits: Vec<_> =
            penalties.par_iter().map(|&penalty| self.fit(train, dev, penalty, seed)).collect();
        let (on_dev, layers) =
            fits.into_iter().max_by_key(|fit| fit.0.correct()).expect("there is a penalty");
        [on_dev, accuracy(&layers, test)]
    }

    fn fit(
        self,
        train: &Examples,
        dev: &Examples,
        penalty: f32,
        seed: u64,
    ) -> (Accuracy, Vec<Matrix>) {
        let inputs = train.features.ncols();
        let mut random = Random::new(seed);
        let classes = train.classes.iter().max().map_or(1, |last| last + 1);
        let mut layers = match self {
            Self::Logistic => vec![Matrix::zeros((inputs + 1, classes))],
            Self::HiddenLayer => vec![
                layer(inputs, HIDDEN_SIZE, &mut random),
                layer(HIDDEN_SIZE, classes, &mut random),
            ],
        };
        let mut adam = Adam::new(&layers);
        let mut order = Vec::from_iter(0..train.classes.len());
        let mut best = None::<(Accuracy, Vec<Matrix>)>;
        let mut best_epoch = 0;
        for epoch in 0..MAX_EPOCHS {
            random.shuffle(&mut order);
            for batch in order.chunks(BATCH) {
                let features = train.features.select(Axis(0), batch);
                let classes: Vec<usize> = batch.iter().map(|&row| train.classes[row]).collect();
                let gradients = gradients(&layers, features.view(), &classes, penalty);
                adam.step(&mut layers, &gradients, RATE / (1.0 + epoch as f32).sqrt());
            }
            let on_dev = accuracy(&layers, dev);
            if best.as_ref().is_none_or(|best| on_dev.correct() > best.0.correct()) {
                best = Some((on_dev, layers.clone()));
                best_epoch = epoch;
            } else if epoch >= best_epoch + PATIENCE {
                break;
            }
        }
        best.expect("there was an epoch")
    }
}

/// Gives each feature mean 0 and deviation 1 on train, so that an encoder's scale does not matter.
fn standardise(splits: &mut [Examples; 3]) {
    let mean = splits[0].features.mean_axis(Axis(0)).expect("there are examples");
    let deviation = splits[0].features.std_axis(Axis(0), 0.0);
    let scale =
        deviation.mapv(|deviation| if deviation.is_normal() { deviation.recip() } else { 0.0 });
    for Examples { features, .. } in splits {
        *features -= &mean;
        *features *= &scale;
    }
}

/// The hidden layer's outputs, if there is one, and the classes' scores.
fn forward(layers: &[Matrix], features: ArrayView2<f32>) -> (Option<Matrix>, Matrix) {
    let first = affine(features, layers[0].view());
    let Some(last) = layers.get(1) else { return (None, first) };
    let hidden = first.mapv_into(|value| value.max(0.0));
    let scores = affine(hidden.view(), last.view());
    (Some(hidden), scores)
}

/// The gradients of the mean cross-entropy plus `penalty` / 2 times the squares of the weights.
fn gradients(
    layers: &[Matrix],
    features: ArrayView2<f32>,
    classes: &[usize],
    penalty: f32,
) -> Vec<Matrix> {
    let (hidden, mut errors) = forward(layers, features);
    for (mut row, &class) in errors.rows_mut().into_iter().zip(classes) {
        let highest = row.fold(f32::MIN, |a, &b| a.max(b));
        // The floor keeps subnormal numbers, which are slow, out of the products.
        row.mapv_inplace(|score| (score - highest).max(-30.0).exp());
        row /= row.sum();
        row[class] -= 1.0;
    }
    errors /= classes.len() as f32;
    let mut gradients = zeros_like(layers);
    if let Some(hidden) = hidden {
        add_layer_gradient(hidden.view(), &errors, &mut gradients[1]);
        errors = input_gradient(&errors, layers[1].view());
        errors.zip_mut_with(&hidden, |error, &value| *error *= f32::from(value > 0.0));
    }
    add_layer_gradient(features, &errors, &mut gradients[0]);
    for (gradient, layer) in gradients.iter_mut().zip(layers) {
        gradient.slice_mut(s![..-1, ..]).scaled_add(penalty, &layer.slice(s![..-1, ..]));
    }
    gradients
}

fn accuracy(layers: &[Matrix], examples: &Examples) -> Accuracy {
    let (_, scores) = forward(layers, examples.features.view());
    let best = scores.rows().into_iter().map(|row| {
        (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).expect("there is a class")
    });
    Accuracy::of(best.zip(examples.classes.iter().copied())).expect("there are examples")
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Tensor;

    use super::*;
    use crate::dense::autograd;

    #[test]
    fn gradients_are_autograds() {
        let mut random = Random::new(1);
        let features = layer(3, 5, &mut random);
        for sizes in [&[5, 3][..], &[5, 7, 3]] {
            let layers: Vec<_> =
                sizes.windows(2).map(|size| layer(size[0], size[1], &mut random) + 0.1).collect();
            let leaves: Vec<_> = layers.iter().map(autograd::leaf).collect();
            let first = autograd::affine(&autograd::leaf(&features), &leaves[0]);
            let scores =
                leaves[1..].iter().fold(first, |x, last| autograd::affine(&x.relu(), last));
            let loss = scores.cross_entropy_for_logits(&Tensor::from_slice(&[2_i64, 0, 1, 2]));
            let squares = |leaf: &Tensor| leaf.slice(0, 0, -1, 1).square().sum(None);
            leaves.iter().fold(loss, |loss, leaf| loss + squares(leaf) * 0.05).backward();
            let ours = gradients(&layers, features.view(), &[2, 0, 1, 2], 0.1);
            autograd::assert_gradients(&leaves, &ours);
        }
    }

    #[test]
    fn only_the_hidden_layer_learns_exclusive_or() {
        let split = |seed| {
            let values = Random::new(seed).uniform(2000, 1e-3);
            let classes = values.chunks(2).map(|x| usize::from(x[0] * x[1] > 0.0)).collect();
            Examples { features: Matrix::from_shape_vec((1000, 2), values).unwrap(), classes }
        };
        let score = |classifier: Classifier| classifier.score([1, 2, 3].map(split), 1)[1].value();
        assert!(score(Classifier::Logistic) < 0.7 && score(Classifier::HiddenLayer) > 0.9);
    }
}
