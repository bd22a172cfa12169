//! Starting a run from the weights of a trained model.

use compsem_tensor::{Parameter, Random, to_vec};

use crate::config::RANDOM_DEVIATION;
use crate::data::{Dataset, UntrainedWords, WordSources, WordTable};
use crate::model::folder::dense_weights_of;
use crate::model::{CLASSIFIER, SentenceModel, Task};

impl SentenceModel {
    /// The whole rows of the training words, and beside them those of this model's other words.
    pub(super) fn words_to_continue(
        &self,
        sources: &WordSources,
        random: &mut Random,
    ) -> (WordTable, UntrainedWords) {
        let size = self.config().row_size();
        let rows = to_vec(&self.words);
        let row = |word: usize| &rows[word * size..][..size];
        let mut vocab = sources.training_vocab();
        let others = sources.others.iter().flat_map(|dataset| dataset.words.words());
        for token in others.filter(|token| self.word(token).is_some()) {
            vocab.add(&sources.spelling.word(token));
        }
        let mut values = row(0).to_vec();
        let mut pretrained = 0;
        for word in vocab.words().skip(1) {
            pretrained += usize::from(self.word(word).is_some());
            match self.word(word) {
                Some(known) => values.extend(row(known.index())),
                // Pretrained leaves already tell a new word from the others.
                None if self.leaves.is_some() => values.extend(row(0)),
                None => values.extend(random.normal(size, RANDOM_DEVIATION)),
            }
        }
        let mut untrained = UntrainedWords::default();
        for (at, word) in
            self.vocab.words().enumerate().filter(|(_, word)| vocab.id(word).is_none())
        {
            untrained.words.push(word.to_owned());
            untrained.rows.extend(row(at));
        }
        (WordTable { vocab, values, size: self.config().word_size, pretrained }, untrained)
    }

    /// This classifier's labels, if `train` has no others.
    pub(super) fn labels_to_continue(&self, train: &Dataset) -> Option<&[String]> {
        let has_all = train.labels.names().iter().all(|name| self.labels.number(name).is_some());
        (self.task() == Task::Labels && !train.has_scores && has_all).then_some(self.labels())
    }

    /// Copies the weights of `earlier` that mean the same in this model. A label keeps its own.
    pub(super) fn inherit(&self, earlier: &Self) {
        let stored = earlier.dense_parameters();
        let has_same_head = self.sentences_per_example() == earlier.sentences_per_example();
        let has_scores = |model: &Self| matches!(model.task(), Task::Scores { .. });
        for parameter in self.dense_parameters() {
            let name = parameter.name();
            let Some(old) = stored.iter().find(|old| old.name() == name) else { continue };
            let is_output = name.starts_with("head.output")
                || name.starts_with(CLASSIFIER)
                || name == "head.average";
            if name.starts_with("head.") && !has_same_head {
                continue;
            }
            if is_output && self.task() == Task::Labels && earlier.task() == Task::Labels {
                self.inherit_labels(&parameter, old, earlier);
            } else if (!is_output || has_scores(self) && has_scores(earlier))
                && parameter.size() == old.size()
            {
                parameter.detach().copy_(&old.detach());
            }
        }
    }

    /// Copies the rows of the labels that both models have.
    fn inherit_labels(&self, parameter: &Parameter, old: &Parameter, earlier: &Self) {
        for (row, label) in self.labels().iter().enumerate() {
            if let Some(old_row) = earlier.labels.number(label)
                && parameter.size()[1..] == old.size()[1..]
            {
                parameter.detach().get(row as i64).copy_(&old.detach().get(old_row as i64));
            }
        }
    }

    /// A checksum of the weights outside the word table.
    pub(super) fn dense_checksum(&self) -> u32 {
        dense_weights_of(self).checksum(&[])
    }
}
