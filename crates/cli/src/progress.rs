//! Logs and the progress bar, on standard error.

use std::io::{self, Write};
use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressState, ProgressStyle};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Logs to standard error. Of the `quiet` modules, only the warnings are shown.
pub(crate) fn start_logging(quiet: &[&str]) {
    let warnings = quiet.iter().map(|&module| (module, Level::WARN));
    let levels = Targets::new().with_default(Level::INFO).with_targets(warnings);
    let lines =
        tracing_subscriber::fmt().with_writer(|| AboveTheBar).without_time().with_target(false);
    lines.finish().with(levels).init();
}

/// Writes a log line without breaking the progress bar.
struct AboveTheBar;

impl Write for AboveTheBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // A closed log is no reason to stop training.
        let _ = SCREEN.suspend(|| io::stderr().write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Draws a bar for one run after another, if standard error is a terminal. A dropped bar is erased.
pub(crate) struct TrainingBar {
    unit: &'static str,
    bar: Option<ProgressBar>,
}

impl TrainingBar {
    pub(crate) fn new(unit: &'static str) -> Self {
        Self { unit, bar: None }
    }

    pub(crate) fn show(&mut self, run: &str, done: usize, total: usize) {
        let (done, total) = (done as u64, total as u64);
        let unit = self.unit;
        if self.bar.as_ref().is_some_and(|bar| bar.message() != run || bar.length() != Some(total))
        {
            self.bar = None;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(
                "{msg} {wide_bar} {human_pos}/{human_len}, {speed}, at most {eta} left",
            );
            let speed = move |state: &ProgressState, text: &mut dyn std::fmt::Write| {
                let _ = write!(text, "{:.0} {unit}/s", state.per_sec());
            };
            let bar = SCREEN
                .add(ProgressBar::new(total).with_position(done).with_message(run.to_owned()));
            bar.set_style(style.expect("the template is valid").with_key("speed", speed));
            // What a resumed run did before does not count towards its speed.
            bar.tick();
            bar.reset_eta();
            bar
        });
        bar.set_position(done);
    }
}
