//! What an importer does: encoders of their own, data in memory, and runs without a folder.

#[path = "../examples/own_cell.rs"]
mod own_cell;
#[path = "../examples/own_parser.rs"]
mod own_parser;

use std::fs;

use compsem_corpora::Vocab;
use compsem_corpora::synthetic::{ListOps, ToyInference};
use compsem_embeddings::WordVectors;
use compsem_training::encoders::{self, BEAM_TREE, BOW, CKY, GUMBEL, LEFT, LSTM, SHIFT_REDUCE};
use compsem_training::{
    Backend, Dataset, EncoderSpec, Error, ModelConfig, Prediction, Runtime, Sentence,
    SentenceModel, Setting, Training, VectorSource,
};
use own_cell::CKY_TANH;
use own_parser::TOP_DOWN;
use tempfile::tempdir;

fn small<'a>(train: &'a Dataset, encoder: &'static EncoderSpec) -> Training<'a> {
    // Tests run side by side, and libtorch's idle threads would spin.
    compsem_tensor::tch::set_num_threads(1);
    let mut training = Training::new(train);
    training.model =
        ModelConfig { word_size: 12, hidden_size: 20, head_size: 24, ..ModelConfig::new(encoder) };
    training.schedule.epochs = 3;
    training.schedule.learning_rate = 0.01;
    training
}

fn pairs(seed: u64, count: usize) -> Dataset {
    Dataset::from_nli(ToyInference::new(seed).take(count))
}

fn vectors_of(model: &SentenceModel) -> Vec<Vec<f32>> {
    model.encode(&["the dog sleeps", "a zebra", "cat"].map(Sentence::from_text)).unwrap()
}

#[test]
fn the_examples_run() {
    compsem_tensor::tch::set_num_threads(1);
    own_cell::main().unwrap();
    own_parser::main().unwrap();
}

#[test]
fn an_own_encoder_learns_and_is_reloaded_only_with_its_spec() {
    let train = Dataset::from_listops(ListOps::new(1, 5).take(1500));
    let test = Dataset::from_listops(ListOps::new(2, 5).take(300));
    for (spec, backend) in [(&TOP_DOWN, Backend::Fused), (&CKY_TANH, Backend::Libtorch)] {
        let folder = tempdir().unwrap();
        let trained = small(&train, spec).run(folder.path(), |_| {}).unwrap().model;
        assert_eq!(trained.backend(), backend);
        assert!(trained.evaluate(&test).unwrap().value() > test.majority_share() + 0.2);

        let loaded = SentenceModel::load_with(folder.path(), Runtime::default(), &[spec]).unwrap();
        let sentences = [Sentence::from_text("1 2 3 4")];
        assert_eq!(loaded.parse(&sentences).unwrap(), trained.parse(&sentences).unwrap());
        let refusal = SentenceModel::load(folder.path(), Runtime::default()).err().unwrap();
        assert!(matches!(refusal, Error::UnknownEncoder(name) if name == spec.name));
    }
}

#[test]
fn each_parser_with_a_cell_takes_an_own_one() {
    const fn with_cell(spec: &EncoderSpec) -> EncoderSpec {
        EncoderSpec { name: "own", cell: CKY_TANH.cell, ..*spec }
    }
    static SPECS: [EncoderSpec; 4] = [
        with_cell(&SHIFT_REDUCE),
        with_cell(&GUMBEL),
        with_cell(&LEFT),
        EncoderSpec { scorer: CKY_TANH.scorer, ..with_cell(&BEAM_TREE) },
    ];
    let train = pairs(1, 16);
    let parameters = |spec| small(&train, spec).fit(|_| {}).unwrap().model.parameter_count();
    // The tree-LSTM has 5 × 20 × (12 + 40 + 1) weights, and the example's cell 20 × (12 + 40 + 3).
    for (own, built_in) in SPECS.iter().zip([&SHIFT_REDUCE, &GUMBEL, &LEFT]) {
        assert_eq!(parameters(built_in) - parameters(own), 5300 - 1100);
    }
    assert_eq!(parameters(&SPECS[3]), parameters(&SPECS[2]) + 40);

    static NO_CELL: EncoderSpec = with_cell(&LSTM);
    static SAME_NAME: EncoderSpec = EncoderSpec { cell: CKY_TANH.cell, ..CKY };
    let refusal = |spec| ModelConfig::new(spec).check().unwrap_err().to_string();
    assert!(refusal(&NO_CELL).contains("cannot be given a cell"));
    assert!(refusal(&SAME_NAME).contains("give yours another name"));
}

#[test]
fn an_own_scorer_is_refused_by_an_encoder_that_would_ignore_it() {
    const fn with_scorer(spec: &EncoderSpec) -> EncoderSpec {
        EncoderSpec { name: "own", scorer: CKY_TANH.scorer, ..*spec }
    }
    static SPECS: [EncoderSpec; 3] =
        [with_scorer(&SHIFT_REDUCE), with_scorer(&GUMBEL), with_scorer(&LSTM)];
    let train = pairs(1, 4);
    for spec in &SPECS {
        let refusal = small(&train, spec).untrained().err().unwrap();
        assert!(refusal.to_string().contains("cannot be given a scorer"), "{refusal}");
    }
}

#[test]
fn a_model_is_not_saved_into_a_folder_where_a_run_has_no_checkpoint_yet() {
    let train = pairs(1, 4);
    let training = small(&train, &BOW);
    let model = training.untrained().unwrap();
    let folder = tempdir().unwrap();
    let save = |_| assert!(matches!(model.save(folder.path()), Err(Error::Busy(_))));
    training.run(folder.path(), save).unwrap();
}

#[test]
fn training_in_memory_keeps_the_same_best_model_as_a_folder_does() {
    let vocab: Vocab = ["the", "dog", "zebra", "cat"].into_iter().collect();
    let matrix =
        ndarray::Array2::from_shape_fn((4, 6), |(row, column)| ((row * 7 + column) as f32).sin());
    let vectors = WordVectors::from_matrix(vocab, matrix.view()).unwrap();
    let train = pairs(1, 32);
    let dev = pairs(2, 10);
    let mut training = small(&train, &CKY);
    training.dev = Some(&dev);
    training.vectors = Some(VectorSource::Memory(&vectors));
    training.schedule.epochs = 500;

    let folder = tempdir().unwrap();
    let on_disk = training.run(folder.path(), |_| {}).unwrap();
    let in_memory = training.fit(|_| {}).unwrap();
    assert_ne!(in_memory.history.best(), in_memory.history.checks.last());
    assert_eq!(in_memory.words, on_disk.words);
    assert_eq!(in_memory.model.unknown_words(&Sentence::from_text("zebra")), 0);
    assert_eq!(vectors_of(&in_memory.model), vectors_of(&on_disk.model));

    assert!(matches!(in_memory.model.save(folder.path()), Err(Error::Occupied(_))));
    let saved = folder.path().join("saved/model");
    small(&train, &BOW).fit(|_| {}).unwrap().model.save(&saved).unwrap();
    in_memory.model.save(&saved).unwrap();
    let loaded = SentenceModel::load(&saved, Runtime::default()).unwrap();
    assert_eq!(vectors_of(&loaded), vectors_of(&on_disk.model));
    fs::write(saved.join("config.json"), "{\"mine\": 1}").unwrap();
    assert!(matches!(loaded.save(&saved), Err(Error::Foreign(_))));
}

#[test]
fn a_cancelled_run_resumes_where_it_stopped() {
    let train = pairs(1, 64);
    let folder = tempdir().unwrap();
    let training = small(&train, &encoders::RL_SPINN);
    let stop_at_96 = |progress: compsem_training::Progress| {
        if progress.done == 96 {
            training.cancel.cancel();
        }
    };
    assert!(matches!(training.run(folder.path(), stop_at_96), Err(Error::Cancelled(_))));

    let again = small(&train, &encoders::RL_SPINN);
    let mut first = None;
    let resumed = again.run(folder.path(), |progress| _ = first.get_or_insert(progress.done));
    assert_eq!(first, Some(96));
    assert_eq!(vectors_of(&resumed.unwrap().model), vectors_of(&again.fit(|_| {}).unwrap().model));
}

#[test]
fn examples_in_memory_equal_those_of_a_file_and_pass_the_same_checks() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("pairs.csv");
    fs::write(&file, "sentence1,sentence2,score\nA dog.,A cat.,1.5\nIt's hot,It is hot,5\n")
        .unwrap();
    let scored =
        Dataset::from_scored([(["A dog.", "A cat."], 1.5), (["It's hot", "It is hot"], 5.0)])
            .unwrap();
    assert_eq!(
        scored.fingerprint(),
        Dataset::read(&file, &Default::default()).unwrap().fingerprint()
    );
    let model = small(&scored, &BOW).fit(|_| {}).unwrap().model;
    let answer = model.predict(&["A dog.", "A cat."].map(Sentence::from_text)).unwrap();
    assert!(matches!(answer[..], [Prediction::Score(_)]));

    let labelled = Dataset::from_labelled([("good", 10), ("bad", 2)]).unwrap();
    assert_eq!(small(&labelled, &BOW).untrained().unwrap().labels(), ["2", "10"]);
    let empty = Dataset::from_labelled([("good", "pos"), (" ", "neg")]);
    assert!(matches!(empty, Err(Error::Empty { line: 2, part: "sentence", .. })));
    assert!(Dataset::from_scored([("good", f32::INFINITY)]).is_err());
}

#[test]
fn errors_carry_the_value_at_fault() {
    let too_wide = ModelConfig { hidden_size: 300, ..ModelConfig::new(&encoders::MV_RNN) };
    let Err(Error::OutOfRange(range)) = too_wide.check() else { panic!("300 is too wide") };
    assert_eq!((range.setting, range.value), ("the hidden size", 300.0));
    let with_beam = ModelConfig { beam: 2, ..ModelConfig::default() };
    let refusal = with_beam.check().unwrap_err();
    assert!(matches!(refusal, Error::UnusedSetting { setting: Setting::Beam, encoder: "cky" }));
}
