//! CoNLL-U whose examples each begin with a comment such as `# label = positive`. A sentence
//! without that comment is the second of a pair or, where no labels are needed, a row of its own.

use compsem_files::{Error, Lines};

use super::{Labelled, LabelledOptions, Source};
use crate::corpus::conll::{Column, Sentences, comment_value};
use crate::{Dependencies, Sentence};

pub(super) struct Conllu {
    sentences: Sentences,
    needs_labels: bool,
    /// The first sentence of the next example.
    ahead: Option<Parsed>,
}

/// A sentence's error waits with its label, which says whether the example before it is whole.
struct Parsed {
    sentence: Result<Sentence, Error>,
    label: Option<String>,
    line: usize,
}

fn label_in(comment: &str) -> Option<&str> {
    comment_value(comment, "label").filter(|label| !label.is_empty())
}

impl Conllu {
    pub(super) fn new(lines: Lines, options: &LabelledOptions) -> Self {
        let sentences = Sentences::new(lines, false, &[]);
        Self { sentences, needs_labels: !options.text_only, ahead: None }
    }

    fn next_parsed(&mut self) -> Option<Parsed> {
        let mut label = None;
        let has_words = self.sentences.advance_with_comments(|comment| match label_in(comment) {
            Some(_) if label.is_some() => Err("this is the sentence's second label"),
            Some(found) => {
                label = Some(found.to_owned());
                Ok(())
            }
            None => Ok(()),
        });
        let sentence = match has_words {
            Ok(true) => self.sentence(),
            Ok(false) if label.is_none() => return None,
            Ok(false) => Err(self.error("this label has no sentence")),
            Err(error) => Err(error),
        };
        Some(Parsed { sentence, label, line: self.sentences.first_line })
    }

    /// The current sentence. It has dependencies only if every word has a head.
    fn sentence(&mut self) -> Result<Sentence, Error> {
        let words = &self.sentences.words;
        let forms = (0..words.len()).map(|word| words.cell(word, Column::Form).to_owned());
        let mut sentence = Sentence::from_tokens(forms.collect());
        if (0..words.len()).all(|word| words.is_given(word, Column::Head)) {
            let dependencies = Dependencies::new(self.sentences.read_heads()?.to_vec())
                .map_err(|error| self.error(format!("this sentence is not a tree: {error}")))?;
            sentence.dependencies = Some(dependencies);
        }
        Ok(sentence)
    }

    /// An error at the current sentence's first line.
    fn error(&self, problem: impl ToString) -> Error {
        self.sentences.lines.error_at(self.sentences.first_line, problem)
    }
}

impl Source for Conllu {
    fn read(&mut self) -> Result<Option<Labelled>, Error> {
        let first = self.ahead.take().or_else(|| self.next_parsed());
        let Some(Parsed { sentence, label, line }) = first else { return Ok(None) };
        let mut sentences = vec![sentence?];
        if label.is_some() {
            self.ahead = self.next_parsed();
            if let Some(second) = self.ahead.take_if(|next| next.label.is_none()) {
                sentences.push(second.sentence?);
            }
        } else if self.needs_labels {
            return Err(self.error("this sentence begins an example, and has no `# label = …`"));
        }
        Ok(Some(Labelled { sentences, label: label.unwrap_or_default(), line }))
    }
}
