//! Trees for a terminal.

use compsem_files::printable;

use crate::Tree;

/// Draws a tree sideways with a token on each line, so that no sentence is too long for the screen.
/// `weights` has one number for each of [`Tree::spans`].
///
/// # Panics
/// If there is not a token for each leaf, or a weight for each span.
pub fn tree_text(tree: &Tree, tokens: &[impl AsRef<str>], weights: Option<&[f32]>) -> String {
    let children = tree.children();
    let leaves = tree.leaves();
    let mut picture = String::new();
    // Each node to draw, with what comes before it on its first line and on its later ones.
    let mut open = vec![(leaves + children.len() - 1, String::new(), String::new())];
    while let Some((node, first_line, later_lines)) = open.pop() {
        let Some(branch) = node.checked_sub(leaves) else {
            let gap = if first_line.is_empty() { "" } else { " " };
            picture += &format!("{first_line}{gap}{}\n", printable(tokens[node].as_ref()));
            continue;
        };
        let weight = weights.map(|weights| format!("{:.2}─", weights[branch])).unwrap_or_default();
        let indent = later_lines + &" ".repeat(weight.chars().count());
        let last = children[branch].len() - 1;
        open.extend(children[branch].iter().enumerate().rev().map(|(at, &child)| match at {
            0 => (child, format!("{first_line}{weight}┬─"), format!("{indent}│ ")),
            _ if at < last => (child, format!("{indent}├─"), format!("{indent}│ ")),
            _ => (child, format!("{indent}└─"), format!("{indent}  ")),
        }));
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_stand_before_their_branch_and_escapes_are_disarmed() {
        let tree = Tree::from_spans(4, [0..3, 0..4]).unwrap();
        let expected =
            ["0.73─┬─1.00─┬─ a", "     │      ├─ b", "     │      └─ c", "     └─ \u{fffd}[2J"];
        let picture = tree_text(&tree, &["a", "b", "c", "\x1b[2J"], Some(&[1.0, 0.73]));
        assert_eq!(picture.lines().collect::<Vec<_>>(), expected);
    }
}
