//! The commands that the README and the pages show.
//!
//! A `console` block has commands and their output, and is run. An `sh` block needs the reader's own
//! files or much time, so only its commands' flags are checked.

use std::fs;

use assert_cmd::assert::OutputAssertExt;

use crate::bert::copy_tiny_bert;
use crate::sandbox::{Sandbox, assert_mentions, in_checkout};
use crate::sentences::sandbox_with_tasks;
use crate::vectors::toy_text;

/// The hub's models that the pages name. A tiny BERT stands in for each.
const MODELS: [&str; 2] = ["intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"];
/// Parts of commands, each with a smaller one that the test runs in its place.
const SMALLER: [(&str, &str); 6] = [
    ("questions 30000", "questions 20"),
    ("questions 1000", "questions 4"),
    ("grammar train", "grammar train --members 1 --nonterminals 16 --dim 16"),
    ("cargo xtask reproduce", "compsem reproduce --offline --limit 1"),
    ("cargo xtask data fetch", "true"),
    ("--encoder bert", "--encoder bert --epochs 1"),
];

/// The text of each of a page's code blocks in `language`, with continued lines joined.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(in_checkout(page)).unwrap().replace("\\\n", "");
    let code = text.split("```").skip(1).step_by(2);
    code.filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

fn pages() -> Vec<String> {
    let entries = fs::read_dir(in_checkout("docs")).unwrap();
    let names = entries.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    names.filter(|name| name.ends_with(".md")).chain(["README.md".to_owned()]).collect()
}

fn words(line: &str) -> String {
    Vec::from_iter(line.split_whitespace()).join(" ")
}

/// Runs a page's `console` blocks in turn, among the examples and stand-ins for its downloads.
fn run_page(page: &str) -> (Sandbox, String) {
    let sandbox = sandbox_with_tasks();
    sandbox.copy_folder("docs/examples", "docs/examples");
    for name in MODELS {
        copy_tiny_bert(&sandbox, &format!("mirror/models/{name}"));
    }
    let royal_words = "the king and the man saw a woman play the guitar .\n".repeat(20);
    sandbox.write("datasets/cache/text8/text8", toy_text() + &royal_words);
    sandbox.write("mirror/men/men.txt", "dog cat 9\ndog park 1\nbig small 8\nbig sees 2\n");

    let mut printed = String::new();
    let script = format!("\n{}", blocks(page, "console").concat());
    for step in script.split("\n$ ").skip(1) {
        let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
        let shrink =
            |command: String, (part, smaller): &(&str, &str)| command.replace(part, smaller);
        let command = SMALLER.iter().fold(command.to_owned(), shrink);
        let output = sandbox.shell(&command).assert().success().get_output().stdout.clone();
        let output = String::from_utf8(output).unwrap();
        // Figures differ at these sizes, but headings do not.
        let first_shown = shown.lines().next().unwrap_or_default();
        if !first_shown.contains(|letter: char| letter.is_ascii_digit() || letter == '…') {
            assert_mentions(&words(&output), &words(first_shown));
        }
        printed += &output;
    }
    (sandbox, printed)
}

#[test]
fn the_readmes_examples_work_as_printed() {
    let (_, printed) = run_page("README.md");
    for heading in
        ["alone effect phrase", "| cosine | line | text |", "| right-branching | 55.68 |"]
    {
        assert_mentions(&words(&printed), heading);
    }
    assert_mentions(&printed, "n't");
}

#[test]
fn the_walk_through_of_a_classifier_works_as_printed() {
    let (sandbox, printed) = run_page("docs/classifiers.md");
    let (_, answers) = printed.split_once("label,p(bad),p(good),unknown_words\n").unwrap();
    let labels = answers.lines().take(2).map(|row| row.split(',').next().unwrap());
    assert!(labels.eq(["good", "bad"]), "{printed}");

    let matrix = fs::read(sandbox.path("vectors.npy")).unwrap();
    assert_mentions(&String::from_utf8_lossy(&matrix), "'shape': (2, 100)");
    let text = sandbox.succeed("compsem encode model docs/examples/new.txt").0;
    let numbers = text.split_whitespace().map(|number| number.parse::<f32>().unwrap());
    let bytes: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    assert!(bytes.len() == 800 && matrix.ends_with(&bytes));
    assert_mentions(&sandbox.read("trees.svg"), ">clever<");
    assert_mentions(&sandbox.read("model/result.json"), "\"dev_examples\": 21");
}

#[test]
fn every_other_page_works_as_printed() {
    let mut pages = pages();
    pages.retain(|page| !["README.md", "docs/classifiers.md"].contains(&page.as_str()));
    pages.retain(|page| !blocks(page, "console").is_empty());
    assert!(pages.len() >= 5, "{pages:?}");
    for page in pages {
        assert!(!run_page(&page).1.is_empty(), "{page}");
    }
}

#[test]
fn the_commands_that_are_not_run_have_flags_that_exist() {
    let sandbox = Sandbox::new();
    let scripts = Vec::from_iter(pages().iter().flat_map(|page| blocks(page, "sh")));
    let lines = scripts.iter().flat_map(|script| script.lines());
    let lines = lines.map(|line| line.replace("cargo xtask reproduce", "compsem reproduce"));
    let commands = Vec::from_iter(lines.filter(|line| line.starts_with("compsem ")));
    assert!(commands.len() > 50, "{commands:?}");
    for command in commands {
        let ends = [" #", " > ", " | "].map(|mark| command.find(mark).unwrap_or(command.len()));
        let command = &command[..ends.into_iter().min().unwrap()];
        // Arguments are read in order, so a wrong one is refused before the help is reached.
        sandbox.shell(&format!("T=file; {command} --help")).assert().success();
    }
}

#[test]
fn every_link_leads_to_a_file_and_to_its_heading() {
    let anchor = |heading: &str| -> String {
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.chars().filter(is_kept).collect::<String>().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for page in pages().into_iter().chain(["CHANGELOG.md".to_owned()]) {
        let path = in_checkout(&page);
        let text = fs::read_to_string(&path).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
