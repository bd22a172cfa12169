//! A sentence or a pair on each line, which may carry a label as fastText's files do.

use compsem_files::{Error, Lines};

use super::{Labelled, LabelledOptions, Source};
use crate::Sentence;
use crate::kind::FileKind;

/// What fastText puts before a label, as in `__label__positive`.
pub(crate) const FASTTEXT_LABEL: &str = "__label__";

pub(super) struct TextLines {
    pub(super) lines: Lines,
    pub(super) options: LabelledOptions,
}

impl Source for TextLines {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let Self { lines, options } = self;
        if !lines.advance_any()? {
            return Ok(None);
        }
        let line = lines.number();
        if lines.is_blank() {
            return Ok(Some(Labelled::empty(line)));
        }
        // Only its first line was seen when the stream was taken for text.
        if lines.is_stream() && options.input.is_none() {
            FileKind::check_text_line(lines, &options.columns)?;
        }
        let (labels, text) = take_labels(lines.text());
        let label = match labels[..] {
            _ if options.text_only => "",
            [label] => label,
            [] => return Err(lines.error("this line has no label, such as `__label__positive`")),
            _ => {
                let problem =
                    format!("this line has {} labels, and an example takes one", labels.len());
                return Err(lines.error(problem));
            }
        };
        let cut = |text: &str| Sentence::cut(text, options.tokeniser);
        let sentences = match options.splits_at_tabs {
            true => text.split('\t').map(cut).collect(),
            false => vec![cut(&text)],
        };
        Ok(Some(Labelled { sentences, label: label.to_owned(), line }))
    }
}

/// A line's labels, which fastText allows anywhere, and the rest of it.
fn take_labels(line: &str) -> (Vec<&str>, String) {
    let mut labels = Vec::new();
    let mut text = String::with_capacity(line.len());
    for word in line.split_inclusive([' ', '\t']) {
        match word.strip_prefix(FASTTEXT_LABEL) {
            Some(label) => labels.push(label.trim_ascii_end()),
            None => text += word,
        }
    }
    (labels, text)
}
