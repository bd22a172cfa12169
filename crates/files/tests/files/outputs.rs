//! The gate, and writing through links, pipes and failures.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use compsem_files::{
    OutputGate, read_text, stream_atomically, stream_with_header, write_atomically,
};
use tempfile::tempdir;

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names: Vec<String> = fs::read_dir(folder).unwrap().map(name).collect();
    names.sort();
    names
}

#[test]
fn the_gate_refuses_an_input_under_any_name() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("corpus")).unwrap();
    for name in ["data.csv", "elsewhere.txt"] {
        fs::write(at(name), "kept").unwrap();
    }
    symlink("data.csv", at("link")).unwrap();
    symlink("../elsewhere.txt", at("corpus/part")).unwrap();
    fs::hard_link(at("data.csv"), at("twin")).unwrap();

    let mut gate = OutputGate::new([at("data.csv"), at("corpus")]);
    for name in ["data.csv", "corpus/../data.csv", "link", "twin", "corpus/new", "elsewhere.txt"] {
        let error = gate.admit(&at(name)).unwrap_err().to_string();
        assert!(error.contains("would overwrite"), "{name}: {error}");
    }
    let before = names_in(folder.path());
    gate.admit(&at("new.npy")).unwrap();
    assert_eq!(names_in(folder.path()), before, "the gate leaves nothing behind");
    assert!(gate.admit(&at("./new.npy")).unwrap_err().to_string().contains("two outputs"));
}

#[test]
fn the_gate_refuses_what_could_not_be_written() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("folder.npy")).unwrap();
    fs::write(at("locked"), "").unwrap();
    fs::set_permissions(at("locked"), Permissions::from_mode(0o444)).unwrap();
    symlink("circle", at("circle")).unwrap();
    for name in ["missing/x", "folder.npy", "locked", "locked/x", "circle", "new/"] {
        let error = OutputGate::default().admit(&at(name)).unwrap_err().to_string();
        assert!(error.contains("cannot be written"), "{name}: {error}");
    }
    let error = OutputGate::default().admit_sized(&at("huge"), u64::MAX / 2).unwrap_err();
    assert!(error.to_string().contains("MB free"), "{error}");
}

#[test]
fn a_link_is_followed_and_its_target_keeps_its_mode() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("private"), "old").unwrap();
    fs::set_permissions(at("private"), Permissions::from_mode(0o600)).unwrap();
    for (link, target) in [("link", "private"), ("dangling", "unborn")] {
        symlink(target, at(link)).unwrap();
        write_atomically(&at(link), b"new").unwrap();
        assert!(at(link).is_symlink());
        assert_eq!(fs::read_to_string(at(target)).unwrap(), "new");
    }
    assert_eq!(fs::metadata(at("private")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_pipe_is_written_to_and_stays_a_pipe() {
    let folder = tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    OutputGate::default().admit(&pipe).unwrap();
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| fs::read_to_string(&pipe).unwrap());
        stream_with_header(&pipe, |sink| sink.write_all(b"body").map(|()| *b"head ")).unwrap();
        assert_eq!(reader.join().unwrap(), "head body");
    });
    assert!(fs::metadata(&pipe).unwrap().file_type().is_fifo());
}

#[test]
fn a_late_header_stands_first_in_plain_and_compressed_files() {
    let folder = tempdir().unwrap();
    for name in ["a", "a.gz"] {
        let path = folder.path().join(name);
        stream_with_header(&path, |sink| sink.write_all(b"body").map(|()| *b"head ")).unwrap();
        assert_eq!(read_text(&path, 100).unwrap(), "head body");
    }
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_no_other() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let failed = stream_atomically(&path, |sink| {
        sink.write_all(&[0; 200_000])?;
        Err(io::Error::other("no room"))
    });
    assert!(failed.unwrap_err().to_string().ends_with("out: no room"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(names_in(folder.path()), ["out"]);
}

#[test]
fn the_next_write_clears_a_killed_one_and_nothing_else() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let (live, users) = (".out.compsem-partial-2", ".out.backup");
    for name in [".out.compsem-partial-1", "..out.compsem-partial-1.aB3dE9", live, users] {
        fs::write(at(name), "bytes").unwrap();
    }
    let writer = File::open(at(live)).unwrap();
    writer.lock().unwrap();
    write_atomically(&at("out"), b"new").unwrap();
    assert_eq!(names_in(folder.path()), [users, live, "out"]);
}
