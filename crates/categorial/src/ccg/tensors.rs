//! A lexicon of tensors: the user's own, or a trained one.

use std::collections::BTreeMap;
use std::path::Path;

use compsem_files::Error as FileError;
use compsem_tensor::TensorFile;
use ndarray::{ArrayD, Axis, Slice};

use super::contraction::contract;
use super::{Category, Derivation, Spaces, find_derivations, learned};
use crate::spelling::spellings;
use crate::{Error, Lexicon, require};

/// Gives words their categories and tensors.
#[derive(Debug, Clone)]
pub struct Tensors {
    spaces: Spaces,
    given: BTreeMap<String, Vec<(Category, ArrayD<f32>)>>,
    trained: Option<Lexicon>,
}

/// Composes as PLF does. Articles, relative pronouns and adverbs hand their argument on, and any
/// other word without a matrix adds its vector to its arguments. A word with no vector is refused.
impl From<Lexicon> for Tensors {
    fn from(lexicon: Lexicon) -> Self {
        Self { spaces: learned::spaces(&lexicon), given: BTreeMap::new(), trained: Some(lexicon) }
    }
}

impl Tensors {
    /// A lexicon with no words yet.
    pub fn new(spaces: Spaces) -> Self {
        Self { spaces, given: BTreeMap::new(), trained: None }
    }

    /// Gives a word one more category. Its shape is checked when it is used.
    pub fn insert(&mut self, word: &str, category: Category, tensor: ArrayD<f32>) {
        self.given.entry(word.to_owned()).or_default().push((category, tensor));
    }

    /// Reads a trained lexicon, or any safetensors file whose tensors are named as in
    /// `eat (S\NP)/NP`. Each space then has the size that most of its axes have.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = TensorFile::open(path)?;
        if Lexicon::is_stored_in(&file) {
            return Ok(Lexicon::from_file(&file, path)?.into());
        }
        Ok(Self::from_named_tensors(&file).map_err(|problem| FileError::file(path, problem))?)
    }

    fn from_named_tensors(file: &TensorFile) -> Result<Self, String> {
        let mut tensors = Self::new(Spaces::new(0, 1));
        let mut votes = [(); 2].map(|()| BTreeMap::<usize, usize>::new());
        for name in file.names() {
            let (word, category) = name.trim().split_once(char::is_whitespace).ok_or(format!(
                r"name the tensor `{name}` with a word and its category, as in `purr S\NP`"
            ))?;
            let category: Category =
                category.parse().map_err(|error| format!("`{name}`: {error}"))?;
            let tensor = file.array(name).map_err(|error| error.to_string())?;
            for (space, &size) in category.shape(tensors.spaces).into_iter().zip(tensor.shape()) {
                *votes[space].entry(size).or_default() += 1;
            }
            tensors.insert(word, category, tensor);
        }
        let [noun, sentence] =
            votes.map(|votes| Some(votes.into_iter().max_by_key(|vote| vote.1)?.0));
        let either = noun.or(sentence).ok_or("it has no tensors")?;
        tensors.spaces = Spaces::new(either, sentence.unwrap_or(either));
        Ok(tensors)
    }

    /// The trained lexicon, if that is what this is.
    pub fn trained(&self) -> Option<&Lexicon> {
        self.trained.as_ref()
    }

    /// At most `most` derivations of a short phrase, the plainest first, and at least one.
    pub fn derive(&self, text: &str, most: usize) -> Result<Vec<Derivation>, Error> {
        let entries = |word: &str| match &self.trained {
            Some(lexicon) => lexicon.entries(word),
            None => Ok(self.of(word).iter().map(|(category, _)| (category.clone(), 0.0)).collect()),
        };
        find_derivations(text, entries, most)
    }

    /// The tensor of a whole derivation. From a trained lexicon, its first axis is as long as a
    /// word's vector, and any other has one more place, for a constant term.
    pub fn compose(&self, derivation: &Derivation) -> Result<ArrayD<f32>, Error> {
        if self.trained.is_some() {
            learned::check_rules(derivation)?;
        }
        let mut tensor =
            contract(derivation, self.spaces, &|word, category| self.tensor(word, category))?;
        require(tensor.iter().all(|value| value.is_finite()), "the derivation's tensor overflows")?;
        if self.trained.is_some() {
            tensor.slice_axis_inplace(Axis(0), Slice::from(..-1));
        }
        Ok(tensor)
    }

    fn tensor(&self, word: &str, category: &Category) -> Result<ArrayD<f32>, Error> {
        let given = self.of(word);
        let exact = given.iter().find(|entry| entry.0 == *category);
        let found = exact.or_else(|| given.iter().find(|entry| entry.0.matches(category)));
        match (found, &self.trained) {
            (Some((_, tensor)), _) => Ok(tensor.clone()),
            (None, Some(lexicon)) => learned::tensor(lexicon, word, category),
            (None, None) => Err(learned::no_tensor(word, category)),
        }
    }

    /// The given tensors of a word as it is written, or else in lower case.
    fn of(&self, word: &str) -> &[(Category, ArrayD<f32>)] {
        let lowered = || spellings(word).iter().find_map(|spelling| self.given.get(spelling));
        self.given.get(word).or_else(lowered).map_or(&[], Vec::as_slice)
    }
}
