//! Counting pairs of words that share a window.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Job;
use crate::error::Error;

/// For each word, the (column, total) that `record` directs to it, by rising column.
///
/// `record` sees every pair of words up to `window` apart in a sentence, in both orders, with their
/// distance. It returns the weight to add in the first word's row, or `None`.
pub(super) fn count(
    job: &Job,
    window: usize,
    record: impl Fn(u32, u32, usize) -> Option<f32> + Sync,
) -> Result<Vec<Vec<(u32, f32)>>, Error> {
    // Each share reads the whole corpus and owns every n-th row, so that no table is merged or
    // held twice. There are several for each thread, since a hash table is larger than its list.
    let shares = 4 * rayon::current_num_threads();
    let words = job.vocab.len();
    let count_share = |share: usize| {
        // An f32 stops counting at 2²⁴.
        let mut tables = vec![HashMap::<u32, f64>::default(); words.div_ceil(shares)];
        for &chunk in job.chunks {
            job.read(chunk, |sentence, _| {
                let is_own = |&(_, &word): &(usize, &u32)| word as usize % shares == share;
                for (at, &word) in sentence.iter().enumerate().filter(is_own) {
                    let table = &mut tables[word as usize / shares];
                    let places = at.saturating_sub(window)..sentence.len().min(at + window + 1);
                    for other in places.filter(|&other| other != at) {
                        if let Some(weight) = record(word, sentence[other], at.abs_diff(other)) {
                            *table.entry(sentence[other]).or_default() += f64::from(weight);
                        }
                    }
                }
            })?;
        }
        let list = |table: HashMap<u32, f64>| {
            let mut entries: Vec<_> =
                table.into_iter().map(|(column, total)| (column, total as f32)).collect();
            entries.sort_unstable_by_key(|&(column, _)| column);
            entries
        };
        Ok(tables.into_iter().map(list).collect::<Vec<_>>())
    };
    let mut counted =
        (0..shares).into_par_iter().map(count_share).collect::<Result<Vec<_>, Error>>()?;
    Ok((0..words).map(|word| std::mem::take(&mut counted[word % shares][word / shares])).collect())
}
