//! Running a model over passages of text, and scoring its pretext there.

use compsem_embeddings::fresh_classifiers;
use compsem_eval_metrics::Accuracy;
use compsem_sentence_encoders::{Passages, Pretext, PretextHead};
use compsem_tensor::{rows_of, tch};
use compsem_treelstm::{Batch, Encoding, Pass};

use super::{Evaluation, Purpose, SentenceModel, Words};
use crate::data::{Dataset, Example, Text};
use crate::error::{Error, require};

/// A neighbour is picked from about this many sentences in scoring, as in Quick Thoughts.
const EVALUATION_SENTENCES: usize = 400;

impl SentenceModel {
    /// Encodes the examples' sentences in their order, and calls `visit` with what the pretext needs.
    /// `model_rows` gives each word's row in the model's own table.
    pub(crate) fn with_passages<T>(
        &self,
        examples: &[&Example],
        words: Words,
        model_rows: &[usize],
        pass: Pass,
        visit: impl FnOnce(&PretextHead, Encoding, &Passages) -> T,
    ) -> Result<T, Error> {
        let texts: Vec<&Text> = examples.iter().flat_map(|example| &example.sentences).collect();
        let tokens = || examples.iter().flat_map(|example| example.words());
        let lengths = texts.iter().map(|text| text.words.len()).collect();
        let passages = Passages {
            batch: &Batch::new(
                rows_of(words.table, tokens().map(|word| words.rows[word])),
                lengths,
            )?,
            words: &tokens().map(|word| model_rows[word]).collect::<Vec<_>>(),
            sizes: &examples.iter().map(|example| example.sentences.len()).collect::<Vec<_>>(),
            forms: &examples.iter().map(|example| example.label).collect::<Vec<_>>(),
        };
        let head = self.pretext.as_ref().expect("the model has a pretext");
        let encoding = self.encode_parts(&self.cut(&texts, words, false)?, words, pass)?;
        Ok(visit(head, encoding, &passages))
    }

    /// Refuses data that the model's pretext cannot use.
    pub(crate) fn admit_text(&self, text: &Dataset) -> Result<(), Error> {
        require(text.sentences_per_example == 1, "this objective does not take pairs with labels")?;
        let has_neighbours = text.examples.iter().all(|example| example.sentences.len() > 1);
        match self.config().pretext() {
            Some(Pretext::Seq2seq) => {
                require(text.passage_size() == 2, "this objective needs pairs")
            }
            Some(pretext) if pretext.uses_neighbours() => {
                require(has_neighbours, "this objective needs passages of running text")
            }
            _ => require(text.passage_size() == 1, "this objective needs single sentences"),
        }
    }

    pub(super) fn evaluate_text(&self, text: &Dataset) -> Result<Option<Evaluation>, Error> {
        self.check_lengths(text, Purpose::Encoding)?;
        let _guard = tch::no_grad_guard();
        let words = Words { table: &self.words, rows: &self.word_rows(text), tokens: &text.words };
        let examples: Vec<&Example> = text.examples.iter().collect();
        let both_losses = |head: &PretextHead, encoding: Encoding, passages: &Passages| {
            [false, true].map(|mismatched| head.loss(&encoding.roots, passages, mismatched))
        };
        let mut totals = [0.0; 2];
        let mut count = 0;
        let batches = examples.chunks(EVALUATION_SENTENCES / text.passage_size());
        for piece in batches.flat_map(|batch| self.pieces(batch)) {
            let losses =
                self.with_passages(piece, words, words.rows, Pass::default(), both_losses)?;
            count += losses[0].count;
            totals = [0, 1].map(|at| totals[at] + losses[at].total.double_value(&[]));
            if !totals.iter().all(|total| total.is_finite()) {
                return Err(Error::NotFinite { line: piece[0].line });
            }
        }
        let [loss, mismatched_loss] = totals.map(|total| total / count as f64);
        Ok((!text.is_empty()).then_some(Evaluation::Text { loss, mismatched_loss, count }))
    }

    /// How well new classifiers predict a sentence's label from ADNet's vectors, as `[meaning, form]`.
    /// Each of those is `[logistic regression, network with a hidden layer]`. The classifiers train on
    /// half of `forms`, stop early on a fifth, and are scored on the rest.
    pub fn probe_forms(&self, forms: &Dataset, seed: u64) -> Result<[[Accuracy; 2]; 2], Error> {
        self.require_adnet()?;
        self.admit_text(forms)?;
        let vectors = self.vectors_of(forms)?;
        let size = self.vector_size() / 2;
        let probe = |start: usize| {
            let halves = vectors.iter().map(|vector| &vector[start..][..size]);
            let labels = forms.examples.iter().map(|example| example.label);
            fresh_classifiers(halves.zip(labels).collect(), seed)
        };
        let both = probe(0).zip(probe(size)).map(<[_; 2]>::from);
        both.ok_or_else(|| Error::Setting("a probe needs at least 10 sentences".to_owned()))
    }
}
