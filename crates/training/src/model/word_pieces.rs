//! How a model that fine-tunes a BERT reads its examples: each as one run of word pieces.

use compsem_corpora::Vocab;
use compsem_sentence_encoders::bert::{
    Architecture, Error as BertError, Heads, Pieces, TunableBert,
};
use compsem_tensor::{Ragged, indices, rows_of};
use compsem_treelstm::{Batch, Encoding, Pass};

use super::{SentenceModel, Words};
use crate::data::{Dataset, Example};
use crate::error::Error;

/// An example's word pieces: one run of them or, for a long text, several.
pub(super) fn pieces_of(
    bert: &Architecture,
    example: &Example,
    tokens: &Vocab,
) -> Result<Vec<Pieces>, Error> {
    let text = |at: usize| example.sentences.get(at).map(|text| text.as_written(tokens));
    let first = text(0).unwrap_or_default();
    bert.pieces(&first, text(1).as_deref()).map_err(|error| match error {
        BertError::TooLong { pieces, limit } => {
            Error::TooManyPieces { line: example.line, pieces, limit }
        }
        other => other.into(),
    })
}

/// Refuses a data set with a pair that `bert` cannot take.
pub(super) fn check_pairs(bert: &Architecture, dataset: &Dataset) -> Result<(), Error> {
    // A piece has at least one byte, so most pairs need not be cut to know that they fit.
    const MOST_MARKERS: usize = 4;
    for example in dataset.examples.iter().filter(|example| example.sentences.len() == 2) {
        let texts = example.sentences.iter().map(|text| text.as_written(&dataset.words));
        if texts.map(|text| text.len()).sum::<usize>() + MOST_MARKERS > bert.limit() {
            pieces_of(bert, example, &dataset.words)?;
        }
    }
    Ok(())
}

impl SentenceModel {
    /// Gives each example one vector. That of a long text is the mean over its stretches.
    pub(super) fn encode_pieces(
        &self,
        bert: &Architecture,
        examples: &[&Example],
        words: Words,
        pass: &Pass,
    ) -> Result<Encoding<'_>, Error> {
        let cut = examples.iter().map(|example| pieces_of(bert, example, words.tokens));
        let cut: Vec<Vec<Pieces>> = cut.collect::<Result<_, _>>()?;
        let runs = || cut.iter().flatten();
        let inputs = rows_of(words.table, runs().flat_map(Pieces::ids).map(|&id| words.rows[id]));
        let batch = Batch::new(inputs, runs().map(|run| run.ids().len()).collect())?
            .with_segments(runs().flat_map(Pieces::segments).copied().collect())?;
        let mut encoding = self.encoder.encode(&batch, pass)?;
        let device = encoding.roots.device();
        let counts = Vec::from_iter(cut.iter().map(Vec::len));
        let sums = Ragged::new(&counts, device).sum(&encoding.roots);
        encoding.roots = sums / indices(counts, device).unsqueeze(1);
        Ok(encoding)
    }

    /// The number of layers of a fine-tuned BERT, and of heads in each.
    pub fn attention_shape(&self) -> Option<[usize; 2]> {
        self.blueprint.bert.as_ref().map(Architecture::shape)
    }

    /// Makes these heads of a fine-tuned BERT attend evenly, as Kovaleva et al. (2019) do.
    pub fn switch_off(&mut self, heads: &Heads) -> Result<(), Error> {
        let problem = || Error::Setting("only a BERT has heads to switch off".to_owned());
        let bert = self.blueprint.bert.as_ref().ok_or_else(problem)?;
        for head in heads.within(bert.shape())? {
            TunableBert::switch_off(&self.encoder.parameters(), bert, head);
        }
        Ok(())
    }
}
