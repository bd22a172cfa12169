//! The finished runs of a sweep as one table, with the mean and deviation over seeds.

use std::fs;

use anyhow::{Context, Result};
use compsem_eval_metrics::Spread;
use compsem_files::write_atomically;
use compsem_training::RESULT_FILE;
use serde_json::{Map, Value, json};

use super::grid::{Grid, Job, SEED};
use crate::output::{Summary, csv_row};

pub(super) const TABLE: &str = "summary.csv";
/// Each split, and its score's key in a run's result.
const SPLITS: [(&str, &str); 2] = [("dev", "dev_score"), ("test", "score")];

fn without_seed(job: &Job) -> Vec<&(String, String)> {
    job.choices.iter().filter(|(name, _)| name != SEED).collect()
}

fn result_of(job: &Job) -> Result<Value> {
    let path = job.folder.join(RESULT_FILE);
    let read = || -> Result<Value> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    read().with_context(|| path.display().to_string())
}

/// Makes the table, and also writes it as CSV in the sweep's folder.
pub(super) fn merge(grid: &Grid) -> Result<Summary> {
    let mut headings: Vec<&str> =
        without_seed(&grid.jobs[0]).into_iter().map(|(name, _)| name.as_str()).collect();
    headings.extend(["finished", "seeds"]);
    headings.extend(["dev mean", "dev deviation", "test mean", "test deviation"]);
    let mut cells = Vec::new();
    let mut rows = Vec::new();
    for group in grid.jobs.chunk_by(|a, b| without_seed(a) == without_seed(b)) {
        let finished = group.iter().filter(|job| job.is_finished());
        let results = finished.map(result_of).collect::<Result<Vec<_>>>()?;
        let choices = without_seed(&group[0]);
        let settings: Map<_, _> =
            choices.iter().map(|(name, choice)| (name.clone(), json!(choice))).collect();
        let mut row =
            json!({ "settings": settings, "finished": results.len(), "seeds": group.len() });
        let mut line: Vec<String> = choices.iter().map(|(_, choice)| choice.clone()).collect();
        line.extend([results.len(), group.len()].map(|count| count.to_string()));
        for (split, key) in SPLITS {
            let scores: Vec<f64> = results.iter().filter_map(|run| run[key].as_f64()).collect();
            let spread = Spread::of(&scores);
            let mean = spread.map(|spread| spread.mean);
            let deviation = spread.and_then(|spread| spread.deviation);
            row[split] = json!({ "mean": mean, "deviation": deviation });
            let cell = |figure: Option<f64>| figure.map(|figure| format!("{figure:.4}"));
            line.extend([mean, deviation].map(cell).map(Option::unwrap_or_default));
        }
        cells.push(line);
        rows.push(row);
    }
    let text: String =
        [csv_row(&headings)].into_iter().chain(cells.iter().map(|line| csv_row(line))).collect();
    write_atomically(&grid.folder.join(TABLE), text.as_bytes())?;

    let mut summary = Summary::default();
    summary.add_table("rows", &headings, cells, rows.into());
    let jobs = grid.jobs.len();
    let unfinished = Vec::from_iter((1..=jobs).filter(|job| !grid.jobs[job - 1].is_finished()));
    let text = match unfinished[..] {
        [] => format!("{jobs}, all finished"),
        _ => format!("{jobs}, not finished: {unfinished:?}"),
    };
    summary.add("jobs", text, json!({ "jobs": jobs, "unfinished": unfinished }));
    Ok(summary)
}
