//! What must hold for any text, tree or CoNLL file, tried on seeded random ones.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use compsem_corpora::{
    CorpusEvent, CorpusOptions, LabelledOptions, LabelledReader, ParsedReader, Sentence, Tokeniser,
    Tree, TreeReader, bracket_safe, read_corpus,
};
use compsem_files::{Error, Input, Lines};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unicode_normalization::UnicodeNormalization;

const ENGLISH: &[&str] = &[
    "dog",
    "Zoë",
    "U.S.",
    "Mr.",
    "A",
    "can't ",
    "it’s ",
    "3.5",
    "7",
    " ",
    " ",
    " ",
    ".",
    ",",
    "-",
    "(",
    ")",
    "\"",
    " '",
    "“",
    "—",
    "…",
    "?",
    "$",
    "£",
    "/",
    "www.a.org ",
    "μ",
    "\u{a0}",
    "\u{ad}",
];
const OTHER: &[&str] = &[
    "猫",
    "カナ",
    "は",
    "한",
    "ดี",
    "क्",
    "कि",
    "می",
    "ש",
    "İ",
    "e\u{301}",
    "\u{301}",
    "'",
    "。",
    "👍",
    "🏽",
    "❤",
    "🇳",
    "\u{fe0f}",
    "\u{20e3}",
    "\u{200b}",
    "\u{200c}",
    "\u{200d}",
    "\u{202f}",
    "\u{e0067}",
    "\u{0}",
    "\t",
];
const INVISIBLE: [char; 6] = ['\u{0}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{fe0f}', '\u{e0067}'];
const WORD_PARTS: &[&str] =
    &["a", "B", "猫", "(", ")", "\\", "#", "*x*", "-NONE-", "_", "1", "\u{a0}", " "];

/// From one to `most` of `parts`, joined.
fn mixture(random: &mut ChaCha8Rng, parts: &[&str], most: usize) -> String {
    (0..random.random_range(1..=most)).map(|_| parts[random.random_range(0..parts.len())]).collect()
}

fn words(random: &mut ChaCha8Rng) -> Vec<String> {
    let word = |random: &mut ChaCha8Rng| mixture(random, WORD_PARTS, 3);
    (0..random.random_range(1..8)).map(|_| word(random)).collect()
}

/// `text` with a few bytes changed, dropped or added.
fn damaged(random: &mut ChaCha8Rng, text: &str) -> Vec<u8> {
    const TELLING: &[u8] = b"()\\\t\n\r #=_-.019";
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.random_range(1..5) {
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..8) {
            0 => bytes[at] = random.random(),
            1..4 => _ = bytes.remove(at),
            _ => bytes.insert(at, TELLING[random.random_range(0..TELLING.len())]),
        }
    }
    bytes
}

#[test]
fn english_is_cut_as_in_the_first_release() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1000 {
        let text = mixture(&mut random, ENGLISH, 12).replace('\u{ad}', "x\u{ad}y");
        assert_eq!(Tokeniser::Current.cut(&text), Tokeniser::FirstRelease.cut(&text), "{text:?}");
    }
}

#[test]
fn tokens_are_visible_keep_every_letter_and_do_not_depend_on_the_normal_form() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let parts = [ENGLISH, OTHER, OTHER].concat();
    let letters =
        |text: &str| -> String { text.nfd().filter(|letter| letter.is_alphanumeric()).collect() };
    for _ in 0..2000 {
        let text = mixture(&mut random, &parts, 12);
        let tokens = Tokeniser::Current.cut(&text);
        for token in &tokens {
            let is_visible = !token.trim_matches(INVISIBLE).is_empty();
            assert!(is_visible && !token.contains(char::is_whitespace), "{token:?} in {text:?}");
        }
        let kept = tokens.concat().replace("-LRB-", "").replace("-RRB-", "");
        assert_eq!(letters(&kept), letters(&text), "{text:?}");
        assert_eq!(Tokeniser::Current.cut(&text.nfd().collect::<String>()), tokens, "{text:?}");
    }
}

#[test]
fn any_characters_give_tokens_that_are_not_empty() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..1000 {
        let limit = [0x80, 0x800, 0x3400, 0x2_0000][random.random_range(0..4)];
        let codes = (0..20).map(|_| random.random_range(0..limit));
        let text: String = codes.filter_map(char::from_u32).collect();
        for tokeniser in [Tokeniser::Current, Tokeniser::FirstRelease, Tokeniser::Spaces] {
            for token in tokeniser.cut(&text) {
                assert!(!tokeniser.lowercase(&token).is_empty(), "{text:?}");
            }
        }
    }
}

fn read_trees(bytes: Vec<u8>) -> Result<Vec<Sentence>, Error> {
    TreeReader::new(Lines::new(Input::from_reader("trees".as_ref(), Cursor::new(bytes)))).collect()
}

/// Some sentences with trees that need not be binary, and a file of them in both kinds of brackets.
fn treebank(random: &mut ChaCha8Rng) -> (Vec<Sentence>, String) {
    let mut sentences = Vec::new();
    let mut text = String::new();
    for _ in 0..4 {
        let tokens = words(random);
        let binary = Tree::by_merging(tokens.len(), |pairs| random.random_range(0..pairs));
        let spans =
            binary.spans().iter().filter(|span| span.len() == tokens.len() || random.random());
        let tree = Tree::from_spans(tokens.len(), spans.cloned()).unwrap();
        text += &match random.random_range(0..3) {
            0 => tree.to_brackets(&tokens),
            1 => tree.to_labelled_brackets(&tokens),
            _ => tree.to_labelled_brackets(&tokens).replace(' ', "\n"),
        };
        text += ["\n", "\r\n", "\n\n"][random.random_range(0..3)];
        let mut sentence =
            Sentence::from_tokens(tokens.iter().map(|word| bracket_safe(word)).collect());
        sentence.tree = Some(tree);
        sentences.push(sentence);
    }
    (sentences, text)
}

#[test]
fn written_trees_are_read_back() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for _ in 0..500 {
        let (sentences, text) = treebank(&mut random);
        assert_eq!(read_trees(text.clone().into()).expect(&text), sentences, "{text}");
    }
}

#[test]
fn a_damaged_treebank_gives_trees_or_an_error_with_its_line() {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    for _ in 0..2000 {
        let (_, text) = treebank(&mut random);
        match read_trees(damaged(&mut random, &text)) {
            Ok(sentences) => {
                for sentence in sentences {
                    assert_eq!(sentence.tree.unwrap().leaves(), sentence.tokens.len());
                }
            }
            Err(error) => assert!(matches!(error, Error::Line { .. }), "{error}"),
        }
    }
}

/// A sentence's forms and heads.
type Parse = (Vec<String>, Vec<Option<usize>>);

/// Some parses, and a CoNLL file of them whose columns are in the usual order or in a named one.
fn conll(random: &mut ChaCha8Rng) -> (Vec<Parse>, String) {
    let mut names = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "MISC"];
    let mut text = String::new();
    if random.random() {
        names.shuffle(random);
        text += &format!("# global.columns = {}\n", names.join(" "));
    }
    let mut parses = Vec::new();
    for _ in 0..3 {
        let forms: Vec<_> = words(random).iter().map(|word| word.replace(' ', "x")).collect();
        let heads: Vec<_> =
            (0..forms.len()).map(|word| (word > 0).then(|| random.random_range(0..word))).collect();
        if random.random() {
            text += "# text = a comment\n";
        }
        for (word, form) in forms.iter().enumerate() {
            let cells = names.map(|name| match name {
                "ID" => (word + 1).to_string(),
                "FORM" => form.clone(),
                "HEAD" => heads[word].map_or(0, |head| head + 1).to_string(),
                _ => "_".to_owned(),
            });
            text += &(cells.join("\t") + "\n");
        }
        text += "\n";
        parses.push((forms, heads));
    }
    (parses, text)
}

fn read_rows(path: &Path) -> Result<Vec<Sentence>, Error> {
    let options = LabelledOptions { text_only: true, ..LabelledOptions::default() };
    let rows: Vec<_> = LabelledReader::open(path, &options)?.collect::<Result<_, _>>()?;
    Ok(rows.into_iter().flat_map(|row| row.sentences).collect())
}

fn read_tokens(path: &Path) -> Result<Vec<String>, Error> {
    let options = CorpusOptions { lowercase: false, ..CorpusOptions::default() };
    let mut tokens = Vec::new();
    read_corpus(path, &options, |event| {
        if let CorpusEvent::Token(token) = event {
            tokens.push(token.to_owned());
        }
        Ok(())
    })?;
    Ok(tokens)
}

#[test]
fn conll_is_read_back_in_any_order_of_columns() {
    let mut random = ChaCha8Rng::seed_from_u64(6);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.conllu");
    for _ in 0..200 {
        let (parses, text) = conll(&mut random);
        fs::write(&path, &text).unwrap();
        let parse = |row: Sentence| (row.tokens, row.dependencies.unwrap().heads().to_vec());
        assert_eq!(Vec::from_iter(read_rows(&path).expect(&text).into_iter().map(parse)), parses);
        let forms: Vec<_> = parses.into_iter().flat_map(|(forms, _)| forms).collect();
        assert_eq!(read_tokens(&path).unwrap(), forms);
    }
}

#[test]
fn damaged_conll_gives_words_or_an_error_with_its_line() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.conllu");
    let find_phrases = |skip_bad| {
        let mut reader = ParsedReader::open(&path, skip_bad)?;
        while let Some(sentence) = reader.read()? {
            assert!(sentence.phrases().is_empty(), "no word has a relation");
        }
        Ok(())
    };
    for _ in 0..1000 {
        let (_, text) = conll(&mut random);
        fs::write(&path, damaged(&mut random, &text)).unwrap();
        let outcomes = [
            read_rows(&path).map(drop),
            read_tokens(&path).map(drop),
            find_phrases(false),
            find_phrases(true),
        ];
        for error in outcomes.into_iter().filter_map(Result::err) {
            assert!(matches!(error, Error::Line { .. }), "{error}");
        }
    }
}
