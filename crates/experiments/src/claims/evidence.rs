//! What a test needs to know about a row, beyond its score.

use serde::{Deserialize, Serialize};

/// A row's scores item by item and seed by seed. Higher is better.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Evidence {
    /// Each test item's score, averaged over the runs.
    #[serde(with = "packed")]
    pub(crate) items: Vec<f64>,
    /// Each run's mean score. It is empty unless the row is of a sentence model or of its trees.
    pub(crate) runs: Vec<f64>,
}

impl Evidence {
    pub(crate) fn of_items(items: impl IntoIterator<Item = f64>) -> Self {
        Self { items: items.into_iter().collect(), runs: Vec::new() }
    }

    /// One run of a model whose score depends on its seed.
    pub(crate) fn of_run(items: impl IntoIterator<Item = f64>) -> Self {
        let evidence = Self::of_items(items);
        Self { runs: evidence.mean().into_iter().collect(), ..evidence }
    }

    /// Several runs on the same items.
    pub(crate) fn of_runs(runs: &[&Self]) -> Self {
        let items = runs.iter().map(|run| run.items.len()).min().unwrap_or(0);
        let mean = |item| runs.iter().map(|run| run.items[item]).sum::<f64>() / runs.len() as f64;
        let scores = runs.iter().flat_map(|run| run.runs.iter().copied());
        Self { items: (0..items).map(mean).collect(), runs: scores.collect() }
    }

    pub(crate) fn mean(&self) -> Option<f64> {
        (!self.is_empty()).then(|| self.items.iter().sum::<f64>() / self.items.len() as f64)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

/// Thousands of scores, most of them alike, as one short string: little-endian doubles, compressed
/// by Zstandard, in Base64.
mod packed {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::{Deserialize, Deserializer, Serializer, de, ser};

    const COMPRESSION_LEVEL: i32 = 15;
    /// Room for the scores of a million items.
    const MOST_BYTES: usize = 1 << 23;

    pub(super) fn serialize<S: Serializer>(items: &[f64], output: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = items.iter().flat_map(|item| item.to_le_bytes()).collect();
        let bytes = zstd::bulk::compress(&bytes, COMPRESSION_LEVEL).map_err(ser::Error::custom)?;
        output.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<f64>, D::Error> {
        let text = String::deserialize(input)?;
        let bytes = BASE64_STANDARD.decode(text).map_err(de::Error::custom)?;
        let bytes = zstd::bulk::decompress(&bytes, MOST_BYTES).map_err(de::Error::custom)?;
        Ok(bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
    }
}
