//! `cargo xtask compare`, with shell scripts for peers.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_mentions, binary, snli_like};

#[test]
fn programs_take_turns_on_the_same_pairs() {
    let sandbox = Sandbox::new();
    sandbox.write("pairs.jsonl", snli_like(1, 40));
    for (peer, speed) in [("pytorch", 50), ("dynet", 10)] {
        let script = format!(
            "echo {peer} $(gzip -dc \"$1\" | wc -l) $2 $3 >> turns\necho '{{\"pairs_per_second\": {speed}}}'\n"
        );
        sandbox.write(&format!("peers/cky_{peer}.py"), script);
    }
    let flags =
        "--data pairs.jsonl --pairs 32 --rounds 2 --pytorch-python sh --dynet-python sh --json";
    let output = sandbox
        .command(&format!("xtask compare peers {flags} --compsem"))
        .arg(binary("compsem"))
        .output()
        .unwrap();
    let programs = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["programs"];

    assert_eq!(sandbox.read("turns"), "pytorch 41 --pairs 32\ndynet 41 --pairs 32\n".repeat(2));
    let ours = programs[0]["median"].as_f64().unwrap();
    assert_eq!(
        (&programs[1]["ratio"], &programs[2]["ratio"]),
        (&(ours / 50.0).into(), &(ours / 10.0).into())
    );
    assert_mentions(
        &sandbox.fail(&format!("xtask compare elsewhere {flags}")),
        "there is no elsewhere",
    );
}

#[test]
fn skipgram_is_timed_whole_and_both_results_are_scored() {
    let sandbox = Sandbox::new();
    sandbox.write("text", crate::vectors::toy_text());
    sandbox.write("mirror/men/men.txt", "dog cat 9\ndog park 1\ncat park 5\n");
    sandbox
        .write("peers/skipgram_gensim.py", "printf 'dog 1 0\\ncat 1 0.1\\npark 0 1\\n' > \"$2\"\n");
    let mut command = sandbox.command(
        "xtask compare peers --model skipgram --data text --gensim-python sh --json --compsem",
    );
    let programs =
        &serde_json::from_slice::<Value>(&command.arg(binary("compsem")).output().unwrap().stdout)
            .unwrap()["programs"];
    assert!(programs[0]["scores"]["men"].is_f64());
    assert_eq!(programs[1]["scores"]["men"], 1.0);
    assert_eq!(
        programs[1]["ratio"],
        programs[1]["median"].as_f64().unwrap() / programs[0]["median"].as_f64().unwrap()
    );
}

#[test]
fn prediction_is_timed_with_the_pairs_of_a_premise_apart() {
    let sandbox = Sandbox::new();
    let pairs = snli_like(1, 40);
    sandbox.write("pairs.jsonl", &pairs);
    let script = "gzip -dc \"$1\" > given\necho \"$@\" > flags\necho '{\"pairs_per_second\": 5}'\n";
    sandbox.write("peers/cky_pytorch.py", script);
    let line = "xtask compare peers --model cky-predict --data pairs.jsonl --pytorch-python sh --rounds 1 --compsem";
    let output = sandbox.command(line).arg(binary("compsem")).output().unwrap();

    let table = String::from_utf8(output.stdout).unwrap();
    assert_mentions(&table, "| cky_pytorch.py | 2 ");
    assert_mentions(&table, "compsem: its time includes reading");
    assert_mentions(&sandbox.read("flags"), "--pairs 40 --batch 16 --threads 2 --predict");
    assert_eq!(sandbox.read("given").lines().nth(1), pairs.lines().nth(3));
    assert_eq!(sandbox.read("given").len(), pairs.len());
}

#[test]
fn an_encoder_and_its_rival_are_timed_on_the_same_sentences() {
    let sandbox = Sandbox::new();
    sandbox.copy_fixture("distilled-v1", "model");
    sandbox.write("text", "the cat sat on the mat\n".repeat(2000));
    let script = "echo $1 $(wc -l < \"$2\") > given\necho '{\"sentences_per_second\": 5}'\n";
    sandbox.write("peers/sentence_encoders.py", script);
    let line = "xtask compare peers --model wordllama --encoder model/tree.distilled --data text \
                --pytorch-python sh --rounds 1 --compsem";
    let output = sandbox.command(line).arg(binary("compsem")).output().unwrap();

    assert_mentions(&String::from_utf8(output.stdout).unwrap(), "| WordLlama | ");
    assert_eq!(sandbox.read("given"), "wordllama 2000\n");
}
