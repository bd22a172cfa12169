//! Where sets are kept, and the order in which they are looked for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use compsem_files::{Error as FileError, Lock};

use crate::catalogue::{self, FileEntry, Set};
use crate::unpack::{recorded_checksums, replace_folder, unpack};
use crate::{Downloader, Error, Request, file_sha256, parse};

const DEFAULT_CACHE: &str = "datasets/cache";
const DEFAULT_MIRROR: &str = "../shared/datasets";

/// The settings of a [`Store`]. With the feature `clap` they are also command-line flags.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Data", about = None))]
pub struct StoreOptions {
    /// The folder in which downloads are kept.
    #[cfg_attr(feature = "clap", arg(long, env = "COMPSEM_CACHE", value_name = "FOLDER"))]
    #[cfg_attr(feature = "clap", arg(global = true, help = format!("Where downloads are kept [default: {DEFAULT_CACHE}]")))]
    pub cache: Option<PathBuf>,
    /// A folder of data to use before downloading.
    #[cfg_attr(feature = "clap", arg(long, env = "COMPSEM_MIRROR", value_name = "FOLDER"))]
    #[cfg_attr(
        feature = "clap",
        arg(
            global = true,
            help = "A folder of data sets that you already have, to use before downloading"
        )
    )]
    pub mirror: Option<PathBuf>,
    /// A catalogue to use in place of the built-in datasets.toml
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE", global = true))]
    pub catalogue: Option<PathBuf>,
    /// Never download data
    #[cfg_attr(feature = "clap", arg(long, global = true))]
    pub offline: bool,
}

/// The catalogue, with the cache and the mirror.
///
/// A store does not try again a set that it failed to download, or a host that it could not reach.
#[derive(Debug)]
pub struct Store {
    sets: BTreeMap<String, Set>,
    pub(crate) cache: PathBuf,
    pub(crate) mirror: PathBuf,
    pub(crate) offline: bool,
    pub(crate) downloader: Downloader,
    /// For each set whose download failed, what went wrong.
    failures: Mutex<BTreeMap<String, String>>,
}

#[derive(Debug)]
struct LocalFile {
    path: PathBuf,
    sha256: Option<String>,
    caveat: Option<String>,
}

/// A set whose files are all on this machine.
#[derive(Debug)]
pub struct Located {
    files: BTreeMap<String, LocalFile>,
    cached: bool,
}

impl Located {
    /// The file with a role such as `train`.
    pub fn path(&self, role: &str) -> Result<&Path, Error> {
        let missing = || Error::Catalogue(format!("the catalogue gives no `{role}` file"));
        Ok(&self.files.get(role).ok_or_else(missing)?.path)
    }

    /// Whether this copy is in the cache, as opposed to the mirror.
    pub fn is_cached(&self) -> bool {
        self.cached
    }

    /// How this copy falls short of the official set, if it does.
    pub fn caveat(&self) -> Option<String> {
        let caveats: Vec<&str> =
            self.files.values().filter_map(|file| file.caveat.as_deref()).collect();
        (!caveats.is_empty()).then(|| caveats.join("; "))
    }

    /// Checks each file that has a known checksum. Returns how many had one, and how many there are.
    pub fn verify(&self) -> Result<[usize; 2], Error> {
        let mut checked = 0;
        for LocalFile { path, sha256, .. } in self.files.values() {
            if let Some(expected) = sha256 {
                if !file_sha256(path)?.eq_ignore_ascii_case(expected) {
                    return Err(Error::Damaged(path.clone()));
                }
                checked += 1;
            }
        }
        Ok([checked, self.files.len()])
    }
}

impl Store {
    /// Reads the catalogue. The default folders are relative to `root`, normally the checkout.
    pub fn open(options: &StoreOptions, root: &Path) -> Result<Self, Error> {
        Ok(Self {
            sets: catalogue::load(options.catalogue.as_deref())?,
            cache: options.cache.clone().unwrap_or_else(|| root.join(DEFAULT_CACHE)),
            mirror: options.mirror.clone().unwrap_or_else(|| root.join(DEFAULT_MIRROR)),
            offline: options.offline,
            downloader: Downloader::default(),
            failures: Mutex::default(),
        })
    }

    /// The cache and the mirror.
    pub fn folders(&self) -> [&Path; 2] {
        [&self.cache, &self.mirror]
    }

    /// A folder of the cache for results that can be computed again. It may not exist yet.
    pub fn work_folder(&self, name: &str) -> PathBuf {
        self.cache.join("computed").join(name)
    }

    /// Every set with its name.
    pub fn sets(&self) -> impl Iterator<Item = (&str, &Set)> {
        self.sets.iter().map(|(name, set)| (name.as_str(), set))
    }

    /// Looks for the set `name` in the cache and then in the mirror. Nothing is downloaded.
    pub fn locate(&self, name: &str) -> Result<Option<Located>, Error> {
        let set = self.set(name)?;
        let folder = self.cache.join(name);
        let checksums = recorded_checksums(&folder)?;
        let in_cache = |role: &str, entry: &FileEntry| {
            present(folder.join(entry.file_name()), Some(checksums.get(role)?.clone()), None)
        };
        // The official file, put there by hand, comes before the mirror's stand-in.
        let in_mirror = |_: &str, entry: &FileEntry| {
            present(self.mirror.join(name).join(entry.file_name()), None, None).or_else(|| {
                let stand_in = self.mirror.join(entry.mirror.as_ref()?);
                present(stand_in, entry.mirror_sha256.clone(), entry.mirror_caveat.clone())
            })
        };
        Ok(gather(set, true, in_cache).or_else(|| gather(set, false, in_mirror)))
    }

    /// Finds the set as [`locate`](Self::locate) does, and downloads it if that finds none.
    pub fn obtain(&self, name: &str) -> Result<Located, Error> {
        self.locate(name)?.map_or_else(|| self.fetch(name), Ok)
    }

    /// Where [`parse`](Self::parse) keeps its result, whether or not it is there yet.
    pub fn parsed_path(&self, name: &str, tokens: usize) -> PathBuf {
        self.cache.join(format!("{name}-{tokens}.conllu"))
    }

    /// The first `tokens` tokens of a set of text as CoNLL-U, parsed by spaCy on at most `threads`
    /// cores unless that has been done.
    pub fn parse(&self, name: &str, tokens: usize, threads: usize) -> Result<PathBuf, Error> {
        let path = self.parsed_path(name, tokens);
        if !path.exists() {
            if !self.offline && self.locate(name)?.is_none() {
                // Without a parser the download would be wasted.
                parse::require_spacy()?;
            }
            let text = self.obtain(name)?;
            fs::create_dir_all(&self.cache).map_err(FileError::io(&self.cache))?;
            parse::parse(text.path("data")?, &path, tokens, threads)?;
        }
        Ok(path)
    }

    /// Where a copy of the set that was fetched by hand goes, and the names of its files there.
    pub fn place_for_copy(&self, name: &str) -> Result<String, Error> {
        let files = self.set(name)?.files.values();
        let names: Vec<_> = files.map(|file| file.file_name().display().to_string()).collect();
        Ok(format!("{} as {}", self.mirror.join(name).display(), names.join(", ")))
    }

    /// Downloads the set, unless a complete and undamaged copy is here.
    pub fn fetch(&self, name: &str) -> Result<Located, Error> {
        let set = self.set(name)?;
        let sound_copy = || -> Result<_, Error> {
            Ok(self.locate(name)?.filter(|copy| copy.caveat().is_none() && copy.verify().is_ok()))
        };
        if let Some(copy) = sound_copy()? {
            return Ok(copy);
        }
        let url = set
            .url
            .as_deref()
            .ok_or_else(|| Error::download(name, "it has no download, so you must supply it"))?;
        if self.offline {
            return Err(Error::download(url, "downloads are off"));
        }
        if let Some(problem) = self.failures().get(name) {
            return Err(Error::download(url, problem));
        }
        let installed = self.install(name, set, url);
        if let Err(Error::Download { problem, .. }) = &installed {
            self.failures().insert(name.to_owned(), problem.clone());
        }
        installed?;
        sound_copy()?.ok_or_else(|| Error::Damaged(self.cache.join(name)))
    }

    /// Downloads the set and unpacks it into the cache.
    fn install(&self, name: &str, set: &Set, url: &str) -> Result<(), Error> {
        tracing::info!("downloading {url}");
        let request = Request { url, sha256: set.sha256.as_deref(), token: None };
        let archive = self.downloader.download(request, &self.cache)?;
        let _lock = Lock::wait(&self.cache.join(".lock"))?;
        replace_folder(&self.cache.join(name), |staging| unpack(set, url, archive, staging))
    }

    fn failures(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.failures.lock().expect("nothing panics while it holds the lock")
    }

    fn set(&self, name: &str) -> Result<&Set, Error> {
        self.sets.get(name).ok_or_else(|| {
            let names: Vec<&str> = self.sets().map(|(name, _)| name).collect();
            let names = names.join(", ");
            Error::Catalogue(format!("there is no data set `{name}`; the sets are {names}"))
        })
    }
}

fn present(path: PathBuf, sha256: Option<String>, caveat: Option<String>) -> Option<LocalFile> {
    path.exists().then_some(LocalFile { path, sha256, caveat })
}

fn gather(
    set: &Set,
    cached: bool,
    find: impl Fn(&str, &FileEntry) -> Option<LocalFile>,
) -> Option<Located> {
    let files = set.files.iter().map(|(role, entry)| Some((role.clone(), find(role, entry)?)));
    Some(Located { files: files.collect::<Option<_>>()?, cached })
}
