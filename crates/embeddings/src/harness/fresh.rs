//! The harness's classifiers, on vectors and classes from elsewhere.

use compsem_eval_metrics::Accuracy;
use compsem_tensor::Random;

use super::classifier::{Classifier, Examples};
use crate::dense::Matrix;

/// The accuracy of logistic regression, and of a network with a hidden layer, on three tenths of the
/// examples. Half train them and a fifth is their dev set. `None` if there are fewer than ten.
pub fn fresh_classifiers(mut examples: Vec<(&[f32], usize)>, seed: u64) -> Option<[Accuracy; 2]> {
    let (count, width) = (examples.len(), examples.get(9)?.0.len());
    Random::new(seed).shuffle(&mut examples);
    let split = |[start, end]: [usize; 2]| {
        let (vectors, classes): (Vec<_>, Vec<_>) =
            examples[count * start / 10..count * end / 10].iter().copied().unzip();
        let features = Matrix::from_shape_vec((classes.len(), width), vectors.concat());
        Examples { features: features.expect("the vectors have one length"), classes }
    };
    let score =
        |classifier: Classifier| classifier.score([[0, 5], [5, 7], [7, 10]].map(split), seed)[1];
    Some([Classifier::Logistic, Classifier::HiddenLayer].map(score))
}
