//! The `compsem` command: arguments in, tables out.

mod advice;
mod answers;
mod attend;
mod bert;
mod classification;
mod compose;
mod distil;
mod encode;
mod encoder;
mod evaluate;
mod examples;
mod explain;
mod generate;
mod grammar;
mod index_file;
mod input;
mod listops;
mod lookup;
mod options;
mod output;
mod parse;
mod predict;
mod progress;
mod questions;
mod reproduce;
mod search;
mod sentences;
mod similarity;
mod sweep;
mod train;
mod trees;
mod vector_output;
mod vectors;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

/// Compose word vectors into phrase and sentence meanings
#[derive(Parser)]
#[command(name = "compsem", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: options::Common,
}

#[derive(Subcommand)]
enum Command {
    /// Train a sentence encoder on labels, scores or definitions; run it again to resume
    Train(Box<train::Train>),
    /// Score a trained model on labelled sentences or pairs
    Evaluate(evaluate::Evaluate),
    /// Give each row of a file a trained model's label and probabilities, or its score
    Predict(predict::Predict),
    /// Show what each phrase of a text does to a trained model's answer
    Explain(explain::Explain),
    /// Write sentences with a trained decoder: translate, go on from, or rewrite each one
    Generate(generate::Generate),
    /// Answer questions about paragraphs, and show the steps that led to each answer
    Answer(questions::AnswerQuestions),
    /// Distil a sentence transformer into a small, fast encoder; run it again to resume
    Distil(Box<distil::Distil>),
    /// Turn sentences into vectors, with any encoder
    Encode(encode::Encode),
    /// Give the cosine between two sentences, or between those of each pair in a file
    Similarity(similarity::Similarity),
    /// Find the lines of a file that are nearest in meaning to a query
    Search(search::Search),
    /// Find the words that fit a description, with any encoder or a trained reverse dictionary
    Lookup(lookup::Lookup),
    /// Train every combination of some settings, here or under Slurm, and merge the results
    Sweep(sweep::Sweep),
    /// Show the trees that a grammar, or a trained or distilled model, gives to sentences
    Parse(parse::Parse),
    /// Draw a model's attention over a pair of sentences as an SVG heat map
    Attend(attend::Attend),
    /// Induce a grammar from raw text
    #[command(subcommand)]
    Grammar(grammar::Command),
    /// Compare, draw and make files of trees
    #[command(subcommand)]
    Trees(trees::Trees),
    /// Generate ListOps expressions to train on
    Listops(listops::Generate),
    /// Generate questions that take two hops, to train on
    Questions(questions::Generate),
    /// Train, convert, query and evaluate word vectors
    #[command(subcommand)]
    Vectors(vectors::Vectors),
    /// Compose word vectors into sentence vectors, and score any sentence encoder
    #[command(subcommand)]
    Sentences(sentences::Sentences),
    /// Learn matrices and tensors for words, and compose phrases with them
    #[command(subcommand)]
    Compose(compose::Compose),
    /// Draw, sort, compare and switch off BERT's attention heads, and encode text with it
    #[command(subcommand)]
    Bert(bert::Command),
    /// Reproduce the published tables and write a report
    Reproduce(reproduce::Reproduce),
    /// Print a script that completes commands and flags in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

fn run(typed: ArgMatches) -> anyhow::Result<()> {
    let given = train::settings::with_config_file(typed)?;
    let Arguments { command, common } = Arguments::from_arg_matches(&given.matches)?;
    sweep::enter_job(&given.matches)?;
    match command {
        Command::Train(train) => train.run(&common, &given),
        Command::Predict(predict) => predict.run(&common),
        Command::Explain(explain) => explain.run(&common),
        Command::Generate(generate) => generate.run(&common),
        Command::Answer(answer) => answer.run(&common),
        Command::Questions(generate) => generate.run(&common),
        Command::Encode(encode) => encode.run(&common),
        Command::Distil(distil) => distil.run(&common),
        Command::Similarity(similarity) => similarity.run(&common),
        Command::Search(search) => search.run(&common),
        Command::Lookup(lookup) => lookup.run(&common),
        Command::Sweep(sweep) => sweep.run(&common),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "compsem", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        Command::Evaluate(evaluate) => evaluate.run(&common),
        Command::Parse(parse) => parse.run(&common),
        Command::Attend(attend) => attend.run(&common),
        Command::Grammar(grammar) => grammar.run(&common),
        Command::Trees(trees) => trees.run(&common),
        Command::Listops(generate) => common.require_cpu().and_then(|()| generate.run(&common)),
        Command::Vectors(vectors) => vectors.run(&common),
        Command::Sentences(sentences) => sentences.run(&common),
        Command::Compose(compose) => compose.run(&common),
        Command::Bert(bert) => bert.run(&common),
        Command::Reproduce(reproduce) => reproduce.run(&common),
    }
}

/// Whether the reader of our output has gone, as `head` does once it has enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(compsem_files::Error::Io { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    let typed = examples::with_examples(Arguments::command()).get_matches();
    let command = typed.subcommand_name().unwrap_or_default().to_owned();
    progress::start_logging(if command == "reproduce" { reproduce::QUIET_MODULES } else { &[] });
    match run(typed) {
        Err(error) if !is_closed_pipe(&error) => {
            let advice = advice::advice(&error, &command).map(|advice| format!("\n{advice}"));
            let _ = writeln!(io::stderr(), "error: {error:#}{}", advice.unwrap_or_default());
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
