//! The thesis's open question (§8.4): do trees that are nearer to syntax make a better classifier?

use std::ops::ControlFlow;
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, read_sentences};
use compsem_grammar::GrammarConfig;
use compsem_training::{Dataset, EncoderSpec, ModelConfig, Parses, ReadOptions, TooLong, encoders};

use super::Plan;
use super::inference::{Data, Limits, Reader, word_vectors};
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::table::{Metric, Row, Table, grouped, percent};
use crate::work::classifier::{ClassifierJob, Inputs};
use crate::work::parsers::ParserJob;
use crate::work::syntax::{Gold, SyntaxJob};
use crate::{Error, Profile};

pub(super) const SNLI: &str = "syntax-snli";
pub(super) const SST: &str = "syntax-sst";

/// Finds the parser whose trees a row follows, and describes what it learned from.
type ParserSource = fn(&Sources) -> Found<(ParserJob, String)>;

const SYSTEMS: [(&str, &EncoderSpec, Option<ParserSource>); 5] = [
    ("left-branching", &encoders::LEFT, None),
    ("right-branching", &encoders::RIGHT, None),
    ("latent (CKY)", &encoders::CKY, None),
    ("induced (a grammar)", &encoders::SUPERVISED, Some(grammar)),
    ("supervised (CKY)", &encoders::SUPERVISED, Some(supervised)),
];

const QUICK_PAIRS: Limits = Limits { train: 5000, dev: 2000, ..Limits::NONE };
const STANDARD_PAIRS: Limits = Limits { train: 20_000, ..Limits::NONE };
const SNLI_EPOCHS: usize = 2;
const SST_EPOCHS: usize = 3;
const PARSER_EPOCHS: usize = 3;
/// The longest sentence of a treebank to train on or to score, with its punctuation.
const TREEBANK_TOKENS: usize = 40;
const GRAMMAR_SENTENCES: usize = 20_000;

pub(super) fn snli(sources: &Sources) -> Result<Plan, Error> {
    let limits = match sources.settings.profile {
        Profile::Quick => QUICK_PAIRS,
        Profile::Standard => STANDARD_PAIRS,
        Profile::Full => Limits::NONE,
    };
    let data = || Reader::always(sources, limits).snli(Parses::Ignored);
    table(sources, SNLI, "Syntax against accuracy, on SNLI", SNLI_EPOCHS, data)
}

pub(super) fn sst(sources: &Sources) -> Result<Plan, Error> {
    let data = || {
        let sst = sources.obtain("sst")?;
        // The labels of phrases would give away the treebank's own parses.
        let read = |role, limit| {
            let options = ReadOptions { limit, ..ReadOptions::default() };
            Found::Ok(Dataset::read(sst.path(role)?, &options)?)
        };
        let splits =
            [read("train", sources.settings.limit)?, read("dev", None)?, read("test", None)?];
        let (start, words) = word_vectors(sources)?;
        let [train, _, test] = splits.each_ref().map(|split| grouped(split.len()));
        let description = format!(
            "The Sentiment Treebank's sentences, in five classes: {train} training and {test} test; {words}"
        );
        Ok((Inputs::new(splits, start)?, description))
    };
    table(sources, SST, "Syntax against accuracy, on SST", SST_EPOCHS, data)
}

fn table(
    sources: &Sources,
    name: &'static str,
    title: &'static str,
    epochs: usize,
    data: impl FnOnce() -> Found<Data>,
) -> Result<Plan, Error> {
    let shared = sources.check_time(name).and_then(|()| Ok((gold(sources)?, data()?)));
    let shared = or_advice(shared)?;
    let mut rows = Vec::new();
    for (system, encoder, parser) in SYSTEMS {
        let job = shared.clone().map_err(NotFound::Missing).and_then(|(gold, (inputs, data))| {
            let (parser, source) = parser.map(|find| find(sources)).transpose()?.unzip();
            let majority = percent(inputs.test.majority_share());
            let source = source.map(|source| format!("; {source}")).unwrap_or_default();
            let data = format!("{data}; the commonest label scores {majority}{source}");
            let mut classifier = super::brief_classifier(
                sources.settings,
                inputs,
                ModelConfig::new(encoder),
                epochs,
            );
            classifier.runs = super::runs(sources.settings, encoder, true);
            classifier.keeps_words = encoder.is_parser;
            Ok((SyntaxJob { classifier, parser, gold }, data))
        });
        rows.push(Row::new(system, None, or_advice(job)?));
    }
    let note = "Test accuracy of one 100D tree-LSTM over each kind of tree, for the seed that did best on dev. F1 is Kim \
                et al.'s sentence F1 against people's trees, on the treebanks' test sentences of at most 40 tokens. \
                Every parser sees punctuation.";
    Ok(Box::new(Table::new(name, title, Metric::Accuracy, note, rows)))
}

fn gold(sources: &Sources) -> Found<Rc<[Gold]>> {
    let read = |name, set| {
        Found::Ok(Gold::read(name, sources.obtain(set)?.path("test")?, TREEBANK_TOKENS)?)
    };
    Ok(Rc::from([read("MASC", "masc")?, read("CRAFT", "craft")?]))
}

fn grammar(sources: &Sources) -> Found<(ParserJob, String)> {
    let (path, name) = sources.corpus_with_sentences()?;
    let seed = sources.settings.seed;
    let config = GrammarConfig { uses_punctuation: true, members: 4, seed, ..Default::default() };
    let count = sources.settings.capped(GRAMMAR_SENTENCES).max(2);
    let mut text = Vec::new();
    read_sentences(&path, &CorpusOptions::default(), 2 * config.max_words, |sentence, is_cut| {
        if !is_cut && config.can_train_on(&sentence) {
            text.push(sentence);
        }
        if text.len() < count { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    if text.len() < 2 {
        return Err(NotFound::Missing("Missing: a corpus with short sentences.".to_owned()));
    }
    let dev = GrammarConfig::hold_out(&mut text);
    let description = format!("a grammar from {} sentences of {name}", grouped(text.len()));
    Ok((ParserJob::Induced { config, text, dev }, description))
}

fn supervised(sources: &Sources) -> Found<(ParserJob, String)> {
    let craft = sources.obtain("craft")?;
    let options = ReadOptions {
        limit: sources.settings.limit,
        max_tokens: TREEBANK_TOKENS,
        too_long: TooLong::Skip,
        ..ReadOptions::default()
    };
    let train = Dataset::read_trees(craft.path("train")?, &options)?;
    let dev = Dataset::read_trees(craft.path("dev")?, &options)?;
    let description = format!("a parser taught on {} trees of CRAFT", grouped(train.len()));
    let inputs = Inputs::new([train, dev.clone(), dev], word_vectors(sources)?.0)?;
    let mut model = ModelConfig::new(&encoders::CKY);
    model.learn_trees();
    let job = super::brief_classifier(sources.settings, inputs, model, PARSER_EPOCHS);
    let job = ClassifierJob { runs: 1, is_tuning: true, keeps_words: true, ..job };
    Ok((ParserJob::Supervised(job), description))
}
