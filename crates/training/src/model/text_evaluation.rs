//! Running a model over passages of text, and scoring its pretext there.

use compsem_embeddings::fresh_classifiers;
use compsem_eval_metrics::Accuracy;
use compsem_sentence_encoders::{Passages, Pretext, PretextHead};
use compsem_tensor::{Tensor, rows_of, tch, to_vec};
use compsem_treelstm::{Batch, Encoding, Pass};

use super::{Evaluation, SentenceModel};
use crate::data::{Dataset, Example, Text};
use crate::error::{Error, require};

/// A neighbour is picked from about so many sentences when a model is scored, as in Quick Thoughts.
const EVALUATION_SENTENCES: usize = 400;

impl SentenceModel {
    /// Encodes the examples' sentences in their order, and shows `visit` what the pretext needs.
    pub(crate) fn with_passages<T>(
        &self,
        examples: &[&Example],
        (table, rows, model_rows): (&Tensor, &[usize], &[usize]),
        mut pass: Pass,
        visit: impl FnOnce(&PretextHead, Encoding, &Passages) -> T,
    ) -> Result<T, Error> {
        let texts: Vec<&Text> = examples.iter().flat_map(|example| &example.sentences).collect();
        let words = || examples.iter().flat_map(|example| example.words());
        let lengths = texts.iter().map(|text| text.words.len()).collect();
        let passages = Passages {
            batch: &Batch::new(rows_of(table, words().map(|word| rows[word])), lengths)?,
            words: &words().map(|word| model_rows[word]).collect::<Vec<_>>(),
            sizes: &examples.iter().map(|example| example.sentences.len()).collect::<Vec<_>>(),
            forms: &examples.iter().map(|example| example.label).collect::<Vec<_>>(),
        };
        let head = self.pretext.as_ref().expect("the model has a pretext");
        pass.epochs_done = self.epochs_done;
        Ok(visit(head, self.encode_texts(&texts, table, rows, &pass)?, &passages))
    }

    /// Refuses data that its pretext cannot use.
    pub(crate) fn admit_text(&self, text: &Dataset) -> Result<(), Error> {
        require(text.sentences_per_example == 1, "this objective does not take pairs")?;
        let has_neighbours = text.examples.iter().all(|example| example.sentences.len() > 1);
        match self.config().pretext().is_some_and(Pretext::uses_neighbours) {
            true => require(has_neighbours, "this objective needs passages of running text"),
            false => require(!text.has_passages, "this objective needs single sentences"),
        }
    }

    pub(crate) fn evaluate_text(&self, text: &Dataset) -> Result<Evaluation, Error> {
        self.admit_text(text)?;
        require(!text.is_empty(), "there are no examples to score")?;
        self.check_lengths(text, false)?;
        let (_guard, rows) = (tch::no_grad_guard(), self.word_rows(text));
        let examples: Vec<&Example> = text.examples.iter().collect();
        let (mut totals, mut count) = ([0.0; 2], 0);
        let batches = examples.chunks(EVALUATION_SENTENCES / text.passage_size());
        for piece in batches.flat_map(|batch| self.pieces(batch)) {
            let words = (&*self.words, &rows[..], &rows[..]);
            let losses =
                self.with_passages(piece, words, Pass::default(), |head, encoding, passages| {
                    [false, true].map(|mismatched| head.loss(&encoding.roots, passages, mismatched))
                })?;
            if losses.iter().any(|loss| !loss.total.double_value(&[]).is_finite()) {
                return Err(Error::NotFinite { line: piece[0].line });
            }
            count += losses[0].count;
            totals
                .iter_mut()
                .zip(losses)
                .for_each(|(sum, loss)| *sum += loss.total.double_value(&[]));
        }
        let [loss, mismatched_loss] = totals.map(|total| total / count as f64);
        Ok(Evaluation::Text { loss, mismatched_loss, count })
    }

    /// How well fresh classifiers read a sentence's label from ADNet's meaning vector, and then from
    /// its form vector. Each of the two has logistic regression and then a network with a hidden
    /// layer, which learn on half of `forms`, stop by a fifth and are scored on the rest.
    pub fn probe_forms(&self, forms: &Dataset, seed: u64) -> Result<[[Accuracy; 2]; 2], Error> {
        require(self.config().pretext() == Some(Pretext::Adnet), "only ADNet has a form vector")?;
        self.admit_text(forms)?;
        let mut values = Vec::new();
        self.read_through(forms, |piece, rows| {
            values.extend(to_vec(
                &self.run_encoder(piece, &self.words, rows, Pass::default())?.roots,
            ));
            Ok(())
        })?;
        let probe = |half| {
            let vectors = values.chunks(self.vector_size() / 2).skip(half).step_by(2);
            fresh_classifiers(
                vectors.zip(forms.examples.iter().map(|example| example.label)).collect(),
                seed,
            )
        };
        let both = probe(0).zip(probe(1)).map(<[_; 2]>::from);
        both.ok_or_else(|| Error::Setting("a probe needs at least 10 sentences".to_owned()))
    }
}
