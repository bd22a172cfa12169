//! Count vectors (thesis §1.2): words by neighbouring words, and words by documents.

use compsem_tensor::kernels::{SparseRows, Svd};
use compsem_tensor::{Random, check_range};
use rayon::prelude::*;

use super::{Job, TrainConfig, Weighting, cooccurrence};
use crate::error::{Error, require};
use crate::model::{MAX_DIMENSIONS, WordVectors};

/// Four gigabytes.
const MAX_UNREDUCED_VALUES: usize = 1 << 30;

pub(super) fn check(config: &TrainConfig) -> Result<(), Error> {
    if !config.reduce {
        check_range("without SVD, the contexts", config.contexts, 1..=MAX_DIMENSIONS)?;
    }
    // With one context, every pair is exactly as common as chance would have it.
    let is_against_chance = matches!(config.weighting, Weighting::Ppmi | Weighting::TTest);
    require(
        config.contexts > 1 || !is_against_chance,
        "with 1 context, PPMI and the t-test make every vector zero: there must be at least 2",
    )
}

pub(super) fn word_by_word(job: &Job) -> Result<WordVectors, Error> {
    let config = job.config;
    let (words, columns) = (job.vocab.len(), config.contexts.min(job.vocab.len()));
    let too_large = format!(
        "{words} words by {columns} contexts is over 4 GB without SVD: use fewer of either"
    );
    require(config.reduce || words * columns <= MAX_UNREDUCED_VALUES, &too_large)?;
    let rows = cooccurrence::count(job, config.window, |_, other, _| {
        ((other as usize) < columns).then_some(1.0)
    })?;
    let mut matrix = SparseRows { rows, columns };
    weigh(&mut matrix, config.weighting);
    if let Some(kept) = config.top_contexts {
        matrix.rows.par_iter_mut().for_each(|row| select(row, kept));
    }
    job.report(0.5)?;

    if config.reduce {
        let [values, mut context] = reduce(config, &matrix);
        // Words too rare to be contexts have a context vector of zeros.
        context.resize(values.len(), 0.0);
        return Ok(job.vectors(values, Some(context)));
    }
    let mut values = vec![0.0; words * columns];
    for (vector, row) in values.chunks_mut(columns).zip(&matrix.rows) {
        row.iter().for_each(|&(column, value)| vector[column as usize] = value);
    }
    Ok(job.vectors(values, None))
}

fn weigh(matrix: &mut SparseRows, weighting: Weighting) {
    let mut column_totals = vec![0.0; matrix.columns];
    for &(column, count) in matrix.rows.iter().flatten() {
        column_totals[column as usize] += f64::from(count);
    }
    let total: f64 = column_totals.iter().sum();
    matrix.rows.par_iter_mut().for_each(|row| {
        let word = row.iter().map(|&(_, count)| f64::from(count)).sum::<f64>() / total;
        row.retain_mut(|(column, value)| {
            let (joint, chance) =
                (f64::from(*value) / total, word * column_totals[*column as usize] / total);
            *value = match weighting {
                Weighting::Raw => f64::from(*value),
                Weighting::Ppmi => (joint / chance).ln().max(0.0),
                Weighting::TTest => (joint - chance) / chance.sqrt(),
                Weighting::Ratio => joint / chance,
            } as f32;
            *value != 0.0
        });
    });
}

/// Context selection and row normalisation, after Polajnar and Clark (2014).
fn select(row: &mut Vec<(u32, f32)>, kept: usize) {
    row.sort_by(|a, b| b.1.total_cmp(&a.1));
    row.truncate(kept);
    let length = row.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
    row.iter_mut().for_each(|(_, value)| *value /= length);
}

pub(super) fn word_by_document(job: &Job) -> Result<WordVectors, Error> {
    let mut rows = vec![Vec::<(u32, f32)>::new(); job.vocab.len()];
    let mut documents = 0;
    for &chunk in job.chunks {
        job.read(chunk, |sentence, ends_document| {
            for &word in sentence.iter() {
                match rows[word as usize].last_mut() {
                    Some((document, count)) if *document == documents => *count += 1.0,
                    _ => rows[word as usize].push((documents, 1.0)),
                }
            }
            documents += u32::from(ends_document);
        })?;
    }
    // A corpus that was cut short may end inside a document.
    let last_document = rows.iter().filter_map(|row| Some(row.last()?.0)).max();
    let columns = last_document.map_or(0, |document| document as usize + 1);
    require(columns > 1, "LSA needs at least two documents: put one on each line, or mark them")?;
    rows.par_iter_mut().for_each(|row| log_entropy(row, columns));
    job.report(0.5)?;
    let [values, _documents] = reduce(job.config, &SparseRows { rows, columns });
    Ok(job.vectors(values, None))
}

/// ln(1 + count), scaled from 1 for a word in one document down to 0 for one spread evenly.
fn log_entropy(row: &mut [(u32, f32)], documents: usize) {
    let total: f64 = row.iter().map(|&(_, count)| f64::from(count)).sum();
    let shares = row.iter().map(|&(_, count)| f64::from(count) / total);
    let entropy: f64 = shares.map(|share| -share * share.ln()).sum();
    let weight = (1.0 - entropy / (documents as f64).ln()) as f32;
    row.iter_mut().for_each(|(_, value)| *value = weight * value.ln_1p());
}

/// U Σᵖ and V Σ¹⁻ᵖ, whose product is the matrix at the lower rank.
fn reduce(config: &TrainConfig, matrix: &SparseRows) -> [Vec<f32>; 2] {
    let Svd { left, values, right } = matrix.svd(config.dimensions, &mut Random::new(config.seed));
    let power = config.singular_power as f32;
    [(left, power), (right, 1.0 - power)].map(|(mut vectors, power)| {
        let scales: Vec<f32> = values.iter().map(|value| value.powf(power)).collect();
        vectors.iter_mut().zip(scales.iter().cycle()).for_each(|(value, scale)| *value *= scale);
        vectors
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_follow_their_formulas() {
        let weighed = |weighting| {
            let mut matrix = SparseRows {
                rows: vec![vec![(0, 3.0), (1, 1.0)], vec![(0, 1.0), (1, 3.0)]],
                columns: 2,
            };
            weigh(&mut matrix, weighting);
            matrix.rows.swap_remove(0)
        };
        assert_eq!(weighed(Weighting::Raw), [(0, 3.0), (1, 1.0)]);
        assert_eq!(weighed(Weighting::Ratio), [(0, 1.5), (1, 0.5)]);
        assert_eq!(weighed(Weighting::Ppmi), [(0, 1.5_f64.ln() as f32)]);
        assert_eq!(weighed(Weighting::TTest), [(0, 0.25), (1, -0.25)]);
    }

    #[test]
    fn selection_keeps_the_heaviest_and_entropy_mutes_even_words() {
        let mut row = vec![(0, 3.0), (1, 1.0), (2, 4.0)];
        select(&mut row, 2);
        assert_eq!(row, [(2, 0.8), (0, 0.6)]);

        let (mut even, mut lone) = ([(0, 2.0), (1, 2.0)], [(1, 2.0)]);
        log_entropy(&mut even, 2);
        log_entropy(&mut lone, 2);
        assert!(even[0].1.abs() < 1e-6 && (lone[0].1 - 3_f32.ln()).abs() < 1e-6);
    }
}
