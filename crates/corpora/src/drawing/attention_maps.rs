//! Self-attention as square maps, side by side.

use super::heat_map::HEAT;
use super::svg::{INK, Svg, escaped, token_width};

const MARGIN: f32 = 10.0;
const CAPTION: f32 = 16.0;
/// With at most this many maps, each is drawn large and labelled with its tokens.
const MOST_LABELLED: usize = 12;
const LABELLED_CELL: f32 = 14.0;
const SMALL_MAP: f32 = 100.0;
/// A cell that would be fainter is left out, which keeps a picture of every head small.
const FAINTEST: f32 = 0.1;

/// One head's attention from each token to each token.
#[derive(Debug, Clone)]
pub struct AttentionMap {
    /// The text above the map.
    pub caption: String,
    /// The weights row by row, from 0 to 1. A row is the token that attends.
    pub weights: Vec<f32>,
}

/// Draws the maps in rows of `columns`. A cell's opacity is the square root of its weight.
///
/// # Panics
/// If `tokens` is empty or `columns` is zero.
pub fn attention_maps_svg(
    tokens: &[impl AsRef<str>],
    maps: &[AttentionMap],
    columns: usize,
) -> Svg {
    let tokens: Vec<&str> = tokens.iter().map(AsRef::as_ref).collect();
    let size = tokens.len();
    let is_labelled = maps.len() <= MOST_LABELLED;
    let cell = if is_labelled { LABELLED_CELL } else { SMALL_MAP / size as f32 };
    let labels =
        tokens.iter().filter(|_| is_labelled).map(|token| token_width(token)).fold(0.0, f32::max);
    let side = cell * size as f32;
    let width = labels + side + MARGIN;
    let height = labels + side + CAPTION + MARGIN;
    let across = columns.min(maps.len()) as f32;
    let down = maps.len().div_ceil(columns) as f32;

    let mut svg = Svg::new(MARGIN + width * across, MARGIN + height * down);
    for (at, AttentionMap { caption, weights }) in maps.iter().enumerate() {
        let x = MARGIN + labels + width * (at % columns) as f32;
        let y = MARGIN + CAPTION + height * (at / columns) as f32;
        svg.add(format!(r#"<g transform="translate({x} {y})">"#));
        svg.text([side / 2.0, -4.0], caption, 10, INK);
        svg.add(format!(
            r#"<g transform="scale({cell})" fill="{HEAT}" shape-rendering="crispEdges">"#
        ));
        for (place, heat) in weights.iter().map(|weight| weight.sqrt()).enumerate() {
            if heat >= FAINTEST {
                let (column, row) = (place % size, place / size);
                svg.add(format!(r#"<path d="M{column} {row}h1v1h-1z" opacity="{heat:.2}"/>"#));
            }
        }
        svg.add(format!(
            r##"</g><rect width="{side}" height="{side}" fill="none" stroke="#d8dde3"/>"##
        ));
        for (place, token) in tokens.iter().enumerate().filter(|_| is_labelled) {
            let token = escaped(token);
            let middle = cell * place as f32 + 11.0;
            let rotated = format!(r#" transform="translate(0 {side}) rotate(-90)""#);
            for transform in ["", &rotated] {
                svg.add(format!(
                    r#"<text x="-4" y="{middle}" font-size="11" text-anchor="end" fill="{INK}"{transform}>{token}</text>"#
                ));
            }
        }
        svg.add("</g>".to_owned());
    }
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_the_token_that_attends_and_tokens_stay_text() {
        let map = AttentionMap { caption: "1.1".to_owned(), weights: vec![0.0, 1.0, 0.25, 0.75] };
        let svg = attention_maps_svg(&["<a>", "b"], &[map], 1).to_string();
        assert!(svg.contains(r#""M1 0h1v1h-1z" opacity="1.00""#) && !svg.contains("M0 0h"));
        assert!(svg.contains(r#""M0 1h1v1h-1z" opacity="0.50""#));
        assert!(svg.contains("&lt;a&gt;") && !svg.contains("<a>"));
    }
}
