//! When, where and for how long a report's run went.

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};
use time::OffsetDateTime;

use crate::Settings;

#[derive(Debug, Serialize)]
pub(crate) struct Run {
    /// The day on which it ended, in UTC.
    date: String,
    version: &'static str,
    processor: String,
    device: String,
    threads: usize,
    seed: u64,
    /// Steps that were cached took none of this time.
    seconds: f64,
}

impl Run {
    pub(crate) fn new(settings: &Settings, time: Duration) -> Self {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = System::new_with_specifics(wanted);
        let first = system.iter().flat_map(System::cpus).next();
        let brand = first.map_or("an unknown processor", |cpu| cpu.brand().trim());
        Self {
            date: OffsetDateTime::now_utc().date().to_string(),
            version: env!("CARGO_PKG_VERSION"),
            processor: format!("{brand} ({})", System::cpu_arch()),
            device: format!("{:?}", settings.runtime.device()).to_lowercase(),
            threads: rayon::current_num_threads(),
            seed: settings.seed,
            seconds: time.as_secs_f64(),
        }
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { date, version, processor, device, threads, seed, seconds } = self;
        let time = duration(*seconds);
        write!(
            formatter,
            "{date}; compsem {version}; {processor}, device {device}, threads: {threads}; seed {seed}; \
             {time}, not counting steps that were cached"
        )
    }
}

pub(super) fn duration(seconds: f64) -> String {
    if seconds < 120.0 { format!("{seconds:.0} s") } else { format!("{:.1} min", seconds / 60.0) }
}
