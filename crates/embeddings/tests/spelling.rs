//! A word finds its vector under the file's own spelling.

use compsem_corpora::{CorpusOptions, Tokeniser};
use compsem_embeddings::{
    ComposedWords, Composition, CompositionConfig, IdCorpus, Model, Space, TrainConfig, WordVectors,
};
use ndarray::Array2;

/// Each word has a dimension of its own, so a mean shows which words were used.
fn one_hot(words: &[&str]) -> WordVectors {
    WordVectors::from_matrix(words.iter().collect(), Array2::eye(words.len()).view()).unwrap()
}

fn mean(vectors: &WordVectors, sentence: &str) -> Vec<f32> {
    let config = CompositionConfig::new(Composition::Mean);
    let rows = ComposedWords::new(vectors.clone(), config).unwrap().compose(&[sentence]);
    rows.unwrap().into_iter().collect()
}

fn used<'a>(vocabulary: &[&'a str], sentence: &str) -> Vec<&'a str> {
    let shares = mean(&one_hot(vocabulary), sentence);
    vocabulary.iter().zip(shares).filter(|(_, share)| *share > 0.0).map(|(word, _)| *word).collect()
}

#[test]
fn a_contraction_is_whole_if_the_file_has_it_whole() {
    let whole = ["won't", "go", "wo", "cannot", "not"];
    assert_eq!(mean(&one_hot(&whole), "Won’t go!"), [0.5, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(used(&whole, "(cannot)"), ["cannot"]);
    assert_eq!(used(&whole, "can not"), ["not"]);
    assert_eq!(used(&["wo", "n't", "go"], "won't"), ["wo", "n't"]);
    assert_eq!(used(&["isn’t", "is"], "isn't"), ["isn’t"]);
}

#[test]
fn case_unicode_forms_and_emoji_find_their_vectors_in_a_sentence() {
    assert_eq!(used(&["Baum", "baum"], "Baum"), ["Baum"]);
    assert_eq!(used(&["Baum", "baum"], "BAUM"), ["baum"]);
    assert_eq!(used(&["Baum", "grün"], "baum gru\u{308}n"), ["Baum", "grün"]);
    assert_eq!(used(&["e\u{301}te\u{301}", "x"], "Été"), ["e\u{301}te\u{301}"]);
    assert_eq!(used(&["🎉", "❤\u{fe0f}", "!", "("], "(🎉 ❤!)"), ["🎉", "❤\u{fe0f}"]);
    assert_eq!(used(&["大学", "大", "学"], "大学"), ["大学"]);
}

#[test]
fn a_query_finds_a_respelt_mark_in_either_direction() {
    let treebank = one_hot(&["-lrb-", "``", "Baum", "cafe\u{301}"]);
    let found = ["(", "-LRB-", "\"", "baum", "café", ")"].map(|word| treebank.spelling(word));
    let expected = ["-lrb-", "-lrb-", "``", "Baum", "cafe\u{301}"].map(Some);
    assert_eq!((&found[..5], found[5]), (&expected[..], None));

    let plain = one_hot(&["[", "\"", "x"]);
    assert_eq!([plain.spelling("-LSB-"), plain.spelling("''")], [Some("["), Some("\"")]);
    let others = Space::new(&plain).neighbours(&["-LSB-"], 3).unwrap().remove(0);
    assert!(others.len() == 2 && others.iter().all(|other| other.word != "["));
}

#[test]
fn a_file_keeps_the_tokenisation_that_it_was_trained_with() {
    let folder = tempfile::tempdir().unwrap();
    let text = folder.path().join("text");
    let file = folder.path().join("v.vectors");
    std::fs::write(&text, "c++ beats c 🎉\n".repeat(20)).unwrap();
    let trained = |tokeniser| {
        let options = CorpusOptions { tokeniser, ..CorpusOptions::default() };
        let corpus = IdCorpus::prepare(&text, &options, None).unwrap();
        let config = TrainConfig { dimensions: 3, ..TrainConfig::new(Model::SkipGram) };
        config.train(&corpus, |_| {}).unwrap().save(&file, None).unwrap();
        let vectors = WordVectors::load(&file).unwrap();
        assert_eq!(vectors.tokeniser(), tokeniser);
        assert_eq!(vectors.context_vectors().unwrap().tokeniser(), tokeniser);
        vectors
    };
    let spaces = trained(Tokeniser::Spaces);
    assert_eq!(mean(&spaces, "C++"), *spaces.get("c++").unwrap());
    assert_eq!(mean(&spaces, "\"Beats.\""), *spaces.get("beats").unwrap());

    let current = trained(Tokeniser::Current);
    assert_eq!(mean(&current, "C++"), *current.get("c").unwrap());
    assert_eq!(mean(&current, "🎉"), *current.get("🎉").unwrap());
    assert_eq!(mean(&trained(Tokeniser::FirstRelease), "🎉"), [0.0; 3]);
}

#[test]
fn underscores_join_phrases_and_keep_the_earlier_of_two_equal_spellings() {
    let joined = one_hot(&["ice_cream", "hot dog", "ice cream", "dog"]).with_underscores();
    assert!(joined.vocab().words().eq(["ice_cream", "hot_dog", "dog"]));
    assert_eq!(*joined.get("ice_cream").unwrap(), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(*joined.get("dog").unwrap(), [0.0, 0.0, 0.0, 1.0]);
}
