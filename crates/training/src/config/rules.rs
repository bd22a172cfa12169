//! What differs between the models of each format version.

/// The rules by which a model is made. A model keeps the rules that it was trained by, and so does
/// a run that resumes. The format version of each file in the folder says which they are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Rules {
    /// Text is cut by [`Tokeniser::FirstRelease`](compsem_corpora::Tokeniser::FirstRelease). A word
    /// takes a file's vector only under the model's own spelling. The words of the test set and the
    /// kept words are in the table that trains, and no others are saved. The Manhattan head has no
    /// scale, and the model may have no checksums.
    FirstRelease = 1,
    #[default]
    Current = 2,
}

impl Rules {
    pub(crate) fn version(self) -> u64 {
        self as u64
    }

    pub(crate) fn of_version(version: u64) -> Self {
        if version == Self::FirstRelease.version() { Self::FirstRelease } else { Self::Current }
    }
}
