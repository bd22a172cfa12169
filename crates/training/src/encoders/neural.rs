//! The recursive, convolutional, recurrent and averaging networks.

use compsem_sentence_encoders::bert::TunableBert;
use compsem_sentence_encoders::multi_hop::Reader;
use compsem_sentence_encoders::{
    ARC_TOKENS, ArcOne, DeepAveraging, MatrixVector, PaddedWords, Pretext, Reading, Recurrent,
    RecursiveAutoencoder, Transformer,
};
use compsem_treelstm::Error;

use super::{Build, Built, Context, EncoderSpec, Output};
use crate::config::{PairHead, Parses};

/// A node of the matrix-vector network holds this number squared, and ARC's vector 14 times it.
const MAX_SQUARED_SIZE: usize = 256;

/// The recursive autoencoder, with its greedy trees (Socher et al. 2011).
pub static RAE: EncoderSpec =
    network("rae", "the recursive autoencoder, with greedy trees", |context| {
        Ok(Box::new(RecursiveAutoencoder::new(context.sizes, context.random, context.device)))
    });

/// The matrix-vector network over the data's binary parses (Socher et al. 2012).
pub static MV_RNN: EncoderSpec = EncoderSpec {
    parses_to_train: Parses::Binary,
    parses_to_encode: Parses::Binary,
    max_hidden_size: MAX_SQUARED_SIZE,
    word_extras: MatrixVector::word_extras,
    ..network("mv-rnn", "the matrix-vector network over the data's parses", |context| {
        Ok(Box::new(MatrixVector::new(context.sizes, context.random, context.device)))
    })
};

/// Convolutions over each sentence (Hu et al. 2014).
pub static ARC_I: EncoderSpec = EncoderSpec {
    pair_head: PairHead::Concatenation,
    max_tokens: ARC_TOKENS,
    max_hidden_size: MAX_SQUARED_SIZE,
    ..network("arc-i", "convolutions over each sentence, with --dim feature maps", |context| {
        Ok(Box::new(ArcOne::new(context.sizes, context.random, context.device)))
    })
};

/// Convolutions over a pair, which give no sentence vectors (Hu et al. 2014).
pub static ARC_II: EncoderSpec = EncoderSpec {
    output: Output::Words,
    learns_from_text: false,
    max_tokens: ARC_TOKENS,
    max_hidden_size: MAX_SQUARED_SIZE,
    ..network("arc-ii", "convolutions over the pair, with --dim feature maps", |context| {
        Ok(Box::new(PaddedWords::new(context.sizes)))
    })
};

/// InferSent's bidirectional LSTM with max pooling (Conneau et al. 2017).
pub static BILSTM_MAX: EncoderSpec = EncoderSpec {
    pair_head: PairHead::Infersent,
    ..network("bilstm-max", "InferSent's bidirectional LSTM with max pooling", |context| {
        recurrent(Reading::BiLstmMax, context)
    })
};

/// The Universal Sentence Encoder's deep averaging network (Cer et al. 2018).
pub static DAN: EncoderSpec = EncoderSpec {
    pair_head: PairHead::Infersent,
    word_extras: |_| DeepAveraging::WORD_EXTRAS,
    ..network("dan", "the deep averaging network over words and bigrams", |context| {
        Ok(Box::new(DeepAveraging::new(context.sizes, context.random, context.device)))
    })
};

/// The Universal Sentence Encoder's Transformer (Cer et al. 2018).
pub static TRANSFORMER: EncoderSpec = EncoderSpec {
    pair_head: PairHead::Infersent,
    ..network("transformer", "two layers of the Transformer", |context| {
        Ok(Box::new(Transformer::new(context.sizes, context.random, context.device)?))
    })
};

/// Skip-Thought's GRU (Kiros et al. 2015).
pub static GRU: EncoderSpec =
    network("gru", "Skip-Thought's GRU", |context| recurrent(Reading::Gru, context));

/// Quick Thoughts' two GRUs (Logeswaran and Lee 2018).
pub static TWIN_GRU: EncoderSpec = EncoderSpec {
    output: Output::TwinHalves,
    ..network("twin-gru", "Quick Thoughts' two GRUs", |context| {
        recurrent(Reading::TwinGru, context)
    })
};

/// ADNet, which learns to split a sentence's meaning from its form (Romanov et al. 2019).
pub static ADNET: EncoderSpec = EncoderSpec {
    learns_from_text: false,
    pretext: Some(Pretext::Adnet),
    ..network(
        "adnet",
        "ADNet, which separates a sentence's meaning from its style label",
        |context| recurrent(Reading::MeaningAndForm, context),
    )
};

/// A pretrained BERT, all of whose weights learn (Devlin et al. 2019). Give the run its start with
/// [`use_pretrained`](crate::Training::use_pretrained).
pub static BERT: EncoderSpec = EncoderSpec {
    fine_tunes: true,
    can_fuse: true,
    learns_from_text: false,
    max_tokens: 4000,
    ..EncoderSpec::new("bert", "the BERT that --pretrained names, fine-tuned", |context| {
        let Context { bert, options, backend, random, device, .. } = context;
        let bert =
            bert.ok_or_else(|| Error::Setting("there is no BERT to fine-tune".to_owned()))?;
        Ok(Box::new(TunableBert::new(bert, options.dropout, backend, random, device)))
    })
};

/// The self-assembling modular network (Jiang and Bansal 2019). It learns from
/// [questions](crate::Dataset::read_questions).
pub static MULTI_HOP: EncoderSpec = EncoderSpec {
    output: Output::States { has_second_hop: true },
    learns_from_text: false,
    max_tokens: 4000,
    ..network(
        "multi-hop",
        "the self-assembling modular network, for HotpotQA's questions",
        |context| Ok(Box::new(Reader::new(context.sizes, context.random, context.device)?)),
    )
};

/// That network with one Find and no choice of layout, as a control.
pub static ONE_HOP: EncoderSpec = EncoderSpec {
    name: "one-hop",
    summary: "that network with a single Find, as a control",
    output: Output::States { has_second_hop: false },
    ..MULTI_HOP
};

const fn network(name: &'static str, summary: &'static str, build: Build) -> EncoderSpec {
    EncoderSpec { hidden_matrices: 1, ..EncoderSpec::new(name, summary, build) }
}

fn recurrent(reading: Reading, context: Context) -> Built {
    Ok(Box::new(Recurrent::new(reading, context.sizes, context.random, context.device)?))
}
