//! The soft stack of attention maps (Hu et al. 2018), on which the modules act at once, by weight.

use compsem_tensor::Tensor;

/// The stack after two steps. The first can only be a Find, since the stack starts empty.
pub(super) struct Stack {
    lower: Tensor,
    upper: Tensor,
    /// The soft pointer: how far the stack holds two maps and not one, `[questions, 1, 1]`.
    pub(super) fullness: Tensor,
}

impl Stack {
    /// The weighted mean of two stacks that held `first`: one on which Find has pushed `found`, and
    /// one whose top Relocate has replaced with `relocated`. Find's weight is `[questions]`.
    pub(super) fn new(first: &Tensor, found: &Tensor, relocated: &Tensor, find: &Tensor) -> Self {
        let fullness = find.view([-1, 1, 1]);
        Self { lower: relocated.lerp_tensor(first, &fullness), upper: found * &fullness, fullness }
    }

    pub(super) fn top(&self) -> Tensor {
        self.lower.lerp_tensor(&self.upper, &self.fullness)
    }

    /// The map under the top. Under a single map there are zeros.
    pub(super) fn second(&self) -> Tensor {
        &self.lower * &self.fullness
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn find_pushes_and_relocate_replaces_the_top() {
        let map = |value: f32| Tensor::from_slice(&[value; 3]).view([3, 1, 1]);
        let find = Tensor::from_slice(&[1_f32, 0.0, 0.5]);
        let stack = Stack::new(&map(1.0), &map(8.0), &map(3.0), &find);
        assert_eq!(to_vec(&stack.top()), [8.0, 3.0, 3.0]);
        assert_eq!(to_vec(&stack.second()), [1.0, 0.0, 1.0]);
    }
}
