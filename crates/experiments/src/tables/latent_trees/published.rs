//! Chapter 8's figures, as percentages, and what it concludes from them.

use compsem_training::{EncoderSpec, encoders};

use super::{NAME, SELF_F1, TREE_F1};
use crate::claims::{Claim, Comparison, Paper};

/// The thesis's own two parsers come first.
pub(super) const PARSERS: [(&str, &EncoderSpec); 5] = [
    ("100D CKY", &encoders::CKY_ST),
    ("100D shift-reduce", &encoders::SHIFT_REDUCE),
    ("100D SPINN", &encoders::SPINN),
    ("100D RL-SPINN", &encoders::RL_SPINN),
    ("100D Gumbel", &encoders::GUMBEL),
];

/// The mean, deviation and maximum of F1 against left-branching, right-branching and parser's trees.
type Shape = [[f64; 3]; 3];

/// Each list follows [`PARSERS`], and those about trees end with random trees.
pub(super) struct Published {
    pub(super) corpus: &'static str,
    pub(super) accuracy: [Option<f64>; 5],
    pub(super) self_f1: [Option<f64>; 6],
    pub(super) inter_model_f1: f64,
    pub(super) f1: [Option<Shape>; 6],
}

pub(super) const SNLI: Published = Published {
    corpus: "SNLI",
    accuracy: [Some(82.2), Some(83.0), None, Some(80.5), Some(82.6)],
    self_f1: [Some(59.2), Some(60.0), None, None, None, Some(35.9)],
    inter_model_f1: 42.6,
    f1: [
        Some([[43.9, 2.2, 46.9], [33.7, 2.6, 36.7], [30.3, 1.1, 32.1]]),
        Some([[48.8, 5.2, 53.9], [26.5, 6.9, 34.0], [32.8, 3.5, 36.4]]),
        None,
        None,
        None,
        Some([[32.3, 0.1, 32.4], [32.5, 0.1, 32.6], [32.3, 0.1, 32.5]]),
    ],
};

/// The figures of SPINN, RL-SPINN and Gumbel are Williams et al.'s (2018), at 300D. Those of the last
/// two are without a leaf RNN, as ours are.
pub(super) const MULTINLI: Published = Published {
    corpus: "MultiNLI",
    accuracy: [Some(69.1), Some(69.0), None, None, None],
    self_f1: [Some(45.9), Some(46.6), Some(71.5), Some(98.5), Some(41.2), Some(32.6)],
    inter_model_f1: 55.0,
    f1: [
        Some([[32.9, 1.9, 35.1], [31.5, 2.3, 35.1], [23.7, 1.1, 25.0]]),
        Some([[40.6, 6.5, 47.6], [24.2, 6.0, 27.7], [23.5, 1.8, 26.2]]),
        Some([[19.3, 0.4, 19.8], [36.9, 3.4, 42.6], [70.2, 3.6, 74.5]]),
        Some([[99.1, 0.6, 99.8], [10.7, 0.2, 11.1], [18.1, 0.1, 18.2]]),
        Some([[30.8, 1.2, 32.3], [35.6, 3.3, 39.9], [27.5, 1.0, 29.0]]),
        Some([[27.9, 0.1, 27.9], [28.0, 0.1, 28.1], [27.0, 0.1, 27.1]]),
    ],
};

/// How far below its rival a score may be and still count as level with it.
const ACCURACY_MARGIN: f64 = 0.01;
const F1_MARGIN: f64 = 0.03;
const RANDOM_SELF_F1: &[&str] = &["SNLI: Random trees, self-F1"];
const RANDOM_F1: &[&str] = &["SNLI: Random trees against the parser"];

pub(in crate::tables) const CLAIMS: &[Claim] = &[
    Claim {
        id: "shift-reduce-keeps-up",
        paper: Paper::Thesis,
        place: "Table 8.1",
        statement: "Shift-reduce is level with or above RL-SPINN and the Gumbel tree-LSTM",
        tables: &[NAME],
        comparisons: &[
            Comparison::keeps_up_with(
                &["100D shift-reduce, SNLI"],
                &["100D RL-SPINN, SNLI"],
                ACCURACY_MARGIN,
            ),
            Comparison::keeps_up_with(
                &["100D shift-reduce, SNLI"],
                &["100D Gumbel, SNLI"],
                ACCURACY_MARGIN,
            ),
        ],
    },
    Claim {
        id: "cky-trees-are-consistent",
        paper: Paper::Thesis,
        place: "Table 8.2",
        statement: "CKY's trees agree across seeds more than random trees do",
        tables: &[SELF_F1],
        comparisons: &[Comparison::beats(&["SNLI: 100D CKY, self-F1"], RANDOM_SELF_F1)],
    },
    Claim {
        id: "shift-reduce-trees-are-consistent",
        paper: Paper::Thesis,
        place: "Table 8.2",
        statement: "Shift-reduce's trees agree across seeds more than random trees do",
        tables: &[SELF_F1],
        comparisons: &[Comparison::beats(&["SNLI: 100D shift-reduce, self-F1"], RANDOM_SELF_F1)],
    },
    Claim {
        id: "trees-are-not-syntax",
        paper: Paper::Thesis,
        place: "Table 8.3",
        statement: "Random trees are as near to a parser's as CKY's and shift-reduce's are",
        tables: &[TREE_F1],
        comparisons: &[
            Comparison::keeps_up_with(RANDOM_F1, &["SNLI: 100D CKY against the parser"], F1_MARGIN),
            Comparison::keeps_up_with(
                RANDOM_F1,
                &["SNLI: 100D shift-reduce against the parser"],
                F1_MARGIN,
            ),
        ],
    },
];
