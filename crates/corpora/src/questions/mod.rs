//! Questions about some paragraphs, in the JSON of HotpotQA (Yang et al. 2018).

mod passage;

use std::path::Path;

use compsem_files::{Error, JsonItems, Lines};
pub use passage::Passage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A paragraph's title, and its sentences.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paragraph(pub String, pub Vec<String>);

/// A question with the paragraphs that answer it. It is written as HotpotQA's own files have it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The question's name, which may be empty.
    #[serde(rename = "_id", alias = "id", default)]
    pub id: String,
    /// The question itself.
    #[serde(rename = "question")]
    pub text: String,
    /// Words of the paragraphs, or `yes` or `no`. `None` if it is not known.
    pub answer: Option<String>,
    /// `bridge` or `comparison`, if that is known.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The title of the paragraph and the number of each sentence that the answer rests on.
    #[serde(default)]
    pub supporting_facts: Vec<(String, usize)>,
    /// The paragraphs, among which some may be there only to distract.
    pub context: Vec<Paragraph>,
}

/// Streams the questions of a JSON array or of JSON Lines, each with the line on which it began.
pub struct QuestionReader(JsonItems);

impl QuestionReader {
    /// Opens `path`, which may be compressed: see [`Lines`].
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self(JsonItems::new(Lines::open(path)?)?))
    }

    /// The name that errors give the file.
    pub fn path(&self) -> &Path {
        self.0.lines().path()
    }

    fn read(&mut self) -> Result<Option<(usize, Question)>, Error> {
        let Some((line, mut item)) = self.0.read()? else { return Ok(None) };
        for (key, second) in [("context", "sentences"), ("supporting_facts", "sent_id")] {
            item.get_mut(key).into_iter().for_each(|columns| make_rows(columns, second));
        }
        let refuse = |error| {
            Error::line(
                self.path(),
                line,
                format!("expected a question as HotpotQA has it: {error}"),
            )
        };
        Ok(Some((line, serde_json::from_value(item).map_err(refuse)?)))
    }
}

/// Hugging Face's copy has a list of titles beside a list of the `second` parts, and not pairs.
fn make_rows(columns: &mut Value, second: &str) {
    if let (Some(titles), Some(parts)) = (columns["title"].as_array(), columns[second].as_array())
        && titles.len() == parts.len()
    {
        let rows = titles.iter().zip(parts).map(|(title, part)| vec![title.clone(), part.clone()]);
        *columns = rows.collect();
    }
}

impl Iterator for QuestionReader {
    type Item = Result<(usize, Question), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(usize, Question)>, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        QuestionReader::open(file.path())?.collect()
    }

    #[test]
    fn the_official_array_and_the_columns_of_hugging_face_give_the_same_question() {
        let official = r#"[{"_id": "a", "question": "Who?", "answer": "Ann",
            "supporting_facts": [["T", 0]], "context": [["T", ["Ann did."]]]}]"#;
        let columns = r#"{"id": "a", "question": "Who?", "answer": "Ann", "supporting_facts": {"title": ["T"], "sent_id": [0]}, "context": {"title": ["T"], "sentences": [["Ann did."]]}}"#;
        assert_eq!(read(official).unwrap(), read(columns).unwrap());
        assert_eq!(read(official).unwrap()[0].1.context[0].1, ["Ann did."]);
    }

    #[test]
    fn a_question_without_paragraphs_is_refused_by_its_line() {
        let error = read("\n{\"question\": \"Who?\"}\n").unwrap_err().to_string();
        assert!(error.contains(":2: ") && error.contains("`context`"), "{error}");
    }
}
