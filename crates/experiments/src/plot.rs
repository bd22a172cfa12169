//! Line and scatter plots as SVG.

use std::error::Error;

use plotters::prelude::*;

use crate::table::grouped;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const PLOT_SIZE: (u32, u32) = (460, 250);
const SCATTER_SIDE: u32 = 420;
const LEGEND_WIDTH: u32 = 280;
const FONT: (&str, i32) = ("sans-serif", 15);

/// One line. It is in the legend if it has a name.
#[derive(Default)]
pub(crate) struct Series {
    pub(crate) name: String,
    pub(crate) points: Vec<(f64, f64)>,
    /// A paper's figure, which a line plot draws as a ring in the line's colour.
    pub(crate) published: Option<(f64, f64)>,
}

/// The scale of a horizontal axis.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// It starts at zero.
    Linear,
    /// It runs between powers of ten, and its values are at least one.
    Logarithmic,
}

/// With no points, the result is empty.
pub(crate) fn line_plot(x_label: &str, scale: Scale, y_label: &str, lines: &[Series]) -> String {
    draw(x_label, scale, y_label, lines).expect("drawing to memory cannot fail")
}

fn draw(
    x_label: &str,
    scale: Scale,
    y_label: &str,
    lines: &[Series],
) -> Result<String, Box<dyn Error>> {
    let points = || lines.iter().flat_map(|line| line.points.iter().chain(&line.published));
    let Some(right) = points().map(|point| point.0).reduce(f64::max) else {
        return Ok(String::new());
    };
    let left = points().map(|point| point.0).fold(right, f64::min);
    let is_linear = scale == Scale::Linear;
    let across = if is_linear {
        0.0..1.02 * right
    } else {
        left.log10().floor()..right.log10().floor() + 1.0
    };
    let x_ticks = if is_linear { 6 } else { (across.end - across.start) as usize + 1 };
    let place = |&(x, y): &(f64, f64)| (if is_linear { x } else { x.log10() }, y);
    let power_of_ten = |exponent: &f64| grouped(10_f64.powf(*exponent).round() as usize);
    let (low, high) = points()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &(_, y)| (low.min(y), high.max(y)));
    let margin = (0.1 * (high - low)).max(0.01);
    let legend_width = if lines.iter().all(|line| line.name.is_empty()) { 0 } else { LEGEND_WIDTH };
    let mut svg = String::new();
    {
        let size = (PLOT_SIZE.0 + legend_width, PLOT_SIZE.1);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let (plot, legend) = area.split_horizontally(PLOT_SIZE.0);
        let mut chart = ChartBuilder::on(&plot)
            .margin(12)
            .margin_right(36)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(across, low - margin..high + margin)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(x_label).y_desc(y_label).x_labels(x_ticks).y_labels(6).max_light_lines(0);
        if !is_linear {
            mesh.x_label_formatter(&power_of_ten);
        }
        mesh.bold_line_style(BLACK.mix(0.08)).label_style(FONT).draw()?;
        for ((line, colour), row) in lines.iter().zip(COLOURS.iter().cycle()).zip(0..) {
            let style = colour.filled().stroke_width(2);
            chart
                .draw_series(LineSeries::new(line.points.iter().map(place), style).point_size(3))?;
            let ring = |point| Circle::new(place(point), 5, colour.stroke_width(2));
            chart.draw_series(line.published.iter().map(ring))?;
            if !line.name.is_empty() {
                let top = 14 + 20 * row;
                legend.draw(&Rectangle::new([(0, top + 2), (12, top + 10)], style))?;
                legend.draw(&Text::new(line.name.as_str(), (18, top), FONT))?;
            }
        }
        area.present()?;
    }
    Ok(svg)
}

/// Points without axes, as for a projection. Each series has its own pair of colour and shape.
pub(crate) fn scatter_plot(groups: &[Series]) -> String {
    scatter(groups).expect("drawing to memory cannot fail")
}

fn scatter(groups: &[Series]) -> Result<String, Box<dyn Error>> {
    let scale = |axis: fn(&(f64, f64)) -> f64| {
        let values = || groups.iter().flat_map(|group| &group.points).map(axis);
        let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        move |point| {
            10 + ((axis(&point) - low) / (high - low) * f64::from(SCATTER_SIDE - 20)) as i32
        }
    };
    let across = scale(|point| point.0);
    let down = scale(|point| point.1);
    let mut svg = String::new();
    {
        let size = (SCATTER_SIDE + LEGEND_WIDTH / 2, SCATTER_SIDE);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        for (at, group) in groups.iter().enumerate() {
            let colour = COLOURS[at % COLOURS.len()];
            let key = (SCATTER_SIDE as i32 + 24, 20 + 21 * at as i32);
            area.draw(&Text::new(group.name.as_str(), (key.0 + 12, key.1 - 6), FONT))?;
            let places = group.points.iter().map(|&point| (across(point), down(point)));
            for place in places.chain([key]) {
                match at / COLOURS.len() {
                    0 => area.draw(&Circle::new(place, 3, colour.filled()))?,
                    1 => area.draw(&Cross::new(place, 3, colour))?,
                    _ => area.draw(&TriangleMarker::new(place, 5, colour.filled()))?,
                }
            }
        }
        area.present()?;
    }
    Ok(svg)
}
