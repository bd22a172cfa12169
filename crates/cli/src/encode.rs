//! `compsem encode`, which is also `compsem sentences encode`.

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::ParsedReader;
use compsem_datasets::StoreOptions;
use compsem_training::{Sentence, SentenceModel, TooLong, model_files};

use crate::answers::Questions;
use crate::bert;
use crate::encoder::{ENCODER_HELP, Method, Named, read_texts};
use crate::input::{Rows, answer_rows, as_raw_text};
use crate::options::{Common, Lengths};
use crate::vector_output::VectorOutput;

#[derive(Args)]
#[command(mut_args = |flag| if flag.get_id() == "model" { flag.help(ENCODER_HELP) } else { flag })]
pub(crate) struct Encode {
    #[command(flatten)]
    output: VectorOutput,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    data: StoreOptions,
}

impl Encode {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let Lengths { max_tokens, too_long } = self.questions.lengths;
        let kind = self.method.kind_of(&self.questions.model)?;
        if !matches!(kind, Named::Model) {
            self.questions.trees.refuse()?;
        }
        match kind {
            Named::Model => self.with_model(common),
            Named::Bert => {
                let is_used = max_tokens.is_none() && too_long != TooLong::Skip;
                ensure!(is_used, "a BERT has its own limit, and takes only --too-long truncate");
                let Questions { model, sentences, .. } = self.questions;
                let truncate = too_long == TooLong::Truncate;
                let command =
                    bert::Encode::new(&model, sentences, truncate, self.output, self.data);
                command.run(common, bert::start(common)?)
            }
            kind @ (Named::Vectors | Named::Distilled | Named::Lexicon) => {
                self.questions.lengths.refuse_limit()?;
                if matches!(kind, Named::Lexicon) && self.questions.sentences.is_conll() {
                    return self.with_parses(common);
                }
                self.with_raw_text(common)
            }
        }
    }

    /// A lexicon follows the parses that the file has.
    fn with_parses(&self, common: &Common) -> Result<()> {
        let Questions { model, sentences, .. } = &self.questions;
        common.require_cpu()?;
        let writer = self.output.prepare([model, &sentences.file], common.json)?;
        let (lexicon, _) = self.method.open_lexicon(model)?;
        let mut reader = ParsedReader::open(&sentences.file, false)?;
        writer.write(lexicon.vectors().dimensions(), |write| {
            while let Some(sentence) = reader.read()? {
                let vector = lexicon.compose_sentence(&sentence.terms());
                write(Some(&vector.map_err(|problem| reader.error(problem))?.to_vec()))?;
            }
            Ok(())
        })
    }

    fn with_model(&self, common: &Common) -> Result<()> {
        let mut inputs = model_files(&self.questions.model);
        inputs.push(self.questions.sentences.file.clone());
        inputs.extend(self.questions.trees.inputs());
        let writer = self.output.prepare(inputs, common.json)?;
        let loaded = self.questions.load(common)?;
        writer.write(loaded.0.vector_size(), |write| {
            self.questions.answer(&loaded, Rows::Of(1), SentenceModel::encode, |answer| {
                write(answer.as_ref().map(|(_, vector)| vector.as_slice()))
            })
        })
    }

    fn with_raw_text(&self, common: &Common) -> Result<()> {
        let Questions { model, sentences, .. } = &self.questions;
        let inputs = [model, &sentences.file].into_iter().chain(&self.method.fit);
        let writer = self.output.prepare(inputs, common.json)?;
        let encoder = self.method.open(model, common, &self.data, &sentences.flags)?;
        let source = sentences.open(as_raw_text(), Rows::Of(1))?;
        let mut zero_rows = 0;
        writer.write(encoder.size, |write| {
            let mut write_row = |vector: &[f32]| {
                zero_rows += usize::from(vector.iter().all(|&value| value == 0.0));
                write(Some(vector))
            };
            if encoder.is_streamable {
                let admit = |row: Vec<Sentence>| Ok(Some(row[0].raw_text()));
                let print = |answer: Option<(&String, Vec<f32>)>| {
                    answer.map_or(Ok(()), |(_, vector)| write_row(&vector))
                };
                return answer_rows(source, admit, |texts| encoder.vectors(texts), print);
            }
            // These methods weigh each word by the statistics of all the sentences.
            encoder.vectors(&read_texts(source)?)?.iter().try_for_each(|vector| write_row(vector))
        })?;
        if zero_rows > 0 {
            tracing::warn!("rows of zeros, for lines with no known word: {zero_rows}");
        }
        Ok(())
    }
}
