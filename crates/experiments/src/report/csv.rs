//! `report.csv`: a line for each row, with plain numbers.

use compsem_files::spreadsheet_safe;
use compsem_training::Backend;
use serde::Serialize;

use super::{FORMAT_VERSION, Report};
use crate::Profile;
use crate::table::Metric;

#[derive(Serialize)]
struct Line {
    table: String,
    system: String,
    metric: Metric,
    ours: Option<f64>,
    interval_low: Option<f64>,
    interval_high: Option<f64>,
    published: Option<f64>,
    data: String,
    covered: Option<usize>,
    items: Option<usize>,
    parameters: Option<usize>,
    backend: Option<Backend>,
    seed: Option<u64>,
    runs: Option<usize>,
    seconds: Option<f64>,
    profile: Profile,
    format_version: u32,
    /// The table's own columns, as `heading: cell` separated by semicolons.
    details: String,
    commit: Option<String>,
    machine: String,
}

pub(super) fn render(report: &Report) -> Vec<u8> {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    let rows = report.tables().flat_map(|made| made.0.rows.iter().map(move |row| (made, row)));
    for ((table, origin), row) in rows {
        let ours = row.ours.as_ref();
        let details: Vec<String> = ours
            .iter()
            .flat_map(|ours| &ours.details)
            .map(|(heading, cell)| format!("{heading}: {cell}"))
            .collect();
        let line = Line {
            table: spreadsheet_safe(&table.name),
            system: spreadsheet_safe(&row.system),
            metric: table.metric,
            ours: ours.map(|ours| ours.value),
            interval_low: ours.and_then(|ours| Some(ours.interval?[0])),
            interval_high: ours.and_then(|ours| Some(ours.interval?[1])),
            published: row.published,
            data: spreadsheet_safe(&row.data),
            covered: ours.and_then(|ours| Some(ours.coverage?[0])),
            items: ours.and_then(|ours| Some(ours.coverage?[1])),
            parameters: ours.and_then(|ours| ours.parameters),
            backend: ours.and_then(|ours| ours.backend),
            seed: ours.map(|ours| ours.seed),
            runs: ours.map(|ours| ours.runs),
            seconds: ours.map(|ours| ours.seconds),
            profile: report.profile,
            format_version: FORMAT_VERSION,
            details: spreadsheet_safe(&details.join("; ")),
            commit: origin.commit.as_deref().map(spreadsheet_safe),
            machine: spreadsheet_safe(&origin.machine()),
        };
        writer.serialize(line).expect("a line is flat");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}
