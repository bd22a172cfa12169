//! One answer for each row, as soon as the row has come, to an output that harms nothing.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::bert::copy_tiny_bert;
use crate::inputs::{run_on_pipe, with_model};
use crate::sandbox::{Sandbox, assert_mentions};

/// Long enough that only a deadlock reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Writes `opening`, and then each line only once the one before it has been answered.
fn converse(sandbox: &Sandbox, command: &str, opening: &str, lines: &[&str]) -> Vec<String> {
    let mut command = sandbox.command(command);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let (sender, arrivals) = mpsc::channel();
    thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    questions.write_all(opening.as_bytes()).unwrap();
    let ask = |line: &&str| {
        questions.write_all(format!("{line}\n").as_bytes()).unwrap();
        arrivals.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no answer to `{line}`"))
    };
    let answers = lines.iter().map(ask).collect();
    drop(questions);
    assert!(child.wait().unwrap().success());
    assert_eq!(arrivals.iter().count(), 0, "there were more answers than questions");
    answers
}

#[test]
fn a_script_gets_each_answer_before_it_sends_the_next_line() {
    let sandbox = with_model();
    let lines = ["a", "the cat sat", "", "a dog ran"].repeat(250);
    let answers = converse(&sandbox, "compsem predict model --json", "", &lines);
    assert_eq!(answers[2], "null");
    assert_ne!(answers[1], answers[3]);
    assert!(answers.chunks(4).all(|four| four == &answers[..4]));

    copy_tiny_bert(&sandbox, "bert");
    sandbox.write("words.txt", "cat 1 0\ndog 0 1\n");
    for command in [
        "encode model",
        "encode model --out -",
        "parse model",
        "sentences encode words.txt",
        "bert encode bert",
    ] {
        let command = format!("compsem {command}");
        let from_lines = converse(&sandbox, &command, "", &["the cat sat", "", "a dog ran"]);
        let from_table =
            converse(&sandbox, &command, "id,text\n", &["1,the cat sat", ",", "3,\"a dog\nran\""]);
        assert_eq!(from_lines, from_table, "{command}");
        assert_ne!(from_lines[0], from_lines[2]);
    }
}

#[test]
fn an_empty_row_of_a_table_gets_its_own_answer() {
    let sandbox = with_model();
    sandbox.write("lines.txt", "the cat\n\na dog\n");
    let expected = sandbox.succeed("compsem predict model lines.txt").0;
    assert_eq!(expected.lines().nth(2), Some(",,,"));
    for table in ["text\r\nthe cat\r\n\r\na dog\r\n\r\n", "id,text\n1,the cat\n,\n3,a dog\n,\n,\n"]
    {
        sandbox.write("table.csv", table);
        assert_eq!(sandbox.succeed("compsem predict model table.csv").0, expected);
    }
}

#[test]
fn the_rows_before_a_bad_one_are_answered_but_no_short_file_is_written() {
    let sandbox = with_model();
    let good = "a dog\n".repeat(700);
    for bad in [b"caf\xe9".to_vec(), "dog ".repeat(300).into()] {
        let text = [good.as_bytes(), &bad, b"\na dog\n"].concat();
        sandbox.write("rows.txt", &text);
        let from_file = sandbox.command("compsem encode model rows.txt").output().unwrap();
        for output in [from_file, run_on_pipe(&sandbox, "compsem parse model", &text)] {
            assert_eq!(output.status.code(), Some(1));
            assert_eq!(output.stdout.lines().count(), 700);
            assert_mentions(&String::from_utf8_lossy(&output.stderr), ":701: this ");
        }
        assert_mentions(
            &sandbox.fail("compsem encode model rows.txt --out rows.npy"),
            "rows.txt:701:",
        );
        assert!(!sandbox.path("rows.npy").exists());
    }
    assert_mentions(
        &sandbox.fail("compsem predict model rows.txt --too-long truncate --max-tokens 0"),
        "at least 1",
    );
}

#[test]
fn no_encoder_writes_over_what_it_reads() {
    let sandbox = with_model();
    copy_tiny_bert(&sandbox, "bert");
    sandbox.write("words.txt", "cat 1 0\ndog 0 1\n");
    sandbox.write("fit.txt", "cat\ndog\n");
    for (command, victim) in [
        ("encode model train.csv", "train.csv"),
        ("encode model train.csv", "model/model.safetensors"),
        ("encode model train.csv", "model/vocab.json"),
        ("encode model", "train.csv"),
        ("bert encode bert train.csv", "train.csv"),
        ("bert encode bert train.csv", "bert/vocab.txt"),
        ("sentences encode words.txt train.csv", "words.txt"),
        ("sentences encode words.txt train.csv --method tfidf --fit fit.txt", "fit.txt"),
    ] {
        let before = fs::read(sandbox.path(victim)).unwrap();
        let mut command = sandbox.command(&format!("compsem {command} --out {victim}"));
        let output =
            command.stdin(fs::File::open(sandbox.path("train.csv")).unwrap()).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stderr), "would overwrite");
        assert_eq!(fs::read(sandbox.path(victim)).unwrap(), before);
    }
    // The missing input shows that the output is checked first.
    assert_mentions(
        &sandbox.fail("compsem encode model absent.txt --out missing/x.npy"),
        "cannot be written",
    );
    for _ in 0..2 {
        sandbox.succeed("compsem encode model train.csv --out model/mine.npy");
    }
}

#[test]
#[cfg(unix)]
fn standard_output_under_another_name_is_appended_to() {
    let sandbox = with_model();
    sandbox.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
    let status =
        sandbox.command("compsem encode model train.csv --out /dev/stdout").stdout(log).status();
    assert!(status.unwrap().success());
    let rows = sandbox.succeed("compsem encode model train.csv").0;
    assert_eq!(sandbox.read("log"), format!("earlier\n{rows}"));
}
