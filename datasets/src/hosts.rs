//! Which hosts have answered, and how long the next request may wait for one.
//!
//! A firewall that drops packets makes every host silent. So a silent host is asked once, and the
//! waits for all of them share one allowance.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

/// How long a request waits for an answer, until some host has been silent.
const FIRST_WAIT: Duration = Duration::from_secs(15);
/// How long later requests wait. A firewall may let some hosts through, so each still has a turn.
const LATER_WAIT: Duration = Duration::from_secs(4);
/// The total wait: one first wait and six later ones cover the built-in catalogue and a hub.
const ALLOWANCE: Duration = Duration::from_secs(42);

#[derive(Debug, Default)]
pub(crate) struct Hosts {
    answered: HashSet<String>,
    /// The hosts that are not asked again, each with the error that it gave.
    unreachable: HashMap<String, String>,
    /// The time spent on requests that got no answer.
    wasted: Duration,
}

impl Hosts {
    /// How long to wait for `host`, or why it should not be asked.
    pub(crate) fn timeout(&self, host: &str) -> Result<Duration, String> {
        if let Some(cause) = self.unreachable.get(host) {
            return Err(format!("{host} could not be reached earlier: {cause}"));
        }
        let wait = FIRST_WAIT.saturating_sub(self.wasted).max(LATER_WAIT);
        if self.wasted + wait > ALLOWANCE && !self.has_answered(host) {
            return Err(format!("{host} was not tried, since so many other hosts gave no answer"));
        }
        Ok(wait)
    }

    pub(crate) fn has_answered(&self, host: &str) -> bool {
        self.answered.contains(host)
    }

    pub(crate) fn record_answer(&mut self, host: &str) {
        self.answered.insert(host.to_owned());
    }

    pub(crate) fn record_silence(&mut self, waited: Duration) {
        self.wasted += waited;
    }

    pub(crate) fn give_up(&mut self, host: &str, cause: String) {
        self.unreachable.insert(host.to_owned(), cause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_silent_hosts_costs_well_under_a_minute() {
        let mut hosts = Hosts::default();
        hosts.record_answer("open");
        let mut waits = Vec::new();
        for host in (0..100).map(|number| format!("host-{number}")) {
            if let Ok(wait) = hosts.timeout(&host) {
                waits.push(wait.as_secs());
                hosts.record_silence(wait);
                hosts.give_up(&host, "timeout".to_owned());
            }
        }
        assert_eq!(waits, [15, 4, 4, 4, 4, 4, 4]);
        assert!(hosts.timeout("host-0").unwrap_err().contains("earlier: timeout"));
        assert!(hosts.timeout("open").is_ok(), "a host that answers is still used");
    }

    #[test]
    fn hosts_that_refuse_at_once_leave_the_others_their_time() {
        let mut hosts = Hosts::default();
        for number in 0..100 {
            hosts.record_silence(Duration::from_millis(10));
            hosts.give_up(&format!("host-{number}"), "connection refused".to_owned());
        }
        assert_eq!(hosts.timeout("another"), Ok(Duration::from_secs(14)));
    }
}
