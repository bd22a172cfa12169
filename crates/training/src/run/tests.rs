//! One step of fine-tuning, against what `transformers_oracle.py gradients` recorded.

use std::path::Path;

use compsem_sentence_encoders::bert::{Bert, Checkpoint, Purpose};
use compsem_tensor::{Device, Random, Tensor, TensorFile, indices};
use compsem_treelstm::Backend;
use serde::de::DeserializeOwned;

use super::Training;
use crate::config::Runtime;
use crate::data::{Dataset, Pretrained};
use crate::encoders::{self, ModelConfig};
use crate::objectives::{Objective, Supervised};

fn recorded<T: DeserializeOwned>(file: &TensorFile, key: &str) -> T {
    serde_json::from_str(file.metadata(key).unwrap()).unwrap()
}

#[test]
fn a_step_of_fine_tuning_has_the_gradients_of_transformers_on_both_back_ends() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/tiny-bert");
    let expected = TensorFile::open(&folder.join("gradients.safetensors")).unwrap();
    let weights = TensorFile::open(&folder.join("model.safetensors")).unwrap();
    let pairs: Vec<[String; 2]> = recorded(&expected, "pairs");
    let labels: Vec<usize> = recorded(&expected, "labels");
    let train = Dataset::from_labelled(pairs.into_iter().zip(labels)).unwrap();
    let checkpoint = Checkpoint::open(&folder, Purpose::Attention).unwrap();

    for backend in [Backend::Fused, Backend::Libtorch] {
        let mut training = Training {
            model: ModelConfig::new(&encoders::BERT),
            runtime: Runtime::new("cpu", Some(backend)).unwrap(),
            ..Training::new(&train)
        };
        let bert = Bert::new(&checkpoint, Device::Cpu).unwrap();
        training.use_pretrained(Pretrained::Bert(bert.into()).into());
        training.model.options.dropout = 0.0;
        let model = training.untrained().unwrap();
        assert_eq!(model.backend(), backend);
        for parameter in model.head.parameters() {
            weights.copy_into(parameter.name(), &parameter).unwrap();
        }

        let mut objective = Supervised::new(&model, &train, None).unwrap();
        let step = objective.differentiate(&model, &[0, 1, 2], &mut Random::new(1)).unwrap();
        assert!((step.loss - recorded::<f64>(&expected, "loss")).abs() < 1e-5);
        let rows = indices(step.word_gradient.numbers, Device::Cpu);
        let table = model.words.zeros_like().index_add(0, &rows, &step.word_gradient.values);
        let mut found: Vec<(String, Tensor)> = vec![(model.words.name().to_owned(), table)];
        found
            .extend(model.dense_parameters().iter().map(|own| (own.name().to_owned(), own.grad())));
        assert_eq!(found.len(), expected.names().count());
        for (name, gradient) in found {
            let theirs = gradient.zeros_like();
            expected.copy_into(&name, &theirs).unwrap();
            assert!(gradient.allclose(&theirs, 1e-3, 1e-6, false), "{name} on {backend}");
        }
    }
}
