//! The encoders that choose their own trees.

use compsem_parsers_ltl::{
    BeamTree, Cky, CkyConfig, Gumbel, SearchConfig, Selection, ShiftReduce, Spinn, Teaching,
};
use compsem_treelstm::Error;

use super::baselines::over_trees;
use super::{Build, Built, Context, EncoderSpec, Nodes};
use crate::config::Parses;
use crate::setting::Setting;

/// The CKY tree-LSTM with an annealed softmax (§7.1).
pub static CKY: EncoderSpec = EncoderSpec {
    settings: &[Setting::Cell, Setting::ScorerSize, Setting::Noise, Setting::Prior, Setting::Chart],
    can_fuse: true,
    nodes: Nodes::Chart,
    max_tokens: 256,
    ..parser("cky", "the CKY tree-LSTM with an annealed softmax", |context| {
        cky(Selection::Annealed, context)
    })
};

/// The CKY tree-LSTM with straight-through choices (§8.1.2).
pub static CKY_ST: EncoderSpec = EncoderSpec {
    name: "cky-st",
    summary: "the CKY tree-LSTM with straight-through choices",
    build: |context| cky(Selection::StraightThrough, context),
    ..CKY
};

/// The beam search shift-reduce tree-LSTM (§8.1.1).
pub static SHIFT_REDUCE: EncoderSpec = EncoderSpec {
    settings: &[Setting::Beam, Setting::Cell, Setting::ScorerSize, Setting::Noise],
    can_fuse: true,
    ..parser("shift-reduce", "the beam search shift-reduce tree-LSTM", shift_reduce)
};

/// The beam search easy-first parser of Ray Chowdhury and Caragea (2023).
pub static BEAM_TREE: EncoderSpec = EncoderSpec {
    settings: &[Setting::Beam, Setting::Cell, Setting::ScorerSize, Setting::Noise, Setting::Prior],
    can_fuse: true,
    ..parser("beam-tree", "the beam search easy-first parser", beam_tree)
};

/// The easy-first, straight-through Gumbel tree-LSTM (§6.3.4).
pub static GUMBEL: EncoderSpec = EncoderSpec {
    settings: &[Setting::Cell],
    max_tokens: 256,
    ..parser("gumbel", "the easy-first, straight-through Gumbel tree-LSTM", gumbel)
};

/// SPINN, trained by REINFORCE (§6.3.2).
pub static RL_SPINN: EncoderSpec = EncoderSpec {
    settings: &[Setting::ParserLoss],
    learns_from_text: false,
    ..parser("rl-spinn", "SPINN with its parser trained by REINFORCE", |context| {
        spinn(Teaching::Reinforcement, context)
    })
};

/// SPINN, which learns to imitate the training data's parses (§6.3.2).
pub static SPINN: EncoderSpec = EncoderSpec {
    settings: &[Setting::ParserLoss],
    parses_to_train: Parses::Binary,
    ..parser("spinn", "SPINN, which imitates the training data's parses", |context| {
        spinn(Teaching::Imitation, context)
    })
};

const fn parser(name: &'static str, summary: &'static str, build: Build) -> EncoderSpec {
    EncoderSpec { is_parser: true, ..over_trees(name, summary, build) }
}

fn cky(selection: Selection, context: Context) -> Built {
    let options = context.options;
    let config = CkyConfig {
        input_size: context.sizes.input(),
        hidden_size: context.sizes.hidden(),
        selection,
        cell: context.cell,
        scorer: context.scorer,
        scorer_size: options.scorer_size,
        noise: options.noise.unwrap_or(0.0),
        additive: options.additive,
        prior: options.prior,
        max_span: options.max_span,
        tree_loss: options.tree_loss,
    };
    Ok(Box::new(Cky::new(&config, context.backend, context.random, context.device)?))
}

fn search_config(&Context { beam, cell, options, .. }: &Context) -> SearchConfig {
    SearchConfig { beam, cell, scorer_size: options.scorer_size, noise: options.noise }
}

fn shift_reduce(context: Context) -> Built {
    if context.scorer.is_some() {
        return Err(Error::Setting("this encoder cannot be given a scorer".to_owned()));
    }
    let config = search_config(&context);
    let Context { sizes, backend, random, device, .. } = context;
    Ok(Box::new(ShiftReduce::new(sizes, &config, backend, random, device)))
}

fn beam_tree(context: Context) -> Built {
    let config = search_config(&context);
    let Context { sizes, backend, random, device, .. } = context;
    let mut parser = BeamTree::new(sizes, &config, backend, random, device);
    if let Some(new_scorer) = context.scorer {
        parser = parser.with_scorer(new_scorer(2 * sizes.hidden(), random, device));
    }
    Ok(Box::new(parser.with_prior(context.options.prior)))
}

fn gumbel(Context { sizes, cell, random, device, .. }: Context) -> Built {
    Ok(Box::new(Gumbel::new(cell(sizes, random, device), random, device)))
}

fn spinn(teaching: Teaching, context: Context) -> Built {
    let parser = Spinn::new(context.sizes, teaching, context.random, context.device);
    let weight = context.options.parser_loss.unwrap_or(Spinn::LOSS_WEIGHT);
    Ok(Box::new(parser.with_loss_weight(weight)))
}
