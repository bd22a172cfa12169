//! The leaderboard's distilled encoders, and their rival.

use std::rc::Rc;

use compsem_datasets::Error as DataError;
use compsem_distilled::{Compose, DistilConfig};
use compsem_embeddings::Harness;

use crate::Error;
use crate::distillation::{DEFAULT_ROWS, Syllabus, teacher_cache};
use crate::table::{Row, grouped};
use crate::tables::pretrained;
use crate::tables::sources::{Found, NotFound, Sources, or_advice};
use crate::work::leaderboard::distilled::Student;
use crate::work::leaderboard::rival::WordLlama;

pub(super) fn rows(sources: &Sources) -> Result<Vec<Row<Student>>, Error> {
    let found = or_advice(pretrained::MINILM.model(sources).and_then(|teacher| {
        let cache = teacher_cache(sources.store, teacher.checkpoint.files())?;
        Ok((teacher, cache, Rc::new(syllabus(sources)?.text)))
    }))?;
    let systems = [
        ("Distilled, sum", Compose::Sum),
        ("Distilled, window", Compose::Window),
        ("Distilled, tree", Compose::Tree),
    ];
    let row = |(system, compose)| {
        let config =
            DistilConfig { compose, seed: sources.settings.seed, ..DistilConfig::default() };
        let student = found.clone().map(|(teacher, cache, text)| {
            let count = grouped(text.sentences().len());
            let data = format!(
                "all-MiniLM-L6-v2's vectors of {count} texts of SNLI, MultiNLI and WordNet"
            );
            (Student { teacher, cache, text, config }, data)
        });
        Row::new(system, None, student)
    };
    Ok(systems.map(row).into())
}

fn syllabus(sources: &Sources) -> Found<Syllabus> {
    let Sources { settings, store, .. } = sources;
    let read = || {
        let mut syllabus = Syllabus::without_test_sets(store)?;
        syllabus.add_catalogue(
            store,
            settings.limit.map_or(DEFAULT_ROWS, |limit| limit.clamp(100, DEFAULT_ROWS)),
        )?;
        syllabus.add_lessons(store, settings.seed)?;
        Ok(syllabus)
    };
    read().map_err(|error| match error {
        Error::Data(reason @ DataError::Download { .. }) => {
            NotFound::Missing(format!("Missing: run again when online ({reason})."))
        }
        other => NotFound::Failed(other),
    })
}

pub(super) fn rival(harness: &Rc<Harness>) -> Row<WordLlama> {
    let found = WordLlama::working_version().map(|version| {
        let data = format!("Pretrained elsewhere: WordLlama {version}");
        (WordLlama { version, harness: harness.clone() }, data)
    });
    let advice = "Missing: a `python3` in which WordLlama works, such as that of `cargo xtask compare` in target/peers.";
    Row::new("WordLlama, 256D", None, found.ok_or_else(|| advice.to_owned()))
}
