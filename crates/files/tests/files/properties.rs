//! Seeded properties of the readers: what is written is read back, and no bytes cause a panic.

use compsem_files::{ColumnNames, Field, Records};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::piped;

fn fields() -> Vec<Field> {
    vec![Field::required(&["text"]), Field::required(&["label"])]
}

fn values(mut records: Records) -> Vec<Vec<String>> {
    std::iter::from_fn(|| records.read().unwrap()).map(|record| record.values).collect()
}

/// Cells full of what tables give a meaning to.
fn awkward_rows(random: &mut ChaCha8Rng) -> Vec<Vec<String>> {
    let parts = ["a", "é", "字", ",", ";", "|", "\"", "\"\"", " ", "\n", "'", "#"];
    let mut cell = || {
        let inner: String =
            (0..random.random_range(0..6)).map(|_| *parts.choose(random).unwrap()).collect();
        [format!("x{inner}y"), format!("\"{inner}\"")].choose(random).unwrap().clone()
    };
    (0..5).map(|_| vec![cell(), cell()]).collect()
}

#[test]
fn tables_read_back_whatever_their_separator_quoting_and_line_ends() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let rows = awkward_rows(&mut random);
        let mut writer = csv::WriterBuilder::new()
            .delimiter(*b",;\t|".choose(&mut random).unwrap())
            .quote_style(
                *[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always].choose(&mut random).unwrap(),
            )
            .terminator(
                *[csv::Terminator::CRLF, csv::Terminator::Any(b'\n')].choose(&mut random).unwrap(),
            )
            .from_writer(if random.random() { "\u{feff}".into() } else { Vec::new() });
        writer.write_record(["text", "label"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let bytes = writer.into_inner().unwrap();

        let on_one_line =
            |row: &Vec<String>| row.iter().map(|cell| cell.replace('\n', " ")).collect();
        let expected: Vec<Vec<String>> = rows.iter().map(on_one_line).collect();
        let records =
            Records::of_table(piped(bytes.clone()), fields(), ColumnNames::Header).unwrap();
        assert_eq!(values(records), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn json_reads_back_as_lines_and_as_an_array() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..100 {
        let rows = awkward_rows(&mut random);
        let objects: Vec<_> =
            rows.iter().map(|row| json!({ "text": row[0], "label": row[1] })).collect();
        let lines = objects.iter().map(|object| format!("{object}\n")).collect();
        for text in [lines, json!(objects).to_string(), format!("{:#}", json!(objects))] {
            assert_eq!(values(Records::of_json(piped(text), fields()).unwrap()), rows);
        }
    }
}

#[test]
fn any_bytes_give_rows_within_the_file_or_an_error() {
    let parts: [&[u8]; 22] = [
        b"text",
        b"label",
        b"text,label\n",
        b"text\tlabel\n",
        b",",
        b"\t",
        b";",
        b"\"",
        b"\n",
        b"\r",
        b" ",
        b"[",
        b"]",
        b"{\"text\":\"a\",\"label\":1}",
        b"{",
        b"\\u",
        b"NaN",
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\xc3",
        "é".as_bytes(),
        b"\0",
    ];
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mut rows_read = 0;
    for _ in 0..1000 {
        let count = random.random_range(0..14);
        let bytes: Vec<u8> =
            (0..count).flat_map(|_| parts.choose(&mut random).unwrap().to_vec()).collect();
        let last_line = 1 + bytes.iter().filter(|byte| b"\r\n".contains(byte)).count();
        let readers = [
            Records::of_table(piped(bytes.clone()), fields(), ColumnNames::Header),
            Records::of_table(
                piped(bytes.clone()),
                vec![Field::required(&["1"])],
                ColumnNames::Numbers,
            ),
            Records::of_json(piped(bytes), fields()),
        ];
        for mut records in readers.into_iter().flatten() {
            while let Ok(Some(record)) = records.read_any() {
                assert!((1..=last_line).contains(&record.line));
                rows_read += 1;
            }
        }
    }
    assert!(rows_read > 500, "most inputs were refused before any row, so little was tested");
}
