//! A question's paragraphs as one run of tokens, with the places that training points to.

use std::iter;
use std::ops::Range;

use super::Question;
use crate::{Tokeniser, is_punctuation};

/// The words of a title that cannot stand for the thing that it names.
const FUNCTION_WORDS: [&str; 14] =
    ["the", "a", "an", "of", "and", "in", "on", "at", "to", "for", "by", "from", "with", "s"];

/// The paragraphs of a [`Question`], end to end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    /// The tokens of all the sentences. The titles are left out.
    pub tokens: Vec<String>,
    /// Where the answer stands, in a supporting paragraph if one has it.
    pub answer: Option<Range<usize>>,
    /// The token of the first supporting paragraph that leads to the one with the answer.
    pub bridge: Option<usize>,
}

/// A token's letters and digits in lower case, which is all that scoring compares.
fn letters(token: &str) -> String {
    let word = if is_punctuation(token) { "" } else { token };
    word.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The first tokens within `range` whose letters spell `answer`. Failing that, those that contain
/// it, as `American-born` does `American`.
fn find_answer(words: &[String], range: Range<usize>, answer: &str) -> Option<Range<usize>> {
    let mut text = String::new();
    // Where each token starts in `text`, and where the last one ends.
    let mut bounds = vec![0];
    for word in &words[range.clone()] {
        text += word;
        bounds.push(text.len());
    }
    let places = || text.match_indices(answer).map(|(at, _)| at).filter(|_| !answer.is_empty());
    let is_whole = |at: &usize| bounds.contains(at) && bounds.contains(&(at + answer.len()));
    let at = places().find(is_whole).or_else(|| places().next())?;
    let first = bounds.partition_point(|&bound| bound <= at) - 1;
    let end = bounds.partition_point(|&bound| bound < at + answer.len());
    Some(range.start + first..range.start + end)
}

impl Question {
    /// Whether the answer is `yes` or `no`, and then whether it is `yes`.
    pub fn yes_or_no(&self) -> Option<bool> {
        match letters(self.answer.as_deref()?).as_str() {
            "yes" => Some(true),
            "no" => Some(false),
            _ => None,
        }
    }

    /// Cuts the paragraphs into tokens, and finds the answer and the bridge among them.
    pub fn passage(&self, tokeniser: Tokeniser) -> Passage {
        let mut tokens = Vec::new();
        // The supporting paragraphs, each as its title and its tokens.
        let mut supporting = Vec::new();
        for paragraph in &self.context {
            let start = tokens.len();
            tokens.extend(paragraph.1.iter().flat_map(|sentence| tokeniser.cut(sentence)));
            if self.supporting_facts.iter().any(|(title, _)| *title == paragraph.0) {
                supporting.push((paragraph.0.as_str(), start..tokens.len()));
            }
        }
        let Some(answer) = self.answer.as_deref().filter(|_| self.yes_or_no().is_none()) else {
            return Passage { tokens, answer: None, bridge: None };
        };
        let words = Vec::from_iter(tokens.iter().map(|token| letters(token)));
        let content_words = |text: &str| {
            let all = tokeniser.cut(text).into_iter().map(|token| letters(&token));
            all.filter(|word| !word.is_empty() && !FUNCTION_WORDS.contains(&word.as_str()))
        };
        let spelt: String = tokeniser.cut(answer).iter().map(|token| letters(token)).collect();
        let ranges = supporting.iter().map(|(_, range)| range.clone());
        let span =
            ranges.chain(iter::once(0..words.len())).find_map(|at| find_answer(&words, at, &spelt));

        // As in Jiang and Bansal's code, the bridge is a word of the answer's paragraph's title.
        let is_comparison = self.kind.as_ref().is_some_and(|kind| letters(kind) == "comparison");
        let holds_answer =
            |range: &Range<usize>| span.as_ref().is_some_and(|at| range.contains(&at.start));
        let (seconds, firsts): (Vec<_>, Vec<_>) =
            supporting.into_iter().partition(|(_, range)| holds_answer(range));
        let bridge = firsts.first().zip(seconds.first()).filter(|_| !is_comparison).and_then(
            |((first_title, first), (second_title, second))| {
                let is_in_second = |word: &String| words[second.clone()].contains(word);
                let shared = content_words(first_title).filter(is_in_second);
                let mut sought =
                    content_words(second_title).chain(content_words(answer)).chain(shared);
                sought.find_map(|word| first.clone().find(|&at| words[at] == word))
            },
        );
        Passage { tokens, answer: span, bridge }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Paragraph;

    fn passage(answer: &str) -> Passage {
        let paragraph =
            |title: &str, text: &str| Paragraph(title.to_owned(), vec![text.to_owned()]);
        let question = Question {
            answer: Some(answer.to_owned()),
            supporting_facts: vec![("Jaws".to_owned(), 0), ("The Ann Lee".to_owned(), 0)],
            context: vec![
                paragraph("Other", "New York is big."),
                paragraph("Jaws", "The film is by Ann Lee."),
                paragraph("The Ann Lee", "Lee, a Yorkshire-born cook, lives in (New York)."),
            ],
            ..Question::default()
        };
        question.passage(Tokeniser::Current)
    }

    #[test]
    fn the_answer_is_found_in_a_supporting_paragraph_and_the_bridge_in_the_other() {
        let Passage { tokens, answer, bridge } = passage("new York");
        assert_eq!(tokens[answer.clone().unwrap()], ["New", "York"]);
        assert!(answer.unwrap().start > 12);
        assert_eq!(tokens[bridge.unwrap()], "Ann");
    }

    #[test]
    fn part_of_a_token_counts_and_yes_has_no_place() {
        let Passage { tokens, answer, .. } = passage("Yorkshire");
        assert_eq!(tokens[answer.unwrap()], ["Yorkshire-born"]);
        assert!(["Yes", "Paris", "..."].iter().all(|answer| passage(answer).answer.is_none()));
    }
}
