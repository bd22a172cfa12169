//! `compsem distil`.

mod text;

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use compsem_corpora::{Choice as Question, Vocab};
use compsem_datasets::{Store, StoreOptions};
use compsem_distilled::{Compose, DistilConfig, Distilled, Fit, Stage, Teacher};
use compsem_eval_metrics::Accuracy;
use compsem_experiments::distillation::teacher_cache;
use compsem_experiments::{bert_encoder, open_bert};
use compsem_files::{Error as FileError, OutputGate, is_stream};
use compsem_sentence_encoders::bert::Purpose;
use serde_json::json;
use text::TextFlags;

use crate::bert;
use crate::options::{Choice, Common, name_of, one_of, with_default};
use crate::output::Summary;
use crate::progress::TrainingBar;
use crate::vectors::set;

const COMPOSITIONS: &[Choice<Compose>] = &[
    ("sum", Compose::Sum, "a weighted sum of word pieces: the fastest, and blind to order"),
    ("window", Compose::Window, "the sum, after each piece is changed by its two neighbours"),
    ("tree", Compose::Tree, "the window's pieces, composed along a tree that the model chooses"),
];

#[derive(Args)]
pub(crate) struct Distil {
    /// A BERT's folder, or its name on the Hugging Face hub, such as sentence-transformers/all-MiniLM-L6-v2
    teacher: PathBuf,
    /// The file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Write a folder in model2vec's layout in place of the file. For --compose sum
    #[arg(long)]
    model2vec: bool,
    #[command(flatten)]
    student: StudentFlags,
    #[command(flatten)]
    text: TextFlags,
    #[command(flatten)]
    data: StoreOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Student")]
struct StudentFlags {
    /// How to compose a sentence's word pieces
    #[arg(long, value_parser = one_of(COMPOSITIONS), default_value = name_of(COMPOSITIONS, DistilConfig::default().compose))]
    compose: Compose,
    /// The length of a vector, in multiples of 16
    #[arg(long, value_name = "N", default_value_t = DistilConfig::default().dimensions)]
    dim: usize,
    #[arg(long, value_name = "N", help = with_default(
        "The width of the network, in multiples of 32. Not for sum", DistilConfig::default().width))]
    width: Option<usize>,
    /// Passes over the text
    #[arg(long, value_name = "N", default_value_t = DistilConfig::default().epochs)]
    epochs: usize,
}

impl Distil {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let started = Instant::now();
        let config = self.config(common.seed)?;
        let bert = open_bert(&self.teacher, Purpose::Vectors, &self.data, bert::start(common)?)?;
        self.admit_output(OutputGate::new(bert.files().iter().chain(&self.text.text)))?;
        let store = Store::open(&self.data, ".".as_ref())?;
        let (text, dev_lessons) =
            self.text.read(&store, config.compose != Compose::Sum, common.seed)?;

        let cache = teacher_cache(&store, bert.files())?;
        let sentences = text.sentences().len();
        tracing::info!(
            "{sentences} sentences; the teacher's vectors are kept in {}",
            cache.display()
        );
        let tokeniser = bert.tokeniser_description()?;
        let teacher = Teacher { encoder: &bert_encoder(bert), tokeniser, cache: Some(cache) };
        let mut bar = TrainingBar::new("texts");
        let mut teacher_seconds = 0.0;
        let (model, fit) = config.train(&teacher, &text, |stage, progress| {
            if stage == Stage::Teacher {
                teacher_seconds = started.elapsed().as_secs_f64();
            }
            bar.show(stage.name(), progress.done, progress.total);
        })?;
        drop(bar);
        if self.model2vec {
            model.save_as_model2vec(&self.out)?;
        } else {
            model.save(&self.out)?;
        }

        let mut summary = Summary::default();
        let out = self.out.display().to_string();
        let kind = name_of(COMPOSITIONS, config.compose);
        summary.add(
            "model",
            format!("{out}: {kind}, {}D", config.dimensions),
            json!({ "model": out, "settings": config }),
        );
        let dropped = text.dropped();
        summary.add(
            "text",
            format!(
                "{sentences} sentences; {dropped} more were left out for being in an evaluation set"
            ),
            json!({ "sentences": sentences, "dropped": dropped }),
        );
        let Fit { untrained, trained, sentences: held_out } = fit;
        summary.add(
            "fit",
            format!("cosine {trained:.3} with the teacher on {held_out} held-out sentences; {untrained:.3} untrained"),
            json!({ "fit": fit }),
        );
        for (name, questions) in &dev_lessons {
            let Some(accuracy) = accuracy(&model, questions)? else { continue };
            let text = format!(
                "{:.1}% of {} questions with new words; chance is a third",
                100.0 * accuracy.value(),
                accuracy.total()
            );
            summary.add(name, text, json!({ *name: accuracy.value() }));
        }
        let seconds = started.elapsed().as_secs_f64();
        summary.add(
            "training",
            format!("seed {}, {seconds:.0} s, of which {teacher_seconds:.0} s for the text and the teacher", common.seed),
            json!({ "seconds": seconds, "teacher_seconds": teacher_seconds }),
        );
        Ok(summary.print(common.json)?)
    }

    fn config(&self, seed: u64) -> Result<DistilConfig> {
        let StudentFlags { compose, dim, width, epochs } = self.student;
        if compose == Compose::Sum {
            ensure!(width.is_none(), "a sum has no network: leave out --width");
            ensure!(
                self.text.lessons != Some(true),
                "a sum cannot see order or negation: leave out --lessons"
            );
        } else {
            ensure!(!self.model2vec, "--model2vec needs --compose sum");
        }
        let mut config =
            DistilConfig { compose, dimensions: dim, epochs, seed, ..DistilConfig::default() };
        set(&mut config.width, width);
        config.check()?;
        Ok(config)
    }

    fn admit_output(&self, mut gate: OutputGate) -> Result<()> {
        let name = self.out.display();
        ensure!(
            !is_stream(&self.out),
            "{name}: a model is mapped into memory, so it must be a file"
        );
        if !self.model2vec {
            return Ok(gate.admit(&self.out)?);
        }
        let files = Distilled::model2vec_files(&self.out);
        ensure!(
            Distilled::is_at(&self.out) || files.iter().all(|file| !file.exists()),
            "{name} holds another kind of model: choose another --out"
        );
        fs::create_dir_all(&self.out).map_err(FileError::io(&self.out))?;
        Ok(files.iter().try_for_each(|file| gate.admit(file))?)
    }
}

fn accuracy(model: &Distilled, questions: &[Question]) -> Result<Option<Accuracy>> {
    let sentences: Vocab = questions.iter().flat_map(Question::sentences).collect();
    let vectors = model.encode(&Vec::from_iter(sentences.words()))?;
    let vector = |text: &str| vectors.row(sentences.id(text).expect("it was encoded").index());
    let cosine = |first: &str, second: &str| f64::from(vector(first).dot(&vector(second)));
    Ok(Accuracy::of(questions.iter().map(|question| (question.is_answered_by(cosine), true))))
}
