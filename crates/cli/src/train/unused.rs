//! The flags of `compsem train` that only some models use.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches};
use compsem_training::{PairHead, Pretext, Setting, encoders};

use super::Train;
use super::settings::train_command;

/// Each flag that only some encoders take, with the setting that it changes.
const ENCODER_FLAGS: &[(&str, Setting)] = &[
    ("attention", Setting::Attention),
    ("beam", Setting::Beam),
    ("first-beam", Setting::Beam),
    ("leaf-lstm", Setting::LeafLstm),
    ("cell", Setting::Cell),
    ("scorer-dim", Setting::ScorerSize),
    ("noise", Setting::Noise),
    ("prior", Setting::Prior),
    ("prior-weight", Setting::Prior),
    ("prior-epochs", Setting::Prior),
    ("additive", Setting::Chart),
    ("max-span", Setting::Chart),
    ("tree-loss", Setting::Chart),
    ("parser-loss", Setting::ParserLoss),
    ("head", Setting::PairHead),
    ("objective", Setting::Pretext),
    ("adversary-weight", Setting::AdversaryWeight),
];

/// The headings in the help of the flags that shape a model.
const SHAPE_HEADINGS: [&str; 3] = ["Model", "Encoder options", "Heads"];

/// Says which encoders take `setting`, or which do not if those are fewer.
fn encoders_with(setting: Setting) -> String {
    let names = |takes: bool| {
        let specs = encoders::ALL.iter().filter(|spec| spec.takes(setting) == takes);
        specs.map(|spec| spec.name).collect::<Vec<_>>()
    };
    match [true, false].map(names) {
        [with, without] if without.len() < with.len() => format!("not for {}", without.join(", ")),
        [with, _] => format!("only for {}", with.join(", ")),
    }
}

/// Adds to a flag's help the encoders that take it.
pub(super) fn name_encoders(flag: Arg) -> Arg {
    let Some(&(_, setting)) = ENCODER_FLAGS.iter().find(|(name, _)| flag.get_long() == Some(name))
    else {
        return flag;
    };
    let help = flag.get_help().cloned().unwrap_or_default();
    flag.help(format!("{help} [{}]", encoders_with(setting)))
}

impl Train {
    /// Each flag that was given and that this run would not use, with the reason.
    pub(crate) fn unused_flags(&self, given: &ArgMatches) -> Vec<(String, String)> {
        let model = self.model.config();
        let encoder = model.encoder;
        let mut unused = Vec::new();
        for &(flag, setting) in ENCODER_FLAGS.iter().filter(|(_, used)| !encoder.takes(*used)) {
            let reason =
                format!("the encoder is {}, and it is {}", encoder.name, encoders_with(setting));
            unused.push((flag, reason));
        }
        let has_classifier = !self.train.is_empty()
            && self.targets.is_none()
            && !self.only_trees
            && !model.answers_questions()
            && model.head.pair != Some(PairHead::Manhattan);
        let has_decoder = model.pretext().is_some_and(Pretext::has_decoder);
        // The first release took --head-dim for any model, and its checkpoints' hash depends on it.
        if !has_classifier && !has_decoder && self.first_release_tokeniser().is_none() {
            unused
                .push(("head-dim", "this model has neither a classifier nor a decoder".to_owned()));
        }
        if encoder.fine_tunes {
            let reason = "a BERT has its own sizes and its own tokeniser, and a linear head";
            unused.extend(["dim", "head-dim", "keep-case"].map(|flag| (flag, reason.to_owned())));
        }
        if self.targets.is_none() {
            let reason = "it is only for a reverse dictionary, which needs --targets";
            unused.push(("loss", reason.to_owned()));
        }
        if self.start.pretrained.is_none() {
            let reason = "only --pretrained downloads anything";
            unused.extend(["mirror", "catalogue", "offline"].map(|flag| (flag, reason.to_owned())));
        }
        let command = self.start.from_model.as_ref().map(|_| train_command());
        for flag in command.iter().flat_map(|command| command.get_arguments()) {
            let is_shape = flag.get_help_heading().is_some_and(|at| SHAPE_HEADINGS.contains(&at));
            if let Some(name) = flag.get_long().filter(|&name| is_shape && name != "dropout") {
                unused.insert(0, (name, "--from-model gives the model its shape".to_owned()));
            }
        }
        if self.dev.is_some() && self.holdout != 0.0 {
            unused.push(("holdout", "nothing is held out when there is a --dev file".to_owned()));
        }
        let is_given = |flag: &str| {
            given.value_source(&flag.replace('-', "_")) == Some(ValueSource::CommandLine)
        };
        unused.retain(|(flag, _)| is_given(flag));
        unused.into_iter().map(|(flag, reason)| (flag.to_owned(), reason)).collect()
    }
}
