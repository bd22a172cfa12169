//! Pretrained models from the Hugging Face hub, in the cache that its Python client also uses.
//!
//! `hf-hub` gives the addresses, the token and the cache's layout. The bytes come through our
//! [`Downloader`], because that crate's own transfers have no time limit, need file locks, and
//! trust none of the system's certificates.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use compsem_files::{Error as FileError, read_text, stream_atomically};
use hf_hub::api::RepoInfo;
use hf_hub::api::sync::{Api, ApiBuilder, ApiError, ApiRepo};
use hf_hub::{Cache, Repo, RepoType};

use crate::{Downloader, Error, Request, Store};

/// A branch's file in the cache holds one commit's hash.
const MAX_REF_BYTES: usize = 100;

/// One commit of a model, as far as the cache holds it.
pub struct Snapshot {
    cache: Cache,
    /// The model, at the branch or the commit that was asked for.
    repo: Repo,
    commit: String,
}

/// A model that the hub has listed, whose files can be downloaded into its [`Snapshot`].
pub struct HubModel<'a> {
    snapshot: Snapshot,
    files: HashSet<String>,
    remote: ApiRepo,
    token: Option<String>,
    downloader: &'a Downloader,
}

impl Store {
    /// `models/NAME` in the cache and in the mirror, where users may keep a model themselves.
    pub fn model_folders(&self, name: &str) -> Result<[PathBuf; 2], Error> {
        check_name(name)?;
        Ok([&self.cache, &self.mirror].map(|root| root.join("models").join(name)))
    }

    /// Asks the hub which files a model has at `revision`, which is a branch or a commit.
    pub fn hub_model(&self, name: &str, revision: &str) -> Result<HubModel<'_>, Error> {
        check_name(name)?;
        if self.offline {
            return Err(Error::download(name, "downloads are off"));
        }
        if is_switched_on("HF_HUB_OFFLINE") {
            return Err(Error::download(name, "downloads are off, by HF_HUB_OFFLINE"));
        }
        let (cache, token) = (cache()?, token());
        let api = api(&cache).map_err(|error| Error::download(name, error))?;
        let repo = repo(name, revision);
        let url = api.repo(repo.clone()).info_request().uri_ref().map(ToString::to_string);
        let url = url.ok_or_else(|| Error::download(name, "HF_ENDPOINT is not an address"))?;
        let request = Request { url: &url, sha256: None, token: token.as_deref() };
        let listing = self.downloader.download(request, &env::temp_dir()).map_err(add_advice)?;
        let RepoInfo { sha: commit, siblings } =
            serde_json::from_reader(io::BufReader::new(listing))
                .map_err(|error| Error::download(&url, format!("it lists no files: {error}")))?;
        if !is_commit(&commit) {
            return Err(Error::download(&url, "it names no commit"));
        }
        Ok(HubModel {
            // The branch may move while its files are being downloaded.
            remote: api.repo(self::repo(name, &commit)),
            snapshot: Snapshot { cache, repo, commit },
            files: siblings.into_iter().map(|file| file.rfilename).collect(),
            token,
            downloader: &self.downloader,
        })
    }
}

impl Snapshot {
    /// The model at `revision` in the user's cache, if any of it is there. The hub is not asked.
    pub fn cached(name: &str, revision: &str) -> Result<Option<Self>, Error> {
        check_name(name)?;
        let (cache, repo) = (cache()?, repo(name, revision));
        let commit = if is_commit(revision) {
            Some(revision.to_owned())
        } else {
            branch_commit(&cache, &repo)
        };
        let snapshot = commit.map(|commit| Self { cache, repo, commit });
        Ok(snapshot.filter(|snapshot| snapshot.folder().is_dir()))
    }

    /// The folder of the snapshot's files.
    pub fn folder(&self) -> PathBuf {
        self.cache.repo(self.repo.clone()).pointer_path(&self.commit)
    }

    /// Whether the cache holds `file`, or has a record that the model lacks it.
    pub fn accounts_for(&self, file: &str) -> bool {
        self.folder().join(file).exists() || self.absence_record(file).exists()
    }

    /// The empty file by which Python's client, too, remembers that a model lacks `file`.
    fn absence_record(&self, file: &str) -> PathBuf {
        let model = self.cache.path().join(self.repo.folder_name());
        model.join(".no_exist").join(&self.commit).join(file)
    }
}

impl HubModel<'_> {
    /// The folder into which the model's files are downloaded.
    pub fn folder(&self) -> PathBuf {
        self.snapshot.folder()
    }

    /// Downloads `file` if the model has it and the cache does not.
    pub fn fetch(&self, file: &str) -> Result<(), Error> {
        let path = self.folder().join(file);
        if path.exists() {
            return Ok(());
        }
        if !self.files.contains(file) {
            // The record only saves asking the hub next time, and a shared cache may be read-only.
            let _ = create_with_folders(&self.snapshot.absence_record(file));
            return Ok(());
        }
        let url = self.remote.url(file);
        tracing::info!("downloading {url}");
        let request = Request { url: &url, sha256: None, token: self.token.as_deref() };
        let folder = path.parent().expect("the file is in the snapshot");
        let mut download = self.downloader.download(request, folder).map_err(add_advice)?;
        Ok(stream_atomically(&path, |copy| io::copy(&mut download, copy).map(drop))?)
    }

    /// Points the cache's branch at this commit. Call it once every file that is needed is here.
    pub fn finish(self) -> Result<(), Error> {
        let Snapshot { cache, repo, commit } = self.snapshot;
        if !is_commit(repo.revision()) && branch_commit(&cache, &repo).as_ref() != Some(&commit) {
            cache.repo(repo).create_ref(&commit).map_err(FileError::io(cache.path()))?;
        }
        Ok(())
    }
}

/// Refuses a name that is not safe as a folder of the cache.
fn check_name(name: &str) -> Result<(), Error> {
    let is_part = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    if name.split('/').count() > 2 || !name.split('/').all(is_part) {
        let problem = format!("`{name}` is not a model's name, such as owner/model");
        return Err(Error::Catalogue(problem));
    }
    Ok(())
}

fn repo(name: &str, revision: &str) -> Repo {
    Repo::with_revision(name.to_owned(), RepoType::Model, revision.to_owned())
}

fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.chars().all(|digit| digit.is_ascii_hexdigit())
}

/// The commit that the cache has for the branch of `repo`.
fn branch_commit(cache: &Cache, repo: &Repo) -> Option<String> {
    let path = cache.path().join(repo.folder_name()).join("refs").join(repo.revision());
    Some(read_text(&path, MAX_REF_BYTES).ok()?.trim().to_owned())
}

fn create_with_folders(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create(path)
}

/// Adds advice to a refusal. The hub answers alike for a private model and for a missing one.
fn add_advice(mut error: Error) -> Error {
    let refusals = [401, 403, 404].map(|status| ureq::Error::StatusCode(status).to_string());
    if let Error::Download { problem, .. } = &mut error
        && refusals.contains(problem)
    {
        problem.push_str("; check the name, or set HF_TOKEN for a private or gated model");
    }
    error
}

// The settings below have the meanings that they have for Python's client.

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
}

fn home() -> Option<PathBuf> {
    let caches = || {
        let usual = || Some(env::home_dir()?.join(".cache"));
        variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(usual)
    };
    variable("HF_HOME").map(PathBuf::from).or_else(|| Some(caches()?.join("huggingface")))
}

fn cache() -> Result<Cache, Error> {
    let folder = variable("HF_HUB_CACHE").map(PathBuf::from).or_else(|| Some(home()?.join("hub")));
    let problem = "there is no home folder to keep models in: set HF_HOME";
    folder.map(Cache::new).ok_or_else(|| Error::Catalogue(problem.to_owned()))
}

/// The token that `hf auth login` saved stays in the home, wherever the cache is.
fn token() -> Option<String> {
    let given = variable("HF_TOKEN").map(|token| token.trim().to_owned());
    given.or_else(|| Cache::new(home()?.join("hub")).token())
}

fn api(cache: &Cache) -> Result<Api, ApiError> {
    let mut builder = ApiBuilder::from_cache(cache.clone()).with_token(None);
    if let Some(endpoint) = variable("HF_ENDPOINT") {
        builder = builder.with_endpoint(endpoint.trim_end_matches('/').to_owned());
    }
    builder.build()
}
