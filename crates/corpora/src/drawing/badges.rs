//! Trees with a coloured badge on every node.

use super::svg::{INK, Svg, escaped, token_width};
use super::tree::Layout;
use crate::Tree;

const LEVEL_HEIGHT: f32 = 28.0;
const BADGE_WIDTH: f32 = 38.0;
const BADGE_HEIGHT: f32 = 18.0;

/// What is drawn on one node.
#[derive(Debug, Clone, PartialEq)]
pub struct Badge {
    /// The badge's text, of up to five characters.
    pub text: String,
    /// The badge's red, green and blue. Its text is dark, so these should be light.
    pub colour: [u8; 3],
    /// What a browser shows while the pointer is over the badge.
    pub tooltip: String,
}

/// Draws a tree above its tokens. `badges` are numbered as in [`Tree::children`].
///
/// # Panics
/// If there is not a token for each leaf, or a badge for each node.
pub fn badged_tree_svg(tree: &Tree, tokens: &[impl AsRef<str>], badges: &[Badge]) -> Svg {
    assert_eq!(badges.len(), tree.leaves() + tree.spans().len(), "one badge for each node");
    let widths = tokens.iter().map(|token| token_width(token.as_ref()).max(BADGE_WIDTH + 6.0));
    let layout = Layout::new(tree, widths, LEVEL_HEIGHT);
    let mut svg = layout.draw(tokens, BADGE_HEIGHT + 8.0);
    for (node, Badge { text, colour: [red, green, blue], tooltip }) in badges.iter().enumerate() {
        let [x, y] = layout.point(node);
        let left = x - BADGE_WIDTH / 2.0;
        let top = y - BADGE_HEIGHT / 2.0;
        let lines = Vec::from_iter(tooltip.lines().map(escaped));
        svg.add(format!("<g><title>{}</title>", lines.join("\n")));
        svg.add(format!(
            r##"<rect x="{left}" y="{top}" width="{BADGE_WIDTH}" height="{BADGE_HEIGHT}" rx="9" fill="rgb({red},{green},{blue})" stroke="#8c959f"/>"##
        ));
        svg.text([x, y + 4.0], text, 11, INK);
        svg.add("</g>".to_owned());
    }
    svg
}
