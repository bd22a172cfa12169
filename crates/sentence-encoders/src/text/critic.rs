//! ADNet's discriminator and motivator: Wasserstein critics (Arjovsky et al. 2017).

use compsem_tensor::{Device, Parameter, Random, Tensor, tch};

use crate::layers::column;

const HIDDEN: usize = 64;
/// Every weight is clipped to this size, which bounds the critic's gradient.
const CLIP: f64 = 0.1;
/// The critic's steps for each of the encoder's, and how far each moves a weight.
const STEPS: usize = 3;
const RATE: f64 = 0.02;
const VARIANCE_FLOOR: f64 = 1e-6;

/// Gives each unit a mean of zero and a variance of one over the batch. A critic's gradient is
/// bounded, so the encoder would otherwise hide the form from it by shrinking, which fools no fresh
/// classifier.
fn standardised(vectors: &Tensor) -> Tensor {
    let centred = vectors - vectors.mean_dim(0, true, None);
    &centred / (centred.square().mean_dim(0, true, None) + VARIANCE_FLOOR).sqrt()
}

/// Two layers with an ELU between them, and a score for each form.
#[derive(Debug)]
pub(super) struct Critic([Parameter; 3]);

impl Critic {
    pub(super) fn new(
        name: &str,
        inputs: usize,
        forms: usize,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let parts: [(_, &[usize]); 3] =
            [("hidden", &[HIDDEN, inputs]), ("bias", &[HIDDEN]), ("output", &[forms, HIDDEN])];
        Self(parts.map(|(part, shape)| {
            let values = random.uniform(shape.iter().product(), CLIP as f32);
            Parameter::new(format!("{name}.{part}"), &values, shape, device)
        }))
    }

    pub(super) fn parameters(&self) -> Vec<Parameter> {
        self.0.to_vec()
    }

    /// Trains on this batch, and then returns each form's mean score on its own sentences minus that
    /// on the others, averaged over the forms. Its gradient reaches only `vectors`.
    ///
    /// Steps follow the gradient's sign, which is RMSProp with no memory, so a checkpoint needs only
    /// the weights.
    pub(super) fn separation(&self, vectors: &Tensor, forms: &[usize]) -> Tensor {
        let vectors = &standardised(vectors);
        let count = self.0[2].size()[0] as usize;
        let sizes: Vec<usize> =
            (0..count).map(|form| forms.iter().filter(|&&own| own == form).count()).collect();
        let share = |own: usize, form: usize| match sizes[form] {
            size if size == 0 || size == forms.len() => 0.0,
            size if own == form => 1.0 / size as f32,
            size => -1.0 / (forms.len() - size) as f32,
        };
        let shares = forms.iter().flat_map(|&own| (0..count).map(move |form| share(own, form)));
        let shares = column(shares, vectors.device()).view([-1, count as i64]) / count as f64;
        let gap = |vectors: &Tensor, [hidden, bias, output]: [&Tensor; 3]| {
            (vectors.linear(hidden, Some(bias)).elu().mm(&output.tr()) * &shares).sum(None)
        };

        let weights = self.0.each_ref().map(|weight| &**weight);
        for _ in 0..STEPS {
            let gradients =
                Tensor::run_backward(&[gap(&vectors.detach(), weights)], &weights, false, false);
            let _guard = tch::no_grad_guard();
            for (weight, gradient) in weights.iter().zip(gradients) {
                weight.detach().copy_(&(*weight + gradient.sign() * RATE).clamp(-CLIP, CLIP));
            }
        }
        gap(vectors, weights.map(Tensor::detach).each_ref())
    }
}
