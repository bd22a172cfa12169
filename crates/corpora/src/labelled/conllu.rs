//! CoNLL-U whose examples each begin with a comment such as `# label = positive`. A sentence
//! without that comment is the second of a pair.

use compsem_files::{Error, Lines, excerpt};

use super::{Labelled, Source};
use crate::{Dependencies, Sentence};

/// The columns up to the head's.
const COLUMNS: usize = 7;

pub(super) struct Conllu {
    lines: Lines,
    /// The first sentence of the next example.
    ahead: Option<Parsed>,
}

struct Parsed {
    sentence: Sentence,
    label: Option<String>,
    line: usize,
}

fn label_in(line: &str) -> Option<&str> {
    let (key, value) = line.strip_prefix('#')?.split_once('=')?;
    (key.trim().eq_ignore_ascii_case("label") && !value.trim().is_empty()).then(|| value.trim())
}

impl Conllu {
    pub(super) fn new(lines: Lines) -> Self {
        Self { lines, ahead: None }
    }

    fn sentence(&mut self) -> Result<Option<Parsed>, Error> {
        let (mut tokens, mut heads, mut label, mut first_line) =
            (Vec::new(), Vec::new(), None, None);
        let lines = &mut self.lines;
        while lines.advance()? {
            let text = lines.text();
            let is_comment = text.starts_with('#');
            if !tokens.is_empty() && (is_comment || text.starts_with("1\t")) {
                lines.hold();
                break;
            }
            first_line.get_or_insert(lines.number());
            if is_comment {
                if label_in(text).is_some_and(|found| label.replace(found.to_owned()).is_some()) {
                    return Err(lines.error("this is the sentence's second label"));
                }
            } else if let Some((form, head)) =
                word(text, tokens.len() + 1).map_err(|problem| lines.error(problem))?
            {
                tokens.push(form.to_owned());
                heads.push(head);
            }
        }
        let Some(line) = first_line.filter(|_| !tokens.is_empty() || label.is_some()) else {
            return Ok(None);
        };
        let dependencies = Dependencies::new(heads).map_err(|error| {
            lines.error_at(line, format!("this sentence is not a tree: {error}"))
        })?;
        let sentence =
            Sentence { dependencies: Some(dependencies), ..Sentence::from_tokens(tokens) };
        Ok(Some(Parsed { sentence, label, line }))
    }
}

/// A word's form and head. A multiword range and an empty node are no words.
fn word(line: &str, expected: usize) -> Result<Option<(&str, Option<usize>)>, String> {
    let columns: Vec<&str> = line.split('\t').take(COLUMNS).collect();
    let [id, form, _, _, _, _, head] = columns[..] else {
        return Err(format!("expected a word's columns between tabs, not `{}`", excerpt(line)));
    };
    if id.split(['-', '.']).filter(|part| part.parse::<usize>().is_ok()).count() == 2 {
        return Ok(None);
    }
    if id.parse() != Ok(expected) {
        return Err(format!("expected word number {expected}, not `{}`", excerpt(id)));
    }
    let head: usize =
        head.parse().map_err(|_| format!("the head is `{}`, not a number", excerpt(head)))?;
    Ok(Some((form, head.checked_sub(1))))
}

impl Source for Conllu {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let first = self.ahead.take().map_or_else(|| self.sentence(), |ahead| Ok(Some(ahead)))?;
        let Some(Parsed { sentence, label, line }) = first else { return Ok(None) };
        let label = label.ok_or_else(|| {
            self.lines.error_at(line, "this sentence begins an example, and has no `# label = …`")
        })?;
        let mut sentences = vec![sentence];
        self.ahead = self.sentence()?;
        sentences.extend(self.ahead.take_if(|next| next.label.is_none()).map(|next| next.sentence));
        Ok(Some(Labelled { sentences, label, line }))
    }
}
