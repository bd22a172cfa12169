//! What `compsem train` says of a finished run.

use std::path::Path;

use compsem_training::{History, NodeCounts, Outcome, Task, Training, WordCounts};
use serde_json::json;

use crate::output::Summary;

pub(super) fn of(folder: &Path, training: &Training, outcome: &Outcome, threads: usize) -> Summary {
    let Outcome { model, history, examples: size, words } = outcome;
    let WordCounts { from_data: words, pretrained: pretrained_words, untrained: untrained_words } =
        words;
    let mut summary = Summary::default();
    let folder = folder.display().to_string();
    summary.add("model", &folder, json!({ "model": folder, "encoder": model.config().encoder }));
    let parameters = model.parameter_count();
    summary.add(
        "parameters",
        format!("{parameters} outside the word vectors"),
        json!({ "parameters": parameters }),
    );
    let mut text = format!("{words}, of which {pretrained_words} pretrained");
    if *untrained_words > 0 {
        text += &format!("; {untrained_words} more kept from the vector file");
    }
    summary.add(
        "words",
        text,
        json!({ "words": words, "pretrained_words": pretrained_words, "untrained_words": untrained_words }),
    );
    if let Task::Words { .. } = model.task() {
        let (ranked, dropped) = (model.labels().len(), training.train.len() - size);
        let text = format!(
            "{ranked} words ranked; {dropped} definitions left out, whose word has no vector"
        );
        summary.add(
            "dictionary",
            text,
            json!({ "words_ranked": ranked, "without_target": dropped }),
        );
    }
    let (unit, seed) = (training.train.unit(), training.schedule.seed);
    let History { examples, seconds, checks, .. } = history;
    summary.add(
        "training",
        format!("{size} {unit}, {:.2} epochs, seed {seed}, {seconds:.0} s", *examples as f64 / *size as f64),
        json!({ unit: size, "omissions": training.train.omissions(), "seed": seed, "seconds": seconds, "checks": checks }),
    );
    let (speed, backend) = (history.speed(), model.backend());
    summary.add(
        "speed",
        format!("{speed:.0} {unit}/s ({backend} back end, threads: {threads})"),
        json!({ format!("{unit}_per_second"): speed, "backend": backend, "threads": threads }),
    );
    if let Some(counts @ NodeCounts { computed, naive }) = history.node_counts {
        let saving = 100.0 * counts.saving();
        let text =
            format!("{computed} computed, against {naive} with a naive stack ({saving:.1}% saved)");
        summary.add("nodes", text, json!({ "nodes": counts }));
    }
    if let Some((dev, best)) = training.dev.zip(history.best())
        && let Some(score) = best.dev_score
    {
        let text = format!(
            "{} at epoch {:.2}, on {} {unit}",
            model.task().show(score),
            best.epochs,
            dev.len()
        );
        let mut figures =
            json!({ "dev_score": score, "best_epoch": best.epochs, "dev_examples": dev.len() });
        if model.task() == Task::Labels {
            figures["dev_accuracy"] = score.into();
        }
        summary.add("best dev", text, figures);
    }
    summary
}
