//! The ways to compose a phrase.

use compsem_corpora::PhraseKind;

/// A way to compose a phrase. Below, u is a functor's vector, v its argument's, and V its matrix;
/// in a clause, h is the head noun or the subject, and a the other noun.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Model {
    /// The sum of the words.
    Addition,
    /// The element-wise product of the words.
    Multiplication,
    /// The argument alone: v, or in a clause a.
    Argument,
    /// The verb or the modifier alone: u.
    Verb,
    /// The syntactic head.
    Head,
    /// u + v + those of u's neighbours that are nearest to v.
    Kintsch,
    /// The outer product u ⊗ v.
    TensorProduct,
    /// The circular convolution of u and v.
    Convolution,
    /// The weighted sum αu + (1 − α)v.
    WeightedAddition,
    /// v stretched along u: (u·u)v + (λ − 1)(u·v)u.
    Dilation,
    /// The phrase's own vector.
    TargetUnit,
    /// Two matrices that all words share: Au + Bv (Guevara 2010).
    FullAddition,
    /// The practical lexical function (PLF): Vv (Baroni and Zamparelli 2010). A clause is V′h + Va,
    /// where V′ is the verb's matrix for h (Gupta et al. 2015).
    Plf,
    /// PLF plus u, as Paperno et al. (2014) had it.
    PlfOriginal,
    /// Simplified PLF: h + Va.
    Splf,
    /// The verb applied to its argument alone: Va.
    Varg,
    /// The verb applied to the head noun alone: V′h.
    Vhn,
    /// Full PLF: R′h + RVa, where R′ and R are the relative pronoun's matrices.
    Fplf,
    /// The relative pronoun's tensor, contracted with Va and h.
    RpTensor,
    /// (Σ subject ⊗ object) ⊙ (h ⊗ a) (Grefenstette and Sadrzadeh 2011).
    Relational,
    /// The verb's outer product with itself, applied to the nouns: (u ⊗ u) ⊙ (h ⊗ a).
    Kronecker,
    /// The verb's tensor from multi-step regression (Grefenstette et al. 2013).
    MultiStep,
    /// The verb's tensor of low rank (Fried et al. 2015).
    LowRank,
}

const NAMES: [(Model, &str, &str); 23] = [
    (Model::Addition, "addition", "the sum of the words"),
    (Model::Multiplication, "multiplication", "the element-wise product of the words"),
    (Model::Argument, "argument", "the argument alone"),
    (Model::Verb, "verb", "the verb or the modifier alone"),
    (Model::Head, "head", "the head alone"),
    (Model::Kintsch, "kintsch", "addition, with the functor's neighbours nearest to its argument"),
    (Model::TensorProduct, "tensor-product", "the outer product of two words"),
    (Model::Convolution, "convolution", "the circular convolution of two words"),
    (Model::WeightedAddition, "weighted-addition", "the weighted sum of two words"),
    (Model::Dilation, "dilation", "one word stretched along the other"),
    (Model::TargetUnit, "target-unit", "the phrase's own vector"),
    (Model::FullAddition, "full-addition", "Guevara's two matrices for all words"),
    (Model::Plf, "plf", "each functor's matrix times its argument"),
    (Model::PlfOriginal, "plf-original", "plf, plus each functor's vector"),
    (Model::Splf, "splf", "the head noun, plus the verb's matrix times its argument"),
    (Model::Varg, "varg", "the verb's matrix times its argument"),
    (Model::Vhn, "vhn", "the verb's matrix times the head noun"),
    (Model::Fplf, "fplf", "SPLF through two matrices of the relative pronoun"),
    (Model::RpTensor, "rptensor", "SPLF through the relative pronoun's tensor"),
    (Model::Relational, "relational", "the verb's sum of subject-object outer products"),
    (Model::Kronecker, "kronecker", "the verb's outer product with itself"),
    (Model::MultiStep, "multi-step", "the verb's tensor from multi-step regression"),
    (Model::LowRank, "low-rank", "the verb's tensor of low rank"),
];

impl Model {
    /// Every model.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|(model, ..)| *model)
    }

    /// The model's name, such as `rptensor`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// What the model computes, in a few words.
    pub fn description(self) -> &'static str {
        NAMES[self as usize].2
    }

    /// Whether the model is defined for a whole phrase of this kind.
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
