//! Every trainer, on a corpus whose topics are known.

use compsem_corpora::CorpusOptions;
use compsem_embeddings::{
    Error, IdCorpus, MODELS, Model, Setting, Space, TrainConfig, Weighting, WordVectors,
};
use compsem_tensor::Random;

const TOPICS: [&str; 4] = ["alpha", "bravo", "delta", "kilo"];
const WORD_MODELS: [Model; 6] =
    [Model::SkipGram, Model::Cbow, Model::FastText, Model::Glove, Model::Count, Model::Lsa];

fn corpus(text: &str) -> IdCorpus {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("text"), text).unwrap();
    let options =
        CorpusOptions { tokeniser: compsem_corpora::Tokeniser::Spaces, ..CorpusOptions::default() };
    IdCorpus::prepare(folder.path(), &options, None).unwrap()
}

/// Each line draws from one topic's twelve words. Some lines are longer than a stretch.
fn topical() -> IdCorpus {
    let mut random = Random::new(1);
    let line = |at: usize| {
        (0..1 + random.below(45))
            .map(|_| format!("{}{} ", TOPICS[at % 4], random.below(12)))
            .collect::<String>()
            + "\n"
    };
    corpus(&(0..2500).map(line).collect::<String>())
}

/// Quick settings, among those that `model` uses.
fn small(model: Model) -> TrainConfig {
    let spec = model.spec();
    let mut config = TrainConfig { dimensions: 5, ..TrainConfig::new(model) };
    if spec.takes(Setting::Window) {
        config.window = 3;
    }
    if spec.takes(Setting::Negatives) {
        config.negatives = 4;
        config.sample = 0.01;
    }
    if spec.takes(Setting::Buckets) {
        config.buckets = 5000;
    }
    if spec.takes(Setting::Epochs) {
        config.epochs = Some(if model == Model::Glove { 60 } else { 2 });
    }
    config
}

fn unreduced(weighting: Weighting) -> TrainConfig {
    TrainConfig { weighting, reduce: false, window: 3, ..TrainConfig::new(Model::Count) }
}

fn assert_topics_are_found(vectors: &WordVectors, label: &str) {
    let words: Vec<&str> = vectors.vocab().words().collect();
    assert_eq!(words.len(), 48);
    for (word, nearest) in words.iter().zip(Space::new(vectors).neighbours(&words, 3).unwrap()) {
        assert!(
            nearest.iter().all(|other| other.word[..4] == word[..4]),
            "{label}: {word} has {nearest:?}"
        );
    }
}

#[test]
fn every_model_finds_the_topics() {
    let corpus = topical();
    for model in WORD_MODELS {
        let vectors = small(model).train(&corpus, |_| {}).unwrap();
        assert_topics_are_found(&vectors, &format!("{model:?}"));
        assert_eq!(
            vectors.vocab().words().map(|word| vectors.count(word).unwrap()).sum::<u64>(),
            corpus.tokens()
        );
        assert_eq!(vectors.context("kilo1").is_some(), model != Model::Lsa);
        match Space::new(&vectors).neighbours(&["bravos"], 1) {
            Ok(found) => assert!(model == Model::FastText && found[0][0].word.starts_with("bravo")),
            Err(error) => {
                assert!(model != Model::FastText && matches!(error, Error::UnknownWord(_)))
            }
        }
    }
}

#[test]
fn every_weighting_finds_them_with_selection_and_without_svd() {
    let corpus = topical();
    for weighting in [Weighting::Raw, Weighting::Ppmi, Weighting::TTest, Weighting::Ratio] {
        let config = TrainConfig { contexts: 46, top_contexts: Some(9), ..unreduced(weighting) };
        let vectors = config.train(&corpus, |_| {}).unwrap();
        assert_eq!(vectors.dimensions(), 46);
        assert_eq!(vectors.get("kilo1").unwrap().iter().filter(|value| **value != 0.0).count(), 9);
        assert_topics_are_found(&vectors, &format!("{weighting:?}"));
    }
}

#[test]
fn counts_are_those_of_the_window_within_a_sentence() {
    let config = TrainConfig { min_count: 2, window: 2, ..unreduced(Weighting::Raw) };
    let vectors = config.train(&corpus("a a rare b c\nb a\nc\n"), |_| {}).unwrap();
    let rows = ["a", "b", "c"].map(|word| vectors.get(word).unwrap().into_owned());
    assert_eq!(rows, [[2.0, 3.0, 1.0], [3.0, 0.0, 1.0], [1.0, 1.0, 0.0]]);
}

#[test]
fn one_thread_and_one_seed_give_one_result() {
    let corpus = topical();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for model in WORD_MODELS {
        let run = |seed| {
            let mut config = small(model);
            config.seed = seed;
            config.epochs = config.epochs.and(Some(1));
            pool.install(|| config.train(&corpus, |_| {}))
                .unwrap()
                .get("kilo1")
                .unwrap()
                .into_owned()
        };
        assert_eq!(run(1), run(1));
        assert!(run(1) != run(2) || matches!(model, Model::Count | Model::Lsa));
    }
}

#[test]
fn a_small_corpus_gets_more_epochs_unless_they_are_given() {
    let corpus = topical();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for model in [Model::Cbow, Model::Glove] {
        let train = |config: TrainConfig| {
            pool.install(|| config.train(&corpus, |_| {})).unwrap().matrix().into_owned()
        };
        let unset = TrainConfig { epochs: None, ..small(model) };
        let chosen = unset.clone().for_corpus(corpus.tokens());
        let for_large = unset.clone().for_corpus(u64::MAX);
        assert!(chosen.epochs > for_large.epochs);
        let result = train(unset);
        assert_eq!(result, train(chosen));
        assert_ne!(result, train(for_large));
    }
}

#[test]
fn the_shape_and_parts_of_a_result_are_foretold() {
    let corpus = corpus(&"the 猫 sees a dog\nthe dog sees\nrare\n".repeat(4));
    let configs = MODELS.iter().map(|spec| TrainConfig { dimensions: 4, ..small(spec.model) });
    for config in configs.chain([unreduced(Weighting::Ppmi)]) {
        let config = TrainConfig { min_count: 1, ..config };
        let vectors = config.train(&corpus, |_| {}).unwrap();
        assert_eq!(config.shape(None, &corpus).unwrap(), vectors.matrix().shape());
        assert_eq!(config.has_context(), vectors.context_vectors().is_some(), "{config:?}");
        assert_eq!(config.model.spec().is_extended, vectors.is_extended(), "{config:?}");
        assert_eq!(config.model.spec().has_paragraphs, vectors.paragraphs().is_some());
    }
}

#[test]
fn one_context_is_refused_only_where_it_could_give_nothing_but_zeros() {
    let config = |weighting| TrainConfig { contexts: 1, weighting, ..small(Model::Count) };
    for weighting in [Weighting::Ppmi, Weighting::TTest] {
        assert!(config(weighting).check().unwrap_err().to_string().contains("every vector zero"));
    }
    assert!(config(Weighting::Raw).train(&topical(), |_| {}).unwrap().sparsity() < 1.0);
}

#[test]
fn hopeless_runs_are_errors() {
    for model in [Model::SkipGram, Model::Cbow, Model::Glove] {
        let config = TrainConfig { learning_rate: 1e30, epochs: Some(1), ..small(model) };
        assert!(matches!(config.train(&topical(), |_| {}), Err(Error::Diverged)), "{model:?}");
    }
    for model in WORD_MODELS {
        assert!(matches!(small(model).train(&corpus("a b c"), |_| {}), Err(Error::NoWords { .. })));
        assert!(matches!(small(model).train(&corpus(""), |_| {}), Err(Error::NoWords { .. })));
    }
    for model in WORD_MODELS.into_iter().filter(|model| *model != Model::Lsa) {
        let error = small(model).train(&corpus(&"a\nb\n".repeat(20)), |_| {}).unwrap_err();
        assert!(error.to_string().contains("one word on each line"), "{model:?}");
    }
}
