//! Questions that take two hops, about people and works with made-up names.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Split, one_of};
use crate::{Paragraph, Question};

const PEOPLE: usize = 3;
const CONSONANTS: &[u8] = b"bdfgklmnprstvz";
const VOWELS: &[u8] = b"aeiou";
/// A kind of work, what its maker did, and what its maker is called.
const WORKS: [[&str; 3]; 3] = [
    ["film", "directed", "director"],
    ["novel", "written", "author"],
    ["company", "founded", "founder"],
];
/// The values of each of the two traits that comparisons ask about.
const TRAITS: [&str; 2] =
    ["French|Greek|Polish|Swedish|Danish|Dutch", "painter|singer|lawyer|doctor|farmer|teacher"];

/// Bridge questions and comparisons, in turn, each with two paragraphs for each of three people.
///
/// A bridge asks where the maker of a work was born, or lives. A comparison asks whether two people
/// both have a trait. All the works of a question are of one kind, so only the names tell the
/// paragraphs apart, and the three [`Split`]s share no name.
#[derive(Debug, Clone)]
pub struct TwoHops {
    random: ChaCha8Rng,
    split: Split,
    count: usize,
}

struct Person {
    name: String,
    work: String,
    /// The birthplace and the home.
    places: [String; 2],
    traits: [&'static str; 2],
}

impl TwoHops {
    /// Starts the questions that `seed` fixes.
    pub fn new(split: Split, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(split as u64);
        Self { random, split, count: 0 }
    }

    /// A name that is not among `taken`. The sum of its letters says which split may use it.
    fn name(&mut self, taken: &mut Vec<String>) -> String {
        loop {
            let letters = [CONSONANTS, VOWELS].into_iter().cycle().take(7);
            let letters = letters.map(|set| *set.choose(&mut self.random).expect("it has letters"));
            let mut name: String = letters.map(char::from).collect();
            let is_own = name.bytes().map(usize::from).sum::<usize>() % 3 == self.split as usize;
            name[..1].make_ascii_uppercase();
            if is_own && !taken.contains(&name) {
                return taken.push_mut(name).clone();
            }
        }
    }

    fn people(&mut self) -> [Person; PEOPLE] {
        let mut taken = Vec::new();
        std::array::from_fn(|_| Person {
            name: self.name(&mut taken),
            work: self.name(&mut taken),
            places: [(); 2].map(|()| self.name(&mut taken)),
            traits: TRAITS.map(|values| one_of(values, &mut self.random)),
        })
    }

    /// Gives the people their traits, and returns a question about the first two with its answer.
    fn comparison(&mut self, people: &mut [Person; PEOPLE]) -> (String, bool) {
        let which = self.random.random_range(0..TRAITS.len());
        let asked = one_of(TRAITS[which], &mut self.random);
        let is_true = self.random.random_bool(0.5);
        let failures = [[true, false], [false, true], [false, false]];
        let failure = *failures.choose(&mut self.random).expect("there are three");
        let [first, second] = if is_true { [true; 2] } else { failure };
        for (person, has) in people.iter_mut().zip([first, second, self.random.random_bool(0.5)]) {
            while (person.traits[which] == asked) != has {
                person.traits[which] = one_of(TRAITS[which], &mut self.random);
            }
        }
        let article = ["", "a "][which];
        let [first, second, _] = people.each_ref().map(|person| &person.name);
        (format!("Is each of {first} and {second} {article}{asked}?"), is_true)
    }

    fn paragraphs(&mut self, people: &[Person], [work, made, _]: [&str; 3]) -> Vec<Paragraph> {
        let mut paragraphs = Vec::new();
        for Person { name, work: title, places: [birthplace, home], traits: [nation, job] } in
            people
        {
            let mut facts = [format!("was born in {birthplace}"), format!("lives in {home}")];
            facts.shuffle(&mut self.random);
            let life = format!("{name} is a {nation} {job} who {}.", facts.join(" and "));
            paragraphs.push(Paragraph(name.clone(), vec![life]));
            let credit = format!("{title} is a {work} {made} by {name}.");
            paragraphs.push(Paragraph(title.clone(), vec![credit]));
        }
        paragraphs.shuffle(&mut self.random);
        paragraphs
    }
}

impl Iterator for TwoHops {
    type Item = Question;

    fn next(&mut self) -> Option<Question> {
        self.count += 1;
        let mut people = self.people();
        let work @ [_, _, maker] = *WORKS.choose(&mut self.random)?;
        let (kind, text, answer, titles) = if self.count % 2 == 1 {
            let Person { name, work, places, .. } = &people[0];
            let asked = self.random.random_range(0..places.len());
            let text = match asked {
                0 => format!("Where was the {maker} of {work} born?"),
                _ => format!("Where does the {maker} of {work} live?"),
            };
            ("bridge", text, places[asked].as_str(), [work, name])
        } else {
            let (text, is_true) = self.comparison(&mut people);
            (
                "comparison",
                text,
                if is_true { "yes" } else { "no" },
                [&people[0].name, &people[1].name],
            )
        };
        Some(Question {
            id: self.count.to_string(),
            text,
            answer: Some(answer.to_owned()),
            kind: Some(kind.to_owned()),
            supporting_facts: titles.map(|title| (title.clone(), 0)).into(),
            context: self.paragraphs(&people, work),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Tokeniser;

    #[test]
    fn each_answer_follows_from_the_paragraphs() {
        for question in TwoHops::new(Split::Train, 1).take(200) {
            let words = Tokeniser::Current.cut(&question.text);
            let about = |title: &str| {
                let paragraph = question.context.iter().find(|paragraph| paragraph.0 == title);
                paragraph.unwrap().1[0].trim_end_matches('.').to_owned()
            };
            if let Some(is_true) = question.yes_or_no() {
                let has = |name: &String| about(name).contains(&words[words.len() - 2]);
                assert_eq!(has(&words[3]) && has(&words[5]), is_true, "{question:?}");
                continue;
            }
            let maker = about(&words[5]).rsplit(' ').next().unwrap().to_owned();
            let verb = if words[6] == "born" { "born" } else { "lives" };
            let fact = format!("{verb} in {}", question.answer.as_ref().unwrap());
            assert!(about(&maker).contains(&fact), "{question:?}");
            let passage = question.passage(Tokeniser::Current);
            assert_eq!(passage.tokens[passage.bridge.unwrap() - 1..][..2], ["by", &maker]);
        }
    }

    #[test]
    fn the_splits_share_no_name() {
        let titles = |split| -> HashSet<String> {
            let questions = TwoHops::new(split, 1).take(3000);
            questions.flat_map(|question| question.context).map(|paragraph| paragraph.0).collect()
        };
        assert!(titles(Split::Train).is_disjoint(&titles(Split::Test)));
    }
}
