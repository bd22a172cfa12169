//! What the tutorial concludes from Kovaleva et al.'s experiments.

use super::{LABELS, LAYERS, PATTERNS, SIMILARITY};
use crate::claims::Paper::Tutorial;
use crate::claims::{Claim, Comparison};

const PLACE: &str = "Opening the black box";

pub(in crate::tables) const CLAIMS: &[Claim] = &[
    Claim {
        id: "few-attention-maps-are-informative",
        paper: Tutorial,
        place: PLACE,
        statement: "Fewer than half of BERT's attention maps are free of the simple patterns",
        tables: &[PATTERNS],
        comparisons: &[Comparison::beats(
            &["all but heterogeneous: BERT base"],
            &["heterogeneous: BERT base"],
        )],
    },
    Claim {
        id: "last-layers-change-most",
        paper: Tutorial,
        place: PLACE,
        statement: "Fine-tuning changes the attention of the last two layers most",
        tables: &[LAYERS],
        comparisons: &[
            Comparison::beats(
                &["MRPC: MiniLM, the earlier layers"],
                &["MRPC: MiniLM, the last two layers"],
            ),
            Comparison::beats(
                &["SST-2: MiniLM, the earlier layers"],
                &["SST-2: MiniLM, the last two layers"],
            ),
            Comparison::beats(
                &["STS-B: MiniLM, the earlier layers"],
                &["STS-B: MiniLM, the last two layers"],
            ),
        ],
    },
    Claim {
        id: "random-bert-classifies",
        paper: Tutorial,
        place: PLACE,
        statement: "A BERT that starts from random weights still learns to classify",
        tables: &[LABELS],
        comparisons: &[
            Comparison::beats(
                &["MRPC: MiniLM, from random weights"],
                &["MRPC: the commonest label"],
            ),
            Comparison::beats(
                &["SST-2: MiniLM, from random weights"],
                &["SST-2: the commonest label"],
            ),
        ],
    },
    Claim {
        id: "similarity-needs-pre-training",
        paper: Tutorial,
        place: PLACE,
        statement: "On similarity, a pretrained BERT beats one that starts from random weights",
        tables: &[SIMILARITY],
        comparisons: &[Comparison::beats(
            &["STS-B: MiniLM, fine-tuned"],
            &["STS-B: MiniLM, from random weights"],
        )],
    },
];
