//! libtorch's tensors into and out of a [`TensorFile`].

use tch::{Device, Tensor};

use super::to_vec;
use crate::{Error, TensorFile};

impl TensorFile<'_> {
    /// Stores a copy of `tensor`.
    pub fn insert(&mut self, name: &str, tensor: &Tensor) {
        self.insert_values(name, shape(tensor), to_vec(tensor).into());
    }

    /// A stored tensor as `f32` on `device`. Its shape must be `expected`.
    pub fn tensor(&self, name: &str, expected: &[usize], device: Device) -> Result<Tensor, Error> {
        if let Some(found) = self.shape(name).filter(|&found| found != expected) {
            return Err(Error::Shape {
                name: name.to_owned(),
                found: found.to_vec(),
                expected: expected.to_vec(),
            });
        }
        let values = self.values_of(name)?;
        let sizes: Vec<i64> = expected.iter().map(|&size| size as i64).collect();
        Ok(Tensor::from_slice(&values).view(&sizes[..]).to_device(device))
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
