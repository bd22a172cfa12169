//! The tasks in which sentences share their words and differ in how those are put together.

use std::path::{Path, PathBuf};

use compsem_corpora::synthetic::{RoleSwaps, Split};
use compsem_corpora::{Choice, TextExample, plain_words};
use compsem_eval_metrics::Accuracy;
use compsem_files::Error as FileError;

use super::{SentenceTask, TaskScore};

/// The number of role swaps in dev, and in test. They are the same for every encoder and seed.
const ROLE_SWAPS: usize = 1000;

#[derive(Debug)]
pub(super) enum Contrasts {
    /// Dev and test: pairs, and whether each is a paraphrase.
    Paraphrases([Vec<TextExample<bool>>; 2]),
    /// Dev, which may be empty, and test.
    Choices([Vec<Choice>; 2]),
}

impl Contrasts {
    /// `paths` are those of [`SentenceTask::files`].
    pub(super) fn read(task: SentenceTask, paths: &[PathBuf]) -> Result<Self, FileError> {
        Ok(match task {
            SentenceTask::Paws => {
                Self::Paraphrases([paraphrases(&paths[0])?, paraphrases(&paths[1])?])
            }
            SentenceTask::Negation => {
                Self::Choices([Vec::new(), not_empty(Choice::read(&paths[0])?, &paths[0])?])
            }
            _ => Self::Choices(
                [Split::Dev, Split::Test]
                    .map(|split| RoleSwaps::new(split, 0).take(ROLE_SWAPS).collect()),
            ),
        })
    }

    pub(super) fn sentences(&self) -> Vec<&str> {
        match self {
            Self::Paraphrases(splits) => {
                splits.iter().flatten().flat_map(|pair| &pair.texts).map(String::as_str).collect()
            }
            Self::Choices(splits) => splits.iter().flatten().flat_map(Choice::sentences).collect(),
        }
    }

    pub(super) fn score(&self, similarity: &dyn Fn(&str, &str) -> f64) -> TaskScore {
        let [dev, test] = match self {
            Self::Paraphrases(splits) => {
                let scored = |pair: &TextExample<bool>| {
                    (similarity(&pair.texts[0], &pair.texts[1]), pair.target)
                };
                let splits =
                    splits.each_ref().map(|pairs| Vec::from_iter(pairs.iter().map(scored)));
                let threshold = best_threshold(splits[0].clone());
                splits.map(|pairs| {
                    Accuracy::of(pairs.iter().map(|&(score, truth)| (score > threshold, truth)))
                })
            }
            Self::Choices(splits) => splits.each_ref().map(|choices| {
                Accuracy::of(choices.iter().map(|choice| (choice.is_answered_by(similarity), true)))
            }),
        };
        TaskScore::of_accuracy(dev, test.expect("a test set is never empty"))
    }

    /// The score of a rule that needs no learning: for paraphrases the share of word bigrams that a
    /// pair has in common, and for choices the option that has the fewest of the text's words.
    pub(super) fn score_rule(&self) -> TaskScore {
        self.score(&|first, second| {
            let [first, second] = [first, second].map(plain_words);
            match self {
                Self::Paraphrases(_) => {
                    let is_shared =
                        |bigram: &&[String]| second.windows(2).any(|other| other == *bigram);
                    first.windows(2).filter(is_shared).count() as f64
                        / first.len().max(second.len()).max(1) as f64
                }
                Self::Choices(_) => {
                    -(first.iter().filter(|word| second.contains(word)).count() as f64)
                }
            }
        })
    }
}

fn not_empty<T>(items: Vec<T>, path: &Path) -> Result<Vec<T>, FileError> {
    if items.is_empty() { Err(FileError::file(path, "it has no examples")) } else { Ok(items) }
}

fn paraphrases(path: &Path) -> Result<Vec<TextExample<bool>>, FileError> {
    let pair = |TextExample { texts, target }: TextExample<String>| match &*target {
        "0" | "1" => Ok(TextExample { texts, target: target == "1" }),
        _ => Err(FileError::file(path, "its labels must be 0 and 1")),
    };
    not_empty(
        TextExample::read_labelled_pairs(path)?.into_iter().map(pair).collect::<Result<_, _>>()?,
        path,
    )
}

/// The score above which calling a pair a paraphrase is most often right.
fn best_threshold(mut pairs: Vec<(f64, bool)>) -> f64 {
    pairs.sort_by(|first, second| first.0.total_cmp(&second.0));
    let mut best = (0, f64::NEG_INFINITY);
    // How many more are right than if every pair were called a paraphrase.
    let mut gain = 0;
    for tied in pairs.chunk_by(|first, second| first.0 == second.0) {
        gain +=
            tied.iter().map(|&(_, is_paraphrase)| if is_paraphrase { -1 } else { 1 }).sum::<i64>();
        if gain > best.0 {
            best = (gain, tied[0].0);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_never_parts_equal_scores() {
        let pairs =
            vec![(0.9, true), (0.1, false), (0.5, false), (0.5, true), (0.5, true), (0.3, false)];
        assert_eq!(best_threshold(pairs), 0.3);
    }
}
