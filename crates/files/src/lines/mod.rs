//! Text files line by line, whatever their compression and line ends.

mod pieces;

use std::collections::VecDeque;
use std::mem;
use std::path::{Path, PathBuf};

use pieces::{End, Pieces};

use crate::input::{NOT_UTF8, STANDARD_INPUT};
use crate::{Error, Input};

/// The longest line, or row of a table, unless a reader says otherwise.
pub const MAX_LINE_BYTES: usize = 1 << 20;

/// A line, or a part of a long one.
#[derive(Default)]
struct Piece {
    text: String,
    line: usize,
    continues: bool,
}

/// The lines of a text file, with their numbers for error messages.
///
/// Files named `.gz` or `.zst` are decompressed. Text is UTF-8, or UTF-16 with a byte-order mark.
/// Lines end in LF, CRLF or CR, and hold at most 1 MiB. Where lines end in LF, a lone CR is a space.
pub struct Lines {
    path: PathBuf,
    is_stream: bool,
    pieces: Pieces,
    /// The number of the line that the next piece from the file belongs to.
    next_line: usize,
    /// What [`Lines::peek`] has read. An error waits here until the lines before it are used.
    ahead: VecDeque<Result<Piece, Error>>,
    current: Piece,
    is_held: bool,
    /// The longest line, or `None` if long lines come in pieces.
    limit: Option<usize>,
    is_lossy: bool,
}

impl Lines {
    /// Opens `path`, before its first line. `-` is standard input.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Input::open(path).map(Self::new)
    }

    /// Reads `input` as text, before its first line.
    pub fn new(input: Input) -> Self {
        Self {
            path: input.path().to_owned(),
            is_stream: input.is_stream(),
            pieces: Pieces::new(input.decoded()),
            next_line: 1,
            ahead: VecDeque::new(),
            current: Piece::default(),
            is_held: false,
            limit: Some(MAX_LINE_BYTES),
            is_lossy: false,
        }
    }

    /// Gives a long line in pieces instead of refusing it: text8 is a whole corpus on one line. A
    /// piece ends with a space or, where the text has none, between two characters.
    pub fn in_pieces(self) -> Self {
        Self { limit: None, ..self }
    }

    /// Gives whole lines of up to `max_bytes`.
    pub fn with_limit(self, max_bytes: usize) -> Self {
        Self { limit: Some(max_bytes), ..self }
    }

    /// Reads `�` for bytes that are not UTF-8, instead of refusing their line.
    pub fn lossy(self, is_lossy: bool) -> Self {
        Self { is_lossy, ..self }
    }

    /// Moves to the next line that is not blank. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> Result<bool, Error> {
        while self.advance_any()? {
            if !self.is_blank() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line, blank or not. Returns `false` at the end of the file.
    pub fn advance_any(&mut self) -> Result<bool, Error> {
        if mem::take(&mut self.is_held) {
            return Ok(true);
        }
        let buffer = mem::take(&mut self.current.text);
        let Some(piece) = self.next_piece(buffer)? else { return Ok(false) };
        self.current = piece;
        let Some(limit) = self.limit else { return Ok(true) };
        while self.current.continues && self.current.text.len() <= limit {
            let more = self.next_piece(String::new())?.unwrap_or_default();
            self.current.text += &more.text;
            self.current.continues = more.continues;
        }
        if self.current.text.len() > limit {
            let mebibytes = limit as f64 / f64::from(1 << 20);
            let problem = format!("this line is longer than the limit of {mebibytes} MiB");
            return Err(self.error(problem));
        }
        Ok(true)
    }

    /// Makes the next call of [`advance_any`](Self::advance_any) stay on the current line.
    pub fn hold(&mut self) {
        self.is_held = true;
    }

    /// The number and text of a line that is yet to come, where 0 is the next, and blank lines
    /// count. `None` at the end of the file, at a line that cannot be read, and after a very long
    /// line, of which it gives only the start. On a stream it waits for that line.
    pub fn peek(&mut self, distance: usize) -> Option<(usize, &str)> {
        let Some(place) = distance.checked_sub(usize::from(self.is_held)) else {
            return Some((self.current.line, &self.current.text));
        };
        while self.ahead.len() <= place {
            if let Some(Err(_) | Ok(Piece { continues: true, .. })) = self.ahead.back() {
                return None;
            }
            let piece = self.read_piece(String::new()).transpose()?;
            self.ahead.push_back(piece);
        }
        self.ahead[place].as_ref().ok().map(|piece| (piece.line, piece.text.as_str()))
    }

    /// The current line, without its ending.
    pub fn text(&self) -> &str {
        &self.current.text
    }

    /// Whether the current line has nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.text().trim_ascii().is_empty()
    }

    /// Whether the current text is a piece of a line that goes on.
    pub fn continues(&self) -> bool {
        self.current.continues
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> usize {
        self.current.line
    }

    /// The file being read.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the lines come from a pipe, a terminal or another device, and may be yet to come.
    pub fn is_stream(&self) -> bool {
        self.is_stream
    }

    /// Whether the input has a name that hints at its kind. Standard input and most pipes have none.
    pub fn is_named(&self) -> bool {
        self.path != Path::new(STANDARD_INPUT)
            && (!self.is_stream || self.path.extension().is_some())
    }

    /// An error at the current line.
    pub fn error(&self, problem: impl ToString) -> Error {
        self.error_at(self.number(), problem)
    }

    /// An error at the line numbered `line`.
    pub fn error_at(&self, line: usize, problem: impl ToString) -> Error {
        Error::line(&self.path, line, problem)
    }

    fn next_piece(&mut self, buffer: String) -> Result<Option<Piece>, Error> {
        match self.ahead.pop_front() {
            Some(piece) => piece.map(Some),
            None => self.read_piece(buffer),
        }
    }

    /// Reads from the file into the memory of `buffer`.
    fn read_piece(&mut self, buffer: String) -> Result<Option<Piece>, Error> {
        let mut bytes = buffer.into_bytes();
        bytes.clear();
        let line = self.next_line;
        let end = self.pieces.read(&mut bytes).map_err(|error| self.error_at(line, error))?;
        if end == End::File && bytes.is_empty() {
            return Ok(None);
        }
        let continues = end == End::Cut;
        self.next_line += usize::from(!continues);
        while !continues && bytes.pop_if(|byte| *byte == b'\r').is_some() {}
        if memchr::memchr(b'\r', &bytes).is_some() {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b' ');
        }
        let text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) if self.is_lossy => String::from_utf8_lossy(error.as_bytes()).into_owned(),
            Err(_) => return Err(self.error_at(line, NOT_UTF8)),
        };
        Ok(Some(Piece { text, line, continues }))
    }
}
