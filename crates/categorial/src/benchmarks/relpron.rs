//! RELPRON (Rimell, Maillard, Polajnar and Clark 2016): terms, and relative clauses that describe them.

use std::collections::BTreeSet;

use compsem_corpora::PhraseKind;
use compsem_embeddings::SentenceEncoder;
use compsem_eval_metrics::{Mean, Ranking, paired_permutation};
use compsem_files::{Lines, find_in_first_lines};

use super::Coverage;
use crate::arrays::cosine;
use crate::{Composer, Error, Phrase, require};

/// RELPRON's properties, which are relative clauses, each with the term that it describes.
#[derive(Debug, Clone, PartialEq)]
pub struct Relpron {
    pub(super) properties: Vec<(String, Phrase)>,
}

/// One term's ranking of all properties.
#[derive(Debug, Clone, PartialEq)]
pub struct TermScore {
    /// The term.
    pub term: String,
    /// The head noun of the term's first property.
    pub head: String,
    /// The ranking of all properties, in which the term's own are the relevant ones.
    pub ranking: Ranking,
}

/// How well terms and their properties find each other.
#[derive(Debug, Clone, PartialEq)]
pub struct RelpronScore {
    /// Each term's score, in alphabetical order.
    pub terms: Vec<TermScore>,
    /// The mean reciprocal rank of a property's own term, when each property ranks all terms.
    pub mrr: f64,
    /// How many of the properties the lexicon covers, along with their terms.
    pub coverage: Coverage,
}

impl RelpronScore {
    /// The mean average precision (thesis eq. 4.1).
    pub fn map(&self) -> Mean {
        mean(self.terms.iter().map(|term| term.ranking.average_precision()))
    }

    /// The mean share of a term's properties that are among its first `rank`.
    pub fn recall_at(&self, rank: usize) -> f64 {
        mean(self.terms.iter().map(|term| term.ranking.recall_at(rank))).value()
    }

    /// For each head noun, the MAP of its terms.
    pub fn by_head(&self) -> Vec<(&str, f64)> {
        let heads: BTreeSet<&str> = self.terms.iter().map(|term| term.head.as_str()).collect();
        let map = |head| {
            let terms = self.terms.iter().filter(|term| term.head == head);
            (head, mean(terms.map(|term| term.ranking.average_precision())).value())
        };
        heads.into_iter().map(map).collect()
    }

    /// The p-value of the difference from another model's MAP on the same set.
    pub fn significance(&self, other: &Self, seed: u64) -> f64 {
        let pairs = self.terms.iter().zip(&other.terms);
        let precision = |term: &TermScore| term.ranking.average_precision();
        paired_permutation(pairs.map(|(a, b)| (precision(a), precision(b))), seed)
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Mean {
    Mean::of(&values.collect::<Vec<_>>()).expect("a set is never empty")
}

impl Relpron {
    /// Whether one of the first lines starts with SBJ or OBJ.
    pub(super) fn is_next(lines: &mut Lines) -> bool {
        let is_property = |line: &str| looks_like_property(&line.to_lowercase());
        find_in_first_lines(lines, |_, line| is_property(line).then_some(())).is_some()
    }

    pub(super) fn read(mut lines: Lines) -> Result<Self, Error> {
        let mut properties = Vec::new();
        while lines.advance()? {
            let line = lines.text().to_lowercase();
            let fields = fields_of(&line);
            let is_title = properties.is_empty() && !looks_like_property(&line);
            if is_title || fields.first().is_none_or(|first| first.starts_with('#')) {
                continue;
            }
            let problem = "expected `SBJ term_N: head_N that verb_V noun_N` or \
                           `OBJ term_N: head_N that noun_N verb_V`";
            properties.push(property(&fields).ok_or_else(|| lines.error(problem))?);
        }
        Ok(Self { properties })
    }

    /// Only the subject or only the object relative clauses, if there are any.
    pub fn only(&self, kind: PhraseKind) -> Option<Self> {
        let mut properties = self.properties.clone();
        properties.retain(|(_, property)| property.kind == Some(kind));
        (!properties.is_empty()).then_some(Self { properties })
    }

    /// Scores a model, which ranks by the cosine of a term's vector with each property's.
    pub fn score(&self, composer: Composer) -> Result<RelpronScore, Error> {
        let vectors: Vec<_> =
            self.terms().iter().map(|term| composer.lexicon.vector_or_zeros(term)).collect();
        let mut cosines = Vec::new();
        let mut coverage = Coverage::default();
        for (term, property) in &self.properties {
            let composed = composer.compose(property)?;
            composer.lexicon.require_noun_space(composed.vector.len())?;
            let row = vectors.iter().map(|term| cosine(term.view(), composed.vector.view()));
            cosines.push(row.collect());
            coverage.add_item([&composed, &composer.compose(&Phrase::word(term))?]);
        }

        Ok(self.rank(&cosines, coverage))
    }

    /// Scores any encoder of text. A property is its lemmas: `device that detect planet`.
    pub fn score_texts(&self, encoder: &dyn SentenceEncoder) -> Result<RelpronScore, Error> {
        let terms = self.terms();
        let properties = Vec::from_iter(self.properties.iter().map(|(_, text)| text.to_string()));
        let texts: Vec<&str> =
            terms.iter().copied().chain(properties.iter().map(String::as_str)).collect();
        let vectors = encoder.encode(&texts).map_err(compsem_embeddings::Error::Encoder)?;
        require(vectors.nrows() == texts.len(), "the encoder must give each text a vector")?;
        let row = |property| {
            (0..terms.len()).map(|term| cosine(vectors.row(term), vectors.row(property))).collect()
        };
        Ok(self.rank(&Vec::from_iter((terms.len()..texts.len()).map(row)), Coverage::default()))
    }

    fn terms(&self) -> BTreeSet<&str> {
        self.properties.iter().map(|(term, _)| term.as_str()).collect()
    }

    /// The scores that follow from each property's cosine with each term.
    fn rank(&self, cosines: &[Vec<f64>], coverage: Coverage) -> RelpronScore {
        let terms = self.terms();
        let rows = || cosines.iter().zip(&self.properties);
        let reciprocal_ranks = rows().flat_map(|(cosines, (own, _))| {
            Ranking::of(cosines.iter().zip(&terms).map(|(&cosine, term)| (cosine, term == own)))
        });
        let mrr = mean(reciprocal_ranks.map(|ranking| ranking.reciprocal_rank())).value();
        let terms = terms.iter().enumerate().filter_map(|(at, &term)| {
            let (_, first) = self.properties.iter().find(|(own, _)| own == term)?;
            let ranking =
                Ranking::of(rows().map(|(cosines, (own, _))| (cosines[at], own == term)))?;
            let head = first.arguments[0].word.clone();
            Some(TermScore { term: term.to_owned(), head, ranking })
        });
        RelpronScore { terms: terms.collect(), mrr, coverage }
    }
}

fn fields_of(line: &str) -> Vec<&str> {
    let fields = line.split(|letter: char| letter.is_whitespace() || ",;|\":".contains(letter));
    fields.filter(|field| !field.is_empty()).collect()
}

/// Whether a line in lower case is meant as a property, and is no title or comment.
fn looks_like_property(line: &str) -> bool {
    match fields_of(line).first() {
        Some(&("sbj" | "obj")) => true,
        Some(first) => !first.starts_with('#') && line.contains("_v"),
        None => false,
    }
}

fn property(fields: &[&str]) -> Option<(String, Phrase)> {
    let (kind, term, head, verb, noun) = match *fields {
        ["sbj", term, head, _, verb, noun] => (PhraseKind::SubjectRelative, term, head, verb, noun),
        ["obj", term, head, _, noun, verb] => (PhraseKind::ObjectRelative, term, head, verb, noun),
        _ => return None,
    };
    // The tags may be left out, but a wrong one means that the words are in the wrong order.
    let bare = |word: &'_ str, tag, wrong| {
        (!word.ends_with(wrong)).then(|| word.strip_suffix(tag).unwrap_or(word).to_owned())
    };
    let [term, head, noun] = [term, head, noun].map(|word| bare(word, "_n", "_v"));
    Some((term?, Phrase::of_words(kind, &[&bare(verb, "_v", "_n")?, &head?, &noun?])))
}
