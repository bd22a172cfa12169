//! Hosts that give no answer, as behind a firewall.

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use assert_cmd::assert::OutputAssertExt;

use crate::sandbox::{Sandbox, assert_mentions};
use crate::upstream::{Reply, Upstream, snli_archive};

const CATALOGUE: &str = include_str!("../../datasets/datasets.toml");

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Silent,
    HangsUp,
}

/// A loopback port that never answers.
struct DeadPort {
    address: SocketAddr,
    connections: Receiver<()>,
}

impl DeadPort {
    fn open(manner: Manner) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let (sender, connections) = mpsc::channel();
        thread::spawn(move || {
            let mut held = Vec::new();
            for stream in listener.incoming() {
                let _ = sender.send(());
                if manner == Manner::Silent {
                    held.push(stream);
                }
            }
        });
        Self { address, connections }
    }

    /// The number of connections since the last call.
    fn connections(&self) -> usize {
        self.connections.try_iter().count()
    }
}

/// Writes the project's catalogue as `catalogue.toml`, with each host replaced by a loopback address.
fn write_catalogue(sandbox: &Sandbox, mut stand_in: impl FnMut(&'static str) -> SocketAddr) {
    let lines = CATALOGUE.lines().map(|line| {
        let Some(url) = line.strip_prefix("url = \"") else { return format!("{line}\n") };
        let (host, path) = url.split_once("://").unwrap().1.split_once('/').unwrap();
        format!("url = \"https://{}/{path}\n", stand_in(host))
    });
    sandbox.write("catalogue.toml", lines.collect::<String>());
}

/// Puts RELPRON in the mirror, and returns a command whose only rows with data are the hub's models.
pub(crate) fn relpron_rows(sandbox: &Sandbox) -> String {
    let set =
        "SBJ cat_N: animal_N that chase_V mouse_N\nOBJ mouse_N: animal_N that cat_N chase_V\n";
    sandbox.write("mirror/relpron-dev/relpron.dev", set);
    sandbox.write("mirror/relpron-test/relpron.test", set);
    let upstream = DeadPort::open(Manner::HangsUp);
    write_catalogue(sandbox, |_| upstream.address);
    "compsem reproduce --only relpron --profile standard --catalogue catalogue.toml --json"
        .to_owned()
}

#[test]
fn a_silent_host_is_asked_once_and_the_tables_that_need_no_data_are_trained() {
    let sandbox = Sandbox::new();
    let port = DeadPort::open(Manner::Silent);
    write_catalogue(&sandbox, |_| port.address);
    sandbox.succeed("compsem reproduce --catalogue catalogue.toml --limit 1");
    assert_eq!(port.connections(), 1);
    let report = sandbox.read("results/report.md");
    assert_mentions(&report, "could not be reached earlier: timeout");
    assert_mentions(&report, "Synthetic: 1 training");
}

#[test]
fn each_host_is_asked_once_whether_directly_or_through_a_proxy() {
    let sandbox = Sandbox::new();
    let mut ports = HashMap::new();
    write_catalogue(&sandbox, |host| {
        ports.entry(host).or_insert_with(|| DeadPort::open(Manner::HangsUp)).address
    });
    let fetch = "xtask data fetch --catalogue catalogue.toml";
    let errors = sandbox.fail(fetch);
    assert_mentions(&errors, "glove-6b as glove.6B.100d.txt");
    assert_eq!(Vec::from_iter(ports.values().map(DeadPort::connections)), vec![1; ports.len()]);

    for (variable, scheme) in [("HTTPS_PROXY", "http"), ("ALL_PROXY", "socks5")] {
        let proxy = DeadPort::open(Manner::HangsUp);
        let mut command = sandbox.command(fetch);
        for users_own in ["ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"] {
            command.env_remove(users_own);
        }
        command.env(variable, format!("{scheme}://{}", proxy.address)).assert().code(1);
        assert_eq!(proxy.connections(), ports.len(), "{variable}");
    }
}

#[test]
fn a_hub_that_gives_no_answer_is_asked_once_for_all_its_models() {
    let sandbox = Sandbox::new();
    let hub = DeadPort::open(Manner::HangsUp);
    let mut command = sandbox.command(&relpron_rows(&sandbox));
    command.env("HF_ENDPOINT", format!("http://{}", hub.address)).assert().success();
    assert_eq!(hub.connections(), 1);
    assert_mentions(&sandbox.read("results/report.md"), "which downloads sentence-transformers/");
}

#[test]
fn a_set_with_the_wrong_checksum_is_downloaded_once_for_all_its_rows() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::start(
        &sandbox,
        "snli",
        snli_archive(),
        Some(b"another file"),
        &[Reply::Whole; 9],
    );
    let log =
        sandbox.succeed("compsem reproduce --only snli,snli-parsed --catalogue catalogue.toml").1;
    assert_eq!(log.matches("its checksum is").count(), 1);
    assert_eq!(upstream.requests.try_iter().count(), 1);

    sandbox.fail("xtask data fetch snli snli --catalogue catalogue.toml");
    assert_eq!(upstream.requests.try_iter().count(), 1);
}
