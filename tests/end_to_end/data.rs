//! `cargo xtask data`, and set-up's respect for `LIBTORCH`.

use std::fs;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, assert_mentions, snli_like};
use crate::upstream::{Reply, Upstream, archive, snli_archive};

const FETCH: &str = "xtask data fetch snli --catalogue catalogue.toml";
const LIST: &str = "xtask data list --catalogue catalogue.toml";
const VERIFY: &str = "xtask data verify --catalogue catalogue.toml";

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

#[test]
fn a_fetch_outlasts_failures_and_unpacks_only_the_sets_files() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::snli(
        &sandbox,
        &[Reply::Status(503), Reply::Cut, Reply::CutSilently, Reply::Whole, Reply::Whole],
    );
    assert_mentions(&sandbox.succeed(LIST).0, "snli: missing");
    sandbox.succeed(FETCH);
    assert_mentions(&sandbox.succeed(LIST).0, "snli: complete, in the cache");
    assert_eq!(sandbox.read("cache/snli/snli_1.0_dev.jsonl"), snli_like(2, 20));
    assert_eq!(
        fs::read_dir(sandbox.path("cache/snli")).unwrap().count(),
        4,
        "three files and a receipt"
    );
    assert!(!sandbox.path("escaped").exists());

    sandbox.succeed(FETCH);
    assert_eq!(upstream.requests.try_iter().count(), 4, "a second fetch downloads nothing");
}

#[test]
fn a_killed_download_is_not_taken_for_a_whole_one() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::snli(&sandbox, &[Reply::Stalled, Reply::Whole]);
    let mut fetch = sandbox.command(FETCH).spawn().unwrap();
    upstream.requests.recv_timeout(Duration::from_secs(60)).unwrap();
    fetch.kill().unwrap();
    fetch.wait().unwrap();
    assert_mentions(&sandbox.succeed(LIST).0, "snli: missing");
    sandbox.succeed(FETCH);
    assert_mentions(&sandbox.succeed(VERIFY).0, "snli: ok");
}

#[test]
fn bad_downloads_are_refused_with_their_cause() {
    let archive = snli_archive();
    let cases = [
        (archive.clone(), Some(&b"another file"[..]), Reply::Whole, "its checksum is"),
        (archive.clone(), None, Reply::CutSilently, "no length and no checksum"),
        (archive, None, Reply::Status(404), "404"),
        (b"<html>Moved</html>".to_vec(), None, Reply::Whole, "Zip"),
    ];
    for (body, expected, reply, cause) in cases {
        let sandbox = Sandbox::new();
        Upstream::start(&sandbox, "snli", body, expected, &[reply; 4]);
        assert_mentions(&sandbox.fail(FETCH), cause);
        assert!(!sandbox.path("cache/snli").exists());
    }
}

#[test]
fn verify_finds_damage_and_fetch_mends_it() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole; 2]);
    assert_mentions(&sandbox.fail(&format!("{VERIFY} snli")), "missing");
    sandbox.succeed(FETCH);
    sandbox.write("cache/snli/snli_1.0_test.jsonl", "changed");
    assert_mentions(&sandbox.fail(VERIFY), "snli_1.0_test.jsonl does not match its checksum");
    sandbox.succeed(FETCH);
    sandbox.succeed(VERIFY);
}

#[test]
fn the_official_set_wins_over_a_partial_mirror() {
    let sandbox = Sandbox::new();
    Upstream::snli(&sandbox, &[Reply::Whole]);
    for name in ["train_sample.tsv.gz", "snli_1.0_dev.jsonl.gz", "snli_1.0_test.jsonl.gz"] {
        sandbox.write(&format!("mirror/snli/{name}"), "a stand-in");
    }
    assert_mentions(&sandbox.succeed(LIST).0, "snli: partial");
    assert_mentions(&sandbox.fail(&format!("{FETCH} --offline")), "downloads are off");
    assert_mentions(&sandbox.succeed(FETCH).0, "complete, in the cache");
}

#[test]
fn a_lone_file_and_a_whole_folder_can_be_fetched() {
    let sandbox = Sandbox::new();
    Upstream::start(&sandbox, "combined.csv", b"a,b,1".into(), Some(b"a,b,1"), &[Reply::Whole]);
    sandbox.succeed("xtask data fetch wordsim-353 --catalogue catalogue.toml");
    assert_eq!(sandbox.read("cache/wordsim-353/wordsim-353.csv"), "a,b,1");

    let members =
        ["top/pairs/kept/I01 [a - b].txt", "top/pairs/kept/../../../../escaped", "top/pairs/other"]
            .map(|name| (name, "a\tb".to_owned()));
    Upstream::start(&sandbox, "analogies", archive(&members), None, &[Reply::Whole; 2]);
    let url = sandbox
        .read("catalogue.toml")
        .lines()
        .find(|line| line.starts_with("url"))
        .unwrap()
        .replace("snli_1.0", "analogies");
    let write_catalogue = |checksum: &str| {
        let set = format!("title = ''\ncitation = ''\nlicence = ''\n{url}");
        let file = format!("member = 'top/pairs/'\nparts.kept = '{checksum}'");
        let text = format!(
            "\u{feff}format_version = 1\n[sets.bats]\n{set}\n[sets.bats.files.data]\n{file}\n"
        );
        sandbox.write("catalogue.toml", text.replace('\n', "\r\n"));
    };
    let fetch = "xtask data fetch bats --catalogue catalogue.toml";
    write_catalogue(&sha256("another folder"));
    assert_mentions(&sandbox.fail(fetch), "the checksum of its kept is");
    assert!(!sandbox.path("cache/bats").exists());
    write_catalogue(&sha256(&format!("{} I01 [a - b].txt\n", sha256("a\tb"))));
    sandbox.succeed(fetch);
    assert!(!sandbox.path("escaped").exists() && !sandbox.path("cache/bats/pairs/other").exists());
    assert_mentions(&sandbox.succeed(VERIFY).0, "bats: ok");
    assert_eq!(sandbox.read("cache/bats/pairs/kept/I01 [a - b].txt"), "a\tb");
    sandbox.write("cache/bats/pairs/kept/I01 [a - b].txt", "changed");
    assert_mentions(&sandbox.fail(VERIFY), "does not match");
}

#[test]
fn an_unknown_set_is_answered_with_the_known_ones() {
    assert_mentions(
        &Sandbox::new().fail("xtask data fetch snl --offline"),
        "the sets are anvan1, anvan2, bats, ",
    );
}

#[test]
fn the_users_libtorch_wins_and_is_checked() {
    let sandbox = Sandbox::new();
    let output =
        sandbox.command("xtask setup").env("LIBTORCH", sandbox.path("nowhere")).output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), "nowhere, which has no lib folder");
    assert!(!output.status.success());
}
