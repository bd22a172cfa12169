//! Kanji and their components as pieces of words (Karpinska, Li, Rogers and Drozd 2018).

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use compsem_corpora::Vocab;
use compsem_files::{Error as FileError, Lines};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// The components of each character, one level down.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Components(BTreeMap<char, Vec<char>>);

impl Components {
    /// Reads lines of a character and then its components, such as `仲,亻中` or KRADFILE's
    /// `仲 : 化 口`, or ideographic descriptions such as `U+4EF2⇥仲⇥⿰亻中`. Of several
    /// descriptions it takes the one tagged for Japan, or else the first.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut lines = Lines::open(path)?;
        let mut table = BTreeMap::new();
        while lines.advance()? {
            let line = lines.text().trim();
            let mut cells: Vec<&str> =
                line.split(['\t', ',', ';', ':', '|', ' ', '\u{3000}']).collect();
            cells.iter_mut().for_each(|cell| *cell = cell.trim_matches('"'));
            cells.retain(|cell| !cell.is_empty());
            // Without any character to describe, a line at the top is a title or a header.
            if line.starts_with(['#', ';'])
                || cells.is_empty()
                || (table.is_empty() && line.is_ascii())
            {
                continue;
            }
            let is_described = cells[0].starts_with("U+") || cells[0].starts_with("U-");
            let row = cells[usize::from(is_described)..].split_first();
            let Some((Ok(character), rest @ [_, ..])) =
                row.map(|(first, rest)| (first.parse::<char>(), rest))
            else {
                return Err(lines.error("expected one character and then its components").into());
            };
            let for_japan =
                |cell: &&&str| cell.split_once('[').is_some_and(|tags| tags.1.contains('J'));
            let parts = if is_described {
                rest.iter().find(for_japan).unwrap_or(&rest[0]).to_string()
            } else {
                rest.concat()
            };
            let parts = parts.chars().filter(|&part| part != character && is_component(part));
            table.entry(character).or_insert_with(|| parts.collect());
        }
        if table.is_empty() {
            return Err(FileError::file(path, "no line has a character and its components").into());
        }
        Ok(Self(table))
    }
}

/// Components start at the block of radicals, which leaves out tags and counts of strokes. A layout
/// such as ⿰ is not a component.
fn is_component(part: char) -> bool {
    part >= '\u{2e80}' && !matches!(part, '\u{2ff0}'..='\u{2fff}')
}

fn is_kanji(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// The characters that have vectors. A kanji has one vector, whether it stands alone or in another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pieces {
    /// The characters, sorted.
    characters: Vec<char>,
    components: Components,
}

impl Pieces {
    pub(crate) fn new(vocab: &Vocab, table: Option<&Components>) -> Result<Self, Error> {
        let mut table = table.cloned().unwrap_or_default().0;
        table.retain(|&letter, _| is_kanji(letter));
        let kanji = vocab.words().flat_map(str::chars).filter(|&letter| is_kanji(letter));
        let with_parts = |letter| table.get(&letter).into_iter().flatten().copied().chain([letter]);
        let characters: BTreeSet<char> = kanji.flat_map(with_parts).collect();
        require(!characters.is_empty(), "no word that reaches the minimum count has a kanji")?;
        // A kanji that the corpus lacks may still have known components.
        table.values_mut().for_each(|parts| parts.retain(|part| characters.contains(part)));
        table.retain(|_, parts| !parts.is_empty());
        Ok(Self { characters: characters.into_iter().collect(), components: Components(table) })
    }

    pub(crate) fn len(&self) -> usize {
        self.characters.len()
    }

    /// The rows of a word's kanji and of their components.
    pub(crate) fn of(&self, word: &str) -> Vec<usize> {
        // A kana may be some kanji's component, but within a word it is only a sound.
        let is_piece = |&letter: &char| {
            is_kanji(letter) || word.len() == letter.len_utf8() && !letter.is_alphabetic()
        };
        let with_parts =
            |letter| self.components.0.get(&letter).into_iter().flatten().copied().chain([letter]);
        let pieces = word.chars().filter(is_piece).flat_map(with_parts);
        pieces.filter_map(|piece| self.characters.binary_search(&piece).ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Components, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Components::read(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn every_layout_gives_the_same_table() {
        let expected = Components([('仲', vec!['亻', '中']), ('中', vec![])].into());
        for text in [
            "# comment\nU+4EF2\t仲\t⿰人中[GT]\t⿰亻中[JK]\nU+4E2D\t中\t中\n",
            "\u{feff}kanji,components\r\n\"仲\",\"亻中\"\r\n\r\n中,中",
            "仲 : 亻 中\n中 : 中\n",
        ] {
            assert_eq!(read(text).unwrap(), expected);
        }
        assert!(read("仲,亻中\n仲間,亻\n").unwrap_err().contains(":2: expected one character"));
        assert!(read("dog,cat\n").unwrap_err().contains("no line has"));
    }
}
