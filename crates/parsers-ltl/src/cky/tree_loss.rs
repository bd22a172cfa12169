//! Teaching a chart from given trees.

use compsem_corpora::Tree;
use compsem_tensor::{Ragged, Tensor};
use compsem_treelstm::{Forest, Scorer};

/// Cosines lie within ±1, so at the annealed softmax's first temperature no choice could be sure,
/// and at its last the gradient would drown the task's.
const TEMPERATURE: f64 = 0.1;

/// Over the branches of the trees, the mean of −log p(the span splits between two of its
/// children). A branch that allows all of the chart's splits, or none, is left out.
///
/// The chart does not hand out its candidates, so the few that are needed are joined again.
pub(super) fn mean(
    forest: &mut Forest,
    scorer: &dyn Scorer,
    trees: &[Tree],
    band: usize,
) -> Option<Tensor> {
    let mut candidates = Vec::new();
    let mut masks = Vec::new();
    let mut sizes = Vec::new();
    for (sentence, tree) in trees.iter().enumerate() {
        for (span, children) in tree.spans().iter().zip(tree.children()) {
            let middles = span.end.saturating_sub(band).max(span.start + 1)..span.end;
            let is_given =
                |middle| children.iter().any(|&child| tree.span_of(child).start == middle);
            let given: Vec<bool> = middles.clone().map(is_given).collect();
            let is_pruned = span.start > 0 && span.len() > band;
            if is_pruned || !given.contains(&true) || !given.contains(&false) {
                continue;
            }
            for middle in middles {
                let [left, right] =
                    [span.start..middle, middle..span.end].map(|part| forest.mix(sentence, part));
                candidates.push(forest.join(left, right));
            }
            masks.extend(given.iter().map(|&given| if given { 0.0 } else { f32::NEG_INFINITY }));
            sizes.push(given.len());
        }
    }
    (!sizes.is_empty()).then(|| {
        let scores = scorer.energies(&forest.states(&candidates)) / TEMPERATURE;
        let ragged = Ragged::new(&sizes, scores.device());
        let masks = Tensor::from_slice(&masks).to_device(scores.device());
        let log_total = |scores: &Tensor| ragged.pad(scores).logsumexp(1, false);
        (log_total(&scores) - log_total(&(masks + &scores))).mean(None)
    })
}
