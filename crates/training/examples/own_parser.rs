//! A new parser in one file. It trains, is saved and reloaded, and parses.
//!
//! `cargo run -p compsem-training --example own_parser`

use std::ops::Range;

use compsem_corpora::Tree;
use compsem_corpora::synthetic::ListOps;
use compsem_tensor::{Parameter, Tensor, to_vec};
use compsem_training::encoders::{Built, Context, EncoderSpec, Nodes};
use compsem_training::{Dataset, ModelConfig, Runtime, Sentence, SentenceModel, Setting, Training};
use compsem_treelstm::{
    Backend, Batch, Cell, Encoder, Encoding, Error, Forest, Pass, WeightedTree,
};

/// All that training, saving and the benchmarks need to know about the parser.
pub(crate) static TOP_DOWN: EncoderSpec = EncoderSpec {
    settings: &[Setting::Cell],
    can_fuse: true,
    is_parser: true,
    nodes: Nodes::Tree,
    ..EncoderSpec::new("top-down", "splits each span before its most opening word", TopDown::build)
};

/// Scores each word for how likely it is to open a phrase, and splits a span before its best word.
/// It samples the splits in training, and learns from them by REINFORCE.
struct TopDown {
    cell: Box<dyn Cell>,
    query: Parameter,
    backend: Backend,
}

/// A span, and the word before which it was split.
struct Split {
    span: Range<usize>,
    middle: usize,
}

impl TopDown {
    fn build(Context { sizes, cell, backend, device, random, .. }: Context) -> Built {
        let cell = cell(sizes, random, device);
        let size = sizes.input();
        let query = Parameter::uniform("scorer.query", &[size], size, random, device);
        Ok(Box::new(Self { cell, query, backend }))
    }
}

/// Adds the splits of `span` with each parent after its children, as a [`Tree`] lists its spans.
fn split(span: Range<usize>, scores: &[f32], splits: &mut Vec<Split>) {
    let middles = span.start + 1..span.end;
    let Some(middle) = middles.max_by(|&a, &b| scores[a].total_cmp(&scores[b])) else { return };
    split(span.start..middle, scores, splits);
    split(middle..span.end, scores, splits);
    splits.push(Split { span, middle });
}

/// The log-probability of each split, among the ways to split its span.
fn log_probabilities(splits: &[Split], scores: &Tensor) -> Tensor {
    let of_split = |Split { span, middle }: &Split| {
        let first = span.start + 1;
        let rivals = scores.narrow(0, first as i64, (span.end - first) as i64);
        rivals.log_softmax(0, None).narrow(0, (middle - first) as i64, 1)
    };
    // The empty part serves a sentence of one word, which has no splits.
    let parts: Vec<Tensor> = splits.iter().map(of_split).chain([scores.narrow(0, 0, 0)]).collect();
    Tensor::cat(&parts, 0)
}

impl Encoder for TopDown {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        // Only the forest may pass gradients to the inputs: see `Forest::backward`.
        let scores = batch.inputs().detach().mv(&self.query);
        let mut keys = to_vec(&scores);
        if let Some(seed) = pass.training {
            // The best score with Gumbel noise is a sample from the softmax.
            let noise = compsem_tensor::Random::new(seed).gumbel(keys.len());
            keys.iter_mut().zip(noise).for_each(|(key, noise)| *key += noise);
        }

        let mut forest = Forest::new(batch, &*self.cell, self.backend)?;
        let mut grown = Vec::new();
        let mut trees = Vec::new();
        let mut sampled = Vec::new();
        for (sentence, tokens) in batch.sentences().enumerate() {
            let mut splits = Vec::new();
            split(0..tokens.len(), &keys[tokens.clone()], &mut splits);
            let own_scores = scores.narrow(0, tokens.start as i64, tokens.len() as i64);
            let logs = log_probabilities(&splits, &own_scores);
            let spans = splits.into_iter().map(|split| split.span);
            let tree = Tree::from_spans(tokens.len(), spans).expect("splits nest");
            grown.push(forest.grow(sentence, &tree));
            trees.push(WeightedTree::new(tree, to_vec(&logs.exp())));
            sampled.push(logs.sum(None));
        }

        let roots: Vec<_> = grown.iter().map(|nodes| nodes[nodes.len() - 1]).collect();
        let roots = forest.states(&roots);
        let nodes = pass.nodes.then(|| grown.iter().map(|nodes| forest.states(nodes)).collect());
        let mut encoding = Encoding::new(roots, Some(forest));
        encoding.nodes = nodes;
        encoding.trees = pass.trees.then_some(trees);
        encoding.log_probabilities = pass.training.map(|_| Tensor::stack(&sampled, 0));
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.cell.parameters(), vec![self.query.clone()]].concat()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn backend(&self) -> Backend {
        self.backend
    }
}

pub(crate) fn main() -> Result<(), Box<dyn std::error::Error>> {
    let train = Dataset::from_listops(ListOps::new(1, 5).take(1500));
    let test = Dataset::from_listops(ListOps::new(2, 5).take(300));
    let mut training = Training::new(&train);
    training.model = ModelConfig { hidden_size: 32, ..ModelConfig::new(&TOP_DOWN) };
    training.schedule.epochs = 3;

    let folder = tempfile::tempdir()?;
    training.run(folder.path(), |_progress| {})?;
    let model = SentenceModel::load_with(folder.path(), Runtime::default(), &[&TOP_DOWN])?;
    let accuracy = model.evaluate(&test)?.value();
    println!("accuracy {accuracy:.2}; the commonest answer has {:.2}", test.majority_share());

    let tokens = ["[MAX", "2", "9", "]"];
    let sentence = Sentence::from_tokens(tokens.map(String::from).into());
    println!("{}", model.parse(&[sentence])?[0].tree.to_brackets(&tokens));
    Ok(())
}
