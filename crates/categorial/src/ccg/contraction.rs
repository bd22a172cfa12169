//! The rules as tensor operations (Maillard, Clark and Grefenstette 2014).
//!
//! The tensor of X/Y or X\Y, read in order, is a matrix from Y to X. So application and composition
//! of any degree are one matrix product. Substitution is one for each coordinate of the argument
//! that its two parts share.

use ndarray::{ArrayD, Axis};

use super::category::{Category, Slash, Spaces};
use super::derivation::{Derivation, Rule, Step};
use crate::Error;

/// A tensor may take half a gigabyte, which is enough for four axes of 100.
const MAX_VALUES: usize = 1 << 27;

/// Zeros in the shape of a category. Pages that stay zero take no memory.
pub(super) fn zeros(category: &Category, spaces: Spaces) -> Result<ArrayD<f32>, Error> {
    let shape = category.shape(spaces);
    if shape.iter().fold(1_usize, |size, &axis| size.saturating_mul(axis)) > MAX_VALUES {
        return Err(Error::Grammar(format!(
            "{category} needs the shape {shape:?}, which is over the limit of 2²⁷ numbers"
        )));
    }
    Ok(ArrayD::zeros(shape))
}

pub(super) fn values(tensor: &mut ArrayD<f32>) -> &mut [f32] {
    tensor.as_slice_mut().expect("a new tensor is in order")
}

pub(super) fn contract(
    derivation: &Derivation,
    spaces: Spaces,
    tensor_of: &impl Fn(&str, &Category) -> Result<ArrayD<f32>, Error>,
) -> Result<ArrayD<f32>, Error> {
    let Derivation { category, step, .. } = derivation;
    let inner = |derivation: &Derivation| contract(derivation, spaces, tensor_of);
    let shaped = |tensor, from: &Derivation| checked(tensor, from, category, spaces);
    // A conjunction with its right conjunct has only the conjunct's tensor.
    let whole = |part: &Derivation| checked(inner(part)?, part, &part.category, spaces);
    let (rule, children) = match step {
        Step::Word(word) => return shaped(tensor_of(word, category)?, derivation),
        Step::Rule(rule, children) => (*rule, children),
    };
    let fits = "the rule and the shapes were checked";
    match rule {
        Rule::Retype => shaped(inner(&children[0])?, derivation),
        Rule::Keep(child) => shaped(inner(&children[child])?, derivation),
        Rule::Conjunct(child) => inner(&children[child]),
        Rule::Coordinate => {
            let [left, right] =
                [&children[0], &children[1]].map(|child| shaped(inner(child)?, child));
            Ok((left? + right?) / 2.0)
        }
        Rule::Raise(_) => {
            // (t, t′, x) is x's value where t = t′: given a function, it applies it to x.
            let raised = whole(&children[0])?;
            let mut result = zeros(category, spaces)?;
            let targets = (result.len() / raised.len()).isqrt();
            for block in values(&mut result).chunks_mut(raised.len()).step_by(targets + 1) {
                block.iter_mut().zip(&raised).for_each(|(place, value)| *place = *value);
            }
            Ok(result)
        }
        Rule::Combine { slash, .. } => {
            let side = usize::from(slash == Slash::Backward);
            let mut result = zeros(category, spaces)?;
            let function = whole(&children[side])?;
            let argument = whole(&children[1 - side])?;
            let (_, _, wanted) = children[side].category.parts().expect(fits);
            let depth: usize = wanted.shape(spaces).iter().product();
            let (rows, columns) = (function.len() / depth, argument.len() / depth);
            let function = function.to_shape((rows, depth)).expect(fits);
            let argument = argument.to_shape((depth, columns)).expect(fits);
            let mut product = result.view_mut().into_shape_with_order((rows, columns)).expect(fits);
            ndarray::linalg::general_mat_mul(1.0, &function, &argument, 0.0, &mut product);
            Ok(result)
        }
        Rule::Substitute(slash) => {
            // (x, z) is the sum over y of the function's (x, y, z) times the argument's (y, z).
            let side = usize::from(slash == Slash::Backward);
            let mut result = zeros(category, spaces)?;
            let function = whole(&children[side])?;
            let argument = whole(&children[1 - side])?;
            let (_, _, shared) = category.parts().expect(fits);
            let columns: usize = shared.shape(spaces).iter().product();
            let rows = result.len() / columns;
            let depth = argument.len() / columns;
            let function = function.to_shape((rows, depth, columns)).expect(fits);
            let argument = argument.to_shape((depth, columns)).expect(fits);
            let mut sums = result.view_mut().into_shape_with_order((rows, columns)).expect(fits);
            for (mut sum, slice) in sums.outer_iter_mut().zip(function.outer_iter()) {
                sum.assign(&(&slice * &argument).sum_axis(Axis(0)));
            }
            Ok(result)
        }
    }
}

/// The tensor of the words of `from`, if it has the shape of `category`.
fn checked(
    tensor: ArrayD<f32>,
    from: &Derivation,
    category: &Category,
    spaces: Spaces,
) -> Result<ArrayD<f32>, Error> {
    let expected = category.shape(spaces);
    if tensor.shape() == expected && !tensor.is_empty() {
        return Ok(tensor);
    }
    let found = tensor.shape().to_vec();
    Err(Error::Shape { word: from.text(), category: category.to_string(), expected, found })
}
