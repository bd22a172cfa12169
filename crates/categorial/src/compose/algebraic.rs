//! Mitchell and Lapata's (2010) functions that take more than a line, and their parameters.

use ndarray::s;
use serde::Serialize;

use super::Model;
use crate::Lexicon;
use crate::arrays::{Vector, cosine, highest};

/// The settings of the algebraic models. Each model ignores those that are not its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Parameters {
    /// Weighted addition: the functor's share.
    pub weight: f32,
    /// Dilation: the factor λ.
    pub stretch: f32,
    /// Dilation: whether the functor is stretched along its argument, and not the other way.
    pub stretches_functor: bool,
    /// Kintsch: how many of the functor's neighbours are considered, and how many are added.
    pub neighbours: [usize; 2],
}

impl Default for Parameters {
    fn default() -> Self {
        Self { weight: 0.5, stretch: 2.0, stretches_functor: false, neighbours: [20, 1] }
    }
}

impl Parameters {
    /// The settings that tuning tries.
    pub(crate) fn grid(model: Model) -> Vec<Self> {
        let base = Self::default();
        match model {
            Model::WeightedAddition => {
                (0..=20).map(|step| Self { weight: step as f32 / 20.0, ..base }).collect()
            }
            Model::Dilation => {
                let of_stretch = |stretch| {
                    [false, true].map(|stretches_functor| Self {
                        stretch,
                        stretches_functor,
                        ..base
                    })
                };
                [1.0, 1.5, 2.0, 3.0, 5.0, 8.0, 16.0].into_iter().flat_map(of_stretch).collect()
            }
            Model::Kintsch => [10, 20, 50, 100]
                .into_iter()
                .flat_map(|near| [1, 2, 5].map(|added| Self { neighbours: [near, added], ..base }))
                .collect(),
            _ => vec![base],
        }
    }

    /// The settings that `model` uses, for people to read.
    pub fn describe(self, model: Model) -> Option<String> {
        let stretched = if self.stretches_functor { "functor" } else { "argument" };
        let [near, added] = self.neighbours;
        Some(match model {
            Model::WeightedAddition => format!("functor's weight {}", self.weight),
            Model::Dilation => format!("λ = {} on the {stretched}", self.stretch),
            Model::Kintsch => format!("{added} of {near} neighbours"),
            _ => return None,
        })
    }
}

pub(super) fn dilation(functor: &Vector, argument: &Vector, parameters: Parameters) -> Vector {
    let (u, v) =
        if parameters.stretches_functor { (argument, functor) } else { (functor, argument) };
    v * u.dot(u) + u * ((parameters.stretch - 1.0) * u.dot(v))
}

/// Circular convolution: pᵢ = Σⱼ uⱼ vᵢ₋ⱼ, with indices that wrap round.
pub(super) fn convolution(u: &Vector, v: &Vector) -> Vector {
    let twice: Vector = v.iter().chain(v).copied().collect();
    let mut sum = Vector::zeros(v.len());
    for (shift, &factor) in u.iter().enumerate() {
        sum.scaled_add(factor, &twice.slice(s![v.len() - shift..2 * v.len() - shift]));
    }
    sum
}

pub(super) fn kintsch(
    lexicon: &Lexicon,
    functor: &str,
    argument: &Vector,
    [near, added]: [usize; 2],
) -> Vector {
    let vectors = lexicon.vectors.matrix();
    let mut rows = lexicon.row(functor).map_or(Vec::new(), |row| lexicon.neighbours(row, near));
    rows.retain(|&row| vectors.row(row) != argument);
    let cosines: Vector =
        rows.iter().map(|&row| cosine(vectors.row(row), argument.view()) as f32).collect();
    let chosen = highest(cosines.view(), added).into_iter().map(|at| vectors.row(rows[at]));
    chosen.fold(lexicon.vector_or_zeros(functor) + argument, |sum, neighbour| sum + neighbour)
}
