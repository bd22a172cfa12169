//! What the neural models train on.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, NliReader, Sentence, read_sentences};
use compsem_training::{Dataset, Parses, Pretext, ReadOptions, TooLong};

use crate::Error;
use crate::table::grouped;
use crate::tables::inference::{Reader, word_vectors};
use crate::tables::sources::{Found, Sources};
use crate::work::classifier::Inputs;

/// Longer sentences of running text are left out.
const MAX_TOKENS: usize = 40;
const MULTI_TASK_SENTENCES: usize = 100_000;
/// Of each form. Both take sentences of the same lengths, so that length is not the form.
const FORM_SENTENCES: usize = 22_000;
const FORM_LENGTHS: std::ops::RangeInclusive<usize> = 6..=20;
/// So many sentences of text are held out for dev, and twice as many for test.
const HELD_OUT: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Data {
    /// Every phrase, in five classes.
    Sst,
    Sick,
    Msrp,
    Snli,
    /// With Quick Thoughts' loss beside the labels'.
    SnliAndText,
    /// So many sentences.
    Text(Pretext, usize),
    /// SNLI's captions against the corpus.
    Forms,
}

impl Data {
    pub(super) fn table(self) -> &'static str {
        match self {
            Self::Sick => super::SIMILARITY,
            Self::Text(..) | Self::Forms => super::TEXT,
            _ => super::LABELS,
        }
    }

    pub(super) fn pretext(self) -> Option<Pretext> {
        match self {
            Self::SnliAndText => Some(Pretext::QuickThoughts),
            Self::Text(pretext, _) => Some(pretext),
            _ => None,
        }
    }
}

/// The splits, any text for a second task, and their description.
type Loaded = (Rc<Inputs>, Option<Rc<Dataset>>, String);

/// Reads each kind of data once.
pub(super) struct Material<'a> {
    sources: &'a Sources<'a>,
    growth: usize,
    loaded: Vec<(Data, Found<Loaded>)>,
}

/// Leaves the function with the advice, if something is missing.
macro_rules! found {
    ($found:expr) => {
        match $found? {
            Ok(value) => value,
            Err(advice) => return Ok(Err(advice)),
        }
    };
}

impl<'a> Material<'a> {
    pub(super) fn new(sources: &'a Sources<'a>, growth: usize) -> Self {
        Self { sources, growth, loaded: Vec::new() }
    }

    pub(super) fn find(&mut self, data: Data) -> Result<Found<Loaded>, Error> {
        if let Some((_, found)) = self.loaded.iter().find(|(known, _)| *known == data) {
            return Ok(found.clone());
        }
        let found = self.load(data)?;
        Ok(self.loaded.push_mut((data, found)).1.clone())
    }

    fn load(&mut self, data: Data) -> Result<Found<Loaded>, Error> {
        let (sources, mut options) = (self.sources, ReadOptions::default());
        let first = |options: &ReadOptions| {
            let mut options = options.clone();
            (options.limit, options.phrases) = (sources.settings.limit, true);
            options
        };
        let (name, splits) = match data {
            Data::Snli => {
                let pairs = [110_000 * self.growth.pow(2), usize::MAX, usize::MAX];
                let (inputs, description) =
                    found!(Reader::always(sources, pairs).snli(Parses::Ignored));
                return Ok(Ok((inputs, None, description)));
            }
            Data::SnliAndText => {
                let (inputs, _, description) = found!(self.find(Data::Snli));
                let (text, corpus) =
                    found!(self.text(Pretext::QuickThoughts, MULTI_TASK_SENTENCES, 0));
                let description =
                    format!("{description}; {} sentences of {corpus}", grouped(text.sentences()));
                return Ok(Ok((inputs, Some(Rc::new(text)), description)));
            }
            Data::Sst => {
                let sst = found!(sources.obtain("sst"));
                options.parses = Parses::Binary;
                let read = |role, options: &ReadOptions| {
                    Ok::<_, Error>(Dataset::read(sst.path(role)?, options)?)
                };
                let splits = [
                    read("train", &first(&options))?,
                    read("dev", &options)?,
                    read("test", &options)?,
                ];
                ("The Sentiment Treebank's phrases, in five classes".to_owned(), splits)
            }
            Data::Sick => {
                options.columns.score = Some("relatedness_score".to_owned());
                let train = Dataset::read(&found!(sources.path("sick-train")), &first(&options))?;
                let dev = Dataset::read(&found!(sources.path("sick-dev")), &options)?;
                (
                    "SICK".to_owned(),
                    [train, dev, Dataset::read(&found!(sources.path("sick-test")), &options)?],
                )
            }
            Data::Msrp => {
                let mut train =
                    Dataset::read(&found!(sources.path("msrp-train")), &first(&options))?;
                let dev = train.hold_out(train.len().div_ceil(10));
                (
                    "MSRP".to_owned(),
                    [train, dev, Dataset::read(&found!(sources.path("msrp-test")), &options)?],
                )
            }
            Data::Text(pretext, sentences) => {
                let (text, corpus) = found!(self.text(pretext, sentences, 3 * HELD_OUT));
                (corpus, hold_out(text))
            }
            Data::Forms => {
                let (forms, corpus) = found!(self.forms());
                (format!("SNLI's captions against {corpus}"), hold_out(forms))
            }
        };
        let (start, words) = word_vectors(sources)?;
        let is_text = data.table() == super::TEXT;
        let [train, _, test] = splits
            .each_ref()
            .map(|split| grouped(if is_text { split.sentences() } else { split.len() }));
        let unit = if is_text { "sentences" } else { splits[0].unit() };
        let description = format!("{name}: {train} training and {test} test {unit}; {words}");
        Ok(Ok((Inputs::new(splits, start)?, None, description)))
    }

    /// Its path and its name. text8 would not do, since it has no sentences.
    fn corpus(&self) -> Result<Found<(PathBuf, String)>, Error> {
        if let Some(path) = &self.sources.settings.corpus {
            return Ok(Ok((
                path.clone(),
                path.file_name().unwrap_or_default().display().to_string(),
            )));
        }
        Ok(Ok(match self.sources.store.locate("wikipedia-parsed")? {
            Some(wikipedia) => (wikipedia.path("data")?.to_owned(), "Wikipedia".to_owned()),
            None => (found!(self.sources.path("wikitext-103")), "WikiText-103".to_owned()),
        }))
    }

    /// About so many sentences to train on, and `spare` more.
    fn text(
        &self,
        pretext: Pretext,
        sentences: usize,
        spare: usize,
    ) -> Result<Found<(Dataset, String)>, Error> {
        let ((path, name), mut options) = (found!(self.corpus()), ReadOptions::default());
        (options.max_tokens, options.too_long) = (MAX_TOKENS, TooLong::Skip);
        options.limit = Some(self.sources.settings.capped(sentences * self.growth) + spare);
        Ok(match Dataset::read_text(&path, pretext, &options) {
            Err(compsem_training::Error::File(reason @ compsem_files::Error::File { .. })) => {
                Err(format!("Missing: a corpus with sentences ({reason})."))
            }
            text => Ok((text?, name)),
        })
    }

    /// As many distinct sentences of one form as of the other.
    fn forms(&self) -> Result<Found<(Dataset, String)>, Error> {
        let (snli, (path, name)) = (found!(self.sources.obtain("snli")), found!(self.corpus()));
        let count = self.sources.settings.capped(FORM_SENTENCES);
        let (mut seen, [mut captions, mut others]) = (HashSet::new(), [Vec::new(), Vec::new()]);
        let mut offer = |sentence: Sentence, kept: &mut Vec<Sentence>| {
            if FORM_LENGTHS.contains(&sentence.tokens.len()) && seen.insert(sentence.tokens.clone())
            {
                kept.push(Sentence::from_tokens(sentence.tokens));
            }
            if kept.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        for pair in NliReader::open(snli.path("train")?)? {
            if offer(pair?.premise, &mut captions).is_break() {
                break;
            }
        }
        read_sentences(&path, &CorpusOptions::default(), MAX_TOKENS, |sentence, _| {
            offer(sentence, &mut others)
        })?;
        if captions.len().min(others.len()) < 30 {
            return Ok(Err("Missing: ADNet needs at least 30 sentences of each form.".to_owned()));
        }
        let both = captions
            .into_iter()
            .zip(others)
            .flat_map(|(caption, other)| [(caption, "caption"), (other, "other")]);
        Ok(Ok((Dataset::from_labelled(both)?, name)))
    }
}

/// Train, dev and test. At most a tenth and a fifth are held out.
fn hold_out(mut train: Dataset) -> [Dataset; 3] {
    let count = (HELD_OUT * train.len() / train.sentences()).min(train.len().div_ceil(10));
    let (test, dev) = (train.hold_out(2 * count), train.hold_out(count));
    [train, dev, test]
}
