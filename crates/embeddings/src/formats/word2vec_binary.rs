//! word2vec's binary format: a line of sizes, then each word, a space and its raw floats. Some
//! writers end each vector with a line feed.

use std::path::Path;

use compsem_files::{Error, Input, stream_atomically};

use super::binary_input::BinaryInput;
use super::collector::Collector;
use super::{LoadOptions, check_promise, known_size, sizes};
use crate::model::WordVectors;

pub(super) fn read(input: Input, options: &LoadOptions) -> Result<WordVectors, Error> {
    let path = input.path().to_owned();
    parse(BinaryInput(input), &path, options).map_err(|problem| Error::file(&path, problem))
}

fn parse(
    mut input: BinaryInput,
    path: &Path,
    options: &LoadOptions,
) -> Result<WordVectors, String> {
    let header = input.word(b'\n', true).ok().and_then(|line| sizes(&line));
    let [words, dimensions] =
        header.ok_or("this is not word2vec's binary format, which opens with a line of sizes")?;
    check_promise(known_size(&input.0), [words, dimensions], size_of::<f32>())?;

    let mut collector = Collector::new(dimensions, options);
    let mut vector = vec![0.0; dimensions];
    for entry in 1..=words {
        let in_entry = |problem| format!("entry {entry} of {words}: {problem}");
        let word = input.word(b' ', options.lossy).map_err(in_entry)?;
        input.vector(&mut vector).map_err(in_entry)?;
        let place = || format!("{}: entry {entry}", path.display());
        collector.push(word.trim_start_matches(['\n', '\r']), &vector, place).map_err(in_entry)?;
    }
    if !input.is_finished()? {
        return Err(format!("the header gives {words} words, but more follows them"));
    }
    Ok(collector.finish())
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    stream_atomically(path, |file| {
        writeln!(file, "{} {}", vectors.vocab.len(), vectors.dimensions)?;
        vectors.entries().try_for_each(|(word, vector)| {
            file.write_all(&[word.as_bytes(), b" ", bytemuck::cast_slice(vector), b"\n"].concat())
        })
    })
}
