//! A parsed corpus in memory: its lemmas, and where its phrases are.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use compsem_corpora::{ParsedReader, PhraseKind, Vocab, WordClass};
use compsem_embeddings::{IdCorpus, Model, TrainConfig};
use compsem_files::Error as FileError;

use crate::Error;
use crate::lexicon::{Reading, Readings};

/// About the size of the thesis's corpus, which its cut-offs suit.
const THESIS_TOKENS: f64 = 2e9;

/// Where a phrase occurs in the corpus.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub(crate) sentence: u32,
    /// Where the phrase's words are in the sentence. A two-word phrase repeats its last word.
    pub(crate) positions: [u32; 3],
}

/// Lower-cased lemmas without punctuation, and their phrases. It takes about 14 bytes a token.
#[derive(Debug)]
pub struct PhraseCorpus {
    pub(crate) vocab: Vocab,
    pub(crate) tokens: Vec<u32>,
    /// Where each sentence starts in `tokens`, and where the last ends.
    pub(crate) bounds: Vec<usize>,
    /// The phrases of each kind, in the order of the text.
    pub(crate) places: [Vec<Place>; PhraseKind::ALL.len()],
    pub(crate) readings: Arc<Readings>,
    skipped: usize,
}

impl PhraseCorpus {
    /// The epochs of the word vectors. On 34M tokens, RELPRON's dev set gains from more than three.
    pub const WORD_EPOCHS: usize = 4;

    /// Reads a file or a folder of CoNLL, or its first sentences that hold `limit` tokens. With
    /// `skip_bad`, malformed sentences are skipped and counted.
    pub fn read(path: &Path, skip_bad: bool, limit: Option<usize>) -> Result<Self, Error> {
        let mut reader = ParsedReader::open(path, skip_bad)?;
        let mut vocab = Vocab::default();
        let mut tokens = Vec::new();
        let mut bounds = vec![0];
        let mut places: [Vec<Place>; PhraseKind::ALL.len()] = Default::default();
        let mut forms = Forms::default();
        let mut spelling = String::new();
        let mut positions = Vec::new();
        while limit.is_none_or(|limit| tokens.len() < limit)
            && let Some(sentence) = reader.read()?
        {
            let number = u32::try_from(bounds.len() - 1)
                .map_err(|_| FileError::file(path, "it has over 2³² sentences"))?;
            let start = tokens.len();
            positions.clear();
            for word in sentence.words() {
                let lemma =
                    sentence.lemma(word, &mut spelling).map(|lemma| vocab.add(lemma).index());
                positions.push(lemma.map(|_| (tokens.len() - start) as u32));
                tokens.extend(lemma.map(|lemma| lemma as u32));
                if let Some(lemma) = lemma {
                    forms.count(lemma, sentence.form(word, &mut spelling), sentence.class(word));
                }
            }
            bounds.push(tokens.len());
            for phrase in sentence.phrases() {
                let words = phrase.positions();
                if let [Some(first), Some(second), Some(third)] =
                    [0, 1, words.len() - 1].map(|at| positions[words[at]])
                {
                    let place = Place { sentence: number, positions: [first, second, third] };
                    places[phrase.kind() as usize].push(place);
                }
            }
        }
        if places.iter().all(Vec::is_empty) {
            let problem = "no phrase was found: the corpus needs parts of speech, and relations \
                           labelled as by UD, Stanford or spaCy";
            return Err(FileError::file(path, problem).into());
        }
        let readings = Arc::new(forms.into_readings(&vocab, min_word_count(tokens.len())));
        Ok(Self { vocab, tokens, bounds, places, readings, skipped: reader.skipped() })
    }

    /// A copy of the first sentences that hold `tokens` tokens.
    pub fn start(&self, tokens: usize) -> Self {
        let sentences =
            self.bounds.partition_point(|&bound| bound < tokens).min(self.bounds.len() - 1);
        let within = |places: &Vec<Place>| {
            places[..places.partition_point(|place| (place.sentence as usize) < sentences)].to_vec()
        };
        Self {
            vocab: self.vocab.clone(),
            tokens: self.tokens[..self.bounds[sentences]].to_vec(),
            bounds: self.bounds[..=sentences].to_vec(),
            places: self.places.each_ref().map(within),
            readings: self.readings.clone(),
            skipped: self.skipped,
        }
    }

    /// The number of tokens.
    pub fn tokens(&self) -> usize {
        self.tokens.len()
    }

    /// How many phrases of a kind occur.
    pub fn phrases(&self, kind: PhraseKind) -> usize {
        self.places[kind as usize].len()
    }

    /// How many malformed sentences were skipped.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// The text, for training word vectors.
    pub fn lemmas(&self) -> Result<IdCorpus, Error> {
        let word = |&lemma: &u32| self.vocab.word_at(lemma as usize);
        Ok(IdCorpus::from_sentences(self.sentences().map(|lemmas| lemmas.iter().map(word)))?)
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = &[u32]> {
        self.bounds.windows(2).map(|bounds| &self.tokens[bounds[0]..bounds[1]])
    }

    /// The lemmas of a phrase: the functor, and then its arguments.
    pub(crate) fn lemmas_at(&self, place: Place) -> [u32; 3] {
        place.positions.map(|at| self.tokens[self.bounds[place.sentence as usize] + at as usize])
    }

    /// Skip-gram as in the thesis (§4.3), with its minimum count scaled to this corpus.
    pub fn word_config(&self) -> TrainConfig {
        let min_count = min_word_count(self.tokens());
        TrainConfig {
            min_count,
            epochs: Some(Self::WORD_EPOCHS),
            ..TrainConfig::new(Model::SkipGram)
        }
    }
}

/// One of the thesis's cut-offs, scaled by the root of a corpus's size and rounded up.
pub(crate) fn scaled(cut_off: f64, tokens: usize) -> usize {
    (cut_off * (tokens as f64 / THESIS_TOKENS).sqrt()).ceil().clamp(1.0, cut_off) as usize
}

fn min_word_count(tokens: usize) -> u64 {
    scaled(100.0, tokens).max(2) as u64
}

/// How often each word was written in each way as each part of speech.
#[derive(Default)]
struct Forms {
    lemmas: Vec<Lemma>,
    /// For each form, its uses as anything but a noun, a name, an adjective or a verb.
    other_uses: HashMap<String, u64>,
}

#[derive(Default)]
struct Lemma {
    forms: Vec<(String, WordClass, u64)>,
    other_uses: u64,
}

impl Forms {
    /// The limit on a lemma's forms, since one such as `@card@` stands for any number of them.
    const MAX_FORMS: usize = 32;

    fn count(&mut self, lemma: usize, form: &str, class: Option<WordClass>) {
        self.lemmas.resize_with(self.lemmas.len().max(lemma + 1), Lemma::default);
        let Lemma { forms, other_uses } = &mut self.lemmas[lemma];
        let Some(class) = class else {
            *other_uses += 1;
            match self.other_uses.get_mut(form) {
                Some(count) => *count += 1,
                None => _ = self.other_uses.insert(form.to_owned(), 1),
            }
            return;
        };
        match forms.iter().position(|known| known.1 == class && known.0 == form) {
            Some(at) => forms[at].2 += 1,
            None if forms.len() < Self::MAX_FORMS => forms.push((form.to_owned(), class, 1)),
            None => {}
        }
    }

    /// Leaves out the readings that are both rare and unusual for their lemma: a tagger's slips.
    fn into_readings(self, vocab: &Vocab, min_count: u64) -> Readings {
        let mut readings = Vec::new();
        for (Lemma { forms, other_uses }, lemma) in self.lemmas.into_iter().zip(vocab.words()) {
            let uses: u64 = forms.iter().map(|form| form.2).sum();
            if uses >= min_count.min(other_uses) {
                let reading = |(form, class, count)| Reading(form, lemma.to_owned(), class, count);
                readings.extend(forms.into_iter().map(reading));
            }
        }
        Readings::new(readings, self.other_uses, min_count)
    }
}
