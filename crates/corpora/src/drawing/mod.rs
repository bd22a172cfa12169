//! Pictures of trees and of attention. Tokens are escaped, so they cannot act as markup.
//!
//! ```
//! use compsem_corpora::{Tree, drawing};
//!
//! let picture = drawing::tree_text(&Tree::right_branching(3), &["cats", "eat", "fish"], None);
//! assert_eq!(picture, "┬─ cats\n└─┬─ eat\n  └─ fish\n");
//! ```

mod attention_maps;
mod badges;
mod heat_map;
mod svg;
mod text;
mod tree;

pub use attention_maps::{AttentionMap, attention_maps_svg};
pub use badges::{Badge, badged_tree_svg};
pub use heat_map::heat_map_svg;
pub use svg::{Svg, escaped};
pub use text::tree_text;
pub use tree::tree_svg;
