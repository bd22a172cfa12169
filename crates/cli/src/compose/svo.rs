//! `compsem compose svo`.

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, Subcommand};
use compsem_categorial::{Benchmark, SvoComparison, SvoConfig, SvoModel};
use compsem_corpora::PhraseKind;
use compsem_datasets::StoreOptions;
use compsem_files::{OutputGate, is_standard_output};
use serde_json::json;

use super::Corpus;
use super::evaluate::{add_rows, spearman};
use crate::options::Common;
use crate::output::Summary;
use crate::vectors::find_set;

const COMPARISONS: [(&str, SvoComparison); 3] = [
    ("verbs alone", SvoComparison::Verbs),
    ("sentence against verb", SvoComparison::First),
    ("sentence against sentence", SvoComparison::Both),
];
/// How many pairs of factors a query lists, and how many nouns stand for a factor.
const PAIRS: usize = 3;
const NOUNS: usize = 5;

#[derive(Subcommand)]
pub(crate) enum Svo {
    /// Learn the nouns' latent factors and the verbs' matrices from a parsed corpus
    Train(Train),
    /// List the verbs nearest to a sentence, and the factors that it rests on
    Query(Query),
    /// Score the model on the similarity of transitive sentences
    Evaluate(Evaluate),
}

impl Svo {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        let summary = match self {
            Self::Train(train) => return train.run(common),
            Self::Query(query) => query.run(),
            Self::Evaluate(evaluate) => evaluate.run(),
        };
        Ok(summary?.print(common.json)?)
    }
}

#[derive(Args)]
pub(crate) struct Train {
    #[command(flatten)]
    corpus: Corpus,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The number of latent factors
    #[arg(long, value_name = "N", default_value_t = SvoConfig::default().factors)]
    factors: usize,
    /// Keep the N commonest subjects and objects
    #[arg(long, value_name = "N", default_value_t = SvoConfig::default().nouns)]
    nouns: usize,
    /// Keep the N commonest verbs
    #[arg(long, value_name = "N", default_value_t = SvoConfig::default().verbs)]
    verbs: usize,
    /// How many updates the factorisation makes
    #[arg(long, value_name = "N", default_value_t = SvoConfig::default().iterations)]
    iterations: usize,
}

impl Train {
    fn run(self, common: &Common) -> anyhow::Result<()> {
        let started = Instant::now();
        let Self { factors, nouns, verbs, iterations, .. } = self;
        let seed = common.seed;
        let config = SvoConfig { factors, nouns, verbs, iterations, seed, ..SvoConfig::default() };
        config.check()?;
        let mut gate = OutputGate::new([&self.corpus.path]);
        // The size is known only once the corpus has been read, so the output passes twice.
        gate.clone().admit(&self.out)?;
        let corpus = self.corpus.read()?;
        gate.admit_sized(&self.out, config.file_size(&corpus))?;
        let model = config.train(&corpus)?;
        model.save(&self.out)?;
        if is_standard_output(&self.out) {
            return Ok(());
        }

        let mut summary = Summary::default();
        let [nouns, verbs, factors] = model.sizes();
        let file = self.out.display().to_string();
        let seconds = started.elapsed().as_secs_f64();
        let tokens = corpus.tokens();
        let triples = corpus.phrases(PhraseKind::SubjectVerbObject);
        let skipped = corpus.skipped();
        let text = format!("{file}: {nouns} nouns, {verbs} verbs, {factors} factors");
        summary.add("model", text, json!({ "file": file, "nouns": nouns, "verbs": verbs }));
        summary.add(
            "training",
            format!("{tokens} tokens, {triples} triples, {skipped} bad sentences skipped, seed {seed}, {seconds:.1} s"),
            json!({ "tokens": tokens, "triples": triples, "skipped": skipped, "seconds": seconds, "settings": config }),
        );
        Ok(summary.print(common.json)?)
    }
}

#[derive(Args)]
pub(crate) struct Query {
    /// A file from `compsem compose svo train`
    model: PathBuf,
    /// The subject's lemma
    subject: String,
    /// The verb's lemma
    verb: String,
    /// The object's lemma
    object: String,
    /// How many verbs to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 5)]
    top: usize,
}

impl Query {
    fn run(self) -> anyhow::Result<Summary> {
        let model = SvoModel::load(&self.model)?;
        let mut summary = Summary::default();
        let sentence = [&*self.subject, &self.verb, &self.object];
        let verbs = model.nearest_verbs(sentence, self.top)?;
        let cells =
            verbs.iter().map(|(verb, cosine)| vec![verb.to_string(), format!("{cosine:.4}")]);
        let objects = verbs.iter().map(|(verb, cosine)| json!({ "verb": verb, "cosine": cosine }));
        summary.add_table("verbs", &["verb", "cosine"], cells, objects.collect());
        let pairs = model.explain(sentence, PAIRS, NOUNS)?;
        let cells = pairs.iter().map(|([subject, object], share)| {
            vec![subject.join(", "), object.join(", "), format!("{share:.3}")]
        });
        let objects = pairs.iter().map(|([subject, object], share)| json!({ "subject": subject, "object": object, "share": share }));
        let headings = ["subject's factor", "object's factor", "share"];
        summary.add_table("factors", &headings, cells, objects.collect());
        Ok(summary)
    }
}

#[derive(Args)]
pub(crate) struct Evaluate {
    /// A file from `compsem compose svo train`
    model: PathBuf,
    /// Files, or gs2011, gs2013, anvan1, anvan2
    #[arg(value_name = "DATASET", required = true)]
    sets: Vec<PathBuf>,
    #[command(flatten)]
    data: StoreOptions,
}

impl Evaluate {
    fn run(self) -> anyhow::Result<Summary> {
        let model = SvoModel::load(&self.model)?;
        let mut rows = Vec::new();
        for path in &self.sets {
            let name = path.display().to_string();
            let Benchmark::Similarity(sets) = Benchmark::read(&find_set(path, &self.data)?)? else {
                anyhow::bail!("{name} does not hold rated pairs of sentences");
            };
            for (compared, comparison) in COMPARISONS {
                let score = model.score(&sets[0], comparison)?;
                rows.push(json!({
                    "set": name,
                    "compared": compared,
                    "spearman": spearman(&score),
                    "covered": score.coverage.covered,
                    "items": score.coverage.total,
                }));
            }
        }
        let mut summary = Summary::default();
        add_rows(&mut summary, "results", rows);
        Ok(summary)
    }
}
