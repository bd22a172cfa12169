//! What a model's `config.json` describes.

use compsem_corpora::{Columns, Tokeniser};
use compsem_sentence_encoders::Pretext;
use compsem_sentence_encoders::bert::{Architecture, TunableBert};
use compsem_tensor::check_range;
use serde::{Deserialize, Serialize};

use super::Task;
use crate::config::{PairHead, Parses, Rules, WordLoss, is_default};
use crate::data::{Spelling, TreeSource};
use crate::encoders::{ModelConfig, Output};
use crate::error::{Error, require};

const MAX_LABELS: usize = 10_000;

/// Everything but the vocabulary and the weights.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) model: ModelConfig,
    pub(crate) labels: Vec<String>,
    pub(crate) sentences_per_example: usize,
    pub(crate) task: Task,
    /// The column names that the user gave for training, which later files should have too.
    pub(crate) columns: Columns,
    /// How the training data was cut into tokens.
    #[serde(default = "first_tokeniser")]
    pub(crate) tokeniser: Tokeniser,
    /// Whether the vocabulary has words as a vector file wrote them, so that a token that it lacks
    /// is worth seeking under other spellings.
    #[serde(default)]
    pub(crate) has_file_spellings: bool,
    /// How many words at the end of the vocabulary were added after training.
    #[serde(default)]
    pub(crate) untrained_words: usize,
    /// Whether a pretrained model gives the leaves.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) has_pretrained: bool,
    /// The epochs of the models that this one continues. A parser's annealing goes on from there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) earlier_epochs: f64,
    /// The parser that gave the training data its trees, if they were not its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) tree_source: Option<TreeSource>,
    /// The BERT that is fine-tuned. The folder stores it as `transformers` would.
    #[serde(skip)]
    pub(crate) bert: Option<Architecture>,
    /// The file stores the rules as its format version.
    #[serde(skip)]
    pub(crate) rules: Rules,
}

/// The first release had one tokeniser, and did not name it.
fn first_tokeniser() -> Tokeniser {
    Tokeniser::FirstRelease
}

impl Blueprint {
    pub(crate) fn spelling(&self) -> Spelling {
        Spelling { tokeniser: self.tokeniser, lowercase: self.model.lowercase }
    }

    /// The name under which the word table is saved.
    pub(crate) fn table_name(&self) -> &'static str {
        if self.bert.is_some() { TunableBert::PIECE_TABLE } else { "words" }
    }

    /// The number of rows in the word table, given that of the words in the vocabulary.
    pub(crate) fn table_rows(&self, words: usize) -> usize {
        self.bert.as_ref().map_or(words, Architecture::piece_count)
    }

    /// Refuses what `transformers` could not open as a `BertForSequenceClassification`.
    fn check_fine_tuning(&self, bert: &Architecture) -> Result<(), Error> {
        let ModelConfig { word_size, hidden_size, head_size, head, .. } = &self.model;
        require(
            [*word_size, *hidden_size] == [bert.size(); 2],
            "a BERT that is fine-tuned keeps its own sizes",
        )?;
        require(
            *head_size == 0 && head.modules.is_none() && !head.from_average,
            "a BERT that is fine-tuned has a linear head, and no other",
        )?;
        let has_head = matches!(self.task, Task::Labels | Task::Scores { .. });
        require(has_head, "a BERT is fine-tuned on labels or scores")
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.model.check()?;
        self.bert.iter().try_for_each(|bert| self.check_fine_tuning(bert))?;
        check_range("the number of sentences in an example", self.sentences_per_example, 1..=2)?;
        let takes_pairs = self.sentences_per_example == 2;
        require(takes_pairs || !self.model.attention, "attention needs pairs of sentences")?;
        let labels = self.labels.len();
        let heads = &self.model.head;
        let compares_pairs = heads.pair.is_some() || self.model.encoder.output == Output::Words;
        require(takes_pairs || !compares_pairs, "this model needs pairs of sentences")?;
        let has_scores = matches!(self.task, Task::Scores { .. });
        let is_manhattan = heads.pair == Some(PairHead::Manhattan);
        require(has_scores || !is_manhattan, "the Manhattan head needs scores, not labels")?;
        let has_layers = has_scores || self.task == Task::Labels;
        require(has_layers || heads.modules.is_none(), "a modular head needs labels or scores")?;
        require(
            matches!(self.task, Task::Words { .. }) || heads.word_loss == WordLoss::default(),
            "only a reverse dictionary has a choice of loss",
        )?;
        require(
            !heads.from_average
                || !(takes_pairs || self.task == Task::Text || heads.modules.is_some()),
            "a start from the average needs single texts with labels, scores or words, and no modules",
        )?;
        require(
            self.model.pretext() != Some(Pretext::Adnet)
                || (self.task == Task::Text && (2..=MAX_LABELS).contains(&labels)),
            "ADNet learns from single sentences whose labels are their forms, and needs at least two forms",
        )?;
        require(
            (self.task == Task::Answers) == self.model.answers_questions(),
            "questions about paragraphs and the encoders `multi-hop` and `one-hop` go together",
        )?;
        match self.task {
            Task::Text => {
                require(self.model.pretext().is_some(), "running text needs an objective")
            }
            Task::Labels => require(
                (1..=MAX_LABELS).contains(&labels),
                &format!(
                    "a classifier has from 1 to {MAX_LABELS} labels, not {labels}; a reverse dictionary needs target vectors"
                ),
            ),
            Task::Scores { .. } | Task::Answers => Ok(()),
            Task::Trees => require(
                self.model.encoder.is_parser && self.model.parses_to_train() != Parses::Ignored,
                "only SPINN, and CKY with a tree loss, can learn from a treebank alone",
            ),
            Task::Words { size } => require(
                !takes_pairs && labels > 0 && size > 0,
                "a reverse dictionary needs single sentences, each with a word",
            ),
        }
    }

    /// A lower bound on the number of weights in a model of this shape with `words` words.
    pub(crate) fn fewest_weights(&self, words: usize) -> usize {
        let ModelConfig { encoder, word_size, hidden_size, head_size, attention, .. } = self.model;
        let squares = (encoder.hidden_matrices + 4 * usize::from(attention)) * hidden_size;
        let head = match self.task {
            Task::Words { size } => size.saturating_mul(hidden_size),
            Task::Text | Task::Trees | Task::Answers => 0,
            _ if self.model.pair_head() == PairHead::Manhattan => 0,
            _ => head_size * (hidden_size + self.labels.len()),
        };
        let leaves = if self.model.options.leaf_lstm { 6 * word_size * word_size } else { 0 };
        let encoder = leaves + hidden_size * (word_size + squares);
        head.saturating_add(encoder + words * self.model.row_size())
    }
}
