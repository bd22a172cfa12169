//! Refusing a setting that is out of its range.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

use num_traits::AsPrimitive;

/// The finite numbers above zero.
pub const POSITIVE: (Bound<f64>, Bound<f64>) =
    (Bound::Excluded(0.0), Bound::Excluded(f64::INFINITY));

/// A setting's value is not in its range.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{setting} must be {allowed}, not {value}")]
#[non_exhaustive]
pub struct OutOfRange {
    /// The setting in words, such as `the learning rate`.
    pub setting: &'static str,
    /// The value that was given.
    pub value: f64,
    /// The range in words, such as `from 1 to 4096`.
    pub allowed: String,
}

/// Refuses a `value` outside `range`. A setting that is `None` passes, and NaN never does.
pub fn check_range<T: PartialOrd + Display + AsPrimitive<f64>>(
    setting: &'static str,
    value: impl Into<Option<T>>,
    range: impl RangeBounds<T>,
) -> Result<(), OutOfRange> {
    let Some(value) = value.into().filter(|value| !range.contains(value)) else { return Ok(()) };
    let lower = match range.start_bound() {
        Bound::Included(start) => format!("at least {start}"),
        Bound::Excluded(start) => format!("above {start}"),
        Bound::Unbounded => "a number".to_owned(),
    };
    let allowed = match (range.start_bound(), range.end_bound()) {
        (Bound::Included(start), Bound::Included(end)) => format!("from {start} to {end}"),
        (_, Bound::Included(end)) => format!("{lower} and at most {end}"),
        (_, Bound::Excluded(end)) if end.as_().is_finite() => format!("{lower} and below {end}"),
        _ => lower,
    };
    // By way of its digits, so that 0.1 as an `f32` is not shown as 0.10000000149.
    Err(OutOfRange { setting, value: value.to_string().parse().unwrap_or(f64::NAN), allowed })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_setting_its_range_and_the_value() {
        let refusals = [
            check_range("the size", 0_usize, 1..=4096),
            check_range("dropout", 1.1_f32, 0.0..1.0),
            check_range("the rate", f64::INFINITY, POSITIVE),
            check_range("the weight", Some(f64::NAN), 0.0..),
        ];
        let expected = [
            "the size must be from 1 to 4096, not 0",
            "dropout must be at least 0 and below 1, not 1.1",
            "the rate must be above 0, not inf",
            "the weight must be at least 0, not NaN",
        ];
        assert_eq!(refusals.map(|refusal| refusal.unwrap_err().to_string()), expected);
        assert_eq!(check_range("the size", 4096_usize, 1..=4096), Ok(()));
        assert_eq!(check_range("the limit", None::<usize>, 1_usize..), Ok(()));
    }
}
