//! The area under the ROC curve.

/// The chance that an item of the class scores above an item outside it, with a tie as a half. Takes
/// each item's score and whether it is of the class. Returns `None` unless there are both kinds.
pub fn area_under_roc(items: impl IntoIterator<Item = (f64, bool)>) -> Option<f64> {
    let mut items = Vec::from_iter(items);
    items.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut members = 0.0;
    let mut others = 0.0;
    let mut wins = 0.0;
    for ties in items.chunk_by(|a, b| a.0 == b.0) {
        let tied_members = ties.iter().filter(|item| item.1).count() as f64;
        let tied_others = ties.len() as f64 - tied_members;
        wins += tied_members * (others + tied_others / 2.0);
        members += tied_members;
        others += tied_others;
    }
    (members * others > 0.0).then(|| wins / (members * others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_counts_and_a_tie_is_half_a_win() {
        let items = [(0.9, true), (0.1, false), (0.4, true), (0.4, false), (0.5, false)];
        assert_eq!(area_under_roc(items), Some(4.5 / 6.0));
        assert_eq!(area_under_roc([(0.9, true)]), None);
    }
}
