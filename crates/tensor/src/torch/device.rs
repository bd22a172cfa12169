//! Choosing a device by name.

use tch::{Cuda, Device};

use crate::Error;

/// Finds `cpu`, `cuda` or `cuda:N`. A GPU that is not there is an error, never a quiet fallback.
pub fn parse_device(name: &str) -> Result<Device, Error> {
    let index = match name.to_ascii_lowercase().as_str() {
        "cpu" => return Ok(Device::Cpu),
        "cuda" => Some(0),
        other => other.strip_prefix("cuda:").and_then(|index| index.parse::<u16>().ok()),
    };
    let index = index.ok_or_else(|| Error::UnknownDevice(name.to_owned()))?;
    let count = Cuda::device_count();
    if i64::from(index) >= count {
        return Err(Error::MissingDevice { name: name.to_owned(), count });
    }
    Ok(Device::Cuda(index.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_checked() {
        assert_eq!(parse_device("CPU").unwrap(), Device::Cpu);
        assert!(matches!(parse_device("gpu"), Err(Error::UnknownDevice(_))));
        assert!(matches!(parse_device("cuda:999"), Err(Error::MissingDevice { .. })));
    }
}
