//! The flags that mend an error. Libraries know nothing of flags, so their errors name none.

use compsem_embeddings::Error as VectorsError;
use compsem_files::Error as FileError;
use compsem_training::Error as TrainingError;

/// What to do about `error`, which arose in the subcommand named `command`.
pub(crate) fn advice(error: &anyhow::Error, command: &str) -> Option<&'static str> {
    if let Some(error) = error.downcast_ref() {
        return for_training(error, command);
    }
    if let Some(error) = error.downcast_ref() {
        return for_vectors(error, command);
    }
    for_file(error.downcast_ref()?, command)
}

fn for_training(error: &TrainingError, command: &str) -> Option<&'static str> {
    Some(match error {
        TrainingError::File(error) => return for_file(error, command),
        TrainingError::TooLong { could_prune: true, .. } if command == "train" => {
            "Use --max-span 5, which keeps every token and is far quicker on long sentences."
        }
        TrainingError::TooLong { .. } => {
            "Use --too-long truncate or --too-long skip, or raise --max-tokens."
        }
        TrainingError::Empty { .. } => "Fill it in, or use --skip-empty.",
        TrainingError::ScoreAsLabel { .. } => {
            "To predict a number, name its column with --score-column. If these are labels, name it with --label-column."
        }
        TrainingError::Occupied(_) => "Choose another --out, or replace it with --overwrite.",
        TrainingError::Foreign(_) => "Choose another --out, or move that file.",
        TrainingError::ModelTooLarge(_) => "Train with a lower --dim, --word-dim or --head-dim.",
        TrainingError::TooManyWords(_) => "Keep fewer with --keep-words.",
        TrainingError::TooManyTokens(_) => "Train on fewer with --limit.",
        TrainingError::SentenceTooLarge(_) | TrainingError::TooManyPieces { .. } => {
            "Lower --max-tokens, and use --too-long truncate or --too-long skip."
        }
        _ => return None,
    })
}

fn for_vectors(error: &VectorsError, command: &str) -> Option<&'static str> {
    match error {
        VectorsError::File(error) => for_file(error, command),
        VectorsError::NoWords { .. } => Some("Lower --min-count."),
        VectorsError::TooFewSentences(_) => Some("Give --fit a file of more."),
        VectorsError::UnfitWord { word, .. } if word.contains(' ') => {
            Some("Use --underscores to write _ for each space.")
        }
        _ => None,
    }
}

fn for_file(error: &FileError, command: &str) -> Option<&'static str> {
    match error {
        FileError::Columns { .. } if matches!(command, "train" | "evaluate") => Some(
            "Name the columns with --text-column and --label-column. If the table has no header, add --no-header and number them from 1.",
        ),
        FileError::Columns { .. } => Some(
            "Name the column with --text-column. If the table has no header, add --no-header and number it from 1. For a sentence on each line, use --input text.",
        ),
        FileError::Kind { .. } => {
            Some("Say what it holds with --input, or name a table's column with --text-column.")
        }
        _ => None,
    }
}
