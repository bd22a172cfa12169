//! Named fields from a table, JSON Lines or a JSON array.

mod json;

pub use json::JsonItems;
use serde_json::Value;

use crate::table::{Header, Separators, Table, same_name};
use crate::{Error, Lines, MAX_TITLE_LINES, excerpt};

/// How many wanted names, and how many of a header's columns, an error quotes.
const NAMES_QUOTED: usize = 4;
const COLUMNS_QUOTED: usize = 50;

/// A field that a reader wants.
#[derive(Debug, Clone)]
pub struct Field {
    /// The names that the field may have, best first.
    names: Vec<String>,
    is_required: bool,
    is_trimmed: bool,
}

impl Field {
    /// A field that every record has, under one of `names`, best first. See [`same_name`].
    pub fn required(names: &[&str]) -> Self {
        Self { is_required: true, ..Self::optional(names) }
    }

    /// A field that may be absent.
    pub fn optional(names: &[&str]) -> Self {
        let names = names.iter().map(|&name| name.to_owned()).collect();
        Self { names, is_required: false, is_trimmed: true }
    }

    /// Keeps the white space around a JSON string. A table's cells are always trimmed.
    pub fn untrimmed(self) -> Self {
        Self { is_trimmed: false, ..self }
    }

    fn value(&self, text: &str) -> String {
        if self.is_trimmed { text.trim().to_owned() } else { text.to_owned() }
    }

    /// Finds this field among the names in a header or an object. The error is a message.
    pub fn position(&self, found: &[impl AsRef<str>]) -> Result<Option<usize>, String> {
        for name in &self.names {
            let mut matches = (0..found.len()).filter(|&at| same_name(found[at].as_ref(), name));
            match (matches.next(), matches.next()) {
                (Some(_), Some(_)) => return Err(format!("two fields are named `{name}`")),
                (Some(at), None) => return Ok(Some(at)),
                _ => {}
            }
        }
        if !self.is_required {
            return Ok(None);
        }
        let wanted = self.names[..self.names.len().min(NAMES_QUOTED)].join("` or `");
        let found: Vec<_> =
            found.iter().take(COLUMNS_QUOTED).map(|name| excerpt(name.as_ref())).collect();
        Err(format!("no field is named `{wanted}`; there are `{}`", found.join("`, `")))
    }
}

fn positions(fields: &[Field], found: &[impl AsRef<str>]) -> Result<Vec<Option<usize>>, String> {
    fields.iter().map(|field| field.position(found)).collect()
}

/// Where a table's columns get their names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnNames {
    /// The table has a header, above which a title may stand.
    Header,
    /// The table has no header, and its columns are numbered from 1.
    Numbers,
    /// The table has no header, and these are its first columns. A row may have more.
    Known(&'static [&'static str]),
}

/// The wanted fields of one record.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// The line on which the record began.
    pub line: usize,
    /// The trimmed value of each field. One that is absent is empty.
    pub values: Vec<String>,
    /// Whether the record is a table's empty row.
    pub is_blank: bool,
}

/// The records of a table, of JSON Lines or of a JSON array, one at a time.
pub struct Records {
    fields: Vec<Field>,
    names: Vec<Option<String>>,
    format: Format,
}

enum Format {
    /// `columns` has the position of each field.
    Table { table: Box<Table>, columns: Vec<Option<usize>>, naming: ColumnNames },
    /// The first item is read early, for its names.
    Json { items: Box<JsonItems>, first: Option<(usize, Value)> },
}

impl Records {
    /// Reads a table whose cells are separated by tabs, commas, semicolons or bars.
    pub fn of_table(
        mut lines: Lines,
        fields: Vec<Field>,
        naming: ColumnNames,
    ) -> Result<Self, Error> {
        let table = match naming {
            ColumnNames::Header => {
                let header = find_header(&mut lines, &fields)?;
                Table::new(lines, header)?
            }
            ColumnNames::Numbers | ColumnNames::Known(_) => {
                // A stream's first row is answered before its second is sent.
                let sample = if lines.is_stream() { 1 } else { MAX_TITLE_LINES };
                let first_row = first_row(&mut lines, sample)?;
                Table::without_header(lines, &first_row)
            }
        };
        let header = match naming {
            ColumnNames::Known(names) => names.iter().map(|&name| name.to_owned()).collect(),
            _ => table.names().to_vec(),
        };
        let columns = positions(&fields, &header)
            .map_err(|problem| Error::columns(table.lines().path(), 1, problem))?;
        let names = columns.iter().map(|column| column.map(|at| header[at].clone())).collect();
        let format = Format::Table { table: Box::new(table), columns, naming };
        Ok(Self { fields, names, format })
    }

    /// Reads JSON Lines, or one array. An item is an object, or a string that is the first field.
    pub fn of_json(lines: Lines, fields: Vec<Field>) -> Result<Self, Error> {
        let mut items = Box::new(JsonItems::new(lines)?);
        let first = items.read()?;
        let mut names = vec![None; fields.len()];
        if let Some((line, Value::Object(object))) = &first {
            let keys: Vec<&String> = object.keys().collect();
            let places = positions(&fields, &keys)
                .map_err(|problem| Error::columns(items.lines.path(), *line, problem))?;
            names = places.into_iter().map(|place| place.map(|at| keys[at].clone())).collect();
        }
        Ok(Self { fields, names, format: Format::Json { items, first } })
    }

    /// What each field is called in the header or the first object, if it is there.
    pub fn names(&self) -> &[Option<String>] {
        &self.names
    }

    /// The lines being read, for error messages.
    pub fn lines(&self) -> &Lines {
        match &self.format {
            Format::Table { table, .. } => table.lines(),
            Format::Json { items, .. } => &items.lines,
        }
    }

    /// The next record that is not blank.
    pub fn read(&mut self) -> Result<Option<Record>, Error> {
        while let Some(record) = self.read_any()? {
            if !record.is_blank {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    /// The next record, which may be blank.
    pub fn read_any(&mut self) -> Result<Option<Record>, Error> {
        match &mut self.format {
            Format::Table { table, columns, naming } => {
                let Some(mut row) = table.read_any()? else { return Ok(None) };
                let is_blank = row.cells.is_empty();
                if let ColumnNames::Known(_) = naming {
                    row.cells.truncate(table.names().len());
                }
                if !is_blank {
                    table.check_width(&row, columns.iter().flatten().copied())?;
                }
                let value = |column: &Option<usize>| row.cells.get((*column)?).cloned();
                let values =
                    columns.iter().map(|column| value(column).unwrap_or_default()).collect();
                Ok(Some(Record { line: row.line, values, is_blank }))
            }
            Format::Json { items, first } => {
                let item = if first.is_some() { first.take() } else { items.read()? };
                let Some((line, item)) = item else { return Ok(None) };
                let values = json_values(&item, &self.fields)
                    .map_err(|problem| items.lines.error_at(line, problem))?;
                Ok(Some(Record { line, values, is_blank: false }))
            }
        }
    }
}

fn first_row(lines: &mut Lines, sample: usize) -> Result<Header, Error> {
    if let Some(row) = Header::first_row(lines, Separators::Punctuation, sample) {
        return Ok(row);
    }
    // Peeking hides the error of a line that cannot be read, and advancing reports it.
    match lines.advance()? {
        true => Err(lines.error("expected a row of a table")),
        false => Err(Error::file(lines.path(), "the file is empty")),
    }
}

/// The first line that names every required field. The error blames the line that came nearest.
fn find_header(lines: &mut Lines, fields: &[Field]) -> Result<Header, Error> {
    let mut nearest: Option<(usize, Header)> = None;
    let header = Header::find(lines, Separators::Punctuation, |header| {
        let named =
            fields.iter().filter(|field| matches!(field.position(&header.names), Ok(Some(_))));
        let named = named.count();
        if named > nearest.as_ref().map_or(0, |(most, _)| *most) {
            nearest = Some((named, header.clone()));
        }
        positions(fields, &header.names).is_ok()
    });
    if let Some(header) = header {
        return Ok(header);
    }
    let (opening, row) = match nearest {
        Some((_, header)) => ("the header lacks a column", header),
        None => ("there is no header, or it has other names", first_row(lines, MAX_TITLE_LINES)?),
    };
    // Only the start of a table was searched, so a line there that is not text is the real cause.
    for _ in 0..=MAX_TITLE_LINES {
        lines.advance()?;
    }
    let problem = positions(fields, &row.names).err().unwrap_or_default();
    Err(Error::columns(lines.path(), row.line, format!("{opening}: {problem}")))
}

fn json_values(item: &Value, fields: &[Field]) -> Result<Vec<String>, String> {
    let object = match item {
        Value::Object(object) => object,
        Value::String(text) if !fields.iter().skip(1).any(|field| field.is_required) => {
            let mut values = vec![String::new(); fields.len()];
            values[0] = fields[0].value(text);
            return Ok(values);
        }
        other => {
            return Err(format!("expected a JSON object, not `{}`", excerpt(&other.to_string())));
        }
    };
    let keys: Vec<&String> = object.keys().collect();
    let value = |field: &Field| match field.position(&keys)? {
        None => Ok(String::new()),
        Some(at) => json_text(&object[keys[at]], field)
            .map_err(|found| format!("`{}` should be text, but {found}", keys[at])),
    };
    fields.iter().map(value).collect()
}

/// A value as a table's cell would hold it. A list of one is that one.
fn json_text(value: &Value, field: &Field) -> Result<String, String> {
    match value {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(field.value(text)),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        Value::Array(items) => match &items[..] {
            [] => Ok(String::new()),
            [item] => json_text(item, field),
            _ => Err(format!("it is a list of {}, and an example takes one", items.len())),
        },
        Value::Object(_) => Err("it is an object".to_owned()),
    }
}
