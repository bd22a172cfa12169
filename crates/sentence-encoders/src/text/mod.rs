//! Losses that teach an encoder from sentences alone.

mod critic;
mod decoder;
mod neighbours;
mod softmax;

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_treelstm::Batch;
use critic::Critic;
use decoder::Decoder;
use serde::{Deserialize, Serialize};
use softmax::WordSoftmax;

use crate::layers::halves;

/// What an encoder's vectors are trained to do, in place of giving labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pretext {
    /// Write the sentence again (Sutskever et al. 2014; Dai and Le 2015).
    Autoencoder,
    /// Write the sentences before and after it (Kiros et al. 2015).
    SkipThought,
    /// Pick out those sentences from the batch (Logeswaran and Lee 2018).
    QuickThoughts,
    /// Write the sentence again, with its form hidden from the vector's first half and plain in the
    /// second (Romanov et al. 2019).
    Adnet,
}

impl Pretext {
    /// Whether it needs sentences in their order.
    pub fn uses_neighbours(self) -> bool {
        matches!(self, Self::SkipThought | Self::QuickThoughts)
    }

    /// Whether it writes words, which should then be numbered from the commonest.
    pub fn writes(self) -> bool {
        self != Self::QuickThoughts
    }
}

/// The sizes of a [`PretextHead`].
#[derive(Debug, Clone, Copy)]
pub struct PretextSizes {
    /// Of a row of the word table.
    pub word: usize,
    /// Of a sentence vector.
    pub sentence: usize,
    /// Of a decoder's state.
    pub hidden: usize,
    /// How many words there are. The first stands for unknown ones.
    pub vocabulary: usize,
    /// How many forms ADNet tells apart.
    pub forms: usize,
    /// Whether a sentence vector is Quick Thoughts' f followed by its g.
    pub is_twin: bool,
}

/// Runs of consecutive sentences, end to end.
#[derive(Debug)]
pub struct Passages<'a> {
    /// Their word vectors.
    pub batch: &'a Batch,
    /// Each token's number in the vocabulary.
    pub words: &'a [usize],
    /// How many sentences each passage has.
    pub sizes: &'a [usize],
    /// For ADNet, each sentence's form.
    pub forms: &'a [usize],
}

impl Passages<'_> {
    /// Each sentence that has a next one, and that one.
    fn links(&self) -> [Vec<usize>; 2] {
        let (mut earlier, mut start) = (Vec::new(), 0);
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
    /// Its sum.
    pub total: Tensor,
    /// How many words were written, or neighbours picked.
    pub count: usize,
}

/// What stands above the encoder while it learns a [`Pretext`].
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
            Pretext::Autoencoder | Pretext::Adnet => &["decoder"],
            Pretext::SkipThought => &["decoder.next", "decoder.previous"],
            Pretext::QuickThoughts => &[],
        };
        let size = sizes.sentence;
        Self {
            pretext,
            decoders: names.iter().map(|name| Decoder::new(name, sizes, random, device)).collect(),
            softmax: pretext.writes().then(|| WordSoftmax::new(sizes, random, device)),
            response: (!pretext.writes() && !sizes.is_twin).then(|| {
                ["response.1", "response.2"]
                    .map(|name| Linear::new(name, size, size, random, device))
            }),
            critics: (pretext == Pretext::Adnet).then(|| {
                ["discriminator", "motivator"]
                    .map(|name| Critic::new(name, size / 2, sizes.forms, random, device))
            }),
        }
    }

    /// Everything that is saved with the model.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.decoders.iter().flat_map(Decoder::parameters))
            .chain(self.softmax.iter().flat_map(WordSoftmax::parameters))
            .chain(self.response.iter().flatten().flat_map(Linear::parameters))
            .chain(self.critics.iter().flatten().flat_map(Critic::parameters))
            .collect()
    }

    /// The loss of the sentences' `vectors`, `[sentences, size]`.
    ///
    /// With `mismatched` each sentence is given the vector of one far off in the batch. That loss is
    /// higher by as much as the vectors tell.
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
            return neighbours::loss(&shift(&sources), &candidates, &passages.links());
        };
        let (all, [earlier, later]) = ((0..sentences as usize).collect(), passages.links());
        let jobs = match self.pretext {
            Pretext::SkipThought => vec![[&earlier, &later], [&later, &earlier]],
            _ => vec![[&all, &all]],
        };
        let vectors = shift(vectors);
        let write = |(decoder, [from, to]): (&Decoder, [&Vec<usize>; 2])| {
            decoder.states(&vectors, from, to, passages)
        };
        let (states, words): (Vec<_>, Vec<_>) = self.decoders.iter().zip(jobs).map(write).unzip();
        softmax.loss(&Tensor::cat(&states, 0), &words.concat())
    }

    /// ADNet's first stage and its part of the second. Trains the discriminator on the meaning
    /// vectors and the motivator on the form vectors, and then gives the loss by which the encoder
    /// hinders the one and helps the other. `None` for other pretexts.
    pub fn contest(&self, vectors: &Tensor, passages: &Passages) -> Option<Tensor> {
        let ([discriminator, motivator], [meaning, form]) =
            (self.critics.as_ref()?, halves(vectors, 1));
        Some(
            discriminator.separation(&meaning, passages.forms)
                - motivator.separation(&form, passages.forms),
        )
    }
}
