//! fastText models of versions 11 and 12: settings, a dictionary, an input and an output matrix.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::Error;

use super::binary_input::BinaryInput;
use super::{LoadOptions, check_promise};
use crate::WordVectors;
use crate::subwords::Ngrams;
use crate::word_vectors::{Floats, mean};

pub(super) const MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();
const SUPERVISED: usize = 3;
const NEGATIVE_SAMPLING: usize = 2;

pub(super) fn read(path: &Path, options: &LoadOptions) -> Result<WordVectors, Error> {
    parse(&mut BinaryInput::open(path)?, path, options.lossy)
        .map_err(|problem| Error::file(path, problem))
}

fn integers<const COUNT: usize>(input: &mut BinaryInput) -> Result<[usize; COUNT], String> {
    let mut values = [0; COUNT];
    for value in &mut values {
        *value = u32::from_le_bytes(input.bytes()?) as usize;
    }
    Ok(values)
}

fn parse(input: &mut BinaryInput, path: &Path, lossy: bool) -> Result<WordVectors, String> {
    let (magic, [version]) = (input.bytes()?, integers(input)?);
    if magic != MAGIC || !matches!(version, 11 | 12) {
        return Err("only fastText models of version 11 or 12 can be read".to_owned());
    }
    let [dimensions, _, _, _, _, _, loss, model, buckets, shortest, longest, _] = integers(input)?;
    let _subsampling: [u8; 8] = input.bytes()?;
    let [entries, words, _labels] = integers(input)?;
    let (_tokens, pruned): ([u8; 8], _) = (input.bytes()?, i64::from_le_bytes(input.bytes()?));
    check_promise(path, [words.saturating_add(buckets), dimensions], size_of::<f32>())
        .or_else(|problem| if pruned < 0 { Err(problem) } else { Ok(()) })?;

    // Labels follow the words.
    let mut dictionary = Vec::new();
    for entry in 1..=entries {
        let word = input
            .word(0, lossy)
            .map_err(|problem| format!("entry {entry} of {entries}: {problem}"))?;
        let (count, _kind): (_, [u8; 1]) = (u64::from_le_bytes(input.bytes()?), input.bytes()?);
        dictionary.push((word, count));
    }
    dictionary.truncate(words);
    if pruned >= 0 || input.bytes()? != [0] {
        return Err("quantised fastText models cannot be read".to_owned());
    }

    let [rows, columns] = [u64::from_le_bytes(input.bytes()?), u64::from_le_bytes(input.bytes()?)];
    if [rows, columns] != [(dictionary.len() + buckets) as u64, dimensions as u64] {
        return Err(format!("its matrix is {rows} × {columns}, which does not fit its dictionary"));
    }
    let (own, shared) =
        (matrix(input, dictionary.len(), dimensions)?, matrix(input, buckets, dimensions)?);
    let has_context = model != SUPERVISED && loss == NEGATIVE_SAMPLING;
    let output = has_context
        .then(|| {
            input
                .bytes::<17>()
                .and_then(|_flag_and_shape| matrix(input, dictionary.len(), dimensions))
        })
        .transpose()?;

    // Classifiers of version 11 record n-gram lengths that they never used.
    let ngrams = Ngrams {
        shortest,
        longest: if version == 11 && model == SUPERVISED { 0 } else { longest },
        buckets,
    };
    let row = |matrix: &'_ Vec<f32>, row: usize| matrix[row * dimensions..][..dimensions].to_vec();
    let (mut vocab, mut values, mut context, mut counts) =
        (Vocab::default(), Vec::new(), Vec::new(), Vec::new());
    for (at, (word, count)) in dictionary.iter().enumerate() {
        if vocab.add(word).index() < counts.len() {
            tracing::warn!(
                "{}: entry {}: `{word}` is repeated; its first vector is kept",
                path.display(),
                at + 1
            );
            continue;
        }
        let parts =
            ngrams.of(word).into_iter().map(|bucket| &shared[bucket * dimensions..][..dimensions]);
        values.extend(mean([&row(&own, at)[..]].into_iter().chain(parts), dimensions));
        context.extend(output.iter().flat_map(|output| row(output, at)));
        counts.push(*count);
    }
    Ok(WordVectors {
        context: has_context.then_some(Floats::Owned(context)),
        counts: Some(counts),
        subwords: (ngrams.longest > 0 && buckets > 0).then_some((ngrams, Floats::Owned(shared))),
        ..WordVectors::new(vocab, dimensions, Floats::Owned(values))
    })
}

fn matrix(input: &mut BinaryInput, rows: usize, dimensions: usize) -> Result<Vec<f32>, String> {
    let (mut values, mut vector) = (Vec::new(), vec![0.0; dimensions]);
    for row in 1..=rows {
        input.vector(&mut vector).map_err(|problem| format!("row {row} of a matrix: {problem}"))?;
        values.extend_from_slice(&vector);
    }
    Ok(values)
}
