//! Times as an estimate gives them.

use std::time::Duration;

/// A time in whole seconds or minutes, or in tenths of an hour.
pub(crate) fn rounded(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..120.0 => format!("{:.0} s", seconds.max(1.0)),
        seconds @ ..7200.0 => format!("{:.0} minutes", seconds / 60.0),
        seconds => format!("{:.1} hours", seconds / 3600.0),
    }
}
