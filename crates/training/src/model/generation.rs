//! Writing sentences with a model's decoders.

use compsem_corpora::Sentence;
use compsem_sentence_encoders::{Pretext, Search};
use compsem_tensor::kernels::mean;
use compsem_tensor::{Tensor, check_range, tch};

use super::SentenceModel;
use crate::error::{Error, require};

const MAX_BEAM: usize = 100;
const MAX_WORDS: usize = 1000;
/// How many unfinished sentences are scored at once. Each has a score for every word.
const HYPOTHESES_AT_ONCE: usize = 640;

/// The form half of ADNet's vector, for sentences to be rewritten in.
#[derive(Debug, Clone, PartialEq)]
pub struct Form(Vec<f32>);

impl SentenceModel {
    /// What the model's decoders write for each sentence: the sentence again, its translation, or
    /// for Skip-Thought the next sentence and then the previous. ADNet writes in `form`, if given one.
    pub fn generate(
        &self,
        sentences: &[Sentence],
        form: Option<&Form>,
        search: Search,
    ) -> Result<Vec<Vec<Sentence>>, Error> {
        let has_decoder = self.config().pretext().is_some_and(Pretext::has_decoder);
        let Some(head) = self.pretext.as_ref().filter(|_| has_decoder) else {
            return Err(Error::Setting("this model has no decoder".to_owned()));
        };
        check_range("the width of the beam", search.beam, 1..=MAX_BEAM)?;
        check_range("the most words", search.max_words, 1..=MAX_WORDS)?;
        let size = self.vector_size();
        let mut vectors = self.encode(sentences)?;
        if let Some(Form(form)) = form {
            self.require_adnet()?;
            require(2 * form.len() == size, "this form is from another model")?;
            vectors.iter_mut().for_each(|vector| vector[size / 2..].copy_from_slice(form));
        }

        let _guard = tch::no_grad_guard();
        let sentence = |words: &Vec<usize>| {
            let tokens = words.iter().map(|&word| self.vocab.word_at(word).to_owned());
            Sentence::from_tokens(tokens.collect())
        };
        let mut written = Vec::new();
        for vectors in vectors.chunks(HYPOTHESES_AT_ONCE / search.beam) {
            let matrix = Tensor::from_slice(&vectors.concat()).view([-1, size as i64]);
            let by_decoder = head.write(&matrix.to(self.words.device()), &self.words, search);
            let of_each = |at: usize| by_decoder.iter().map(|all| sentence(&all[at])).collect();
            written.extend((0..vectors.len()).map(of_each));
        }
        Ok(written)
    }

    /// The mean of ADNet's form vectors of some `examples`, as Romanov et al. (2019) take it.
    pub fn form_of(&self, examples: &[Sentence]) -> Result<Form, Error> {
        self.require_adnet()?;
        require(!examples.is_empty(), "a form needs at least one example")?;
        let size = self.vector_size() / 2;
        let vectors = self.encode(examples)?;
        Ok(Form(mean(vectors.iter().map(|vector| &vector[size..]), size)))
    }

    pub(super) fn require_adnet(&self) -> Result<(), Error> {
        require(self.config().pretext() == Some(Pretext::Adnet), "only ADNet has a form vector")
    }
}
