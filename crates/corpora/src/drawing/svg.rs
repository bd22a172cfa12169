//! What the SVG pictures share.

use std::fmt;

use compsem_files::printable;
use unicode_width::UnicodeWidthStr;

pub(super) const INK: &str = "#1c2128";
/// About the width of a character. The font is not known, so this errs on the wide side.
const CHARACTER_WIDTH: f32 = 8.0;

/// A picture. It displays as an `<svg>` element, which can be a file or part of a page.
#[derive(Debug, Clone, PartialEq)]
pub struct Svg {
    width: f32,
    height: f32,
    body: String,
}

impl Svg {
    /// An empty picture of this size, in pixels.
    pub fn new(width: f32, height: f32) -> Self {
        Self { width, height, body: String::new() }
    }

    /// One picture with `pictures` from top to bottom.
    pub fn stack(pictures: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::new(0.0, 0.0);
        for Self { width, height, body } in pictures {
            whole.add(format!(r#"<g transform="translate(0 {})">{body}</g>"#, whole.height));
            whole.width = whole.width.max(width);
            whole.height += height;
        }
        whole
    }

    /// Adds markup as it is. Put any text within it through [`escaped`].
    pub fn add(&mut self, element: String) {
        self.body += &element;
    }

    /// Centres `text` at `x`, on the baseline `y`.
    pub(super) fn text(&mut self, [x, y]: [f32; 2], text: &str, size: u8, colour: &str) {
        let text = escaped(text);
        self.add(format!(
            r#"<text x="{x}" y="{y}" font-size="{size}" fill="{colour}">{text}</text>"#
        ));
    }
}

/// Text as it may stand in SVG: with no markup and no control characters.
pub fn escaped(text: &str) -> String {
    html_escape::encode_text(&printable(text)).into_owned()
}

/// Room for a token with a gap on either side. An ideograph or an emoji takes two columns.
pub(super) fn token_width(token: &str) -> f32 {
    CHARACTER_WIDTH * (token.width().max(3) + 1) as f32
}

impl fmt::Display for Svg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, body } = self;
        write!(
            formatter,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle"><rect width="100%" height="100%" fill="white"/>{body}</svg>"#
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_as_wide_as_its_columns_and_not_its_bytes() {
        for token in ["电影院", "cine\u{301}ma", "nghiệp", "👩\u{200d}🚀🇳🇴🙂"] {
            assert_eq!(token_width(token), token_width("cinema"), "{token}");
        }
    }
}
