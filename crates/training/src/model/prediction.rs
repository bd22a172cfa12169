//! Using a trained model on new text.

use std::fmt;

use compsem_corpora::Sentence;
use compsem_embeddings::{EncodeError, SentenceEncoder};
use compsem_tensor::{Tensor, to_vec};
use compsem_treelstm::Pass;
use ndarray::Array2;

use super::{SentenceModel, Task};
use crate::data::{Dataset, unit_rows};
use crate::encoders::Output;
use crate::error::{Error, require};

/// A model's answer to one example.
#[derive(Debug, Clone, PartialEq)]
pub enum Prediction {
    /// The likeliest label.
    Label {
        /// The label's name.
        label: String,
        /// The probability of each of [`SentenceModel::labels`].
        probabilities: Vec<f32>,
    },
    /// A score.
    Score(f32),
    /// The word whose vector is nearest, and the cosine to it.
    Word(String, f32),
}

impl Prediction {
    /// The answer's label, which a score lacks, and its probability or the score.
    pub fn verdict(&self) -> (&str, f32) {
        match self {
            Self::Label { label, probabilities } => {
                (label, probabilities.iter().copied().fold(0.0, f32::max))
            }
            Self::Score(value) | Self::Word(_, value) => ("", *value),
        }
    }
}

/// The answer in words, such as `positive 0.93`.
impl fmt::Display for Prediction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, value) = self.verdict();
        formatter.write_str(format!("{label} {value:.2}").trim_start())
    }
}

impl SentenceModel {
    /// The encoder's vector for each sentence. Attention, which needs a pair, plays no part.
    pub fn encode(&self, sentences: &[Sentence]) -> Result<Vec<Vec<f32>>, Error> {
        require(
            self.config().encoder.output != Output::Words,
            "this encoder compares pairs, and has no vector for one sentence",
        )?;
        self.vectors_of(&self.examples_of(sentences, 1))
    }

    /// The encoder's vector for each example of a data set of single sentences.
    pub(super) fn vectors_of(&self, dataset: &Dataset) -> Result<Vec<Vec<f32>>, Error> {
        let mut vectors = Vec::with_capacity(dataset.len());
        self.read_through(dataset, |piece, words| {
            let roots = to_vec(&self.run_encoder(piece, words, Pass::default())?.roots);
            vectors.extend(roots.chunks(self.vector_size()).map(<[f32]>::to_vec));
            Ok(())
        })?;
        Ok(vectors)
    }

    /// Answers each sentence or, if the model takes pairs, each two in turn.
    pub fn predict(&self, sentences: &[Sentence]) -> Result<Vec<Prediction>, Error> {
        require(self.task() != Task::Text, "this model gives only sentence vectors")?;
        require(self.task() != Task::Trees, "this model gives only trees and sentence vectors")?;
        require(self.task() != Task::Answers, "this model answers questions about paragraphs")?;
        let per_example = self.sentences_per_example();
        require(
            sentences.len().is_multiple_of(per_example),
            "this model takes sentences in pairs",
        )?;
        self.predictions_of(&self.examples_of(sentences, per_example))
    }

    pub(super) fn predictions_of(&self, examples: &Dataset) -> Result<Vec<Prediction>, Error> {
        // Each row ends with the place of its highest value. A dictionary's keeps only that value.
        let values = self.each_output(examples, |_, outputs| {
            let values = self.interpret(outputs);
            let (highest, place) = values.max_dim(1, true);
            Tensor::cat(&[if self.task() == Task::Labels { values } else { highest }, place], 1)
        })?;
        let prediction = |row: &[f32]| {
            let (values, place) = row.split_at(row.len() - 1);
            let label = || self.labels()[place[0] as usize].clone();
            match self.task() {
                Task::Labels => {
                    Prediction::Label { label: label(), probabilities: values.to_vec() }
                }
                Task::Words { .. } => Prediction::Word(label(), values[0]),
                _ => Prediction::Score(values[0]),
            }
        };
        let width = if self.task() == Task::Labels { self.labels().len() } else { 1 };
        Ok(values.chunks(width + 1).map(prediction).collect())
    }

    /// The `count` words that best fit a description, with their cosines, best first.
    pub fn lookup(&self, description: &Sentence, count: usize) -> Result<Vec<(&str, f32)>, Error> {
        let is_dictionary = matches!(self.task(), Task::Words { .. });
        require(is_dictionary, "this model is not a reverse dictionary")?;
        let example = self.examples_of(std::slice::from_ref(description), 1);
        let cosines = self.each_output(&example, |_, outputs| self.interpret(outputs))?;
        let mut words: Vec<_> = self.labels().iter().map(String::as_str).zip(cosines).collect();
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        words.truncate(count);
        Ok(words)
    }

    /// How many of a sentence's tokens the model has no vector for. They all share one. A model
    /// with pretrained leaves, or a fine-tuned BERT, has a vector for every token.
    pub fn unknown_words(&self, sentence: &Sentence) -> usize {
        if self.leaves.is_some() || self.blueprint.bert.is_some() {
            return 0;
        }
        self.recut(sentence).tokens.iter().filter(|token| self.word(token).is_none()).count()
    }

    /// Turns the head's outputs into probabilities, scores, or cosines to each word.
    pub(crate) fn interpret(&self, outputs: &Tensor) -> Tensor {
        match self.task() {
            Task::Text | Task::Trees | Task::Answers => outputs.shallow_clone(),
            Task::Labels => outputs.softmax(1, None),
            Task::Scores { offset, scale } => outputs * f64::from(scale) + f64::from(offset),
            Task::Words { .. } => unit_rows(outputs).linear::<Tensor>(self.targets(), None),
        }
    }
}

/// Lets a [`Harness`](compsem_embeddings::Harness) score the model. Its tasks have no parses, so a
/// model that follows given trees fails.
impl SentenceEncoder for SentenceModel {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        let sentences: Vec<_> = sentences.iter().map(|text| Sentence::from_text(text)).collect();
        let values = self.encode(&sentences)?.concat();
        Ok(Array2::from_shape_vec((sentences.len(), self.vector_size()), values)?)
    }
}

#[cfg(test)]
mod tests {
    use compsem_corpora::Tokeniser;

    use super::*;
    use crate::run::Training;

    fn untrained(text: &str, tokeniser: Tokeniser) -> SentenceModel {
        let train = Dataset::from_labelled([(Sentence::cut(text, tokeniser), "yes")]).unwrap();
        let mut training = Training::new(&train);
        training.model.encoder = &crate::encoders::DAN;
        let mut model = training.untrained().unwrap();
        model.blueprint.tokeniser = tokeniser;
        model
    }

    #[test]
    fn a_vector_that_overflows_is_an_error_that_names_its_sentence() {
        let model = untrained("small huge", Tokeniser::Current);
        let _ = model.words.get(2).fill_(f64::from(f32::MAX));
        let sentences = ["small", "huge huge", "small"].map(Sentence::from_text);
        assert!(matches!(model.encode(&sentences), Err(Error::NotFinite { line: 2 })));
    }

    #[test]
    fn raw_text_is_cut_by_the_tokeniser_of_the_model_and_given_tokens_are_not() {
        let text = "it's 很好吃";
        for tokeniser in [Tokeniser::FirstRelease, Tokeniser::Spaces] {
            let model = untrained(text, tokeniser);
            let own = Sentence::from_tokens(tokeniser.cut(text));
            let vectors = model.encode(&[Sentence::from_text(text), own]).unwrap();
            assert_eq!(vectors[0], vectors[1]);
            assert_eq!(model.unknown_words(&Sentence::from_text(text)), 0);

            let mut edited = Sentence::from_text(text);
            edited.tokens = vec!["other".to_owned()];
            assert_eq!(model.unknown_words(&edited), 1);
        }
        let model = untrained(text, Tokeniser::FirstRelease);
        assert_eq!(model.unknown_words(&Sentence::cut("很 好 吃", Tokeniser::Spaces)), 3);
        // The default tokeniser would give these same tokens.
        let model = untrained("👎🏽", Tokeniser::FirstRelease);
        assert_eq!(model.unknown_words(&Sentence::cut("👎🏽", Tokeniser::Spaces)), 1);
    }
}
