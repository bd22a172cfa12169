//! Running text in each format.

use compsem_corpora::{CorpusEvent, CorpusOptions, TokenKind, Tokeniser, read_corpus};
use compsem_files::write_atomically;

/// The tokens, with `|` after a sentence and `||` after a document, and the skipped sentences.
fn read(
    files: &[(&str, &str)],
    change: impl FnOnce(&mut CorpusOptions),
) -> Result<(String, usize), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        write_atomically(&folder.path().join(name), text.as_bytes()).unwrap();
    }
    let (mut options, mut seen) = (CorpusOptions::default(), String::new());
    change(&mut options);
    let skipped = read_corpus(folder.path(), &options, |event| {
        match event {
            CorpusEvent::Token(token) => seen.extend([token, " "]),
            _ => seen.push('|'),
        }
        Ok(())
    });
    Ok((seen, skipped.map_err(|error| error.to_string())?))
}

fn conll(rows: &str) -> String {
    let row = |row: &str| {
        if row.contains(',') {
            format!("{}\t_\t_\t0\tdep\t_\t_\r\n", row.replace(',', "\t"))
        } else {
            format!("{row}\r\n")
        }
    };
    rows.split(';').map(row).collect()
}

#[test]
fn text_is_tokenised_or_taken_as_it_is() {
    let files =
        [("b.txt.gz", "Last (one)"), ("a.zst", "Dogs don't. É\u{a0}b\n\nEnd\n"), (".hidden", "no")];
    assert_eq!(
        read(&files, |_| {}).unwrap().0,
        "dogs do n't . |é b ||end ||last -lrb- one -rrb- ||"
    );
    assert_eq!(
        read(&files, |options| options.punctuation = false).unwrap().0,
        "dogs do n't |é b ||end ||last one ||"
    );
    let verbatim = read(&files, |options| {
        options.tokeniser = Tokeniser::Spaces;
        options.lowercase = false;
    });
    assert_eq!(verbatim.unwrap().0, "Dogs don't. É\u{a0}b ||End ||Last (one) ||");
    assert!(
        read(&files, |options| options.tokens = TokenKind::Lemma)
            .unwrap_err()
            .contains("lemmas need")
    );
}

#[test]
fn both_forms_of_wikiextractor_give_articles() {
    let tags = "<doc id=\"1\" title=\"A\">\nA\n\nOne two\n</doc>\n<doc id=\"2\">\nB\n</doc>\n";
    let json = "{\"id\": \"1\", \"text\": \"A\\n\\nOne two\"}\n{\"id\": \"2\", \"text\": \"B\"}\n";
    for text in [tags, json] {
        assert_eq!(read(&[("wiki_00", text)], |_| {}).unwrap().0, "a |one two ||b ||");
    }
}

#[test]
fn a_corpus_on_one_line_loses_no_token() {
    let text = "ab écd ".repeat(400_000);
    assert_eq!(
        read(&[("text8", &text)], |options| options.tokeniser = Tokeniser::Spaces).unwrap().0,
        text + "||"
    );
}

#[test]
fn conll_gives_words_without_ranges_or_empty_nodes() {
    let text = conll(
        "# newdoc;1-2,Can't,_,_;1,Ca,can,AUX;2,n't,not,PART;2.1,go,go,VERB;;1,New York,_,PROPN;;# newdoc id = 2;1,Ran,run,VERB",
    );
    let with = |kind| read(&[("unnamed", &text)], |options| options.tokens = kind).unwrap().0;
    assert_eq!(with(TokenKind::Form), "ca n't |new_york ||ran ||");
    assert_eq!(with(TokenKind::Lemma), "can not |new_york ||run ||");
    assert_eq!(with(TokenKind::LemmaPos), "can_AUX not_PART |new_york_PROPN ||run_VERB ||");
}

#[test]
fn a_bad_conll_sentence_is_an_error_or_is_skipped_and_counted() {
    let text = conll("1,a,a,X;;1,b,b,X;3,c,c,X;;broken;2,d,d,X;;1,e,e,X");
    assert!(
        read(&[("a.conllu", &text)], |_| {})
            .unwrap_err()
            .contains("a.conllu:4: expected word number 2")
    );
    assert_eq!(
        read(&[("a.conllu", &text)], |options| options.skip_bad = true).unwrap(),
        ("a ||e ||".to_owned(), 2)
    );
}

#[test]
fn conll_u_plus_names_its_columns() {
    let text = "# global.columns = LEMMA FORM MY:NOTE UPOS\nrun\tran\tx\tVERB\n#\t#\tx\tSYM\n\ndog\tdogs\tx\tNOUN\n";
    let with = |text: &str, kind| read(&[("a.conllup", text)], |options| options.tokens = kind);
    assert_eq!(with(text, TokenKind::Form).unwrap().0, "ran # ||dogs ||");
    assert_eq!(with(text, TokenKind::LemmaPos).unwrap().0, "run_VERB #_SYM ||dog_NOUN ||");
    for (old, new, problem) in [
        ("LEMMA", "STEM", "a.conllup:1: LEMMA is needed"),
        ("UPOS", "FORM", "a.conllup:1: two of these columns are named FORM"),
        ("\tNOUN", "", "a.conllup:5: expected a word in at least 4 columns"),
    ] {
        let error = with(&text.replace(old, new), TokenKind::Lemma).unwrap_err();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn ready_cut_words_are_put_in_nfc_unless_the_tokeniser_is_the_first_releases() {
    let with = |file, tokeniser| read(&[file], |options| options.tokeniser = tokeniser).unwrap().0;
    let parsed = conll("1,İE\u{301},_,X");
    assert_eq!(with(("a.conllu", &parsed), Tokeniser::Current), "i\u{e9} ||");
    assert_eq!(with(("a.txt", "İE\u{301}"), Tokeniser::Spaces), "i\u{e9} ||");
    assert_eq!(with(("a.conllu", &parsed), Tokeniser::FirstRelease), "i\u{307}e\u{301} ||");
}

#[test]
fn a_long_line_of_chinese_loses_no_ideograph_and_ends_its_sentences() {
    let text = "猫睡。狗？".repeat(80_000);
    let expected = "猫 睡 。 |狗 ？ |".repeat(80_000) + "|";
    assert!(read(&[("zh.txt", &text)], |_| {}).unwrap().0 == expected);
}

#[test]
fn an_article_in_json_may_be_longer_than_a_line_of_other_files() {
    let text = format!("\n{{\"text\": \"{}\"}}\n", r"\u0434\u0430 ".repeat(100_000));
    let tokens = read(&[("wiki_00", &text)], |options| options.tokeniser = Tokeniser::Spaces);
    assert!(tokens.unwrap().0 == "да ".repeat(100_000) + "||");
}

#[test]
fn wikitext_loses_its_markup_and_other_text_keeps_its_signs() {
    let text =
        " \n = Owls = \n \n = = Diet = = \n Long @-@ eared owls eat 1 @,@ 200 @.@ 5 mice . \n";
    assert_eq!(
        read(&[("wiki.raw", text)], |_| {}).unwrap().0,
        "long-eared owls eat 1,200.5 mice . ||"
    );
    let other = "= x =\n = y\n = = \na @ b";
    assert_eq!(read(&[("notes", other)], |_| {}).unwrap().0, "= x = ||= y ||= = ||a @ b ||");
}

#[test]
fn json_gives_both_sentences_of_a_pair_and_no_wikitext_heading() {
    let pair = r#"{"text": "A cat", "hypothesis": "A pet"}"#;
    assert_eq!(read(&[("a.jsonl", pair)], |_| {}).unwrap().0, "a cat |a pet ||");
    let wikitext = r#"{"text": " = Cats = \n They purr"}"#;
    assert_eq!(read(&[("a.jsonl", wikitext)], |_| {}).unwrap().0, "they purr ||");
}
