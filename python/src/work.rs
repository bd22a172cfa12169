//! Running the crates' code without the GIL, so that no panic escapes and a fork does no harm.
//!
//! A forked child has none of its parent's threads, so nothing here uses rayon's global pool.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, process};

use anyhow::Result;
use compsem_tensor::{CancelFlag, Progress};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::exception;
use crate::warnings;

/// How often a caller that waits looks for Ctrl-C and shows the progress.
const POLL: Duration = Duration::from_millis(50);
/// The stack of a program's main thread, on which the command line runs the same code.
const STACK_BYTES: usize = 8 << 20;

/// `compsem._work.Call`: how to run one long call.
#[derive(FromPyObject)]
pub(crate) struct Call<'py> {
    pub(crate) threads: Option<NonZeroUsize>,
    /// Takes the work that is done, and the work that there is in all.
    report: Bound<'py, PyAny>,
}

/// What long work shares with the caller that waits for it.
#[derive(Clone, Default)]
pub(crate) struct Task {
    pub(crate) cancel: CancelFlag,
    progress: Arc<Mutex<Option<Progress>>>,
}

impl Task {
    pub(crate) fn report(&self, progress: Progress) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    }

    fn news(&self) -> Option<Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub(crate) fn new_pool(threads: Option<NonZeroUsize>) -> PyResult<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get));
    let pool = pool.stack_size(STACK_BYTES).build();
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}

/// This process's pool for quick calls. Only the holder of the GIL forks, so no fork finds the lock held.
fn shared_pool(_: Python) -> PyResult<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping a parent's pool would signal threads that are not here.
    mem::forget(slot.take_if(|(owner, _)| *owner != process::id()));
    if let Some((_, pool)) = &*slot {
        return Ok(pool.clone());
    }
    Ok(slot.insert((process::id(), Arc::new(new_pool(None)?))).1.clone())
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> PyResult<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        PyRuntimeError::new_err(format!("a fault in compsem: {text}"))
    });
    outcome?.map_err(exception)
}

/// Runs work that takes too little time to need stopping, or that must not be left half done.
pub(crate) fn quick<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let pool = shared_pool(py)?;
    let outcome = py.detach(|| pool.install(|| guarded(work)));
    warnings::issue(py)?;
    outcome
}

/// The working thread's end of a long call.
pub(crate) struct Reply<T> {
    task: Task,
    outcome: Sender<PyResult<T>>,
}

impl<T> Reply<T> {
    pub(crate) fn run(self, work: impl FnOnce(&Task) -> Result<T>) {
        // After Ctrl-C nobody waits for the outcome.
        let _ = self.outcome.send(guarded(|| work(&self.task)));
    }
}

impl Call<'_> {
    pub(crate) fn py(&self) -> Python<'_> {
        self.report.py()
    }

    /// Runs `work` on threads of its own.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Task) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let pool = new_pool(self.threads)?;
        self.run_elsewhere(|reply| pool.spawn(|| reply.run(work)))
    }

    /// Waits for the thread to which `start` hands the reply. Ctrl-C returns at once, and the work
    /// stops when it next looks at its flag.
    pub(crate) fn run_elsewhere<T: Send>(&self, start: impl FnOnce(Reply<T>)) -> PyResult<T> {
        let task = Task::default();
        let (sender, receiver) = mpsc::channel();
        start(Reply { task: task.clone(), outcome: sender });
        let outcome = self.wait(&task, receiver);
        task.cancel.cancel();
        warnings::issue(self.py())?;
        outcome
    }

    fn wait<T: Send>(&self, task: &Task, mut receiver: Receiver<PyResult<T>>) -> PyResult<T> {
        let py = self.py();
        loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(POLL)) {
                Ok(outcome) => return outcome,
                Err(mpsc::RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(lost) => {
                    return Err(PyRuntimeError::new_err(format!("a fault in compsem: {lost}")));
                }
            }
            if let Some(Progress { done, total }) = task.news() {
                self.report.call1((done, total))?;
            }
        }
    }
}
