//! Dot plots, as positions along a strip that the page's style sheet draws.

use serde::Serialize;

/// The share of a strip that is left free at each end, so that a dot there is whole.
const PADDING: f64 = 0.04;

/// The scale that the strips of one table share.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) low: f64,
    pub(super) high: f64,
    is_logarithmic: bool,
}

/// Percentages of a strip's width.
#[derive(Serialize)]
pub(super) struct Dots {
    ours: Option<f64>,
    interval: Option<[f64; 2]>,
    published: Option<f64>,
    /// A line to read the dots against, such as zero.
    mark: Option<f64>,
}

impl Axis {
    /// The shortest axis that has all of `values`, which must be positive if it is logarithmic.
    pub(super) fn over(values: impl IntoIterator<Item = f64>, is_logarithmic: bool) -> Self {
        let mut low = f64::INFINITY;
        let mut high = f64::NEG_INFINITY;
        for value in values {
            low = low.min(value);
            high = high.max(value);
        }
        Self { low, high, is_logarithmic }
    }

    /// `mark` is left out if it is off the axis.
    pub(super) fn dots(
        self,
        ours: Option<f64>,
        interval: Option<[f64; 2]>,
        published: Option<f64>,
        mark: f64,
    ) -> Dots {
        let place = |value| self.place(value);
        Dots {
            ours: ours.map(place),
            interval: interval.map(|bounds| bounds.map(place)),
            published: published.map(place),
            mark: (self.low..=self.high).contains(&mark).then(|| place(mark)),
        }
    }

    fn place(self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_logarithmic { value.ln() } else { value };
        let length = scaled(self.high) - scaled(self.low);
        let share = if length > 0.0 { (scaled(value) - scaled(self.low)) / length } else { 0.5 };
        (1000.0 * (PADDING + (1.0 - 2.0 * PADDING) * share)).round() / 10.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_spreads_its_values_over_the_strip() {
        let dots =
            Axis::over([10.0, 1000.0], true).dots(Some(100.0), Some([10.0, 1000.0]), None, 0.0);
        assert_eq!((dots.ours, dots.interval, dots.mark), (Some(50.0), Some([4.0, 96.0]), None));
        assert_eq!(Axis::over([-1.0, 3.0], false).dots(None, None, None, 0.0).mark, Some(27.0));
        assert_eq!(Axis::over([0.5], false).dots(Some(0.5), None, None, 0.0).ours, Some(50.0));
    }
}
