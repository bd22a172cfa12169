//! The examples at the end of each command's help.

use clap::Command;

/// Each line belongs to the command that it starts with.
const EXAMPLES: &[&str] = &[
    "compsem train --train reviews.csv --label-column Verdict --out model",
    "compsem train --train reviews.csv --pretrained intfloat/e5-small-v2 --out model",
    "compsem train --train pairs.jsonl --encoder shift-reduce --vectors words.vectors --out model",
    "compsem evaluate model test.csv",
    "compsem predict model new.csv --keep id > labels.csv",
    "compsem explain model new.txt --format html > explained.html",
    "compsem generate adnet sentences.txt --like headlines.txt",
    "compsem answer model questions.json",
    "compsem distil sentence-transformers/all-MiniLM-L6-v2 --out encoder.distilled",
    "compsem encode encoder.distilled sentences.txt --out sentences.npy",
    "compsem similarity encoder.distilled 'The dog bit the man.' 'The man bit the dog.'",
    "compsem search encoder.distilled notes.txt 'trouble with the heating' --top 3",
    "compsem lookup encoder.distilled 'a device for controlling the flow of a fluid'",
    "compsem sweep grid.toml --parallel 2",
    "compsem parse model sentences.txt --format text",
    "compsem attend model 'A man plays a guitar.' 'A man sleeps.' > attention.svg",
    "compsem grammar train corpus.txt --out corpus.grammar",
    "compsem trees compare --gold test.mrg induced.txt",
    "compsem trees show test.mrg --format svg > trees.svg",
    "compsem trees make right sentences.txt > right.txt",
    "compsem listops 100000 --exclude test.tsv > train.tsv",
    "compsem questions 30000 > train.jsonl",
    "compsem vectors train corpus.txt --out words.vectors",
    "compsem vectors convert words.vectors words.vec",
    "compsem vectors info words.vectors",
    "compsem vectors words words.vectors --counts",
    "compsem vectors similarity words.vectors cat dog",
    "compsem vectors neighbours words.vectors guitar --top 5",
    "compsem vectors analogy words.vectors man woman king",
    "compsem vectors evaluate words.vectors men simlex-999 bats",
    "compsem vectors induce words.vectors corpus.txt --out more.vectors",
    "compsem vectors sparsify words.vectors --out sparse.vectors",
    "compsem vectors explain sparse.vectors guitar 'cold air'",
    "compsem vectors tokens corpus.txt --no-punctuation > tokens.txt",
    "compsem vectors phrases corpus.txt > joined.txt",
    "compsem sentences evaluate words.vectors --method sif --tasks sts,sst",
    "compsem sentences list --tasks sts > sentences.txt",
    "compsem sentences encode words.vectors sentences.txt --out sentences.npy",
    "compsem compose train parsed.conllu --dev relpron-dev --out wiki.lexicon",
    "compsem compose query wiki.lexicon 'device that detects planets'",
    "compsem compose evaluate wiki.lexicon relpron-test",
    "compsem compose derive 'device that astronomers use' --lexicon wiki.lexicon --svg derivation.svg",
    "compsem compose svo train parsed.conllu --out wiki.svo",
    "compsem compose svo query wiki.svo athlete run race",
    "compsem compose svo evaluate wiki.svo gs2011",
    "compsem bert attention google-bert/bert-base-uncased 'The cat sat on the mat.' > heads.svg",
    "compsem bert patterns google-bert/bert-base-uncased pairs.txt",
    "compsem bert compare fine-tuned google-bert/bert-base-uncased pairs.txt",
    "compsem bert encode google-bert/bert-base-uncased sentences.txt --out sentences.npy",
    "compsem reproduce --only relpron,bats",
    "compsem reproduce --profile standard --resume",
    "compsem completions bash > compsem.bash",
];

/// Adds the examples to the help of every command that has no subcommands.
pub(crate) fn with_examples(program: Command) -> Command {
    add_below("", program)
}

/// `parents` are the words before the command's own name, each with a space after it.
fn add_below(parents: &str, command: Command) -> Command {
    let words = format!("{parents}{} ", command.get_name());
    if command.has_subcommands() {
        return command.mut_subcommands(|subcommand| add_below(&words, subcommand));
    }
    let mut help = "Examples:".to_owned();
    for example in EXAMPLES.iter().filter(|example| example.starts_with(&words)) {
        help += &format!("\n  {example}");
    }
    if let Some(remarks) = command.get_after_help() {
        help += &format!("\n\n{remarks}");
    }
    command.after_help(help)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::Arguments;

    fn assert_has_examples(command: &Command) {
        command.get_subcommands().for_each(assert_has_examples);
        if !command.has_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.starts_with("Examples:\n  compsem "), "{}", command.get_name());
        }
    }

    #[test]
    fn every_command_has_an_example_and_every_example_parses() {
        assert_has_examples(&with_examples(Arguments::command()));
        for example in EXAMPLES {
            let command = example.split(" > ").next().unwrap();
            let parsed = Arguments::command().try_get_matches_from(shlex::split(command).unwrap());
            assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
        }
    }
}
