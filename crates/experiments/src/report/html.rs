//! `report.html`: one page that needs no other file, with the figures and the learning curves.

use compsem_training::Check;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde_json::json;

use super::Report;
use crate::plot::{Series, line_plot};
use crate::table::{Figure, Row};

pub(super) fn render(report: &Report) -> String {
    let tables = report.tables.iter().map(|table| {
        let (headings, rows) = table.grid();
        let curves = table.rows.iter().filter_map(curves);
        let figures: Vec<Figure> = table.figures.iter().cloned().chain(curves).collect();
        json!({
            "name": table.name, "title": table.title, "note": table.note,
            "headings": headings, "rows": rows, "figures": figures,
        })
    });
    let context = json!({ "profile": report.profile, "tables": tables.collect::<Vec<_>>() });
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
        line_plot("epochs", label, &[Series { name: String::new(), points: points.collect() }])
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
