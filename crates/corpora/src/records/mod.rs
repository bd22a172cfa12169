//! Named fields from JSON Lines or from a table with a header.

mod delimited;

use delimited::Delimited;
pub use delimited::split_cells;
use serde_json::{Map, Value};

use crate::{Error, Lines};

/// A field that a reader wants.
pub(crate) struct Field {
    /// The names it may have, best first. Letter case, spaces and underscores do not matter.
    pub(crate) names: &'static [&'static str],
    pub(crate) required: bool,
}

impl Field {
    /// Which of the names in a header or an object is this field.
    fn position(&self, found: &[impl AsRef<str>]) -> Result<Option<usize>, String> {
        for name in self.names {
            let mut matches = (0..found.len()).filter(|&at| same_name(found[at].as_ref(), name));
            match (matches.next(), matches.next()) {
                (Some(_), Some(_)) => return Err(format!("two fields are named `{name}`")),
                (Some(at), None) => return Ok(Some(at)),
                _ => {}
            }
        }
        if self.required {
            return Err(format!("no field is named `{}`", self.names.join("` or `")));
        }
        Ok(None)
    }
}

fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.trim()
            .bytes()
            .filter(|byte| !b" _-".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// The wanted fields of one record, trimmed. One that is absent is empty.
pub(crate) struct Record {
    pub(crate) line: usize,
    pub(crate) values: Vec<String>,
}

pub(crate) struct Records {
    pub(crate) lines: Lines,
    fields: &'static [Field],
    format: Format,
}

enum Format {
    Json { first_is_unread: bool },
    Delimited(Box<Delimited>),
}

impl Records {
    /// The contents decide the format, since SNLI calls its tables `.txt`.
    pub(crate) fn new(mut lines: Lines, fields: &'static [Field]) -> Result<Self, Error> {
        if !lines.advance()? {
            return Err(Error::file(lines.path(), "the file is empty"));
        }
        let format = if lines.text().trim_start().starts_with('{') {
            Format::Json { first_is_unread: true }
        } else {
            Format::Delimited(Box::new(Delimited::from_header(&mut lines, fields)?))
        };
        Ok(Self { lines, fields, format })
    }

    pub(crate) fn read(&mut self) -> Result<Option<Record>, Error> {
        match &mut self.format {
            Format::Delimited(table) => table.read(&mut self.lines),
            Format::Json { first_is_unread } => {
                if !std::mem::take(first_is_unread) && !self.lines.advance()? {
                    return Ok(None);
                }
                let values = json_values(self.lines.text(), self.fields)
                    .map_err(|problem| self.lines.error(problem))?;
                Ok(Some(Record { line: self.lines.number(), values }))
            }
        }
    }
}

fn json_values(line: &str, fields: &[Field]) -> Result<Vec<String>, String> {
    let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        format!("expected one JSON object on each line: {cause}")
    })?;
    let keys: Vec<&String> = object.keys().collect();
    let value = |field: &Field| match field.position(&keys)?.map(|at| (keys[at], &object[keys[at]]))
    {
        None | Some((_, Value::Null)) => Ok(String::new()),
        Some((_, Value::String(text))) => Ok(text.trim().to_owned()),
        Some((_, Value::Number(number))) => Ok(number.to_string()),
        Some((key, _)) => Err(format!("`{key}` should be text")),
    };
    fields.iter().map(value).collect()
}
