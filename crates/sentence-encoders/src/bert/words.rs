//! BERT's states for tokens that another tokeniser has cut.

use compsem_corpora::as_written;
use compsem_tensor::kernels::{add, scale};
use compsem_tensor::to_vec;

use super::{Bert, Error, finite};

impl Bert {
    /// The length of a state.
    pub fn state_size(&self) -> usize {
        self.config.hidden_size
    }

    /// A vector for each token of each sentence, end to end: the mean of the last layer's states of
    /// the word pieces that overlap it. A token with no piece gets zeros. A sentence that is longer
    /// than the model takes is read in stretches.
    pub fn token_states(&self, sentences: &[&[&str]]) -> Result<Vec<f32>, Error> {
        let mut windows = Vec::new();
        // For each window, and each of its pieces, the tokens that the piece overlaps.
        let mut overlaps = Vec::new();
        let mut first_token = 0;
        for tokens in sentences {
            let (text, places) = as_written(tokens);
            for window in self.tokeniser.windows(&text)? {
                let overlap = window.bytes.iter().map(|bytes| {
                    let first = places.partition_point(|place| place.end <= bytes.start);
                    let end = places.partition_point(|place| place.start < bytes.end);
                    first_token + first..first_token + end
                });
                overlaps.push(Vec::from_iter(overlap));
                windows.push(window.pieces);
            }
            first_token += tokens.len();
        }

        let size = self.state_size();
        let mut sums = vec![0.0; first_token * size];
        let mut counts = vec![0_usize; first_token];
        self.in_batches(&Vec::from_iter(&windows), |members, _, states| {
            let states = to_vec(&finite(states.shallow_clone())?);
            let pieces = members.iter().flat_map(|&window| &overlaps[window]);
            for (tokens, state) in pieces.zip(states.chunks(size)) {
                for token in tokens.clone() {
                    add(&mut sums[token * size..], state);
                    counts[token] += 1;
                }
            }
            Ok(())
        })?;
        for (sum, count) in sums.chunks_mut(size).zip(counts) {
            scale(sum, 1.0 / count.max(1) as f32);
        }
        Ok(sums)
    }
}
