//! `compsem compose evaluate`.

use std::path::PathBuf;

use clap::Args;
use compsem_categorial::{
    AnomalySet, Benchmark, Composer, Coverage, Lexicon, Model, PhraseScore, PhraseSimilarity,
    Relpron, WordPairs,
};
use compsem_corpora::PhraseKind;
use compsem_datasets::StoreOptions;
use serde_json::{Value, json};

use super::{model_names, refuse_unused};
use crate::options::{Common, with_default};
use crate::output::Summary;
use crate::vectors::find_set;

const AGAINST: Model = Model::Addition;
const RECALL_AT: usize = 10;

#[derive(Args)]
pub(crate) struct Evaluate {
    /// A file from `compsem compose train`
    lexicon: PathBuf,
    /// Files, or relpron-dev, relpron-test, mitchell-lapata-2010, mitchell-lapata-2008, gs2011,
    /// gs2013, anvan1, anvan2, vecchi-2017, men-lemma
    #[arg(value_name = "DATASET", required = true)]
    sets: Vec<PathBuf>,
    /// The models to score; may be repeated [default: all that suit the set]
    #[arg(long = "model", value_name = "MODEL", value_delimiter = ',', value_parser = model_names())]
    models: Vec<Model>,
    #[arg(long, value_name = "MODEL", value_parser = model_names(), hide_possible_values = true,
        help = with_default("The model that the others are tested against", AGAINST.name()))]
    against: Option<Model>,
    #[arg(long, value_name = "K", help = with_default("The rank for recall. For RELPRON", RECALL_AT))]
    recall_at: Option<usize>,
    #[command(flatten)]
    data: StoreOptions,
}

/// Adds the columns of `coverage` to a row, which is a JSON object.
fn with_coverage(mut row: Value, coverage: &Coverage) -> Value {
    row["covered"] = json!(coverage.covered);
    row["items"] = json!(coverage.total);
    row["backed_off"] = json!(coverage.backed_off);
    row["trained_on"] = json!(coverage.to_string());
    row
}

/// Adds a table whose rows are JSON objects. Their keys are the headings.
pub(super) fn add_rows(summary: &mut Summary, key: &str, rows: Vec<Value>) {
    let objects = rows.iter().filter_map(Value::as_object);
    let keys = objects.clone().take(1).flat_map(|row| row.keys());
    let headings: Vec<String> = keys.map(|key| key.replace('_', " ")).collect();
    let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
    let format_cell = |(key, value): (&String, &Value)| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(p) if p < 0.001 && key.split('_').any(|part| part == "p") => "<0.001".to_owned(),
            Some(number) => format!("{number:.3}"),
            None => value.to_string(),
        },
    };
    let cells = objects.map(|row| row.iter().map(format_cell).collect());
    summary.add_table(key, &headings, cells, json!(rows));
}

impl Evaluate {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let read = |name: &PathBuf| Ok(Benchmark::read(&find_set(name, &self.data)?)?);
        let sets = self.sets.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        self.refuse_unused_flags(&sets)?;
        let lexicon = &Lexicon::load(&self.lexicon)?;
        let against = self.against.unwrap_or(AGAINST);
        for (name, set) in self.sets.iter().zip(sets) {
            let name = name.display().to_string();
            let mut summary = Summary::default();
            summary.add("set", &name, json!({ "set": name, "against": against.name() }));
            let mut models = self.models.clone();
            if models.is_empty() {
                models.extend(Model::all().filter(|&model| set.suits(model)));
            }
            let scorer = Scorer { lexicon, models, against, seed: common.seed };
            match &set {
                Benchmark::Relpron(set) => {
                    scorer.relpron(&mut summary, set, self.recall_at.unwrap_or(RECALL_AT))?
                }
                Benchmark::Similarity(sets) => {
                    add_rows(&mut summary, "models", scorer.similarity(sets)?)
                }
                Benchmark::Anomaly(set) => add_rows(&mut summary, "models", scorer.anomaly(set)?),
                Benchmark::Words(set) => add_rows(&mut summary, "measures", scorer.words(set)),
            }
            summary.print(common.json)?;
        }
        Ok(())
    }

    /// Refuses the flags that none of the sets uses.
    fn refuse_unused_flags(&self, sets: &[Benchmark]) -> anyhow::Result<()> {
        let has_relpron = sets.iter().any(|set| matches!(set, Benchmark::Relpron(_)));
        let has_pairs = sets.iter().any(|set| matches!(set, Benchmark::Similarity(_)));
        let has_phrases = sets.iter().any(|set| !matches!(set, Benchmark::Words(_)));
        refuse_unused("recall-at", self.recall_at, has_relpron, "a RELPRON set")?;
        let needs = "a RELPRON set, or rated pairs of phrases";
        refuse_unused("against", self.against, has_relpron || has_pairs, needs)?;
        refuse_unused("model", self.models.first(), has_phrases, "a set of phrases")
    }
}

struct Scorer<'a> {
    lexicon: &'a Lexicon,
    models: Vec<Model>,
    against: Model,
    seed: u64,
}

impl Scorer<'_> {
    fn composer(&self, model: Model) -> Composer<'_> {
        Composer::new(self.lexicon, model)
    }

    fn p_key(&self) -> String {
        format!("p_against_{}", self.against.name())
    }

    fn relpron(&self, summary: &mut Summary, set: &Relpron, rank: usize) -> anyhow::Result<()> {
        let baseline = set.score(self.composer(self.against))?;
        let mut rows = Vec::new();
        let mut head_rows = Vec::new();
        for &model in &self.models {
            let score = set.score(self.composer(model))?;
            let map_of = |kind| {
                let score =
                    set.only(kind).map(|set| set.score(self.composer(model))).transpose()?;
                anyhow::Ok(score.map(|score| score.map().value()))
            };
            let row = json!({
                "model": model.name(),
                "map": score.map().value(),
                self.p_key(): score.significance(&baseline, self.seed),
                "subject_map": map_of(PhraseKind::SubjectRelative)?,
                "object_map": map_of(PhraseKind::ObjectRelative)?,
                "mrr": score.mrr,
                format!("recall_at_{rank}"): score.recall_at(rank),
            });
            rows.push(with_coverage(row, &score.coverage));
            let mut row = json!({ "model": model.name() });
            for (head, map) in score.by_head() {
                row[format!("{head}_map")] = json!(map);
            }
            head_rows.push(row);
        }
        add_rows(summary, "models", rows);
        add_rows(summary, "by_head_noun", head_rows);
        Ok(())
    }

    fn similarity(&self, sets: &[PhraseSimilarity]) -> anyhow::Result<Vec<Value>> {
        let mut rows = Vec::new();
        for set in sets {
            let (baseline, _) = set.score_tuned(self.composer(self.against))?;
            for &model in &self.models {
                let (score, _) = set.score_tuned(self.composer(model))?;
                let row = json!({
                    "phrases": set.kind().name(),
                    "model": model.name(),
                    "spearman": spearman(&score),
                    self.p_key(): score.significance(&baseline, self.seed),
                });
                rows.push(with_coverage(row, &score.coverage));
            }
        }
        Ok(rows)
    }

    fn anomaly(&self, set: &AnomalySet) -> anyhow::Result<Vec<Value>> {
        let measure = |&model: &Model| {
            let score = set.score(self.composer(model))?;
            let row = json!({
                "model": model.name(),
                "controlled_cosine_t": score.cosine.controlled.map(|test| test.t),
                "controlled_cosine_p": score.cosine.controlled.map(|test| test.p),
                "controlled_density_t": score.density.controlled.map(|test| test.t),
                "controlled_density_p": score.density.controlled.map(|test| test.p),
                "cosine_t": score.cosine.welch.map(|test| test.t),
                "cosine_p": score.cosine.welch.map(|test| test.p),
                "density_t": score.density.welch.map(|test| test.t),
                "density_p": score.density.welch.map(|test| test.p),
            });
            Ok(with_coverage(row, &score.coverage))
        };
        self.models.iter().map(measure).collect()
    }

    fn words(&self, set: &WordPairs) -> Vec<Value> {
        let row = |name: &str, score: PhraseScore| {
            with_coverage(json!({ "measure": name, "spearman": spearman(&score) }), &score.coverage)
        };
        vec![
            row("nouns, by cosine", set.nouns(self.lexicon)),
            row("adjectives, by cosine", set.adjectives(self.lexicon)),
            row("adjectives, by matsim", set.matsim(self.lexicon, self.seed)),
        ]
    }
}

pub(super) fn spearman(score: &PhraseScore) -> Option<f64> {
    score.correlation.map(|rho| rho.value())
}
