//! The catalogue's text for distillation, and the sets that must stay out of any text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use compsem_corpora::synthetic::{Adjectives, Negations, RoleSwaps, Split};
use compsem_corpora::{Choice, LabelledOptions, LabelledReader, NliLabel, Synset, SynsetReader};
use compsem_datasets::{Store, file_sha256};
use compsem_distilled::Text;
use compsem_embeddings::{Harness, SentenceTask};
use compsem_search::Definition;
use compsem_tensor::Random;
use sha2::{Digest, Sha256};

use crate::Error;

/// How many rows are taken from each of the catalogue's sets.
pub const DEFAULT_ROWS: usize = 45_000;
const ROLE_LESSONS: usize = 50_000;
/// An adjective is in this many statements, times the root of its count in the text.
const STATEMENTS: usize = 3;
/// An adjective with a lower count is left out.
const RARE_COUNT: usize = 3;
/// A higher count is taken as this.
const COMMON_COUNT: usize = 400;
/// How many questions of each kind are drawn to score the student.
const DEV_LESSONS: usize = 1000;

/// Questions like the lessons, with other words, by the name of what they ask about.
pub type DevLessons = Vec<(&'static str, Vec<Choice>)>;

/// Reads the data of `tasks`, which is downloaded if it is not here.
pub fn read_harness(store: &Store, tasks: &[SentenceTask]) -> Result<Harness, Error> {
    let path = |[set, role]: &[&str; 2]| Ok(store.obtain(set)?.path(role)?.to_owned());
    let with_paths = |&task: &SentenceTask| {
        Ok((task, task.files().iter().map(path).collect::<Result<_, Error>>()?))
    };
    Ok(Harness::read(tasks.iter().map(with_paths).collect::<Result<Vec<_>, Error>>()?)?)
}

/// The folder of the catalogue's WordNet.
pub fn wordnet_folder(store: &Store) -> Result<PathBuf, Error> {
    Ok(store.obtain("wordnet")?.path("noun")?.with_file_name(""))
}

/// The folder that keeps the vectors of the teacher which is made of these `files`.
pub fn teacher_cache(store: &Store, files: &[PathBuf]) -> Result<PathBuf, Error> {
    let checksums = files.iter().map(|file| file_sha256(file)).collect::<Result<String, _>>()?;
    Ok(store.work_folder("teachers").join(hex::encode(&Sha256::digest(checksums)[..8])))
}

/// A student's text while it is put together. The default bars no sentence.
#[derive(Debug, Default)]
pub struct Syllabus {
    /// The text so far.
    pub text: Text,
    /// SemAntoNeg, whose antonyms and templates the lessons must avoid.
    negation_test: Vec<Choice>,
}

impl Syllabus {
    /// An empty text that bars the sentences of the harness and Hill et al.'s descriptions.
    pub fn without_test_sets(store: &Store) -> Result<Self, Error> {
        // The probes have the sentences of `sst`, and single words.
        let tasks = Vec::from_iter(SentenceTask::ALL.into_iter().filter(|task| !task.is_probe()));
        let sentences = read_harness(store, &tasks)?.sentences();
        let concepts = Definition::read(store.obtain("dictionary-concepts")?.path("data")?)?;
        let barred = sentences.words().chain(concepts.iter().map(|concept| concept.gloss.as_str()));
        let negation_test = Choice::read(store.obtain("semantoneg")?.path("data")?)?;
        Ok(Self { text: Text::without(barred), negation_test })
    }

    /// Adds the first `rows` pairs of SNLI and of MultiNLI, and as many of WordNet's words with
    /// their glosses.
    pub fn add_catalogue(&mut self, store: &Store, rows: usize) -> Result<(), Error> {
        for set in ["snli", "multinli"] {
            self.add_inferences(store.obtain(set)?.path("train")?, rows)?;
        }
        let mut synsets = read_synsets(store)?;
        // The sample is the same for every seed, so that the teacher's vectors serve them all.
        Random::new(0).shuffle(&mut synsets);
        for synset in synsets.iter().take(rows) {
            if let Some(word) = synset.words.first() {
                self.text.add_pair([&word.replace('_', " "), &synset.definition], None);
            }
        }
        Ok(())
    }

    fn add_inferences(&mut self, path: &Path, rows: usize) -> Result<(), Error> {
        let options = LabelledOptions { ignores_parses: true, ..LabelledOptions::default() };
        for row in LabelledReader::open(path, &options)?.take(rows) {
            let row = row?;
            let label = NliLabel::ALL.into_iter().find(|label| label.name() == row.label);
            if let [premise, hypothesis] = &row.sentences[..] {
                self.text.add_pair([&premise.raw_text(), &hypothesis.raw_text()], label);
            }
        }
        Ok(())
    }

    /// Adds generated lessons on negation and on roles. Their adjectives are those of the text so far.
    pub fn add_lessons(&mut self, store: &Store, seed: u64) -> Result<DevLessons, Error> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for sentence in self.text.sentences().words() {
            for word in sentence.split([' ', ',', '.']) {
                *counts.entry(word.to_lowercase()).or_default() += 1;
            }
        }
        let count = |word: &str| counts.get(word).copied().unwrap_or_default();
        let is_known = |word: &str| count(word) >= RARE_COUNT;
        let adjectives = Adjectives::new(&read_synsets(store)?, &self.negation_test, is_known);
        let mut negations =
            Negations::new(self.text.sentences().words(), &adjectives, &self.negation_test, seed);
        let dev_negations =
            (0..DEV_LESSONS).map_while(|_| negations.dev_question(&adjectives)).collect();
        let mut statements = Vec::new();
        for (place, word) in adjectives.words.words().enumerate() {
            for _ in 0..STATEMENTS * count(word).min(COMMON_COUNT).isqrt() {
                statements.push((place, negations.statement(word)));
            }
        }
        self.text.set_negations(adjectives, statements);
        for lesson in RoleSwaps::new(Split::Train, seed).take(ROLE_LESSONS) {
            self.text.add_lesson(lesson);
        }
        Ok(vec![
            ("negation", dev_negations),
            ("roles", RoleSwaps::new(Split::Dev, 0).take(DEV_LESSONS).collect()),
        ])
    }
}

fn read_synsets(store: &Store) -> Result<Vec<Synset>, Error> {
    Ok(SynsetReader::open(&wordnet_folder(store)?)?.collect::<Result<_, _>>()?)
}
