//! The pools on which models live, whose threads never end.
//!
//! A thread that has multiplied matrices takes a lock of MKL's as it ends. If a dropped model's
//! threads ended, a fork just then would leave that lock held in the child, which would hang.

use std::num::NonZeroUsize;
use std::process;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::work::new_pool;

struct KeptPool {
    /// A forked child has its parent's entries, but not their threads.
    process: u32,
    threads: Option<NonZeroUsize>,
    pool: Arc<ThreadPool>,
}

/// A pool that no model is using. It is the caller's until the result is dropped. Only the holder
/// of the GIL forks, so no fork finds this function's own lock held.
pub(super) fn idle_pool(_: Python, threads: Option<NonZeroUsize>) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<Vec<KeptPool>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let process = process::id();
    let mut suitable =
        pools.iter().filter(|kept| kept.process == process && kept.threads == threads);
    if let Some(idle) = suitable.find(|kept| Arc::strong_count(&kept.pool) == 1) {
        return Ok(idle.pool.clone());
    }
    let pool = Arc::new(new_pool(threads)?);
    pools.push(KeptPool { process, threads, pool: pool.clone() });
    Ok(pool)
}
