//! What `compsem vectors` writes, and where: the gate, pipes, and formats that cannot hold a result.

use assert_cmd::Command;

use crate::sandbox::{Sandbox, assert_mentions};
use crate::vectors::toy_text;

const SMALL: &str = "--dim 4 --epochs 1 --window 2";
const VECTORS: &str = "elephantine 0.5 1.5\nmouse 2.0 -1.0\n";

#[test]
fn no_output_or_derived_name_replaces_an_input_and_the_refusal_comes_before_any_work() {
    let sandbox = Sandbox::new();
    let text = toy_text();
    let inputs = [
        ("a.context.txt", text.as_str()),
        ("b.vocab", &text),
        ("corpus.txt", &text),
        ("v.txt", VECTORS),
        ("list.txt", "mouse\n"),
        ("parts.txt", "休,亻木\n"),
        ("nonces.txt", "dog\ta ___ runs\n"),
    ];
    inputs.iter().for_each(|(name, contents)| sandbox.write(name, contents));
    sandbox.succeed("compsem vectors convert v.txt m.npy");
    let overwrites = "would overwrite the input";
    let cases = [
        ("train a.context.txt --out a.txt", overwrites),
        ("train b.vocab --out b.npy", overwrites),
        ("train corpus.txt --model kanji --components parts.txt --out parts.txt", overwrites),
        ("train corpus.txt --model dm --out o.vectors --paragraphs corpus.txt", overwrites),
        ("train corpus.txt --out o.vec --ids o.context.vec", "two outputs"),
        ("train corpus.txt --out o.vectors --ids absent/o.ids", "cannot be written"),
        ("train corpus.txt --out o.vectors --ids v.txt", "not a corpus cache"),
        ("train corpus.txt --out o.vectors --ids -", "must be a plain"),
        ("train corpus.txt --out o.vec --model sent2vec", "--words-only"),
        ("train corpus.txt --out - --to glove", "needs a second file"),
        ("convert v.txt v.txt", overwrites),
        ("convert v.txt list.txt --only list.txt", overwrites),
        ("convert m.npy m.other --to npy", "m.vocab: it would overwrite"),
        ("convert v.txt - --to npy", "needs a second file"),
        ("convert v.txt -", "--to"),
        ("sparsify v.txt --only list.txt --out list.txt", overwrites),
        ("induce v.txt corpus.txt --nonces nonces.txt --out nonces.txt", overwrites),
        ("induce v.txt corpus.txt --out absent/o.vectors", "cannot be written"),
        ("induce v.txt corpus.txt --out o.bin", "--underscores"),
        ("induce v.txt corpus.txt --out - --to vectors --context dog", "--out must be a file"),
    ];
    for (line, expected) in cases {
        let log = sandbox.fail(&format!("compsem vectors {line}"));
        assert_mentions(&log, expected);
        assert!(!log.contains("parsing"), "{line}: {log}");
    }
    for (name, contents) in inputs {
        assert_eq!(sandbox.read(name), contents);
    }
    assert_eq!(sandbox.read("m.vocab"), "elephantine\nmouse\n");
}

#[test]
fn every_format_of_one_file_passes_through_a_pipe_with_nothing_added_or_lost() {
    let sandbox = Sandbox::new();
    let pipe = |flags: &str, input: Vec<u8>| {
        let command = sandbox.command(&format!("compsem vectors convert {flags}"));
        Command::from_std(command).write_stdin(input).assert().success().get_output().stdout.clone()
    };
    for format in ["vectors", "word2vec", "glove", "word2vec-binary"] {
        let bytes = pipe(&format!("- - --to {format} --json"), VECTORS.into());
        let name = if cfg!(unix) { "/dev/stdin" } else { "-" };
        assert_eq!(pipe(&format!("{name} - --to glove"), bytes), VECTORS.as_bytes(), "{format}");
    }

    sandbox.write("corpus.txt", toy_text());
    let train = format!("compsem vectors train corpus.txt {SMALL} --threads 1 --words-only");
    sandbox.succeed(&format!("{train} --out o.vec"));
    assert_eq!(sandbox.succeed(&format!("{train} --out - --to vec")).0, sandbox.read("o.vec"));
    assert!(!sandbox.path("o.context.vec").exists() && !sandbox.path("-").exists());
}

#[test]
fn phrases_go_into_word2vec_files_with_underscores() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.txt", toy_text() + &"the dog was born in 1999\n".repeat(12));
    sandbox.succeed(&format!("compsem vectors train corpus.txt {SMALL} --out v.vectors"));
    let induce = "compsem vectors induce v.vectors corpus.txt --out";
    assert_mentions(&sandbox.fail(&format!("{induce} more.vec")), "--underscores");
    sandbox.succeed(&format!("{induce} more.vec --underscores"));
    assert_mentions(&sandbox.read("more.vec"), "\nin_1999 ");

    sandbox.succeed(&format!("{induce} more.vectors"));
    assert_mentions(
        &sandbox.fail("compsem vectors convert more.vectors more.bin"),
        "--underscores",
    );
    sandbox.succeed("compsem vectors convert more.vectors more.bin --underscores");
    let again = sandbox.succeed("compsem vectors convert more.bin - --to vec").0;
    assert_eq!(again, sandbox.read("more.vec"));
}
