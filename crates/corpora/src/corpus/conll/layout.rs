//! Which column of a CoNLL file holds what.

use std::ops::Range;

use compsem_files::excerpt;

/// The columns that are read, in their usual order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Column {
    Id,
    Form,
    Lemma,
    Tag,
    FineTag,
    Features,
    Head,
    Relation,
}

/// Each [`Column`]'s name in CoNLL-U Plus.
const NAMES: [&str; 8] = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL"];

/// Where each [`Column`]'s cell lies in a line. A column that the file lacks has an empty range.
pub(super) type Cells = [Range<usize>; NAMES.len()];

pub(super) struct Layout {
    /// For each of the file's columns in turn, which [`Column`] it is, if it is read.
    columns: Vec<Option<usize>>,
    /// How many cells a word must have.
    width: usize,
}

impl Layout {
    /// The usual order. A line may stop after the head, unless relations are needed.
    pub(super) fn usual(needed: &[Column]) -> Self {
        let last = if needed.contains(&Column::Relation) { Column::Relation } else { Column::Head };
        Self { columns: (0..NAMES.len()).map(Some).collect(), width: last as usize + 1 }
    }

    /// The order that a `# global.columns` comment names, which must have the forms and `needed`.
    pub(super) fn named(names: &str, needed: &[Column]) -> Result<Self, String> {
        let column = |name: &str| NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        let columns: Vec<_> = names.split_ascii_whitespace().map(column).collect();
        for (column, name) in NAMES.iter().enumerate() {
            let is_needed = column == Column::Form as usize
                || needed.iter().any(|&needed| needed as usize == column);
            match columns.iter().filter(|&&found| found == Some(column)).count() {
                0 if is_needed => {
                    return Err(format!("{name} is needed, and is not among these columns"));
                }
                0 | 1 => {}
                _ => return Err(format!("two of these columns are named {name}")),
            }
        }
        Ok(Self { width: columns.len(), columns })
    }

    /// Where the words' numbers are, among the file's columns.
    fn id_place(&self) -> Option<usize> {
        self.columns.iter().position(|&column| column == Some(Column::Id as usize))
    }

    pub(super) fn has_ids(&self) -> bool {
        self.id_place().is_some()
    }

    /// A comment's text after its `#`. Where a line starts with a word, that word may be `#`.
    pub(super) fn comment<'a>(&self, line: &'a str) -> Option<&'a str> {
        line.strip_prefix('#').filter(|text| self.id_place() == Some(0) || text.starts_with(' '))
    }

    /// Whether `line` is numbered as a sentence's first word, or as a range that starts with it.
    pub(super) fn starts_sentence(&self, line: &str) -> bool {
        let id = self.id_place().and_then(|place| line.split('\t').nth(place));
        id.is_some_and(|id| id == "1" || id.starts_with("1-"))
    }

    pub(super) fn cells(&self, line: &str) -> Result<Cells, String> {
        let tabs = line.bytes().enumerate().filter(|&(_, byte)| byte == b'\t').map(|(at, _)| at);
        let mut cells = Cells::default();
        let mut start = 0;
        let mut count = 0;
        for (column, end) in self.columns.iter().zip(tabs.chain([line.len()])) {
            if let Some(column) = *column {
                cells[column] = start..end;
            }
            start = end + 1;
            count += 1;
        }
        if count < self.width || cells[Column::Form as usize].is_empty() {
            return Err(format!(
                "expected a word in at least {} columns between tabs, not `{}`",
                self.width,
                excerpt(line)
            ));
        }
        Ok(cells)
    }
}
