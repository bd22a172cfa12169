//! Dropout whose mask is a hash of each value's place, so that the way back needs no stored mask.

use crate::Random;
use crate::kernels::vectorised;

/// The mask of one matrix.
#[derive(Debug, Clone, Copy, Default)]
pub struct Dropout {
    rate: f32,
    seed: u32,
}

/// A permutation of the 32-bit numbers that mixes their bits: MurmurHash3's last step.
#[inline(always)]
fn mix(mut number: u32) -> u32 {
    number = (number ^ (number >> 16)).wrapping_mul(0x85eb_ca6b);
    number = (number ^ (number >> 13)).wrapping_mul(0xc2b2_ae35);
    number ^ (number >> 16)
}

impl Dropout {
    /// Draws a mask that drops values with probability `rate`, which is below one.
    pub fn new(rate: f32, random: &mut Random) -> Self {
        Self { rate, seed: random.seed() as u32 }
    }

    /// Whether the mask drops nothing.
    pub fn is_off(self) -> bool {
        self.rate == 0.0
    }

    /// Zeroes the dropped values of the matrix's `row`, and scales up the rest.
    pub fn apply(self, row: usize, values: &mut [f32]) {
        if self.is_off() {
            return;
        }
        let start = mix(self.seed ^ mix(row as u32));
        let threshold = (f64::from(self.rate) * f64::from(u32::MAX)) as u32;
        let gain = (1.0 - self.rate).recip();
        vectorised(
            #[inline(always)]
            || {
                for (column, value) in values.iter_mut().enumerate() {
                    let is_kept = mix(start.wrapping_add(column as u32)) >= threshold;
                    *value *= if is_kept { gain } else { 0.0 };
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_drops_its_share_in_places_of_its_own() {
        let dropout = Dropout::new(0.2, &mut Random::new(1));
        let [first, second] = [0, 1].map(|row| {
            let mut values = vec![1.0; 10_000];
            dropout.apply(row, &mut values);
            values
        });
        assert!((first.iter().sum::<f32>() - 10_000.0).abs() < 200.0);
        let both = first.iter().zip(&second).filter(|(a, b)| **a + **b == 0.0).count();
        assert!(both.abs_diff(400) < 80, "{both}");
    }
}
