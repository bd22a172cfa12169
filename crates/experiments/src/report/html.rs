//! `report.html`: one page that needs no other file, with the figures and the learning curves.

use compsem_training::Check;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::json;

use super::Report;
use super::section::sections;
use super::summary::{HEADINGS, Line, PAPERS, tally};
use crate::claims::{RULE, Verdict};
use crate::plot::{Scale, Series, line_plot};
use crate::table::{Figure, Row};

pub(super) fn render(report: &Report) -> String {
    let claims: Vec<Line> = report.claims.iter().map(Line::of).collect();
    let mut measured = Vec::new();
    let mut not_run = Vec::new();
    for (section, tables) in sections(&report.files) {
        if section.lines.is_empty() {
            not_run.push(section);
            continue;
        }
        let were_run = claims.iter().filter(|claim| claim.verdict != Verdict::NotRun);
        let own_claims =
            were_run.filter(|claim| section.names.iter().any(|name| name == claim.table));
        let figures = tables.iter().flat_map(|table| &table.figures);
        let curves = tables.iter().flat_map(|table| &table.rows).filter_map(curves);
        measured.push(json!({
            "table": section,
            "claims": Vec::from_iter(own_claims),
            "figures": Vec::from_iter(figures),
            "curves": Vec::from_iter(curves),
        }));
    }
    let context = json!({
        "tally": tally(&report.claims),
        "headings": HEADINGS,
        "claims": claims,
        "rule": RULE,
        "papers": PAPERS,
        "conditions": report.conditions(),
        "sections": measured,
        "not_run": not_run,
    });
    // The name turns HTML escaping on.
    let page = Environment::new().render_named_str(
        "report.html",
        include_str!("report.html"),
        Value::from(Serde(&context)),
    );
    page.expect("the template is valid")
}

fn curves(row: &Row) -> Option<Figure> {
    let ours = row.ours.as_ref().filter(|ours| !ours.history.checks.is_empty())?;
    let curve = |label, value: fn(&Check) -> Option<f64>| {
        let points =
            ours.history.checks.iter().filter_map(|check| Some((check.epochs, value(check)?)));
        line_plot(
            "epochs",
            Scale::Linear,
            label,
            &[Series { points: points.collect(), ..Series::default() }],
        )
    };
    // Where the dev score is a loss, training maximises its negative.
    let is_loss = |check: &Check| check.dev_score.is_some_and(|score| score < 0.0);
    let dev = if ours.history.checks.iter().all(is_loss) {
        curve("dev loss", |check| Some(-check.dev_score?))
    } else {
        curve("dev score (%)", |check| Some(100.0 * check.dev_score?))
    };
    let pictures = vec![dev, curve("training loss", |check| Some(check.train_loss))];
    Some(Figure { caption: row.system.clone(), pictures })
}
