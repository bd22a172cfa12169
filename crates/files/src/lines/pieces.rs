//! Cutting text at its line ends, and long lines into pieces, so that memory stays bounded.

use std::io::{self, BufRead};

/// A line longer than this is cut at its next space.
const CUT_AT_SPACE: usize = 1 << 19;
/// A line that has no space by here, as in Chinese, is cut between two characters.
const CUT_ANYWHERE: usize = CUT_AT_SPACE + (1 << 16);

/// What comes after a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The same line goes on.
    Cut,
    Line,
    File,
}

pub(super) struct Pieces {
    reader: Box<dyn BufRead + Send>,
    /// Whether a lone CR ends a line, as on old Macs. `None` until a line end has been seen.
    is_mac: Option<bool>,
    after_carriage_return: bool,
}

impl Pieces {
    pub(super) fn new(reader: Box<dyn BufRead + Send>) -> Self {
        Self { reader, is_mac: None, after_carriage_return: false }
    }

    /// Reads the next piece into the empty `bytes`, without its line end.
    pub(super) fn read(&mut self, bytes: &mut Vec<u8>) -> io::Result<End> {
        if std::mem::take(&mut self.after_carriage_return)
            && self.reader.fill_buf()?.first() == Some(&b'\n')
        {
            self.reader.consume(1);
        }
        loop {
            let available = self.reader.fill_buf()?;
            if available.is_empty() {
                return Ok(End::File);
            }
            self.is_mac = self.is_mac.or_else(|| ends_lines_with_carriage_returns(available));
            let line_end = match self.is_mac {
                Some(true) => memchr::memchr2(b'\n', b'\r', available),
                _ => memchr::memchr(b'\n', available),
            };
            let line = &available[..line_end.unwrap_or(available.len())];
            if let Some(cut) = cut(bytes.len(), line) {
                bytes.extend_from_slice(&line[..cut]);
                self.reader.consume(cut);
                return Ok(End::Cut);
            }
            bytes.extend_from_slice(line);
            let taken = line.len();
            if line_end.is_some() {
                self.after_carriage_return = available[taken] == b'\r';
                self.reader.consume(taken + 1);
                return Ok(End::Line);
            }
            self.reader.consume(taken);
        }
    }
}

/// How much of `more` completes a piece that has `length` bytes already, if it should end there.
fn cut(length: usize, more: &[u8]) -> Option<usize> {
    let is_continuation = |byte: &u8| byte & 0b1100_0000 == 0b1000_0000;
    if length > CUT_ANYWHERE {
        // A character has at most three continuation bytes. More are not UTF-8, and are refused.
        let to_finish = more.iter().take(4).take_while(|byte| is_continuation(byte)).count();
        (to_finish < more.len()).then_some(to_finish)
    } else if length > CUT_AT_SPACE {
        memchr::memchr(b' ', more).map(|space| space + 1)
    } else {
        None
    }
}

/// Whether the first line end in `start` is a lone CR, and most others are too. Otherwise a lone CR
/// is a stray within a line.
fn ends_lines_with_carriage_returns(start: &[u8]) -> Option<bool> {
    let first = memchr::memchr2(b'\n', b'\r', start)?;
    let is_lone = |at: usize| {
        start[at] == b'\r'
            && start[at..].iter().take(3).find(|&&byte| byte != b'\r') != Some(&b'\n')
    };
    let lone = memchr::memchr_iter(b'\r', start).filter(|&at| is_lone(at)).count();
    Some(is_lone(first) && lone > memchr::memchr_iter(b'\n', start).count())
}
