//! How much each label counts: in the loss, and in the choice of the model to keep.

use serde::Serialize;

/// How much the examples of each label count in a classifier's loss.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClassWeights {
    /// [`Balanced`](Self::Balanced) if the commonest label has [`UNBALANCED`](Self::UNBALANCED) times
    /// the examples of the rarest, and otherwise [`Equal`](Self::Equal). A model that is balanced in this
    /// way is then shifted, so that it gives rare labels about as often as dev has them.
    #[default]
    Auto,
    /// Every example counts the same.
    Equal,
    /// Every label counts the same, however many examples it has.
    Balanced,
    /// The weights of some labels, by name. The others have 1.
    Given(Vec<(String, f32)>),
}

impl ClassWeights {
    /// The ratio between two labels' counts from which data is unbalanced.
    pub const UNBALANCED: usize = 3;
}

/// The figure on dev that picks a classifier and stops its training.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DevMetric {
    /// The share of right answers.
    #[default]
    Accuracy,
    /// The mean of the labels' F1.
    MacroF1,
    /// The area under the ROC curve, for two labels.
    Auc,
    /// The negative of the mean cross-entropy, after calibration.
    Loss,
}

impl DevMetric {
    /// Formats a value of this metric.
    pub(crate) fn show(self, value: f64) -> String {
        match self {
            Self::Accuracy => format!("{:.2}%", 100.0 * value),
            Self::MacroF1 => format!("macro-F1 {value:.3}"),
            Self::Auc => format!("AUC {value:.3}"),
            Self::Loss => format!("loss {:.3}", -value),
        }
    }
}
