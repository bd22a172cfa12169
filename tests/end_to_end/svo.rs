//! `compsem compose svo`.

use crate::sandbox::{Sandbox, assert_mentions};

/// Athletes run races as they contest them, and users run programs as they execute them.
fn corpus() -> String {
    let senses = [
        (["athlete", "runner"], ["run", "contest"], ["race", "marathon"]),
        (["user", "computer"], ["run", "execute"], ["program", "script"]),
    ];
    let clause = |at: usize| {
        let (subjects, verbs, objects) = senses[at % 2];
        let [s, v, o] = [subjects[at / 2 % 2], verbs[at / 4 % 2], objects[at / 8 % 2]];
        format!(
            "1\t{s}\t{s}\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\t{v}\t{v}\tVERB\t_\t_\t0\troot\t_\t_\n3\t{o}\t{o}\tNOUN\t_\t_\t2\tobj\t_\t_\n\n"
        )
    };
    (0..160).map(clause).collect()
}

#[test]
fn its_nouns_choose_the_sense_of_a_verb() {
    let sandbox = Sandbox::new();
    sandbox.write("corpus.conllu", corpus());
    // Each sense has its own subjects and its own objects.
    let summary = sandbox.json("compsem compose svo train corpus.conllu --factors 4 --out model");
    assert_eq!((&summary["triples"], &summary["verbs"]), (&160.into(), &3.into()));
    for (sentence, sense) in [("athlete run race", "contest"), ("User run script", "execute")] {
        let answer = sandbox.json(&format!("compsem compose svo query model {sentence}"));
        assert_eq!(answer["verbs"][0]["verb"], sense);
    }

    let rows = [
        "contest athlete race 7",
        "execute athlete race 1",
        "execute user script 7",
        "contest user script 1",
        "contest elf race 4",
    ];
    sandbox
        .write("set", format!("verb landmark subject object input\nrun {}\n", rows.join("\nrun ")));
    let results = sandbox.json("compsem compose svo evaluate model set")["results"].take();
    // The unknown elf's cosine of zero ranks last, so the right order of the rest gives 0.63.
    let [verbs_alone, composed] = [0, 1].map(|at| results[at]["spearman"].as_f64().unwrap());
    assert!(verbs_alone < 0.1 && composed > 0.63, "{results}");
    assert_eq!((&results[1]["covered"], &results[1]["items"]), (&4.into(), &5.into()));

    assert_mentions(
        &sandbox.fail("compsem compose svo query model elf run race"),
        "no noun with the lemma `elf`",
    );
    assert_mentions(&sandbox.fail("compsem compose svo query set user run race"), "damaged");
}
