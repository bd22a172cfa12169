//! The property that defines each way of composing words, or of building them from parts.

use compsem_corpora::Vocab;
use compsem_embeddings::{
    ALaCarte, Components, ComposedWords, Composition, CompositionConfig, Error, IdCorpus,
    InductionConfig, Model, Setting, Space, SparseConfig, TrainConfig, WordVectors,
};
use compsem_tensor::Random;
use ndarray::{Array2, ArrayView1, array};

const TOPICS: usize = 16;
const STEMS: [&str; TOPICS] = [
    "walk", "jump", "climb", "paint", "drift", "shout", "gleam", "fetch", "blink", "crush",
    "spoil", "twist", "vouch", "knead", "hoard", "yield",
];

/// Each sentence draws from the words of one topic.
fn corpus_of(topics: &[Vec<String>], sentences: usize) -> IdCorpus {
    let mut random = Random::new(1);
    let sentence = |words: &'_ Vec<String>| {
        Vec::from_iter((0..8).map(|_| words[random.below(words.len())].clone()))
    };
    let sentences: Vec<_> = topics.iter().cycle().take(sentences).map(sentence).collect();
    IdCorpus::from_sentences(sentences.iter().map(|words| words.iter().map(String::as_str)))
        .unwrap()
}

/// The words are `walk0` to `walk5`, and so on.
fn topical() -> IdCorpus {
    corpus_of(&STEMS.map(|stem| (0..6).map(|at| format!("{stem}{at}")).collect()), 3200)
}

/// Quick settings, among those that `model` uses.
fn small(model: Model) -> TrainConfig {
    let spec = model.spec();
    let mut config = TrainConfig { dimensions: 16, ..TrainConfig::new(model) };
    if spec.takes(Setting::Window) {
        config.window = 3;
    }
    if spec.takes(Setting::Negatives) {
        config.negatives = 5;
        config.sample = 0.0;
    }
    if spec.takes(Setting::Buckets) {
        config.buckets = 5000;
    }
    if spec.takes(Setting::Epochs) {
        config.epochs = Some(5);
    }
    config
}

/// As it comes back from its file.
fn trained(config: &TrainConfig, corpus: &IdCorpus) -> WordVectors {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vectors");
    config.train(corpus, |_| {}).unwrap().save(&path, None).unwrap();
    WordVectors::load(&path).unwrap()
}

fn compose(vectors: &WordVectors, method: Composition, sentences: &[&str]) -> Array2<f32> {
    let encoder = ComposedWords::new(vectors.clone(), CompositionConfig::new(method));
    encoder.unwrap().compose(sentences).unwrap()
}

fn cosine(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()
}

fn nearest(vectors: &WordVectors, word: &str) -> String {
    Space::new(vectors).neighbours(&[word], 1).unwrap()[0].remove(0).word
}

#[test]
fn sentences_of_one_topic_are_near_though_they_share_no_word() {
    let corpus = topical();
    let sentences = ["walk0 walk1 walk2", "Walk3, walk4 walk5!", "jump0 jump1 jump2", "unknown ."];
    for model in
        [Model::DistributedMemory, Model::DistributedBag, Model::Sent2Vec, Model::Compositional]
    {
        let vectors = trained(&small(model), &corpus);
        let rows = compose(&vectors, Composition::Own, &sentences);
        let [same, other] = [1, 2].map(|at| cosine(rows.row(0), rows.row(at)));
        assert!(same > other + 0.2, "{model:?}: {same} against {other}");
        assert!(rows.row(3).iter().all(|&value| value == 0.0));
        assert_eq!(compose(&vectors, Composition::Own, &sentences[1..2]).row(0), rows.row(1));
    }
}

#[test]
fn inference_puts_new_text_near_the_trained_paragraphs_of_its_topic() {
    let mut config = small(Model::DistributedBag);
    config.epochs = Some(10);
    let vectors = config.train(&topical(), |_| {}).unwrap();
    let paragraphs = vectors.paragraphs().unwrap();
    let new = compose(&vectors, Composition::Own, &["paint1 paint4"]);
    assert_eq!(paragraphs.nrows(), 3200);
    let closeness = |row: &usize| (1e6 * cosine(paragraphs.row(*row), new.row(0))) as i32;
    assert_eq!(STEMS[(0..3200).max_by_key(closeness).unwrap() % TOPICS], "paint");
}

#[test]
fn matrices_and_bigrams_tell_who_bites_whom_and_the_mean_does_not() {
    let texts = [
        "dog bites man in park",
        "man bites dog on news",
        "man walks dog in park",
        "dog sees cat on wall",
    ];
    let corpus =
        IdCorpus::from_sentences(texts.repeat(500).iter().map(|text| text.split(' '))).unwrap();
    for model in [Model::MatrixSpace, Model::Sent2Vec] {
        let vectors = trained(&small(model), &corpus);
        let [own, mean] = [Composition::Own, Composition::Mean].map(|method| {
            let rows = compose(&vectors, method, &["dog bites man", "man bites dog"]);
            cosine(rows.row(0), rows.row(1))
        });
        assert!(own < 0.95 && mean > 0.9999, "{model:?}: {own} and {mean}");
    }
    let long = compose(
        &trained(&small(Model::MatrixSpace), &corpus),
        Composition::Own,
        &[&"dog ".repeat(5000)],
    );
    assert!((long.row(0).dot(&long.row(0)) - 1.0).abs() < 1e-4);
}

#[test]
fn weighted_methods_see_past_a_word_that_every_sentence_has() {
    let matrix = Array2::from_diag(&array![3.0, 1.0, 1.0, 1.0, 1.0]);
    let vectors = WordVectors::from_matrix(
        ["the", "cat", "dog", "owl", "elk"].into_iter().collect(),
        matrix.view(),
    )
    .unwrap();
    let sentences = ["the cat", "the dog", "the owl", "the elk"].repeat(5);
    let alike = |method| {
        let rows = compose(&vectors, method, &sentences);
        cosine(rows.row(0), rows.row(1))
    };
    assert!((alike(Composition::Mean) - 0.9).abs() < 1e-6);
    let weight = (21.0_f32 / 6.0).ln() + 1.0;
    assert!((alike(Composition::TfIdf) - 9.0 / (9.0 + weight * weight)).abs() < 1e-6);
    assert!(alike(Composition::Sif) < 0.0 && alike(Composition::Gem) < 0.1);

    let sif =
        || ComposedWords::new(vectors.clone(), CompositionConfig::new(Composition::Sif)).unwrap();
    assert!(matches!(sif().compose(&["the cat"]), Err(Error::TooFewSentences(_))));
    let alone = sif().fitted_to(&sentences).unwrap().compose(&["the cat"]).unwrap();
    assert_eq!(alone.row(0), sif().compose(&sentences).unwrap().row(0));
}

#[test]
fn a_la_carte_puts_a_held_out_word_near_its_true_vector() {
    let corpus = topical();
    let all = trained(&small(Model::SkipGram), &corpus);
    let kept: Vocab = all.vocab().words().filter(|&word| word != "gleam3").collect();
    let values = kept.words().flat_map(|word| all.get(word).unwrap().into_owned()).collect();
    let matrix = Array2::from_shape_vec((kept.len(), 16), values).unwrap();
    let vectors = WordVectors::from_matrix(kept, matrix.view()).unwrap();
    let model =
        ALaCarte::fit(&vectors, &corpus, InductionConfig::default(), &Vocab::default()).unwrap();

    let extended = model.extend().unwrap();
    let truth = all.get("gleam3").unwrap();
    let once = model.induce(&["gleam0 gleam1 ___ gleam2 gleam4 gleam5"]).unwrap();
    for found in [&*extended.get("gleam3").unwrap(), &extended.get("gleam1 gleam2").unwrap(), &once]
    {
        assert!(cosine(found.into(), (&*truth).into()) > 0.95);
        assert!(cosine(found.into(), (&*all.get("walk3").unwrap()).into()) < 0.8);
    }
    let sums = compose(&extended, Composition::Own, &["gleam1 gleam2"]);
    assert_eq!(2.0 * sums[[0, 16]], extended.get("gleam1 gleam2").unwrap()[0]);
}

fn assert_sparse_and_readable(codes: &WordVectors) {
    assert!(codes.matrix().iter().all(|&value| value >= 0.0));
    assert!(codes.sparsity() > 0.9, "{}", codes.sparsity());
    let is_read = |stem: &&&str| {
        let dimensions = codes.explain(&format!("{stem}0 {stem}1"), 1, 3).unwrap();
        dimensions[0].words.iter().all(|word| word.starts_with(**stem))
    };
    assert!(STEMS.iter().filter(is_read).count() >= TOPICS / 2);
}

#[test]
fn sparse_cbow_is_not_negative_and_over_nine_tenths_zero() {
    let config = TrainConfig { dimensions: 100, penalty: 0.9, ..small(Model::SparseCbow) };
    assert_sparse_and_readable(&trained(&config, &topical()));
}

#[test]
fn nnse_is_sparse_and_cnnse_keeps_a_phrase_near_the_mean_of_its_words() {
    let corpus = topical();
    let vectors = trained(&small(Model::SkipGram), &corpus);
    let mut config = SparseConfig { dimensions: 40, ..SparseConfig::default() };
    assert_sparse_and_readable(&config.factorise(&vectors, |_| {}).unwrap());

    config.phrases = 200;
    assert!(config.factorise(&vectors, |_| {}).unwrap_err().to_string().contains("no phrases"));
    let model = ALaCarte::fit(&vectors, &corpus, InductionConfig::default(), &Vocab::default());
    let vectors = model.unwrap().extend().unwrap();
    let [free, held] = [0.0, 0.5].map(|weight| {
        config.phrase_weight = weight;
        let codes = config.factorise(&vectors, |_| {}).unwrap();
        assert_sparse_and_readable(&codes);
        let phrases: Vec<&str> = codes.vocab().words().skip(6 * TOPICS).collect();
        let means = compose(&codes, Composition::Mean, &phrases);
        (means - codes.matrix().slice(ndarray::s![6 * TOPICS.., ..])).pow2().sum()
    });
    assert!(held < free / 2.0, "{held} against {free}");
}

#[test]
fn a_subword_model_puts_an_unseen_inflection_near_its_stem() {
    // Each stem lacks one of its inflections.
    let endings = ["s", "ed", "er", "ing"];
    let form =
        |stem: usize, ending: usize| format!("{}{}", STEMS[stem], endings[(stem + ending) % 4]);
    let seen = |stem: usize| {
        (1..4).map(|ending| form(stem, ending)).chain([STEMS[stem].to_owned()]).collect()
    };
    let corpus = corpus_of(&Vec::from_iter((0..TOPICS).map(seen)), 1600);
    for model in [Model::FastText, Model::CharacterCnn, Model::CharacterRnn] {
        let mut config = small(model);
        config.epochs = Some(15);
        let vectors = trained(&config, &corpus);
        let finds_its_stem = |&stem: &usize| {
            assert!(vectors.vocab().id(&form(stem, 0)).is_none());
            let unseen = vectors.get(&form(stem, 0)).unwrap();
            let closeness = |&other: &usize| {
                (1e6 * cosine((&*unseen).into(), (&*vectors.get(STEMS[other]).unwrap()).into()))
                    as i32
            };
            (0..TOPICS).max_by_key(closeness) == Some(stem)
        };
        let found = (0..TOPICS).filter(finds_its_stem).count();
        assert!(found >= 12, "{model:?}: {found} of {TOPICS}, where chance finds one");
    }
}

#[test]
fn components_place_a_kanji_that_the_corpus_lacks() {
    let topics = [["病気", "症状", "痛み"], ["海水", "池", "波"], ["言語", "話す", "読む"]];
    let corpus = corpus_of(&topics.map(|words| words.map(str::to_owned).into()), 900);
    let table = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&table, "病,疒丙\n症,疒正\n痛,疒甬\n疲,疒皮\n海,氵毎\n池,氵也\n湖,氵胡\n")
        .unwrap();
    let mut config = small(Model::Kanji);
    let plain = trained(&config, &corpus);
    assert!(topics[0].contains(&&*nearest(&plain, "病院")) && plain.get("湖").is_none());

    config.components = Some(Components::read(table.path()).unwrap());
    let vectors = trained(&config, &corpus);
    for (word, topic) in [("疲れ", 0), ("疒", 0), ("湖", 1)] {
        assert!(topics[topic].contains(&&*nearest(&vectors, word)), "{word}");
    }
}

#[test]
fn a_streamable_encoder_gives_a_sentence_one_vector_in_any_company() {
    let corpus = topical();
    let sentences =
        Vec::from_iter((0..24).map(|at| {
            format!("{0}1 {0}2 {1}{2}", STEMS[at % TOPICS], STEMS[at * 3 % TOPICS], at % 6)
        }));
    let sentences = Vec::from_iter(sentences.iter().map(String::as_str));
    let assert_streams = |encoder: ComposedWords| {
        assert!(encoder.is_streamable());
        let together = encoder.compose(&sentences).unwrap();
        assert_eq!(together.ncols(), encoder.size());
        assert_eq!(encoder.compose(&[]).unwrap().dim(), (0, encoder.size()));
        for (sentence, row) in sentences.iter().zip(together.rows()).rev() {
            assert_eq!(encoder.compose(&[sentence]).unwrap().row(0), row);
        }
    };
    let encoder = |vectors: &WordVectors, method| {
        ComposedWords::new(vectors.clone(), CompositionConfig::new(method)).unwrap()
    };
    let briefly = |model| trained(&TrainConfig { epochs: Some(1), ..small(model) }, &corpus);
    for model in
        [Model::DistributedMemory, Model::DistributedBag, Model::Sent2Vec, Model::MatrixSpace]
    {
        assert_streams(encoder(&briefly(model), Composition::Own));
    }
    let words = briefly(Model::SkipGram);
    let model = ALaCarte::fit(&words, &corpus, InductionConfig::default(), &Vocab::default());
    assert_streams(encoder(&model.unwrap().extend().unwrap(), Composition::Own));
    assert_streams(encoder(&words, Composition::Mean));
    for method in [Composition::TfIdf, Composition::Sif, Composition::Gem] {
        assert!(!encoder(&words, method).is_streamable());
        assert_streams(encoder(&words, method).fitted_to(&sentences).unwrap());
    }
}

#[test]
fn a_result_that_overflows_is_an_error_that_quotes_its_sentence() {
    let with_huge = |huge: f32| {
        let matrix = array![[huge, 1.0, 1.0], [1.0, 2.0, 0.0], [0.0, 1.0, 3.0], [huge, 0.0, 2.0]];
        let words = ["huge", "cat", "dog", "vast"].into_iter().collect();
        WordVectors::from_matrix(words, matrix.view()).unwrap()
    };
    let mut sentences = ["cat dog", "dog"].repeat(10);
    sentences[7] = "huge vast cat";
    for (method, huge) in
        [(Composition::Gem, 1e14), (Composition::Gem, f32::MAX), (Composition::Sif, f32::MAX)]
    {
        let encoder = ComposedWords::new(with_huge(huge), CompositionConfig::new(method)).unwrap();
        let error = encoder.compose(&sentences).unwrap_err();
        assert!(matches!(error, Error::SentenceOverflow { index: 7, .. }), "{error}");
        assert!(error.to_string().contains("`huge vast cat` is not finite"));
    }
    let vectors = with_huge(f32::MAX);
    assert!(matches!(SparseConfig::default().factorise(&vectors, |_| {}), Err(Error::Overflow)));
    assert!(matches!(vectors.explain("huge vast", 1, 1), Err(Error::Overflow)));
}

#[test]
fn damage_to_an_extension_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vectors");
    let config = TrainConfig { epochs: Some(1), ..small(Model::Sent2Vec) };
    config.train(&topical(), |_| {}).unwrap().save(&path, None).unwrap();
    let whole = std::fs::read(&path).unwrap();
    let error = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        WordVectors::load(&path).unwrap_err().to_string()
    };
    let mut resized = whole.clone();
    let at = whole.windows(14).position(|text| text == b"\"buckets\":5000").unwrap();
    resized[at + 10] = b'6';
    assert!(error(&resized).contains("damaged"));
    let infinite = [&whole[..whole.len() - 4], &f32::INFINITY.to_le_bytes()].concat();
    assert!(error(&infinite).contains("a weight of the model is not finite"));
}

#[test]
fn a_la_carte_learns_its_map_without_the_rare_words() {
    let mut text = String::new();
    let mut words = Vocab::default();
    for word in 0..60 {
        // The first 30 words occur 1,200 times each, and the others four times.
        let (first, repeats) = if word < 30 { (0, 600) } else { (30, 2) };
        words.add(&format!("w{word}"));
        text += &format!("w{word} w{}\n", first + (word + 1) % 30).repeat(repeats);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let corpus = IdCorpus::prepare(file.path(), &Default::default(), None).unwrap();
    let induced = |rare_scale: f32| {
        let matrix = Array2::from_shape_fn((60, 2), |(word, at)| {
            ((word * word + at) as f32).sin() * if word < 30 { 1.0 } else { rare_scale }
        });
        let vectors = WordVectors::from_matrix(words.clone(), matrix.view()).unwrap();
        let model = ALaCarte::fit(&vectors, &corpus, InductionConfig::default(), &Vocab::default());
        model.unwrap().induce(&["w1 ___ w2"]).unwrap()
    };
    assert_eq!(induced(1.0), induced(50.0));
}
