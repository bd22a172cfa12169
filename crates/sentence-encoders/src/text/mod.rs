//! Losses that teach an encoder from sentences alone.

mod critic;
mod decoder;
mod search;
mod softmax;

use compsem_tensor::{Device, Kind, Linear, Parameter, Random, Tensor, rows_of};
use compsem_treelstm::Batch;
use critic::Critic;
use decoder::Decoder;
pub use search::Search;
use serde::{Deserialize, Serialize};
use softmax::WordSoftmax;

use crate::layers::halves;

/// What an encoder's vectors are trained to do, in place of giving labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pretext {
    /// Decode the sentence itself (Sutskever et al. 2014; Dai and Le 2015).
    Autoencoder,
    /// Decode the sentences before and after it (Kiros et al. 2015).
    SkipThought,
    /// Pick out the sentences before and after it from the batch (Logeswaran and Lee 2018).
    QuickThoughts,
    /// Decode the sentence itself, with its form (its style) hidden from the vector's first half and
    /// evident in the second (Romanov et al. 2019).
    Adnet,
    /// Decode the second sentence of a pair from the first (Sutskever et al. 2014).
    Seq2seq,
}

impl Pretext {
    /// Whether the objective needs sentences in their order: as passages, or as pairs.
    pub fn uses_neighbours(self) -> bool {
        matches!(self, Self::SkipThought | Self::QuickThoughts | Self::Seq2seq)
    }

    /// Whether the objective decodes words, and so has a decoder and a softmax over the vocabulary.
    pub fn has_decoder(self) -> bool {
        self != Self::QuickThoughts
    }
}

/// The sizes of a [`PretextHead`].
#[derive(Debug, Clone, Copy)]
pub struct PretextSizes {
    /// The length of a row of the word table.
    pub word: usize,
    /// The length of a sentence vector.
    pub sentence: usize,
    /// The length of a decoder's state.
    pub hidden: usize,
    /// How many words there are. Word 0 is the unknown word, and the commonest words should follow.
    pub vocabulary: usize,
    /// How many forms ADNet tells apart.
    pub forms: usize,
    /// Whether a sentence vector is Quick Thoughts' f followed by its g.
    pub is_twin: bool,
}

/// Runs of consecutive sentences, end to end.
#[derive(Debug)]
pub struct Passages<'a> {
    /// The sentences' word vectors.
    pub batch: &'a Batch,
    /// Each token's number in the vocabulary.
    pub words: &'a [usize],
    /// How many sentences each passage has.
    pub sizes: &'a [usize],
    /// For ADNet, each sentence's form.
    pub forms: &'a [usize],
}

impl Passages<'_> {
    /// The sentences that have a next sentence in their passage, and those next sentences.
    fn links(&self) -> [Vec<usize>; 2] {
        let mut earlier = Vec::new();
        let mut start = 0;
        for size in self.sizes {
            earlier.extend(start..start + size - 1);
            start += size;
        }
        let later = earlier.iter().map(|sentence| sentence + 1).collect();
        [earlier, later]
    }
}

/// A negative log-likelihood in nats.
#[derive(Debug)]
pub struct PretextLoss {
    /// The sum over all predictions.
    pub total: Tensor,
    /// How many words were decoded, or neighbours picked.
    pub count: usize,
}

/// The layers on top of the encoder while it learns a [`Pretext`].
#[derive(Debug)]
pub struct PretextHead {
    pretext: Pretext,
    /// Skip-Thought has one for the next sentence and one for the previous, over the same softmax.
    decoders: Vec<Decoder>,
    softmax: Option<WordSoftmax>,
    /// Turns a shared encoder's vector into a candidate's (Yang et al. 2018).
    response: Option<[Linear; 2]>,
    /// The discriminator and the motivator.
    critics: Option<[Critic; 2]>,
}

impl PretextHead {
    /// Draws the weights from `random`.
    pub fn new(pretext: Pretext, sizes: PretextSizes, random: &mut Random, device: Device) -> Self {
        let names: &[&str] = match pretext {
            Pretext::Autoencoder | Pretext::Adnet | Pretext::Seq2seq => &["decoder"],
            Pretext::SkipThought => &["decoder.next", "decoder.previous"],
            Pretext::QuickThoughts => &[],
        };
        let size = sizes.sentence;
        Self {
            pretext,
            decoders: names.iter().map(|name| Decoder::new(name, sizes, random, device)).collect(),
            softmax: pretext.has_decoder().then(|| WordSoftmax::new(sizes, random, device)),
            response: (!pretext.has_decoder() && !sizes.is_twin).then(|| {
                ["response.1", "response.2"]
                    .map(|name| Linear::new(name, size, size, random, device))
            }),
            critics: (pretext == Pretext::Adnet).then(|| {
                ["discriminator", "motivator"]
                    .map(|name| Critic::new(name, size / 2, sizes.forms, random, device))
            }),
        }
    }

    /// The weights that are saved with the model.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.decoders.iter().flat_map(Decoder::parameters))
            .chain(self.softmax.iter().flat_map(WordSoftmax::parameters))
            .chain(self.response.iter().flatten().flat_map(Linear::parameters))
            .chain(self.critics.iter().flatten().flat_map(Critic::parameters))
            .collect()
    }

    /// The loss of the sentences' `vectors`, `[sentences, size]`.
    ///
    /// With `mismatched` each sentence is given the vector of another, far off in the batch. The rise
    /// in the loss then shows how much information the vectors carry.
    ///
    /// # Panics
    /// If the pretext uses neighbours and no sentence has one.
    pub fn loss(&self, vectors: &Tensor, passages: &Passages, mismatched: bool) -> PretextLoss {
        let sentences = vectors.size()[0];
        let shift = |vectors: &Tensor| vectors.roll(if mismatched { sentences / 2 } else { 0 }, 0);
        let Some(softmax) = &self.softmax else {
            let [sources, candidates] = match &self.response {
                Some([first, second]) => {
                    [vectors.shallow_clone(), second.forward(&first.forward(vectors).tanh())]
                }
                None => halves(vectors, 1),
            };
            return neighbour_loss(&shift(&sources), &candidates, &passages.links());
        };
        let all = (0..sentences as usize).collect();
        let [earlier, later] = passages.links();
        let jobs = match self.pretext {
            Pretext::SkipThought => vec![[&earlier, &later], [&later, &earlier]],
            Pretext::Seq2seq => vec![[&earlier, &later]],
            _ => vec![[&all, &all]],
        };
        let vectors = shift(vectors);
        let decode = |(decoder, [from, to]): (&Decoder, [&Vec<usize>; 2])| {
            decoder.states(&vectors, from, to, passages)
        };
        let (states, words): (Vec<_>, Vec<_>) = self.decoders.iter().zip(jobs).map(decode).unzip();
        softmax.loss(&Tensor::cat(&states, 0), &words.concat())
    }

    /// For ADNet, `vectors` in which each sentence has the form half of the next one of its form.
    /// A decoder that is trained on these cannot take the meaning from that half, as it otherwise
    /// would, so a new form half leaves the meaning alone.
    pub fn with_borrowed_forms(&self, vectors: &Tensor, forms: &[usize]) -> Tensor {
        if self.pretext != Pretext::Adnet {
            return vectors.shallow_clone();
        }
        let next = |own: usize| {
            let mut others = (own + 1..forms.len()).chain(0..own);
            others.find(|&other| forms[other] == forms[own]).unwrap_or(own)
        };
        let [meaning, form] = halves(vectors, 1);
        Tensor::cat(&[meaning, rows_of(&form, (0..forms.len()).map(next))], 1)
    }

    /// What each decoder writes from each of `vectors`, as numbers in the vocabulary. Skip-Thought's
    /// two write the next sentence and then the previous. `table` has a row for each word.
    pub fn write(&self, vectors: &Tensor, table: &Tensor, search: Search) -> Vec<Vec<Vec<usize>>> {
        let Some(softmax) = &self.softmax else { return Vec::new() };
        self.decoders.iter().map(|decoder| search.run(decoder, softmax, vectors, table)).collect()
    }

    /// ADNet's adversarial loss, or `None` for another pretext.
    ///
    /// This first trains two critics to tell a sentence's form: the discriminator from the meaning
    /// half of its vector, and the motivator from the form half. The encoder lowers the loss by
    /// hindering the discriminator and helping the motivator.
    pub fn adversarial_loss(&self, vectors: &Tensor, passages: &Passages) -> Option<Tensor> {
        let [discriminator, motivator] = self.critics.as_ref()?;
        let [meaning, form] = halves(vectors, 1);
        let leaked = discriminator.separation(&meaning, passages.forms);
        Some(leaked - motivator.separation(&form, passages.forms))
    }
}

/// Quick Thoughts' loss (Logeswaran and Lee 2018, eqs. 1 and 2). Each sentence picks its neighbours
/// from all others in the batch, by the softmax of f(s)·g(c).
fn neighbour_loss(sources: &Tensor, candidates: &Tensor, links: &[Vec<usize>; 2]) -> PretextLoss {
    let sentences = sources.size()[0];
    let itself = Tensor::eye(sentences, (Kind::Bool, sources.device()));
    let scores = sources.mm(&candidates.tr()).masked_fill(&itself, f64::NEG_INFINITY);
    let width = sentences as usize;
    let cells = links[0].iter().zip(&links[1]).flat_map(|(a, b)| [a * width + b, b * width + a]);
    let picked = rows_of(&scores.log_softmax(1, None).view(-1), cells);
    PretextLoss { total: -picked.sum(None), count: picked.numel() }
}
