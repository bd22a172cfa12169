//! The sentences of a table, a treebank or another file of examples, as a corpus without their labels.

use compsem_files::{Error, Field, Lines, Records};

use super::{Sink, text};
use crate::LabelledReader;
use crate::kind::FileKind;
use crate::labelled::{SENTENCES, fields};

/// Wikipedia allows an article 2 MiB, and JSON's escapes take up to three times as much.
const MAX_ARTICLE_BYTES: usize = 64 << 20;

/// Reads each example as a document.
pub(super) fn read(lines: Lines, kind: FileKind, sink: &mut Sink) -> Result<(), Error> {
    for example in LabelledReader::of_kind(lines, kind, &sink.options.for_examples())? {
        for sentence in example?.sentences {
            match sentence.text() {
                Some(raw) => text::words(raw, sink)?,
                None => sentence.tokens.iter().try_for_each(|token| sink.token(token, None))?,
            }
            sink.end_sentence()?;
        }
        sink.end_document()?;
    }
    Ok(())
}

/// Reads each JSON item as a document. Its text may be a whole article, as WikiExtractor's are.
pub(super) fn read_json(lines: Lines, sink: &mut Sink) -> Result<(), Error> {
    // A WikiText heading is told by the space before it.
    let fields = fields(&sink.options.for_examples()).into_iter().map(Field::untrimmed);
    let mut records = Records::of_json(lines.with_limit(MAX_ARTICLE_BYTES), fields.collect())?;
    while let Some(record) = records.read()? {
        for paragraph in SENTENCES.iter().flat_map(|&field| record.values[field].lines()) {
            text::words(paragraph, sink)?;
            sink.end_sentence()?;
        }
        sink.end_document()?;
    }
    Ok(())
}
