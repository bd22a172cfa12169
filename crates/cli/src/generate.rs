//! `compsem generate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use compsem_corpora::{LabelledOptions, as_written};
use compsem_files::printable;
use compsem_training::{Form, Pretext, Search, Sentence, SentenceModel};
use serde_json::{Map, json};

use crate::answers::Questions;
use crate::input::{InputFlags, Rows};
use crate::options::Common;

/// How many sentences of --like are read. Their mean changes little after that.
const MOST_EXAMPLES: usize = 1000;

#[derive(Args)]
pub(crate) struct Generate {
    /// For ADNet: rewrite each sentence in the form of this file's sentences
    #[arg(long, value_name = "FILE")]
    like: Option<PathBuf>,
    /// How many unfinished sentences the search keeps; 1 takes the likeliest word each time
    #[arg(long, value_name = "N", default_value_t = Search::default().beam)]
    beam: usize,
    /// The most words to write in a sentence
    #[arg(long, value_name = "N", default_value_t = Search::default().max_words)]
    max_words: usize,
    #[command(flatten)]
    questions: Questions,
}

impl Generate {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let loaded @ (model, _) = &self.questions.load(common)?;
        let search = Search { beam: self.beam, max_words: self.max_words };
        // With no sentences, this refuses a model or a search that could write none.
        model.generate(&[], None, search)?;
        let form = self.like.as_deref().map(|path| form_in(path, model)).transpose()?;
        let keys: &[&str] = match model.config().pretext() {
            Some(Pretext::SkipThought) => &["next", "previous"],
            _ => &["text"],
        };
        let write = |model: &SentenceModel, sentences: &[Sentence]| {
            model.generate(sentences, form.as_ref(), search)
        };
        self.questions.answer(loaded, Rows::Of(1), write, |row| {
            let texts = row.map(|(_, written)| {
                Vec::from_iter(written.iter().map(|text| printable(&as_written(&text.tokens).0)))
            });
            let line = if common.json {
                let members = |texts: Vec<String>| {
                    Map::from_iter(
                        keys.iter().zip(texts).map(|(&key, text)| (key.to_owned(), text.into())),
                    )
                };
                json!(texts.map(members)).to_string()
            } else {
                texts.unwrap_or_default().join("\t")
            };
            Ok(writeln!(io::stdout(), "{line}")?)
        })
    }
}

/// The form of the sentences in a file.
fn form_in(path: &Path, model: &SentenceModel) -> Result<Form> {
    let is_adnet = model.config().pretext() == Some(Pretext::Adnet);
    ensure!(is_adnet, "--like would have no effect: only ADNet has a form vector");
    let usual = LabelledOptions { tokeniser: model.tokeniser(), ..LabelledOptions::default() };
    let source = InputFlags::default().open(path, usual, Rows::Of(1))?;
    let mut source = source.limited_to(Some(MOST_EXAMPLES));
    let mut examples = Vec::new();
    while let Some(row) = source.next_row()? {
        examples.extend(row.into_iter().filter(|sentence| !sentence.tokens.is_empty()));
    }
    model.form_of(&examples).with_context(|| path.display().to_string())
}
