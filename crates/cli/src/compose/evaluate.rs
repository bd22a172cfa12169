//! `compsem compose evaluate`.

use std::path::PathBuf;

use clap::Args;
use compsem_categorial::{
    AnomalySet, Benchmark, Composer, Coverage, Lexicon, Model, PhraseScore, PhraseSimilarity,
    Relpron, WordPairs,
};
use compsem_corpora::PhraseKind;
use compsem_datasets::StoreOptions;
use serde_json::{Map, Value, json};

use super::model_names;
use crate::options::Common;
use crate::output::Summary;
use crate::vectors::find_set;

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
    /// The model that the others are tested against
    #[arg(long, value_name = "MODEL", default_value = "addition", value_parser = model_names(), hide_possible_values = true)]
    against: Model,
    /// RELPRON: the rank for recall
    #[arg(long, value_name = "K", default_value_t = 10)]
    recall_at: usize,
    #[command(flatten)]
    data: StoreOptions,
}

/// One row of a table: each column's key and value.
type Row = Vec<(String, Value)>;

fn row(
    cells: impl IntoIterator<Item = (impl ToString, Value)>,
    coverage: Option<&Coverage>,
) -> Row {
    let mut row: Row = cells.into_iter().map(|(key, value)| (key.to_string(), value)).collect();
    row.extend(coverage.into_iter().flat_map(|coverage| {
        let Coverage { covered, total, backed_off, .. } = coverage;
        let cells = [json!(covered), json!(total), json!(backed_off), json!(coverage.to_string())];
        ["covered", "items", "backed_off", "trained_on"].map(str::to_owned).into_iter().zip(cells)
    }));
    row
}

fn add_rows(summary: &mut Summary, key: &str, rows: Vec<Row>) {
    let headings: Vec<String> =
        rows.iter().take(1).flatten().map(|(key, _)| key.replace('_', " ")).collect();
    let show = |(key, value): &(String, Value)| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(p) if p < 0.001 && key.split('_').any(|part| part == "p") => "<0.001".to_owned(),
            Some(number) => format!("{number:.3}"),
            None => value.to_string(),
        },
    };
    let objects = rows.iter().map(|row| row.iter().cloned().collect::<Map<_, _>>()).collect();
    let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
    summary.add_table(
        key,
        &headings,
        rows.iter().map(|row| row.iter().map(show).collect()),
        objects,
    );
}

impl Evaluate {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let read = |name: &PathBuf| Ok(Benchmark::read(&find_set(name, &self.data)?)?);
        let sets = self.sets.iter().map(read).collect::<anyhow::Result<Vec<_>>>()?;
        let lexicon = Lexicon::load(&self.lexicon)?;
        for (name, set) in self.sets.iter().zip(sets) {
            let (mut summary, name) = (Summary::default(), name.display().to_string());
            summary.add("set", &name, json!({ "set": name, "against": self.against.name() }));
            let scorer = Scorer {
                flags: &self,
                lexicon: &lexicon,
                models: self.models(&set),
                seed: common.seed,
            };
            match &set {
                Benchmark::Relpron(set) => scorer.relpron(&mut summary, set)?,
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

    fn models(&self, set: &Benchmark) -> Vec<Model> {
        if self.models.is_empty() {
            Model::all().filter(|&model| set.suits(model)).collect()
        } else {
            self.models.clone()
        }
    }
}

struct Scorer<'a> {
    flags: &'a Evaluate,
    lexicon: &'a Lexicon,
    models: Vec<Model>,
    seed: u64,
}

impl Scorer<'_> {
    fn composer(&self, model: Model) -> Composer<'_> {
        Composer::new(self.lexicon, model)
    }

    fn p_key(&self) -> String {
        format!("p_against_{}", self.flags.against.name())
    }

    fn relpron(&self, summary: &mut Summary, set: &Relpron) -> anyhow::Result<()> {
        let (baseline, rank) =
            (set.score(self.composer(self.flags.against))?, self.flags.recall_at);
        let (mut rows, mut heads) = (Vec::new(), Vec::new());
        for &model in &self.models {
            let (composer, name) = (self.composer(model), ("model", json!(model.name())));
            let score = set.score(composer)?;
            let [subject, object] =
                [PhraseKind::SubjectRelative, PhraseKind::ObjectRelative].map(|kind| {
                    set.only(kind).map(|set| Ok(set.score(composer)?.map().value())).transpose()
                });
            let (subject, object): (anyhow::Result<_>, _) = (subject, object);
            let cells = [
                name.clone(),
                ("map", json!(score.map().value())),
                (&self.p_key(), json!(score.significance(&baseline, self.seed))),
                ("subject_map", json!(subject?)),
                ("object_map", json!(object?)),
                ("mrr", json!(score.mrr)),
                (&format!("recall_at_{rank}"), json!(score.recall_at(rank))),
            ];
            rows.push(row(cells, Some(&score.coverage)));
            let by_head =
                score.by_head().into_iter().map(|(head, map)| (format!("{head}_map"), json!(map)));
            heads.push(row([(name.0.to_owned(), name.1)].into_iter().chain(by_head), None));
        }
        add_rows(summary, "models", rows);
        add_rows(summary, "by_head_noun", heads);
        Ok(())
    }

    fn similarity(&self, sets: &[PhraseSimilarity]) -> anyhow::Result<Vec<Row>> {
        let mut rows = Vec::new();
        for set in sets {
            let (baseline, _) = set.score_tuned(self.composer(self.flags.against))?;
            for &model in &self.models {
                let (score, _) = set.score_tuned(self.composer(model))?;
                let cells = [
                    ("phrases", json!(set.kind().name())),
                    ("model", json!(model.name())),
                    ("spearman", spearman(&score)),
                    (&self.p_key(), json!(score.significance(&baseline, self.seed))),
                ];
                rows.push(row(cells, Some(&score.coverage)));
            }
        }
        Ok(rows)
    }

    fn anomaly(&self, set: &AnomalySet) -> anyhow::Result<Vec<Row>> {
        let measure = |&model: &Model| {
            let score = set.score(self.composer(model))?;
            let cells = [
                ("model", json!(model.name())),
                ("cosine_t", json!(score.cosine.map(|test| test.t))),
                ("cosine_p", json!(score.cosine.map(|test| test.p))),
                ("density_t", json!(score.density.map(|test| test.t))),
                ("density_p", json!(score.density.map(|test| test.p))),
            ];
            Ok(row(cells, Some(&score.coverage)))
        };
        self.models.iter().map(measure).collect()
    }

    fn words(&self, set: &WordPairs) -> Vec<Row> {
        let scores = [
            ("nouns, by cosine", set.nouns(self.lexicon)),
            ("adjectives, by cosine", set.adjectives(self.lexicon)),
            ("adjectives, by matsim", set.matsim(self.lexicon, self.seed)),
        ];
        let measure = |(name, score): (&str, PhraseScore)| {
            row([("measure", json!(name)), ("spearman", spearman(&score))], Some(&score.coverage))
        };
        scores.map(measure).into()
    }
}

fn spearman(score: &PhraseScore) -> Value {
    json!(score.correlation.map(|rho| rho.value()))
}
