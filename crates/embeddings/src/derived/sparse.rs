//! Non-negative sparse embedding (NNSE), whose dimensions people can interpret.

use std::ops::Bound::Excluded;

use compsem_tensor::kernels::{is_finite, normalised};
use compsem_tensor::{CancelFlag, Progress, Random, check_range};
use foldhash::HashMap;
use ndarray::Axis;
use serde::Serialize;

use super::coding::Problem;
use crate::dense::{Matrix, flat, flat_mut};
use crate::error::{Error, refuse_unused, require};
use crate::model::{Floats, WordVectors};
use crate::setting::Setting;

/// Two gigabytes, since the codes are held in a dense matrix.
const MAX_WEIGHTS: usize = 500_000_000;

/// NNSE (Murphy, Talukdar and Mitchell 2012) writes vectors X as A · D, where A is sparse and not
/// negative. CNNSE (Fyshe et al. 2015) also keeps a phrase's code near the mean of its words'.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SparseConfig {
    /// The length of a code.
    pub dimensions: usize,
    /// The weight of the codes' L1 norm. A larger weight gives more zeros.
    pub penalty: f64,
    /// How many times the dictionary and then the codes are updated.
    pub iterations: usize,
    /// How many of the file's first words get codes.
    pub words: usize,
    /// How many of the file's two-word phrases get codes. With none, this is NNSE.
    pub phrases: usize,
    /// The weight of the distance from a phrase's code to the mean of its words'.
    pub phrase_weight: f64,
    /// The seed that chooses the dictionary's first rows.
    pub seed: u64,
    /// Stops the work with [`Error::Cancelled`] before its next iteration.
    #[serde(skip)]
    pub cancel: CancelFlag,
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
            cancel: CancelFlag::default(),
        }
    }
}

impl SparseConfig {
    /// Refuses a setting that is out of range, or that was changed and would have no effect.
    pub fn check(&self) -> Result<(), Error> {
        check_range("the dimensions", self.dimensions, 1..=4096)?;
        check_range("the penalty", self.penalty, (Excluded(0.0), Excluded(1.0)))?;
        check_range("the iterations", self.iterations, 1..=10_000)?;
        check_range("the phrases' weight", self.phrase_weight, 0.0..=1000.0)?;
        let is_changed = self.phrase_weight != Self::default().phrase_weight;
        refuse_unused("NNSE", &[(Setting::PhraseWeight, is_changed)], |_| self.phrases > 0)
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
            rows.len() * self.dimensions <= MAX_WEIGHTS,
            "the codes would take over 2 GB: ask for fewer words",
        )?;
        Ok((rows, phrases))
    }

    /// The codes of the words and then of the phrases. Calls `on_progress` before each iteration.
    pub fn factorise(
        &self,
        vectors: &WordVectors,
        mut on_progress: impl FnMut(Progress),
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
        let mut codes = Matrix::zeros((rows.len(), self.dimensions));
        let mut random = Random::new(self.seed);
        let mut dictionary = Matrix::zeros((self.dimensions, vectors.dimensions));
        for iteration in 0..self.iterations {
            on_progress(Progress { done: iteration, total: self.iterations });
            self.cancel.check()?;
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
