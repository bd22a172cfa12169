//! Attention over a chart (Table 7.1) as SVG.

use std::ops::Range;

use super::svg::{INK, Svg, escaped, token_width};

const ROW_HEIGHT: f32 = 20.0;
const MARGIN: f32 = 10.0;
pub(super) const HEAT: &str = "#c2410c";

/// Draws a cell for each weighted span, centred over its tokens, with wider spans higher up. The
/// heaviest is darkest. Each cell shows its weight as a percentage, and its words when pointed at.
///
/// # Panics
/// If a span leaves the sentence.
pub fn heat_map_svg(tokens: &[impl AsRef<str>], weights: &[(Range<usize>, f32)]) -> Svg {
    let tokens: Vec<&str> = tokens.iter().map(AsRef::as_ref).collect();
    let column = tokens.iter().map(|token| token_width(token)).fold(0.0, f32::max);
    let rows = weights.iter().map(|(span, _)| span.len()).max().unwrap_or(0);
    let heaviest = weights.iter().map(|(_, weight)| *weight).fold(f32::MIN_POSITIVE, f32::max);
    let floor = MARGIN + ROW_HEIGHT * rows as f32;
    let centre = |span: &Range<usize>| MARGIN + column * (span.start + span.end) as f32 / 2.0;

    let mut svg = Svg::new(2.0 * MARGIN + column * tokens.len() as f32, floor + 3.0 * MARGIN);
    for (span, weight) in weights {
        let (x, y) = (centre(span), floor - ROW_HEIGHT * span.len() as f32);
        let heat = weight / heaviest;
        let words = escaped(&tokens[span.clone()].join(" "));
        svg.add(format!(
            r##"<g><title>{words}</title><rect x="{}" y="{y}" width="{column}" height="{ROW_HEIGHT}" fill="{HEAT}" fill-opacity="{heat:.3}" stroke="#d8dde3"/>"##,
            x - column / 2.0
        ));
        let colour = if heat > 0.7 { "white" } else { INK };
        svg.text([x, y + 14.0], &format!("{:.1}", 100.0 * weight), 11, colour);
        svg.add("</g>".to_owned());
    }
    for (at, token) in tokens.iter().enumerate() {
        svg.text([centre(&(at..at + 1)), floor + 17.0], token, 14, INK);
    }
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_span_is_shaded_by_its_share_of_the_heaviest() {
        let svg = heat_map_svg(&["<a>", "b"], &[(0..1, 0.2), (1..2, 0.0), (0..2, 0.8)]).to_string();
        let opacities = svg.split("fill-opacity=\"").skip(1).map(|rest| &rest[..5]);
        assert_eq!(opacities.collect::<Vec<_>>(), ["0.250", "0.000", "1.000"]);
        assert!(svg.contains("<title>&lt;a&gt; b</title>") && !svg.contains("<a>"));
    }
}
