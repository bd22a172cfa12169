//! Which code made some results, on which machine, and how long it took.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use time::OffsetDateTime;

use crate::Settings;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The day on which the work ended, in UTC.
    date: String,
    version: String,
    pub(crate) commit: Option<String>,
    processor: String,
    device: String,
    pub(crate) threads: usize,
    pub(crate) seed: u64,
    /// Steps that were cached took none of this time.
    pub(crate) seconds: f64,
}

impl Origin {
    /// This program on this machine, after `time` of work.
    pub(crate) fn here(settings: &Settings, time: Duration) -> Self {
        Self {
            date: OffsetDateTime::now_utc().date().to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            commit: settings.commit.clone(),
            processor: processor(),
            device: format!("{:?}", settings.runtime.device()).to_lowercase(),
            threads: rayon::current_num_threads(),
            seed: settings.seed,
            seconds: time.as_secs_f64(),
        }
    }

    pub(crate) fn machine(&self) -> String {
        format!("{}, device {}, threads: {}", self.processor, self.device, self.threads)
    }
}

/// A virtual machine may give several generations one name, so the widest vectors are named too.
fn processor() -> String {
    let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(wanted);
    let first = system.iter().flat_map(System::cpus).next();
    let brand = first.map_or("an unknown processor", |cpu| cpu.brand().trim());
    format!("{brand} ({})", widest_vectors().map_or_else(System::cpu_arch, str::to_owned))
}

fn widest_vectors() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        return Some("AVX-512");
    } else if is_x86_feature_detected!("avx2") {
        return Some("AVX2");
    }
    None
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { date, version, .. } = self;
        let commit = self.commit.as_deref().unwrap_or("unknown");
        let machine = self.machine();
        let time = duration(self.seconds);
        write!(formatter, "compsem {version}, commit {commit}; {machine}; {date}; {time}")
    }
}

pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.1} min", seconds / 60.0),
        _ => format!("{:.1} hours", seconds / 3600.0),
    }
}
