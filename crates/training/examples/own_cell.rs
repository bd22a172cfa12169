//! Gives CKY a cell and a scorer of your own, then trains, saves and reloads the model.
//!
//! `cargo run -p compsem-training --example own_cell`

use compsem_corpora::synthetic::ListOps;
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_training::encoders::{CKY, EncoderSpec};
use compsem_training::{Dataset, ModelConfig, Runtime, SentenceModel, Training};
use compsem_treelstm::{Cell, Scorer, Side, Sizes, State};

/// CKY with the two parts below. Any other parser that has a cell takes one in the same way.
pub(crate) static CKY_TANH: EncoderSpec = EncoderSpec {
    name: "cky-tanh",
    summary: "CKY with a plain recursive network",
    cell: Some(TanhCell::boxed),
    scorer: Some(LinearScorer::boxed),
    ..CKY
};

/// The plain recursive network: parent = tanh(U · left + V · right).
#[derive(Debug)]
struct TanhCell {
    sizes: Sizes,
    word: Linear,
    left: Linear,
    right: Linear,
}

impl TanhCell {
    fn boxed(sizes: Sizes, random: &mut Random, device: Device) -> Box<dyn Cell> {
        // Each parameter is saved under its name.
        let mut layer = |name, inputs| Linear::new(name, inputs, sizes.hidden(), random, device);
        Box::new(Self {
            sizes,
            word: layer("cell.word", sizes.input()),
            left: layer("cell.left", sizes.hidden()),
            right: layer("cell.right", sizes.hidden()),
        })
    }
}

/// This cell has no memory apart from its output.
fn activate(sum: &Tensor) -> State {
    let output = sum.tanh();
    State { memory: output.shallow_clone(), output }
}

impl Cell for TanhCell {
    fn input_size(&self) -> usize {
        self.sizes.input()
    }

    fn hidden_size(&self) -> usize {
        self.sizes.hidden()
    }

    fn parameters(&self) -> Vec<Parameter> {
        [&self.word, &self.left, &self.right].map(Linear::parameters).concat()
    }

    fn leaves(&self, inputs: &Tensor) -> State {
        activate(&self.word.forward(inputs))
    }

    fn project(&self, side: Side, output: &Tensor) -> Tensor {
        match side {
            Side::Left => self.left.forward(output),
            Side::Right => self.right.forward(output),
        }
    }

    fn join(&self, sum: &Tensor, _left_memory: &Tensor, _right_memory: &Tensor) -> State {
        activate(sum)
    }
}

/// A candidate's energy is its dot product with a learned vector.
#[derive(Debug)]
struct LinearScorer(Parameter);

impl LinearScorer {
    fn boxed(size: usize, random: &mut Random, device: Device) -> Box<dyn Scorer> {
        Box::new(Self(Parameter::uniform("scorer.weights", &[size], size, random, device)))
    }
}

impl Scorer for LinearScorer {
    fn energies(&self, outputs: &Tensor) -> Tensor {
        outputs.mv(&self.0)
    }

    fn parameters(&self) -> Vec<Parameter> {
        vec![self.0.clone()]
    }
}

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let train = Dataset::from_listops(ListOps::new(1, 5).take(1500));
    let test = Dataset::from_listops(ListOps::new(2, 5).take(300));
    let mut training = Training::new(&train);
    training.model = ModelConfig { hidden_size: 32, ..ModelConfig::new(&CKY_TANH) };
    training.schedule.epochs = 3;

    let folder = tempfile::tempdir()?;
    training.fit(|_progress| {})?.model.save(folder.path())?;
    let model = SentenceModel::load_with(folder.path(), Runtime::default(), &[&CKY_TANH])?;
    let accuracy = model.evaluate(&test)?.value();
    println!("accuracy {accuracy:.2}; the commonest answer has {:.2}", test.majority_share());
    Ok(())
}
