//! `compsem vectors similarity`, `neighbours` and `analogy`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use compsem_embeddings::{Error, Method, Neighbour, Space, WordVectors};
use compsem_files::{excerpt, printable};
use serde_json::json;

use super::files::{Input, read_words};
use crate::options::{Choice, Common, one_of};
use crate::output::Summary;

pub(super) const METHODS: &[Choice<Method>] = &[
    ("3cosadd", Method::CosAdd, "the word nearest to a′ − a + b"),
    ("3cosmul", Method::CosMul, "3cosadd with the cosines multiplied"),
    ("3cosavg", Method::CosAvg, "b plus the mean offset of the examples"),
    ("lrcos", Method::LrCos, "near b, and classified as an answer"),
    ("lrcosf", Method::LrCosF, "lrcos, with b's dimensions filtered"),
];

#[derive(Args)]
pub(crate) struct Similarity {
    #[command(flatten)]
    input: Input,
    /// A word
    first: String,
    /// The word to compare it with
    second: String,
}

impl Similarity {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let vectors = self.input.load()?;
        let cosine = Space::of_first(&vectors, 0).similarity(&self.first, &self.second)?;
        let text = if common.json {
            json!({ "cosine": cosine }).to_string()
        } else {
            format!("{cosine:.4}")
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

#[derive(Args)]
struct Answers {
    /// Answer only with the file's first N words, which are the commonest in nearly every file
    #[arg(long, value_name = "N")]
    commonest: Option<usize>,
}

impl Answers {
    fn space<'a>(&self, vectors: &'a WordVectors) -> Space<'a> {
        Space::of_first(vectors, self.commonest.unwrap_or(usize::MAX))
    }
}

#[derive(Args)]
pub(crate) struct Neighbours {
    #[command(flatten)]
    input: Input,
    /// The words to look up
    #[arg(value_name = "WORD", required_unless_present_any = ["words", "positive", "negative"])]
    listed: Vec<String>,
    /// A file of more words, one on each line
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// List the neighbours of one vector, to which these words are added
    #[arg(long, value_name = "WORD", num_args = 1.., conflicts_with_all = ["listed", "words"])]
    positive: Vec<String>,
    /// Subtract these words from that vector
    #[arg(long, value_name = "WORD", num_args = 1.., conflicts_with_all = ["listed", "words"])]
    negative: Vec<String>,
    /// How many neighbours to list for each word
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    top: usize,
    #[command(flatten)]
    answers: Answers,
}

impl Neighbours {
    pub(super) fn run(mut self, common: &Common) -> anyhow::Result<()> {
        if let Some(path) = &self.words {
            self.listed.extend(read_words(path)?.words().map(str::to_owned));
        }
        let vectors = self.input.load()?;
        let space = self.answers.space(&vectors);
        if !(self.positive.is_empty() && self.negative.is_empty()) {
            let found = space.most_similar(&self.positive, &self.negative, self.top)?;
            let subtracted =
                String::from_iter(self.negative.iter().map(|word| format!(" - {word}")));
            let query = self.positive.join(" + ") + &subtracted;
            return print(common, "neighbour", [(query.trim_start(), Some(found))]);
        }
        let (known, unknown): (Vec<&String>, Vec<&String>) =
            self.listed.iter().partition(|word| space.knows(word));
        if let ([], [first, ..]) = (&known[..], &unknown[..]) {
            return Err(Error::UnknownWord(first.to_string()).into());
        }
        for word in unknown {
            tracing::warn!("there is no vector for `{}`", excerpt(word));
        }
        let mut found = space.neighbours(&known, self.top)?.into_iter();
        let answers = self
            .listed
            .iter()
            .map(|word| (word.as_str(), if space.knows(word) { found.next() } else { None }));
        print(common, "neighbour", answers)
    }
}

#[derive(Args)]
pub(crate) struct Analogy {
    #[command(flatten)]
    input: Input,
    /// Example pairs and then the word to answer for: man woman king
    #[arg(value_name = "WORD", required = true)]
    words: Vec<String>,
    /// How to answer [default: 3cosadd for one example pair, 3cosavg for more]
    #[arg(long, value_parser = one_of(METHODS))]
    method: Option<Method>,
    /// How many answers to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    answers: Answers,
}

impl Analogy {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let (examples @ [_, ..], &[word]) = words.as_chunks::<2>() else {
            anyhow::bail!("give example pairs and then one more word, as in: man woman king");
        };
        let usual = if examples.len() == 1 { Method::CosAdd } else { Method::CosAvg };
        let method = self.method.unwrap_or(usual);
        let vectors = self.input.load()?;
        let found =
            self.answers.space(&vectors).analogy(method, examples, word, self.top, common.seed)?;
        print(common, "answer", [(word, Some(found))])
    }
}

/// A word whose answers are `None` has no vector, and keeps its place with an empty row.
fn print<'a>(
    common: &Common,
    role: &str,
    answers: impl IntoIterator<Item = (&'a str, Option<Vec<Neighbour>>)>,
) -> anyhow::Result<()> {
    let mut cells = Vec::new();
    let mut objects = Vec::new();
    for (word, found) in answers {
        let Some(found) = found else {
            cells.push(vec![printable(word), "(no vector)".to_owned(), "-".to_owned()]);
            objects.push(json!({ "word": word, role: null, "score": null }));
            continue;
        };
        for other in found {
            let score = format!("{:.4}", other.score);
            cells.push(vec![printable(word), printable(&other.word), score]);
            objects.push(json!({ "word": word, role: other.word, "score": other.score }));
        }
    }
    let mut summary = Summary::default();
    summary.add_table("results", &["word", role, "score"], cells, objects.into());
    Ok(summary.print(common.json)?)
}
