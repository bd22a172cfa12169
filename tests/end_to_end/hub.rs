//! Models by name, from a loopback server that stands in for the Hugging Face hub.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::bert::{TINY_BERT, copy_tiny_bert, fixture};
use crate::sandbox::{Sandbox, assert_mentions};
use crate::sentences::sandbox_with_tasks;

const HEAD: &str = "0123456789abcdef0123456789abcdef01234567";
const CACHED: &str = "huggingface/hub/models--some--model";
const ENCODE: &str = "compsem bert encode some/model texts.txt";
const CLS_POOLING: &str = r#"{"pooling_mode": "cls"}"#;

type Files = BTreeMap<&'static str, Vec<u8>>;

/// Serves one set of files under every name and commit. The first download of the weights is cut.
struct Hub {
    address: SocketAddr,
    paths: Receiver<String>,
}

impl Hub {
    fn start(files: Files, token: Option<&str>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let (sender, paths) = mpsc::channel();
        let password = token.map(|token| format!("authorization: bearer {token}"));
        thread::spawn(move || {
            let mut has_cut = false;
            for stream in listener.incoming() {
                let mut stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                let path = request[0].split(' ').nth(1).unwrap();
                let is_sent =
                    |password: &String| request.iter().any(|line| line.to_lowercase() == *password);
                let (status, body) = match reply(&files, path) {
                    _ if !password.as_ref().is_none_or(is_sent) => (401, Vec::new()),
                    Some(body) => (200, body),
                    None => (404, Vec::new()),
                };
                let is_cut = path.ends_with(".safetensors") && !has_cut;
                has_cut |= is_cut;
                let _ = sender.send(path.to_owned());
                let length = body.len();
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
                );
                let _ = stream.write_all(&body[..if is_cut { length / 2 } else { length }]);
            }
        });
        Self { address, paths }
    }

    fn command(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut command = sandbox.command(line);
        command.env("HF_ENDPOINT", format!("http://{}/", self.address));
        command
    }

    /// The paths that have been asked for since the last call.
    fn requests(&self) -> Vec<String> {
        self.paths.try_iter().collect()
    }
}

fn reply(files: &Files, path: &str) -> Option<Vec<u8>> {
    if let Some((_, revision)) = path.split_once("/revision/") {
        let siblings: Value = files.keys().map(|name| json!({ "rfilename": name })).collect();
        let commit = if revision == "main" { HEAD } else { revision };
        return Some(json!({ "sha": commit, "siblings": siblings }).to_string().into());
    }
    let (_commit, name) = path.split_once("/resolve/")?.1.split_once('/')?;
    files.get(name).cloned()
}

fn tiny_files() -> Files {
    TINY_BERT.map(|name| (name, fixture(name))).into()
}

fn output(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

fn error(command: &mut Command) -> String {
    String::from_utf8(command.assert().code(1).get_output().stderr.clone()).unwrap()
}

/// A sandbox with texts, and their vectors by the tiny BERT's mean and by its `[CLS]`.
fn with_texts() -> (Sandbox, [String; 2]) {
    let sandbox = Sandbox::new();
    sandbox.write("texts.txt", "The cat sat.\n");
    copy_tiny_bert(&sandbox, "tiny");
    let mean = sandbox.succeed("compsem bert encode tiny texts.txt").0;
    sandbox.write("tiny/1_Pooling/config.json", CLS_POOLING);
    let first = sandbox.succeed("compsem bert encode tiny texts.txt").0;
    assert_ne!(mean, first);
    (sandbox, [mean, first])
}

#[test]
fn a_model_is_downloaded_once_into_the_users_cache_with_only_the_files_that_it_reads() {
    let (sandbox, [_, first]) = with_texts();
    let mut files = tiny_files();
    files.remove("tokenizer_config.json");
    files.insert("1_Pooling/config.json", CLS_POOLING.into());
    files.insert("pytorch_model.bin", "not needed".into());
    let hub = Hub::start(files, None);
    assert_eq!(output(&mut hub.command(&sandbox, ENCODE)), first);

    let downloads = [
        "config.json",
        "vocab.txt",
        "1_Pooling/config.json",
        "model.safetensors",
        "model.safetensors",
    ];
    let requests = hub.requests();
    assert_eq!(requests[0], "/api/models/some/model/revision/main");
    assert_eq!(requests[1..], downloads.map(|name| format!("/some/model/resolve/{HEAD}/{name}")));
    assert_eq!(sandbox.read(&format!("{CACHED}/refs/main")), HEAD);
    let permissions = |name: &str| fs::metadata(sandbox.path(name)).unwrap().permissions();
    assert_eq!(
        permissions(&format!("{CACHED}/snapshots/{HEAD}/vocab.txt")),
        permissions("texts.txt")
    );

    assert_eq!(output(&mut hub.command(&sandbox, ENCODE)), first);
    let mut elsewhere = hub.command(&sandbox, ENCODE);
    elsewhere
        .env("HF_HOME", sandbox.path("empty"))
        .env("HF_HUB_CACHE", sandbox.path("huggingface/hub"));
    assert_eq!(output(&mut elsewhere), first);
    assert_eq!(hub.requests(), [""; 0]);
}

#[test]
fn what_python_cached_serves_offline_and_is_completed_online_and_our_own_folder_wins() {
    let (sandbox, [mean, first]) = with_texts();
    let mut files = tiny_files();
    files.insert("1_Pooling/config.json", CLS_POOLING.into());
    let hub = Hub::start(files, None);
    let offline = || {
        let mut command = hub.command(&sandbox, ENCODE);
        command.env("HF_HUB_OFFLINE", "1");
        command
    };
    assert_mentions(&error(&mut offline()), "HF_HUB_OFFLINE");

    copy_tiny_bert(&sandbox, &format!("{CACHED}/snapshots/{HEAD}"));
    sandbox.write(&format!("{CACHED}/refs/main"), HEAD);
    assert_eq!(output(&mut offline()), mean);
    assert_eq!(output(hub.command(&sandbox, ENCODE).arg("--offline")), mean);
    assert_eq!(hub.requests(), [""; 0]);
    assert_eq!(output(&mut hub.command(&sandbox, ENCODE)), first);
    assert_eq!(hub.requests().len(), 2, "the list of files, and the pooling");

    sandbox.write("cache/models/some/model/config.json", fixture("config.json"));
    copy_tiny_bert(&sandbox, "mirror/models/some/model");
    assert_eq!(output(&mut hub.command(&sandbox, ENCODE)), mean);
}

#[test]
fn a_private_model_takes_the_token_from_the_environment_or_from_a_login() {
    let (sandbox, [mean, _]) = with_texts();
    let hub = Hub::start(tiny_files(), Some("sesame"));
    assert_mentions(
        &error(&mut hub.command(&sandbox, ENCODE)),
        "401; check the name, or set HF_TOKEN",
    );
    assert_eq!(output(hub.command(&sandbox, ENCODE).env("HF_TOKEN", "sesame")), mean);
    sandbox.write("huggingface/token", "sesame\n");
    assert_eq!(
        output(hub.command(&sandbox, ENCODE).env("HF_HUB_CACHE", sandbox.path("other"))),
        mean
    );
}

#[test]
fn another_kind_of_model_is_refused_before_its_weights_are_downloaded() {
    let sandbox = Sandbox::new();
    let mut files = tiny_files();
    files.remove("vocab.txt");
    files.insert("config.json", r#"{"model_type": "roberta"}"#.into());
    let hub = Hub::start(files, None);
    let refusal = error(&mut hub.command(&sandbox, "compsem bert attention some/model cat"));
    assert_mentions(&refusal, r#"`model_type` is "roberta""#);
    assert_eq!(hub.requests().len(), 2, "the list of files, and config.json");
}

#[test]
fn the_harness_takes_a_name_or_a_bare_folder_and_the_tables_ask_for_a_commit() {
    let sandbox = sandbox_with_tasks();
    let hub = Hub::start(tiny_files(), None);
    let score = |encoder: &str| {
        let line = format!("compsem sentences evaluate {encoder} --tasks sts --json");
        serde_json::from_str::<Value>(&output(&mut hub.command(&sandbox, &line))).unwrap()["tasks"]
            .take()
    };
    copy_tiny_bert(&sandbox, "tiny");
    fs::remove_file(sandbox.path("tiny/tokenizer_config.json")).unwrap();
    assert_eq!(score("some/model"), score("tiny"));
    hub.requests();

    sandbox.write(
        "static/modules.json",
        r#"[{"type": "sentence_transformers.models.StaticEmbedding"}]"#,
    );
    sandbox.write("model2vec/config.json", r#"{"model_type": "model2vec"}"#);
    for (encoder, cause) in [
        ("static", "static embedder"),
        ("model2vec", "static embedder"),
        ("mistyped.vectors", "mistyped.vectors"),
    ] {
        let line = format!("compsem sentences evaluate {encoder} --tasks sts");
        assert_mentions(&error(&mut hub.command(&sandbox, &line)), cause);
    }
    assert_eq!(hub.requests(), [""; 0]);

    let report = output(&mut hub.command(&sandbox, &crate::unreachable::relpron_rows(&sandbox)));
    assert_mentions(&report, "all-MiniLM-L6-v2 at 1110a24");
    let requests = hub.requests();
    assert!(
        requests.iter().all(|path| path.contains("/86b5e09") || path.contains("/1110a24")),
        "{requests:?}"
    );
}
