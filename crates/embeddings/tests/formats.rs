//! Every format, written and read back, and as it comes damaged.

use std::fs;
use std::path::PathBuf;

use compsem_corpora::{Tokeniser, Vocab};
use compsem_embeddings::{Format, LoadOptions, WordVectors};
use compsem_files::write_atomically;
use compsem_tensor::Random;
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
    let folder = tempdir().unwrap();
    let original = load("v", "7 1e-30 -2.5\né 0.1 3\n\u{a0} 0 1e30\nb 3 -1.5\n").unwrap();
    let wanted: Vocab = ["b", "absent", "7"].into_iter().collect();
    let options = LoadOptions { only: Some(&wanted), ..LoadOptions::default() };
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
    let folder = tempdir().unwrap();
    let phrases = load("v", "red car 1 2\n. . . 3 4\n").unwrap();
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
    let cases: [(&str, Vec<u8>, &str); 19] = [
        ("v", "".into(), "v: the file holds no vectors"),
        ("v", "My vectors\na 1 2\n".into(), ":1: expected a word and then its numbers"),
        ("v", "a 1 2\nb 1\n".into(), ":2: expected a word and 2 numbers, but this line has fewer"),
        (
            "v",
            "a 1 2\nb 1 2 3\n".into(),
            ":2: expected a word and 2 numbers, but this line has more",
        ),
        ("v", "a 1 2\nb NaN 2\n".into(), ":2: the vector of `b` holds a number that is not finite"),
        ("v", "a 1 2\nb 1,5 2\n".into(), ":2: `1,5` is not a number"),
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
            "entry 2 of 2: the vector of `b` holds a number that is not finite",
        ),
        (
            "v.bin",
            binary("2 2\n", &[b"caf\xc3", &entry[1..]].concat()),
            "entry 2 of 2: the word \"caf\u{fffd}\" is not UTF-8",
        ),
        ("v.bin", vec![10, 0, 0, 0, 5, 0, 0, 0], "fastText's oldest format"),
        ("v", "2 2\nup 1 2\n \t5 6\n".into(), ":3: the word is blank"),
        // Each row is as long as a binary one, so these would load as floats.
        ("v.bin", "2 2\nup 0,25 1,5\nby 2,75 0,5\n".into(), ":2: `1,5` is not a number"),
        ("v.bin", "1 2\nup 0.123456\n".into(), ":2: expected a word and 2 numbers"),
        ("v", "4 1\n9 5\n".into(), "if it is no header, use --from glove"),
    ];
    for (name, bytes, expected) in &cases {
        let error = load(name, bytes).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_cut_letter_is_refused_with_the_command_that_mends_it() {
    let binary = [&b"1 2\nna\xc3 "[..], &floats(&[1.0, 2.0])].concat();
    for (bytes, place) in [(&b"1 2\nna\xc3 1 2\n"[..], ":2: "), (&binary, "entry 1 of 1: ")] {
        let (_folder, path) = file("my words", bytes);
        let error = WordVectors::load(&path).unwrap_err().to_string();
        let command =
            format!("compsem vectors convert '{}' mended.vectors --lossy", path.display());
        assert!(error.contains(place) && error.contains(&command), "{error}");
        let options = LoadOptions { lossy: true, ..LoadOptions::default() };
        let mended = WordVectors::load_with(&path, &options).unwrap();
        assert_eq!(entries(&mended), [("na\u{fffd}".to_owned(), vec![1.0, 2.0])]);
    }
}

#[test]
fn the_bytes_tell_text_from_binary_and_the_name_does_not() {
    let expected = [("up".to_owned(), vec![0.25, 1.5]), ("by".to_owned(), vec![2.75, 0.5])];
    let binary = [&b"2 2\nup "[..], &floats(&[0.25, 1.5]), b"by ", &floats(&[2.75, 0.5])].concat();
    for name in ["v.bin", "v.txt", "v.model", "v.gz", "v.npy", "v.vectors"] {
        assert_eq!(entries(&load(name, "2 2\nup 0.25 1.5\nby 2.75 0.5\n").unwrap()), expected);
        assert_eq!(entries(&load(name, &binary).unwrap()), expected);
    }
    assert!(load("v.vec", b"PK\x03\x04\x14\0").unwrap_err().contains("zip"));
}

#[test]
fn glove_by_name_has_no_header_if_it_has_one_dimension() {
    let options = LoadOptions { format: Some(Format::Glove), ..LoadOptions::default() };
    let read = |text| entries(&WordVectors::load_with(&file("v", text).1, &options).unwrap());
    assert_eq!(read("4 1\n\n9 5\n"), [("4".to_owned(), vec![1.0]), ("9".to_owned(), vec![5.0])]);
    assert_eq!(read("1 2\n\nup 3 4\n"), [("up".to_owned(), vec![3.0, 4.0])]);
}

#[test]
fn a_float16_matrix_is_read_in_either_order_and_infinity_is_refused_with_its_word() {
    let read = |is_fortran: &str, numbers: [u16; 4]| {
        let header =
            format!("{{'descr': '<f2', 'fortran_order': {is_fortran}, 'shape': (2, 2), }}");
        let header = format!("{header:<117}\n");
        let data = numbers.map(u16::to_le_bytes).concat();
        let (folder, path) =
            file("v.npy", [&b"\x93NUMPY\x01\0\x76\0"[..], header.as_bytes(), &data].concat());
        fs::write(folder.path().join("v.vocab"), "up\nby\n").unwrap();
        WordVectors::load(&path).map(|vectors| entries(&vectors))
    };
    let [one, two, half, minus_one, infinity] = [0x3c00, 0x4000, 0x3800, 0xbc00, 0x7c00];
    let expected = [("up".to_owned(), vec![1.0, 2.0]), ("by".to_owned(), vec![0.5, -1.0])];
    assert_eq!(read("False", [one, two, half, minus_one]).unwrap(), expected);
    assert_eq!(read("True", [one, half, two, minus_one]).unwrap(), expected);
    let error = read("False", [one, two, half, infinity]).unwrap_err().to_string();
    assert!(error.contains("row 2: the vector of `by`"), "{error}");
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

#[test]
fn a_fasttext_model_serves_a_few_words_and_no_damage_to_it_causes_a_panic() {
    let whole = fasttext_model(12);
    let (_folder, path) = file("model", &whole);
    let wanted: Vocab = ["other"].into_iter().collect();
    let options = LoadOptions { only: Some(&wanted), ..LoadOptions::default() };
    let few = WordVectors::load_with(&path, &options).unwrap();
    assert!(few.vocab().is_empty());
    assert_eq!(few.mean(), [1.0, 2.0]);
    assert_eq!(*few.get("other").unwrap(), [0.0, 3.0]);

    let infinite = [&whole[..whole.len() - 4], &floats(&[f32::INFINITY])].concat();
    assert!(load("model", infinite).unwrap_err().contains("the vector of `ab`"));
    let mut random = Random::new(1);
    for _ in 0..500 {
        let mut damaged = whole.clone();
        damaged[random.below(whole.len())] = random.below(256) as u8;
        fs::write(&path, damaged).unwrap();
        if let Ok(vectors) = WordVectors::load(&path) {
            assert!(vectors.matrix().iter().all(|value| value.is_finite()));
        }
    }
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
    assert_eq!(vectors.tokeniser(), Tokeniser::FirstRelease);
    assert!(load("new", bytes(4)).unwrap_err().contains("format version 4"));

    let mut poisoned = bytes(1);
    poisoned[128..132].copy_from_slice(&floats(&[f32::NAN]));
    assert!(load("old", poisoned).unwrap_err().contains("the vector of `a` holds a number"));
}

#[test]
fn the_stored_file_of_version_3_opens_and_is_written_again_byte_for_byte() {
    let stored = include_bytes!("../../../tests/fixtures/vectors-v3/words.vectors");
    let (_folder, path) = file("v.vectors", stored);
    let vectors = WordVectors::load(&path).unwrap();
    assert_eq!(
        entries(&vectors),
        [("up".to_owned(), vec![0.25, 1.5]), ("é".to_owned(), vec![-2.0, 0.5])]
    );
    assert_eq!(vectors.tokeniser(), Tokeniser::Current);
    vectors.save(&path, None).unwrap();
    assert_eq!(fs::read(&path).unwrap(), stored);

    let mut flipped = stored.to_vec();
    flipped[stored.len() - 2] ^= 1;
    assert!(load("v", flipped).unwrap_err().contains("its checksum is wrong"));
}
