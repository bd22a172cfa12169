//! WordNet's adjectives: which are alike, and which are opposed.

use std::collections::{HashMap, HashSet};

use crate::{Choice, Synset, Vocab, plain_words};

const ANTONYM: &str = "!";
const SIMILAR: &str = "&";
/// One in this many of WordNet's oppositions is kept for dev.
const DEV_SHARE: usize = 8;
const NEGATIVE_PREFIXES: [&str; 7] = ["un", "in", "im", "il", "ir", "non", "dis"];

/// Two direct antonyms, each with the adjectives that are similar to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opposition {
    /// Places among [`Adjectives::words`]. A direct antonym is surer than the rest, and so is listed twice.
    pub sides: [Vec<usize>; 2],
    /// Which side is the negative one, if an affix marks it, as in *unhappy* or *useless*.
    pub negative: Option<usize>,
}

/// Some adjectives, with their relations.
#[derive(Debug, Clone, Default)]
pub struct Adjectives {
    /// The adjectives.
    pub words: Vocab,
    /// For each adjective, its synonyms and those that WordNet calls similar.
    pub similar: Vec<Vec<usize>>,
    /// The oppositions to train on.
    pub oppositions: Vec<Opposition>,
    /// Direct antonyms that no opposition here sets against each other.
    pub(super) dev_pairs: Vec<[usize; 2]>,
}

impl Adjectives {
    /// The adjectives that `is_known` accepts. No opposition has an antonym pair of the questions in
    /// `test` on its two sides, so neither such a pair nor what WordNet derives from it is here.
    pub fn new(synsets: &[Synset], test: &[Choice], is_known: impl Fn(&str) -> bool) -> Self {
        let synsets =
            Vec::from_iter(synsets.iter().filter(|synset| synset.part_of_speech == "adjective"));
        let by_offset: HashMap<&str, &Synset> =
            synsets.iter().map(|&synset| (synset.offset.as_str(), synset)).collect();
        let words: Vocab =
            synsets.iter().flat_map(|synset| &synset.words).filter(|word| is_known(word)).collect();
        let place = |word: &String| Some(words.id(word)?.index());
        let cluster = |synset: &Synset| -> Vec<usize> {
            let links = synset.links.iter().filter(|link| link.symbol == SIMILAR);
            let others = links.filter_map(|link| by_offset.get(link.target.as_str()));
            synset
                .words
                .iter()
                .chain(others.flat_map(|other| &other.words))
                .filter_map(place)
                .collect()
        };
        let mut similar = vec![Vec::new(); words.len()];
        for synset in &synsets {
            let cluster = cluster(synset);
            for word in synset.words.iter().filter_map(place) {
                similar[word].extend(cluster.iter().filter(|&&other| other != word));
            }
        }

        let mut barred: HashSet<[String; 2]> = test.iter().flat_map(swapped_words).collect();
        let mut dev_pairs = Vec::new();
        let mut oppositions = Vec::new();
        for (at, sides) in direct_antonyms(&synsets, &by_offset).into_iter().enumerate() {
            let [(first, _), (second, _)] = sides;
            if barred.contains(&sorted_pair(first, second)) {
                continue;
            }
            if at.is_multiple_of(DEV_SHARE) {
                barred.insert(sorted_pair(first, second));
                dev_pairs.extend(place(first).zip(place(second)).map(<[usize; 2]>::from));
                continue;
            }
            let marks = [is_marked(first, second), is_marked(second, first)];
            oppositions.push(Opposition {
                sides: sides
                    .map(|(word, synset)| place(word).into_iter().chain(cluster(synset)).collect()),
                negative: marks.iter().position(|&is_marked| is_marked),
            });
        }
        oppositions.retain(|Opposition { sides: [firsts, seconds], .. }| {
            let mut pairs =
                firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second]));
            let is_barred = |[first, second]: [usize; 2]| {
                barred.contains(&sorted_pair(words.word_at(first), words.word_at(second)))
            };
            !firsts.is_empty() && !seconds.is_empty() && !pairs.any(is_barred)
        });
        Self { words, similar, oppositions, dev_pairs }
    }
}

/// Each pair of direct antonyms, with their synsets.
fn direct_antonyms<'a>(
    synsets: &[&'a Synset],
    by_offset: &HashMap<&str, &'a Synset>,
) -> Vec<[(&'a String, &'a Synset); 2]> {
    let mut pairs = Vec::new();
    for &synset in synsets {
        // Each link is stored in both directions.
        for link in
            synset.links.iter().filter(|link| link.symbol == ANTONYM && link.target > synset.offset)
        {
            let Some(&other) = by_offset.get(link.target.as_str()) else { continue };
            let [own_place, other_place] = link.words.map(|place| place.saturating_sub(1));
            let words = synset.words.get(own_place).zip(other.words.get(other_place));
            pairs.extend(words.map(|(word, antonym)| [(word, synset), (antonym, other)]));
        }
    }
    pairs
}

fn is_marked(word: &str, antonym: &str) -> bool {
    word.strip_suffix(antonym).is_some_and(|prefix| NEGATIVE_PREFIXES.contains(&prefix))
        || (word.ends_with("less") && !antonym.ends_with("less"))
}

fn sorted_pair(first: &str, second: &str) -> [String; 2] {
    let mut pair = [first, second].map(str::to_lowercase);
    pair.sort();
    pair
}

/// Each word that an option drops from the text, with each that it adds.
fn swapped_words(choice: &Choice) -> Vec<[String; 2]> {
    let words = plain_words(&choice.text);
    let mut pairs = Vec::new();
    for option in choice.options.iter().map(|option| plain_words(option)) {
        for dropped in words.iter().filter(|word| !option.contains(word)) {
            let added = option.iter().filter(|word| !words.contains(word));
            pairs.extend(added.map(|added| sorted_pair(dropped, added)));
        }
    }
    pairs
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    const WORDNET: &str = "01 00 a 01 wet 0 001 ! 02 a 0101 | x
        02 00 a 01 dry 0 001 ! 01 a 0101 | x
        03 00 a 01 good 0 002 ! 04 a 0101 & 05 a 0000 | x
        04 00 a 01 bad 0 001 ! 03 a 0101 | x
        05 00 s 01 great 0 001 & 03 a 0000 | x
        06 00 a 01 unfair 0 002 ! 07 a 0101 & 08 a 0000 | x
        07 00 a 01 fair 0 001 ! 06 a 0101 | x
        08 00 s 01 biased 0 001 & 06 a 0000 | x
        09 00 a 02 moral 0 good 0 001 ! 10 a 0101 | x
        10 00 a 02 immoral 0 bad 0 001 ! 09 a 0101 | x";

    /// Some adjectives, and the test that they avoid.
    pub(crate) fn example() -> (Adjectives, [Choice; 1]) {
        let options = ["It's bad.", "It's not good.", "It's not bad."].map(str::to_owned).into();
        let test = [Choice { text: "It's good.".to_owned(), options, answer: 2 }];
        (Adjectives::new(&Synset::of_lines(WORDNET), &test, |_| true), test)
    }

    #[test]
    fn no_opposition_has_a_pair_of_the_test_or_of_dev() {
        let (Adjectives { words, similar, oppositions, dev_pairs }, _) = example();
        let places = |names: &[&str]| {
            Vec::from_iter(names.iter().map(|name| words.id(name).unwrap().index()))
        };
        let sides = [places(&["unfair", "unfair", "biased"]), places(&["fair", "fair"])];
        assert_eq!(oppositions, [Opposition { sides, negative: Some(0) }]);
        assert_eq!(dev_pairs.as_flattened(), places(&["wet", "dry"]));
        assert_eq!(similar[places(&["good"])[0]], places(&["great", "moral"]));
    }
}
