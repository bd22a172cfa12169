//! Answering rows in batches, without making a pipe's writer wait for a batch to fill.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use anyhow::Result;
use compsem_corpora::Sentence;
use compsem_files::Error;

use super::Source;

const ROWS_AT_ONCE: usize = 512;

struct Row {
    line: usize,
    sentences: Vec<Sentence>,
    /// The cells of the columns that are kept.
    cells: Vec<String>,
}

enum Arrivals {
    /// A file's batches are always full, so that its answers repeat bit for bit.
    File(Box<Source>),
    /// A thread reads ahead, so that a batch can take just the rows that have arrived.
    Stream(Receiver<Result<Row, Error>>),
}

fn read_row(source: &mut Source) -> Option<Result<Row, Error>> {
    let sentences = source.next_row().transpose()?;
    let cells = source.reader.kept_cells().to_vec();
    Some(sentences.map(|sentences| Row { line: source.line, sentences, cells }))
}

impl Arrivals {
    fn new(mut source: Source) -> Self {
        if !source.reader.is_stream() {
            return Self::File(Box::new(source));
        }
        let (sender, receiver) = mpsc::sync_channel(ROWS_AT_ONCE);
        // The thread is never joined: after an error it may still be waiting for input.
        thread::spawn(move || {
            while let Some(row) = read_row(&mut source) {
                let is_bad = row.is_err();
                if sender.send(row).is_err() || is_bad {
                    break;
                }
            }
        });
        Self::Stream(receiver)
    }

    /// The next row. It is `None` at the end, and for a row yet to come unless `waits`.
    fn next(&mut self, waits: bool) -> Option<Result<Row, Error>> {
        match self {
            Self::File(source) => read_row(source),
            Self::Stream(rows) if waits => rows.recv().ok(),
            Self::Stream(rows) => rows.try_recv().ok(),
        }
    }
}

/// Gives every row of `source` an answer, in order. All the rows before a bad one are printed.
///
/// `admit` turns a row into a question, or `None` if it is to be left blank. `answer` takes many
/// questions at once, and `print` gets each with its answer. Any error but the output's is blamed
/// on its row's line.
pub(crate) fn answer_rows<Q, A>(
    source: Source,
    admit: impl FnMut(Vec<Sentence>) -> Result<Option<Q>>,
    answer: impl Fn(&[Q]) -> Result<Vec<A>>,
    mut print: impl FnMut(Option<(&Q, A)>) -> Result<()>,
) -> Result<()> {
    answer_rows_with_cells(source, admit, answer, |_, answered| print(answered))
}

/// As [`answer_rows`], but `print` also gets the row's cells in the columns that are kept.
pub(crate) fn answer_rows_with_cells<Q, A>(
    source: Source,
    mut admit: impl FnMut(Vec<Sentence>) -> Result<Option<Q>>,
    answer: impl Fn(&[Q]) -> Result<Vec<A>>,
    mut print: impl FnMut(&[String], Option<(&Q, A)>) -> Result<()>,
) -> Result<()> {
    let path = source.path().to_owned();
    let mut arrivals = Arrivals::new(source);
    loop {
        let mut questions = Vec::new();
        // Each row's line, its kept cells, and the place of its question.
        let mut rows: Vec<(usize, Vec<String>, Option<usize>)> = Vec::new();
        let mut bad_row = None;
        while rows.len() < ROWS_AT_ONCE
            && bad_row.is_none()
            && let Some(row) = arrivals.next(rows.is_empty())
        {
            let admitted =
                row.map_err(anyhow::Error::from).and_then(|Row { line, sentences, cells }| {
                    let question = admit(sentences).map_err(|error| blame(error, &path, line))?;
                    rows.push((line, cells, question.is_some().then_some(questions.len())));
                    questions.extend(question);
                    Ok(())
                });
            bad_row = admitted.err();
        }
        if rows.is_empty() && bad_row.is_none() {
            return Ok(());
        }

        // If the batch fails, its questions are asked one by one, to find the row at fault.
        let mut answers = answer(&questions).unwrap_or_default().into_iter();
        for (line, cells, place) in rows {
            let mut print_row = || {
                let Some(place) = place else { return print(&cells, None) };
                let found = match answers.next() {
                    Some(found) => found,
                    None => answer(&questions[place..=place])?.remove(0),
                };
                print(&cells, Some((&questions[place], found)))
            };
            print_row().map_err(|error| blame(error, &path, line))?;
        }
        if let Some(error) = bad_row {
            return Err(error);
        }
    }
}

pub(super) fn blame(error: anyhow::Error, path: &Path, line: usize) -> anyhow::Error {
    if error.is::<io::Error>() {
        error
    } else {
        error.context(format!("{}:{line}", path.display()))
    }
}
