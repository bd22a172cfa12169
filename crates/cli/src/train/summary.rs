//! What `compsem train` says of a finished run.

use std::path::Path;

use compsem_training::{History, NodeCounts, Outcome, Task, Training, WordCounts};
use serde_json::json;

use crate::output::Summary;

pub(super) fn of(folder: &Path, training: &Training, outcome: &Outcome, threads: usize) -> Summary {
    let Outcome { model, history, examples: size, words, metric } = outcome;
    let WordCounts { from_data, pretrained, untrained } = *words;
    let History { examples, seconds, checks, .. } = history;
    let folder = folder.display().to_string();
    let parameters = model.parameter_count();
    let unit = training.train.unit();
    let seed = training.schedule.seed;
    let epochs = *examples as f64 / *size as f64;
    let speed = history.speed();
    let backend = model.backend();

    let mut summary = Summary::default();
    summary.add_to_json(json!({
            "model": folder, "encoder": model.config().encoder, "parameters": parameters,
            "words": from_data, "pretrained_words": pretrained, "untrained_words": untrained,
            unit: size, "omissions": training.train.omissions(),
            "seed": seed, "seconds": seconds, "checks": checks,
            format!("{unit}_per_second"): speed, "backend": backend, "threads": threads,
    }));
    summary.add_line("model", folder);
    summary.add_line("parameters", format!("{parameters} outside the word vectors"));
    let mut text = match model.pretrained() {
        Some(_) => "each has its vector from the pretrained model".to_owned(),
        None if model.config().encoder.fine_tunes => "the BERT's own word pieces".to_owned(),
        None => format!("{from_data}, of which {pretrained} pretrained"),
    };
    if untrained > 0 {
        let source = if training.from_model.is_some() { "earlier model" } else { "vector file" };
        text += &format!("; {untrained} more kept from the {source}");
    }
    summary.add_line("words", text);
    if let Task::Words { .. } = model.task() {
        let ranked = model.labels().len();
        let dropped = training.train.len() - size;
        let text = format!(
            "{ranked} words ranked; {dropped} definitions left out, whose word has no vector"
        );
        summary.add(
            "dictionary",
            text,
            json!({ "words_ranked": ranked, "without_target": dropped }),
        );
    }
    let text = format!("{size} {unit}, {epochs:.2} epochs, seed {seed}, {seconds:.0} s");
    summary.add_line("training", text);
    summary
        .add_line("speed", format!("{speed:.0} {unit}/s ({backend} back end, threads: {threads})"));
    if let Some(counts @ NodeCounts { computed, naive }) = history.node_counts {
        let saving = 100.0 * counts.saving();
        let text =
            format!("{computed} computed, against {naive} with a naive stack ({saving:.1}% saved)");
        summary.add("nodes", text, json!({ "nodes": counts }));
    }
    if let Some((dev, best)) = training.dev.zip(history.best())
        && let Some(score) = best.dev_score
    {
        let shown = model.task().show(score, *metric);
        let text = format!("{shown} at epoch {:.2}, on {} {unit}", best.epochs, dev.len());
        let mut figures =
            json!({ "dev_score": score, "best_epoch": best.epochs, "dev_examples": dev.len() });
        if model.task() == Task::Labels {
            figures["dev_accuracy"] = best.dev_accuracy.unwrap_or(score).into();
            figures["dev_metric"] = json!(metric);
        }
        summary.add("best dev", text, figures);
    }
    summary
}
