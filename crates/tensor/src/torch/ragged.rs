//! Rows in groups of different sizes, with no padding.

use tch::{Device, Tensor};

/// Row numbers as libtorch takes them.
pub fn indices(rows: impl IntoIterator<Item = usize>, device: Device) -> Tensor {
    let rows: Vec<i64> = rows.into_iter().map(|row| row as i64).collect();
    Tensor::from_slice(&rows).to_device(device)
}

/// The given rows of `table`, in that order.
pub fn rows_of(table: &Tensor, rows: impl IntoIterator<Item = usize>) -> Tensor {
    table.index_select(0, &indices(rows, table.device()))
}

/// Says which group each row of a tensor is in. The groups lie end to end.
#[derive(Debug)]
pub struct Ragged {
    /// For each row: its group, and its place in the padded layout.
    owners: Tensor,
    places: Tensor,
    shape: [i64; 2],
}

impl Ragged {
    /// Takes each group's number of rows.
    pub fn new(sizes: &[usize], device: Device) -> Self {
        let longest = sizes.iter().copied().max().unwrap_or(0);
        let groups = sizes.iter().enumerate();
        let owners = groups.clone().flat_map(|(group, &size)| std::iter::repeat_n(group, size));
        let places = groups.flat_map(|(group, &size)| group * longest..group * longest + size);
        let shape = [sizes.len() as i64, longest as i64];
        Self { owners: indices(owners, device), places: indices(places, device), shape }
    }

    /// Adds up each group: `[rows, width]` to `[groups, width]`.
    pub fn sum(&self, rows: &Tensor) -> Tensor {
        let zeros = rows.new_zeros([self.shape[0], rows.size()[1]], (rows.kind(), rows.device()));
        zeros.index_add(0, &self.owners, rows)
    }

    /// Gives each row its group's vector: `[groups, width]` to `[rows, width]`.
    pub fn spread(&self, groups: &Tensor) -> Tensor {
        groups.index_select(0, &self.owners)
    }

    /// Lays scores `[rows]` out as `[groups, longest]`, with −∞ in the gaps.
    pub fn pad(&self, scores: &Tensor) -> Tensor {
        let size = self.shape[0] * self.shape[1];
        let gaps = Tensor::full([size], f64::NEG_INFINITY, (scores.kind(), scores.device()));
        gaps.index_copy(0, &self.places, scores).view(self.shape)
    }

    /// Undoes [`pad`](Self::pad), as a column `[rows, 1]` that can weigh the rows.
    pub fn unpad(&self, padded: &Tensor) -> Tensor {
        padded.reshape([-1, 1]).index_select(0, &self.places)
    }
}

/// The one-hot argmax of each row of `scores` going forward, and its softmax going back
/// (Bengio et al. 2013).
pub fn straight_through(scores: &Tensor) -> Tensor {
    let soft = scores.softmax(-1, None);
    // In this order the forward value is exactly one-hot.
    scores.argmax(-1, false).one_hot(scores.size()[1]) + (&soft - soft.detach())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::to_vec;

    #[test]
    fn groups_do_not_see_each_other() {
        let ragged = Ragged::new(&[1, 2], Device::Cpu);
        let weights =
            ragged.unpad(&ragged.pad(&Tensor::from_slice(&[7_f32, 2.0, 2.0])).softmax(-1, None));
        assert_eq!(to_vec(&weights), [1.0, 0.5, 0.5]);
        assert_eq!(to_vec(&ragged.spread(&ragged.sum(&(weights * 3.0)))), [3.0; 3]);
    }
}
