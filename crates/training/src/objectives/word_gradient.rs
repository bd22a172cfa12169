//! The rows of the word table that a batch uses, and their gradient.

use compsem_corpora::Vocab;
use compsem_tensor::{RowGradient, Tensor, indices, rows_of};

use crate::data::{Dataset, Example};
use crate::error::Error;
use crate::model::{SentenceModel, Words};

/// For each word of a data set, its row in the model's table, and in the current batch's.
pub(crate) struct Lookup<'a> {
    tokens: &'a Vocab,
    pub(crate) model_rows: Vec<usize>,
    batch_rows: Vec<usize>,
}

/// Some rows of the model's table in rising order, with their values or their gradient.
pub(crate) struct Rows {
    pub(crate) numbers: Vec<usize>,
    pub(crate) values: Tensor,
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(model: &SentenceModel, dataset: &'a Dataset) -> Self {
        let model_rows = model.word_rows(dataset);
        Self { batch_rows: vec![0; model_rows.len()], model_rows, tokens: &dataset.words }
    }

    /// The words of the batch whose rows were last [gathered](Self::gather).
    pub(crate) fn words<'b>(&'b self, gathered: &'b Rows) -> Words<'b> {
        Words { table: &gathered.values, rows: &self.batch_rows, tokens: self.tokens }
    }

    /// Autograd sees only the rows in use, so it never makes a gradient the size of the table.
    pub(crate) fn gather(
        &mut self,
        model: &SentenceModel,
        examples: &[&Example],
    ) -> Result<Rows, Error> {
        let words = model.words_of(examples, self.tokens)?;
        let numbers = distinct(words.iter().map(|&word| self.model_rows[word]).collect());
        for word in words {
            self.batch_rows[word] = numbers.partition_point(|&row| row < self.model_rows[word]);
        }
        let values = rows_of(&model.words.detach(), numbers.iter().copied());
        Ok(Rows { numbers, values: values.set_requires_grad(true) })
    }
}

fn distinct(mut numbers: Vec<usize>) -> Vec<usize> {
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

impl Rows {
    pub(crate) fn gradient(self) -> Self {
        Self { values: self.values.grad(), ..self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let all = [self.numbers, other.numbers].concat();
        let numbers = distinct(all.clone());
        let parts = Tensor::cat(&[self.values, other.values], 0);
        let places = all.iter().map(|row| numbers.partition_point(|known| known < row));
        let zeros = parts.narrow(0, 0, numbers.len() as i64).zeros_like();
        Self { values: zeros.index_add(0, &indices(places, parts.device()), &parts), numbers }
    }

    /// The gradient in the optimiser's form, with zeros for each row's first `frozen` values.
    pub(crate) fn into_update(self, frozen: usize) -> RowGradient {
        let _ = self.values.narrow(1, 0, frozen as i64).zero_();
        RowGradient::new(indices(self.numbers, self.values.device()), self.values)
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn the_gradients_of_two_tasks_add_up_row_by_row() {
        let rows = |numbers: &[usize], values: &[f32]| Rows {
            numbers: numbers.to_vec(),
            values: Tensor::from_slice(values).unsqueeze(1),
        };
        let sum = rows(&[2, 7], &[1.0, 2.0]).plus(rows(&[0, 7], &[10.0, 20.0]));
        assert_eq!((sum.numbers, to_vec(&sum.values)), (vec![0, 2, 7], vec![10.0, 1.0, 22.0]));
    }
}
