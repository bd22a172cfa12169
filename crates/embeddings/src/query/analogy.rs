//! The methods that answer "a is to a′ as b is to what?".

use std::fmt;

use compsem_tensor::Random;
use compsem_tensor::kernels::{dot_product, normalised};

use super::linear::{Example, Loss, fit};
use super::{Neighbour, Question, Rule, Search, Space, Unit};
use crate::error::{Error, require};
use crate::model::WordVectors;

/// Each source word counts this many times as a negative example.
const SOURCE_REPEATS: f32 = 4.0;

/// A way of solving analogies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The word nearest to a′ − a + b (Mikolov et al. 2013).
    CosAdd,
    /// The word that maximises cos(a′) cos(b) / cos(a) (Levy and Goldberg 2014).
    CosMul,
    /// The word nearest to b plus the mean offset of many pairs (Drozd et al. 2016).
    CosAvg,
    /// The cosine to b, times the probability of being an answer by logistic regression (Drozd
    /// et al. 2016).
    LrCos,
    /// LRCos, after scaling down the dimensions of b that tell sources from answers.
    LrCosF,
}

impl Method {
    /// Whether the method takes one example pair, as opposed to learning from a set.
    pub fn is_pairwise(self) -> bool {
        matches!(self, Self::CosAdd | Self::CosMul)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::CosAdd => "3CosAdd",
            Self::CosMul => "3CosMul",
            Self::CosAvg => "3CosAvg",
            Self::LrCos => "LRCos",
            Self::LrCosF => "LRCosF",
        })
    }
}

/// A source word and its answer.
pub(crate) type UnitPair<'a> = [&'a Unit; 2];

impl Space<'_> {
    /// The `count` best answers for `word`, given `examples` of the relation as (source, answer).
    /// Pairwise methods take exactly one example. `seed` draws LRCos's random words.
    pub fn analogy(
        &self,
        method: Method,
        examples: &[[&str; 2]],
        word: &str,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Neighbour>, Error> {
        require(!examples.is_empty(), "an analogy needs an example pair")?;
        require(
            !method.is_pairwise() || examples.len() == 1,
            &format!("{method} takes exactly one example pair"),
        )?;
        let units = examples.as_flattened().iter().map(|word| self.unit(word));
        let units = units.collect::<Result<Vec<_>, _>>()?;
        let examples: Vec<UnitPair> =
            units.as_chunks().0.iter().map(<[Unit; 2]>::each_ref).collect();
        let word = self.unit(word)?;
        let mut search = Search::default();
        if method.is_pairwise() {
            let words = [examples[0][0], examples[0][1], &word];
            let probes = words.map(|unit| search.probe(&unit.vector));
            search.ask_pairwise(method, words, probes);
        } else {
            search.ask_of_set(self, method, &examples, &word, &mut Random::new(seed));
        }
        Ok(self.named(search.run(self, count).swap_remove(0)))
    }
}

impl Search {
    /// Adds a question about a, a′ and b, each with its probe. None of them may be the answer.
    pub(crate) fn ask_pairwise(&mut self, method: Method, words: [&Unit; 3], probes: [usize; 3]) {
        let [a, other, b] = words.map(|unit| &unit.vector);
        let rule = if method == Method::CosAdd {
            let target: Vec<f32> =
                a.iter().zip(other).zip(b).map(|((a, other), b)| other - a + b).collect();
            Rule::Add(probes, dot_product(&target, &target).sqrt().max(1e-12).recip())
        } else {
            Rule::Multiply(probes)
        };
        self.questions.push(Question { rule, excluded: words.map(|unit| unit.row) });
    }

    /// Adds a question that learns from a set of examples. Only `word` may not be the answer.
    pub(crate) fn ask_of_set(
        &mut self,
        space: &Space,
        method: Method,
        examples: &[UnitPair],
        word: &Unit,
        random: &mut Random,
    ) {
        let mut target = word.vector.clone();
        let labelled = |side: usize, sign, weight| {
            examples.iter().map(move |pair| Example { vector: &pair[side].vector, sign, weight })
        };
        let rule = if method == Method::CosAvg {
            for [source, answer] in examples {
                for (at, target) in target.iter_mut().enumerate() {
                    *target += (answer.vector[at] - source.vector[at]) / examples.len() as f32;
                }
            }
            Rule::Cosine(self.probe(&normalised(&target)))
        } else {
            if method == Method::LrCosF {
                let both = Vec::from_iter(labelled(1, 1.0, 1.0).chain(labelled(0, -1.0, 1.0)));
                let separator = fit(&both, Loss::SquaredHinge);
                let sizes = separator[..target.len()].iter().map(|weight| weight.abs());
                let largest = sizes.clone().fold(f32::MIN_POSITIVE, f32::max);
                for (value, size) in target.iter_mut().zip(sizes) {
                    *value *= 1.0 - size / largest;
                }
            }
            let WordVectors { vocab, values, .. } = space.vectors;
            let draw = |_| normalised(space.vectors.row(values, random.below(vocab.len())));
            let noise: Vec<_> = examples.iter().filter(|_| !vocab.is_empty()).map(draw).collect();
            // Balanced weights: each class has half of the total.
            let half = (2.0 + SOURCE_REPEATS) / 2.0;
            let negative = half / (1.0 + SOURCE_REPEATS);
            let noise = noise.iter().map(|vector| Example { vector, sign: -1.0, weight: negative });
            let all = labelled(1, 1.0, half)
                .chain(labelled(0, -1.0, SOURCE_REPEATS * negative))
                .chain(noise);
            let mut weights = fit(&all.collect::<Vec<_>>(), Loss::Logistic);
            let bias = weights.pop().expect("there is a bias");
            Rule::Gated { class: self.probe(&weights), bias, similar: self.probe(&target) }
        };
        self.questions.push(Question { rule, excluded: [word.row, None, None] });
    }
}
