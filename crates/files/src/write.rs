//! Writing outputs atomically, so that a kill or a full disk loses nothing.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Error;
use crate::compression::{compress, is_compressed};
use crate::input::BUFFER_BYTES;

/// Linux follows no more links than this either.
const MAX_LINKS: usize = 40;
/// Marks a file that is being written, so that one left by a kill is never mistaken for a user's.
const PARTIAL: &str = ".compsem-partial-";

/// What an output's path leads to.
pub(crate) enum Destination {
    StandardOutput,
    /// A pipe, a device or an open descriptor, which is written to and never replaced.
    Stream,
    /// A file, which need not exist yet, at the end of any links.
    File(PathBuf),
}

impl Destination {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        if path == "-" {
            return Ok(Self::StandardOutput);
        }
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Ok(Self::Stream),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Not `canonicalize`, which fails where a link's target is yet to be written.
        let mut target = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?.canonicalize()?;
            // `/dev/stdout` may lead to a file that the shell has opened for appending.
            if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
                return Ok(Self::Stream);
            }
            target = folder.join(target.file_name().ok_or(io::ErrorKind::IsADirectory)?);
            match fs::read_link(&target) {
                Ok(next) => target = folder.join(next),
                Err(_) => return Ok(Self::File(target)),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

/// Whether the output `path` is `-`, a pipe or a device, so that no companion file can go beside it.
pub fn is_stream(path: &Path) -> bool {
    matches!(Destination::of(path), Ok(Destination::StandardOutput | Destination::Stream))
}

/// Whether the output `path` is standard output, by `-` or a name such as `/dev/stdout`. A command
/// must then print nothing else there.
pub fn is_standard_output(path: &Path) -> bool {
    path == "-" || ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path)
}

/// Replaces `path` with `contents`. See [`stream_atomically`].
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    stream_atomically(path, |file| file.write_all(contents))
}

/// Replaces `path` with what `write` writes, unless it fails. A reader sees the whole old file or
/// the whole new one.
///
/// A link is followed, and the old file's mode is kept. A pipe, a device and `-` are written to. A
/// name that ends in `.gz` or `.zst` is compressed.
pub fn stream_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |sink: &mut dyn Write| compress(path, sink, |sink| buffered(sink, write));
    let written = Destination::of(path).and_then(|destination| match destination {
        Destination::StandardOutput => fill(&mut io::stdout()),
        Destination::Stream => fill(&mut File::options().append(true).open(path)?),
        Destination::File(target) => replace(&target, |file| fill(file)),
    });
    written.map_err(Error::io(path))
}

/// Writes like [`stream_atomically`], for a format whose header of `HEADER` bytes is known only
/// once the body is written. `write_body` returns the header.
pub fn stream_with_header<const HEADER: usize>(
    path: &Path,
    write_body: impl FnOnce(&mut dyn Write) -> io::Result<[u8; HEADER]>,
) -> Result<(), Error> {
    let fill = |file: &mut File| {
        file.write_all(&[0; HEADER])?;
        let header = buffered(file, write_body)?;
        file.rewind()?;
        file.write_all(&header)
    };
    match Destination::of(path).map_err(Error::io(path))? {
        Destination::File(target) if !is_compressed(path) => {
            replace(&target, fill).map_err(Error::io(path))
        }
        // A stream or a compressor cannot seek, so the bytes go through a temporary file.
        _ => stream_atomically(path, |sink| {
            let mut spool = tempfile::tempfile()?;
            fill(&mut spool)?;
            spool.rewind()?;
            io::copy(&mut spool, sink).map(drop)
        }),
    }
}

fn buffered<T>(
    sink: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let mut buffer = BufWriter::with_capacity(BUFFER_BYTES, sink);
    let result = write(&mut buffer)?;
    buffer.flush()?;
    Ok(result)
}

fn replace(target: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut draft = Draft::open(target)?;
    write(draft.file.as_file_mut())?;
    // The lock lasts as long as any copy of the descriptor, and so until the draft has its name.
    let _lock = draft.file.as_file().try_clone()?;
    draft.file.commit()?;
    fs::rename(&draft.path, target).inspect_err(|_| _ = fs::remove_file(&draft.path))
}

/// The new contents of a file. Where the file system allows, it has no name until it is whole.
pub(crate) struct Draft {
    file: AtomicWriteFile,
    path: PathBuf,
}

impl Draft {
    pub(crate) fn open(target: &Path) -> io::Result<Self> {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        // The whole name must stay within the usual limit of 255 bytes.
        let mark = format!(".{}{PARTIAL}", &name[..name.floor_char_boundary(200)]);
        remove_abandoned_drafts(target, &mark);
        let path = target.with_file_name(format!("{mark}{}", std::process::id()));
        let file = AtomicWriteFile::open(&path)?;
        // Some cluster file systems have no locks. Their abandoned drafts then stay.
        let _ = file.as_file().try_lock();
        if let Ok(old) = fs::metadata(target) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and others then become its owner.
                let _ = fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, path })
    }
}

/// Deletes the drafts of `target` that no live process holds.
fn remove_abandoned_drafts(target: &Path, mark: &str) {
    let entries = target.parent().and_then(|folder| fs::read_dir(folder).ok());
    for entry in entries.into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // The library puts one more dot before the name of a draft that is not yet whole.
        let is_draft = name.starts_with(mark)
            || name.strip_prefix('.').is_some_and(|rest| rest.starts_with(mark));
        let open = || File::options().write(true).open(entry.path());
        if is_draft && open().is_ok_and(|file| file.try_lock().is_ok()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
