//! Opening inputs, and reading their lines.

use std::fs;
use std::io::{Cursor, Read};

use compsem_files::{Input, Lines, MAX_LINE_BYTES, read_text, write_atomically};

use crate::{lines_of, piped};

fn numbered(mut lines: Lines) -> Result<Vec<(usize, String)>, String> {
    let mut found = Vec::new();
    while lines.advance().map_err(|error| error.to_string())? {
        found.push((lines.number(), lines.text().to_owned()));
    }
    Ok(found)
}

fn compressed(name: &str, text: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
    fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn every_way_of_saving_gives_the_same_lines() {
    let text = "é\n\nb\n";
    let utf16: Vec<u8> = "\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        ("plain", text.as_bytes().to_vec()),
        ("bom", "\u{feff}é\r\n \r\nb".into()),
        ("mac", "é\r\rb\r".into()),
        ("utf16", utf16),
        ("a.GZ", compressed("a.gz", text)),
        ("a.zst", compressed("a.zst", text)),
    ];
    for (name, bytes) in files {
        let found = numbered(lines_of(name, bytes)).unwrap();
        assert_eq!(found, [(1, "é".into()), (3, "b".into())], "{name}");
    }
}

#[test]
fn a_lone_carriage_return_among_line_feeds_is_a_space() {
    for text in ["one\ntwo\rhalves\nthree\n", "one\r\r\ntwo\rhalves\r\r\nthree\r\r\n"] {
        let found = numbered(lines_of("a", text)).unwrap();
        assert_eq!(found, [(1, "one".into()), (2, "two halves".into()), (3, "three".into())]);
    }
    assert_eq!(numbered(lines_of("a", "two\rhalves\nb\n")).unwrap()[0].1, "two halves");
}

#[test]
fn damage_is_an_error_at_its_line() {
    let error = |name, bytes: &[u8]| numbered(lines_of(name, bytes)).unwrap_err();
    assert!(error("a", b"fine\ncaf\xe9\n").contains("a:2: this line is not UTF-8"));
    assert!(
        error("a", &vec![b'x'; MAX_LINE_BYTES + 1])
            .contains("a:1: this line is longer than the limit of 1 MiB")
    );
    let whole = compressed("a.gz", &"some text\n".repeat(10_000));
    assert!(error("a.gz", &whole[..whole.len() - 4]).contains("a.gz:"));
    assert_eq!(numbered(piped(b"caf\xe9").lossy(true)).unwrap()[0].1, "caf\u{fffd}");
}

#[test]
fn a_long_line_comes_whole_or_in_pieces_that_lose_nothing() {
    for unit in ["word ", "字"] {
        let line = unit.repeat(700_000);
        let text = format!("{line}\nlast");
        let whole = numbered(piped(text.clone()).with_limit(4 << 20)).unwrap();
        assert!(whole == [(1, line.clone()), (2, "last".into())]);

        let mut pieces = numbered(piped(text).in_pieces()).unwrap();
        assert_eq!(pieces.pop(), Some((2, "last".into())));
        assert!(
            pieces.len() > 2
                && pieces.iter().all(|(number, piece)| *number == 1 && piece.ends_with(unit))
        );
        assert!(pieces.into_iter().map(|(_, piece)| piece).collect::<String>() == line);
    }
}

#[test]
fn looking_ahead_loses_nothing_and_keeps_an_error_for_its_turn() {
    let mut lines = piped(b"a\n\nb\n\xff\nc\n");
    assert_eq!(lines.peek(2), Some((3, "b")));
    assert_eq!(lines.peek(4), None);
    assert!(lines.advance().unwrap() && lines.text() == "a");
    assert!(lines.advance().unwrap() && lines.text() == "b");
    assert!(lines.advance().unwrap_err().to_string().starts_with("pipe:4:"));

    let mut input = Input::from_reader("pipe".as_ref(), Cursor::new("elephantine 1 2"));
    assert_eq!(input.start(8).unwrap(), b"elephant");
    let mut text = String::new();
    input.read_to_string(&mut text).unwrap();
    assert_eq!(text, "elephantine 1 2");
}

#[test]
fn a_format_that_nothing_reads_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("vectors.txt");
    for (bytes, name) in [
        (&b"PK\x03\x04\n\0"[..], "zip archive"),
        (b"\x80\x04\x95\x10\0", "pickle"),
        (b"BZh91AY&SY\0", "bzip2"),
        (&compressed("a.gz", "text"), "name it .gz"),
    ] {
        fs::write(&path, bytes).unwrap();
        let error = Input::open(&path).err().unwrap().to_string();
        assert!(error.contains(name), "{error}");
    }
    fs::write(&path, "BZh is a word").unwrap();
    assert!(Input::open(&path).is_ok());
}

#[test]
fn whole_text_is_decoded_within_a_limit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff}a = 1").unwrap();
    assert_eq!(read_text(file.path(), 5).unwrap(), "a = 1");
    assert!(read_text(file.path(), 4).unwrap_err().to_string().contains("limit of 4 bytes"));
    fs::write(&file, b"a\n\xe9").unwrap();
    assert!(
        read_text(file.path(), 9).unwrap_err().to_string().contains(":2: this line is not UTF-8")
    );
}
