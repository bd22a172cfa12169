//! Trees as SVG (Figure 8.2).

use super::svg::{INK, Svg, token_width};
use crate::Tree;

const LEVEL_HEIGHT: f32 = 26.0;
const MARGIN: f32 = 20.0;
/// The colour of a weight below 1, where the parser gave some weight to other choices.
const DOUBT: &str = "#c2410c";

/// Where the nodes of a tree stand, numbered as in [`Tree::children`].
pub(super) struct Layout {
    /// Each node's centre, and its height above the leaves.
    places: Vec<[f32; 2]>,
    children: Vec<Vec<usize>>,
    /// The depth of the leaves in the picture.
    floor: f32,
    width: f32,
}

impl Layout {
    /// Takes the width of each leaf.
    pub(super) fn new(tree: &Tree, widths: impl Iterator<Item = f32>, level_height: f32) -> Self {
        let mut places = Vec::new();
        let mut right = MARGIN / 2.0;
        for width in widths {
            places.push([right + width / 2.0, 0.0_f32]);
            right += width;
        }
        assert_eq!(places.len(), tree.leaves(), "one token for each leaf");
        let children = tree.children();
        for children in &children {
            let centre = places[children[0]][0].midpoint(places[children[children.len() - 1]][0]);
            let highest = children.iter().map(|&child| places[child][1]).fold(0.0, f32::max);
            places.push([centre, highest + level_height]);
        }
        let floor = MARGIN + places[places.len() - 1][1];
        Self { places, children, floor, width: right + MARGIN / 2.0 }
    }

    pub(super) fn point(&self, node: usize) -> [f32; 2] {
        [self.places[node][0], self.floor - self.places[node][1]]
    }

    /// A picture of the branches, with the tokens `drop` pixels below the leaves.
    pub(super) fn draw(&self, tokens: &[impl AsRef<str>], drop: f32) -> Svg {
        let mut svg = Svg::new(self.width, self.floor + drop + 0.75 * MARGIN);
        for (leaf, token) in tokens.iter().enumerate() {
            svg.text([self.point(leaf)[0], self.floor + drop], token.as_ref(), 14, INK);
        }
        for (branch, children) in self.children.iter().enumerate() {
            let [x, y] = self.point(tokens.len() + branch);
            let ends = children.iter().map(|&child| self.point(child));
            let path: String = ends.map(|[to_x, to_y]| format!("M{x} {y}H{to_x}V{to_y}")).collect();
            svg.add(format!(r#"<path d="{path}" fill="none" stroke="{INK}"/>"#));
        }
        svg
    }
}

/// Draws a tree above its tokens. `weights` has one number for each of [`Tree::spans`].
///
/// # Panics
/// If there is not a token for each leaf, or a weight for each span.
pub fn tree_svg(tree: &Tree, tokens: &[impl AsRef<str>], weights: Option<&[f32]>) -> Svg {
    let widths = tokens.iter().map(|token| token_width(token.as_ref()));
    let layout = Layout::new(tree, widths, LEVEL_HEIGHT);
    let mut svg = layout.draw(tokens, 15.0);
    if let Some(weights) = weights {
        assert_eq!(weights.len(), tree.spans().len(), "one weight for each span");
        for (branch, &weight) in weights.iter().enumerate() {
            let [x, y] = layout.point(tree.leaves() + branch);
            let colour = if weight < 0.995 { DOUBT } else { INK };
            svg.text([x, y + 12.0], &format!("{weight:.2}"), 10, colour);
        }
    }
    svg
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_stay_text_and_doubtful_weights_are_coloured() {
        let svg = tree_svg(&Tree::left_branching(3), &["<script>", "&", "c"], Some(&[1.0, 0.73]));
        let svg = svg.to_string();
        assert!(svg.contains(">&lt;script&gt;<") && svg.contains(">&amp;<"));
        assert!(
            svg.contains(&format!("{DOUBT}\">0.73<")) && svg.contains(&format!("{INK}\">1.00<"))
        );
    }
}
