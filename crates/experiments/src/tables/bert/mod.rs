//! Kovaleva et al.'s (2019) tables. MiniLM, an eighth of the work, stands in for BERT on most tasks.

mod claims;
mod data;

use std::ops::Range;

pub(super) use claims::CLAIMS;
use compsem_sentence_encoders::bert::Pattern;
use data::{Data, Task};

use super::Plan;
use super::pretrained::{self, Reference};
use super::sources::{Sources, or_advice};
use crate::Error;
use crate::table::{Metric, OrAdvice, Row, SET_FIRST, SET_LAST, Table, grouped};
use crate::work::bert::{FineTuning, HeadsOff, LayerChange, Off, PatternShare, Regime};
use crate::work::pretrained::Pretrained;
use crate::work::{Majority, Work};

pub(super) const LABELS: &str = "bert-labels";
pub(super) const SIMILARITY: &str = "bert-similarity";
pub(super) const LAYERS: &str = "bert-layers";
pub(super) const HEADS: &str = "bert-heads";
pub(super) const PATTERNS: &str = "bert-patterns";

const REGIMES: [(Regime, &str); 3] = [
    (Regime::Pretrained, "pretrained"),
    (Regime::Random, "from random weights"),
    (Regime::FineTuned, "fine-tuned"),
];
const FINE_TUNING_NOTE: &str = "A pretrained row has a classifier that was never trained, as in the paper. The others \
    have the defaults of `compsem train --encoder bert`. The published figures are all of BERT base, on GLUE's splits.";

struct Model {
    name: &'static str,
    reference: &'static Reference,
    layers: usize,
    /// Whether it is fast enough for every regime, and for several seeds.
    is_small: bool,
}

const MINILM: Model =
    Model { name: "MiniLM", reference: &pretrained::MINILM, layers: 6, is_small: true };
const BERT: Model =
    Model { name: "BERT base", reference: &pretrained::BERT, layers: 12, is_small: false };

/// A model and a task, with what they need or else the advice on how to get it.
struct Pairing {
    model: &'static Model,
    task: Task,
    found: OrAdvice<(Pretrained, Data)>,
}

impl Pairing {
    fn find(
        sources: &Sources,
        table: &str,
        model: &'static Model,
        task: Task,
    ) -> Result<Self, Error> {
        let find = || {
            sources.check_time(table)?;
            let data = task.read(sources)?;
            Ok((model.reference.model(sources)?, data))
        };
        Ok(Self { model, task, found: or_advice(find())? })
    }

    /// A row whose work is made from the job of `regime`.
    fn row<W>(
        &self,
        sources: &Sources,
        name: &str,
        regime: Regime,
        work: impl FnOnce(FineTuning, &Data) -> W,
    ) -> Row<W> {
        let settings = sources.settings;
        let found = self.found.clone().map(|(model, data)| {
            let job = FineTuning {
                model,
                inputs: data.inputs.clone(),
                metric: self.task.metric(),
                regime,
                epochs: settings.epochs,
                seed: settings.seed,
                runs: super::runs_for(settings, self.model.is_small),
            };
            (work(job, &data), data.description)
        });
        Row::new(&format!("{}: {}, {name}", self.task.name(), self.model.name), None, found)
    }

    fn regimes(&self, sources: &Sources) -> Vec<Row<Box<dyn Work>>> {
        let regimes = REGIMES.into_iter().zip(self.task.published());
        let regimes =
            regimes.filter(|((regime, _), _)| self.model.is_small || *regime != Regime::Random);
        let row = |((regime, name), published)| Row {
            published: Some(published),
            ..self.row(sources, name, regime, |job, _| Box::new(job) as Box<dyn Work>)
        };
        regimes.map(row).collect()
    }
}

fn pairings(
    sources: &Sources,
    table: &str,
    pairs: &[(&'static Model, Task)],
) -> Result<Vec<Pairing>, Error> {
    pairs.iter().map(|&(model, task)| Pairing::find(sources, table, model, task)).collect()
}

pub(super) fn labels(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    let pairs = [(&MINILM, Task::Mrpc), (&MINILM, Task::Sst), (&BERT, Task::Mrpc)];
    for pairing in pairings(sources, LABELS, &pairs)? {
        if pairing.model.is_small {
            let majority = |(_, data): (_, Data)| {
                (Box::new(Majority(data.inputs)) as Box<dyn Work>, data.description)
            };
            let name = format!("{}: the commonest label", pairing.task.name());
            rows.push(Row::new(&name, None, pairing.found.clone().map(majority)));
        }
        rows.extend(pairing.regimes(sources));
    }
    let note = format!(
        "{FINE_TUNING_NOTE} GLUE's SST-2 trains on phrases too, and ours on whole sentences only."
    );
    let table = Table::new(LABELS, "Fine-tuning BERT, on labels", Metric::Accuracy, &note, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

pub(super) fn similarity(sources: &Sources) -> Result<Plan, Error> {
    let rows = Pairing::find(sources, SIMILARITY, &MINILM, Task::Sts)?.regimes(sources);
    let title = "Fine-tuning BERT, on similarity";
    let table = Table::new(SIMILARITY, title, Metric::Spearman, FINE_TUNING_NOTE, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

pub(super) fn layers(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    let pairs =
        [(&MINILM, Task::Mrpc), (&MINILM, Task::Sst), (&MINILM, Task::Sts), (&BERT, Task::Mrpc)];
    for pairing in pairings(sources, LAYERS, &pairs)? {
        // A user's own copy of a model may have another shape.
        let found = pairing.found.as_ref().map(|(model, _)| model.checkpoint.shape()[0]);
        let count = found.unwrap_or(pairing.model.layers);
        let each = (0..count).map(|layer| (format!("layer {}", layer + 1), layer..layer + 1));
        let last_two = count.saturating_sub(2).max(1);
        let parts = [("the earlier layers", 0..last_two), ("the last two layers", last_two..count)];
        let parts = parts.map(|(name, layers)| (name.to_owned(), layers));
        rows.extend(each.chain(parts).map(|(name, layers): (String, Range<usize>)| {
            let work = |job, data: &Data| LayerChange { job, texts: data.texts.clone(), layers };
            pairing.row(sources, &name, Regime::FineTuned, work)
        }));
    }
    let note = format!(
        "The cosine between a head's flattened attention maps before fine-tuning and after it, averaged over the \
         heads of a layer and the first {} test examples. A lower cosine is a larger change.",
        data::EXAMINED
    );
    let table =
        Table::new(LAYERS, "What fine-tuning changes, by layer", Metric::Cosine, &note, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

pub(super) fn heads(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    for pairing in pairings(sources, HEADS, &[(&MINILM, Task::Mrpc), (&MINILM, Task::Sst)])? {
        let single = [
            ("with every head", Off::None),
            ("without the head that dev needs most", Off::MostNeeded),
            ("without the head that dev needs least", Off::LeastNeeded),
        ];
        let single = single.map(|(name, off)| (name.to_owned(), off));
        let layers =
            (0..MINILM.layers).map(|at| (format!("without layer {}", at + 1), Off::Layer(at)));
        rows.extend(single.into_iter().chain(layers).map(|(name, off)| {
            pairing.row(sources, &name, Regime::FineTuned, |job, _| HeadsOff { job, off })
        }));
    }
    let note = "Test accuracy of the fine-tuned model that did best on dev. A head that is switched off attends evenly \
                to every word piece. Single heads are chosen on dev, from all of them.";
    let table = Table::new(HEADS, "Switching BERT's heads off", Metric::Accuracy, note, rows);
    Ok(Box::new(Table { place: SET_FIRST, ..table }))
}

pub(super) fn patterns(sources: &Sources) -> Result<Plan, Error> {
    let mut rows = Vec::new();
    for pairing in pairings(sources, PATTERNS, &[(&BERT, Task::Mrpc), (&MINILM, Task::Mrpc)])? {
        let each = Pattern::ALL.map(|pattern| (pattern.name(), vec![pattern]));
        let plain = Pattern::ALL.into_iter().filter(|&pattern| pattern != Pattern::Heterogeneous);
        for (name, patterns) in each.into_iter().chain([("all but heterogeneous", plain.collect())])
        {
            let found = pairing.found.clone().map(|(model, Data { texts, .. })| {
                let description = format!("The first {} test pairs of MRPC", grouped(texts.len()));
                (PatternShare { model, texts, patterns }, description)
            });
            rows.push(Row::new(&format!("{name}: {}", pairing.model.name), None, found));
        }
    }
    let note = "The share of the pretrained models' attention maps that have each pattern. Rules sort the maps, where \
                the paper trains a classifier, so the shares are not comparable with its own.";
    let table = Table::new(PATTERNS, "BERT's attention patterns", Metric::Share, note, rows);
    Ok(Box::new(Table { place: SET_LAST, ..table }))
}
