//! From sentence vectors to a task's outputs.

use compsem_sentence_encoders::multi_hop::MultiHop;
use compsem_sentence_encoders::{ArcTwo, ModularLayer};
use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_treelstm::Sizes;

use super::{Blueprint, Task};
use crate::config::{PairHead, Rules};
use crate::encoders::Output;
use crate::error::Error;

/// The name of a fine-tuned BERT's last layer, as `transformers` has it.
pub(crate) const CLASSIFIER: &str = "classifier";

pub(crate) enum Head {
    /// Eq. 7.3 for a pair. A lone sentence goes into the same two layers as it is. `average` takes
    /// the average of its words straight to the outputs, `[outputs, word size]`.
    Layers { features: Features, hidden: Hidden, output: Linear, average: Option<Parameter> },
    /// W of §7.2.2, `[outputs, sentence size]`, and for a dictionary that starts from the average
    /// the matrix for that average, `[outputs, word size]`.
    Projection { matrix: Parameter, average: Option<Parameter> },
    /// See [`PairHead::Manhattan`]. It holds the logarithm of the scale, which the first release's
    /// models lack.
    Manhattan(Option<Parameter>),
    /// It reads the states of a question and its paragraphs, and not their vectors.
    Modules(Box<MultiHop>),
    /// A model that learns only from text or trees gives the vectors themselves.
    Absent,
}

/// The input that the layers get from an example.
pub(crate) enum Features {
    Sentence,
    Pair(PairHead),
    Grid(Box<ArcTwo>),
}

pub(crate) enum Hidden {
    Plain(Linear),
    Modular(ModularLayer),
    Absent,
}

fn halves(sentences: &Tensor) -> [Tensor; 2] {
    sentences.chunk(2, 0).try_into().expect("sentences come in pairs")
}

/// ‖u − v‖₁ of each pair, `[pairs, 1]`.
pub(crate) fn distances(sentences: &Tensor) -> Tensor {
    let [first, second] = halves(sentences);
    (first - second).abs().sum_dim_intlist(1, true, None)
}

impl Features {
    fn size(&self, sentence: usize) -> usize {
        match self {
            Self::Sentence => sentence,
            Self::Pair(PairHead::Concatenation) => 2 * sentence,
            Self::Pair(_) => 4 * sentence,
            Self::Grid(grid) => grid.output_size(),
        }
    }

    pub(crate) fn of(&self, sentences: &Tensor) -> Tensor {
        let kind = match self {
            Self::Sentence => return sentences.shallow_clone(),
            Self::Grid(grid) => return grid.forward(sentences),
            Self::Pair(kind) => kind,
        };
        let [first, second] = halves(sentences);
        let distance = match kind {
            PairHead::Concatenation => return Tensor::cat(&[first, second], 1),
            PairHead::Thesis => (&first - &second).square(),
            _ => (&first - &second).abs(),
        };
        Tensor::cat(&[distance, &first * &second, first, second], 1)
    }
}

impl Head {
    /// Makes the head for an encoder whose `input` and `sentence` vectors have these lengths.
    pub(crate) fn new(
        blueprint: &Blueprint,
        [input, sentence]: [usize; 2],
        random: &mut Random,
        device: Device,
    ) -> Result<Self, Error> {
        let config = &blueprint.model;
        let zeros = |name, outputs: usize, inputs: usize| {
            Parameter::new(name, &vec![0.0; outputs * inputs], &[outputs, inputs], device)
        };
        let outputs = match blueprint.task {
            Task::Text | Task::Trees => return Ok(Self::Absent),
            Task::Answers => {
                let hops_twice = config.encoder.output == Output::States { has_second_hop: true };
                return Ok(Self::Modules(
                    MultiHop::new(sentence, hops_twice, random, device).into(),
                ));
            }
            Task::Words { size } if config.head.from_average => {
                let average = Some(zeros("head.average", size, config.word_size));
                return Ok(Self::Projection {
                    matrix: zeros("head.projection", size, sentence),
                    average,
                });
            }
            Task::Words { size } => {
                let shape = [size, sentence];
                let matrix =
                    Parameter::uniform("head.projection", &shape, sentence, random, device);
                return Ok(Self::Projection { matrix, average: None });
            }
            _ if config.pair_head() == PairHead::Manhattan => {
                let log_scale = || Parameter::new("head.log_scale", &[0.0], &[1], device);
                return Ok(Self::Manhattan((blueprint.rules == Rules::Current).then(log_scale)));
            }
            Task::Labels => blueprint.labels.len(),
            Task::Scores { .. } => 1,
        };
        let features = match (config.encoder.output, blueprint.sentences_per_example) {
            (Output::Words, _) => {
                let sizes = Sizes::new(input, config.hidden_size)?;
                Features::Grid(Box::new(ArcTwo::new(sizes, random, device)))
            }
            (_, 1) => Features::Sentence,
            _ if config.encoder.fine_tunes => Features::Sentence,
            _ => Features::Pair(config.pair_head()),
        };
        let shape @ [inputs, width] = [features.size(sentence), config.head_size];
        let hidden = match config.head.modules {
            Some(modules) => Hidden::Modular(ModularLayer::new(shape, modules, random, device)?),
            None if width == 0 => Hidden::Absent,
            None => Hidden::Plain(Linear::new("head.hidden", inputs, width, random, device)),
        };
        let width = if width == 0 { inputs } else { width };
        let name = if config.encoder.fine_tunes { CLASSIFIER } else { "head.output" };
        let output = Linear::new(name, width, outputs, random, device);
        let average =
            config.head.from_average.then(|| zeros("head.average", outputs, config.word_size));
        Ok(Self::Layers { features, hidden, output, average })
    }

    /// Maps all first sentences and then all second ones to `[examples, outputs]`.
    pub(crate) fn outputs(&self, sentences: &Tensor) -> Tensor {
        match self {
            Self::Absent | Self::Modules(_) => sentences.shallow_clone(),
            Self::Projection { matrix, .. } => sentences.linear::<Tensor>(matrix, None),
            Self::Manhattan(None) => (-distances(sentences)).exp(),
            Self::Manhattan(Some(log_scale)) => (-distances(sentences) * log_scale.exp()).exp(),
            Self::Layers { features, hidden, output, .. } => {
                let features = features.of(sentences);
                output.forward(&match hidden {
                    Hidden::Absent => features,
                    Hidden::Plain(layer) => layer.forward(&features).relu(),
                    Hidden::Modular(layer) => {
                        layer.forward(&features, &layer.likeliest(&features), Tensor::relu)
                    }
                })
            }
        }
    }

    /// The matrix that takes the average of a text's words to the output, if there is one.
    pub(crate) fn average_matrix(&self) -> Option<&Parameter> {
        match self {
            Self::Projection { average, .. } | Self::Layers { average, .. } => average.as_ref(),
            _ => None,
        }
    }

    pub(crate) fn parameters(&self) -> Vec<Parameter> {
        match self {
            Self::Layers { features, hidden, output, average } => {
                let mut all = match hidden {
                    Hidden::Absent => Vec::new(),
                    Hidden::Plain(layer) => layer.parameters(),
                    Hidden::Modular(layer) => layer.parameters(),
                };
                all.extend(output.parameters());
                all.extend(average.clone());
                if let Features::Grid(grid) = features {
                    all.extend(grid.parameters());
                }
                all
            }
            Self::Projection { matrix, average } => {
                [matrix].into_iter().chain(average).cloned().collect()
            }
            Self::Manhattan(log_scale) => log_scale.iter().cloned().collect(),
            Self::Modules(network) => network.parameters(),
            Self::Absent => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use compsem_tensor::to_vec;

    use super::*;

    #[test]
    fn each_head_compares_a_pair_as_its_paper_does() {
        let pairs = Tensor::from_slice(&[5_f32, 1.0, 2.0, -3.0]).view([4, 1]);
        let features = |kind| to_vec(&Features::Pair(kind).of(&pairs));
        assert_eq!(features(PairHead::Thesis), [9.0, 10.0, 5.0, 2.0, 16.0, -3.0, 1.0, -3.0]);
        assert_eq!(features(PairHead::Infersent), [3.0, 10.0, 5.0, 2.0, 4.0, -3.0, 1.0, -3.0]);
        assert_eq!(features(PairHead::Concatenation), [5.0, 2.0, 1.0, -3.0]);
        let similarity = Head::Manhattan(None).outputs(&pairs.view([2, 2]));
        assert!((similarity.double_value(&[0, 0]).ln() + 7.0).abs() < 1e-5);
    }
}
