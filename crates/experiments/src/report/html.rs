//! `report.html`: one page that needs no other file, with the learning curves.

use std::error::Error;

use compsem_training::Check;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use plotters::prelude::*;
use serde_json::json;

use super::Report;
use crate::table::Row;

const LINE_COLOUR: RGBColor = RGBColor(31, 102, 178);

pub(super) fn render(report: &Report) -> String {
    let tables = report.tables.iter().map(|table| {
        let (headings, cells) = table.grid();
let rows = table.rows.iter().zip(cells).map(|(row, cells)| json!({ "cells": cells, "curves": curves(row) }));
        json!({ "name": table.name, "title": table.title, "note": table.note, "headings": headings, "rows": rows.collect::<Vec<_>>() })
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

fn curves(row: &Row) -> Vec<String> {
    let Some(ours) = row.ours.as_ref().filter(|ours| !ours.history.checks.is_empty()) else {
        return Vec::new();
    };
    let curve = |label, value: fn(&Check) -> Option<f64>| {
        let points =
            ours.history.checks.iter().filter_map(|check| Some((check.epochs, value(check)?)));
        plot(label, &points.collect::<Vec<_>>()).expect("drawing to memory cannot fail")
    };
    vec![
        curve("dev accuracy (%)", |check| Some(100.0 * check.dev_score?)),
        curve("training loss", |check| Some(check.train_loss)),
    ]
}

fn plot(label: &str, points: &[(f64, f64)]) -> Result<String, Box<dyn Error>> {
    let Some(&(last_epoch, last)) = points.last() else { return Ok(String::new()) };
    let (low, high) =
        points.iter().fold((last, last), |(low, high), &(_, y)| (low.min(y), high.max(y)));
    let margin = (0.1 * (high - low)).max(0.01);
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (460, 250)).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(0.0..1.02 * last_epoch, low - margin..high + margin)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc("epochs").y_desc(label).x_labels(6).y_labels(6).max_light_lines(0);
        mesh.bold_line_style(BLACK.mix(0.08)).label_style(("sans-serif", 15)).draw()?;
        chart.draw_series(
            LineSeries::new(points.iter().copied(), LINE_COLOUR.filled().stroke_width(2))
                .point_size(3),
        )?;
        area.present()?;
    }
    Ok(svg)
}
