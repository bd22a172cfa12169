//! The beam search shift-reduce tree-LSTM (Maillard 2019, §8.1.1).

mod scorer;
mod search;

use compsem_tensor::{Device, Parameter, Ragged, Random, Tensor, rows_of};
use compsem_treelstm::{
    Backend, Batch, Cell, Encoder, Encoding, Error, Forest, NodeId, Pass, Sizes,
};
use scorer::{ActionScorer, SLOTS};
use search::{Search, Step, View};

use crate::beam::Noise;
use crate::distinct::Distinct;
use crate::transitions::{Action, tree_of};
use crate::{Beam, SearchConfig};

/// The shift-reduce encoder. A span's weight is the probability of the action that reduced it.
///
/// The search has no gradients, and the derivations that survive are then scored in one pass. So
/// nothing that libtorch computes flows back into the forest, and either back end will do.
#[derive(Debug)]
pub struct ShiftReduce {
    cell: Box<dyn Cell>,
    scorer: ActionScorer,
    beam: Beam,
    noise: f32,
    backend: Backend,
}

impl ShiftReduce {
    /// Draws the weights from `random`, the same for every back end and device. Unless `config`
    /// says otherwise, the scorer is as wide as a node and there is no noise.
    pub fn new(
        sizes: Sizes,
        config: &SearchConfig,
        backend: Backend,
        random: &mut Random,
        device: Device,
    ) -> Self {
        let cell = (config.cell)(sizes, random, device);
        let width = config.scorer_size.unwrap_or(sizes.hidden());
        let scorer = ActionScorer::new(sizes.hidden(), width, random, device);
        Self { cell, scorer, beam: config.beam, noise: config.noise.unwrap_or(0.0), backend }
    }

    /// Searches every sentence. A thread advances its sentences together, so that each step computes
    /// its new nodes in one batch.
    fn search(&self, forest: &mut Forest, pass: &Pass) -> Vec<Search> {
        let width = self.beam.width(pass.epochs_done);
        let noise = self.noise;
        let odds = self.scorer.odds();
        forest.search(|grove| {
            let start =
                |&sentence| Search::new(grove.leaves(sentence), Noise::new(noise, pass, sentence));
            let mut searches: Vec<_> = grove.sentences().iter().map(start).collect();
            let mut open = Vec::from_iter(&mut searches);
            let mut reader = odds.network.reader();
            while !open.is_empty() {
                let outputs = reader.scores(grove, open.iter().flat_map(|search| search.views()));
                let mut scores = outputs.into_iter().map(|output| odds.log_probabilities(output));
                open.iter_mut().for_each(|search| search.advance(grove, &mut scores, width));
                open.retain(|search| !search.is_finished());
            }
            searches
        })
    }

    /// The log-probabilities of both actions in each of `views`, with gradients.
    fn log_probabilities(&self, forest: &mut Forest, views: &[View]) -> Tensor {
        let terms = |slot: usize| {
            let mut nodes = Distinct::new();
            let row = |view: &View| view[slot].map_or(0, |node| 1 + nodes.place(node));
            let rows: Vec<usize> = views.iter().map(row).collect();
            rows_of(&self.scorer.terms(slot, &forest.states(&nodes.items)), rows)
        };
        let sums = (0..SLOTS).map(terms).reduce(|sum, terms| sum + terms);
        self.scorer.log_probabilities(&sums.expect("there are slots"))
    }

    /// The best root of each beam going forward, and the softmax of the beam's scores going back.
    fn select(&self, forest: &mut Forest, beams: &[Vec<Vec<Step>>]) -> Tensor {
        let endings: Vec<&[Step]> = beams.iter().flat_map(|beam| own_endings(beam)).collect();
        let derivations = || endings.iter().copied();
        let mut views = Distinct::new();
        let row_of = |step: &Step| 2 * views.place(step.view) + step.action as usize;
        let taken: Vec<usize> = derivations().flatten().map(row_of).collect();
        let actions = rows_of(&self.log_probabilities(forest, &views.items).view([-1, 1]), taken);
        let ragged = |sizes: Vec<usize>| Ragged::new(&sizes, actions.device());
        let scores = ragged(derivations().map(<[Step]>::len).collect()).sum(&actions).view(-1);

        let by_sentence = ragged(beams.iter().map(Vec::len).collect());
        let soft = by_sentence.unpad(&by_sentence.pad(&scores).softmax(-1, None));
        // The search's winner stays the winner, even if adding up in another order breaks a tie.
        let is_best =
            beams.iter().flat_map(|beam| (0..beam.len()).map(|rank| f32::from(rank == 0)));
        let hard =
            Tensor::from_slice(&is_best.collect::<Vec<_>>()).view([-1, 1]).to_device(soft.device());
        let roots: Vec<NodeId> = derivations().map(|steps| steps[steps.len() - 1].node).collect();
        by_sentence.sum(&((hard + (&soft - soft.detach())) * forest.states(&roots)))
    }
}

/// Each derivation without the first actions that they all share, whose scores cancel in a softmax
/// over the beam. The last action always stays.
fn own_endings(beam: &[Vec<Step>]) -> impl Iterator<Item = &[Step]> {
    let is_shared = |&at: &usize| beam.iter().all(|steps| steps[at].action == beam[0][at].action);
    let shared = (0..beam[0].len() - 1).take_while(is_shared).count();
    beam.iter().map(move |steps| &steps[shared..])
}

impl Encoder for ShiftReduce {
    fn encode(&self, batch: &Batch, pass: &Pass) -> Result<Encoding<'_>, Error> {
        let mut forest = Forest::new(batch, &*self.cell, self.backend)?;
        let searches = self.search(&mut forest, pass);
        let beams: Vec<_> = searches.iter().map(Search::derivations).collect();
        let best = || beams.iter().map(|beam| &beam[0]);

        let roots = if pass.training.is_some() {
            self.select(&mut forest, &beams)
        } else {
            forest.states(&best().map(|steps| steps[steps.len() - 1].node).collect::<Vec<_>>())
        };
        let nodes_of = |steps: &Vec<Step>| {
            let made_by = |action| {
                steps.iter().filter(move |step| step.action == action).map(|step| step.node)
            };
            let nodes: Vec<_> = made_by(Action::Shift).chain(made_by(Action::Reduce)).collect();
            forest.states(&nodes)
        };
        let nodes = pass.nodes.then(|| best().map(nodes_of).collect());
        let tree =
            |steps: &Vec<Step>| tree_of(steps.iter().map(|step| (step.action, step.probability)));

        let mut encoding = Encoding::new(roots, Some(forest));
        encoding.nodes = nodes;
        encoding.trees = pass.trees.then(|| best().map(tree).collect());
        encoding.node_counts =
            searches.iter().map(Search::counts).reduce(|sum, counts| sum + counts);
        Ok(encoding)
    }

    fn parameters(&self) -> Vec<Parameter> {
        [self.cell.parameters(), self.scorer.parameters()].concat()
    }

    fn output_size(&self) -> usize {
        self.cell.hidden_size()
    }

    fn backend(&self) -> Backend {
        self.backend
    }

    fn memory(&self, length: usize) -> usize {
        self.backend.node_memory(length * (1 + self.beam.widest()), self.output_size())
    }
}
