//! Refusing work that cannot fit in memory, since a failed allocation ends the process.

use std::fmt::Display;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Smaller needs are not checked: asking the system would take longer than their work.
const SMALL_BYTES: u64 = 32 << 20;

/// Some work needs more memory than this process may have.
#[derive(Debug, thiserror::Error)]
#[error(
    "{work} would take about {} MB of memory, and {limit} leaves {} MB",
    needed / 1_000_000,
    left / 1_000_000
)]
#[non_exhaustive]
pub struct NotEnoughMemory {
    work: String,
    needed: u64,
    limit: &'static str,
    left: u64,
}

/// Refuses `work` if `bytes` more would pass the machine's memory and swap, the limit of the
/// process's control group, or the limit on its address space.
///
/// Other processes do not count, so that the answer is the same from one minute to the next.
pub fn require_memory(bytes: usize, work: impl Display) -> Result<(), NotEnoughMemory> {
    let needed = bytes as u64;
    if needed <= SMALL_BYTES {
        return Ok(());
    }
    match tightest_limit() {
        Some((left, limit)) if left < needed => {
            Err(NotEnoughMemory { work: work.to_string(), needed, limit, left })
        }
        _ => Ok(()),
    }
}

/// The bytes that are left and the name of the limit, unless the system does not say.
fn tightest_limit() -> Option<(u64, &'static str)> {
    let id = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let facts = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, facts);
    let process = system.process(id)?;

    let left_of = |memory: u64| (memory + system.total_swap()).saturating_sub(process.memory());
    let machine = Some(system.total_memory()).filter(|&memory| memory > 0).map(left_of);
    let group = process.cgroup_limits().map(|limits| left_of(limits.total_memory));
    let addresses = address_space().map(|limit| limit.saturating_sub(process.virtual_memory()));
    [
        machine.zip(Some("this machine")),
        group.zip(Some("the limit of this container or job")),
        addresses.zip(Some("the limit on address space (ulimit -v)")),
    ]
    .into_iter()
    .flatten()
    .min_by_key(|&(left, _)| left)
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn address_space() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only writes to `limit`, which has the type that it expects.
    let status = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (status == 0 && limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur)
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_petabyte_is_refused_and_64_megabytes_are_not() {
        require_memory(64 << 20, "a table").unwrap();
        let error = require_memory(1_000_000_000_000_000, "a chart").unwrap_err().to_string();
        assert!(error.starts_with("a chart would take about 1000000000 MB of memory"), "{error}");
    }
}
