//! gzip and zstd, chosen by a file's name.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

enum Compression {
    Gzip,
    Zstd,
}

fn compression(path: &Path) -> Option<Compression> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" => Some(Compression::Gzip),
        "zst" => Some(Compression::Zstd),
        _ => None,
    }
}

/// The file's name without `.gz` or `.zst`.
pub fn uncompressed_name(path: &Path) -> &Path {
    let name = if is_compressed(path) { path.file_stem() } else { path.file_name() };
    name.map_or(path, Path::new)
}

/// The file's extension in lower case, once `.gz` or `.zst` is taken off. It is empty if there is none.
pub fn extension(path: &Path) -> String {
    uncompressed_name(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    compression(path).is_some()
}

/// The bytes of `file`, decompressed as the name `path` asks.
pub(crate) fn decompress(path: &Path, file: File) -> io::Result<Box<dyn Read + Send>> {
    Ok(match compression(path) {
        Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(file)),
        Some(Compression::Zstd) => Box::new(zstd::Decoder::new(file)?),
        None => Box::new(file),
    })
}

/// Sends what `write` writes to `sink`, compressed as the name `path` asks.
pub(crate) fn compress(
    path: &Path,
    sink: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    match compression(path) {
        Some(Compression::Gzip) => {
            let mut encoder = flate2::write::GzEncoder::new(sink, flate2::Compression::default());
            write(&mut encoder).and_then(|()| encoder.try_finish())
        }
        Some(Compression::Zstd) => {
            let mut encoder = zstd::Encoder::new(sink, 0)?;
            write(&mut encoder).and_then(|()| encoder.do_finish())
        }
        None => write(sink),
    }
}
