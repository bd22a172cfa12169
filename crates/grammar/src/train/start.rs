//! A grammar's first weights, in which words that stand between like neighbours are alike.

use std::collections::{BTreeMap, HashMap};

use compsem_tensor::Random;
use compsem_tensor::kernels::{SparseRows, add_scaled, mean, normalised, subtract};

use crate::lexicon::{CLASSES, Lexicon, Words};
use crate::phases::Shape;

/// A neighbour is known by its spelling if its row is below this, and otherwise by its class.
const KNOWN_NEIGHBOURS: usize = 1000;
/// How many neighbours a word's own class counts for.
const CLASS_COUNT: f32 = 2.0;
const CONTEXT_RANK: usize = 64;
/// The length of the part of a word's first vector that a source gives, over that of its random part.
const GAIN: f32 = 0.5;

/// Vectors of length one for some rows of the lexicon.
type Source = Vec<(usize, Vec<f32>)>;

pub(super) struct Start {
    sources: [Source; 2],
}

impl Start {
    /// Takes the contexts of the words in `text`, and any `word_vectors` that the user gave.
    pub(super) fn new(
        text: &[Words],
        lexicon: &Lexicon,
        word_vectors: &HashMap<String, Vec<f32>>,
    ) -> Self {
        let svd = context_counts(text, lexicon.rows()).svd(CONTEXT_RANK, &mut Random::new(0));
        let contexts = svd.left.chunks(CONTEXT_RANK).map(<[f32]>::to_vec).enumerate();
        let given =
            lexicon.words().filter_map(|(row, word)| Some((row, word_vectors.get(word)?.clone())));
        Self { sources: [centred(contexts.collect()), centred(given.collect())] }
    }

    /// Random weights, with a random projection of each source added to the words.
    pub(super) fn weights(&self, shape: Shape, random: &mut Random) -> Vec<f32> {
        let mut weights = shape.draw(random);
        let words = &mut weights[shape.word_values()];
        for source in &self.sources {
            let length = source.first().map_or(0, |(_, vector)| vector.len());
            let projection = random.normal(length * shape.size, GAIN / (shape.size as f32).sqrt());
            for (row, vector) in source {
                let word = &mut words[row * shape.size..][..shape.size];
                for (&value, direction) in vector.iter().zip(projection.chunks(shape.size)) {
                    add_scaled(word, value, direction);
                }
            }
        }
        shape.constrain(&mut weights);
        weights
    }
}

/// Subtracts the vectors' mean, and gives each a length of one.
fn centred(mut source: Source) -> Source {
    let length = source.first().map_or(0, |(_, vector)| vector.len());
    let centre = mean(source.iter().map(|(_, vector)| vector.as_slice()), length);
    for (_, vector) in &mut source {
        subtract(vector, &centre);
        *vector = normalised(vector);
    }
    source
}

/// For each of the lexicon's `rows`, the counts of its left neighbours, its right neighbours and its
/// classes. They are scaled for correspondence analysis of their square roots (Stratos et al. 2015).
fn context_counts(text: &[Words], rows: usize) -> SparseRows {
    let edge = KNOWN_NEIGHBOURS;
    let side = KNOWN_NEIGHBOURS + 1;
    let columns = 2 * side + CLASSES;
    let mut counts = vec![BTreeMap::<usize, f32>::new(); rows];
    for sentence in text {
        let neighbour = |at: usize| match sentence.rows.get(at) {
            None => edge,
            Some(&row) if row < KNOWN_NEIGHBOURS => row,
            Some(_) => sentence.classes[at],
        };
        for (at, &row) in sentence.rows.iter().enumerate() {
            *counts[row].entry(at.checked_sub(1).map_or(edge, neighbour)).or_default() += 1.0;
            *counts[row].entry(side + neighbour(at + 1)).or_default() += 1.0;
            *counts[row].entry(2 * side + sentence.classes[at]).or_default() += CLASS_COUNT;
        }
    }
    let mut column_sums = vec![0.0; columns];
    for (&column, count) in counts.iter_mut().flatten() {
        *count = count.sqrt();
        column_sums[column] += *count;
    }
    let scaled = |row: &BTreeMap<usize, f32>| {
        let row_sum: f32 = row.values().sum();
        let entry = |(&column, count): (&usize, &f32)| {
            (column as u32, count / (row_sum * column_sums[column]).sqrt())
        };
        row.iter().map(entry).collect()
    };
    SparseRows { rows: counts.iter().map(scaled).collect(), columns }
}

#[cfg(test)]
mod tests {
    use compsem_corpora::Sentence;
    use compsem_tensor::kernels::dot_product;

    use super::*;

    /// The dot product of the first vectors of `cat` and of each of the `others`.
    fn likeness(word_vectors: &HashMap<String, Vec<f32>>, others: [&str; 2]) -> [f32; 2] {
        let text = ["a cat ran off", "a dog ran off"].repeat(2).into_iter();
        let text = Vec::from_iter(text.map(Sentence::from_text));
        let lexicon = Lexicon::of(text.iter(), 10);
        let text = Vec::from_iter(text.iter().map(|sentence| lexicon.read(sentence)));
        let shape = Shape { phrases: 16, size: 4096, words: lexicon.rows() };
        let weights = Start::new(&text, &lexicon, word_vectors).weights(shape, &mut Random::new(1));
        let vector = |wanted: &str| {
            let (row, _) = lexicon.words().find(|(_, word)| *word == wanted).unwrap();
            &weights[shape.word_values()][row * shape.size..][..shape.size]
        };
        others.map(|other| dot_product(vector("cat"), vector(other)))
    }

    #[test]
    fn words_start_alike_by_their_neighbours_and_by_given_vectors() {
        let [dog, off] = likeness(&HashMap::new(), ["dog", "off"]);
        assert!(dog > off + 0.05, "{dog} against {off}");
        let given = [("cat", 1.0), ("off", 1.0), ("dog", -1.0)];
        let given = given.map(|(word, value)| (word.to_owned(), vec![value]));
        let [given_dog, given_off] = likeness(&given.into(), ["dog", "off"]);
        assert!(given_dog < dog - 0.05 && given_off > off + 0.05, "{given_dog}, {given_off}");
    }
}
