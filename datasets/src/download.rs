//! Downloads: checked, and tried again only where that can help.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use backon::{BlockingRetryable, ExponentialBuilder};
use compsem_files::Error as FileError;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::Error;
use crate::checksum::sha256;
use crate::hosts::Hosts;

const RETRIES: usize = 3;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// How long a download that has begun may stall.
const LONGEST_STALL: Duration = Duration::from_secs(30);

/// Fetches files over HTTP, and remembers the hosts that it could not reach.
#[derive(Debug, Default)]
pub struct Downloader {
    hosts: Mutex<Hosts>,
}

/// A file to download.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The file's address.
    pub url: &'a str,
    /// The checksum that the file must have, if one is known.
    pub sha256: Option<&'a str>,
    /// A bearer token, which goes to the address's own host only.
    pub token: Option<&'a str>,
}

/// Why one attempt failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    NoAnswer(ureq::Error),
    /// Another attempt may succeed.
    #[error("{0}")]
    Transient(String),
    /// Another attempt would end the same way.
    #[error("{0}")]
    Permanent(String),
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{BadUri, Http, RedirectFailed, StatusCode, TooManyRedirects};
        match error {
            // A time-out, a request to slow down, or the server's own fault.
            StatusCode(408 | 429 | 500..) => Self::Transient(error.to_string()),
            StatusCode(_) | BadUri(_) | Http(_) | RedirectFailed | TooManyRedirects => {
                Self::Permanent(error.to_string())
            }
            _ => Self::NoAnswer(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error.kind() {
            PermissionDenied | QuotaExceeded | ReadOnlyFilesystem | StorageFull => {
                Self::Permanent(error.to_string())
            }
            _ => Self::Transient(error.to_string()),
        }
    }
}

impl Downloader {
    /// Downloads into a nameless file in `folder`, which no kill can leave behind, and returns it
    /// rewound. Draws a progress bar if standard error is a terminal.
    pub fn download(&self, request: Request, folder: &Path) -> Result<File, Error> {
        let url = request.url;
        let uri: Uri = url.parse().map_err(|error| Error::download(url, error))?;
        let host = uri.authority().map_or("", |host| host.as_str());
        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        let is_worth_retrying = |failure: &Failure| match failure {
            Failure::NoAnswer(_) => self.hosts().has_answered(host),
            Failure::Transient(_) => true,
            Failure::Permanent(_) => false,
        };
        let outcome = (|| receive(self.send(request, host)?, request, folder))
            .retry(ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_max_times(RETRIES))
            .when(is_worth_retrying)
            .notify(|failure, _| tracing::warn!("{url}: {failure}; trying again"))
            .call();
        if let Err(Failure::NoAnswer(cause)) = &outcome {
            self.hosts().give_up(host, cause.to_string());
        }
        outcome.map_err(|failure| Error::download(url, failure))
    }

    fn send(&self, request: Request, host: &str) -> Result<Response<Body>, Failure> {
        let timeout = self.hosts().timeout(host).map_err(Failure::Permanent)?;
        let mut call = agent(timeout).get(request.url);
        if let Some(token) = request.token {
            call = call.header("Authorization", format!("Bearer {token}"));
        }
        let start = Instant::now();
        let response = call.call().map_err(Failure::from);
        match response {
            Err(Failure::NoAnswer(_)) => self.hosts().record_silence(start.elapsed()),
            _ => self.hosts().record_answer(host),
        }
        response
    }

    fn hosts(&self) -> MutexGuard<'_, Hosts> {
        self.hosts.lock().expect("nothing panics while it holds the lock")
    }
}

fn agent(timeout: Duration) -> Agent {
    // The system's certificates include those of a company's proxy.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_resolve(Some(timeout))
        .timeout_connect(Some(timeout))
        .timeout_recv_response(Some(timeout))
        .timeout_per_read(Some(LONGEST_STALL))
        // A compressed reply would not state the file's length.
        .accept_encoding("identity")
        .redirect_auth_headers(RedirectAuthHeaders::SameHost);
    config.build().into()
}

fn receive(response: Response<Body>, request: Request, folder: &Path) -> Result<File, Failure> {
    let length = response.body().content_length();
    let is_chunked = response.headers().contains_key("transfer-encoding");
    let detects_truncation = length.is_some() || is_chunked;
    if request.sha256.is_none() && !detects_truncation {
        let problem = "with no length and no checksum, a cut download would go unnoticed";
        return Err(Failure::Permanent(problem.to_owned()));
    }
    let mut file = tempfile::tempfile_in(folder)?;
    let bar = progress_bar(request.url, length);
    io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut file)?;
    file.rewind()?;
    if let Some(expected) = request.sha256 {
        let found = sha256(&file)?;
        if !found.eq_ignore_ascii_case(expected) {
            let problem = format!("its checksum is {found}, not {expected}");
            // If the whole file arrived, it is the wrong file, and a retry would get it again.
            let failure = if detects_truncation { Failure::Permanent } else { Failure::Transient };
            return Err(failure(problem));
        }
        file.rewind()?;
    }
    Ok(file)
}

fn progress_bar(url: &str, length: Option<u64>) -> ProgressBar {
    let template = "{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta} left";
    length
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_message(url.rsplit('/').next().unwrap_or(url).to_owned())
        .with_finish(ProgressFinish::AndClear)
}
