//! The input of an encoder.

use std::ops::Range;

use compsem_corpora::{Dependencies, Tree};
use compsem_tensor::{Kind, Tensor};

use crate::Error;

/// The word vectors of some sentences, end to end with no padding.
#[derive(Debug)]
pub struct Batch {
    inputs: Tensor,
    lengths: Vec<usize>,
    trees: Option<Vec<Tree>>,
    dependencies: Option<Vec<Dependencies>>,
    segments: Option<Vec<usize>>,
}

impl Batch {
    /// Pairs `f32` `inputs` of shape `[tokens, input size]` with each sentence's number of tokens.
    pub fn new(inputs: Tensor, lengths: Vec<usize>) -> Result<Self, Error> {
        if lengths.is_empty() || lengths.contains(&0) {
            let problem = "it needs at least one sentence, and each a token";
            return Err(Error::Batch(problem.to_owned()));
        }
        let tokens: usize = lengths.iter().sum();
        let kind = inputs.kind();
        let shape = inputs.size();
        if kind != Kind::Float || shape.len() != 2 || shape[0] as usize != tokens {
            let problem =
                format!("{tokens} tokens need {tokens} rows of f32, not {shape:?} of {kind:?}");
            return Err(Error::Batch(problem));
        }
        Ok(Self { inputs, lengths, trees: None, dependencies: None, segments: None })
    }

    /// Adds a tree for each sentence, for the encoders that follow or imitate a parser.
    pub fn with_trees(self, trees: Vec<Tree>) -> Result<Self, Error> {
        self.require_lengths(trees.iter().map(Tree::leaves))?;
        Ok(Self { trees: Some(trees), ..self })
    }

    /// Adds a dependency tree for each sentence, for [`ChildSum`](crate::ChildSum).
    pub fn with_dependencies(self, trees: Vec<Dependencies>) -> Result<Self, Error> {
        self.require_lengths(trees.iter().map(|tree| tree.heads().len()))?;
        Ok(Self { dependencies: Some(trees), ..self })
    }

    /// Says which text each token is from, for an encoder that reads a pair as one sentence.
    pub fn with_segments(self, segments: Vec<usize>) -> Result<Self, Error> {
        if segments.len() != self.lengths.iter().sum::<usize>() {
            return Err(Error::Batch("its segments do not fit its tokens".to_owned()));
        }
        Ok(Self { segments: Some(segments), ..self })
    }

    /// Each token's segment, if the batch was given them.
    pub fn segments(&self) -> Option<&[usize]> {
        self.segments.as_deref()
    }

    fn require_lengths(&self, lengths: impl Iterator<Item = usize>) -> Result<(), Error> {
        let fits = lengths.eq(self.lengths.iter().copied());
        fits.then_some(())
            .ok_or_else(|| Error::Batch("its trees do not fit its sentences".to_owned()))
    }

    /// Refuses word vectors of any other length.
    pub fn require_input_size(&self, expected: usize) -> Result<(), Error> {
        match self.inputs.size()[1] as usize {
            found if found == expected => Ok(()),
            found => Err(Error::Batch(format!(
                "its vectors have {found} dimensions, and the encoder takes {expected}"
            ))),
        }
    }

    /// The given trees. It is an error if there are none.
    pub fn trees(&self) -> Result<&[Tree], Error> {
        self.trees.as_deref().ok_or(Error::NeedsTrees)
    }

    pub(crate) fn dependencies(&self) -> Option<&[Dependencies]> {
        self.dependencies.as_deref()
    }

    /// Each sentence's rows of the inputs.
    pub fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        self.lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        })
    }

    /// The word vectors, `[tokens, input size]`.
    pub fn inputs(&self) -> &Tensor {
        &self.inputs
    }

    /// The number of tokens in each sentence.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }
}
