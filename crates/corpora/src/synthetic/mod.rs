//! Tasks that need no download. Each generator is an endless iterator, fixed by its seed.

mod adjectives;
mod inference;
mod listops;
mod negation;
mod roles;
mod two_hops;

pub use adjectives::{Adjectives, Opposition};
pub use inference::ToyInference;
pub use listops::{ListOps, ListOpsItem};
pub use negation::Negations;
pub use roles::{RoleSwaps, Split};
pub use two_hops::TwoHops;

use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

/// One of the alternatives in `list`, which has a bar between them.
fn one_of(list: &'static str, random: &mut ChaCha8Rng) -> &'static str {
    let alternatives: Vec<&str> = list.split('|').map(str::trim).collect();
    alternatives.choose(random).expect("splitting gives at least one part")
}

/// `words` with single spaces, a capital and a full stop, and with `an` before a vowel.
fn as_sentence(words: &str) -> String {
    let words: Vec<&str> = words.split_ascii_whitespace().collect();
    let is_vowel_next = |at: usize| {
        words.get(at + 1).is_some_and(|next| next.starts_with(['a', 'e', 'i', 'o', 'u']))
    };
    let word = |at: usize| if words[at] == "a" && is_vowel_next(at) { "an" } else { words[at] };
    let mut text = Vec::from_iter((0..words.len()).map(word)).join(" ") + ".";
    text[..1].make_ascii_uppercase();
    text
}
