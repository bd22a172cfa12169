//! Each model and method uses the settings that it claims, and refuses the others.

use compsem_corpora::CorpusOptions;
use compsem_embeddings::{
    Components, ComposedWords, Composition, CompositionConfig, Error, IdCorpus, InductionConfig,
    MODELS, Model, ModelSpec, Setting, SparseConfig, TrainConfig, Weighting, WordVectors,
};
use compsem_tensor::{Progress, Random};

/// A setting, and a change to it that is in range.
type Change<C> = (Setting, fn(&mut C));

const CHANGES: [Change<TrainConfig>; 17] = [
    (Setting::Dimensions, |config| config.dimensions = 9),
    (Setting::Window, |config| config.window = 1),
    (Setting::Epochs, |config| config.epochs = Some(2)),
    (Setting::LearningRate, |config| config.learning_rate = 0.1),
    (Setting::Negatives, |config| config.negatives = 2),
    (Setting::Sample, |config| config.sample = 0.01),
    (Setting::NgramLengths, |config| config.ngram_lengths = [1, 2]),
    (Setting::Buckets, |config| config.buckets = 7),
    (Setting::FullWeightCount, |config| config.full_weight_count = Some(500.0)),
    (Setting::Weighting, |config| config.weighting = Weighting::Raw),
    (Setting::Contexts, |config| config.contexts = 5),
    (Setting::TopContexts, |config| config.top_contexts = Some(2)),
    (Setting::Reduce, |config| {
        config.reduce = false;
        config.dimensions = TrainConfig::new(config.model).dimensions;
    }),
    (Setting::SingularPower, |config| config.singular_power = 0.25),
    (Setting::PerSentence, |config| config.per_sentence = true),
    (Setting::Penalty, |config| config.penalty = 0.01),
    (Setting::Components, |config| config.components = Some(components())),
];

fn components() -> Components {
    let table = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&table, "猫,犭苗\n").unwrap();
    Components::read(table.path()).unwrap()
}

/// Each line is a document of two sentences.
fn corpus() -> IdCorpus {
    let words = ["猫", "dog", "owl", "elk", "sees", "hears", "park", "barn", "red", "old"];
    let mut random = Random::new(1);
    let mut sentence = || Vec::from_iter((0..6).map(|_| words[random.below(10)])).join(" ");
    let text: String =
        (0..30).map(|_| format!("The {}. The {}.\n", sentence(), sentence())).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    IdCorpus::prepare(file.path(), &CorpusOptions::default(), None).unwrap()
}

fn small(spec: &ModelSpec) -> TrainConfig {
    let mut config = TrainConfig { dimensions: 4, ..TrainConfig::new(spec.model) };
    config.epochs = spec.takes(Setting::Epochs).then_some(1);
    if spec.takes(Setting::Sample) {
        config.sample = 0.0;
    }
    if spec.takes(Setting::Buckets) {
        config.buckets = 50;
    }
    if spec.takes(Setting::Penalty) {
        config.penalty = 0.0;
    }
    config
}

fn trained(model: Model) -> WordVectors {
    small(model.spec()).train(&corpus(), |_| {}).unwrap()
}

fn refused<T>(result: Result<T, Error>) -> Option<Setting> {
    match result {
        Err(Error::UnusedSetting { setting, .. }) => Some(setting),
        _ => None,
    }
}

#[test]
fn no_two_specs_share_a_model_or_a_name() {
    for (at, spec) in MODELS.iter().enumerate() {
        assert!(
            MODELS[..at].iter().all(|other| other.model != spec.model && other.name != spec.name)
        );
    }
}

#[test]
fn each_listed_setting_changes_the_vectors_and_each_other_is_refused() {
    let corpus = corpus();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let train = |config: &TrainConfig| {
        pool.install(|| config.train(&corpus, |_| {})).map(|vectors| vectors.matrix().into_owned())
    };
    for spec in MODELS {
        TrainConfig::new(spec.model).for_corpus(1000).check().unwrap();
        let usual = train(&small(spec)).unwrap();
        assert_eq!(train(&small(spec)).unwrap(), usual, "{}", spec.name);
        for (setting, change) in CHANGES {
            let mut config = small(spec);
            change(&mut config);
            if spec.takes(setting) {
                assert_ne!(train(&config).unwrap(), usual, "{}: {setting:?}", spec.name);
            } else {
                assert_eq!(refused(train(&config)), Some(setting), "{}", spec.name);
            }
        }
    }
}

#[test]
fn each_setting_of_a_composition_changes_the_sentences_or_is_refused() {
    let changes: [Change<CompositionConfig>; 3] = [
        (Setting::Smoothing, |config| config.smoothing = 0.5),
        (Setting::Removed, |config| config.removed = Some(2)),
        (Setting::Passes, |config| config.passes = 3),
    ];
    let sentences = ["the dog sees", "old red barn", "owl hears the elk", "the park"].repeat(5);
    let vectors = trained(Model::DistributedBag);
    let encoder = |config| ComposedWords::new(vectors.clone(), config);
    let compose = |config| encoder(config)?.compose(&sentences);
    use Composition::{Gem, Mean, Own, Sif, TfIdf};
    for method in [Own, Mean, TfIdf, Sif, Gem] {
        let usual = CompositionConfig::new(method);
        for (setting, change) in changes {
            let mut config = usual.clone();
            change(&mut config);
            if method.takes(setting) {
                assert_ne!(compose(config).unwrap(), compose(usual.clone()).unwrap());
            } else {
                assert_eq!(refused(compose(config)), Some(setting), "{method:?}");
            }
        }
        let fitted = encoder(usual).unwrap().fitted_to(&sentences);
        assert_eq!(refused(fitted).is_none(), method.takes(Setting::Statistics));
    }
    let config = CompositionConfig { passes: 3, ..CompositionConfig::new(Own) };
    assert_eq!(refused(ComposedWords::new(trained(Model::Cbow), config)), Some(Setting::Passes));
}

#[test]
fn a_setting_that_another_turns_off_is_refused() {
    let count = TrainConfig { reduce: false, dimensions: 7, ..TrainConfig::new(Model::Count) };
    assert_eq!(refused(count.check()), Some(Setting::Dimensions));
    let induction = InductionConfig { ngrams: 1, ngram_min_count: 3, ..Default::default() };
    assert_eq!(refused(induction.check()), Some(Setting::NgramMinCount));
    let sparse = SparseConfig { phrase_weight: 2.0, ..Default::default() };
    assert_eq!(refused(sparse.check()), Some(Setting::PhraseWeight));
}

#[test]
fn a_value_out_of_range_comes_back_in_the_error() {
    let config = TrainConfig { window: 1001, ..TrainConfig::new(Model::Cbow) };
    assert!(matches!(config.check(), Err(Error::OutOfRange(range)) if range.value == 1001.0));
}

#[test]
fn a_callback_sees_the_progress_and_can_cancel_any_model_and_sparse_coding() {
    let corpus = corpus();
    for spec in MODELS {
        let config = small(spec);
        let result = config.train(&corpus, |Progress { done, total }| {
            assert!(done < total && total == corpus.tokens() as usize);
            config.cancel.cancel();
        });
        assert!(matches!(result, Err(Error::Cancelled(_))), "{}", spec.name);
    }
    let config = SparseConfig::default();
    let result = config.factorise(&trained(Model::Cbow), |_| config.cancel.cancel());
    assert!(matches!(result, Err(Error::Cancelled(_))));
}
