//! Scores of a ranked list. None depends on the order in which tied items are given.

/// Items in descending order of score, of which at least one is relevant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ranking {
    /// For each run of tied items: how many there are, and how many are relevant.
    runs: Vec<(usize, usize)>,
    relevant: usize,
}

impl Ranking {
    /// Ranks (score, is relevant) pairs. Returns `None` if none is relevant.
    pub fn of(items: impl IntoIterator<Item = (f64, bool)>) -> Option<Self> {
        let mut items: Vec<_> = items.into_iter().collect();
        items.sort_by(|a, b| b.0.total_cmp(&a.0));
        let runs: Vec<_> = items
            .chunk_by(|a, b| a.0 == b.0)
            .map(|run| (run.len(), run.iter().filter(|item| item.1).count()))
            .collect();
        let relevant = runs.iter().map(|run| run.1).sum();
        (relevant > 0).then_some(Self { runs, relevant })
    }

    /// The mean precision at the relevant items. As in scikit-learn, tied items all take the
    /// precision after the last of them.
    pub fn average_precision(&self) -> f64 {
        let mut seen = 0;
        let mut found = 0;
        let mut sum = 0.0;
        for &(items, relevant) in &self.runs {
            seen += items;
            found += relevant;
            sum += (relevant * found) as f64 / seen as f64;
        }
        sum / self.relevant as f64
    }

    /// One over the rank of the first relevant item, averaged over the orders of tied items.
    pub fn reciprocal_rank(&self) -> f64 {
        let first = self.runs.iter().position(|run| run.1 > 0).expect("an item is relevant");
        let above: usize = self.runs[..first].iter().map(|run| run.0).sum();
        let (items, relevant) = self.runs[first];
        let mut none_yet = 1.0;
        let mut sum = 0.0;
        for place in 0..=items - relevant {
            let chance = relevant as f64 / (items - place) as f64;
            sum += none_yet * chance / (above + place + 1) as f64;
            none_yet *= 1.0 - chance;
        }
        sum
    }

    /// The share of the relevant items that are among the first `rank`, averaged over the orders
    /// of tied items.
    pub fn recall_at(&self, rank: usize) -> f64 {
        let mut left = rank;
        let mut found = 0.0;
        for &(items, relevant) in &self.runs {
            found += (relevant * left.min(items)) as f64 / items as f64;
            left = left.saturating_sub(items);
        }
        found / self.relevant as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_give_the_mean_over_their_orders() {
        let tied = Ranking::of([(0.0, true), (-0.0, false), (0.0, true), (5.0, false)]).unwrap();
        let orders = [1.5, 2.5, 3.5].map(|place| {
            Ranking::of([(2.0, true), (place, false), (3.0, true), (5.0, false)]).unwrap()
        });
        let mean = |score: &dyn Fn(&Ranking) -> f64| orders.iter().map(score).sum::<f64>() / 3.0;
        assert!((tied.reciprocal_rank() - mean(&Ranking::reciprocal_rank)).abs() < 1e-12);
        for rank in 0..6 {
            assert!((tied.recall_at(rank) - mean(&|order| order.recall_at(rank))).abs() < 1e-12);
        }
        assert_eq!((orders[0].reciprocal_rank(), orders[0].recall_at(2)), (0.5, 0.5));
        assert_eq!(Ranking::of([(1.0, false)]), None);
    }
}
