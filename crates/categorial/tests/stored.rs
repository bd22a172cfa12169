//! Lexicons and SVO models as files, and the words that they accept.

use std::fs;
use std::path::{Path, PathBuf};

use compsem_categorial::ccg::{Derivation, Tensors};
use compsem_categorial::{
    Composer, Error, Learner, Lexicon, Model, PhraseCorpus, SvoConfig, SvoModel, TrainConfig,
    Trainer,
};
use compsem_corpora::PhraseKind;
use compsem_tensor::{Random, TensorFile};
use serde_json::Value;
use tempfile::TempDir;

const LEXICON_KEYS: [&str; 2] = ["compsem_lexicon_version", "compsem_lexicon"];
const SVO_KEYS: [&str; 3] = ["compsem_svo_version", "nouns", "verbs"];
const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

/// Sentences such as "hot cats like tea", and words outside any phrase that a tagger gets wrong now
/// and then.
fn corpus(folder: &TempDir, seed: u64) -> PhraseCorpus {
    let mut random = Random::new(seed);
    let mut text = String::new();
    for at in 0..120 {
        let mut pick = |words: &[&'static str]| words[random.below(words.len())];
        let subject = pick(&["cat", "animal"]);
        let verb = pick(&["drink", "live"]);
        let object = pick(&["cup", "tea", "water", "can", COMPOSED]);
        let slip = |usual, wrong| if at % 20 == 0 { wrong } else { usual };
        let rows = [
            ["hot", "hot", "ADJ", "2", "amod"],
            [&format!("{subject}s"), subject, "NOUN", "3", "nsubj"],
            [verb, verb, "VERB", "0", "root"],
            [object, object, "NOUN", "3", "obj"],
            ["of", "of", slip("ADP", "ADJ"), "3", "dep"],
            ["in", "in", slip("ADP", "NOUN"), "3", "dep"],
            ["and", "and", "CCONJ", "3", "dep"],
            ["every", "every", slip("DET", "ADJ"), "3", "dep"],
            ["gladly", "gladly", slip("ADV", "ADJ"), "3", "dep"],
            ["slowly", "slowly", "ADV", "3", "dep"],
            ["like", "like", slip("ADP", "VERB"), "3", "dep"],
        ];
        for ([form, lemma, tag, head, relation], id) in rows.into_iter().zip(1..) {
            text += &format!("{id}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n");
        }
        text.push('\n');
    }
    let path = folder.path().join("corpus.conllu");
    fs::write(&path, text).unwrap();
    PhraseCorpus::read(&path, false, None).unwrap()
}

fn trainer(corpus: &PhraseCorpus, dimensions: usize) -> Trainer {
    let mut words = corpus.word_config();
    words.dimensions = dimensions;
    let vectors = words.train(&corpus.lemmas().unwrap(), |_| {}).unwrap();
    Trainer::new(corpus, vectors, &words).unwrap()
}

fn saved_lexicon(folder: &TempDir, seed: u64) -> (Lexicon, PathBuf) {
    let lexicon = trainer(&corpus(folder, seed), 3).train(&TrainConfig::default(), None, None);
    let lexicon = lexicon.unwrap();
    let path = folder.path().join("lexicon");
    lexicon.save(&path).unwrap();
    (lexicon, path)
}

fn svo_config() -> SvoConfig {
    SvoConfig { factors: 3, ..SvoConfig::default() }
}

fn saved_svo(folder: &TempDir, seed: u64) -> (SvoModel, PathBuf) {
    let model = svo_config().train(&corpus(folder, seed)).unwrap();
    let path = folder.path().join("svo");
    model.save(&path).unwrap();
    (model, path)
}

/// Writes a file again as the first release would have: with no checksum and no `other_uses`.
/// `respell` changes its text, and `scale` multiplies its numbers.
fn rewrite(path: &Path, keys: &[&str], respell: impl Fn(&str) -> String, scale: f32) {
    let old = TensorFile::open(path).unwrap();
    let arrays: Vec<_> = old.names().map(|name| (name, old.array(name).unwrap() * scale)).collect();
    let mut new = TensorFile::default();
    for (name, array) in &arrays {
        new.insert_array(&respell(name), array.view());
    }
    for key in keys {
        let mut value: Value = serde_json::from_str(old.metadata(key).unwrap()).unwrap();
        if let Some(header) = value.as_object_mut() {
            header.remove("other_uses").unwrap();
        }
        new.set_metadata(key, respell(&value.to_string()));
    }
    new.save(path).unwrap();
}

/// Everything that a lexicon says of some phrases, errors included.
fn lexicon_answers(lexicon: &Lexicon) -> String {
    let mut answers = String::new();
    for text in ["hot cats", "cats drink tea", "tea that animals drink"] {
        for model in Model::all() {
            let answer = lexicon.parse(text).and_then(|phrase| {
                let vector = Composer::new(lexicon, model).compose(&phrase)?.vector;
                Ok((lexicon.nearest_nouns(vector.view(), 3)?, vector))
            });
            answers += &format!("{answer:?}\n");
        }
    }
    answers
}

fn svo_answers(model: &SvoModel) -> String {
    let sentence = ["cat", "drink", "tea"];
    format!("{:?} {:?}", model.nearest_verbs(sentence, 3), model.explain(sentence, 3, 3))
}

#[test]
fn a_saved_model_comes_back_whole_and_saves_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let again = folder.path().join("again");
    for seed in 0..3 {
        let (lexicon, path) = saved_lexicon(&folder, seed);
        let loaded = Lexicon::load(&path).unwrap();
        assert!(lexicon_answers(&lexicon).contains("Ok("));
        assert_eq!(lexicon_answers(&loaded), lexicon_answers(&lexicon));
        loaded.save(&again).unwrap();
        assert_eq!(fs::read(&again).unwrap(), fs::read(&path).unwrap());

        let (model, path) = saved_svo(&folder, seed);
        let loaded = SvoModel::load(&path).unwrap();
        assert_eq!(loaded, model);
        loaded.save(&again).unwrap();
        assert_eq!(fs::read(&again).unwrap(), fs::read(&path).unwrap());
    }
}

/// Calls `visit` with a file that holds a damaged copy of `path`, 400 times over.
fn damage(path: &Path, mut visit: impl FnMut(&Path, u64)) {
    let whole = fs::read(path).unwrap();
    let damaged = path.with_extension("damaged");
    for seed in 0..400 {
        let mut random = Random::new(seed);
        let mut bytes = whole.clone();
        let at = random.below(bytes.len());
        match seed % 8 {
            0 => bytes.truncate(at),
            1 => bytes[at..].fill_with(|| random.below(256) as u8),
            2 => bytes[at] = b'0' + random.below(10) as u8,
            _ => bytes[at] ^= 1 << random.below(8),
        }
        fs::write(&damaged, bytes).unwrap();
        visit(&damaged, seed);
    }
}

/// `answers` loads a file and questions it.
fn assert_damage_is_harmless(
    path: &Path,
    keys: &[&str],
    answers: impl Fn(&Path) -> Result<String, compsem_categorial::Error>,
) {
    let expected = answers(path).unwrap();
    let mut wrong_checksums = 0;
    damage(path, |damaged, seed| match answers(damaged) {
        Ok(found) => assert_eq!(found, expected, "seed {seed}"),
        Err(error) => {
            wrong_checksums += usize::from(error.to_string().contains("checksum is wrong"))
        }
    });
    assert!(wrong_checksums > 50, "{wrong_checksums}");

    // With no checksum, damage can change an answer, but never to a panic or a NaN.
    rewrite(path, keys, str::to_owned, 1.0);
    assert_eq!(answers(path).unwrap(), expected);
    damage(path, |damaged, seed| {
        let found = answers(damaged).unwrap_or_default();
        assert!(!found.contains("NaN") && !found.contains("inf"), "seed {seed}: {found}");
    });
}

#[test]
fn a_damaged_lexicon_is_refused_or_answers_as_before() {
    let folder = tempfile::tempdir().unwrap();
    let answers = |path: &Path| Ok(lexicon_answers(&Lexicon::load(path)?));
    assert_damage_is_harmless(&saved_lexicon(&folder, 1).1, &LEXICON_KEYS, answers);
}

#[test]
fn a_damaged_svo_model_is_refused_or_answers_as_before() {
    let folder = tempfile::tempdir().unwrap();
    let answers = |path: &Path| Ok(svo_answers(&SvoModel::load(path)?));
    assert_damage_is_harmless(&saved_svo(&folder, 1).1, &SVO_KEYS, answers);
}

#[test]
fn a_number_that_is_not_finite_neither_loads_nor_comes_out() {
    let folder = tempfile::tempdir().unwrap();
    let (_, path) = saved_svo(&folder, 1);
    rewrite(&path, &SVO_KEYS, str::to_owned, 1e20);
    let error = SvoModel::load(&path).unwrap().compose(["cat", "drink", "tea"]).unwrap_err();
    assert_eq!(error.to_string(), "the sentence's matrix overflows");

    let (_, path) = saved_lexicon(&folder, 1);
    rewrite(&path, &LEXICON_KEYS, str::to_owned, 1.0);
    let mut bytes = fs::read(&path).unwrap();
    bytes.last_chunk_mut::<4>().unwrap().copy_from_slice(&f32::NAN.to_le_bytes());
    fs::write(&path, bytes).unwrap();
    let error = Lexicon::load(&path).unwrap_err().to_string();
    assert!(error.contains("tensor `vectors` holds a value that is not a finite"), "{error}");
}

#[test]
fn a_files_size_is_foretold() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = corpus(&folder, 1);
    let tensor_bytes = |path: &Path| 4 * TensorFile::open(path).unwrap().values() as u64;
    assert_eq!(svo_config().file_size(&corpus), tensor_bytes(&saved_svo(&folder, 1).1));

    let trainer = trainer(&corpus, 24);
    let config = TrainConfig::default();
    let path = folder.path().join("lexicon");
    trainer.train(&config, None, None).unwrap().save(&path).unwrap();
    let share = trainer.file_size(&config, None) as f64 / tensor_bytes(&path) as f64;
    assert!((0.8..=1.0).contains(&share), "{share}");
}

#[test]
fn a_function_word_is_refused_by_name_whatever_the_taggers_slips() {
    let folder = tempfile::tempdir().unwrap();
    let (new, path) = saved_lexicon(&folder, 1);
    rewrite(&path, &LEXICON_KEYS, str::to_owned, 1.0);
    let old = Lexicon::load(&path).unwrap();
    for lexicon in [&new, &old] {
        for (text, problem) in [
            ("cup of tea", "`of` is a preposition"),
            ("animal that lives In water", "`In` is a preposition"),
            ("tea and water", "`and` is a conjunction"),
            ("every cat", "`every` is a determiner"),
            ("cats drink slowly", "`slowly`"),
            ("cats purr", "no category for `purr`"),
        ] {
            let error = lexicon.parse(text).unwrap_err().to_string();
            assert!(error.contains(problem), "{text}: {error}");
            let error = Tensors::from(lexicon.clone()).derive(text, 1).unwrap_err().to_string();
            assert!(error.contains(problem), "{text}: {error}");
        }
        // The corpus has only the form `cats`, and `like` is seldom a verb.
        assert_eq!(lexicon.parse("the hot cat").unwrap().to_string(), "hot cat");
        assert_eq!(lexicon.parse("cats like hot tea").unwrap().to_string(), "cat like (hot tea)");
    }
    // Only a lexicon that counted each word's other uses can tell these.
    let error = new.parse("gladly cats").unwrap_err().to_string();
    assert!(error.contains("mostly has `gladly` as another part of speech"), "{error}");
    assert_eq!(new.parse("tea can").unwrap().to_string(), "tea can");
}

#[test]
fn a_derivation_with_an_unknown_word_or_substitution_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let tensors = Tensors::from(saved_lexicon(&folder, 1).0);
    let compose = |auto: &str| tensors.compose(&auto.parse::<Derivation>().unwrap());
    let phrase = |noun: &str| {
        format!(
            r"(<T NP 0 2> (<L NP X X cups NP>) (<T NP\NP 0 2> (<L (NP\NP)/NP X X of X>) (<L NP X X {noun} NP>) ) )"
        )
    };
    // The file gives `of` its category, so it adds its vector as any word without a matrix does.
    let vectors = tensors.trained().unwrap().vectors();
    let vector = |word| vectors.matrix().row(vectors.vocab().id(word).unwrap().index()).to_owned();
    let sum = (vector("cup") + vector("of") + vector("tea")).into_dyn();
    assert!((compose(&phrase("tea")).unwrap() - sum).abs().sum() < 1e-5);
    let error = compose(&phrase("coffee")).unwrap_err();
    assert_eq!(error.to_string(), "the lexicon has no vector for `coffee`");

    let shared = r"(<T S/NP 0 2> (<L (S/NP)/NP X X drink X>) (<L NP/NP X X hot X>) )";
    assert!(
        compose(shared).is_err_and(|error| error.to_string().contains("`drink hot` is made by"))
    );
}

#[test]
fn a_word_is_found_however_its_accents_are_encoded() {
    let folder = tempfile::tempdir().unwrap();
    let (_, lexicon) = saved_lexicon(&folder, 1);
    let (_, svo) = saved_svo(&folder, 1);
    for stored in [COMPOSED, DECOMPOSED] {
        for typed in [COMPOSED, DECOMPOSED, "CAFE\u{301}"] {
            let phrase = Lexicon::load(&lexicon).unwrap().parse(&format!("hot {typed}")).unwrap();
            assert_eq!(phrase.words(), ["hot", stored]);
            SvoModel::load(&svo).unwrap().compose(["cat", "drink", typed]).unwrap();
        }
        if stored == COMPOSED {
            let decompose = |text: &str| text.replace(COMPOSED, DECOMPOSED);
            rewrite(&lexicon, &LEXICON_KEYS, decompose, 1.0);
            rewrite(&svo, &SVO_KEYS, decompose, 1.0);
        }
    }
}

#[test]
fn a_words_matrix_and_vectors_give_the_phrase_that_plf_composes() {
    let folder = tempfile::tempdir().unwrap();
    let trainer = trainer(&corpus(&folder, 1), 3);
    for learner in [Learner::Ridge, Learner::ShrunkSkipgram] {
        let config = TrainConfig { learner, ..TrainConfig::default() };
        let lexicon = trainer.train(&config, None, None).unwrap();
        let [hot, cat] = ["hot", "Cats"].map(|word| lexicon.vector(word).unwrap());
        let matrix = lexicon.matrix(PhraseKind::AdjectiveNoun, "Hot").unwrap();
        let mut expected = cat.dot(&matrix);
        assert!(expected.abs().sum() > 1e-4);
        if learner.is_shrunk() {
            expected = expected + hot + cat;
        }
        let phrase = lexicon.parse("hot cats").unwrap();
        let composed = Composer::new(&lexicon, Model::Plf).compose(&phrase).unwrap();
        assert!((composed.vector - expected).abs().sum() < 1e-5, "{learner:?}");
        assert_eq!(lexicon.matrix(PhraseKind::VerbObject, "hot"), None);
        assert_eq!(lexicon.vector("unheard"), None);
    }
}

#[test]
fn training_stops_when_it_is_cancelled() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = corpus(&folder, 1);
    let functors = TrainConfig::default();
    functors.cancel.cancel();
    assert!(matches!(trainer(&corpus, 3).train(&functors, None, None), Err(Error::Cancelled(_))));
    let svo = svo_config();
    svo.cancel.cancel();
    assert!(matches!(svo.train(&corpus), Err(Error::Cancelled(_))));
}

#[test]
fn a_setting_out_of_range_is_refused_with_its_value() {
    let refusals = [
        (TrainConfig { rank: 1001, ..TrainConfig::default() }.check(), 1001.0),
        (TrainConfig { verb_penalty: -0.1, ..TrainConfig::default() }.check(), -0.1),
        (SvoConfig { factors: 0, ..SvoConfig::default() }.check(), 0.0),
    ];
    for (result, value) in refusals {
        assert!(matches!(result, Err(Error::OutOfRange(range)) if range.value == value), "{value}");
    }
}
