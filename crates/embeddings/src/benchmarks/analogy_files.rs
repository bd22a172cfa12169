//! Reading Google's analogy questions (Mikolov et al. 2013) and BATS (Gladkova et al. 2016).

use std::path::Path;

use compsem_corpora::corpus_files;
use compsem_files::{Error as FileError, Lines, extension, uncompressed_name};

use crate::error::Error;

/// The most pairs in a relation. Pairwise methods ask the square of this many questions.
const MAX_PAIRS: usize = 2000;
const EXPECTED_PAIR: &str =
    "expected a word and its answers, as in `cat<tab>feline/animal`, or two words and a rating";

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Pair {
    pub(super) source: String,
    /// Any of these answers is correct; only the first builds questions.
    pub(super) answers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Section {
    pub(super) name: String,
    pub(super) category: String,
    pub(super) pairs: Vec<Pair>,
    /// (example, asked) as listed. BATS lists none, and asks every ordered pair of pairs.
    pub(super) questions: Option<Vec<[usize; 2]>>,
}

/// Relations, each with pairs of words that stand in it.
#[derive(Debug, Clone, PartialEq)]
pub struct AnalogySet {
    pub(super) sections: Vec<Section>,
}

impl AnalogySet {
    /// Reads Google's file, one BATS file, or the `.txt` files of a BATS folder, where each
    /// subfolder is a category.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let is_text = |file: &Path| extension(file) == "txt";
        let mut sections = Vec::new();
        for file in corpus_files(path)?.iter().filter(|file| *file == path || is_text(file)) {
            let folder = file.parent().and_then(Path::file_name).filter(|_| file != path);
            let category = folder.unwrap_or("all".as_ref()).to_string_lossy();
            read_file(Lines::open(file)?, &category, &mut sections)?;
        }
        Self::checked(path, sections)
    }

    /// Reads Google's file or one BATS file, which is open.
    pub(super) fn from_lines(lines: Lines) -> Result<Self, Error> {
        let path = lines.path().to_owned();
        let mut sections = Vec::new();
        read_file(lines, "all", &mut sections)?;
        Self::checked(&path, sections)
    }

    fn checked(path: &Path, sections: Vec<Section>) -> Result<Self, Error> {
        if sections.is_empty() {
            return Err(FileError::file(
                path,
                "it holds neither analogies nor rated pairs of words",
            )
            .into());
        }
        if let Some(Section { name, .. }) = sections.iter().find(|one| one.pairs.len() < 2) {
            return Err(FileError::file(path, format!("`{name}` has fewer than two pairs")).into());
        }
        Ok(Self { sections })
    }
}

fn read_file(
    mut lines: Lines,
    category: &str,
    sections: &mut Vec<Section>,
) -> Result<(), FileError> {
    let section = |name: &str, category: &str, questions| Section {
        name: name.to_owned(),
        category: category.to_owned(),
        pairs: Vec::new(),
        questions,
    };
    let earlier = sections.len();
    let mut has_tabs = None;
    while lines.advance()? {
        let line = lines.text().trim_ascii();
        if let Some(name) = line.strip_prefix(':').map(str::trim) {
            let is_syntactic = name.to_lowercase().starts_with("gram");
            let category = if is_syntactic { "syntactic" } else { "semantic" };
            sections.push(section(name, category, Some(Vec::new())));
            continue;
        }
        if sections.len() == earlier {
            let name = uncompressed_name(lines.path()).with_extension("").display().to_string();
            sections.push(section(&name, category, None));
        }
        let Section { pairs, questions, .. } = sections.last_mut().expect("one was added");
        // A title of two words would pass for a pair.
        if line.contains('\t') != *has_tabs.get_or_insert(line.contains('\t')) {
            return Err(lines.error("only some lines have tabs: is there a title above the pairs?"));
        }
        let words: Vec<&str> =
            line.split_ascii_whitespace().map(|word| word.trim_matches('"')).collect();
        match (questions, &words[..]) {
            (Some(questions), &[a, a_answer, b, b_answer]) => {
                questions.push([place_of(pairs, a, a_answer), place_of(pairs, b, b_answer)]);
            }
            (Some(_), _) => return Err(lines.error("expected four words")),
            (None, &[source, answers]) if answers.contains(|letter| letter != '/') => {
                let answers = answers.split('/').filter(|answer| !answer.is_empty());
                let answers = answers.map(str::to_owned).collect();
                pairs.push(Pair { source: source.to_owned(), answers });
            }
            (None, _) => return Err(lines.error(EXPECTED_PAIR)),
        }
        if pairs.len() > MAX_PAIRS {
            return Err(lines.error(format!("a relation may have at most {MAX_PAIRS} pairs")));
        }
    }
    Ok(())
}

/// The place of a pair among `pairs`, to which it is added if it is new.
fn place_of(pairs: &mut Vec<Pair>, source: &str, answer: &str) -> usize {
    let pair = Pair { source: source.to_owned(), answers: vec![answer.to_owned()] };
    pairs.iter().position(|known| *known == pair).unwrap_or_else(|| {
        pairs.push(pair);
        pairs.len() - 1
    })
}
