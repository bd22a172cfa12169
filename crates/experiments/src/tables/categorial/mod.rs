//! The thesis's Tables 3.1 to 5.3, the tutorial's table of Mitchell and Lapata's functions, and
//! scores against the size of the corpus.

mod claims;

pub(super) use claims::CLAIMS;

use super::Plan;
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::table::{Metric, ONE_COLUMN, Placing, SET_FIRST};
use crate::work::categorial::{
    Data, Layout, Measure, Tables, adjectives, algebraic, curves, relpron, svo, transitive,
};

pub(super) const TRANSITIVE: &str = "transitive";
pub(super) const SVO: &str = "subject-verb-object";
pub(super) const RELPRON: &str = "relpron";
const RELPRON_TEST: &str = "relpron-test";
const RELPRON_FUNCTION: &str = "relpron-function";
/// The development and test tables have one title, and so stand side by side.
const RELPRON_TITLE: &str = "RELPRON (Table 4.1)";
pub(super) const ADJECTIVES: &str = "adjectives";
pub(super) const ADJECTIVE_NOUN: &str = "adjective-noun";
pub(super) const ANOMALY: &str = "anomaly";
pub(super) const MITCHELL_LAPATA: &str = "mitchell-lapata";
pub(super) const CURVES: &str = "corpus-size";

const PHRASES: &str = "mitchell-lapata-2010";
/// The tables that a whole quick run leaves out, since they decide no claim at its size.
const SLOW: [&str; 3] = [TRANSITIVE, SVO, CURVES];

/// Finds the corpus and `sets`, or else the advice for everything that is missing.
fn tables(
    sources: &Sources,
    sets: &[&str],
    measure: Measure,
    cost: f64,
    layouts: Vec<Layout>,
) -> Result<Tables, Error> {
    let paths = sets.iter().map(|name| or_advice(sources.path(name)));
    let paths = paths.collect::<Result<Vec<_>, _>>()?;
    let mut advice: Vec<String> = paths.iter().filter_map(|path| path.clone().err()).collect();
    if advice.is_empty() && SLOW.contains(&layouts[0].name) {
        advice.extend(or_advice(sources.check_time(layouts[0].name))?.err());
    }
    // The corpus may take hours to parse, which is no use without the sets.
    let study = sources.study(advice.is_empty())?;
    advice.extend(study.as_ref().err().cloned());
    let sets = paths.iter().flatten().map(|path| Data::read(path));
    let inputs = match study {
        Ok(study) if advice.is_empty() => Ok((study, sets.collect::<Result<_, _>>()?)),
        _ => Err(advice.join(" ")),
    };
    Ok(Tables {
        layouts,
        inputs,
        measure,
        stand_ins: &["All models"],
        figures: |_| Vec::new(),
        cost,
    })
}

/// Each system's figures, one for each prefix.
fn published<const N: usize>(
    prefixes: [&str; N],
    systems: &[(&str, [f64; N])],
) -> Vec<(String, f64)> {
    let mut figures = Vec::new();
    for (at, prefix) in prefixes.into_iter().enumerate() {
        let figure = |(name, values): &(_, [f64; N])| (format!("{prefix}: {name}"), values[at]);
        figures.extend(systems.iter().map(figure));
    }
    figures
}

pub(super) fn transitive(sources: &Sources) -> Result<Plan, Error> {
    let layout = Layout {
        name: TRANSITIVE,
        title: "Transitive sentences (Table 3.1, with GS2011)",
        metric: Metric::Spearman,
        note: "Spearman's correlation of cosines with individual ratings. Penalties and rates are chosen by three-fold \
               cross-validation over the pairs. The published figures are Paperno et al.'s (2014), from count vectors \
               of a far larger corpus; their PLF adds each functor's own vector.",
        place: SET_FIRST,
        published: published(
            [transitive::SETS[0], transitive::SETS[1]],
            &[
                ("addition", [0.08, 0.22]),
                ("multi-step", [0.15, 0.30]),
                ("PLF with the words' vectors", [0.20, 0.36]),
                ("people", [0.38, 0.48]),
            ],
        ),
    };
    let sets = ["anvan1", "anvan2", "gs2011"];
    Ok(Box::new(tables(sources, &sets, transitive::measure, 1.0, vec![layout])?))
}

pub(super) fn svo(sources: &Sources) -> Result<Plan, Error> {
    let layout = Layout {
        name: SVO,
        title: "Subject, verb and object by latent factors",
        metric: Metric::Spearman,
        note: "Van de Cruys et al.'s (2013) model with 100 factors: Spearman's correlation of cosines with individual \
               ratings. Adjectives are left out, and a pair with an unknown word has a cosine of zero.",
        place: SET_FIRST,
        published: Vec::new(),
    };
    let sets = svo::SETS.map(|(set, _)| set);
    let tables = tables(sources, &sets, svo::measure, 1.0, vec![layout])?;
    Ok(Box::new(Tables { stand_ins: &claims::SVO_ROWS, ..tables }))
}

pub(super) fn relpron(sources: &Sources) -> Result<Plan, Error> {
    let splits = [
        ("SPLF", [0.496, 0.497]),
        ("Addition", [0.496, 0.472]),
        ("PLF", [0.444, 0.433]),
        ("FPLF", [0.405, 0.387]),
        ("RPTensor", [0.380, 0.354]),
        ("VArg", [0.448, 0.397]),
        ("VHn", [0.219, 0.204]),
    ];
    let split = |at: usize| splits.map(|(name, values)| (name.to_owned(), values[at])).into();
    let by_function = published(
        ["Subject", "Object"],
        &[
            ("SPLF", [0.585, 0.541]),
            ("Addition", [0.571, 0.574]),
            ("FPLF", [0.570, 0.428]),
            ("RPTensor", [0.520, 0.400]),
            ("VArg", [0.530, 0.489]),
        ],
    );
    let metric = Metric::Map;
    let layout = |name, title, note, place: Placing, published| Layout {
        name,
        title,
        metric,
        note,
        place,
        published,
    };
    let layouts = vec![
        layout(
            RELPRON,
            RELPRON_TITLE,
            "Mean average precision. Matrices come from ridge regression or, where it says TBSG, from tensor-based \
             skip-gram; a shrunk functor is pulled towards addition. A verb with no matrix backs off to addition. \
             Penalties and rates are tuned on the development set. The published figures are Maillard's (2019), from all of Wikipedia.",
            |row| [row.system.clone(), "Development".to_owned()],
            split(0),
        ),
        layout(
            RELPRON_TEST,
            RELPRON_TITLE,
            "p is from a two-sided paired permutation test of the terms' average precisions, and is \
             not corrected for the number of models: “Best on dev” is the one that the development set chose.",
            |row| [row.system.clone(), "Test".to_owned()],
            split(1),
        ),
        layout(
            RELPRON_FUNCTION,
            "RELPRON, development set by grammatical function (Table 4.2)",
            "Only the properties of one kind are ranked. The thesis had 771,000 subject and 21,000 object relative clauses.",
            SET_FIRST,
            by_function,
        ),
        layout(
            "relpron-head",
            "RELPRON, test set by head noun",
            "Each head noun's terms rank all properties.",
            ONE_COLUMN,
            Vec::new(),
        ),
        layout(
            "relpron-weights",
            "The weights of regression (§4.3)",
            "SPLF on the development set, with each phrase weighted by a function of its count.",
            ONE_COLUMN,
            Vec::new(),
        ),
    ];
    Ok(Box::new(tables(sources, &["relpron-dev", "relpron-test"], relpron::measure, 1.5, layouts)?))
}

pub(super) fn adjectives(sources: &Sources) -> Result<Plan, Error> {
    let layout = Layout {
        name: ADJECTIVES,
        title: "Noun and adjective similarity on MEN (Table 5.1)",
        metric: Metric::Spearman,
        note: "Vectors are compared by cosine, and adjectives' matrices by matsim. TBSG is tensor-based skip-gram, whose \
               nouns are our skip-gram vectors, and LR is Baroni and Zamparelli's regression. The published baseline is \
               300D, from Google News.",
        place: SET_FIRST,
        published: published(
            ["Nouns", "Adjectives"],
            &[("baseline skip-gram", [0.78, 0.64]), ("TBSG", [0.77, 0.65])],
        ),
    };
    let sets = [PHRASES, "men-lemma-test", "men-lemma"];
    Ok(Box::new(tables(sources, &sets, adjectives::words, 0.2, vec![layout])?))
}

pub(super) fn adjective_noun(sources: &Sources) -> Result<Plan, Error> {
    let systems = [
        ("TBSG", 0.50),
        ("Baseline skip-gram, addition", 0.48),
        ("Baseline skip-gram, noun only", 0.43),
        ("Noun only", 0.42),
        ("LR", 0.37),
        ("People", 0.52),
    ];
    let layout = Layout {
        name: ADJECTIVE_NOUN,
        title: "Adjective-noun similarity (Table 5.2)",
        metric: Metric::Spearman,
        note: "Spearman's correlation with Mitchell and Lapata's individual ratings. Penalties and rates are tuned on \
               their noun-noun and verb-object pairs. Intervals and the paired permutation test count pairs, not ratings. \
               The published baseline is 300D, from Google News, and the published LR is 600D, from counts.",
        place: ONE_COLUMN,
        published: systems.map(|(name, value)| (name.to_owned(), value)).into(),
    };
    Ok(Box::new(tables(sources, &[PHRASES], adjectives::phrases, 0.3, vec![layout])?))
}

pub(super) fn anomaly(sources: &Sources) -> Result<Plan, Error> {
    let systems = [
        ("TBSG", [5.16, 5.72]),
        ("addition", [0.31, 2.63]),
        ("multiplication", [-0.56, 2.68]),
        ("LR", [0.48, 3.12]),
    ];
    let layout = Layout {
        name: ANOMALY,
        title: "Semantic anomaly (Table 5.3)",
        metric: Metric::WelchT,
        note: "t is positive where acceptable phrases are nearer than deviant ones to their noun (cosine) or to their \
               ten nearest nouns (density). Our phrases are the highest and lowest tenths of Vecchi et al.'s (2017), whose \
               two groups differ in their words. So the first two columns are from a regression with an effect for each \
               adjective and each noun, and the others have the thesis's test, Welch's. The published figures are \
               Welch's t on the far smaller sets of Vecchi et al. (2011), so only their sign is comparable.",
        place: SET_FIRST,
        published: published(["Cosine", "Density"], &systems),
    };
    let sets = [PHRASES, "vecchi-2017"];
    Ok(Box::new(tables(sources, &sets, adjectives::anomaly, 0.3, vec![layout])?))
}

pub(super) fn mitchell_lapata(sources: &Sources) -> Result<Plan, Error> {
    let systems = [
        ("additive", [0.36, 0.39, 0.30]),
        ("Kintsch", [0.32, 0.22, 0.29]),
        ("multiplicative", [0.46, 0.49, 0.37]),
        ("tensor product", [0.41, 0.36, 0.33]),
        ("convolution", [0.09, 0.05, 0.10]),
        ("weighted additive", [0.44, 0.41, 0.34]),
        ("dilation", [0.44, 0.41, 0.38]),
        ("target unit", [0.43, 0.34, 0.29]),
        ("head only", [0.43, 0.17, 0.24]),
        ("people", [0.52, 0.49, 0.55]),
    ];
    let layouts = vec![
        Layout {
            name: MITCHELL_LAPATA,
            title: "Mitchell and Lapata's functions, over count vectors",
            metric: Metric::Spearman,
            note: "Spearman's correlation with individual ratings. A vector is p(context | word) / p(context) for the 2,000 \
                   commonest lemmas, within five words. Parameters are chosen by three-fold cross-validation over the pairs. \
                   The published figures are Mitchell and Lapata's (2010), as the tutorial gives them.",
            place: SET_FIRST,
            published: published(algebraic::KINDS.map(|kind| kind.name()), &systems),
        },
        Layout {
            name: "mitchell-lapata-skipgram",
            title: "The same functions, over skip-gram vectors",
            metric: Metric::Spearman,
            note: "The target unit is the phrase's vector from two-step skip-gram.",
            place: SET_FIRST,
            published: Vec::new(),
        },
    ];
    Ok(Box::new(tables(sources, &[PHRASES], algebraic::measure, 0.3, layouts)?))
}

pub(super) fn curves(sources: &Sources) -> Result<Plan, Error> {
    let note = "Word vectors, functors and tuning are all done again on the first eighth, quarter and half of the corpus.";
    let place: Placing = |row| [row.system.clone(), row.data.clone()];
    let layout =
        |name, title, metric| Layout { name, title, metric, note, place, published: Vec::new() };
    let title = "Adjective-noun similarity, by the size of the corpus";
    let layouts = vec![
        layout(CURVES, "RELPRON's test set, by the size of the corpus", Metric::Map),
        layout("corpus-size-adjective-noun", title, Metric::Spearman),
    ];
    let tables =
        tables(sources, &["relpron-dev", "relpron-test", PHRASES], curves::measure, 2.0, layouts)?;
    Ok(Box::new(Tables { figures: curves::figures, ..tables }))
}
