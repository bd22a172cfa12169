//! `compsem compose svo`.

use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, Subcommand};
use compsem_categorial::{Benchmark, PhraseCorpus, SvoComparison, SvoConfig, SvoModel};
use compsem_corpora::PhraseKind;
use compsem_datasets::StoreOptions;
use compsem_files::{OutputGate, is_standard_output};
use serde_json::{Value, json};

use crate::options::Common;
use crate::output::Summary;
use crate::vectors::{find_set, set};

const COMPARISONS: [(&str, SvoComparison); 3] = [
    ("verbs alone", SvoComparison::Verbs),
    ("sentence against verb", SvoComparison::First),
    ("sentence against sentence", SvoComparison::Both),
];
/// The pairs of factors that a query shows, and the nouns that stand for a factor.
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
    /// A file or a folder of CoNLL-U or CoNLL-X; plain, .gz or .zst
    corpus: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The latent factors [default: 100]
    #[arg(long, value_name = "N")]
    factors: Option<usize>,
    /// Keep so many of the commonest subjects and objects [default: 10000]
    #[arg(long, value_name = "N")]
    nouns: Option<usize>,
    /// Keep so many of the commonest verbs [default: 1000]
    #[arg(long, value_name = "N")]
    verbs: Option<usize>,
    /// The updates of the factorisation [default: 50]
    #[arg(long, value_name = "N")]
    iterations: Option<usize>,
    /// Read only the first N tokens
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Skip and count malformed sentences
    #[arg(long)]
    skip_bad: bool,
}

impl Train {
    fn run(self, common: &Common) -> anyhow::Result<()> {
        let seed = common.seed;
        let (started, mut config) = (Instant::now(), SvoConfig::default());
        set(&mut config.factors, self.factors);
        set(&mut config.nouns, self.nouns);
        set(&mut config.verbs, self.verbs);
        set(&mut config.iterations, self.iterations);
        config.seed = seed;
        config.check()?;
        let mut gate = OutputGate::new([&self.corpus]);
        // The size is known only once the corpus has been read, so the output passes twice.
        gate.clone().admit(&self.out)?;
        let corpus = PhraseCorpus::read(&self.corpus, self.skip_bad, self.limit)?;
        gate.admit_sized(&self.out, config.file_size(&corpus))?;
        let model = config.train(&corpus)?;
        model.save(&self.out)?;
        if is_standard_output(&self.out) {
            return Ok(());
        }

        let (mut summary, [nouns, verbs, factors]) = (Summary::default(), model.sizes());
        let (file, seconds) = (self.out.display().to_string(), started.elapsed().as_secs_f64());
        let (tokens, triples, skipped) =
            (corpus.tokens(), corpus.phrases(PhraseKind::SubjectVerbObject), corpus.skipped());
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
    count: usize,
}

impl Query {
    fn run(self) -> anyhow::Result<Summary> {
        let (model, mut summary) = (SvoModel::load(&self.model)?, Summary::default());
        let sentence = [&*self.subject, &self.verb, &self.object];
        let verbs = model.nearest_verbs(sentence, self.count)?;
        let cells =
            verbs.iter().map(|(verb, cosine)| vec![verb.to_string(), format!("{cosine:.4}")]);
        let objects = verbs.iter().map(|(verb, cosine)| json!({ "verb": verb, "cosine": cosine }));
        summary.add_table("verbs", &["verb", "cosine"], cells, objects.collect());
        let pairs = model.explain(sentence, PAIRS, NOUNS)?;
        let cells = pairs.iter().map(|([subject, object], share)| {
            vec![subject.join(", "), object.join(", "), format!("{share:.3}")]
        });
        let objects = pairs.iter().map(|([subject, object], share)| json!({ "subject": subject, "object": object, "share": share }));
        summary.add_table(
            "factors",
            &["subject's factor", "object's factor", "share"],
            cells,
            objects.collect(),
        );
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
        let (model, mut summary) = (SvoModel::load(&self.model)?, Summary::default());
        let (mut cells, mut objects) = (Vec::new(), Vec::new());
        for path in &self.sets {
            let name = path.display().to_string();
            let Benchmark::Similarity(sets) = Benchmark::read(&find_set(path, &self.data)?)? else {
                anyhow::bail!("{name} does not hold rated pairs of sentences");
            };
            for (compared, comparison) in COMPARISONS {
                let score = model.score(&sets[0], comparison)?;
                let (rho, covered, total) = (
                    score.correlation.map(|rho| rho.value()),
                    score.coverage.covered,
                    score.coverage.total,
                );
                let shown = rho.map_or("-".to_owned(), |rho| format!("{rho:.3}"));
                cells.push(vec![
                    name.clone(),
                    compared.to_owned(),
                    shown,
                    format!("{covered} of {total}"),
                ]);
                objects.push(json!({ "set": name, "compared": compared, "spearman": rho, "covered": covered, "items": total }));
            }
        }
        summary.add_table(
            "results",
            &["set", "compared", "spearman", "covered"],
            cells,
            Value::from(objects),
        );
        Ok(summary)
    }
}
