//! fastText models of versions 11 and 12: settings, a dictionary, an input and an output matrix.

use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error, Input};
use compsem_tensor::kernels::{add_scaled, mean};

use super::binary_input::BinaryInput;
use super::collector::warn_of_repeat;
use super::{LoadOptions, check_promise, known_size};
use crate::model::{Floats, Ngrams, WordVectors, check_vector};

pub(super) const MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();
const SUPERVISED: usize = 3;
const NEGATIVE_SAMPLING: usize = 2;

/// A word of the dictionary.
struct Entry {
    word: String,
    count: u64,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// The word counts only towards the file's mean.
    Unwanted,
    Repeated,
}

pub(super) fn read(input: Input, options: &LoadOptions) -> Result<WordVectors, Error> {
    let path = input.path().to_owned();
    parse(&mut BinaryInput(input), &path, options).map_err(|problem| Error::file(&path, problem))
}

fn integers<const COUNT: usize>(input: &mut BinaryInput) -> Result<[usize; COUNT], String> {
    let mut values = [0; COUNT];
    for value in &mut values {
        *value = u32::from_le_bytes(input.bytes()?) as usize;
    }
    Ok(values)
}

fn parse(
    input: &mut BinaryInput,
    path: &Path,
    options: &LoadOptions,
) -> Result<WordVectors, String> {
    let magic = input.bytes()?;
    let [version] = integers(input)?;
    if magic != MAGIC || !matches!(version, 11 | 12) {
        return Err("only fastText models of version 11 or 12 can be read".to_owned());
    }
    let [dimensions, _, _, _, _, _, loss, model, buckets, shortest, longest, _] = integers(input)?;
    let _subsampling: [u8; 8] = input.bytes()?;
    let [entries, words, _labels] = integers(input)?;
    let _tokens: [u8; 8] = input.bytes()?;
    let is_pruned = i64::from_le_bytes(input.bytes()?) >= 0;
    let dictionary = read_dictionary(input, [entries, words], path, options)?;
    if is_pruned || input.bytes()? != [0] {
        return Err("quantised fastText models cannot be read".to_owned());
    }
    let shape = [dictionary.len() + buckets, dimensions];
    check_promise(known_size(&input.0), shape, size_of::<f32>())?;
    let rows = u64::from_le_bytes(input.bytes()?);
    let columns = u64::from_le_bytes(input.bytes()?);
    if [rows, columns] != shape.map(|size| size as u64) {
        return Err(format!("its matrix is {rows} × {columns}, which does not fit its dictionary"));
    }

    // Classifiers of version 11 record n-gram lengths that they never used.
    let longest = if version == 11 && model == SUPERVISED { 0 } else { longest };
    let mut vectors =
        read_inputs(input, &dictionary, Ngrams { shortest, longest, buckets }, dimensions)?;
    if model != SUPERVISED && loss == NEGATIVE_SAMPLING {
        let _flag_and_shape: [u8; 17] = input.bytes()?;
        let context = read_word_rows(input, &dictionary, dimensions, |_, _| {})?;
        vectors.context = Some(Floats::Owned(context));
    }
    vectors.check_finite()?;
    Ok(vectors)
}

/// The first `words` of the dictionary's `entries`. The others are a classifier's labels.
fn read_dictionary(
    input: &mut BinaryInput,
    [entries, words]: [usize; 2],
    path: &Path,
    options: &LoadOptions,
) -> Result<Vec<Entry>, String> {
    let mut dictionary = Vec::new();
    let mut seen = Vocab::default();
    for number in 1..=entries {
        let word = input
            .word(0, options.lossy)
            .map_err(|problem| format!("entry {number} of {entries}: {problem}"))?;
        let count = u64::from_le_bytes(input.bytes()?);
        let _kind: [u8; 1] = input.bytes()?;
        if number > words {
            continue;
        }
        let fate = if seen.id(&word).is_some() {
            warn_of_repeat(&format!("{}: entry {number}", path.display()), &word);
            Fate::Repeated
        } else if options.only.is_none_or(|wanted| wanted.id(&word).is_some()) {
            Fate::Kept
        } else {
            Fate::Unwanted
        };
        seen.add(&word);
        dictionary.push(Entry { word, count, fate });
    }
    Ok(dictionary)
}

/// Reads the input matrix: a row for each word, and then the buckets. A word's vector is the mean
/// of its own row and its n-grams'. Only the wanted words' rows are held, since a published model
/// has millions.
fn read_inputs(
    input: &mut BinaryInput,
    dictionary: &[Entry],
    ngrams: Ngrams,
    dimensions: usize,
) -> Result<WordVectors, String> {
    let with_fate = |fate| dictionary.iter().filter(move |entry| entry.fate == fate);
    let share = |parts: &[usize]| ((1 + parts.len()) as f32).recip();
    let mut sum = vec![0.0; dimensions];
    let mut values = read_word_rows(input, dictionary, dimensions, |word, row| {
        add_scaled(&mut sum, share(&ngrams.of(word)), row);
    })?;
    let mut shared = Vec::new();
    let mut row = vec![0.0; dimensions];
    for _ in 0..ngrams.buckets {
        input.vector(&mut row)?;
        shared.extend_from_slice(&row);
    }
    let bucket = |bucket: usize| &shared[bucket * dimensions..][..dimensions];

    for (entry, vector) in with_fate(Fate::Kept).zip(values.chunks_mut(dimensions)) {
        let parts = ngrams.of(&entry.word);
        let rows = [&*vector].into_iter().chain(parts.iter().map(|&part| bucket(part)));
        let whole = mean(rows, dimensions);
        vector.copy_from_slice(&whole);
        add_scaled(&mut sum, 1.0, vector);
    }
    for entry in with_fate(Fate::Unwanted) {
        let parts = ngrams.of(&entry.word);
        parts.iter().for_each(|&part| add_scaled(&mut sum, share(&parts), bucket(part)));
    }
    let vocab: Vocab = with_fate(Fate::Kept).map(|entry| &entry.word).collect();
    let unwanted = with_fate(Fate::Unwanted).count();
    let words = (vocab.len() + unwanted) as f32;
    let has_subwords = ngrams.longest > 0 && ngrams.buckets > 0;
    Ok(WordVectors {
        counts: Some(with_fate(Fate::Kept).map(|entry| entry.count).collect()),
        subwords: has_subwords.then_some((ngrams, Floats::Owned(shared))),
        mean_of_file: (unwanted > 0).then(|| sum.iter().map(|sum| sum / words).collect()),
        ..WordVectors::new(vocab, dimensions, Floats::Owned(values))
    })
}

/// Reads a row for each word. Returns the kept words' rows, and calls `on_unwanted` with the others.
fn read_word_rows(
    input: &mut BinaryInput,
    dictionary: &[Entry],
    dimensions: usize,
    mut on_unwanted: impl FnMut(&str, &[f32]),
) -> Result<Vec<f32>, String> {
    let mut kept = Vec::new();
    let mut row = vec![0.0; dimensions];
    for entry in dictionary {
        input.vector(&mut row)?;
        check_vector(&entry.word, &row)?;
        match entry.fate {
            Fate::Kept => kept.extend_from_slice(&row),
            Fate::Unwanted => on_unwanted(&entry.word, &row),
            Fate::Repeated => {}
        }
    }
    Ok(kept)
}
