//! A loopback server that stands in for a data set's publisher.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use crate::sandbox::{Sandbox, snli_like};

#[derive(Clone, Copy)]
pub(crate) enum Reply {
    Whole,
    /// Promises the whole body, and hangs up halfway.
    Cut,
    /// Hangs up halfway, having promised no length.
    CutSilently,
    /// Sends half, and then nothing until the client goes away.
    Stalled,
    Status(u16),
}

pub(crate) struct Upstream {
    /// One message for each request, once its reply is under way.
    pub(crate) requests: Receiver<()>,
}

/// An archive laid out as SNLI's is, with its litter, and a member that tries to escape.
pub(crate) fn snli_archive() -> Vec<u8> {
    let members = [
        ("snli_1.0/Icon\r", String::new()),
        ("__MACOSX/snli_1.0/._snli_1.0_dev.jsonl", "litter".to_owned()),
        ("../../escaped", "litter".to_owned()),
        ("snli_1.0/snli_1.0_train.jsonl", snli_like(1, 64)),
        ("snli_1.0/snli_1.0_dev.jsonl", snli_like(2, 20)),
        ("snli_1.0/snli_1.0_test.jsonl", snli_like(3, 30)),
    ];
    archive(&members)
}

pub(crate) fn archive(members: &[(&str, String)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(contents.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

impl Upstream {
    /// Serves `body` as the file `name`, with `replies` in turn, and 404 to all else. Writes
    /// `catalogue.toml`: the project's own, with every address pointing here and with the checksum
    /// of `expected`, if any.
    pub(crate) fn start(
        sandbox: &Sandbox,
        name: &'static str,
        body: Vec<u8>,
        expected: Option<&[u8]>,
        replies: &[Reply],
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let rewrite = |line: &str| match line.split(" = ").next() {
            Some("url") => format!(
                "url = \"http://{}/{}\n",
                listener.local_addr().unwrap(),
                line.rsplit('/').next().unwrap()
            ),
            Some("sha256") => expected
                .map(|bytes| format!("sha256 = \"{}\"\n", hex::encode(Sha256::digest(bytes))))
                .unwrap_or_default(),
            _ => format!("{line}\n"),
        };
        sandbox.write(
            "catalogue.toml",
            include_str!("../../datasets/datasets.toml").lines().map(rewrite).collect::<String>(),
        );

        let (sender, requests) = mpsc::channel();
        let mut replies = VecDeque::from(replies.to_vec());
        thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = stream.unwrap();
                stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
                let mut request =
                    BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
                let is_wanted = request.next().is_some_and(|line| line.contains(name));
                let reply = replies.pop_front_if(|_| is_wanted).unwrap_or(Reply::Status(404));
                request.find(String::is_empty);
                let length = format!("Content-Length: {}\r\n", body.len());
                let half = &body[..body.len() / 2];
                let (status, length, body) = match reply {
                    Reply::Whole => (200, &*length, &body[..]),
                    Reply::Cut | Reply::Stalled => (200, &*length, half),
                    Reply::CutSilently => (200, "", half),
                    Reply::Status(status) => (status, "Content-Length: 0\r\n", &[][..]),
                };
                let _ = sender.send(());
                let _ = stream.write_all(
                    &[
                        format!("HTTP/1.1 {status} X\r\n{length}Connection: close\r\n\r\n")
                            .as_bytes(),
                        body,
                    ]
                    .concat(),
                );
                if matches!(reply, Reply::Stalled) {
                    request.next();
                }
            }
        });
        Self { requests }
    }

    pub(crate) fn snli(sandbox: &Sandbox, replies: &[Reply]) -> Self {
        Self::start(sandbox, "snli_1.0.zip", snli_archive(), Some(&snli_archive()), replies)
    }
}
