//! A model's vocabulary and the vectors that it starts from.

use std::borrow::Cow;
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_embeddings::{LoadOptions, WordVectors};
use compsem_tensor::{Random, Tensor, to_vec};

use crate::targets::principal_axes;
use crate::{Dataset, Error, ModelConfig};

/// The first word of every model, which stands for those that it does not have.
pub(crate) const UNKNOWN: &str = "<unk>";
/// About the spread of GloVe's components, so that one learning rate suits both.
const RANDOM_DEVIATION: f32 = 0.4;
/// Of the values that follow a word's vector.
const EXTRA_DEVIATION: f32 = 0.05;
/// Files put their commonest words first, and may have millions.
const MAX_TARGET_WORDS: usize = 100_000;

pub(crate) struct WordTable {
    pub(crate) vocab: Vocab,
    /// `[words, size]`.
    pub(crate) values: Vec<f32>,
    pub(crate) size: usize,
    /// How many words got their vector from a file.
    pub(crate) pretrained: usize,
}

pub(crate) fn spelling<'a>(config: &ModelConfig, word: &'a str) -> Cow<'a, str> {
    if config.lowercase { word.to_lowercase().into() } else { word.into() }
}

fn training_vocab(config: &ModelConfig, train: &Dataset) -> Vocab {
    [UNKNOWN].into_iter().chain(train.words.words()).map(|word| spelling(config, word)).collect()
}

impl WordTable {
    pub(crate) fn random(config: &ModelConfig, train: &Dataset, random: &mut Random) -> Self {
        let (vocab, size) = (training_vocab(config, train), config.word_size);
        let mut values = random.normal(vocab.len() * size, RANDOM_DEVIATION);
        values[..size].fill(0.0);
        Self { vocab, values, size, pretrained: 0 }
    }

    /// Takes the training words, and those of `others` that the file has. A word that the file
    /// lacks gets the mean of all its vectors (§7.2.1). The file's first `common` words are kept too.
    pub(crate) fn from_file(
        config: &ModelConfig,
        train: &Dataset,
        others: &[&Dataset],
        common: usize,
        path: &Path,
    ) -> Result<Self, Error> {
        let words = [train]
            .into_iter()
            .chain(others.iter().copied())
            .flat_map(|dataset| dataset.words.words());
        let wanted: Vocab = words.map(|word| spelling(config, word)).collect();
        let mut options = LoadOptions::default();
        options.only = (common == 0).then_some(&wanted);
        let vectors = WordVectors::load_with(path, &options)?;
        let common =
            vectors.vocab().words().filter(|word| spelling(config, word) == *word).take(common);
        Self::from_vectors(config, train, wanted.words().chain(common), &vectors, path)
    }

    /// The rows, each followed by so many small values.
    pub(crate) fn widened(&self, extras: usize, random: &mut Random) -> Vec<f32> {
        let row = |vector: &[f32]| [vector, &random.normal(extras, EXTRA_DEVIATION)].concat();
        self.values.chunks(self.size).flat_map(row).collect()
    }

    /// A reverse dictionary's inputs: its output vectors, reduced by PCA if they are longer than
    /// the word size (§7.2.2). It keeps the file's common words too, since it will be asked anything.
    pub(crate) fn from_targets(
        config: &ModelConfig,
        train: &Dataset,
        vectors: &WordVectors,
        path: &Path,
    ) -> Result<Self, Error> {
        let spelt = vectors.vocab().words().filter(|word| spelling(config, word) == *word);
        let table = Self::from_vectors(config, train, spelt.take(MAX_TARGET_WORDS), vectors, path)?;
        let size = table.size.min(config.word_size);
        let centred = Tensor::from_slice(&table.values).view([-1, table.size as i64])
            - Tensor::from_slice(&vectors.mean());
        let reduced = centred.mm(&principal_axes(vectors, size));
        let scale =
            f64::from(RANDOM_DEVIATION) / reduced.std(false).clamp_min(1e-12).double_value(&[]);
        Ok(Self { values: to_vec(&(reduced * scale)), size, ..table })
    }

    /// Takes the training words, and those of `others` that have vectors.
    fn from_vectors<'a>(
        config: &ModelConfig,
        train: &Dataset,
        others: impl Iterator<Item = &'a str>,
        vectors: &WordVectors,
        path: &Path,
    ) -> Result<Self, Error> {
        let mut vocab = training_vocab(config, train);
        let mut wanted = vocab.clone();
        others.for_each(|word| _ = wanted.add(word));
        let size = vectors.dimensions();
        let found = wanted
            .words()
            .filter(|&word| word != UNKNOWN)
            .filter_map(|word| Some((word, vectors.get(word)?)));
        let found: Vec<_> = found.map(|(word, vector)| (vocab.add(word), vector)).collect();
        if found.is_empty() {
            let case = if config.lowercase { ", which are lower-cased" } else { "" };
            return Err(compsem_files::Error::file(
                path,
                format!("it has none of the data's words{case}"),
            )
            .into());
        }
        let mut values = vectors.mean().repeat(vocab.len());
        for (id, vector) in &found {
            values[id.index() * size..][..size].copy_from_slice(vector);
        }
        tracing::info!(
            "{}: vectors for {} of {} words; the rest get the mean",
            path.display(),
            found.len(),
            vocab.len() - 1
        );
        Ok(Self { vocab, values, size, pretrained: found.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ReadOptions;

    #[test]
    fn target_vectors_are_reduced_to_the_axis_along_which_they_vary() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        std::fs::write(&path, "a 5 7 1.1\nb 5 9 -0.1\nc 5 5 -1.1\nd 5 7 0.1\nfar 5 107 0\n")
            .unwrap();
        let config = ModelConfig { word_size: 1, ..ModelConfig::default() };
        let train = Dataset::unlabelled(&[compsem_corpora::Sentence::from_text("b")], 1);
        let table =
            WordTable::from_targets(&config, &train, &WordVectors::load(&path).unwrap(), &path)
                .unwrap();
        assert_eq!(table.vocab.words().collect::<Vec<_>>(), [UNKNOWN, "b", "a", "c", "d", "far"]);
        for (value, expected) in table.values.iter().zip([0.0, -18.0, -20.0, -22.0, -20.0, 80.0]) {
            assert!((80.0 * value / table.values[5] - expected).abs() < 0.01, "{:?}", table.values);
        }
    }

    #[test]
    fn words_get_their_vector_or_the_mean() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        let pairs = |row| {
            Dataset::read(
                &file("pairs", &format!("label,premise,hypothesis\n{row}")),
                &ReadOptions::default(),
            )
            .unwrap()
        };
        let (train, dev) = (pairs("neutral,Cats purr,cats"), pairs("neutral,Dogs,bark"));
        let vectors = file("vectors", "dogs 1 2\nfish 5 0\ncats 3 7\n");

        let table =
            WordTable::from_file(&ModelConfig::default(), &train, &[&dev], 0, &vectors).unwrap();
        assert_eq!(table.vocab.words().collect::<Vec<_>>(), [UNKNOWN, "cats", "purr", "dogs"]);
        assert_eq!(table.values, [3.0, 3.0, 3.0, 7.0, 3.0, 3.0, 1.0, 2.0]);
        assert!(
            WordTable::from_file(&ModelConfig::default(), &train, &[], 0, &file("none", "x 1 2\n"))
                .is_err()
        );
    }
}
