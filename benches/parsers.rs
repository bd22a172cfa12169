//! The thesis's encoders and parsers, side by side.

use compsem_training::encoders::{
    self, BALANCED, BOW, CKY, GUMBEL, LEFT, LSTM, Nodes, SHIFT_REDUCE, SPINN,
};

fn main() {
    let with_nodes = encoders::ALL.iter().copied().filter(|spec| spec.nodes != Nodes::None);
    // These are few enough for the lines of one plot. Each of the others costs about what one does.
    let plotted = [&CKY, &GUMBEL, &SPINN, &SHIFT_REDUCE, &LSTM, &LEFT, &BALANCED, &BOW];
    compsem_benches::compare_encoders(&with_nodes.collect::<Vec<_>>(), &plotted);
}
