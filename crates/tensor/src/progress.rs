//! How long work reports its progress, and how its caller stops it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How far some work has come, in its own unit, such as examples or tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// The work that is done.
    pub done: usize,
    /// The work that there is in all, unless it stops early.
    pub total: usize,
}

/// A flag that stops training. Clones share the flag, so another thread or a callback can set it.
#[derive(Debug, Clone, Default)]
pub struct CancelFlag(Arc<AtomicBool>);

/// The work stopped because its [`CancelFlag`] was set.
#[derive(Debug, thiserror::Error)]
#[error("training was cancelled")]
pub struct Cancelled;

impl CancelFlag {
    /// Asks the work to stop at its next step.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails if the flag has been set.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}

/// The flag decides no result, so settings that differ only in it are equal.
impl PartialEq for CancelFlag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
