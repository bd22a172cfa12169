//! What the neural models train on.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;

use compsem_corpora::{
    CorpusOptions, Labelled, LabelledOptions, LabelledReader, NliLabel, Sentence, read_sentences,
};
use compsem_training::{Dataset, Parses, Pretext, ReadOptions, TooLong};

use crate::table::grouped;
use crate::tables::inference::{Limits, Reader, word_vectors};
use crate::tables::sources::{Found, NotFound, Sources};
use crate::work::classifier::Inputs;
use crate::work::parsed_dev::read_pairs;

/// Longer sentences of running text are left out.
const MAX_TOKENS: usize = 40;
const QUICK_PAIRS: Limits = Limits { train: 150_000, ..Limits::NONE };
const MULTI_TASK_SENTENCES: usize = 100_000;
const ENTAILMENTS: usize = 40_000;
/// How many sentences of each form ADNet reads.
const FORM_SENTENCES: usize = 22_000;
/// Both forms have sentences of the same lengths, so that length does not give the form away.
const FORM_LENGTHS: std::ops::RangeInclusive<usize> = 6..=20;
/// How many sentences of text are held out for dev. Test has twice as many.
const HELD_OUT: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Data {
    /// Every phrase of the Sentiment Treebank, in five classes.
    Sst,
    Sick,
    Msrp,
    Snli,
    /// SNLI, with running text for Quick Thoughts' loss.
    SnliAndText,
    /// Running text for a pretext, and the number of sentences to train on.
    Text(Pretext, usize),
    /// SNLI's captions against the corpus.
    Forms,
    /// SNLI's premises, each with a hypothesis that it entails.
    Entailments,
}

impl Data {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Sick => super::SIMILARITY,
            Self::Text(..) | Self::Forms | Self::Entailments => super::TEXT,
            _ => super::LABELS,
        }
    }

    pub(super) fn pretext(self) -> Option<Pretext> {
        match self {
            Self::SnliAndText => Some(Pretext::QuickThoughts),
            Self::Text(pretext, _) => Some(pretext),
            Self::Entailments => Some(Pretext::Seq2seq),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Loaded {
    pub(super) inputs: Rc<Inputs>,
    /// The running text of a second task.
    pub(super) text: Option<Rc<Dataset>>,
    pub(super) description: String,
}

/// Reads each kind of data once.
pub(super) struct Loader<'a> {
    pub(super) sources: &'a Sources<'a>,
    /// The factor by which the profile multiplies the amount of data.
    pub(super) growth: usize,
    pub(super) loaded: Vec<(Data, Loaded)>,
}

impl Loader<'_> {
    pub(super) fn find(&mut self, data: Data) -> Found<Loaded> {
        if let Some((_, loaded)) = self.loaded.iter().find(|(known, _)| *known == data) {
            return Ok(loaded.clone());
        }
        let loaded = self.load(data)?;
        self.loaded.push((data, loaded.clone()));
        Ok(loaded)
    }

    fn load(&mut self, data: Data) -> Found<Loaded> {
        let sources = self.sources;
        let mut options = ReadOptions::default();
        let limit = sources.settings.limit;
        let to_train = |base: &ReadOptions| ReadOptions { limit, phrases: true, ..base.clone() };
        let read = |set, options: &_| Found::Ok(Dataset::read(&sources.path(set)?, options)?);
        let (name, splits) = match data {
            Data::Snli => {
                let (inputs, description) =
                    Reader::new(sources, QUICK_PAIRS).snli(Parses::Ignored)?;
                return Ok(Loaded { inputs, text: None, description });
            }
            Data::SnliAndText => {
                let mut snli = self.find(Data::Snli)?;
                let (text, corpus) = self.text(Pretext::QuickThoughts, MULTI_TASK_SENTENCES, 0)?;
                snli.description +=
                    &format!("; {} sentences of {corpus}", grouped(text.sentences()));
                return Ok(Loaded { text: Some(Rc::new(text)), ..snli });
            }
            Data::Sst => {
                let sst = sources.obtain("sst")?;
                options.parses = Parses::Binary;
                let train = Dataset::read(sst.path("train")?, &to_train(&options))?;
                let dev = Dataset::read(sst.path("dev")?, &options)?;
                let test = Dataset::read(sst.path("test")?, &options)?;
                ("The Sentiment Treebank's phrases, in five classes".to_owned(), [train, dev, test])
            }
            Data::Sick => {
                options.columns.score = Some("relatedness_score".to_owned());
                let train = read("sick-train", &to_train(&options))?;
                let dev = read("sick-dev", &options)?;
                ("SICK".to_owned(), [train, dev, read("sick-test", &options)?])
            }
            Data::Msrp => {
                let mut train = read("msrp-train", &to_train(&options))?;
                let dev = train.hold_out(train.len().div_ceil(10));
                ("MSRP".to_owned(), [train, dev, read("msrp-test", &options)?])
            }
            Data::Text(pretext, sentences) => {
                let (text, corpus) = self.text(pretext, sentences, 3 * HELD_OUT)?;
                (corpus, hold_out(text))
            }
            Data::Entailments => {
                let snli = sources.obtain("snli")?;
                let limits = [
                    ("train", sources.settings.capped(ENTAILMENTS)),
                    ("dev", HELD_OUT),
                    ("test", usize::MAX),
                ];
                let [train, dev, test] =
                    limits.map(|(role, limit)| entailments(snli.path(role)?, limit));
                ("SNLI's entailments".to_owned(), [train?, dev?, test?])
            }
            Data::Forms => {
                let (forms, corpus) = self.forms()?;
                (format!("SNLI's captions against {corpus}"), hold_out(forms))
            }
        };
        let (start, words) = word_vectors(sources)?;
        let is_text = matches!(data, Data::Text(..) | Data::Forms);
        let size = |split: &Dataset| grouped(if is_text { split.sentences() } else { split.len() });
        let [train, _, test] = splits.each_ref().map(size);
        let unit = if is_text { "sentences" } else { splits[0].unit() };
        let description = format!("{name}: {train} training and {test} test {unit}; {words}");
        Ok(Loaded { inputs: Inputs::new(splits, start)?, text: None, description })
    }

    /// Reads about `sentences` sentences to train on, and `spare` more. Returns the corpus's name too.
    fn text(&self, pretext: Pretext, sentences: usize, spare: usize) -> Found<(Dataset, String)> {
        let (path, name) = self.sources.corpus_with_sentences()?;
        let options = ReadOptions {
            limit: Some(self.sources.settings.capped(sentences * self.growth) + spare),
            max_tokens: MAX_TOKENS,
            too_long: TooLong::Skip,
            ..ReadOptions::default()
        };
        match Dataset::read_text(&path, pretext, &options) {
            Err(compsem_training::Error::File(reason @ compsem_files::Error::File { .. })) => {
                Err(NotFound::Missing(format!("Missing: a corpus with sentences ({reason}).")))
            }
            text => Ok((text?, name)),
        }
    }

    /// Reads as many distinct captions as sentences of the corpus. Returns the corpus's name too.
    fn forms(&self) -> Found<(Dataset, String)> {
        let snli = self.sources.obtain("snli")?;
        let (path, name) = self.sources.corpus_with_sentences()?;
        let count = self.sources.settings.capped(FORM_SENTENCES);
        let mut seen = HashSet::new();
        let mut offer = |Sentence { tokens, .. }, kept: &mut Vec<Sentence>| {
            if FORM_LENGTHS.contains(&tokens.len()) && seen.insert(tokens.clone()) {
                kept.push(Sentence::from_tokens(tokens));
            }
            if kept.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let mut captions = Vec::new();
        for pair in read_pairs(snli.path("train")?)? {
            let [premise, _] = pair?;
            if offer(premise, &mut captions).is_break() {
                break;
            }
        }
        let mut others = Vec::new();
        read_sentences(&path, &CorpusOptions::default(), MAX_TOKENS, |sentence, _| {
            offer(sentence, &mut others)
        })?;
        if captions.len().min(others.len()) < 30 {
            let advice = "Missing: ADNet needs at least 30 sentences of each form.";
            return Err(NotFound::Missing(advice.to_owned()));
        }
        let pairs = captions.into_iter().zip(others);
        let both = pairs.flat_map(|(caption, other)| [(caption, "caption"), (other, "other")]);
        Ok((Dataset::from_labelled(both)?, name))
    }
}

/// The first pairs of a file of SNLI that are labelled entailment.
fn entailments(path: &Path, limit: usize) -> Found<Dataset> {
    let mut pairs = Vec::new();
    for pair in LabelledReader::open(path, &LabelledOptions::default())? {
        let Labelled { sentences, label, .. } = pair?;
        pairs.extend((label == NliLabel::Entailment.name()).then_some(sentences));
    }
    if pairs.is_empty() {
        return Err(NotFound::Missing("Missing: this copy of SNLI has no entailments.".to_owned()));
    }
    let options =
        ReadOptions { limit: Some(limit), too_long: TooLong::Truncate, ..ReadOptions::default() };
    Ok(Dataset::from_translations(pairs, &options)?)
}

/// Splits the text into train, dev and test. At most a tenth and a fifth are held out.
fn hold_out(mut train: Dataset) -> [Dataset; 3] {
    let count = (HELD_OUT * train.len() / train.sentences()).min(train.len().div_ceil(10));
    let test = train.hold_out(2 * count);
    let dev = train.hold_out(count);
    [train, dev, test]
}
