//! Where a model runs. None of this is saved with it.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use compsem_tensor::{Device, parse_device, tch};
use compsem_treelstm::Backend;

use crate::error::{Error, require};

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
        let is_cpu = device == Device::Cpu;
        let backend = backend.unwrap_or(if is_cpu { Backend::Fused } else { Backend::Libtorch });
        require(is_cpu || backend != Backend::Fused, "the fused back end runs only on the CPU")?;
        Ok(Self { device, backend })
    }

    /// The back end of the encoders that have a choice.
    pub fn backend(self) -> Backend {
        self.backend
    }

    /// Hands the threads to libtorch, for work that is not a [`SentenceModel`](crate::SentenceModel)'s.
    pub fn give_threads_to_libtorch(self) {
        give_threads_to(Backend::Libtorch);
    }

    /// Where tensors live.
    pub fn device(self) -> Device {
        self.device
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
        self.share_threads();
        Ok(rayon::current_num_threads())
    }

    /// From now on, libtorch gets as many threads as the caller's rayon pool has, or one while the
    /// fused back end runs. A program that builds its own pools calls this within one.
    pub fn share_threads(self) {
        SHARES_THREADS.store(true, Ordering::Relaxed);
        give_threads_to(self.backend);
    }
}

/// Whether [`Runtime::share_threads`] has been called.
static SHARES_THREADS: AtomicBool = AtomicBool::new(false);

/// libtorch's idle threads spin, which would take cores from the fused back end's.
pub(crate) fn give_threads_to(backend: Backend) {
    if SHARES_THREADS.load(Ordering::Relaxed) {
        let threads = if backend == Backend::Fused { 1 } else { rayon::current_num_threads() };
        tch::set_num_threads(threads as i32);
    }
}
