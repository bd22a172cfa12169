//! Searches against brute force, and benchmarks on vectors whose relations are known.

use std::fs;
use std::path::Path;

use compsem_embeddings::{AnalogySet, Benchmark, Method, Space, WordVectors};
use compsem_tensor::Random;
use tempfile::{TempDir, tempdir};

const METHODS: [Method; 5] =
    [Method::CosAdd, Method::CosMul, Method::CosAvg, Method::LrCos, Method::LrCosF];

fn write(folder: &TempDir, name: &str, text: &str) -> std::path::PathBuf {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

fn vectors_of(text: &str) -> WordVectors {
    WordVectors::load(&write(&tempdir().unwrap(), "v", text)).unwrap()
}

/// Words `w0`, `w1`, … and `w0s`, `w1s`, …, which differ by one offset. More than one block.
fn inflected() -> WordVectors {
    let mut random = Random::new(1);
    let mut text = String::new();
    for word in 0..301 {
        let stem: String = random.normal(36, 1.0).iter().map(|value| format!(" {value}")).collect();
        text += &format!("w{word} -2{stem}\nw{word}s 2{stem}\n");
    }
    vectors_of(&(text + "zero" + &" 0".repeat(37)))
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1e-20)
}

#[test]
fn searches_agree_with_brute_force() {
    let vectors = inflected();
    let space = Space::new(&vectors);
    let cos = |a: &str, b: &str| cosine(&vectors.get(a).unwrap(), &vectors.get(b).unwrap());
    let best = |excluded: &[&str], score: &dyn Fn(&str) -> f32| {
        let mut words: Vec<&str> =
            vectors.vocab().words().filter(|word| !excluded.contains(word)).collect();
        words.sort_by(|a, b| score(b).total_cmp(&score(a)));
        words[..6].iter().map(|word| word.to_string()).collect::<Vec<_>>()
    };
    let names = |found: &[compsem_embeddings::Neighbour]| {
        found.iter().map(|other| other.word.clone()).collect::<Vec<_>>()
    };
    let ask = |method| names(&space.analogy(method, &[["w1", "w290s"]], "w7", 6, 1).unwrap());

    let nearest = space.neighbours(&["W300", "zero"], 6).unwrap();
    assert_eq!(names(&nearest[0]), best(&["w300"], &|word| cos(word, "w300")));
    assert!(
        (nearest[0][0].score - cos("w300", "w300s")).abs() < 1e-5 && nearest[1][0].score == 0.0
    );
    let all = ["w1", "w290s", "w7"];
    let add = |word: &str| cos(word, "w290s") - cos(word, "w1") + cos(word, "w7");
    assert_eq!(ask(Method::CosAdd), best(&all, &add));
    assert_eq!(ask(Method::CosAvg), best(&["w7"], &add));
    let shifted = |a: &str, b: &str| (cos(a, b) + 1.0) / 2.0;
    assert_eq!(
        ask(Method::CosMul),
        best(&all, &|word| shifted(word, "w290s") * shifted(word, "w7")
            / (shifted(word, "w1") + 0.001))
    );
}

#[test]
fn lrcos_prefers_a_word_of_the_answers_class_to_a_nearer_one() {
    let examples: String =
        (0..30).map(|at| format!("a{at} -1 0 0.{at} 0\nb{at} 1 0 0.{at} 0\n")).collect();
    let vectors =
        vectors_of(&(examples + "word -0.4 1 0 0\nsynonym -0.5 1 0 0.1\nanswer 0.5 1 0 0\n"));
    let names: Vec<[String; 2]> = (0..30).map(|at| [format!("a{at}"), format!("b{at}")]).collect();
    let space = Space::new(&vectors);
    let pairs = names.iter().map(|[a, b]| [&a[..], b]).collect::<Vec<_>>();
    assert_eq!(space.neighbours(&["word"], 1).unwrap()[0][0].word, "synonym");
    let [plain, filtered] = [Method::LrCos, Method::LrCosF]
        .map(|method| space.analogy(method, &pairs, "word", 1, 1).unwrap().remove(0));
    assert_eq!([&plain.word, &filtered.word], ["answer", "answer"]);
    // The filter takes out the dimension on which the word and its answer disagree.
    assert!(filtered.score > plain.score);
}

#[test]
fn bats_counts_any_answer_and_accounts_for_unknown_words() {
    let folder = tempdir().unwrap();
    let vectors = inflected();
    let pairs: String = (0..8).map(|at| format!("w{at}\tw{at}s\r\n")).collect();
    write(&folder, "1_plural/I01 [a - b].txt", &(pairs + "W8\tw20/w8s/\nunknown\tw9s"));
    write(&folder, "2_wrong/L01.txt", "w1\tw2\nw3\tw4\n");
    write(&folder, "metadata.json", "{}");
    let set = AnalogySet::read(folder.path()).unwrap();
    let space = Space::new(&vectors);
    for method in METHODS {
        let score = set.score(&space, method, 1);
        assert_eq!(score.categories(), ["1_plural", "2_wrong"]);
        let (accuracy, tally) = score.summary(Some("1_plural"));
        if method.is_pairwise() {
            // The eight questions that show `w8 : w20` teach the wrong offset.
            assert!(
                (tally.covered, tally.total) == (72, 90) && (64..=72).contains(&tally.correct),
                "{method}"
            );
            assert_eq!(accuracy, Some(tally.correct as f64 / 90.0));
        } else {
            assert_eq!((accuracy, tally.covered, tally.total), (Some(1.0), 9, 10), "{method}");
        }
        assert_eq!(score.summary(None).0, accuracy.map(|accuracy| accuracy / 2.0));
        assert_eq!(
            score.by_answer_cosine.iter().map(|bin| bin.total).sum::<usize>(),
            score.summary(None).1.covered
        );
    }
}

#[test]
fn googles_questions_are_asked_as_listed() {
    let folder = tempdir().unwrap();
    let path = write(
        &folder,
        "questions",
        ": family\nw1 w1s w2 w2s\nw1 w1s w3 w4\n: gram1\nw1 w1s none w2s\n",
    );
    let Benchmark::Analogy(set) = Benchmark::read(&path).unwrap() else {
        panic!("not an analogy set")
    };
    let score = set.score(&Space::new(&inflected()), Method::CosAdd, 1);
    let found = ["semantic", "syntactic"]
        .map(|category| score.summary(Some(category)))
        .map(|(accuracy, tally)| (accuracy, tally.covered));
    assert_eq!(found, [(Some(0.5), 2), (Some(0.0), 0)]);
}

#[test]
fn every_layout_of_rated_pairs_gives_the_same_score() {
    let folder = tempdir().unwrap();
    let vectors = vectors_of("a 1 0\nb 1 1\nc 0 1\nd -1 0\n");
    let score = |text| match Benchmark::read(Path::new(&write(&folder, "set", text)))
        .map_err(|error| error.to_string())?
    {
        Benchmark::Similarity(set) => Ok::<_, String>(set.score(&vectors)),
        _ => Err("not a similarity set".to_owned()),
    };
    let layouts = [
        "a b 9.5\na c 1\na d 2\na x 3\n",
        "a-n b-v 9.5\na-n c-j 1\na-n d-n 2\na-n x-n 3\n",
        "word1\tword2\tPOS\tSimLex999\tconc\r\na\tb\tN\t9.5\t0\r\na\tc\tN\t1\t5\r\na\td\tN\t2\t9\r\na\tx\tN\t3\t1\r\n",
        "Word 1\tWord 2\tHuman (mean)\t1\t2\nA\tb\t9.5\t1\t1\na\tc\t1\t1\t1\na\td\t2\t1\t1\na\tx\t3\t1\t1\n",
        ",first,second,score\n0,a,b,9.5\n1,a,c,1\n2,a,d,2\n3,a,x,3\n",
        "My ratings;;\nfirst;second;score\n\"a\";b;9,5\n;;\na;c;1\na;d;2\na;x;3\n",
    ];
    for layout in layouts {
        let found = score(layout).unwrap();
        assert_eq!(
            (found.correlation.unwrap().value(), found.covered, found.total),
            (0.5, 3, 4),
            "{layout}"
        );
    }
    for (text, line) in [
        ("a b 1\na c\n", 2),
        ("a b NaN\na c 1\n", 1),
        ("Word 1, Word 2, Mean\na, b, n/a\na, c, 1\n", 2),
    ] {
        assert!(
            score(text).unwrap_err().contains(&format!("set:{line}: expected two words")),
            "{text}"
        );
    }
}
