//! The cells past the thesis, against their equations for one node.

use compsem_tensor::{Device, Parameter, Random, Tensor, quick_gelu};
use compsem_treelstm::{Cell, CellKind, Side, Sizes, State};

const HIDDEN: i64 = 6;

/// A cell with no weight at its first value, two leaves, and their parent.
fn family(kind: CellKind) -> (Box<dyn Cell>, [State; 3]) {
    let mut random = Random::new(1);
    let cell =
        kind.constructor()(Sizes::new(4, HIDDEN as usize).unwrap(), &mut random, Device::Cpu);
    for parameter in cell.parameters() {
        let mut values = parameter.detach();
        values += Tensor::from_slice(&random.normal(values.numel(), 0.3)).view_as(&values);
    }
    let [left, right] =
        [(); 2].map(|()| cell.leaves(&Tensor::from_slice(&random.normal(4, 1.0)).view([1, 4])));
    let terms = cell.project(Side::Left, &left.output) + cell.project(Side::Right, &right.output);
    let parent = cell.join(&terms, &left.memory, &right.memory);
    (cell, [left, right, parent])
}

fn named(parameters: &[Parameter], name: &str) -> Tensor {
    let is_it = |parameter: &&Parameter| parameter.name().strip_prefix("cell.") == Some(name);
    parameters.iter().find(is_it).expect(name).shallow_clone()
}

fn standard(values: &Tensor) -> Tensor {
    let centred = values - values.mean(None);
    &centred / (centred.square().mean(None) + 1e-5).sqrt()
}

#[test]
fn the_gated_cell_normalises_a_gated_sum_of_its_children_and_a_candidate() {
    let (cell, nodes) = family(CellKind::Gated);
    let ([left, right, parent], all) = (nodes.map(|node| node.output.get(0)), cell.parameters());
    let of = |name| named(&all, name);
    let inner = of("left.weight").mv(&left) + of("right.weight").mv(&right) + of("left.bias");
    let parts = (of("gates.weight").mv(&quick_gelu(&inner)) + of("gates.bias")).chunk(4, 0);
    let sum =
        parts[0].sigmoid() * left + parts[1].sigmoid() * right + parts[2].sigmoid() * &parts[3];
    assert!(parent.allclose(
        &(standard(&sum) * of("norm.gain") + of("norm.bias")),
        1e-4,
        1e-5,
        false
    ));
}

#[test]
fn layer_normalisation_treats_each_gate_and_the_memory_alone() {
    let (cell, [left, right, parent]) = family(CellKind::LayerNorm);
    let all = cell.parameters();
    let of = |name| named(&all, name);
    let terms = (left.output.mm(&of("left")) + right.output.mm(&of("right"))).get(0);
    let terms: Vec<_> = terms.split(HIDDEN, 0).iter().map(standard).collect();
    let gates = (Tensor::cat(&terms, 0) * of("gain") + of("bias")).chunk(5, 0);
    let memory = left.memory * gates[1].sigmoid()
        + right.memory * gates[2].sigmoid()
        + gates[3].tanh() * gates[0].sigmoid();
    let normal = standard(&memory) * of("memory_norm.gain") + of("memory_norm.bias");
    assert!(parent.memory.allclose(&memory, 1e-4, 1e-5, false));
    assert!(parent.output.allclose(&(gates[4].sigmoid() * normal.tanh()), 1e-4, 1e-5, false));
}
