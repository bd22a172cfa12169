//! Plain text, and WikiExtractor's two forms of output.

use compsem_files::{Error, Lines};
use serde::Deserialize;

use super::Sink;
use crate::Tokeniser;

#[derive(Deserialize)]
struct Article {
    text: String,
}

pub(super) fn read(mut lines: Lines, sink: &mut Sink) -> Result<(), Error> {
    let (mut in_article, mut is_json) = (false, None);
    while lines.advance()? {
        let line = lines.text().trim_ascii();
        if *is_json.get_or_insert_with(|| line.starts_with("{\"")) {
            let article: Article = serde_json::from_str(line).map_err(|error| {
                lines.error(format!(
                    "expected a JSON object with `text`, of at most half a megabyte: {error}"
                ))
            })?;
            for paragraph in article.text.lines() {
                words(paragraph, sink)?;
                sink.end_sentence()?;
            }
            sink.end_document()?;
        } else if line == "</doc>" || (line.starts_with("<doc ") && line.ends_with('>')) {
            in_article = line != "</doc>";
            sink.end_document()?;
        } else {
            words(line, sink)?;
            match (lines.continues(), in_article) {
                (true, _) => {}
                (false, true) => sink.end_sentence()?,
                (false, false) => sink.end_document()?,
            }
        }
    }
    Ok(())
}

pub(super) fn words(text: &str, sink: &mut Sink) -> Result<(), Error> {
    if sink.options.tokeniser == Tokeniser::Spaces {
        return text.split_ascii_whitespace().try_for_each(|word| sink.token(word, None));
    }
    for token in sink.options.tokeniser.cut(text) {
        sink.token(&token, None)?;
        if token == "." || token.starts_with(['!', '?']) {
            sink.end_sentence()?;
        }
    }
    Ok(())
}
