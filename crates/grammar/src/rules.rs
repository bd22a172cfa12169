//! The probabilities of a simple PCFG (Liu et al. 2023), and the way back from counts to weights.
//!
//! A phrase draws its two children independently: p(A → B C) = L[A, B] · R[A, C].

use compsem_tensor::kernels::{Packed, Rows, add, add_scaled, dot_product, scale};

use crate::phases::{Draw, Relation, Shape, Turn};
use crate::softmax::{Softmax, transpose};

/// The kinds of symbol, as indices.
pub(crate) const PHRASES: usize = 0;
pub(crate) const TAGS: usize = 1;

/// How often each rule is expected to have been used in some sentences.
#[derive(Debug, Default)]
pub(crate) struct Counts {
    pub(crate) root: Vec<f32>,
    /// For each child, the counts of its parents on the left and then on the right, each still to be
    /// multiplied by the rule's probability: `[symbols, 2 × phrases]`.
    pub(crate) children: Rows,
    /// The words in turn, and each one's counts over the tags.
    pub(crate) words: Vec<usize>,
    pub(crate) tags: Rows,
}

impl Counts {
    pub(crate) fn clear(&mut self, phrases: usize) {
        self.root = vec![0.0; phrases];
        self.children.zero(3 * phrases, 2 * phrases);
        self.words.clear();
        self.tags.reset(2 * phrases);
    }
}

#[derive(Debug)]
pub(crate) struct Rules {
    pub(crate) shape: Shape,
    /// Each phrase's probability of being the root.
    pub(crate) root: Vec<f32>,
    /// For each child, L's column and then R's: `[symbols, 2 × phrases]`.
    pub(crate) children: Rows,
    /// The rows of `children` for phrases and for tags, and their transposes.
    pub(crate) upwards: [Packed; 2],
    pub(crate) downwards: [Packed; 2],
    pub(crate) emissions: Softmax,
    choices: Softmax,
    child_queries: Rows,
    word_queries: Rows,
    scratch: Rows,
}

impl Rules {
    pub(crate) fn new(shape: Shape, weights: &[f32]) -> Self {
        let mut rules = Self {
            shape,
            root: Vec::new(),
            children: Rows::default(),
            upwards: Default::default(),
            downwards: Default::default(),
            emissions: Softmax::default(),
            choices: Softmax::default(),
            child_queries: Rows::default(),
            word_queries: Rows::default(),
            scratch: Rows::default(),
        };
        rules.update(weights);
        rules
    }

    /// The turns for left children, right children and words.
    fn turns(&self) -> [Turn; 3] {
        let shape @ Shape { phrases, .. } = self.shape;
        [
            Turn { shape, relation: Relation::Left, parents: 0..phrases, draw: Draw::Child },
            Turn { shape, relation: Relation::Right, parents: 0..phrases, draw: Draw::Child },
            Turn {
                shape,
                relation: Relation::Emit,
                parents: phrases..3 * phrases,
                draw: Draw::Word,
            },
        ]
    }

    fn root_logits(&self, weights: &[f32]) -> Vec<f32> {
        let shape = self.shape;
        let factor = weights[shape.log_scale(Draw::Root)].exp();
        let root = &weights[shape.relation(Relation::Root)];
        let phrases = weights[shape.symbols(0..shape.phrases)].chunks(shape.size);
        phrases.map(|phrase| factor * dot_product(root, phrase)).collect()
    }

    /// Computes the probabilities that `weights` give.
    pub(crate) fn update(&mut self, weights: &[f32]) {
        let shape @ Shape { phrases, size, .. } = self.shape;
        self.root = self.root_logits(weights).into_iter().map(f32::exp).collect();
        let sum: f32 = self.root.iter().sum();
        scale(&mut self.root, sum.recip());

        let [left, right, emit] = self.turns();
        self.child_queries.reshape(2 * phrases, size);
        left.forward(weights, self.child_queries.span_mut(0..phrases));
        right.forward(weights, self.child_queries.span_mut(phrases..2 * phrases));
        self.choices.forward(&weights[shape.symbols(0..3 * phrases)], &self.child_queries);
        self.children.reshape(3 * phrases, 2 * phrases);
        for child in 0..3 * phrases {
            self.choices.probabilities(child, self.children.row_mut(child));
        }
        for (kind, symbols) in [(PHRASES, 0..phrases), (TAGS, phrases..3 * phrases)] {
            let rows = self.children.span(symbols.clone());
            self.scratch.reshape(symbols.len(), 2 * phrases);
            self.scratch.span_mut(0..symbols.len()).copy_from_slice(rows);
            self.upwards[kind].pack(&self.scratch);
            transpose(rows, 2 * phrases, &mut self.scratch);
            self.downwards[kind].pack(&self.scratch);
        }

        self.word_queries.reshape(2 * phrases, size);
        emit.forward(weights, self.word_queries.span_mut(0..2 * phrases));
        self.emissions.forward(&weights[shape.word_values()], &self.word_queries);
    }

    /// Writes the gradient of the negative log-likelihood that has these `counts`. The probabilities
    /// must be [updated](Self::update) afterwards.
    pub(crate) fn backward(&mut self, weights: &[f32], counts: &[&Counts], gradient: &mut [f32]) {
        let shape @ Shape { phrases, size, .. } = self.shape;
        let [left, right, emit] = self.turns();
        gradient[..shape.symbols(0..0).start].fill(0.0);
        gradient[shape.word_values().end..].fill(0.0);

        self.scratch.zero(3 * phrases, 2 * phrases);
        let totals = self.scratch.span_mut(0..3 * phrases);
        counts.iter().for_each(|counts| add(totals, counts.children.all()));
        totals.iter_mut().zip(self.children.all()).for_each(|(total, rule)| *total *= rule);
        let drawn = Vec::from_iter(totals.chunks(2 * phrases).enumerate());
        let symbols = shape.symbols(0..3 * phrases);
        let queries = &self.child_queries;
        let by_queries = self.choices.backward(
            &weights[symbols.clone()],
            queries,
            &drawn,
            &mut gradient[symbols],
        );
        let (by_left, by_right) = by_queries.split_at(phrases * size);
        left.backward(weights, queries.span(0..phrases), by_left, gradient);
        right.backward(weights, queries.span(phrases..2 * phrases), by_right, gradient);

        let drawn = counts.iter().flat_map(|counts| {
            counts.words.iter().copied().zip(counts.tags.all().chunks(2 * phrases))
        });
        let words = shape.word_values();
        let queries = &self.word_queries;
        let by_queries = self.emissions.backward(
            &weights[words.clone()],
            queries,
            &Vec::from_iter(drawn),
            &mut gradient[words],
        );
        emit.backward(weights, queries.all(), &by_queries, gradient);
        self.root_backward(weights, counts, gradient);
    }

    fn root_backward(&self, weights: &[f32], counts: &[&Counts], gradient: &mut [f32]) {
        let shape = self.shape;
        let mut drawn = vec![0.0; shape.phrases];
        counts.iter().for_each(|counts| add(&mut drawn, &counts.root));
        let sentences: f32 = drawn.iter().sum();
        let factor = weights[shape.log_scale(Draw::Root)].exp();
        let root = shape.relation(Relation::Root);
        for (symbol, logit) in self.root_logits(weights).into_iter().enumerate() {
            let by_logit = self.root[symbol] * sentences - drawn[symbol];
            let phrase = shape.symbols(symbol..symbol + 1);
            add_scaled(&mut gradient[phrase.clone()], factor * by_logit, &weights[root.clone()]);
            add_scaled(&mut gradient[root.clone()], factor * by_logit, &weights[phrase]);
            gradient[shape.log_scale(Draw::Root)] += by_logit * logit;
        }
    }
}
