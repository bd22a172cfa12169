//! Lending tensors' memory to code that works on slices.

#![allow(unsafe_code)]

use std::slice;

use tch::{Device, Kind, Tensor};

/// Calls `work` with the values of `tensors`, where they lie. Returns `None` unless all are
/// contiguous floats in main memory, and no two share any.
///
/// `work` must be `Sync` so that it can hold no tensor, through which it could reach the same memory.
pub fn with_floats<const N: usize, T>(
    tensors: [&Tensor; N],
    work: impl FnOnce([&mut [f32]; N]) -> T + Sync,
) -> Option<T> {
    let is_plain = |tensor: &&Tensor| {
        tensor.device() == Device::Cpu
            && tensor.kind() == Kind::Float
            && tensor.is_contiguous()
            && tensor.numel() > 0
    };
    if !tensors.iter().all(is_plain) || overlap(tensors) {
        return None;
    }
    // SAFETY: each tensor was just checked to be contiguous floats in main memory, and to overlap
    // none of the others.
    let lend = |tensor: &Tensor| unsafe {
        slice::from_raw_parts_mut(tensor.data_ptr().cast(), tensor.numel())
    };
    Some(work(tensors.map(lend)))
}

/// Whether any two tensors of contiguous floats share memory, as views of one tensor can.
fn overlap<const N: usize>(tensors: [&Tensor; N]) -> bool {
    let mut spans = tensors.map(|tensor| (tensor.data_ptr().addr(), tensor.numel()));
    spans.sort_unstable();
    spans.windows(2).any(|pair| pair[1].0 - pair[0].0 < pair[0].1 * size_of::<f32>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_of_one_tensor_overlap_only_if_they_share_a_value() {
        let whole = Tensor::from_slice(&[0_f32; 16]);
        for (last, expected) in [(12, false), (11, true), (4, true)] {
            let views = [8, 0, 4, last].map(|start| whole.narrow(0, start, 4));
            assert_eq!(with_floats(views.each_ref(), |_| ()).is_none(), expected, "{last}");
        }
    }
}
