//! Trees as SVG (Figure 8.2).

use super::svg::{INK, Svg, token_width};
use crate::Tree;

const LEVEL_HEIGHT: f32 = 26.0;
const MARGIN: f32 = 20.0;
/// The colour of a weight below 1, where the parser gave some weight to other choices.
const DOUBT: &str = "#c2410c";

/// Draws a tree above its tokens. `weights` has one number for each of [`Tree::spans`].
///
/// # Panics
/// If there is not a token for each leaf, or a weight for each span.
pub fn tree_svg(tree: &Tree, tokens: &[impl AsRef<str>], weights: Option<&[f32]>) -> Svg {
    assert_eq!(tokens.len(), tree.leaves(), "one token for each leaf");
    // Each node's centre, and its height above the leaves.
    let mut places = Vec::new();
    let mut right = MARGIN / 2.0;
    for width in tokens.iter().map(|token| token_width(token.as_ref())) {
        places.push([right + width / 2.0, 0.0_f32]);
        right += width;
    }
    let children = tree.children();
    for children in &children {
        let centre = places[children[0]][0].midpoint(places[children[children.len() - 1]][0]);
        let highest = children.iter().map(|&child| places[child][1]).fold(0.0, f32::max);
        places.push([centre, highest + LEVEL_HEIGHT]);
    }

    let floor = MARGIN + places[places.len() - 1][1];
    let mut svg = Svg::new(right + MARGIN / 2.0, floor + 1.5 * MARGIN);
    for (token, [x, _]) in tokens.iter().zip(&places) {
        svg.text([*x, floor + 15.0], token.as_ref(), 14, INK);
    }
    for (branch, children) in children.iter().enumerate() {
        let [x, height] = places[tree.leaves() + branch];
        let y = floor - height;
        let arm =
            |&child: &usize| format!("M{x} {y}H{}V{}", places[child][0], floor - places[child][1]);
        let path: String = children.iter().map(arm).collect();
        svg.add(format!(r#"<path d="{path}" fill="none" stroke="{INK}"/>"#));
        if let Some(weight) = weights.map(|weights| weights[branch]) {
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
