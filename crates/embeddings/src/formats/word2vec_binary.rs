//! word2vec's binary format: a line of sizes, then each word, a space and its raw floats. Some
//! writers end each vector with a line feed.

use std::path::Path;

use compsem_files::{Error, stream_atomically};

use super::binary_input::BinaryInput;
use super::collector::Collector;
use super::{LoadOptions, check_promise, sizes};
use crate::WordVectors;

const NO_HEADER: &str = "this is not word2vec's binary format, nor fastText's of version 11 or 12. If it is in \
                         fastText's oldest format, which has no version, use the .vec file that came with it";

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<WordVectors, Error> {
    let mut input = BinaryInput::open(path)?;
    let header = input.word(b'\n', true).ok().and_then(|line| sizes(&line));
    let [words, dimensions] = header.ok_or_else(|| Error::file(path, NO_HEADER))?;
    check_promise(path, [words, dimensions], size_of::<f32>())
        .map_err(|problem| Error::file(path, problem))?;

    let (mut collector, mut vector) = (Collector::new(dimensions, options), vec![0.0; dimensions]);
    for entry in 1..=words {
        let word = input
            .word(b' ', options.lossy)
            .and_then(|word| input.vector(&mut vector).map(|()| word));
        let word = word
            .map_err(|problem| Error::file(path, format!("entry {entry} of {words}: {problem}")))?;
        collector.push(word.trim_start_matches(['\n', '\r']), &vector, || {
            format!("{}: entry {entry}", path.display())
        });
    }
    if !input.is_finished().map_err(|problem| Error::file(path, problem))? {
        return Err(Error::file(
            path,
            format!("the header gives {words} words, but more follows them"),
        ));
    }
    Ok(collector.finish())
}

pub(super) fn write(vectors: &WordVectors, path: &Path) -> Result<(), Error> {
    vectors.check_words(path, |word| !word.contains(' '))?;
    stream_atomically(path, |file| {
        writeln!(file, "{} {}", vectors.vocab.len(), vectors.dimensions)?;
        vectors.entries().try_for_each(|(word, vector)| {
            file.write_all(&[word.as_bytes(), b" ", bytemuck::cast_slice(vector), b"\n"].concat())
        })
    })
}
