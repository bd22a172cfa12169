//! A matrix that threads update without locks.

#![allow(unsafe_code)]

use std::io;

use memmap2::{MmapMut, MmapRaw};
use pulp::Simd;

use super::rows::LINE;
use super::{padded, vectors, vectors_mut};

/// Rows for lock-free SGD (Hogwild, Niu et al. 2011).
///
/// Threads race on purpose: one may read a half-updated row, or overwrite another's update, and
/// SGD absorbs both. No reference into the matrix is ever handed out; rows are only copied in and
/// out through raw pointers, and their values never decide an address. Atomics would make the race
/// defined, but they do not vectorise.
#[derive(Debug)]
pub struct SharedRows {
    memory: MmapRaw,
    rows: usize,
    width: usize,
    /// A row takes whole cache lines, so that two threads on different rows share none.
    stride: usize,
}

impl SharedRows {
    /// A matrix of zeros, whose rows are `width` [padded](super::padded).
    pub fn zeros(rows: usize, width: usize) -> io::Result<Self> {
        let too_large = io::ErrorKind::OutOfMemory;
        let stride = width.checked_next_multiple_of(LINE).ok_or(too_large)?;
        let floats = rows.checked_mul(stride).ok_or(too_large)?;
        let bytes = floats.checked_mul(size_of::<f32>()).ok_or(too_large)?;
        let memory = MmapMut::map_anon(bytes.max(1))?;
        // Rows are visited at random, so small pages miss the TLB on nearly every one.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory: memory.into(), rows, width: padded(width), stride })
    }

    /// The padded number of floats in a row.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Copies a row out.
    #[inline(always)]
    pub fn read<S: Simd>(&self, row: usize, target: &mut [f32]) {
        let source = self.start(row).cast::<S::f32s>();
        for (at, target) in vectors_mut::<S>(&mut target[..self.width]).iter_mut().enumerate() {
            // SAFETY: `start` checked the row, it is aligned to a line, and `at` is within it. The
            // read races with other threads' `add` (Hogwild). By Rust's rules that is undefined
            // behaviour. We accept it, since a torn value is still a float and decides no address.
            *target = unsafe { source.add(at).read() };
        }
    }

    /// Adds to a row.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, row: usize, values: &[f32]) {
        let target = self.start(row).cast::<S::f32s>();
        for (at, &value) in vectors::<S>(&values[..self.width]).iter().enumerate() {
            // SAFETY: the bounds hold as in `read`. This read and write race with other threads'
            // in the same way, so an update may be lost.
            unsafe { target.add(at).write(simd.add_f32s(target.add(at).read(), value)) };
        }
    }

    /// Starts loading a row that will be needed soon.
    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        let start = self.start(row);
        for offset in (0..self.stride).step_by(LINE) {
            let _line = start.wrapping_add(offset);
            // SAFETY: a prefetch is only a hint, and every x86-64 processor has it.
            #[cfg(target_arch = "x86_64")]
            unsafe {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
            }
        }
    }

    /// One row, while no other thread can reach the matrix.
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        // SAFETY: the row is in bounds, and `&mut self` rules out any other access.
        unsafe { std::slice::from_raw_parts_mut(self.start(row), self.width) }
    }

    #[inline(always)]
    fn start(&self, row: usize) -> *mut f32 {
        assert!(row < self.rows);
        self.memory.as_mut_ptr().cast::<f32>().wrapping_add(row * self.stride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_that_overflows_is_an_error() {
        for (rows, width) in [(1, usize::MAX), (1, usize::MAX / 4 + 1), (usize::MAX / 2, 16)] {
            let error = SharedRows::zeros(rows, width).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::OutOfMemory);
        }
    }
}
