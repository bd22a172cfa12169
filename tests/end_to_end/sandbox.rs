//! The two binaries, run in a folder of their own.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use assert_cmd::assert::OutputAssertExt;
use compsem_corpora::Sentence;
use compsem_corpora::synthetic::ToyInference;
use serde_json::{Value, json};
use tempfile::TempDir;

/// Cargo builds no other package's binary for a test, so ask it to.
static BINARIES: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--workspace", "--bins", "--message-format=json-render-diagnostics"]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    let output = cargo.stderr(Stdio::inherit()).assert().success().get_output().stdout.clone();
    let messages =
        serde_json::Deserializer::from_slice(&output).into_iter::<Value>().map(Result::unwrap);
    let binary = |message: Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    messages.filter_map(binary).collect()
});

pub(crate) fn binary(name: &str) -> &'static Path {
    &BINARIES[name]
}

/// The path of a file or a folder of the checkout.
pub(crate) fn in_checkout(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)
}

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `line` is a binary's name and its arguments, separated by spaces.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(binary(words.next().unwrap()));
        command.args(words);
        self.enclose(command)
    }

    /// A shell that runs `script` with `compsem` on its path, and stops at the first failure.
    pub(crate) fn shell(&self, script: &str) -> Command {
        let own_folder = binary("compsem").parent().unwrap().display();
        let path = format!("{own_folder}:{}", std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).env("PATH", path);
        self.enclose(shell)
    }

    fn enclose(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path());
        command.env("COMPSEM_CACHE", self.path("cache")).env("COMPSEM_MIRROR", self.path("mirror"));
        // No test may download a model, and this address is not one.
        command.env("HF_ENDPOINT", "no hub").env("HF_HOME", self.path("huggingface"));
        for users_own in ["HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"] {
            command.env_remove(users_own);
        }
        // The binaries must find libtorch unaided, and reach the loopback server directly.
        command.env_remove("LD_LIBRARY_PATH").env("NO_PROXY", "127.0.0.1");
        command
    }

    /// Standard output and standard error of a command that must succeed.
    pub(crate) fn succeed(&self, line: &str) -> (String, String) {
        let output = self.command(line).assert().success().get_output().clone();
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json")).0).unwrap()
    }

    /// The lines of JSON that a command prints, one for each row of its input.
    pub(crate) fn json_lines(&self, line: &str) -> Vec<Value> {
        let (lines, _) = self.succeed(&format!("{line} --json"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Copies the files of a folder of `tests/fixtures` into the folder `name`.
    pub(crate) fn copy_fixture(&self, fixture: &str, name: &str) {
        self.copy_folder(&format!("tests/fixtures/{fixture}"), name);
    }

    /// Copies the files of a folder of the checkout into the folder `name`.
    pub(crate) fn copy_folder(&self, folder: &str, name: &str) {
        for entry in fs::read_dir(in_checkout(folder)).unwrap().map(Result::unwrap) {
            self.write(
                &format!("{name}/{}", entry.file_name().display()),
                fs::read(entry.path()).unwrap(),
            );
        }
    }

    /// Standard error of a command that must report an error, as opposed to crashing.
    pub(crate) fn fail(&self, line: &str) -> String {
        String::from_utf8(self.command(line).assert().code(1).get_output().stderr.clone()).unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, expected: &str) {
    assert!(text.contains(expected), "no `{expected}` in:\n{text}");
}

/// Generated pairs in the form of SNLI's `.jsonl`, after one that is labelled `-`.
pub(crate) fn snli_like(seed: u64, pairs: usize) -> String {
    let parse = |sentence: &Sentence| sentence.tree.as_ref().unwrap().to_brackets(&sentence.tokens);
    let lines = ToyInference::new(seed).take(pairs + 1).enumerate().map(|(at, pair)| {
        let row = json!({
            "gold_label": if at == 0 { "-" } else { pair.label.name() },
            "sentence1": pair.premise.tokens.join(" "),
            "sentence1_binary_parse": parse(&pair.premise),
            "sentence2": pair.hypothesis.tokens.join(" "),
            "sentence2_binary_parse": parse(&pair.hypothesis),
        });
        format!("{row}\n")
    });
    lines.collect()
}
