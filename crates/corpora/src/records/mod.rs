//! Named fields from JSON Lines or from a table with a header.

mod delimited;

use compsem_files::{Error, Lines, excerpt};
use delimited::Delimited;
pub use delimited::split_cells;
use serde_json::{Map, Value};

/// An error quotes no more than these.
const NAMES_QUOTED: usize = 4;
const COLUMNS_QUOTED: usize = 50;

/// A field that a reader wants.
pub(crate) struct Field {
    /// The names it may have, best first. Letter case, spaces and underscores do not matter.
    names: Vec<String>,
    required: bool,
}

impl Field {
    pub(crate) fn required(names: &[&str]) -> Self {
        Self { required: true, ..Self::optional(names) }
    }

    pub(crate) fn optional(names: &[&str]) -> Self {
        Self { names: names.iter().map(|&name| name.to_owned()).collect(), required: false }
    }

    /// Which of the names in a header or an object is this field.
    fn position(&self, found: &[impl AsRef<str>]) -> Result<Option<usize>, String> {
        for name in &self.names {
            let mut matches = (0..found.len()).filter(|&at| same_name(found[at].as_ref(), name));
            match (matches.next(), matches.next()) {
                (Some(_), Some(_)) => return Err(format!("two fields are named `{name}`")),
                (Some(at), None) => return Ok(Some(at)),
                _ => {}
            }
        }
        if self.required {
            let wanted = self.names[..self.names.len().min(NAMES_QUOTED)].join("` or `");
            let found: Vec<_> =
                found.iter().take(COLUMNS_QUOTED).map(|name| excerpt(name.as_ref())).collect();
            return Err(format!(
                "no field is named `{wanted}`; there are `{}`",
                found.join("`, `")
            ));
        }
        Ok(None)
    }
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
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
    /// What each field is called in the header or the first object, if it is there.
    pub(crate) names: Vec<Option<String>>,
    fields: Vec<Field>,
    format: Format,
}

enum Format {
    Json,
    Delimited(Box<Delimited>),
}

impl Records {
    /// The contents decide the format, since SNLI calls its tables `.txt`.
    pub(crate) fn new(mut lines: Lines, fields: Vec<Field>) -> Result<Self, Error> {
        if !lines.advance()? {
            return Err(Error::file(lines.path(), "the file is empty"));
        }
        let (header, format) = if lines.text().trim_start().starts_with('{') {
            let object = json_object(lines.text()).map_err(|problem| lines.error(problem))?;
            lines.hold();
            (object.keys().cloned().collect(), Format::Json)
        } else {
            let table = Delimited::from_header(&mut lines, &fields)?;
            (table.header.clone(), Format::Delimited(Box::new(table)))
        };
        let name = |field: &Field| Ok(field.position(&header)?.map(|at| header[at].clone()));
        let names: Result<_, String> = fields.iter().map(name).collect();
        Ok(Self { names: names.map_err(|problem| lines.error(problem))?, lines, fields, format })
    }

    pub(crate) fn read(&mut self) -> Result<Option<Record>, Error> {
        match &mut self.format {
            Format::Delimited(table) => table.read(&mut self.lines),
            Format::Json => {
                if !self.lines.advance()? {
                    return Ok(None);
                }
                let values = json_values(self.lines.text(), &self.fields)
                    .map_err(|problem| self.lines.error(problem))?;
                Ok(Some(Record { line: self.lines.number(), values }))
            }
        }
    }
}

fn json_object(line: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        format!("expected one JSON object on each line: {cause}")
    })
}

fn json_values(line: &str, fields: &[Field]) -> Result<Vec<String>, String> {
    let object = json_object(line)?;
    let keys: Vec<&String> = object.keys().collect();
    let value = |field: &Field| match field.position(&keys)?.map(|at| (keys[at], &object[keys[at]]))
    {
        None | Some((_, Value::Null)) => Ok(String::new()),
        Some((_, Value::String(text))) => Ok(text.trim().to_owned()),
        Some((_, plain @ (Value::Number(_) | Value::Bool(_)))) => Ok(plain.to_string()),
        Some((key, _)) => Err(format!("`{key}` should be text")),
    };
    fields.iter().map(value).collect()
}
