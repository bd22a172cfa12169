//! Affixed words on a plane, as in Li et al. (2018) and the tutorial's slides.

use compsem_embeddings::WordVectors;
use compsem_tensor::Random;
use compsem_tensor::kernels::{dot_product, normalised};

const WORDS_PER_AFFIX: usize = 30;
const SHORTEST_STEM: usize = 4;
const PERPLEXITY: f64 = 20.0;
const STEPS: usize = 500;
/// Neighbours attract more by this factor during the early steps, which lets clusters form.
const EXAGGERATION: f64 = 4.0;
const EARLY_STEPS: usize = 100;
const RATE: f64 = 50.0;
const MOMENTUM: f64 = 0.8;

/// The commonest words that are another word with an affix, projected by t-SNE.
pub(super) struct AffixMap {
    /// Each word's place in [`AFFIXES`](Self::AFFIXES), and its point.
    pub(super) points: Vec<(usize, [f64; 2])>,
    /// The share of words whose nearest neighbour among them, before projection, has the same affix.
    pub(super) purity: f64,
}

impl AffixMap {
    /// The affixes of the tutorial's figure.
    pub(super) const AFFIXES: [&str; 18] = [
        "in-", "re-", "un-", "-able", "-al", "-er", "-ful", "-ic", "-ion", "-ist", "-ity", "-ize",
        "-less", "-ly", "-ment", "-ness", "-ous", "-y",
    ];

    /// Returns `None` if there are too few such words to draw.
    pub(super) fn new(vectors: &WordVectors, seed: u64) -> Option<Self> {
        let mut affixes = Vec::new();
        let mut units = Vec::new();
        let mut counts = [0; Self::AFFIXES.len()];
        for (word, vector) in vectors.entries() {
            let fits = |affix: &&str| {
                let stem = match affix.strip_prefix('-') {
                    Some(suffix) => word.strip_suffix(suffix),
                    None => word.strip_prefix(affix.trim_end_matches('-')),
                };
                stem.is_some_and(|stem| {
                    stem.len() >= SHORTEST_STEM && vectors.vocab().id(stem).is_some()
                })
            };
            if let Some(affix) =
                Self::AFFIXES.iter().position(fits).filter(|&at| counts[at] < WORDS_PER_AFFIX)
            {
                counts[affix] += 1;
                affixes.push(affix);
                units.push(normalised(vector));
            }
        }
        if (units.len() as f64) < 2.0 * PERPLEXITY {
            return None;
        }
        let distances = |(at, unit): (usize, &Vec<f32>)| {
            let mut row =
                Vec::from_iter(units.iter().map(|other| f64::from(1.0 - dot_product(unit, other))));
            row[at] = f64::INFINITY;
            row
        };
        let distances: Vec<Vec<f64>> = units.iter().enumerate().map(distances).collect();
        let nearest = |row: &[f64]| {
            (0..row.len()).min_by(|&a, &b| row[a].total_cmp(&row[b])).map(|at| affixes[at])
        };
        let alike =
            distances.iter().zip(&affixes).filter(|(row, affix)| nearest(row) == Some(**affix));
        let purity = alike.count() as f64 / affixes.len() as f64;
        Some(Self { points: affixes.into_iter().zip(project(&distances, seed)).collect(), purity })
    }
}

/// Exact t-SNE (van der Maaten and Hinton 2008), from squared distances.
fn project(distances: &[Vec<f64>], seed: u64) -> Vec<[f64; 2]> {
    let count = distances.len();
    let given = Vec::from_iter(distances.iter().map(|row| neighbour_probabilities(row)));
    let joint =
        |a: usize| (0..count).map(|b| (given[a][b] + given[b][a]) / (2 * count) as f64).collect();
    let joint: Vec<Vec<f64>> = (0..count).map(joint).collect();
    let start = Random::new(seed).normal(2 * count, 0.01);
    let mut points =
        Vec::from_iter(start.as_chunks().0.iter().map(|point: &[f32; 2]| point.map(f64::from)));
    let mut velocities = vec![[0.0; 2]; count];
    for step in 0..STEPS {
        let exaggeration = if step < EARLY_STEPS { EXAGGERATION } else { 1.0 };
        let gradients = gradient(&joint, &points, exaggeration);
        let each = points.as_flattened_mut().iter_mut().zip(velocities.as_flattened_mut());
        for ((place, velocity), derivative) in each.zip(gradients.as_flattened()) {
            *velocity = MOMENTUM * *velocity - RATE * derivative;
            *place += *velocity;
        }
    }
    points
}

/// A Gaussian over the other points, whose width is bisected to give the perplexity.
fn neighbour_probabilities(distances: &[f64]) -> Vec<f64> {
    let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
    let mut low = -10.0_f64;
    let mut high = 20.0;
    let mut probabilities = Vec::new();
    for _ in 0..30 {
        let middle = (low + high) / 2.0;
        probabilities =
            distances.iter().map(|distance| ((least - distance) * middle.exp()).exp()).collect();
        let total: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
        let positive = probabilities.iter().filter(|&&probability| probability > 0.0);
        let entropy: f64 = positive.map(|probability| -probability * probability.ln()).sum();
        *(if entropy > PERPLEXITY.ln() { &mut low } else { &mut high }) = middle;
    }
    probabilities
}

/// The gradient of KL(P ‖ Q): 4 Σⱼ (pᵢⱼ − qᵢⱼ)(yᵢ − yⱼ) / (1 + ‖yᵢ − yⱼ‖²).
fn gradient(joint: &[Vec<f64>], points: &[[f64; 2]], exaggeration: f64) -> Vec<[f64; 2]> {
    let closeness =
        |a: &[f64; 2], b: &[f64; 2]| (1.0 + (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).recip();
    let pairs = points.iter().flat_map(|a| points.iter().map(move |b| closeness(a, b)));
    let total = pairs.sum::<f64>() - points.len() as f64;
    let derivative = |(a, probabilities): (&[f64; 2], &Vec<f64>)| {
        points.iter().zip(probabilities).fold([0.0; 2], |sum, (b, probability)| {
            let force =
                4.0 * (exaggeration * probability - closeness(a, b) / total) * closeness(a, b);
            [0, 1].map(|axis| sum[axis] + force * (a[axis] - b[axis]))
        })
    };
    points.iter().zip(joint).map(derivative).collect()
}

#[cfg(test)]
mod tests {
    use compsem_tensor::Tensor;
    use ndarray::Array2;

    use super::*;

    #[test]
    fn the_gradient_is_autograds() {
        let joint = [vec![0.0, 0.3, 0.05], vec![0.3, 0.0, 0.15], vec![0.05, 0.15, 0.0]];
        let points = [[0.0, 1.0], [2.0, -1.0], [0.5, 0.3]];
        let leaf =
            Tensor::from_slice(points.as_flattened()).view([3, 2]).detach().set_requires_grad(true);
        let squares =
            (leaf.unsqueeze(0) - leaf.unsqueeze(1)).square().sum_dim_intlist(2, false, None);
        let closeness = (squares + 1.0).reciprocal().flatten(0, 1);
        let probabilities = &closeness / (closeness.sum(None) - 3.0);
        (-Tensor::from_slice(&joint.concat()).dot(&probabilities.log())).backward();
        let ours = Tensor::from_slice(gradient(&joint, &points, 1.0).as_flattened());
        assert!(ours.allclose(&leaf.grad().flatten(0, 1), 0.0, 1e-9, false));
    }

    #[test]
    fn words_that_cluster_by_affix_do_so_on_the_plane() {
        let forms = |at| [format!("stem{at}"), format!("unstem{at}"), format!("stem{at}ness")];
        let noise = Random::new(1).normal(75 * 3, 0.1);
        let matrix = Array2::from_shape_fn((75, 3), |(row, at)| {
            f32::from(row % 3 == at) + noise[3 * row + at]
        });
        let vectors = WordVectors::from_matrix((0..25).flat_map(forms).collect(), matrix.view());
        let AffixMap { points, purity } = AffixMap::new(&vectors.unwrap(), 1).unwrap();
        assert_eq!((points.len(), purity), (50, 1.0));
        for (affix, a) in &points {
            let away = |other: &&(usize, [f64; 2])| {
                (1e6 * (a[0] - other.1[0]).hypot(a[1] - other.1[1])) as u64
            };
            assert_eq!(
                points.iter().filter(|other| other.1 != *a).min_by_key(away).unwrap().0,
                *affix
            );
        }
    }
}
