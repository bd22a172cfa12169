//! Seeded properties of every format: any vectors come back, and no bytes cause a panic.

use std::fs;
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_embeddings::{
    ComposedWords, Composition, CompositionConfig, Error, Format, IdCorpus, LoadOptions, Model,
    Setting, Space, TrainConfig, WordVectors,
};
use compsem_tensor::Random;
use ndarray::Array2;

const WRITABLE: [Format; 5] =
    [Format::Native, Format::Word2VecText, Format::Glove, Format::Word2VecBinary, Format::Npy];

/// Pieces of words that a careless reader could take for numbers, separators or a signature.
const PIECES: [&str; 20] = [
    "a", "Zo", "7", "0", "-", ".", "e", "nan", "é", "猫", "\"", ",", "\u{a0}", "\u{85}", " ", "\t",
    "\n", "\u{feff}", "\0", "compsemV",
];

fn random_vectors(random: &mut Random) -> WordVectors {
    let mut vocab = Vocab::default();
    for _ in 0..=random.below(5) {
        let word: String =
            (0..=random.below(2)).map(|_| PIECES[random.below(PIECES.len())]).collect();
        vocab.add(&word);
    }
    let shape = (vocab.len(), 1 + random.below(5));
    let matrix = Array2::from_shape_simple_fn(shape, || {
        let any_bits = f32::from_bits(random.seed() as u32);
        let small = random.below(5) as f32 - 2.0;
        if any_bits.is_finite() && random.below(3) > 0 { any_bits } else { small }
    });
    WordVectors::from_matrix(vocab, matrix.view()).unwrap()
}

fn bits(vectors: &WordVectors) -> (Vec<&str>, Array2<u32>) {
    (vectors.vocab().words().collect(), vectors.matrix().mapv(f32::to_bits))
}

#[test]
fn any_vectors_come_back_bit_for_bit_under_any_name_or_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut random = Random::new(1);
    for format in WRITABLE {
        let mut written = 0;
        for case in 0..150 {
            let vectors = random_vectors(&mut random);
            let path = folder.path().join(["v", "v.bin", "v.txt", "v.vectors"][case % 4]);
            match vectors.save(&path, Some(format)) {
                Ok(()) => {
                    let loaded = WordVectors::load(&path);
                    let loaded = loaded.unwrap_or_else(|error| panic!("{error}: {vectors:?}"));
                    assert_eq!(bits(&loaded), bits(&vectors), "{format:?}");
                    written += 1;
                }
                Err(error) => {
                    assert!(format != Format::Native && matches!(error, Error::UnfitWord { .. }));
                }
            }
        }
        assert!(written > 40, "{format:?} held only {written}");
    }
}

fn mutated(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    // Headers hold most of the structure.
    let reach = if random.below(2) == 0 { bytes.len().min(200) } else { bytes.len() };
    let at = random.below(reach);
    match random.below(6) {
        0 => bytes.truncate(at),
        1 => _ = bytes.remove(at),
        2 => bytes.insert(at, random.below(256) as u8),
        3 => bytes[at] = b"0123456789 \n\xff\x7f"[random.below(14)],
        4 => bytes[at..].iter_mut().take(40).for_each(|byte| *byte = random.below(256) as u8),
        _ => bytes[at] ^= 1 << random.below(8),
    }
    bytes
}

/// Whether the file loads. If it does, its numbers must be finite and it must stand being used.
fn loads(path: &Path, options: &LoadOptions) -> bool {
    let Ok(vectors) = WordVectors::load_with(path, options) else { return false };
    assert!(vectors.matrix().iter().all(|value| value.is_finite()));
    if let Ok(found) = Space::new(&vectors).neighbours(&["猫犬"], 2) {
        assert!(found[0].iter().all(|neighbour| neighbour.score.is_finite()));
    }
    let encoder = ComposedWords::new(vectors, CompositionConfig::new(Composition::Own));
    if let Ok(rows) = encoder.and_then(|encoder| encoder.compose(&["cat sees 猫犬"])) {
        assert!(rows.iter().all(|value| value.is_finite()));
    }
    true
}

fn trained(model: Model) -> WordVectors {
    let sentences = ["cat sees dog", "dog sees 猫"].repeat(10);
    let corpus = IdCorpus::from_sentences(sentences.iter().map(|text| text.split(' '))).unwrap();
    let mut config = TrainConfig { dimensions: 4, epochs: Some(1), ..TrainConfig::new(model) };
    if model.spec().takes(Setting::Buckets) {
        config.buckets = 5;
    }
    config.train(&corpus, |_| {}).unwrap()
}

#[test]
fn damaged_and_random_bytes_cause_no_panic_in_any_reader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.any");
    let mut random = Random::new(2);
    let vectors = trained(Model::SkipGram);
    for format in WRITABLE {
        vectors.save(&path, Some(format)).unwrap();
        let whole = fs::read(&path).unwrap();
        for case in 0..300 {
            fs::write(&path, mutated(&whole, &mut random)).unwrap();
            loads(&path, &LoadOptions { lossy: case % 2 == 0, ..LoadOptions::default() });
        }
    }
    for format in WRITABLE.into_iter().chain([Format::FastText]).map(Some).chain([None]) {
        for _ in 0..50 {
            let noise: Vec<u8> = (0..random.below(300)).map(|_| random.below(256) as u8).collect();
            fs::write(&path, noise).unwrap();
            assert!(!loads(&path, &LoadOptions { format, ..LoadOptions::default() }));
        }
    }
}

#[test]
fn our_format_refuses_any_change_and_its_versions_without_a_checksum_never_panic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("v.vectors");
    let mut random = Random::new(3);
    let options = LoadOptions { format: Some(Format::Native), ..LoadOptions::default() };
    let models = [
        Model::FastText,
        Model::DistributedMemory,
        Model::Sent2Vec,
        Model::MatrixSpace,
        Model::CharacterCnn,
        Model::Kanji,
    ];
    for model in models {
        trained(model).save(&path, None).unwrap();
        let whole = fs::read(&path).unwrap();
        let mut unchecked = whole.clone();
        unchecked[8] = 2;
        let mut survivors = 0;
        for _ in 0..80 {
            let damaged = mutated(&whole, &mut random);
            fs::write(&path, &damaged).unwrap();
            // Another version number alone changes nothing that is read.
            let is_same = damaged.get(9..) == Some(&whole[9..]);
            assert!(!loads(&path, &options) || is_same, "{model:?}");
            fs::write(&path, mutated(&unchecked, &mut random)).unwrap();
            survivors += usize::from(loads(&path, &options));
        }
        assert!(survivors > 0, "{model:?}");
    }
}
