//! fastText's hashed character n-grams (Bojanowski et al. 2017).

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ngrams {
    pub(crate) shortest: usize,
    pub(crate) longest: usize,
    pub(crate) buckets: usize,
}

impl Ngrams {
    /// The bucket of each n-gram of `<word>`.
    pub(crate) fn of(self, word: &str) -> Vec<usize> {
        // fastText's own end-of-sentence token has none.
        if word == "</s>" || self.buckets == 0 {
            return Vec::new();
        }
        let marked = format!("<{word}>");
        let bounds: Vec<usize> =
            marked.char_indices().map(|(at, _)| at).chain([marked.len()]).collect();
        let letters = bounds.len() - 1;
        let mut buckets = Vec::new();
        for start in 0..letters {
            for length in self.shortest.max(1)..=self.longest.min(letters - start) {
                let is_lone_mark = length == 1 && (start == 0 || start == letters - 1);
                if !is_lone_mark {
                    let ngram = &marked[bounds[start]..bounds[start + length]];
                    buckets.push(hash(ngram) as usize % self.buckets);
                }
            }
        }
        buckets
    }
}

/// The bucket of two words in a row, from their hashes.
pub(crate) fn bigram_bucket([first, second]: [u32; 2], buckets: usize) -> usize {
    let both = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (both >> 32) as usize % buckets
}

/// FNV-1a, but on signed bytes, as every published fastText model was hashed.
pub(crate) fn hash(text: &str) -> u32 {
    text.bytes()
        .fold(2_166_136_261, |hash, byte| (hash ^ byte as i8 as u32).wrapping_mul(16_777_619))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ngrams_count_letters_and_hash_signed_bytes() {
        let ngrams = Ngrams { shortest: 1, longest: 3, buckets: 1000 };
        let expected =
            ["<é", "<éa", "é", "éa", "éa>", "a", "a>"].map(|ngram| hash(ngram) as usize % 1000);
        assert_eq!(ngrams.of("éa"), expected);
        assert_eq!(hash("a"), 0xe40c_292c);
        assert_eq!(
            hash("é"),
            ((2_166_136_261_u32 ^ 0xffff_ffc3).wrapping_mul(16_777_619) ^ 0xffff_ffa9)
                .wrapping_mul(16_777_619)
        );
    }
}
