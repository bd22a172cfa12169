//! Whole runs through the library.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;

use compsem_corpora::synthetic::{ListOps, Split, ToyInference, TwoHops};
use compsem_corpora::{NliPair, Sentence};
use compsem_sentence_encoders::bert::{Bert, Checkpoint, Purpose};
use compsem_training::encoders::{self, Nodes, Output};
use compsem_training::{
    Backend, CellKind, Dataset, EncoderOptions, EncoderSpec, Error, Evaluation, ModelConfig,
    Parses, Pretrained, Prior, ReadOptions, Runtime, SentenceModel, Setting, Training, TreePrior,
};
use tempfile::tempdir;

fn pairs(seed: u64, count: usize) -> Dataset {
    Dataset::from_nli(ToyInference::new(seed).take(count))
}

fn small(train: &Dataset) -> Training<'_> {
    // Tests run side by side, and libtorch's idle threads would spin.
    compsem_tensor::tch::set_num_threads(1);
    let mut training = Training::new(train);
    training.model.word_size = 12;
    training.model.hidden_size = 20;
    training.model.head_size = 24;
    training.schedule.epochs = 2;
    training
}

fn losses(training: &Training, folder: &Path) -> Vec<f64> {
    training
        .run(folder, |_| {})
        .unwrap()
        .history
        .checks
        .iter()
        .map(|check| check.train_loss)
        .collect()
}

fn libtorch() -> Runtime {
    Runtime::new("cpu", Some(Backend::Libtorch)).unwrap()
}

/// The encoders that give nodes to attention: the thesis's.
fn with_nodes() -> impl Iterator<Item = &'static EncoderSpec> {
    encoders::ALL.iter().copied().filter(|spec| spec.nodes != Nodes::None)
}

fn questions(split: Split, count: usize) -> Dataset {
    let options = ReadOptions { limit: Some(count), ..ReadOptions::default() };
    Dataset::from_questions(TwoHops::new(split, 1), &options).unwrap()
}

/// A few examples of what an encoder learns from.
fn data_for(spec: &EncoderSpec, count: usize) -> Dataset {
    match spec.output {
        Output::States { .. } => questions(Split::Train, count),
        // The tiny BERT would cut the generated words into more letters than it takes.
        _ if spec.fine_tunes => {
            Dataset::from_labelled([(["the cat", "a man"], 0), (["it", "she"], 1)]).unwrap()
        }
        _ => pairs(1, count),
    }
}

/// A small run of any encoder. A BERT starts from the tiny one.
fn small_with<'a>(spec: &'static EncoderSpec, train: &'a Dataset) -> Training<'a> {
    let mut training = small(train);
    training.model.encoder = spec;
    if spec.fine_tunes {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/tiny-bert");
        let checkpoint = Checkpoint::open(folder.as_ref(), Purpose::Attention).unwrap();
        let bert = Bert::new(&checkpoint, training.runtime.device()).unwrap();
        training.use_pretrained(Pretrained::Bert(bert.into()).into());
    }
    training
}

#[test]
fn the_modular_network_answers_about_new_names_and_picks_a_layout_for_each_type() {
    compsem_tensor::tch::set_num_threads(1);
    let train = questions(Split::Train, 16_000);
    let mut training =
        Training { model: ModelConfig::new(&encoders::MULTI_HOP), ..Training::new(&train) };
    training.use_questions();
    let model = training.fit(|_| {}).unwrap().model;
    let Evaluation::Answers(marks) = model.evaluate(&questions(Split::Test, 200)).unwrap() else {
        panic!("the model answers questions");
    };
    assert!(marks.exact() > 0.9, "{}", marks.exact());
    let by_kind = marks.by_kind();
    let layouts = ["bridge", "comparison"].map(|kind| by_kind[kind].commonest_layout().0);
    assert_eq!(layouts, ["Find, Relocate, NoOp", "Find, Find, Compare"]);
}

#[test]
fn every_spec_says_what_its_encoder_does() {
    let sentence = |tree| Sentence::from_brackets(tree).unwrap();
    let sentences = [sentence("( ( a dog ) runs )"), sentence("( cats sleep )")];
    let forms = Dataset::from_labelled(sentences.clone().into_iter().zip(["x", "y"])).unwrap();
    for &spec in encoders::ALL {
        assert!(std::ptr::eq(encoders::find(spec.name, &[]).unwrap(), spec), "{}", spec.name);
        let data = if spec.pretext.is_some() { forms.clone() } else { data_for(spec, 8) };
        let training = small_with(spec, &data);
        let model = training.run(tempdir().unwrap().path(), |_| {}).unwrap().model;
        assert_eq!(model.backend() == Backend::Fused, spec.can_fuse, "{}", spec.name);
        assert!(model.parameter_count() >= spec.hidden_matrices * 20 * 20, "{}", spec.name);
        let bare = model.encode(&[Sentence::from_text("a dog runs")]);
        let has_vectors = spec.output != Output::Words;
        let needs_parses = spec.parses_to_encode != Parses::Ignored;
        assert_eq!(bare.is_ok(), has_vectors && !needs_parses, "{}", spec.name);
        assert_eq!(model.encode(&sentences).is_ok(), has_vectors, "{}", spec.name);
        assert!(!spec.is_parser || model.parse(&sentences).is_ok(), "{}", spec.name);
    }
}

#[test]
fn a_setting_changes_the_run_of_each_encoder_that_takes_it_and_the_others_refuse_it() {
    type Change = fn(&mut ModelConfig);
    let changes: [(Setting, Change); 9] = [
        (Setting::Attention, |model| model.attention = true),
        (Setting::Beam, |model| model.beam = 2),
        (Setting::LeafLstm, |model| model.options.leaf_lstm = true),
        (Setting::Cell, |model| model.options.cell = CellKind::Gated),
        (Setting::ScorerSize, |model| model.options.scorer_size = Some(7)),
        (Setting::Noise, |model| model.options.noise = Some(3.0)),
        (Setting::Prior, |model| model.options.prior = Some(Prior::new(TreePrior::Left, 5.0))),
        (Setting::Chart, |model| model.options.max_span = Some(1)),
        (Setting::AdversaryWeight, |model| model.head.adversary_weight = Some(1.0)),
    ];
    for &spec in encoders::ALL.iter().filter(|spec| spec.pretext.is_none()) {
        let train = data_for(spec, 4);
        let run = |change: Change| {
            let mut training = small_with(spec, &train);
            change(&mut training.model);
            training.fit(|_| {}).map(|outcome| outcome.history.checks)
        };
        let plain = run(|_| {}).unwrap();
        for (setting, change) in changes {
            match run(change) {
                Ok(checks) => assert_ne!(checks, plain, "{} ignores {setting}", spec.name),
                Err(Error::UnusedSetting { .. }) => assert!(!spec.takes(setting)),
                Err(other) => panic!("{} with {setting}: {other}", spec.name),
            }
        }
    }
}

#[test]
fn parameters_are_counted_as_in_table_7_2() {
    use encoders::{BALANCED, BOW, CKY, LEFT, LSTM, RANDOM, RIGHT, SUPERVISED};
    let train = pairs(1, 4);
    let plain_trees =
        [&LEFT, &RIGHT, &BALANCED, &RANDOM, &SUPERVISED].map(|encoder| (encoder, 231_303));
    for (encoder, expected) in
        [(&BOW, 90_903), (&LSTM, 161_203), (&CKY, 231_403)].into_iter().chain(plain_trees)
    {
        let mut training = Training::new(&train);
        training.model.encoder = encoder;
        training.schedule.epochs = 1;
        let model = training.run(tempdir().unwrap().path(), |_| {}).unwrap().model;
        assert_eq!(model.parameter_count(), expected, "{encoder:?}");
    }
}

#[test]
fn every_encoder_attends_over_spans_of_its_sentences() {
    let train = pairs(1, 8);
    let pair = ToyInference::new(2).next().unwrap();
    let pair = [pair.premise, pair.hypothesis];
    for encoder in with_nodes() {
        let mut training = small(&train);
        training.model.encoder = encoder;
        training.model.attention = true;
        let model = training.run(tempdir().unwrap().path(), |_| {}).unwrap().model;
        assert_eq!(model.backend() == Backend::Fused, encoder.can_fuse);
        for (sentence, nodes) in pair.iter().zip(model.attend(&pair).unwrap()) {
            let length = sentence.tokens.len();
            let expected = match encoder.nodes {
                Nodes::Chart => length * (length + 1) / 2,
                Nodes::Tokens => length,
                _ => 2 * length - 1,
            };
            assert_eq!(nodes.len(), expected, "{encoder:?}");
            assert!(
                (nodes.iter().map(|node| node.1).sum::<f32>() - 1.0).abs() < 1e-5,
                "{encoder:?}"
            );
        }
    }
}

#[test]
fn a_sentence_gets_the_same_tree_alone_and_among_others() {
    let train = pairs(1, 8);
    let mut sentences: Vec<_> = ToyInference::new(2).take(4).map(|pair| pair.premise).collect();
    sentences.extend(["dog", "( the dog )"].map(|tree| Sentence::from_brackets(tree).unwrap()));
    for encoder in with_nodes() {
        let mut training = small(&train);
        training.model.encoder = encoder;
        let model = training.run(tempdir().unwrap().path(), |_| {}).unwrap().model;
        let Ok(together) = model.parse(&sentences) else {
            assert!(matches!(encoder.name, "bow" | "mean" | "lstm"));
            continue;
        };
        for (sentence, among_others) in sentences.chunks(1).zip(together) {
            let alone = model.parse(sentence).unwrap().remove(0);
            assert_eq!(alone.tree, among_others.tree, "{encoder:?}");
            assert!(
                alone.weights.iter().zip(among_others.weights).all(|(a, b)| (a - b).abs() < 1e-4)
            );
        }
    }
}

#[test]
fn spinn_learns_to_parse_what_it_has_not_seen() {
    let nested = |seed| ListOps::new(seed, 12).filter(|item| item.expression.tokens.len() > 7);
    let train = Dataset::from_listops(nested(1).take(800));
    let mut training = small(&train);
    training.model.encoder = &encoders::SPINN;
    training.schedule.learning_rate = 0.01;
    let model = training.run(tempdir().unwrap().path(), |_| {}).unwrap().model;
    let (bare, gold): (Vec<_>, Vec<_>) = nested(2)
        .map(|item| item.expression)
        .take(50)
        .map(|item| (Sentence::from_tokens(item.tokens), item.tree.unwrap()))
        .unzip();
    let parses = model.parse(&bare).unwrap();
    assert!(parses.iter().zip(&gold).filter(|(parse, gold)| parse.tree == **gold).count() >= 45);
}

#[test]
fn every_encoder_learns_and_the_best_model_is_the_one_kept() {
    let train = Dataset::from_listops(ListOps::new(1, 5).take(1500));
    let dev = Dataset::from_listops(ListOps::new(2, 5).take(300));
    for encoder in with_nodes() {
        let mut training = small(&train);
        let folder = tempdir().unwrap();
        training.dev = Some(&dev);
        training.model.encoder = encoder;
        training.schedule.learning_rate = 0.01;
        training.schedule.epochs = 3;
        training.schedule.check_every = 500;
        let history = training.run(folder.path(), |_| {}).unwrap().history;
        assert_eq!(history.checks.len(), 9);
        let best = history.best().unwrap().dev_score.unwrap();
        assert!(best > dev.majority_share() + 0.2, "{encoder:?}: {best}");
        assert_eq!(
            SentenceModel::load(folder.path(), Runtime::default())
                .unwrap()
                .evaluate(&dev)
                .unwrap()
                .value(),
            best
        );
        let on_libtorch =
            SentenceModel::load(folder.path(), libtorch()).unwrap().evaluate(&dev).unwrap();
        assert!((on_libtorch.value() - best).abs() < 0.01);
    }
}

#[test]
fn both_back_ends_follow_the_same_curve() {
    let train = pairs(1, 100);
    for (encoder, attention) in
        [(&encoders::CKY, false), (&encoders::CKY, true), (&encoders::SUPERVISED, false)]
    {
        let mut training = small(&train);
        training.model.encoder = encoder;
        training.model.attention = attention;
        let fused = losses(&training, tempdir().unwrap().path());
        training.runtime = libtorch();
        for (fused, libtorch) in fused.iter().zip(losses(&training, tempdir().unwrap().path())) {
            assert!((fused - libtorch).abs() < 1e-5);
        }
    }
}

#[test]
fn an_interrupted_run_ends_as_an_unbroken_one_does() {
    // The last three draw random numbers, and one keeps a baseline.
    for encoder in [&encoders::CKY, &encoders::RANDOM, &encoders::GUMBEL, &encoders::RL_SPINN] {
        interrupt(encoder);
    }
}

fn interrupt(encoder: &'static EncoderSpec) {
    let train = pairs(1, 100);
    let dev = pairs(2, 30);
    let mut training = small(&train);
    training.model.encoder = encoder;
    training.dev = Some(&dev);
    training.checkpoint_every = Duration::ZERO;
    let unbroken = tempdir().unwrap();
    let broken = tempdir().unwrap();
    for stop in [48, 132] {
        let crash =
            || training.run(broken.path(), |progress| assert!(progress.done < stop)).map(drop);
        assert!(catch_unwind(AssertUnwindSafe(crash)).is_err());
    }
    let mut resumed_at = None;
    training.run(broken.path(), |progress| _ = resumed_at.get_or_insert(progress.done)).unwrap();
    assert_eq!(resumed_at, Some(132));
    assert_eq!(losses(&training, broken.path()), losses(&training, unbroken.path()));
}

#[test]
fn training_stops_when_dev_stalls() {
    let train = pairs(1, 32);
    let dev = pairs(2, 10);
    let mut training = small(&train);
    training.dev = Some(&dev);
    training.schedule.epochs = 500;
    let history = training.run(tempdir().unwrap().path(), |_| {}).unwrap().history;
    assert_eq!(history.checks.last().unwrap().epochs, history.best().unwrap().epochs + 2.0);
}

#[test]
fn a_folder_is_extended_by_its_own_run_and_closed_to_others() {
    let train = pairs(1, 32);
    let folder = tempdir().unwrap();
    let mut training = small(&train);
    let first = losses(&training, folder.path());
    training.schedule.epochs = 3;
    let rival = training.clone();
    training
        .run(folder.path(), |_| {
            assert!(matches!(rival.run(folder.path(), |_| {}), Err(Error::Busy(_))))
        })
        .unwrap();
    assert_eq!(losses(&training, folder.path())[..2], first);

    training.schedule.seed = 2;
    assert!(matches!(training.run(folder.path(), |_| {}), Err(Error::Occupied(_))));
    fs::remove_file(folder.path().join("checkpoint.safetensors")).unwrap();
    assert!(matches!(training.run(folder.path(), |_| {}), Err(Error::Occupied(_))));
    training.overwrite = true;
    assert_ne!(losses(&training, folder.path())[..2], first);
}

#[test]
fn damaged_and_future_models_are_refused_by_name() {
    let train = pairs(1, 8);
    let folder = tempdir().unwrap();
    losses(&small(&train), folder.path());
    let cases = [
        (
            "config.json",
            "\"format_version\": 2",
            "\"format_version\": 3",
            "config.json: it has format version 3",
        ),
        ("config.json", "\"hidden_size\": 20", "\"hidden_size\": 21", "config.json: it is damaged"),
        ("vocab.json", "\"the\",", "", "vocab.json: it is damaged"),
        ("vocab.json", "]", "", "vocab.json: EOF"),
    ];
    for (name, old, new, expected) in cases {
        let path = folder.path().join(name);
        let text = fs::read_to_string(&path).unwrap();
        fs::write(&path, text.replace(old, new)).unwrap();
        let error =
            SentenceModel::load(folder.path(), Runtime::default()).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
        fs::write(&path, text).unwrap();
    }
}

#[test]
fn every_extension_changes_the_run_and_is_saved_with_the_model() {
    let changes: [fn(&mut Training); 13] = [
        |training| training.model.options.leaf_lstm = true,
        |training| training.model.options.dropout = 0.3,
        |training| training.model.options.cell = CellKind::LayerNorm,
        |training| training.model.options.cell = CellKind::Gated,
        |training| training.model.options.scorer_size = Some(7),
        |training| training.model.options.noise = Some(1.0),
        |training| training.model.options.additive = true,
        |training| training.model.options.prior = Some(Prior::new(TreePrior::Left, 1.0)),
        |training| training.model.options.max_span = Some(2),
        |training| training.model.options.tree_loss = 1.0,
        |training| training.schedule.half_life = Some(0.2),
        |training| training.schedule.weight_decay = 10.0,
        |training| training.schedule.curriculum = true,
    ];
    let train = pairs(1, 40);
    let folder = tempdir().unwrap();
    let plain = losses(&small(&train), folder.path());
    for change in changes {
        let mut training = small(&train);
        change(&mut training);
        assert!(matches!(training.run(folder.path(), |_| {}), Err(Error::Occupied(_))));
        let own = tempdir().unwrap();
        assert_ne!(losses(&training, own.path()), plain, "{:?}", training.model);
        let model = SentenceModel::load(own.path(), Runtime::default()).unwrap();
        assert_eq!(model.config(), &training.model);
        assert_eq!(model.backend() == Backend::Fused, training.model.can_fuse());
        assert_eq!(model.hits(&train).unwrap(), model.hits(&train).unwrap());
    }
}

#[test]
fn a_leaf_lstm_and_dropout_learn_the_same_below_either_back_end() {
    let train = pairs(1, 32);
    let mut training = small(&train);
    training.model.options.leaf_lstm = true;
    training.model.options.dropout = 0.2;
    training.schedule.learning_rate = 0.02;
    let fused = losses(&training, tempdir().unwrap().path());
    training.runtime = libtorch();
    for (fused, libtorch) in fused.iter().zip(losses(&training, tempdir().unwrap().path())) {
        assert!((fused - libtorch).abs() < 1e-4);
    }
}

#[test]
fn the_tree_loss_needs_some_parses_but_not_all() {
    let unparsed = |mut pair: NliPair| {
        pair.premise.tree = None;
        pair.hypothesis.tree = None;
        pair
    };
    let run = |train: &Dataset| {
        let mut training = small(train);
        training.model.options.tree_loss = 1.0;
        training.run(tempdir().unwrap().path(), |_| {}).map(drop).map_err(|error| error.to_string())
    };
    let mut train = Dataset::from_nli(ToyInference::new(1).take(8).map(unparsed));
    assert!(run(&train).unwrap_err().contains("no training sentence has one"));
    train.append(pairs(2, 2)).unwrap();
    assert_eq!(run(&train), Ok(()));
}

#[test]
fn an_extension_that_the_encoder_lacks_is_refused() {
    let train = pairs(1, 4);
    let refusal = |encoder, change: fn(&mut EncoderOptions)| {
        let mut training = small(&train);
        training.model.encoder = encoder;
        change(&mut training.model.options);
        training.estimate().unwrap_err().to_string()
    };
    assert!(
        refusal(&encoders::BEAM_TREE, |all| all.additive = true)
            .contains("`beam-tree` does not take additive")
    );
    assert!(
        refusal(&encoders::LSTM, |all| all.noise = Some(1.0))
            .contains("`lstm` does not take noise")
    );
    assert!(refusal(&encoders::CKY, |all| all.dropout = 1.0).contains("below 1"));
    assert!(refusal(&encoders::CKY, |all| all.noise = Some(f32::NAN)).contains("from 0 to 100"));
    assert!(refusal(&encoders::CKY, |all| all.max_span = Some(0)).contains("at least 1"));
}

#[test]
fn a_repeated_sentence_is_encoded_as_if_it_came_alone() {
    let model = small(&pairs(1, 8)).run(tempdir().unwrap().path(), |_| {}).unwrap().model;
    let sentences = ["a dog runs", "the cat", "a dog runs", "dog"].map(Sentence::from_text);
    for (sentence, together) in sentences.chunks(1).zip(model.encode(&sentences).unwrap()) {
        let alone = model.encode(sentence).unwrap().remove(0);
        assert!(alone.iter().zip(together).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
