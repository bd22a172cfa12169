//! The names by which specs and errors refer to settings.

/// A setting that only some models or methods use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// [`TrainConfig::dimensions`](crate::TrainConfig::dimensions).
    Dimensions,
    /// [`TrainConfig::window`](crate::TrainConfig::window).
    Window,
    /// [`TrainConfig::epochs`](crate::TrainConfig::epochs).
    Epochs,
    /// [`TrainConfig::learning_rate`](crate::TrainConfig::learning_rate).
    LearningRate,
    /// [`TrainConfig::negatives`](crate::TrainConfig::negatives).
    Negatives,
    /// [`TrainConfig::sample`](crate::TrainConfig::sample).
    Sample,
    /// [`TrainConfig::ngram_lengths`](crate::TrainConfig::ngram_lengths).
    NgramLengths,
    /// [`TrainConfig::buckets`](crate::TrainConfig::buckets).
    Buckets,
    /// [`TrainConfig::full_weight_count`](crate::TrainConfig::full_weight_count).
    FullWeightCount,
    /// [`TrainConfig::weighting`](crate::TrainConfig::weighting).
    Weighting,
    /// [`TrainConfig::contexts`](crate::TrainConfig::contexts).
    Contexts,
    /// [`TrainConfig::top_contexts`](crate::TrainConfig::top_contexts).
    TopContexts,
    /// [`TrainConfig::reduce`](crate::TrainConfig::reduce).
    Reduce,
    /// [`TrainConfig::singular_power`](crate::TrainConfig::singular_power).
    SingularPower,
    /// [`TrainConfig::per_sentence`](crate::TrainConfig::per_sentence).
    PerSentence,
    /// [`TrainConfig::penalty`](crate::TrainConfig::penalty).
    Penalty,
    /// [`TrainConfig::components`](crate::TrainConfig::components).
    Components,
    /// [`CompositionConfig::smoothing`](crate::CompositionConfig::smoothing).
    Smoothing,
    /// [`CompositionConfig::removed`](crate::CompositionConfig::removed).
    Removed,
    /// [`CompositionConfig::passes`](crate::CompositionConfig::passes).
    Passes,
    /// [`ComposedWords::fitted_to`](crate::ComposedWords::fitted_to).
    Statistics,
    /// [`InductionConfig::ngram_min_count`](crate::InductionConfig::ngram_min_count).
    NgramMinCount,
    /// [`SparseConfig::phrase_weight`](crate::SparseConfig::phrase_weight).
    PhraseWeight,
}
