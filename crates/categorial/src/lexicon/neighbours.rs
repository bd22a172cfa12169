//! The words near a vector.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use ndarray::{ArrayView1, Axis, s};

use super::Lexicon;
use crate::arrays::{Matrix, Vector, highest, unit_rows};
use crate::{Error, require};

/// Kintsch's model takes neighbours from this many of the commonest words.
const CANDIDATES: usize = 20_000;

/// A cache for searches of neighbours.
#[derive(Debug, Default)]
pub(super) struct Neighbours {
    /// The nouns' rows, commonest first, and their vectors at unit length.
    nouns: OnceLock<(Vec<usize>, Matrix)>,
    lengths: OnceLock<Vector>,
    of_rows: Mutex<HashMap<usize, Vec<usize>>>,
}

impl Lexicon {
    /// The lemmas that are common nouns, commonest first.
    pub fn nouns(&self) -> impl Iterator<Item = &str> {
        self.noun_rows().0.iter().map(|&row| self.vectors.vocab().word_at(row))
    }

    /// The `count` nouns nearest to a vector, with their cosines.
    pub fn nearest_nouns(
        &self,
        vector: ArrayView1<f32>,
        count: usize,
    ) -> Result<Vec<(&str, f32)>, Error> {
        let cosines = self.noun_cosines(vector.insert_axis(Axis(0)).to_owned(), usize::MAX)?;
        let nouns: Vec<&str> = self.nouns().collect();
        let nearest = highest(cosines.row(0), count);
        Ok(nearest.into_iter().map(|at| (nouns[at], cosines[[0, at]])).collect())
    }

    /// The cosine of each row of `vectors` with each of the `nouns` commonest nouns.
    pub(crate) fn noun_cosines(&self, vectors: Matrix, nouns: usize) -> Result<Matrix, Error> {
        let units = &self.noun_rows().1;
        self.require_noun_space(vectors.ncols())?;
        require(vectors.iter().all(|value| value.is_finite()), "the vector is not finite")?;
        Ok(unit_rows(vectors).dot(&units.slice(s![..nouns.min(units.nrows()), ..]).t()))
    }

    /// Refuses a phrase's vector of another length than a noun's, such as an outer product.
    pub(crate) fn require_noun_space(&self, length: usize) -> Result<(), Error> {
        let problem =
            "this model's phrases are not in the space of nouns, so they have no nearest nouns";
        require(length == self.vectors.dimensions(), problem)
    }

    pub(crate) fn noun_rows(&self) -> &(Vec<usize>, Matrix) {
        self.neighbours.nouns.get_or_init(|| {
            let ids =
                self.readings.nouns().into_iter().filter_map(|noun| self.vectors.vocab().id(noun));
            let rows: Vec<usize> = ids.map(|id| id.index()).collect();
            let units = unit_rows(self.vectors.matrix().select(Axis(0), &rows));
            (rows, units)
        })
    }

    /// The rows of the `count` other words nearest to a row's.
    pub(crate) fn neighbours(&self, row: usize, count: usize) -> Vec<usize> {
        /// How many neighbours are cached: enough for any usual setting, so a word needs one search.
        const KEPT: usize = 100;
        let known = || self.neighbours.of_rows.lock().expect("nothing panics under the lock");
        if let Some(rows) = known().get(&row).and_then(|rows| rows.get(..count)) {
            return rows.to_vec();
        }
        let vectors = self.vectors.matrix();
        let candidates = vectors.slice(s![..vectors.nrows().min(CANDIDATES), ..]);
        let lengths = self.neighbours.lengths.get_or_init(|| {
            candidates.map_axis(Axis(1), |vector| vector.dot(&vector).sqrt().max(f32::MIN_POSITIVE))
        });
        let scores = candidates.dot(&vectors.row(row)) / lengths;
        let mut rows = highest(scores.view(), count.max(KEPT).saturating_add(1));
        rows.retain(|&other| other != row);
        known().insert(row, rows.clone());
        rows.truncate(count);
        rows
    }
}
