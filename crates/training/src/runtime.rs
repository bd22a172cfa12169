//! Where a model runs. None of this is saved with it.

use std::num::NonZeroUsize;

use compsem_tensor::{Device, parse_device, tch};
use compsem_treelstm::Backend;

use crate::Error;
use crate::settings::require;

/// A device and a back end that go together. The default is the fused back end on the CPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Runtime {
    pub(crate) device: Device,
    backend: Backend,
}

impl Default for Runtime {
    fn default() -> Self {
        Self { device: Device::Cpu, backend: Backend::Fused }
    }
}

impl Runtime {
    /// Finds `cpu`, `cuda` or `cuda:N`. Without a `backend`, takes the fastest that runs there.
    pub fn new(device: &str, backend: Option<Backend>) -> Result<Self, Error> {
        let device = parse_device(device).map_err(|error| Error::Setting(error.to_string()))?;
        let backend = backend.unwrap_or(if device == Device::Cpu {
            Backend::Fused
        } else {
            Backend::Libtorch
        });
        require(
            device == Device::Cpu || backend != Backend::Fused,
            "the fused back end runs only on the CPU",
        )?;
        Ok(Self { device, backend })
    }

    /// The back end.
    pub fn backend(self) -> Backend {
        self.backend
    }

    /// The longest sentence to accept by default. A pair of them trains in a few gigabytes at most.
    pub fn max_tokens(self) -> usize {
        if self.backend == Backend::Fused { 256 } else { 100 }
    }

    /// Sizes the process's thread pools, by default to its cores, and returns that size.
    /// Call it once, from the thread that will train, before anything uses rayon.
    pub fn start_threads(self, threads: Option<NonZeroUsize>) -> Result<usize, Error> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
        // With the calling thread in the pool, one thread fewer has to be woken for each sweep.
        pool.use_current_thread()
            .build_global()
            .map_err(|error| Error::Setting(format!("cannot start threads: {error}")))?;
        let threads = rayon::current_num_threads();
        // libtorch's idle threads spin, which would take cores from the fused back end's.
        tch::set_num_threads(if self.backend == Backend::Fused { 1 } else { threads as i32 });
        Ok(threads)
    }
}
