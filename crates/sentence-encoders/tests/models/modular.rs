use compsem_sentence_encoders::ModularLayer;
use compsem_tensor::{Device, Random, Tensor, to_vec};

use crate::{affine, assert_close, normal};

#[test]
fn picked_modules_are_added_and_an_e_step_never_makes_an_example_less_likely() {
    let random = &mut Random::new(1);
    let layer = ModularLayer::new([3, 2], [2, 4], random, Device::Cpu).unwrap();
    let (inputs, targets) = (normal(50, 3, random), normal(50, 2, random));
    let modules = affine(&layer.parameters(), "modules", &inputs.get(0)).relu().chunk(4, 0);
    let added = layer.forward(&inputs.narrow(0, 0, 1), &[3, 1], Tensor::relu);
    assert_close(&added.get(0), &(&modules[3] + &modules[1]));

    let losses = |outputs: &Tensor| (outputs - &targets).square().sum_dim_intlist(1, false, None);
    let joint = |picks: &[u8]| {
        layer.log_probabilities(&inputs, picks)
            - losses(&layer.forward(&inputs, picks, Tensor::relu))
    };
    let mut compositions = layer.random_compositions(50, random);
    let before = joint(&compositions);
    layer.improve(&inputs, &mut compositions, Tensor::relu, losses, random);
    let gains = to_vec(&(joint(&compositions) - before));
    assert!(gains.iter().all(|&gain| gain >= 0.0));
    assert!(gains.iter().filter(|&&gain| gain > 0.0).count() > 25);
}
