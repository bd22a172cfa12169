//! Dropout (Srivastava et al. 2014) from a seeded generator.

use tch::Tensor;

use crate::Random;
use crate::kernels::transformer::Dropout;

/// Zeroes each value with probability `rate`, which is below one, and scales up the rest.
pub fn dropout(values: &Tensor, rate: f32, random: &mut Random) -> Tensor {
    let mut mask = random.uniform(values.numel(), 0.5);
    for draw in &mut mask {
        *draw = if *draw + 0.5 < rate { 0.0 } else { (1.0 - rate).recip() };
    }
    values * Tensor::from_slice(&mask).view_as(values).to_device(values.device())
}

/// Applies the mask that the kernels would, to rows that lie along the last dimension.
pub fn masked(values: Tensor, dropout: Dropout) -> Tensor {
    if dropout.is_off() {
        return values;
    }
    let mut mask = vec![1.0; values.numel()];
    let width = values.size()[values.dim() - 1] as usize;
    for (row, factors) in mask.chunks_mut(width).enumerate() {
        dropout.apply(row, factors);
    }
    Tensor::from_slice(&mask).view_as(&values).to_device(values.device()) * values
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::to_vec;

    #[test]
    fn it_drops_its_share_and_keeps_the_mean() {
        let kept =
            to_vec(&dropout(&Tensor::from_slice(&[1_f32; 10_000]), 0.2, &mut Random::new(1)));
        assert!(kept.iter().filter(|&&value| value == 0.0).count().abs_diff(2000) < 150);
        assert!((kept.iter().sum::<f32>() - 10_000.0).abs() < 200.0);
    }
}
