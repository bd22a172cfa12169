//! The crates' warnings, which wait until a call returns since their threads do not hold the GIL.

use std::io::{self, Write};
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use tracing::Level;

static WAITING: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fn waiting() -> MutexGuard<'static, Vec<u8>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Collector;

impl Write for Collector {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        waiting().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(crate) fn start_collecting() {
    let lines = tracing_subscriber::fmt().with_max_level(Level::WARN).with_writer(|| Collector);
    // A module that is imported again has its subscriber already.
    let _ = lines.without_time().with_target(false).with_level(false).try_init();
}

/// Hands the warnings so far to Python's `warnings`.
pub(crate) fn issue(py: Python) -> PyResult<()> {
    let text = mem::take(&mut *waiting());
    for line in String::from_utf8_lossy(&text).lines() {
        py.import("warnings")?.call_method1("warn", (line,))?;
    }
    Ok(())
}
