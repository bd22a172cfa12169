//! Comparing an answer in words with the true one, as SQuAD and HotpotQA do.

/// An answer's words in lower case, without ASCII punctuation and without articles.
fn normalised(answer: &str) -> Vec<String> {
    let plain = answer.to_lowercase().replace(|letter: char| letter.is_ascii_punctuation(), "");
    let words = plain.split_whitespace().filter(|word| !matches!(*word, "a" | "an" | "the"));
    words.map(str::to_owned).collect()
}

/// Whether two answers have the same words, apart from case, punctuation and articles.
pub fn is_exact_match(given: &str, truth: &str) -> bool {
    normalised(given) == normalised(truth)
}

/// The F1 of the words of two answers, compared as for [`is_exact_match`]. A `yes` or a `no` scores
/// nothing against any other answer.
pub fn answer_f1(given: &str, truth: &str) -> f64 {
    let [given, truth] = [given, truth].map(normalised);
    let is_yes_or_no = |words: &[String]| words == ["yes"] || words == ["no"];
    if given != truth && (is_yes_or_no(&given) || is_yes_or_no(&truth)) {
        return 0.0;
    }
    overlap_f1(&given, &truth)
}

/// The F1 of two bags of words.
pub fn overlap_f1<T: PartialEq>(first: &[T], second: &[T]) -> f64 {
    let mut unmatched: Vec<&T> = second.iter().collect();
    for word in first {
        if let Some(at) = unmatched.iter().position(|&other| other == word) {
            unmatched.swap_remove(at);
        }
    }
    let shared = second.len() - unmatched.len();
    2.0 * shared as f64 / (first.len() + second.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn articles_and_punctuation_do_not_count_and_a_word_matches_once() {
        assert!(is_exact_match("The U.S. Navy ,", "us navy"));
        assert!(!is_exact_match("navy", "us navy"));
        assert_eq!(answer_f1("navy navy", "the US Navy"), 0.5);
        assert_eq!(answer_f1("no", "No Doubt"), 0.0);
        assert_eq!(answer_f1("No.", "no"), 1.0);
    }
}
