//! One download, retried and checked.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Error;
use crate::checksum::sha256;

const RETRIES: usize = 3;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const SILENCE: Duration = Duration::from_secs(30);

/// Downloads `url` into a nameless file in `folder`, which no kill can leave behind, and returns
/// it rewound. Draws a progress bar if standard error is a terminal.
pub fn download(url: &str, expected_sha256: Option<&str>, folder: &Path) -> Result<File, Error> {
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config =
        Agent::config_builder().timeout_connect(Some(SILENCE)).timeout_per_read(Some(SILENCE));
    let agent: Agent = config.tls_config(tls.build()).build().into();
    (|| attempt(&agent, url, expected_sha256, folder))
        .retry(ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_max_times(RETRIES))
        // A client error, other than a time-out or a request to slow down, will not go away.
        .when(|error| !matches!(error, ureq::Error::StatusCode(400..=407 | 409..=428)))
        .notify(|error, _| tracing::warn!("{url}: {error}; trying again"))
        .call()
        .map_err(|error| Error::download(url, error))
}

fn attempt(
    agent: &Agent,
    url: &str,
    expected_sha256: Option<&str>,
    folder: &Path,
) -> Result<File, ureq::Error> {
    let response = agent.get(url).call()?;
    let length = response.body().content_length();
    if expected_sha256.is_none()
        && length.is_none()
        && !response.headers().contains_key("transfer-encoding")
    {
        return Err(io::Error::other(
            "with no length and no checksum, a cut download would go unnoticed",
        )
        .into());
    }
    let style = ProgressStyle::with_template(
        "{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta} left",
    );
    let bar = length
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(style.expect("the template is valid"));
    let bar = bar
        .with_message(url.rsplit('/').next().unwrap_or(url).to_owned())
        .with_finish(ProgressFinish::AndClear);

    let mut file = tempfile::tempfile_in(folder)?;
    io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut file)?;
    file.rewind()?;
    if let Some(expected) = expected_sha256 {
        let found = sha256(&file)?;
        if !found.eq_ignore_ascii_case(expected) {
            return Err(io::Error::other(format!("its checksum is {found}, not {expected}")).into());
        }
        file.rewind()?;
    }
    Ok(file)
}
