//! Opening an input. Each is opened only once, so that a pipe loses nothing.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;

use crate::Error;
use crate::compression::{decompress, is_compressed};

pub(crate) const STANDARD_INPUT: &str = "standard input";
pub(crate) const BUFFER_BYTES: usize = 1 << 16;

/// The first bytes of files that users give by mistake, and what to tell them.
const FOREIGN_FORMATS: [(&[&[u8]], &str); 6] = [
    (
        &[b"PK\x03\x04"],
        "this is a zip archive: unpack the file that you want from it or, if it is a spreadsheet, save it as CSV",
    ),
    (
        &[b"\x80\x02c", b"\x80\x02}", b"\x80\x03c", b"\x80\x03}", b"\x80\x04\x95", b"\x80\x05\x95"],
        "this is a Python pickle: load it in Python and export it, as gensim's save_word2vec_format does",
    ),
    (&[b"\xfd7zXZ\0"], "this is compressed with xz: unpack it, or use gzip or zstd"),
    (&[b"\x1f\x8b\x08"], "this is compressed with gzip: name it .gz, or unpack it"),
    (&[b"\x28\xb5\x2f\xfd"], "this is compressed with zstd: name it .zst, or unpack it"),
    (&[b"PAR1\x15"], "this is a Parquet file: export it as CSV or JSON Lines"),
];

/// The bytes of a file, a pipe or standard input. A file named `.gz` or `.zst` is decompressed.
pub struct Input {
    path: PathBuf,
    is_stream: bool,
    plain_file: Option<File>,
    /// The bytes that [`Input::start`] has looked at, which are read before the rest.
    start: VecDeque<u8>,
    rest: BufReader<Box<dyn Read + Send>>,
}

impl Input {
    /// Opens `path`, where `-` is standard input. An archive, a pickle or another format that
    /// nothing here reads is refused, and the error names the format.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut input = if path == "-" {
            let is_file = Handle::stdin().and_then(|stdin| stdin.as_file().metadata());
            let is_stream = !is_file.is_ok_and(|found| found.is_file());
            Self { is_stream, ..Self::from_reader(STANDARD_INPUT.as_ref(), io::stdin()) }
        } else {
            Self::from_file(path).map_err(Error::io(path))?
        };
        let arrived = input.rest.fill_buf().map_err(Error::io(&input.path))?;
        match foreign_format(arrived) {
            Some(problem) => Err(Error::file(&input.path, problem)),
            None => Ok(input),
        }
    }

    /// Reads `bytes` as a stream, which errors refer to as `name`.
    pub fn from_reader(name: &Path, bytes: impl Read + Send + 'static) -> Self {
        Self {
            path: name.to_owned(),
            is_stream: true,
            plain_file: None,
            start: VecDeque::new(),
            rest: BufReader::with_capacity(BUFFER_BYTES, Box::new(bytes)),
        }
    }

    fn from_file(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let is_stream = !file.metadata()?.is_file();
        let is_plain = !is_stream && !is_compressed(path);
        let plain_file = is_plain.then(|| file.try_clone()).transpose()?;
        Ok(Self { is_stream, plain_file, ..Self::from_reader(path, decompress(path, file)?) })
    }

    /// The name that errors give this input.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the input is a pipe, a terminal or another device, whose bytes may be yet to come.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// The open file, for mapping into memory. `None` for a stream or a compressed file.
    pub fn plain_file(&self) -> Option<&File> {
        self.plain_file.as_ref()
    }

    /// Returns the first `count` bytes, or all if there are fewer, without consuming them. Call
    /// this before reading.
    pub fn start(&mut self, count: usize) -> Result<&[u8], Error> {
        let mut missing = (&mut self.rest).take(count.saturating_sub(self.start.len()) as u64);
        io::copy(&mut missing, &mut self.start).map_err(Error::io(&self.path))?;
        let start = self.start.make_contiguous();
        Ok(&start[..count.min(start.len())])
    }

    /// The bytes as UTF-8. A byte-order mark is dropped, and only it can say that they are UTF-16.
    pub(crate) fn decoded(mut self) -> Box<dyn BufRead + Send> {
        // The decoder waits for three bytes, and a stream's first line may be shorter.
        let has_no_mark =
            self.fill_buf().is_ok_and(|bytes| bytes.first().is_some_and(u8::is_ascii));
        if has_no_mark {
            return Box::new(self);
        }
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self);
        Box::new(BufReader::with_capacity(BUFFER_BYTES, text))
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.start.is_empty() { self.rest.read(buffer) } else { self.start.read(buffer) }
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start.is_empty() { self.rest.fill_buf() } else { self.start.fill_buf() }
    }

    fn consume(&mut self, count: usize) {
        if self.start.is_empty() { self.rest.consume(count) } else { self.start.consume(count) }
    }
}

fn foreign_format(start: &[u8]) -> Option<&'static str> {
    // `BZh` alone could begin a word, so look for the first block's mark too.
    if start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY") {
        return Some("this is compressed with bzip2: unpack it, or use gzip or zstd");
    }
    let is_format = |marks: &[&[u8]]| marks.iter().any(|mark| start.starts_with(mark));
    FOREIGN_FORMATS.iter().find(|(marks, _)| is_format(marks)).map(|&(_, problem)| problem)
}

/// The message for a line that is not UTF-8. A reader may match it to suggest its own remedy.
pub const NOT_UTF8: &str = "this line is not UTF-8: save the file as UTF-8";

/// The whole text of a file, such as JSON or TOML, of at most `max_bytes`.
pub fn read_text(path: &Path, max_bytes: usize) -> Result<String, Error> {
    let input = Input::open(path)?;
    let path = input.path.clone();
    let mut bytes = Vec::new();
    let mut limited = input.decoded().take((max_bytes as u64).saturating_add(1));
    limited.read_to_end(&mut bytes).map_err(Error::io(&path))?;
    if bytes.len() > max_bytes {
        let problem = format!("it is larger than the limit of {max_bytes} bytes");
        return Err(Error::file(&path, problem));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        Error::line(&path, 1 + memchr::memchr_iter(b'\n', valid).count(), NOT_UTF8)
    })
}
