//! BERT as the harness sees it.

use compsem_embeddings::{EncodeError, SentenceEncoder};
use compsem_sentence_encoders::bert::Bert;
use ndarray::Array2;

/// The checkpoint's own vectors. A sentence that is longer than the model takes is cut.
pub struct BertEncoder(pub Bert);

impl SentenceEncoder for BertEncoder {
    fn encode(&self, sentences: &[&str]) -> Result<Array2<f32>, EncodeError> {
        let pieces = sentences.iter().map(|text| self.0.truncated_pieces(text));
        let vectors = self.0.encode(&pieces.collect::<Result<Vec<_>, _>>()?)?;
        Ok(Array2::from_shape_vec((vectors.len(), self.0.size()), vectors.concat())?)
    }
}
