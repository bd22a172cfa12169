//! A model's vocabulary and the vectors that it starts from.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_embeddings::WordVectors;
use compsem_files::Error as FileError;
use compsem_tensor::{Random, Tensor, require_memory};

use super::vector_file::VectorFile;
use super::{Dataset, Spelling, VectorSource};
use crate::config::Rules;
use crate::error::Error;

/// The first word of every model, which stands for those that it does not have.
pub(crate) const UNKNOWN: &str = "<unk>";
/// The spread of the values that follow a word's vector.
const EXTRA_DEVIATION: f32 = 0.05;
/// The most words that a reverse dictionary keeps. Files may have millions, the commonest first.
const MAX_TARGET_WORDS: usize = 100_000;

/// The words that a run trains and scores on.
pub(crate) struct WordTable {
    pub(crate) vocab: Vocab,
    /// `[words, size]`.
    pub(crate) values: Vec<f32>,
    pub(crate) size: usize,
    /// How many words got their vector from a file.
    pub(crate) pretrained: usize,
}

/// The other words of a vector file. No step would change them, so they join the model only when it
/// is saved, and neither the optimiser nor a checkpoint holds them.
#[derive(Default)]
pub(crate) struct UntrainedWords {
    pub(crate) words: Vec<String>,
    /// `[words, row size]`.
    pub(crate) rows: Vec<f32>,
}

/// Where the words of a table come from.
pub(crate) struct WordSources<'a> {
    pub(crate) spelling: Spelling,
    pub(crate) rules: Rules,
    /// The data set whose words all get a row, in its order.
    pub(crate) train: &'a Dataset,
    /// The data sets whose words get a row only if the vector file has them.
    pub(crate) others: Vec<&'a Dataset>,
}

impl WordSources<'_> {
    pub(crate) fn random(&self, size: usize, deviation: f32, random: &mut Random) -> WordTable {
        let vocab = self.training_vocab();
        let mut values = random.normal(vocab.len() * size, deviation);
        values[..size].fill(0.0);
        WordTable { vocab, values, size, pretrained: 0 }
    }

    /// A row of zeros for each training word, which learns what to add to the word's pretrained
    /// vector. A table that will not learn has only the unknown word.
    pub(crate) fn offsets(&self, size: usize, learns: bool) -> WordTable {
        let vocab = if learns { self.training_vocab() } else { [UNKNOWN].into_iter().collect() };
        WordTable { values: vec![0.0; vocab.len() * size], vocab, size, pretrained: 0 }
    }

    /// Takes the words of the data and, beside the table, the file's first `kept` words or all of
    /// them. Those words' rows end in `extras` zeros.
    pub(crate) fn with_file(
        &self,
        source: VectorSource,
        kept: Option<usize>,
        extras: usize,
    ) -> Result<(WordTable, UntrainedWords), Error> {
        let path = source.name();
        let vectors = source.open()?;
        let file = VectorFile::new(&vectors, self.spelling);
        let tokens = self.others.iter().flat_map(|dataset| dataset.words.words());
        if self.rules == Rules::FirstRelease {
            let kept = self.spelt_alike(&vectors).take(kept.unwrap_or(0));
            let table = self.table(tokens.chain(kept), &vectors, &file, path)?;
            return Ok((table, UntrainedWords::default()));
        }
        let table = self.table(tokens, &vectors, &file, path)?;

        let count = vectors.vocab().len().min(kept.unwrap_or(usize::MAX));
        let row_size = table.size + extras;
        // The saved model is loaded again at the end of a run, with its file mapped beside it.
        let bytes = count.saturating_mul(row_size).saturating_mul(2 * size_of::<f32>());
        let work = format!("keeping {count} words of the vector file");
        require_memory(bytes, work).map_err(Error::TooManyWords)?;
        let mut untrained = UntrainedWords::default();
        // With room for the table's rows too, which are put before these.
        untrained.rows.reserve_exact((table.vocab.len() + count + 1) * row_size);
        let mut seen = HashSet::new();
        for (word, vector) in file.first_words(count) {
            if table.vocab.id(&word).is_none() && !word.is_empty() && seen.insert(word.clone()) {
                untrained.words.push(word.into_owned());
                untrained.rows.extend_from_slice(&vector);
                untrained.rows.resize(untrained.words.len() * row_size, 0.0);
            }
        }
        Ok((table, untrained))
    }

    /// The words that a reverse dictionary reads, with their output vectors. It keeps the file's
    /// common words too, since it will be asked anything.
    pub(super) fn with_targets(
        &self,
        vectors: &WordVectors,
        path: &Path,
    ) -> Result<WordTable, Error> {
        let file = VectorFile::new(vectors, self.spelling);
        let common: Vec<Cow<str>> = match self.rules {
            Rules::FirstRelease => {
                self.spelt_alike(vectors).take(MAX_TARGET_WORDS).map(Cow::from).collect()
            }
            Rules::Current => file.first_words(MAX_TARGET_WORDS).map(|(word, _)| word).collect(),
        };
        self.table(common.iter().map(AsRef::as_ref), vectors, &file, path)
    }

    pub(crate) fn training_vocab(&self) -> Vocab {
        let tokens = [UNKNOWN].into_iter().chain(self.train.words.words());
        tokens.map(|token| self.spelling.word(token)).collect()
    }

    /// The file's words that it spells as the model does.
    fn spelt_alike<'v>(&self, vectors: &'v WordVectors) -> impl Iterator<Item = &'v str> {
        let spelling = self.spelling;
        vectors.vocab().words().filter(move |word| spelling.word(word) == *word)
    }

    /// Takes the training words, and those of `others` that have vectors. A training word that the
    /// file lacks gets the mean of all its vectors (§7.2.1).
    fn table<'t>(
        &'t self,
        others: impl Iterator<Item = &'t str>,
        vectors: &WordVectors,
        file: &VectorFile,
        path: &Path,
    ) -> Result<WordTable, Error> {
        let mut vocab = self.training_vocab();
        let mut found = HashMap::new();
        for token in self.train.words.words().chain(others) {
            let word = self.spelling.word(token);
            let entry = (self.rules == Rules::Current).then(|| file.entry(token)).flatten();
            // A model of subwords makes a vector for a word that it does not list.
            if word != UNKNOWN
                && let Some(vector) = vectors.get(entry.unwrap_or(&word))
            {
                found.entry(vocab.add(&word)).or_insert(vector);
            }
        }
        if found.is_empty() {
            return Err(FileError::file(path, "it has none of the data's words").into());
        }
        let size = vectors.dimensions();
        let mut values = vectors.mean().repeat(vocab.len());
        for (id, vector) in &found {
            values[id.index() * size..][..size].copy_from_slice(vector);
        }
        let pretrained = found.len();
        let words = vocab.len() - 1;
        tracing::info!(
            "{}: vectors for {pretrained} of {words} words; the rest get the mean",
            path.display()
        );
        Ok(WordTable { vocab, values, size, pretrained })
    }
}

impl WordTable {
    /// The rows, each followed by `extras` small random values, as `[words, size + extras]`.
    pub(crate) fn widened(&self, extras: usize, random: &mut Random) -> Tensor {
        let row = |vector: &[f32]| [vector, &random.normal(extras, EXTRA_DEVIATION)].concat();
        let values: Vec<f32> = self.values.chunks(self.size).flat_map(row).collect();
        Tensor::from_slice(&values).view([self.vocab.len() as i64, -1])
    }
}

#[cfg(test)]
mod tests {
    use compsem_corpora::{Sentence, Tokeniser};

    use super::*;

    fn dataset(tokens: &str) -> Dataset {
        Dataset::unlabelled(&[Sentence::cut(tokens, Tokeniser::Spaces)], 1)
    }

    fn sources<'a>(train: &'a Dataset, others: &[&'a Dataset]) -> WordSources<'a> {
        let spelling = Spelling { tokeniser: Tokeniser::Current, lowercase: true };
        WordSources { spelling, rules: Rules::Current, train, others: others.to_vec() }
    }

    fn file(text: &str) -> tempfile::NamedTempFile {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        file
    }

    #[test]
    fn target_vectors_are_reduced_to_the_axis_along_which_they_vary() {
        let file = file("a 5 7 1.1\nb 5 9 -0.1\nc 5 5 -1.1\nd 5 7 0.1\nfar 5 107 0\n");
        let vectors = WordVectors::load(file.path()).unwrap();
        let inputs = sources(&dataset("b"), &[]).dictionary_inputs(&vectors, file.path(), 1, false);
        let table = inputs.unwrap().table;
        assert_eq!(table.vocab.words().collect::<Vec<_>>(), [UNKNOWN, "b", "a", "c", "d", "far"]);
        for (value, expected) in table.values.iter().zip([0.0, -18.0, -20.0, -22.0, -20.0, 80.0]) {
            assert!((80.0 * value / table.values[5] - expected).abs() < 0.01, "{:?}", table.values);
        }
    }

    #[test]
    fn words_get_their_vector_or_the_mean_and_the_others_wait_beside_the_table() {
        let train = dataset("Cats purr cats");
        let dev = dataset("Dogs bark");
        let sources = sources(&train, &[&dev]);
        let vectors = file("dogs 1 2\nFish 4 4\nfish 5 0\ncats 3 7\nOwl 2 2\n");

        let (table, untrained) =
            sources.with_file(VectorSource::File(vectors.path()), None, 1).unwrap();
        assert_eq!(table.vocab.words().collect::<Vec<_>>(), [UNKNOWN, "cats", "purr", "dogs"]);
        assert_eq!(table.values, [3.0, 3.0, 3.0, 7.0, 3.0, 3.0, 1.0, 2.0]);
        assert_eq!(untrained.words, ["fish", "owl"]);
        assert_eq!(untrained.rows, [5.0, 0.0, 0.0, 2.0, 2.0, 0.0]);
        assert_eq!(
            sources.with_file(VectorSource::File(vectors.path()), Some(3), 0).unwrap().1.words,
            ["fish"]
        );
        assert!(sources.with_file(VectorSource::File(file("x 1 2\n").path()), None, 0).is_err());
    }

    #[test]
    fn a_word_is_found_under_the_spelling_of_the_file() {
        let vectors = file(
            "BAUM 9 9\nBaum 1 0\n( 2 0\n\" 3 0\nthe\u{301} 4 0\n❤ 5 0\n☀\u{fe0f} 6 0\ncan’t 7 0\n",
        );
        let train = dataset("Baum -LRB- `` thé ❤\u{fe0f} ☀ n't");
        let (table, _) =
            sources(&train, &[]).with_file(VectorSource::File(vectors.path()), None, 0).unwrap();
        let firsts: Vec<f32> = table.values.iter().step_by(2).skip(1).copied().collect();
        assert_eq!(firsts, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
    }
}
