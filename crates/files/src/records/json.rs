//! The items of JSON Lines, or of one JSON array.

use serde_json::{Deserializer, Value};

use crate::{Error, Lines, find_in_first_lines};

/// The limit on an array, which is read into memory whole. HotpotQA's training set has 540 MiB.
const MAX_ARRAY_BYTES: usize = 1 << 30;

/// The items of JSON Lines or of one JSON array, one at a time.
pub struct JsonItems {
    pub(super) lines: Lines,
    array: Option<Array>,
}

struct Array {
    text: String,
    /// Where the next item's comma, or the first one's bracket, is looked for.
    offset: usize,
    /// The line that `offset` is on.
    line: usize,
    is_closed: bool,
}

impl JsonItems {
    /// Reads an array if the text opens with `[`, and otherwise an item on each line.
    pub fn new(mut lines: Lines) -> Result<Self, Error> {
        let opens_array = |_, text: &str| Some(text.trim_start().starts_with('['));
        if find_in_first_lines(&mut lines, opens_array) != Some(true) {
            return Ok(Self { lines, array: None });
        }
        lines = lines.in_pieces();
        let mut text = String::new();
        while lines.advance_any()? {
            text.extend([lines.text(), if lines.continues() { "" } else { "\n" }]);
            if text.len() > MAX_ARRAY_BYTES {
                return Err(lines.error("a JSON array may hold 1 GiB: use JSON Lines for more"));
            }
        }
        Ok(Self { lines, array: Some(Array { text, offset: 0, line: 1, is_closed: false }) })
    }

    /// The lines being read, for error messages.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The next item, with the line on which it began.
    pub fn read(&mut self) -> Result<Option<(usize, Value)>, Error> {
        if let Some(array) = &mut self.array {
            return array.read().map_err(|problem| self.lines.error_at(array.line, problem));
        }
        if !self.lines.advance()? {
            return Ok(None);
        }
        let text = self.lines.text();
        let item = serde_json::from_str(text).map_err(|error| {
            let cause = cause(text, &error);
            self.lines.error(format!("expected one JSON object on each line: {cause}"))
        })?;
        Ok(Some((self.lines.number(), item)))
    }
}

impl Array {
    /// The next item and its line. After an error, `self.line` is the line at fault.
    fn read(&mut self) -> Result<Option<(usize, Value)>, String> {
        let is_first = self.offset == 0;
        if self.is_closed {
            return Ok(None);
        }
        let has_separator = self.take(if is_first { '[' } else { ',' });
        if (is_first || !has_separator) && self.take(']') {
            if self.offset < self.text.len() {
                return Err("text follows the end of the JSON array".to_owned());
            }
            self.is_closed = true;
            return Ok(None);
        }
        if !has_separator && self.offset < self.text.len() {
            return Err("expected `,` or `]` after an item of the JSON array".to_owned());
        }
        let line = self.line;
        let rest = &self.text[self.offset..];
        let mut items = Deserializer::from_str(rest).into_iter();
        let item = items.next().ok_or("the JSON array is not closed")?.map_err(|error| {
            self.line += error.line().saturating_sub(1);
            format!("this is not valid JSON: {}", cause(rest, &error))
        })?;
        self.pass(items.byte_offset());
        Ok(Some((line, item)))
    }

    /// Moves past `mark` and the white space around it, if that is what comes next.
    fn take(&mut self, mark: char) -> bool {
        self.pass_space();
        let is_there = self.text[self.offset..].starts_with(mark);
        self.pass(usize::from(is_there));
        self.pass_space();
        is_there
    }

    fn pass_space(&mut self) {
        let rest = &self.text[self.offset..];
        self.pass(rest.len() - rest.trim_ascii_start().len());
    }

    fn pass(&mut self, bytes: usize) {
        self.line += self.text[self.offset..self.offset + bytes].matches('\n').count();
        self.offset += bytes;
    }
}

/// Why `text` is not JSON, naming the two things that Python writes and JSON forbids.
fn cause(text: &str, error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let here = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    if let Some(word) = ["NaN", "Infinity"].into_iter().find(|word| here.starts_with(word)) {
        return format!("JSON has no `{word}`, so write null in its place");
    }
    if message.contains("hex escape") || message.contains("surrogate") {
        return "a `\\u` escape gives half of a character, as when text is cut within an emoji"
            .to_owned();
    }
    format!("{message}, at `{}`", crate::excerpt(here))
}
