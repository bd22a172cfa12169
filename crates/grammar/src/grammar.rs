//! A trained grammar, ready to parse.

use std::ops::Range;

use compsem_corpora::{Sentence, Tree};
use compsem_tensor::kernels::add_scaled;
use compsem_tensor::require_memory;
use rayon::prelude::*;

use crate::Error;
use crate::chart::Chart;
use crate::lexicon::{Lexicon, Words};
use crate::phases::Shape;
use crate::rules::Rules;
use crate::spans::Spans;

/// One PCFG, or an ensemble of several over the same words.
#[derive(Debug)]
pub struct Grammar {
    pub(crate) lexicon: Lexicon,
    pub(crate) shape: Shape,
    /// The weights of each member of the ensemble.
    pub(crate) members: Vec<Vec<f32>>,
    pub(crate) uses_punctuation: bool,
    rules: Vec<Rules>,
}

/// A sentence's tree.
#[derive(Debug, Clone, PartialEq)]
pub struct Parse {
    /// The tree over all the tokens. It is binary over the words, and a punctuation mark is one more
    /// child of the smallest branch around it.
    pub tree: Tree,
    /// For each of the tree's [spans](Tree::spans), its probability of being a constituent.
    pub marginals: Vec<f32>,
}

impl Grammar {
    /// The most words in a sentence that is parsed. The time is cubic in their number.
    pub const MAX_WORDS: usize = 500;

    pub(crate) fn new(
        lexicon: Lexicon,
        shape: Shape,
        members: Vec<Vec<f32>>,
        uses_punctuation: bool,
    ) -> Self {
        let rules = members.iter().map(|weights| Rules::new(shape, weights)).collect();
        Self { lexicon, shape, members, uses_punctuation, rules }
    }

    /// The tree with the greatest sum of its spans' marginals, averaged over the ensemble.
    pub fn parse(&self, sentence: &Sentence) -> Result<Parse, Error> {
        self.parse_in(&mut Chart::default(), sentence)
    }

    /// Parses many sentences, on rayon's threads.
    pub fn parse_all(&self, sentences: &[Sentence]) -> Result<Vec<Parse>, Error> {
        sentences
            .par_iter()
            .map_init(Chart::default, |chart, one| self.parse_in(chart, one))
            .collect()
    }

    fn parse_in(&self, chart: &mut Chart, sentence: &Sentence) -> Result<Parse, Error> {
        let words = self.lexicon.read(sentence);
        let length = words.rows.len();
        let tokens = sentence.tokens.len();
        if tokens == 0 || length > Self::MAX_WORDS {
            return Err(Error::Length { words: length, limit: Self::MAX_WORDS });
        }
        require_memory(Chart::memory(length, self.shape.phrases), "this sentence's chart")?;
        let spans = Spans(length);
        let mut marginals = vec![0.0; spans.count()];
        for rules in self.rules.iter().filter(|_| length > 1) {
            find_marginals(chart, rules, &words, self.uses_punctuation);
            add_scaled(&mut marginals, 1.0 / self.rules.len() as f32, &chart.marginals);
        }

        let over_tokens = |span: Range<usize>| {
            let marginal = marginals[spans.at(span.start, span.len())].min(1.0);
            (words.places[span.start]..words.places[span.end - 1] + 1, marginal)
        };
        let mut found = Vec::from_iter(spans.best_tree(&marginals).into_iter().map(over_tokens));
        found.insert(0, (0..tokens, 1.0));
        let tree = Tree::from_spans(tokens, found.iter().map(|(span, _)| span.clone()));
        let tree = tree.expect("the spans of a tree still nest");
        let marginal =
            |span| found.iter().find(|(own, _)| own == span).map_or(1.0, |entry| entry.1);
        Ok(Parse { marginals: tree.spans().iter().map(marginal).collect(), tree })
    }
}

/// Leaves in `chart` the marginals of a sentence of at least two words.
pub(crate) fn find_marginals(
    chart: &mut Chart,
    rules: &Rules,
    words: &Words,
    uses_punctuation: bool,
) {
    let spans = chart.start(words.rows.len());
    if uses_punctuation {
        spans.weigh_punctuation(&words.breaks, &mut chart.log_weights);
    }
    chart.inside(rules, &words.rows);
    chart.outside(rules);
}
