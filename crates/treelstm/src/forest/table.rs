//! Rows of a tensor that are added in batches and looked up by number.

use compsem_tensor::{Tensor, rows_of, tch};

struct Chunk {
    first: usize,
    /// Without gradients it may have room for more rows at its end.
    rows: Tensor,
}

/// Copying the whole table at each level of a deep tree would cost more than the cell does. So
/// rows without gradients go into spare room, and the others are joined up only when they must be.
#[derive(Default)]
pub(super) struct Table {
    chunks: Vec<Chunk>,
    len: usize,
}

impl Table {
    pub(super) fn append(&mut self, rows: Tensor) {
        let count = rows.size()[0];
        match self.chunks.last_mut() {
            Some(last) if !last.rows.requires_grad() && !rows.requires_grad() => {
                let used = (self.len - last.first) as i64;
                if used + count > last.rows.size()[0] {
                    let shape = [2 * (used + count), rows.size()[1]];
                    let larger = Tensor::empty(shape, (rows.kind(), rows.device()));
                    larger.narrow(0, 0, used).copy_(&last.rows.narrow(0, 0, used));
                    last.rows = larger;
                }
                last.rows.narrow(0, used, count).copy_(&rows);
            }
            last => {
                if let Some(last) = last.filter(|last| !last.rows.requires_grad()) {
                    last.rows = last.rows.narrow(0, 0, (self.len - last.first) as i64);
                }
                self.chunks.push(Chunk { first: self.len, rows });
            }
        }
        self.len += count as usize;
    }

    pub(super) fn get(&mut self, rows: impl IntoIterator<Item = usize>) -> Tensor {
        let rows: Vec<usize> = rows.into_iter().collect();
        let chunk_of = |row: usize| self.chunks.partition_point(|chunk| chunk.first <= row) - 1;
        let mut is_used = vec![false; self.chunks.len()];
        rows.iter().for_each(|&row| is_used[chunk_of(row)] = true);
        // Where each chunk would start among those that are used.
        let mut starts = Vec::new();
        let mut used = Vec::new();
        let mut size = 0;
        for (chunk, is_used) in self.chunks.iter().zip(is_used) {
            starts.push(size);
            if is_used {
                used.push(&chunk.rows);
                size += chunk.rows.size()[0] as usize;
            }
        }
        let places = rows.iter().map(|&row| {
            let chunk = chunk_of(row);
            starts[chunk] + row - self.chunks[chunk].first
        });
        match used[..] {
            [only] => rows_of(only, places),
            [_, ..] if 2 * size < self.len => rows_of(&Tensor::cat(&used, 0), places),
            _ => {
                let all: Vec<_> = self.chunks.iter().map(|chunk| &chunk.rows).collect();
                // Even under `no_grad`, the joined table must keep its way back.
                let all = tch::with_grad(|| Tensor::cat(&all, 0).narrow(0, 0, self.len as i64));
                self.chunks = vec![Chunk { first: 0, rows: all }];
                rows_of(&self.chunks[0].rows, rows)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::{Random, to_vec};

    use super::*;

    #[test]
    fn rows_come_back_by_number_with_and_without_gradients() {
        let mut random = Random::new(1);
        for _ in 0..20 {
            let (mut table, mut len) = (Table::default(), 0);
            for _ in 0..12 {
                let values: Vec<f32> =
                    (len..=len + random.below(5)).map(|row| row as f32).collect();
                let rows = Tensor::from_slice(&values).view([-1, 1]).detach();
                table.append(rows.set_requires_grad(random.below(2) == 0));
                len += values.len();
                let wanted: Vec<usize> = (0..random.below(4)).map(|_| random.below(len)).collect();
                let expected: Vec<f32> = wanted.iter().map(|&row| row as f32).collect();
                assert_eq!(to_vec(&table.get(wanted)), expected);
            }
        }
    }
}
