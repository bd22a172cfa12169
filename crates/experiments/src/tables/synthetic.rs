//! The CKY tree-LSTM on generated tasks, which need no download.

use std::collections::HashSet;
use std::hash::Hash;

use compsem_corpora::synthetic::{ListOps, ToyInference};
use compsem_training::{Dataset, ModelConfig};

use super::Plan;
use super::sources::Sources;
use crate::table::{Metric, Row, Table, grouped, percent};
use crate::work::classifier::{ClassifierJob, Inputs, Start};
use crate::{Error, Settings};

pub(super) const NAME: &str = "synthetic";

/// The data stays the same whatever the seed of the run.
const DATA_SEED: u64 = 0;
const HELD_OUT: usize = 2000;
const LISTOPS_TOKENS: usize = 20;

pub(super) fn plan(sources: &Sources) -> Result<Plan, Error> {
    let settings = sources.settings;
    let size = |usual| settings.capped(if settings.is_full() { 100_000 } else { usual });
    let grammar = splits(ToyInference::new(DATA_SEED), size(20_000)).map(Dataset::from_nli);
    let listops =
        splits(ListOps::new(DATA_SEED, LISTOPS_TOKENS), size(40_000)).map(Dataset::from_listops);
    let pairs = "pairs from a small English-like grammar";
    let expressions = format!("expressions of at most {LISTOPS_TOKENS} tokens");
    let rows = vec![
        row(settings, "100D CKY on toy inference", pairs, grammar)?,
        row(settings, "100D CKY on short ListOps", &expressions, listops)?,
    ];
    let note = "Test accuracy of the model that did best on dev. No item is in two splits. These tasks show that \
                training works; they reproduce no published figure.";
    Ok(Box::new(Table::new(NAME, "Synthetic tasks", Metric::Accuracy, note, rows)))
}

/// Splits `items` into train, dev and test. Dealing each block of distinct items to all three keeps
/// them alike, since short items run out as the stream goes on.
fn splits<T: Clone + Eq + Hash>(items: impl Iterator<Item = T>, train_size: usize) -> [Vec<T>; 3] {
    let mut seen = HashSet::new();
    let mut distinct = items.filter(|item| seen.insert(item.clone()));
    let [mut train, mut dev, mut test] = [Vec::new(), Vec::new(), Vec::new()];
    for block in 1..=HELD_OUT {
        dev.extend(distinct.next());
        test.extend(distinct.next());
        train.extend(distinct.by_ref().take(train_size * block / HELD_OUT - train.len()));
    }
    [train, dev, test]
}

fn row(
    settings: &Settings,
    system: &str,
    items: &str,
    splits: [Dataset; 3],
) -> Result<Row<ClassifierJob>, Error> {
    let inputs = Inputs::new(splits, Start::Random)?;
    let (train, test) = (grouped(inputs.train.len()), grouped(inputs.test.len()));
    let majority = percent(inputs.test.majority_share());
    let data = format!(
        "Synthetic: {train} training and {test} test {items}; the commonest label scores {majority}"
    );
    let job = super::classifier(settings, inputs, ModelConfig::default());
    Ok(Row::new(system, None, Ok((job, data))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_have_their_sizes_and_share_nothing() {
        let splits = splits((0..).map(|number| number / 3), 777);
        assert_eq!(splits.each_ref().map(Vec::len), [777, HELD_OUT, HELD_OUT]);
        assert_eq!(splits.iter().flatten().collect::<HashSet<_>>().len(), 777 + 2 * HELD_OUT);
    }
}
