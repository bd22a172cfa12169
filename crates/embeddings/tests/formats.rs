//! Every format, written and read back, and as it comes damaged.

use std::fs;
use std::path::PathBuf;

use compsem_corpora::Vocab;
use compsem_embeddings::{LoadOptions, WordVectors};
use compsem_files::write_atomically;
use tempfile::{TempDir, tempdir};

type Entries = Vec<(String, Vec<f32>)>;

fn entries(vectors: &WordVectors) -> Entries {
    vectors
        .vocab()
        .words()
        .map(|word| (word.to_owned(), vectors.get(word).unwrap().into_owned()))
        .collect()
}

fn file(name: &str, bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join(name);
    write_atomically(&path, bytes.as_ref()).unwrap();
    (folder, path)
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<WordVectors, String> {
    WordVectors::load(&file(name, bytes).1).map_err(|error| error.to_string())
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

const NAMES: [&str; 8] =
    ["v.vectors", "v.txt", "v.vec.gz", "v.glove", "v.bin", "v.bin.zst", "v.npy", "V.VEC"];

#[test]
fn every_format_gives_back_the_same_bits_and_can_keep_only_some_words() {
    let (folder, original) = (
        tempdir().unwrap(),
        load("v", "7 1e-30 -2.5\né 0.1 3\n\u{a0} 0 1e30\nb 3 -1.5\n").unwrap(),
    );
    let wanted: Vocab = ["b", "absent", "7"].into_iter().collect();
    let mut options = LoadOptions::default();
    options.only = Some(&wanted);
    for name in NAMES {
        let path = folder.path().join(name);
        original.save(&path, None).unwrap();
        assert_eq!(entries(&WordVectors::load(&path).unwrap()), entries(&original), "{name}");
        let some = WordVectors::load_with(&path, &options).unwrap();
        assert_eq!(entries(&some), [entries(&original)[0].clone(), entries(&original)[3].clone()]);
        assert_eq!(some.mean(), original.mean());

        let bytes = fs::read(&path).unwrap();
        fs::write(&path, &bytes[..bytes.len() - 7]).unwrap();
        assert!(WordVectors::load(&path).is_err(), "{name} was cut short");
    }
}

#[test]
fn a_word_with_a_space_loads_again_or_is_refused() {
    let (folder, phrases) = (tempdir().unwrap(), load("v", "red car 1 2\n. . . 3 4\n").unwrap());
    for name in NAMES {
        let path = folder.path().join(name);
        match phrases.save(&path, None) {
            Ok(()) => assert_eq!(entries(&WordVectors::load(&path).unwrap()), entries(&phrases)),
            Err(error) => assert!(
                name.contains(".bin")
                    && error.to_string().contains("\"red car\"")
                    && !path.exists()
            ),
        }
    }
}

#[test]
fn a_header_and_stray_white_space_change_nothing_and_the_first_of_a_repeat_wins() {
    let expected = vec![("a\u{a0}b".to_owned(), vec![1.0, -2.5]), ("7".to_owned(), vec![0.3, 4.0])];
    for text in
        ["a\u{a0}b 1 -2.5\n7 3e-1 4\n", "\u{feff}3 2\r\na\u{a0}b 1 -2.5 \r\n\r\n7\t0.3  4\r\n7 9 9"]
    {
        assert_eq!(entries(&load("v.txt", text).unwrap()), expected);
    }
}

#[test]
fn bad_files_name_the_line_or_entry() {
    let entry = [b"a ".to_vec(), floats(&[1.0, 2.0])].concat();
    let binary = |header: &str, rest: &[u8]| [header.as_bytes(), &entry, rest].concat();
    let cases: [(&str, Vec<u8>, &str); 15] = [
        ("v", "".into(), "v: the file holds no vectors"),
        ("v", "My vectors\na 1 2\n".into(), ":1: expected a word and then its numbers"),
        ("v", "a 1 2\nb 1\n".into(), ":2: expected a word and 2 numbers, but this line has fewer"),
        (
            "v",
            "a 1 2\nb 1 2 3\n".into(),
            ":2: expected a word and 2 numbers, but this line has more",
        ),
        ("v", "a 1 2\nb NaN 2\n".into(), ":2: `NaN` is not a finite number"),
        ("v", "a 1 2\nb 1,5 2\n".into(), ":2: `1,5` is not a finite number"),
        ("v", "2 2\na 1.0 2.0\n".into(), ":1: the header gives 2 words, but the file has 1"),
        ("v", "99999999999 2\na 1 2\n".into(), ":1: the header promises 99999999999 × 2"),
        ("v.gz", "1 99999999999\na 1 2\n".into(), ":1: the header gives 99999999999 dimensions"),
        ("v.bin", binary("99999999999 2\n", b""), "the header promises"),
        (
            "v.bin.gz",
            binary("99999999999 2\n", b""),
            "entry 2 of 99999999999: the file ends too soon",
        ),
        ("v.bin", binary("1 2\n", &entry), "the header gives 1 words, but more follows"),
        (
            "v.bin",
            binary("2 2\n", &[b"b ".to_vec(), floats(&[1.0, f32::NAN])].concat()),
            "entry 2 of 2: a number is not finite",
        ),
        (
            "v.bin",
            binary("2 2\n", &[b"caf\xc3", &entry[1..]].concat()),
            "entry 2 of 2: the word \"caf\u{fffd}\" is not UTF-8",
        ),
        ("v.bin", vec![10, 0, 0, 0, 5, 0, 0, 0], "fastText's oldest format"),
    ];
    for (name, bytes, expected) in &cases {
        let error = load(name, bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
    let mut options = LoadOptions::default();
    options.lossy = true;
    assert!(
        WordVectors::load_with(&file("v.bin", &cases[13].1).1, &options)
            .unwrap()
            .get("caf\u{fffd}")
            .is_some()
    );
}

/// One word, `ab`, and one bucket for all trigrams, so that the means can be worked out by hand.
fn fasttext_model(version: u32) -> Vec<u8> {
    let small =
        |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let large =
        |values: &[i64]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let settings = [
        small(&[793_712_314, version, 2, 5, 5, 1, 5, 1, 2, 2, 1, 3, 3, 100]),
        1e-4_f64.to_le_bytes().into(),
    ];
    let dictionary = [small(&[1, 1, 0]), large(&[7, -1]), b"ab\0".into(), large(&[7]), vec![0]];
    let matrices = [
        vec![0],
        large(&[2, 2]),
        floats(&[3.0, 0.0, 0.0, 3.0]),
        vec![0],
        large(&[1, 2]),
        floats(&[5.0, 6.0]),
    ];
    [settings.concat(), dictionary.concat(), matrices.concat()].concat()
}

#[test]
fn a_fasttext_model_keeps_its_subwords_context_and_counts_in_our_format() {
    let folder = tempdir().unwrap();
    for version in [11, 12] {
        let model = load("model.bin", fasttext_model(version)).unwrap();
        model.save(&folder.path().join("m.vectors"), None).unwrap();
        for model in [model, WordVectors::load(&folder.path().join("m.vectors")).unwrap()] {
            assert_eq!(
                (&*model.get("ab").unwrap(), &*model.get("unseen").unwrap()),
                (&[1.0, 2.0][..], &[0.0, 3.0][..])
            );
            assert_eq!((model.context("ab"), model.count("ab")), (Some(&[5.0, 6.0][..]), Some(7)));
        }
    }
    assert!(load("model.bin", fasttext_model(13)).unwrap_err().contains("version 11 or 12"));
    let whole = fasttext_model(12);
    assert!((4..whole.len()).all(|length| load("model.bin", &whole[..length]).is_err()));
}

/// These bytes are what format version 1 means.
#[test]
fn format_version_1_opens_and_a_later_one_is_refused() {
    let header = format!(
        "{:<104}",
        r#"{"dimensions":2,"has_context":true,"ngrams":null,"words":["a"],"counts":[3]}"#
    );
    let bytes = |version: u64| {
        [
            &b"compsemV"[..],
            &version.to_le_bytes(),
            &104_u64.to_le_bytes(),
            header.as_bytes(),
            &floats(&[1.0, 2.0, 3.0, 4.0]),
        ]
        .concat()
    };
    let vectors = load("old", bytes(1)).unwrap();
    assert_eq!(
        (&*vectors.get("a").unwrap(), vectors.context("a").unwrap()),
        (&[1.0, 2.0][..], &[3.0, 4.0][..])
    );
    assert!(load("new", bytes(3)).unwrap_err().contains("format version 3"));
}
