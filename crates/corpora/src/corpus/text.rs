//! Plain text, WikiText, and WikiExtractor's `<doc>` elements.

use std::borrow::Cow;

use compsem_files::{Error, Lines};

use super::Sink;
use crate::Tokeniser;

/// How WikiText writes the marks within `role-playing`, `1,000` and `7.5`.
const WIKITEXT_JOINS: [(&str, &str); 3] = [(" @-@ ", "-"), (" @,@ ", ","), (" @.@ ", ".")];

pub(super) fn read_lines(mut lines: Lines, sink: &mut Sink) -> Result<(), Error> {
    let mut in_article = false;
    // The last piece of a long line may be blank, and it still ends that line.
    while lines.advance_any()? {
        let line = lines.text().trim_ascii();
        if line == "</doc>" || (line.starts_with("<doc ") && line.ends_with('>')) {
            in_article = line != "</doc>";
            sink.end_document()?;
            continue;
        }
        words(lines.text(), sink)?;
        if lines.continues() {
            continue;
        }
        if in_article { sink.end_sentence() } else { sink.end_document() }?;
    }
    Ok(())
}

pub(super) fn words(text: &str, sink: &mut Sink) -> Result<(), Error> {
    let tokeniser = sink.options.tokeniser;
    let text = match tokeniser {
        Tokeniser::Spaces => {
            return text.split_ascii_whitespace().try_for_each(|word| sink.token(word, None));
        }
        Tokeniser::Current => without_wikitext_markup(text),
        // A run that began with the markup can only resume on the same tokens.
        Tokeniser::FirstRelease => text.into(),
    };
    for token in tokeniser.cut(&text) {
        sink.token(&token, None)?;
        if tokeniser.ends_sentence(&token) {
            sink.end_sentence()?;
        }
    }
    Ok(())
}

fn without_wikitext_markup(line: &str) -> Cow<'_, str> {
    if is_wikitext_heading(line) {
        return "".into();
    }
    if !line.contains('@') {
        return line.into();
    }
    let join = |line: String, (written, mark): (&str, &str)| line.replace(written, mark);
    WIKITEXT_JOINS.into_iter().fold(line.to_owned(), join).into()
}

/// ` = Title = `, or ` = = Section = = `. The space before it tells it from a line of other text.
fn is_wikitext_heading(line: &str) -> bool {
    if !line.starts_with(" = ") {
        return false;
    }
    let pieces = line.split_ascii_whitespace();
    let opening = pieces.clone().take_while(|&piece| piece == "=").count();
    let closing = pieces.clone().rev().take_while(|&piece| piece == "=").count();
    opening == closing && pieces.count() > opening
}
