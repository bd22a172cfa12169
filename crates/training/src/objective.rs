//! What the training loop minimises.

use compsem_tensor::tch::Reduction;
use compsem_tensor::{RowGradient, Tensor};

use crate::dataset::Example;
use crate::{Classifier, Dataset, Error};

/// Turns a batch into a loss. The loop knows nothing else about the task.
pub(crate) trait Objective {
    /// The number of training examples.
    fn examples(&self) -> usize;

    /// Adds the gradient of the batch's mean loss to the model's dense parameters. Returns that
    /// loss, and the gradient of the word vectors that were used.
    fn differentiate(
        &mut self,
        model: &Classifier,
        batch: &[usize],
    ) -> Result<(f64, RowGradient), Error>;

    /// The score on dev, if there is one. Higher is better.
    fn dev_score(&self, model: &Classifier) -> Result<Option<f64>, Error>;
}

/// The negative log-likelihood of the gold label.
pub(crate) struct CrossEntropy<'a> {
    train: &'a Dataset,
    dev: Option<&'a Dataset>,
    /// For each training word, its row in the model's table, and in the current batch's.
    model_rows: Vec<i64>,
    batch_rows: Vec<i64>,
}

impl<'a> CrossEntropy<'a> {
    pub(crate) fn new(
        model: &Classifier,
        train: &'a Dataset,
        dev: Option<&'a Dataset>,
    ) -> Result<Self, Error> {
        // A dev set for another task should fail now, not at the first check.
        dev.map(|dev| model.word_rows(dev)).transpose()?;
        let model_rows = model.word_rows(train)?;
        Ok(Self { train, dev, batch_rows: vec![0; model_rows.len()], model_rows })
    }
}

impl Objective for CrossEntropy<'_> {
    fn examples(&self) -> usize {
        self.train.len()
    }

    fn differentiate(
        &mut self,
        model: &Classifier,
        batch: &[usize],
    ) -> Result<(f64, RowGradient), Error> {
        let examples: Vec<&Example> =
            batch.iter().map(|&index| &self.train.examples[index]).collect();
        let device = model.words.device();

        // Autograd sees only the rows in use, so it never makes a gradient the size of the table.
        let words = || {
            examples
                .iter()
                .flat_map(|example| example.sentences.iter().flatten())
                .map(|word| word.index())
        };
        let mut used: Vec<i64> = words().map(|word| self.model_rows[word]).collect();
        used.sort_unstable();
        used.dedup();
        for word in words() {
            self.batch_rows[word] = used.partition_point(|&row| row < self.model_rows[word]) as i64;
        }
        let used = Tensor::from_slice(&used).to_device(device);
        let table = model.words.detach().index_select(0, &used).set_requires_grad(true);

        let mut total = 0.0;
        for piece in model.pieces(&examples) {
            let (encoding, logits) = model.forward(piece, &table, &self.batch_rows)?;
            let labels: Vec<i64> = piece.iter().map(|example| example.label as i64).collect();
            let labels = Tensor::from_slice(&labels).to_device(device);
            let loss = logits.cross_entropy_loss::<Tensor>(&labels, None, Reduction::Sum, -1, 0.0)
                / batch.len() as f64;
            encoding.backward(&loss);
            total += loss.double_value(&[]);
        }
        Ok((total, RowGradient::new(used, table.grad())))
    }

    fn dev_score(&self, model: &Classifier) -> Result<Option<f64>, Error> {
        self.dev.map(|dev| Ok(model.evaluate(dev)?.value())).transpose()
    }
}
