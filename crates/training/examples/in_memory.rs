//! Trains a classifier from strings, with no file read or written.
//!
//! `cargo run -p compsem-training --example in_memory`

use compsem_training::{Dataset, Error, ModelConfig, Sentence, Training, encoders};

fn main() -> Result<(), Error> {
    let mut reviews = Vec::new();
    for thing in ["film", "book", "play", "song"] {
        for (adjective, label) in
            [("good", "pos"), ("fine", "pos"), ("bad", "neg"), ("dull", "neg")]
        {
            reviews.push((format!("a {adjective} {thing}"), label));
        }
    }
    let train = Dataset::from_labelled(reviews)?;

    let mut training = Training::new(&train);
    training.model = ModelConfig { hidden_size: 20, ..ModelConfig::new(&encoders::CKY) };
    training.schedule.epochs = 30;
    training.schedule.learning_rate = 0.01;
    let model = training.fit(|_progress| {})?.model;

    for text in ["a good show", "a dull show"] {
        println!("{text}: {:?}", model.predict(&[Sentence::from_text(text)])?[0]);
    }
    Ok(())
}
