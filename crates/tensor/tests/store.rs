//! Safetensors files: round trips, the number types, and damage.

use compsem_tensor::{Error, Random, TensorFile};
use ndarray::{ArrayD, arr1, arr2};
use serde_json::json;

const NAMES: [&str; 6] = ["w", "cell.left", "matrix/verb-object/eat", r"purr S\NP", "ß\"\n", ""];

fn random_arrays(random: &mut Random) -> Vec<(&'static str, ArrayD<f32>)> {
    let count = random.below(NAMES.len() + 1);
    let array = |&name| {
        let shape: Vec<usize> = (0..random.below(4)).map(|_| random.below(4)).collect();
        let values = random.normal(shape.iter().product(), 1e3);
        (name, ArrayD::from_shape_vec(shape, values).unwrap())
    };
    NAMES[..count].iter().map(array).collect()
}

fn saved(file: &TensorFile) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tensors");
    file.save(&path).unwrap();
    std::fs::read(path).unwrap()
}

fn open(bytes: &[u8]) -> Result<TensorFile<'static>, compsem_files::Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    TensorFile::open(file.path())
}

fn encode(arrays: &[(&str, ArrayD<f32>)]) -> Vec<u8> {
    let mut file = TensorFile::default();
    for (name, array) in arrays {
        file.insert_array(name, array.view());
        file.set_metadata(name, format!("about {name}"));
    }
    saved(&file)
}

/// A file with one tensor, `x`, as another program would write it.
fn foreign(dtype: &str, count: usize, data: &[u8]) -> TensorFile<'static> {
    let info = json!({ "dtype": dtype, "shape": [count], "data_offsets": [0, data.len()] });
    let header = json!({ "x": info }).to_string();
    let length = (header.len() as u64).to_le_bytes();
    open(&[&length, header.as_bytes(), data].concat()).unwrap()
}

#[test]
fn equal_contents_give_equal_bytes_and_come_back() {
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let mut arrays = random_arrays(&mut random);
        let bytes = encode(&arrays);
        random.shuffle(&mut arrays);
        assert_eq!(encode(&arrays), bytes, "seed {seed}");

        let file = open(&bytes).unwrap();
        assert_eq!(file.names().count(), arrays.len());
        for (name, array) in &arrays {
            assert_eq!(&file.array(name).unwrap(), array, "seed {seed}");
            assert_eq!(file.metadata(name).unwrap(), format!("about {name}"));
        }
        assert_eq!(saved(&file), bytes, "seed {seed}");
    }
}

#[test]
fn a_saved_file_opens_plain_or_compressed_in_row_major_order() {
    let folder = tempfile::tempdir().unwrap();
    let matrix = arr2(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    let mut file = TensorFile::default();
    file.insert_array("transposed", matrix.t());
    for name in ["plain", "packed.zst"] {
        let path = folder.path().join(name);
        file.save(&path).unwrap();
        let opened = TensorFile::open(&path).unwrap();
        assert_eq!(opened.array("transposed").unwrap(), matrix.t().into_dyn());
        assert_eq!(opened.checksum(&[]), file.checksum(&[]));
    }
}

#[test]
fn each_floating_point_type_is_read_and_others_are_named() {
    let expected = arr1(&[1.0, -2.5]).into_dyn();
    for (dtype, data) in [
        ("F64", [1.0, -2.5].map(f64::to_le_bytes).concat()),
        ("F16", [0x3c00, 0xc100].map(u16::to_le_bytes).concat()),
        ("BF16", [0x3f80, 0xc020].map(u16::to_le_bytes).concat()),
    ] {
        assert_eq!(foreign(dtype, 2, &data).array("x").unwrap(), expected, "{dtype}");
    }
    let error = foreign("I64", 1, &[0; 8]).array("x").unwrap_err();
    assert_eq!(error.to_string(), "tensor `x` holds I64, not F32, F64, F16 or BF16");
}

#[test]
fn a_number_that_is_not_finite_is_neither_read_nor_written() {
    for (dtype, data) in [
        ("F32", &f32::NAN.to_le_bytes()[..]),
        ("F64", &1e300_f64.to_le_bytes()),
        ("F16", &0x7c00_u16.to_le_bytes()),
        ("BF16", &0xff80_u16.to_le_bytes()),
    ] {
        let result = foreign(dtype, 1, data).array("x");
        assert!(matches!(result, Err(Error::NotFinite(name)) if name == "x"), "{dtype}");
    }

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let values = arr1(&[0.0, f32::INFINITY]);
    let mut file = TensorFile::default();
    file.insert_array("cell.left", values.view());
    let error = file.save(&path).unwrap_err().to_string();
    assert!(error.contains("model: tensor `cell.left` holds a value that is not"), "{error}");
    assert!(!path.exists());
}

#[test]
fn damaged_bytes_are_refused_or_read_as_finite_numbers() {
    let mut opened = 0;
    for seed in 0..3000 {
        let mut random = Random::new(seed);
        let mut bytes = encode(&random_arrays(&mut random));
        let at = random.below(bytes.len());
        match seed % 4 {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << random.below(8),
            2 => bytes[at] = b'0' + random.below(10) as u8,
            _ => bytes[at..].fill_with(|| random.below(256) as u8),
        }
        let Ok(file) = open(&bytes) else { continue };
        assert_ne!(seed % 4, 0, "a truncated file was accepted: seed {seed}");
        opened += 1;
        for array in file.names().filter_map(|name| file.array(name).ok()) {
            assert!(array.iter().all(|value| value.is_finite()), "seed {seed}");
        }
    }
    assert!(opened > 100, "only {opened} damaged files got past the header");
}
