//! What chapters 3 to 5 of the thesis, and the tutorial, conclude from these tables.

use super::{
    ADJECTIVE_NOUN, ADJECTIVES, ANOMALY, MITCHELL_LAPATA, RELPRON_FUNCTION, RELPRON_TEST, SVO,
    TRANSITIVE,
};
use crate::claims::Paper::{Thesis, Tutorial};
use crate::claims::{Claim, Comparison};

/// How far below its rival a score may be and still count as level with it.
const MAP_MARGIN: f64 = 0.02;
const CORRELATION_MARGIN: f64 = 0.05;

const PLF: &[&str] =
    &["ANVAN1: PLF with the words' vectors", "ANVAN2: PLF with the words' vectors"];
const ADDITIVE: &[&str] =
    &["adjective-noun: additive", "noun-noun: additive", "verb-object: additive"];
const MULTIPLICATIVE: &[&str] =
    &["adjective-noun: multiplicative", "noun-noun: multiplicative", "verb-object: multiplicative"];
const CONVOLUTION: &[&str] =
    &["adjective-noun: convolution", "noun-noun: convolution", "verb-object: convolution"];
const HEAD_ONLY: &[&str] =
    &["adjective-noun: head only", "noun-noun: head only", "verb-object: head only"];

pub(super) const SVO_ROWS: [&str; 2] =
    ["GS2011: the sentence against the other verb", "GS2011: the two verbs alone"];

pub(in crate::tables) const CLAIMS: &[Claim] = &[
    Claim {
        id: "plf-beats-addition",
        paper: Thesis,
        place: "Table 3.1",
        statement: "On transitive sentences, PLF beats addition",
        tables: &[TRANSITIVE],
        comparisons: &[Comparison::beats(PLF, &["ANVAN1: addition", "ANVAN2: addition"])],
    },
    Claim {
        id: "plf-beats-multi-step",
        paper: Thesis,
        place: "Table 3.1",
        statement: "PLF's verb matrices beat verb tensors from multi-step regression",
        tables: &[TRANSITIVE],
        comparisons: &[Comparison::beats(PLF, &["ANVAN1: multi-step", "ANVAN2: multi-step"])],
    },
    Claim {
        id: "splf-keeps-up-with-addition",
        paper: Thesis,
        place: "Table 4.1",
        statement: "On relative clauses, SPLF is level with or above addition",
        tables: &[RELPRON_TEST],
        comparisons: &[Comparison::keeps_up_with(&["SPLF"], &["Addition"], MAP_MARGIN)],
    },
    Claim {
        id: "splf-beats-plf",
        paper: Thesis,
        place: "Table 4.1",
        statement: "Adding the head noun (SPLF) beats passing it through the verb (PLF)",
        tables: &[RELPRON_TEST],
        comparisons: &[Comparison::beats(&["SPLF"], &["PLF"])],
    },
    Claim {
        id: "plf-beats-pronoun-functors",
        paper: Thesis,
        place: "Table 4.1",
        statement: "PLF beats both learned relative pronouns, FPLF and RPTensor",
        tables: &[RELPRON_TEST],
        comparisons: &[
            Comparison::beats(&["PLF"], &["FPLF"]),
            Comparison::beats(&["PLF"], &["RPTensor"]),
        ],
    },
    Claim {
        id: "fplf-beats-rptensor",
        paper: Thesis,
        place: "Table 4.1",
        statement: "The pronoun does better as two matrices (FPLF) than as a tensor",
        tables: &[RELPRON_TEST],
        comparisons: &[Comparison::beats(&["FPLF"], &["RPTensor"])],
    },
    Claim {
        id: "varg-beats-vhn",
        paper: Thesis,
        place: "Table 4.1",
        statement: "The verb with its argument says more than the verb with the head noun",
        tables: &[RELPRON_TEST],
        comparisons: &[Comparison::beats(&["VArg"], &["VHn"])],
    },
    Claim {
        id: "head-noun-helps",
        paper: Thesis,
        place: "Table 4.1",
        statement: "The head noun still helps: SPLF beats the verb with its argument alone",
        tables: &[RELPRON_TEST],
        comparisons: &[Comparison::beats(&["SPLF"], &["VArg"])],
    },
    Claim {
        id: "fplf-suffers-on-objects",
        paper: Thesis,
        place: "Table 4.2",
        statement: "FPLF does better on subject clauses than on the rarer object clauses",
        tables: &[RELPRON_FUNCTION],
        comparisons: &[Comparison::beats_on_other_items(&["Subject: FPLF"], &["Object: FPLF"])],
    },
    Claim {
        id: "matrices-keep-up-with-vectors",
        paper: Thesis,
        place: "Table 5.1",
        statement: "Adjectives' matrices tell similarity about as well as their vectors do",
        tables: &[ADJECTIVES],
        comparisons: &[Comparison::keeps_up_with(
            &["Adjectives: TBSG"],
            &["Adjectives: baseline skip-gram"],
            CORRELATION_MARGIN,
        )],
    },
    Claim {
        id: "tbsg-beats-regression",
        paper: Thesis,
        place: "Table 5.2",
        statement: "Tensor-based skip-gram beats regression on adjective-noun phrases",
        tables: &[ADJECTIVE_NOUN],
        comparisons: &[Comparison::beats(&["TBSG"], &["LR"])],
    },
    Claim {
        id: "tbsg-beats-addition",
        paper: Thesis,
        place: "Table 5.2",
        statement: "Tensor-based skip-gram beats addition on adjective-noun phrases",
        tables: &[ADJECTIVE_NOUN],
        comparisons: &[Comparison::beats(&["TBSG"], &["Baseline skip-gram, addition"])],
    },
    Claim {
        id: "tbsg-detects-anomaly",
        paper: Thesis,
        place: "Table 5.3",
        statement: "Tensor-based skip-gram spots nonsense phrases, by cosine and by density",
        tables: &[ANOMALY],
        comparisons: &[
            Comparison::is_positive(&["Cosine: TBSG"]),
            Comparison::is_positive(&["Density: TBSG"]),
        ],
    },
    Claim {
        id: "multiplication-beats-addition",
        paper: Tutorial,
        place: "Algebraic",
        statement: "Over count vectors, multiplication beats addition",
        tables: &[MITCHELL_LAPATA],
        comparisons: &[Comparison::beats(MULTIPLICATIVE, ADDITIVE)],
    },
    Claim {
        id: "composing-beats-the-head",
        paper: Tutorial,
        place: "Algebraic",
        statement: "Multiplying both words beats taking the head word alone",
        tables: &[MITCHELL_LAPATA],
        comparisons: &[Comparison::beats(MULTIPLICATIVE, HEAD_ONLY)],
    },
    Claim {
        id: "addition-beats-convolution",
        paper: Tutorial,
        place: "Algebraic",
        statement: "Addition beats circular convolution",
        tables: &[MITCHELL_LAPATA],
        comparisons: &[Comparison::beats(ADDITIVE, CONVOLUTION)],
    },
    Claim {
        id: "addition-keeps-up-with-regression",
        paper: Tutorial,
        place: "Syntax-aware",
        statement: "Plain addition keeps up with adjective matrices from regression",
        tables: &[ADJECTIVE_NOUN],
        comparisons: &[Comparison::keeps_up_with(
            &["Baseline skip-gram, addition"],
            &["LR"],
            CORRELATION_MARGIN,
        )],
    },
    Claim {
        id: "arguments-disambiguate-verbs",
        paper: Tutorial,
        place: "Subject, verb and object",
        statement: "A verb composed with its subject and object by latent factors beats the verb alone",
        tables: &[SVO],
        comparisons: &[Comparison::beats(&[SVO_ROWS[0]], &[SVO_ROWS[1]])],
    },
];
