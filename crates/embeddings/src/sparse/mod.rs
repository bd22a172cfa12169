//! Dimensions that people can read: non-negative sparse embedding, with and without phrases.

mod coding;
mod explain;

use coding::Problem;
use compsem_tensor::Random;
pub use explain::Dimension;
use foldhash::HashMap;
use ndarray::Axis;
use serde::Serialize;

use crate::dense::{Matrix, flat, flat_mut};
use crate::finite::is_finite;
use crate::query::normalised;
use crate::word_vectors::Floats;
use crate::{Error, WordVectors, require};

/// The codes are held densely.
const MOST_WEIGHTS: usize = 500_000_000;

/// NNSE (Murphy, Talukdar and Mitchell 2012) writes vectors X as A · D, where A is sparse and not
/// negative. CNNSE (Fyshe et al. 2015) also keeps a phrase's code near the mean of its words'.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SparseConfig {
    /// The length of a code.
    pub dimensions: usize,
    /// The weight of the codes' L1 norm. A larger one gives more zeros.
    pub penalty: f64,
    /// How often the codes and then the dictionary are improved.
    pub iterations: usize,
    /// How many of the file's first words get codes.
    pub words: usize,
    /// How many of the file's two-word phrases get codes. With none, this is NNSE.
    pub phrases: usize,
    /// The weight of the distance from a phrase's code to the mean of its words'.
    pub phrase_weight: f64,
    /// Chooses the dictionary's first rows.
    pub seed: u64,
}

impl Default for SparseConfig {
    fn default() -> Self {
        Self {
            dimensions: 500,
            penalty: 0.1,
            iterations: 10,
            words: 30_000,
            phrases: 0,
            phrase_weight: 0.5,
            seed: 1,
        }
    }
}

impl SparseConfig {
    /// Whether every setting is in range.
    pub fn check(&self) -> Result<(), Error> {
        require((1..=4096).contains(&self.dimensions), "the dimensions must be from 1 to 4096")?;
        require(self.penalty > 0.0 && self.penalty < 1.0, "the penalty must be between 0 and 1")?;
        require(
            (1..=10_000).contains(&self.iterations),
            "the iterations must be from 1 to 10,000",
        )?;
        require(
            (0.0..=1000.0).contains(&self.phrase_weight),
            "the phrases' weight must be from 0 to 1000",
        )
    }

    /// The words and then the phrases that [`factorise`](Self::factorise) gives codes to.
    pub fn coded_words<'a>(&self, vectors: &'a WordVectors) -> Result<Vec<&'a str>, Error> {
        let (rows, _) = self.choose(vectors)?;
        Ok(rows.into_iter().map(|row| vectors.vocab.word_at(row)).collect())
    }

    /// The rows that get codes and, for each phrase among them, the places of its two words.
    fn choose(&self, vectors: &WordVectors) -> Result<(Vec<usize>, Vec<[usize; 2]>), Error> {
        self.check()?;
        let name = |row: usize| vectors.vocab.word_at(row);
        let mut rows = Vec::from_iter(
            (0..vectors.vocab.len()).filter(|&row| !name(row).contains(' ')).take(self.words),
        );
        require(rows.len() > 1, "at least two words must get codes")?;
        // The commonest hundredth are function words, and `of the` is no phrase.
        let places: HashMap<&str, usize> =
            rows.iter().map(|&row| name(row)).zip(0..).skip(rows.len() / 100).collect();
        let phrase = |row: usize| {
            let (first, second) = name(row).split_once(' ').filter(|words| words.0 != words.1)?;
            Some((row, [*places.get(first)?, *places.get(second)?]))
        };
        let (phrase_rows, phrases): (Vec<_>, Vec<_>) =
            (0..vectors.vocab.len()).filter_map(phrase).take(self.phrases).unzip();
        let problem = "these vectors have no phrases: add some with `compsem vectors induce`";
        require(self.phrases == 0 || !phrases.is_empty(), problem)?;
        rows.extend(phrase_rows);
        require(
            rows.len() * self.dimensions <= MOST_WEIGHTS,
            "the codes would take over 2 GB: ask for fewer words",
        )?;
        Ok((rows, phrases))
    }

    /// The codes of the words and then of the phrases. `report` hears what share is done.
    pub fn factorise(
        &self,
        vectors: &WordVectors,
        mut report: impl FnMut(f64),
    ) -> Result<WordVectors, Error> {
        let (rows, phrases) = self.choose(vectors)?;
        let mut targets = vectors.matrix().select(Axis(0), &rows).as_standard_layout().into_owned();
        targets -= &targets.mean_axis(Axis(0)).expect("there are rows");
        flat_mut(&mut targets)
            .chunks_mut(vectors.dimensions)
            .for_each(|row| row.copy_from_slice(&normalised(row)));
        if !is_finite(flat(&targets)) {
            return Err(Error::Overflow);
        }
        let (penalty, phrase_weight) = (self.penalty as f32, self.phrase_weight as f32);
        let problem = Problem { targets, phrases, penalty, phrase_weight };
        let (mut codes, mut random) =
            (Matrix::zeros((rows.len(), self.dimensions)), Random::new(self.seed));
        let mut dictionary = Matrix::zeros((self.dimensions, vectors.dimensions));
        for iteration in 0..self.iterations {
            report(iteration as f64 / self.iterations as f64);
            problem.improve_dictionary(&codes, &mut dictionary, &mut random);
            problem.improve_codes(&mut codes, &dictionary);
        }

        let vocab = rows.iter().map(|&row| vectors.vocab.word_at(row)).collect();
        let values = Floats::Owned(codes.into_iter().collect());
        let counts =
            vectors.counts.as_ref().map(|counts| rows.iter().map(|&row| counts[row]).collect());
        Ok(WordVectors {
            counts,
            tokeniser: vectors.tokeniser,
            ..WordVectors::new(vocab, self.dimensions, values)
        })
    }
}
