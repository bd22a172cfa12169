//! `compsem compose query`.

use std::path::PathBuf;

use clap::Args;
use compsem_categorial::{Composer, Lexicon, Model, Parameters};
use serde_json::json;

use super::{model_names, refuse_unused};
use crate::options::{Common, with_default};
use crate::output::Summary;
use crate::vectors::set;

#[derive(Args)]
pub(crate) struct Query {
    /// A file from `compsem compose train`
    lexicon: PathBuf,
    /// A noun phrase or a short sentence, such as "device that detects planets"
    #[arg(required = true)]
    phrase: Vec<String>,
    /// How to compose the phrase [default: splf for a clause, plf otherwise]
    #[arg(long, value_parser = model_names())]
    model: Option<Model>,
    /// How many nouns to list
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    top: usize,
    /// List the phrase's own words too
    #[arg(long)]
    own_words: bool,
    #[arg(long, value_name = "SHARE", help = with_default(
        "The functor's share of the sum. For weighted-addition", Parameters::default().weight))]
    weight: Option<f32>,
    #[arg(long, value_name = "LAMBDA", help = with_default(
        "How far the argument is stretched. For dilation", Parameters::default().stretch))]
    stretch: Option<f32>,
}

impl Query {
    pub(super) fn run(self, common: &Common) -> anyhow::Result<()> {
        for (flag, value, user) in [
            ("weight", self.weight, Model::WeightedAddition),
            ("stretch", self.stretch, Model::Dilation),
        ] {
            let needs = format!("--model {}", user.name());
            refuse_unused(flag, value, self.model == Some(user), &needs)?;
        }
        let lexicon = Lexicon::load(&self.lexicon)?;
        let phrase = lexicon.parse(&self.phrase.join(" "))?;
        let is_clause = phrase.kind().is_some_and(|kind| Model::Splf.composes(kind));
        let model = self.model.unwrap_or(if is_clause { Model::Splf } else { Model::Plf });
        let mut parameters = Parameters::default();
        set(&mut parameters.weight, self.weight);
        set(&mut parameters.stretch, self.stretch);
        let composed = Composer::new(&lexicon, model).with(parameters).compose(&phrase)?;

        let mut summary = Summary::default();
        summary.add("phrase", phrase.to_string(), json!({ "phrase": phrase.to_string() }));
        summary.add("model", model.name(), json!({ "model": model.name() }));
        summary.add_to_json(json!({ "vector": composed.vector.to_vec() }));
        for (form, kind, word, examples) in &composed.functors {
            let name = [form.name(), kind.name(), word].join("/");
            let source = match examples {
                Some(count) => format!("from {count} occurrences"),
                None => "not learned, so it backs off".to_owned(),
            };
            let text = format!("{}: {source}", name.trim_end_matches('/'));
            summary.add("functor", text, json!({ "functors": composed.functors }));
        }
        let hidden = if self.own_words { Vec::new() } else { phrase.words() };
        let count = self.top.saturating_add(hidden.len());
        let mut nearest = lexicon.nearest_nouns(composed.vector.view(), count)?;
        nearest.retain(|(noun, _)| !hidden.contains(noun));
        nearest.truncate(self.top);
        add_nearest(&mut summary, &nearest);
        Ok(summary.print(common.json)?)
    }
}

pub(super) fn add_nearest(summary: &mut Summary, nearest: &[(&str, f32)]) {
    let objects = nearest.iter().map(|(word, cosine)| json!({ "word": word, "cosine": cosine }));
    let cells = nearest.iter().map(|(word, cosine)| vec![word.to_string(), format!("{cosine:.3}")]);
    summary.add_table("nearest", &["noun", "cosine"], cells, objects.collect());
}
