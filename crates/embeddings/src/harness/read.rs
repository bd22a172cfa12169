//! From a task's files to its questions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use compsem_corpora::{TextExample, Vocab};
use compsem_files::Error as FileError;

use super::contrasts::Contrasts;
use super::task::Source;
use super::{SentenceTask, probes};
use crate::error::Error;

/// MSRP has no dev set, so every tenth training pair is held out.
const HELD_OUT: usize = 10;

/// The distinct sentences of each source.
pub(super) type Texts = BTreeMap<Source, Vocab>;

/// Sentences or words, as rows of their sources, and the answer.
pub(super) type Item<T> = (Vec<(Source, usize)>, T);

#[derive(Debug)]
pub(super) enum Questions {
    /// Dev and test.
    Ratings([Vec<Item<f64>>; 2]),
    /// Train, dev and test.
    Classes([Vec<Item<usize>>; 3]),
    Contrasts(Contrasts),
}

/// `paths` are those of [`SentenceTask::files`].
pub(super) fn questions(
    task: SentenceTask,
    paths: &[PathBuf],
    texts: &mut Texts,
) -> Result<Questions, Error> {
    let mut row = |source, text: &str| (source, texts.entry(source).or_default().add(text).index());
    let source = task.source();
    if task.tests_composition() {
        let contrasts = Contrasts::read(task, paths)?;
        contrasts.sentences().into_iter().for_each(|text| _ = row(source, text));
        return Ok(Questions::Contrasts(contrasts));
    }
    let mut labels = Vocab::default();
    let (mut ratings, mut classes) = (Vec::new(), Vec::new());
    for path in paths {
        let mut rows =
            |texts: &[String]| texts.iter().map(|text| row(source, text)).collect::<Vec<_>>();
        let count = if matches!(task, SentenceTask::Sts | SentenceTask::SickRelatedness) {
            let pairs = TextExample::read_rated_pairs(path)?;
            ratings.push(Vec::from_iter(pairs.iter().map(|pair| (rows(&pair.texts), pair.target))));
            pairs.len()
        } else {
            let examples = match source {
                Source::Sst => TextExample::read_sentiment(path)?,
                _ => TextExample::read_labelled_pairs(path)?,
            };
            let item = |example: &TextExample<String>| {
                (rows(&example.texts), labels.add(&example.target).index())
            };
            let mut items: Vec<Item<usize>> = examples.iter().map(item).collect();
            if task.is_probe() {
                let sentences = Vec::from_iter(examples.iter().map(|example| &*example.texts[0]));
                let item = |(at, words, answer): probes::Question| {
                    let words = words.into_iter().map(|word| row(Source::Words, word));
                    (items[at].0.iter().copied().chain(words).collect(), answer)
                };
                items = probes::questions(task, &sentences).into_iter().map(item).collect();
            }
            let count = items.len();
            classes.push(items);
            count
        };
        if count < 2 {
            return Err(FileError::file(path, format!("it has too few examples for {task}")).into());
        }
    }
    if let Some(last) = ratings.split_last_chunk() {
        return Ok(Questions::Ratings(last.1.clone()));
    }
    if task == SentenceTask::Msrp {
        let mut places = 0..;
        let is_held_out =
            |_: &mut _| places.next().is_some_and(|at: usize| at.is_multiple_of(HELD_OUT));
        let dev = classes[0].extract_if(.., is_held_out).collect();
        classes.insert(1, dev);
    }
    Ok(Questions::Classes(classes.try_into().expect("there are three splits")))
}
