//! Vectors for words that a corpus seldom has: from a definition, or from kanji and their components.

use std::ops::ControlFlow;
use std::rc::Rc;

use compsem_corpora::{CorpusOptions, Tokeniser, read_sentences};
use compsem_embeddings::{Components, IdCorpus, Model, SimilaritySet, TrainConfig};

use super::Plan;
use super::sources::{Found, NotFound, Sources, or_advice};
use crate::Error;
use crate::claims::{Claim, Comparison, Paper};
use crate::table::{Metric, Row, Table, grouped};
use crate::work::kanji::KanjiJob;
use crate::work::nonces::NonceJob;
use crate::work::vectors::VectorJob;

pub(super) const NONCES: &str = "nonces";
pub(super) const KANJI: &str = "kanji";

const MEAN: &str = "The mean of the definition's words";
const A_LA_CARTE: &str = "À la carte";
const SKIP_GRAM: &str = "Skip-gram";
const WITH_KANJI: &str = "Skip-gram with kanji";
const WITH_COMPONENTS: &str = "Skip-gram with kanji and their components";
const FASTTEXT: &str = "fastText with single characters";

const JAPANESE_TEXTS: [&str; 3] = ["tanaka", "gsd", "wikipedia"];
const JAPANESE_PAIRS: [&str; 4] =
    ["japanese-nouns", "japanese-verbs", "japanese-adjectives", "japanese-adverbs"];
/// Room for every character of Japanese, and for those with a word's edge.
const CHARACTER_BUCKETS: usize = 100_000;

pub(super) const CLAIMS: &[Claim] = &[
    Claim {
        id: "a-la-carte-beats-the-mean",
        paper: Paper::Tutorial,
        place: "Sentence embeddings",
        statement: "For a rare word, a learned map of its context beats the context's mean",
        tables: &[NONCES],
        comparisons: &[Comparison::beats(&[A_LA_CARTE], &[MEAN])],
    },
    Claim {
        id: "components-beat-skip-gram",
        paper: Paper::Tutorial,
        place: "Subcharacters",
        statement: "In Japanese, kanji and their components improve on plain skip-gram",
        tables: &[KANJI],
        comparisons: &[Comparison::beats(&[WITH_COMPONENTS], &[SKIP_GRAM])],
    },
    Claim {
        id: "characters-keep-up-with-components",
        paper: Paper::Tutorial,
        place: "Subcharacters",
        statement: "fastText with single characters is level with the components, or above them",
        tables: &[KANJI],
        comparisons: &[Comparison::keeps_up_with(&[FASTTEXT], &[WITH_COMPONENTS], 0.05)],
    },
];

pub(super) fn nonces(sources: &Sources) -> Result<Plan, Error> {
    let job = |is_mapped| {
        sources.check_time(NONCES)?;
        let set = sources.path("nonces-test")?;
        let (vectors, corpus) = sources.vectors(Model::SkipGram)?;
        let description = format!("Herbelot and Baroni's test words; skip-gram from {corpus}");
        Ok((NonceJob { vectors, set, is_mapped }, description))
    };
    let row = |(name, is_mapped)| Ok(Row::new(name, None, or_advice(job(is_mapped))?));
    let rows =
        [(MEAN, false), (A_LA_CARTE, true)].into_iter().map(row).collect::<Result<_, Error>>()?;
    let note = "A word's vector is guessed from one sentence that defines it. Its true vector is then ranked among \
                that guess's neighbours, and lower is better. The map is learned without these words.";
    Ok(Box::new(Table::new(NONCES, "Words from one definition", Metric::MedianRank, note, rows)))
}

pub(super) fn kanji(sources: &Sources) -> Result<Plan, Error> {
    let found = or_advice(japanese(sources))?;
    let row = |(at, name)| {
        let job = |(jobs, sets, description): Japanese| {
            let [vectors, skip_gram] = [at, 0].map(|at: usize| jobs[at].clone());
            (KanjiJob { vectors, skip_gram, sets }, description)
        };
        Row::new(name, None, found.clone().map(job))
    };
    let rows = [SKIP_GRAM, WITH_KANJI, WITH_COMPONENTS, FASTTEXT].into_iter().enumerate().map(row);
    let note = "Spearman's correlation with Sakaizawa and Komachi's (2018) ratings, over the pairs whose words are in \
                the vocabulary. The other models also give vectors to new words, and so cover more pairs.";
    Ok(Box::new(Table::new(
        KANJI,
        "Kanji and their components",
        Metric::Spearman,
        note,
        rows.collect(),
    )))
}

/// The jobs in the order of the rows, the rated pairs, and a description of the corpus.
type Japanese = ([Rc<VectorJob>; 4], Rc<Vec<SimilaritySet>>, String);

fn japanese(sources: &Sources) -> Found<Japanese> {
    sources.check_time(KANJI)?;
    let Some(texts) = sources.store.locate("japanese")? else {
        let advice =
            "Missing: the set `japanese`, which has no download. Put its files in a mirror.";
        return Err(NotFound::Missing(advice.to_owned()));
    };
    let components = Components::read(&sources.path("cjkvi-ids")?)?;
    let read = |name: &&str| Found::Ok(SimilaritySet::read(&sources.path(name)?)?);
    let sets = JAPANESE_PAIRS.iter().map(read).collect::<Found<Vec<_>>>()?;

    let options = CorpusOptions { tokeniser: Tokeniser::Spaces, ..CorpusOptions::default() };
    let mut sentences = Vec::new();
    for role in JAPANESE_TEXTS {
        read_sentences(texts.path(role)?, &options, usize::MAX, |sentence, _| {
            sentences.push(sentence.tokens);
            ControlFlow::Continue(())
        })?;
    }
    let corpus = Rc::new(IdCorpus::from_sentences(sentences)?);
    // These suit a corpus of a million tokens.
    let config = |model| TrainConfig {
        min_count: 5,
        epochs: Some(10),
        window: 5,
        negatives: 5,
        seed: sources.settings.seed,
        ..TrainConfig::new(model)
    };
    let configs = [
        config(Model::SkipGram),
        config(Model::Kanji),
        TrainConfig { components: Some(components), ..config(Model::Kanji) },
        TrainConfig {
            ngram_lengths: [1, 1],
            buckets: CHARACTER_BUCKETS,
            ..config(Model::FastText)
        },
    ];
    let description = format!("{} tokens of Japanese", grouped(corpus.tokens() as usize));
    let jobs = configs.map(|config| Rc::new(VectorJob::new(corpus.clone(), config)));
    Ok((jobs, Rc::new(sets), description))
}
