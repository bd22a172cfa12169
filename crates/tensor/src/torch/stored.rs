//! libtorch's tensors into and out of a [`TensorFile`].

use tch::{Device, Kind, Tensor};

use super::to_vec;
use crate::{Error, TensorFile};

impl TensorFile<'_> {
    /// Stores a copy of `tensor`.
    pub fn insert(&mut self, name: &str, tensor: &Tensor) {
        self.insert_values(name, shape(tensor), to_vec(tensor).into());
    }

    /// A stored tensor as `f32` on `device`. Its shape must be `expected`.
    pub fn tensor(&self, name: &str, expected: &[usize], device: Device) -> Result<Tensor, Error> {
        let found = self.shape(name).ok_or_else(|| Error::MissingTensor(name.to_owned()))?;
        if found != expected {
            return Err(Error::Shape {
                name: name.to_owned(),
                found: found.to_vec(),
                expected: expected.to_vec(),
            });
        }
        let sizes: Vec<i64> = expected.iter().map(|&size| size as i64).collect();
        let tensor = Tensor::empty(&sizes[..], (Kind::Float, device));
        let mut filled = 0;
        self.read(name, |piece| {
            let count = piece.len() as i64;
            tensor.view(-1).narrow(0, filled, count).copy_(&Tensor::from_slice(piece));
            filled += count;
        })?;
        Ok(tensor)
    }

    /// Overwrites `target` with the stored tensor, whose shape must be the same.
    pub fn copy_into(&self, name: &str, target: &Tensor) -> Result<(), Error> {
        target.detach().copy_(&self.tensor(name, &shape(target), Device::Cpu)?);
        Ok(())
    }
}

fn shape(tensor: &Tensor) -> Vec<usize> {
    tensor.size().into_iter().map(|size| size as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tensor_of_several_pieces_is_read_whole_and_again() {
        let stored = Tensor::arange(2_500_001, (Kind::Float, Device::Cpu));
        let mut file = TensorFile::default();
        file.insert("w", &stored);
        let checksum = file.checksum(&[]);
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tensors");
        file.save(&path).unwrap();

        let file = TensorFile::open(&path).unwrap();
        assert!(file.tensor("w", &[2_500_001], Device::Cpu).unwrap().equal(&stored));
        assert_eq!(file.checksum(&[]), checksum);
        assert_eq!(checksum, crc32fast::hash(bytemuck::cast_slice(&to_vec(&stored))));
    }

    #[test]
    fn round_trips_and_checks_shapes() {
        let stored = Tensor::from_slice(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]).view([2, 3]);
        let mut file = TensorFile::default();
        file.insert("w", &stored);
        file.set_metadata("note", "kept".to_owned());
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tensors");
        file.save(&path).unwrap();

        let file = TensorFile::open(&path).unwrap();
        let target = stored.zeros_like();
        file.copy_into("w", &target).unwrap();
        assert!(target.equal(&stored));
        assert_eq!(file.metadata("note"), Some("kept"));
        assert!(matches!(file.copy_into("w", &target.view([3, 2])), Err(Error::Shape { .. })));
        assert!(matches!(file.copy_into("v", &target), Err(Error::MissingTensor(_))));
    }
}
