//! The spans of a sentence: their order in a chart, their weights, and the best tree among them.

use std::ops::Range;

/// The logarithm of the weight of a span that crosses punctuation and ends within a later piece.
const ENDS_WITHIN: f32 = -3.0;
/// The same for a span that crosses punctuation and starts within an earlier piece.
const STARTS_WITHIN: f32 = -1.0;

/// Numbers the spans of a sentence of this many words: by width, and then from the left.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spans(pub(crate) usize);

impl Spans {
    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.0 * (self.0 + 1) / 2
    }

    #[inline(always)]
    pub(crate) fn at(self, start: usize, width: usize) -> usize {
        self.count() - Self(self.0 + 1 - width).count() + start
    }

    #[inline(always)]
    pub(crate) fn of_width(self, width: usize) -> Range<usize> {
        self.at(0, width)..self.at(self.0 + 1 - width, width)
    }

    /// The spans of two words or more in the binary tree with the greatest sum of `scores`.
    pub(crate) fn best_tree(self, scores: &[f32]) -> Vec<Range<usize>> {
        let mut totals = scores.to_vec();
        let mut left_widths = vec![0; scores.len()];
        for width in 2..=self.0 {
            for start in 0..=self.0 - width {
                let total = |left| {
                    totals[self.at(start, left)] + totals[self.at(start + left, width - left)]
                };
                // A tie goes to the right-branching tree.
                let best = (2..width)
                    .fold(1, |best, left| if total(left) > total(best) { left } else { best });
                let below = total(best);
                totals[self.at(start, width)] += below;
                left_widths[self.at(start, width)] = best;
            }
        }
        let mut tree = Vec::new();
        let mut open = vec![Range { start: 0, end: self.0 }];
        while let Some(span) = open.pop() {
            if span.len() > 1 {
                let middle = span.start + left_widths[self.at(span.start, span.len())];
                open.extend([span.start..middle, middle..span.end]);
                tree.push(span);
            }
        }
        tree
    }

    /// Lowers the log weights of the spans that cut across punctuation (Spitkovsky et al. 2011).
    /// `breaks` are the words that follow a mark, in rising order.
    pub(crate) fn weigh_punctuation(self, breaks: &[usize], log_weights: &mut [f32]) {
        let is_edge = |at: usize| at == 0 || at == self.0 || breaks.binary_search(&at).is_ok();
        for start in 0..self.0 {
            let next_break = breaks.iter().copied().find(|&at| at > start).unwrap_or(self.0);
            for end in next_break + 1..=self.0 {
                let weight = &mut log_weights[self.at(start, end - start)];
                *weight += if is_edge(end) { 0.0 } else { ENDS_WITHIN };
                *weight += if is_edge(start) { 0.0 } else { STARTS_WITHIN };
            }
        }
    }
}
