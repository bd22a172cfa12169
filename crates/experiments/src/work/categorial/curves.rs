//! Scores against the size of the corpus.

use super::{Bench, Data, Scored, adjectives, relpron};
use crate::Error;
use crate::plot::{Scale, Series, line_plot};
use crate::table::Figure;

/// The whole corpus comes first, while its trainer is still at hand.
const DIVISORS: [usize; 4] = [1, 2, 4, 8];
const RELPRON_SYSTEMS: [&str; 7] =
    ["Addition", "SPLF", "PLF", "FPLF", "RPTensor", "SPLF, shrunk", "SPLF by TBSG, shrunk"];

/// RELPRON's test set, and then adjective-noun similarity. Each system's rows go from small to large.
pub(crate) fn measure(bench: Bench, sets: &[Data]) -> Result<Vec<Vec<Scored>>, Error> {
    let mut tables = [Vec::new(), Vec::new()];
    for divisor in DIVISORS {
        let mut test = relpron::at(bench, divisor, [&sets[0], &sets[1]])?.swap_remove(1);
        test.retain(|row| RELPRON_SYSTEMS.contains(&row.system.as_str()));
        tables[0].extend(test);
        tables[1].extend(adjectives::at(bench, divisor, &sets[2])?);
    }
    for rows in &mut tables {
        rows.sort_by(|a, b| (&a.system, a.tokens).cmp(&(&b.system, b.tokens)));
    }
    Ok(tables.into())
}

pub(crate) fn figures(rows: &[Scored]) -> Vec<Figure> {
    let line = |rows: &[Scored]| {
        let points =
            rows.iter().filter_map(|row| Some((row.tokens as f64 / 1e6, row.ours.as_ref()?.value)));
        Series { name: rows[0].system.clone(), points: points.collect(), published: None }
    };
    let lines: Vec<Series> = rows.chunk_by(|a, b| a.system == b.system).map(line).collect();
    let picture = line_plot("millions of words", Scale::Linear, "score", &lines);
    let caption = "The scores above, against the size of the corpus".to_owned();
    if picture.is_empty() { Vec::new() } else { vec![Figure { caption, pictures: vec![picture] }] }
}
