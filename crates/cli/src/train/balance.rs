//! The flags for labels that are not equally common, or equally important.

use clap::Args;
use compsem_training::{ClassWeights, DevMetric, Schedule};

use crate::options::{Choice, one_of, with_default};

const METRICS: &[Choice<DevMetric>] = &[
    ("accuracy", DevMetric::Accuracy, "the share of right answers"),
    ("macro-f1", DevMetric::MacroF1, "the mean of the labels' F1"),
    ("auc", DevMetric::Auc, "the area under the ROC curve, for two labels"),
    ("loss", DevMetric::Loss, "the cross-entropy, after calibration"),
];

#[derive(Args)]
#[command(next_help_heading = "Labels")]
pub(super) struct BalanceFlags {
    #[arg(long, value_name = "WEIGHTS", value_parser = parse_weights, help = with_default(
        "How much each label counts in the loss: equal, balanced, or a list such as spam=5,ham=1",
        format!("balanced if one label is {} times as common as another", ClassWeights::UNBALANCED),
    ))]
    class_weights: Option<ClassWeights>,
    /// What picks the model to keep [default: accuracy; macro-f1 if the labels have weights, or auc for two unbalanced ones]
    #[arg(long, value_name = "METRIC", value_parser = one_of(METRICS))]
    dev_metric: Option<DevMetric>,
}

fn parse_weights(text: &str) -> Result<ClassWeights, String> {
    let parse_item = |item: &str| {
        let (label, weight) = item.rsplit_once('=')?;
        Some((label.trim().to_owned(), weight.trim().parse().ok()?))
    };
    match text {
        "equal" => Ok(ClassWeights::Equal),
        "balanced" => Ok(ClassWeights::Balanced),
        list => (list.split(',').map(parse_item).collect::<Option<_>>().map(ClassWeights::Given))
            .ok_or_else(|| "give equal, balanced, or a list such as spam=5,ham=1".to_owned()),
    }
}

impl BalanceFlags {
    /// Most `phrases` of the Sentiment Treebank are neutral, but the sentences that are scored are not.
    pub(super) fn apply(&self, schedule: &mut Schedule, phrases: bool) {
        let usual = if phrases { ClassWeights::Equal } else { ClassWeights::Auto };
        schedule.class_weights = self.class_weights.clone().unwrap_or(usual);
        schedule.dev_metric = self.dev_metric;
    }
}
