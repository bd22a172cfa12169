//! Scoring analogy sets as vecto does.

use compsem_tensor::Random;
use compsem_tensor::kernels::dot_product;
use rayon::prelude::*;
use serde::Serialize;

use super::analogy_files::{AnalogySet, Section};
use crate::model::normalised_text;
use crate::query::{Method, Search, Space, Unit, UnitPair};

/// Cosines are binned by tenths, with negative ones in the first bin.
const BINS: usize = 10;

/// Counts of questions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    /// The questions that were answered correctly.
    pub correct: usize,
    /// The questions whose words all have a vector.
    pub covered: usize,
    /// All the questions.
    pub total: usize,
}

/// The result for one relation: a BATS file, or a section of Google's questions.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Relation {
    /// The relation's name.
    pub name: String,
    /// The relation's BATS folder, or `semantic` or `syntactic`.
    pub category: String,
    /// The counts of the relation's questions.
    pub tally: Tally,
    /// The questions that count: all for a pairwise method, where an unknown word is a miss, and
    /// the covered ones for the others.
    pub asked: usize,
}

/// The result of one method on a set.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AnalogyScore {
    /// Each relation, in the set's order.
    pub relations: Vec<Relation>,
    /// Covered questions by the cosine of b and its answer: below 0.1, below 0.2, and so on.
    pub by_answer_cosine: [Tally; BINS],
    /// Covered questions by the cosine of a and a′, which only pairwise methods have.
    pub by_example_cosine: [Tally; BINS],
}

impl Relation {
    /// The share of correct answers. `None` if no question counts.
    pub fn accuracy(&self) -> Option<f64> {
        (self.asked > 0).then(|| self.tally.correct as f64 / self.asked as f64)
    }
}

impl AnalogyScore {
    /// The categories, in order.
    pub fn categories(&self) -> Vec<&str> {
        let mut names: Vec<&str> =
            self.relations.iter().map(|relation| relation.category.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The mean accuracy of the relations of `category`, or of all, and their summed counts.
    pub fn summary(&self, category: Option<&str>) -> (Option<f64>, Tally) {
        let is_chosen = |one: &&Relation| category.is_none_or(|name| one.category == name);
        let chosen = self.relations.iter().filter(is_chosen);
        let accuracies: Vec<f64> = chosen.clone().filter_map(Relation::accuracy).collect();
        let mut sum = Tally::default();
        chosen.for_each(|relation| sum.add(relation.tally));
        let mean = accuracies.iter().sum::<f64>() / accuracies.len() as f64;
        ((!accuracies.is_empty()).then_some(mean), sum)
    }
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.correct += other.correct;
        self.covered += other.covered;
        self.total += other.total;
    }
}

/// One covered question.
struct Outcome {
    is_correct: bool,
    answer_cosine: f32,
    example_cosine: Option<f32>,
}

impl AnalogySet {
    /// Scores `method` on the set. Pairwise methods answer each question; the others leave one pair
    /// out and learn from the rest. `seed` draws LRCos's random words.
    pub fn score(&self, space: &Space, method: Method, seed: u64) -> AnalogyScore {
        let sections = self.sections.par_iter().enumerate();
        let results: Vec<_> = sections
            .map(|(at, section)| {
                answer(section, space, method, Random::with_stream(seed, at as u64))
            })
            .collect();
        let mut score = AnalogyScore {
            relations: Vec::new(),
            by_answer_cosine: Default::default(),
            by_example_cosine: Default::default(),
        };
        for (section, (outcomes, total)) in self.sections.iter().zip(results) {
            let bin = |cosine: f32| ((cosine * BINS as f32) as usize).min(BINS - 1);
            let correct = outcomes.iter().filter(|outcome| outcome.is_correct).count();
            let tally = Tally { correct, covered: outcomes.len(), total };
            for outcome in &outcomes {
                let one = Tally { correct: outcome.is_correct.into(), covered: 1, total: 1 };
                score.by_answer_cosine[bin(outcome.answer_cosine)].add(one);
                if let Some(cosine) = outcome.example_cosine {
                    score.by_example_cosine[bin(cosine)].add(one);
                }
            }
            let asked = if method.is_pairwise() { total } else { tally.covered };
            score.relations.push(Relation {
                name: section.name.clone(),
                category: section.category.clone(),
                tally,
                asked,
            });
        }
        score
    }
}

/// The outcomes of the covered questions, and the number of all questions.
fn answer(
    section: &Section,
    space: &Space,
    method: Method,
    mut random: Random,
) -> (Vec<Outcome>, usize) {
    let unit = |word: &String| Unit::of(space.vectors, word);
    let mut search = Search::default();
    let sources: Vec<Option<Unit>> = section.pairs.iter().map(|pair| unit(&pair.source)).collect();
    let first_answers: Vec<Option<Unit>> =
        section.pairs.iter().map(|pair| unit(&pair.answers[0])).collect();
    let known_answers: Vec<Option<Unit>> =
        section.pairs.iter().map(|pair| pair.answers.iter().find_map(unit)).collect();
    let example = |pair: usize| -> Option<UnitPair> {
        Some([sources[pair].as_ref()?, first_answers[pair].as_ref()?])
    };
    let askable = |pair: usize| -> Option<UnitPair> {
        Some([sources[pair].as_ref()?, known_answers[pair].as_ref()?])
    };
    let cosine = |[source, answer]: UnitPair| dot_product(&source.vector, &answer.vector);
    let others = |pair: usize| (0..section.pairs.len()).filter(move |&other| other != pair);

    let mut asked = Vec::new();
    let mut total = section.pairs.len();
    if method.is_pairwise() {
        let every = || {
            (0..total).flat_map(|shown| others(shown).map(move |asked| [shown, asked])).collect()
        };
        let questions: Vec<[usize; 2]> = section.questions.clone().unwrap_or_else(every);
        total = questions.len();
        let mut probe =
            |unit: &Option<Unit>| unit.as_ref().map_or(0, |one| search.probe(&one.vector));
        let source_probes = Vec::from_iter(sources.iter().map(&mut probe));
        let answer_probes = Vec::from_iter(first_answers.iter().map(&mut probe));
        for [shown, pair] in questions {
            if let Some((a, b)) = example(shown).zip(askable(pair)) {
                let probes = [source_probes[shown], answer_probes[shown], source_probes[pair]];
                search.ask_pairwise(method, [a[0], a[1], b[0]], probes);
                asked.push((pair, cosine(b), Some(cosine(a))));
            }
        }
    } else {
        for pair in 0..total {
            let examples: Vec<UnitPair> = others(pair).filter_map(example).collect();
            if let Some(b) = askable(pair).filter(|_| !examples.is_empty()) {
                search.ask_of_set(space, method, &examples, b[0], &mut random);
                asked.push((pair, cosine(b), None));
            }
        }
    }

    let outcomes = search.run(space, 1).into_iter().zip(asked).map(
        |(best, (pair, answer_cosine, example_cosine))| {
            let fold = |word: &str| normalised_text(word).to_lowercase();
            let guess = best.first().map(|&(row, _)| fold(space.word(row)));
            let is_correct =
                section.pairs[pair].answers.iter().any(|answer| guess == Some(fold(answer)));
            Outcome { is_correct, answer_cosine, example_cosine }
        },
    );
    (outcomes.collect(), total)
}
