//! The ways to compose a phrase.

use compsem_corpora::PhraseKind;

/// A way to compose a phrase. Below, u is a functor's vector, v its argument's, and V its matrix;
/// in a clause, h is the head noun or the subject, and a the other noun.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// The sum of the words.
    Addition,
    /// Their element-wise product.
    Multiplication,
    /// v, or a.
    Argument,
    /// u: the verb, or the modifier.
    Verb,
    /// The syntactic head.
    Head,
    /// u + v + those of u's neighbours that are nearest to v.
    Kintsch,
    /// u ⊗ v.
    TensorProduct,
    /// The circular convolution of u and v.
    Convolution,
    /// αu + (1 − α)v.
    WeightedAddition,
    /// (u·u)v + (λ − 1)(u·v)u.
    Dilation,
    /// The phrase's own vector.
    TargetUnit,
    /// Au + Bv (Guevara 2010).
    FullAddition,
    /// Vv (Baroni and Zamparelli 2010), and V′h + Va for a clause (Gupta et al. 2015).
    Plf,
    /// The same plus u, as Paperno et al. (2014) had it.
    PlfOriginal,
    /// h + Va.
    Splf,
    /// Va.
    Varg,
    /// V′h.
    Vhn,
    /// R′h + RVa.
    Fplf,
    /// The relative pronoun's tensor, contracted with Va and h.
    RpTensor,
    /// (Σ subject ⊗ object) ⊙ (h ⊗ a) (Grefenstette and Sadrzadeh 2011).
    Relational,
    /// (u ⊗ u) ⊙ (h ⊗ a).
    Kronecker,
    /// The verb's tensor from multi-step regression (Grefenstette et al. 2013).
    MultiStep,
    /// The verb's tensor of low rank (Fried et al. 2015).
    LowRank,
}

const NAMES: [(Model, &str, &str); 23] = [
    (Model::Addition, "addition", "the sum of the words"),
    (Model::Multiplication, "multiplication", "their element-wise product"),
    (Model::Argument, "argument", "the argument alone"),
    (Model::Verb, "verb", "the verb or the modifier alone"),
    (Model::Head, "head", "the head alone"),
    (Model::Kintsch, "kintsch", "addition, with the functor's neighbours nearest to its argument"),
    (Model::TensorProduct, "tensor-product", "the outer product of two words"),
    (Model::Convolution, "convolution", "their circular convolution"),
    (Model::WeightedAddition, "weighted-addition", "their weighted sum"),
    (Model::Dilation, "dilation", "one word stretched along the other"),
    (Model::TargetUnit, "target-unit", "the phrase's own vector"),
    (Model::FullAddition, "full-addition", "Guevara's two matrices for all words"),
    (Model::Plf, "plf", "each functor's matrix times its argument"),
    (Model::PlfOriginal, "plf-original", "the same, plus each functor's vector"),
    (Model::Splf, "splf", "the head noun, plus the verb's matrix times its argument"),
    (Model::Varg, "varg", "the verb's matrix times its argument"),
    (Model::Vhn, "vhn", "the verb's matrix times the head noun"),
    (Model::Fplf, "fplf", "SPLF through two matrices of the relative pronoun"),
    (Model::RpTensor, "rptensor", "SPLF through the relative pronoun's tensor"),
    (
        Model::Relational,
        "relational",
        "Grefenstette and Sadrzadeh's sum of subject-object products",
    ),
    (Model::Kronecker, "kronecker", "the verb's outer product with itself"),
    (Model::MultiStep, "multi-step", "the verb's tensor from multi-step regression"),
    (Model::LowRank, "low-rank", "the verb's tensor of low rank"),
];

impl Model {
    /// Every model.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(model, ..)| *model)
    }

    /// Such as `rptensor`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// What it computes, in a few words.
    pub fn description(self) -> &'static str {
        NAMES[self as usize].2
    }

    /// Whether it is defined for a whole phrase of this kind.
    pub fn composes(self, kind: PhraseKind) -> bool {
        match self {
            Self::Kintsch
            | Self::TensorProduct
            | Self::Convolution
            | Self::WeightedAddition
            | Self::Dilation
            | Self::TargetUnit
            | Self::FullAddition => kind.words() == 2,
            Self::Splf | Self::Varg | Self::Vhn => kind.words() == 3,
            Self::Relational | Self::Kronecker | Self::MultiStep | Self::LowRank => {
                kind == PhraseKind::SubjectVerbObject
            }
            Self::Fplf | Self::RpTensor => {
                matches!(kind, PhraseKind::SubjectRelative | PhraseKind::ObjectRelative)
            }
            _ => true,
        }
    }

    /// The model for a phrase within the whole.
    pub(super) fn for_parts(self) -> Self {
        match self {
            Self::Splf | Self::Varg | Self::Vhn | Self::Fplf | Self::RpTensor => Self::Plf,
            Self::MultiStep | Self::LowRank => Self::Plf,
            Self::Relational | Self::Kronecker => Self::Multiplication,
            Self::Argument | Self::Verb => Self::Head,
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_names_are_in_the_order_of_the_variants() {
        assert!(super::Model::all().enumerate().all(|(at, model)| model as usize == at));
    }
}
