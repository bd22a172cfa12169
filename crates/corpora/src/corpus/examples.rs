//! The sentences of a table, a treebank or another file of examples, as a corpus without their labels.

use compsem_files::{Error, Lines, find_in_first_lines};

use super::{CorpusOptions, Sink, text};
use crate::kind::FileKind;
use crate::{Columns, LabelledOptions, LabelledReader, Tokeniser};

/// Whether JSON holds whole articles under `text`, as WikiExtractor's does.
pub(super) fn are_articles(lines: &mut Lines, options: &CorpusOptions) -> bool {
    let is_article = |line: &str| {
        line.starts_with("{\"") && line.contains("\"text\":") && !line.contains("\"text_pair\":")
    };
    options.columns == Columns::default()
        && find_in_first_lines(lines, |_, line| Some(is_article(line))) == Some(true)
}

/// Each example is a document.
pub(super) fn read(lines: Lines, kind: FileKind, sink: &mut Sink) -> Result<(), Error> {
    let options = LabelledOptions {
        input: sink.options.format,
        columns: sink.options.columns.clone(),
        text_only: true,
        keeps_unlabelled: true,
        ignores_parses: true,
        // Raw text is cut below, where it is also parted into sentences.
        tokeniser: Tokeniser::Spaces,
        ..LabelledOptions::default()
    };
    for example in LabelledReader::of_kind(lines, kind, &options)? {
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
