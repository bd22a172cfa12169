//! The peak memory of the whole process after fused training steps on sixteen long sentences.

use std::error::Error;

use compsem_benches::peak_megabytes;
use compsem_parsers_ltl::{Cky, CkyConfig};
use compsem_tensor::{Device, Random, Tensor};
use compsem_treelstm::{Backend, Batch, Encoder, Pass};

const SENTENCES: usize = 16;

fn main() -> Result<(), Box<dyn Error>> {
    let config = CkyConfig::default();
    let mut random = Random::new(1);
    // In rising order, since the system reports only the highest mark so far.
    for length in [1, 25, 50, 100] {
        let cky = Cky::new(&config, Backend::Fused, &mut random, Device::Cpu)?;
        let words = Tensor::from_slice(&random.normal(SENTENCES * length * config.input_size, 0.4));
        let batch =
            Batch::new(words.view([-1, config.input_size as i64]), vec![length; SENTENCES])?;
        for _ in 0..2 {
            let encoding = cky.encode(&batch, &Pass::default())?;
            let loss = encoding.roots.square().sum(None);
            encoding.backward(&loss);
        }
        let Some(peak) = peak_megabytes() else {
            println!("peak memory is measured only on Linux");
            break;
        };
        println!("{SENTENCES} sentences of {length:>3} tokens: peak {peak:.0} MB");
    }
    Ok(())
}
