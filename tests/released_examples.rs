//! The Rust examples of the first release's user docs (commit 48e107c). Programs that follow those
//! docs must keep working, so change no example here: only what makes each a test is new.

#![allow(clippy::field_reassign_with_default)]

mod categorial_readme {
    use compsem_categorial::{Composer, Model, PhraseCorpus, TrainConfig, Trainer};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("corpus.conllu");
        let sentence = "1\tcats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
                        2\teat\teat\tVERB\t_\t_\t0\troot\t_\t_\n\
                        3\tfish\tfish\tNOUN\t_\t_\t2\tobj\t_\t_\n\n";
        std::fs::write(&path, sentence.repeat(20))?;

        let corpus = PhraseCorpus::read(&path, false, None)?;
        let mut words = corpus.word_config();
        words.dimensions = 8;
        let trainer = Trainer::new(&corpus, words.train(&corpus.lemmas()?, |_| {})?, &words)?;
        let lexicon = trainer.train(&TrainConfig::default(), None, None)?;

        let phrase = lexicon.parse("cats that eat fish")?;
        let composed = Composer::new(&lexicon, Model::Splf).compose(&phrase)?;
        assert_eq!(lexicon.nearest_nouns(composed.vector.view(), 2)?.len(), 2);
        Ok(())
    }
}

mod corpora_readme {
    use compsem_corpora::{Sentence, tokenise};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        assert_eq!(tokenise("It isn't raining."), ["It", "is", "n't", "raining", "."]);

        let sentence = Sentence::from_brackets("( cats ( eat fish ) )")?;
        assert_eq!(sentence.tree.unwrap().spans(), [1..3, 0..3]);
        Ok(())
    }
}

mod datasets_readme {
    use compsem_datasets::{Store, StoreOptions};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let store = Store::open(&StoreOptions::default(), ".".as_ref())?;
        match store.locate("snli")? {
            Some(snli) => println!("{}", snli.path("dev")?.display()),
            None => println!("run `cargo xtask data fetch snli`"),
        }
        Ok(())
    }
}

mod embeddings_readme {
    use compsem_corpora::CorpusOptions;
    use compsem_embeddings::{ComposedWords, Composition, CompositionConfig};
    use compsem_embeddings::{IdCorpus, Model, Space, TrainConfig, WordVectors};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let (text, file) = (folder.path().join("corpus.txt"), folder.path().join("out.vec"));
        std::fs::write(&text, "Cats eat fish.\nDogs eat meat.\n".repeat(50))?;
        let corpus = IdCorpus::prepare(&text, &CorpusOptions::default(), None)?;
        TrainConfig::new(Model::SkipGram).train(&corpus, |_share_done| {})?.save(&file, None)?;

        let vectors = WordVectors::load(&file)?;
        let nearest = Space::new(&vectors).neighbours(&["cats"], 3)?;
        assert_eq!(nearest[0].len(), 3);

        let encoder = ComposedWords::new(vectors, CompositionConfig::new(Composition::Mean))?;
        assert_eq!(encoder.compose(&["Dogs eat fish."])?.dim(), (1, 100));
        Ok(())
    }
}

mod parsers_ltl_readme {
    use compsem_parsers_ltl::{Cky, CkyConfig};
    use compsem_tensor::{Device, Random, Tensor};
    use compsem_treelstm::{Backend, Batch, Encoder, Pass};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let mut random = Random::new(1);
        let cky = Cky::new(&CkyConfig::default(), Backend::Fused, &mut random, Device::Cpu)?;
        let words = Tensor::from_slice(&random.normal(3 * 100, 0.4)).view([3, 100]);

        let mut pass = Pass::default();
        pass.trees = true;
        let encoding = cky.encode(&Batch::new(words, vec![3])?, &pass)?;
        assert_eq!(encoding.roots.size(), [1, 100]);
        let best = &encoding.trees.unwrap()[0];
        println!("{} {:?}", best.tree.to_brackets(&["cats", "eat", "fish"]), best.weights);
        Ok(())
    }
}

mod sentence_encoders_readme {
    use compsem_sentence_encoders::RecursiveAutoencoder;
    use compsem_tensor::{Device, Random, Tensor};
    use compsem_treelstm::{Batch, Encoder, Pass, Sizes};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let mut random = Random::new(1);
        let encoder = RecursiveAutoencoder::new(Sizes::new(8, 8)?, &mut random, Device::Cpu);
        let words = Tensor::from_slice(&random.normal(5 * 8, 1.0)).view([5, 8]);

        let encoding = encoder.encode(&Batch::new(words, vec![2, 3])?, &Pass::default())?;
        assert_eq!(encoding.roots.size(), [2, 8]);
        Ok(())
    }
}

mod training_readme {
    use compsem_corpora::synthetic::ToyInference;
    use compsem_training::{Dataset, Runtime, Sentence, SentenceModel, Training};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let temporary = tempfile::tempdir()?;
        let folder = temporary.path();
        let pairs = Dataset::from_nli(ToyInference::new(1).take(64));
        let mut training = Training::new(&pairs);
        training.schedule.epochs = 1;
        training.run(folder, |_progress| {})?;

        let model = SentenceModel::load(folder, Runtime::default())?;
        assert_eq!(model.encode(&[Sentence::from_text("A dog sleeps.")])?[0].len(), 100);
        Ok(())
    }
}

mod treelstm_readme {
    use compsem_tensor::{Device, Kind, Random, Tensor};
    use compsem_treelstm::{Backend, Batch, Forest, TreeLstm};

    #[test]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let mut random = Random::new(1);
        let cell = TreeLstm::new(4, 8, &mut random, Device::Cpu);
        let words = Tensor::from_slice(&random.normal(3 * 4, 1.0)).view([3, 4]);

        // ( cats ( eat fish ) )
        let mut forest = Forest::new(&Batch::new(words, vec![3])?, &cell, Backend::Fused)?;
        let phrase = forest.join(forest.leaf(0, 1), forest.leaf(0, 2));
        let root = forest.join(forest.leaf(0, 0), phrase);
        let vector = forest.states(&[root]);
        assert_eq!(vector.size(), [1, 8]);
        forest.backward(&vector.sum(Kind::Float));
        Ok(())
    }
}

mod experiments_readme {
    use compsem_datasets::{Store, StoreOptions};
    use compsem_experiments::{Reproduction, Settings};

    #[expect(
        dead_code,
        reason = "it downloads data and trains for minutes, so it is only compiled"
    )]
    fn main() -> Result<(), Box<dyn std::error::Error>> {
        let store = Store::open(&StoreOptions::default(), ".".as_ref())?;
        let reproduction = Reproduction::plan(Settings::default(), &store, "results".as_ref())?;
        println!("at most {:?}", reproduction.estimate()?);
        println!("{}", reproduction.run(|_step, _done, _total| {})?);
        Ok(())
    }
}

#[test]
fn eval_metrics_readme() {
    use compsem_eval_metrics::Accuracy;

    let accuracy = Accuracy::of([(0, 0), (1, 1), (2, 1), (2, 2)]).unwrap();
    assert_eq!(accuracy.value(), 0.75);
    let [low, high] = accuracy.interval();
    assert!(low < 0.75 && 0.75 < high);
}

#[test]
fn tensor_readme() {
    let draw = || compsem_tensor::Random::new(7).normal(3, 0.1);
    assert_eq!(draw(), draw());
}

#[test]
fn ccg_module() -> Result<(), compsem_categorial::Error> {
    use compsem_categorial::ccg::{Spaces, Tensors};
    use ndarray::{arr1, arr2};

    let mut tensors = Tensors::new(Spaces::new(2, 1));
    tensors.insert("cats", "NP".parse()?, arr1(&[1.0, 2.0]).into_dyn());
    tensors.insert("purr", r"S\NP".parse()?, arr2(&[[3.0, 4.0]]).into_dyn());
    let derivation = &tensors.derive("cats purr", 1)?[0];
    assert_eq!(tensors.compose(derivation)?, arr1(&[11.0]).into_dyn());
    Ok::<(), compsem_categorial::Error>(())
}

#[test]
fn drawing_module() {
    use compsem_corpora::{Tree, drawing};

    let picture = drawing::tree_text(&Tree::right_branching(3), &["cats", "eat", "fish"], None);
    assert_eq!(picture, "┬─ cats\n└─┬─ eat\n  └─ fish\n");
}

#[expect(dead_code, reason = "it needs a folder named `model`, so it is only compiled")]
fn own_data_page() -> Result<Vec<Vec<f32>>, Box<dyn std::error::Error>> {
    use compsem_training::{Runtime, Sentence, SentenceModel};

    let model = SentenceModel::load("model".as_ref(), Runtime::default())?;
    let vectors = model.encode(&[Sentence::from_text("A dog sleeps.")])?;
    Ok(vectors)
}
