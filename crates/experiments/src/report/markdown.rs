//! `report.md`.

use super::Report;
use super::section::{Section, sections};
use super::summary::{HEADINGS, Line, PAPERS, tally};
use crate::claims::RULE;

pub(super) fn render(report: &Report) -> String {
    let mut page = format!("# compsem results\n\n{}\n\n", tally(&report.claims));
    page += &format!("{PAPERS}\n\n{}\n\n", report.conditions());
    if !report.claims.is_empty() {
        let claims = report.claims.iter().map(|claim| Line::of(claim).cells.to_vec());
        page += &grid([HEADINGS.map(str::to_owned).to_vec()].into_iter().chain(claims));
        page += &format!("{RULE}\n\n");
    }
    for (section, _) in sections(&report.files) {
        page += &format!("## {}\n\n{}\n\n", escape(&section.title), escape(&section.note));
        for [letter, data] in &section.data {
            page += &format!("Data{}: {}\n\n", in_brackets(letter), escape(data));
        }
        if !section.lines.is_empty() {
            page += &scores(&section);
            page += "<details><summary>Intervals and details of each run</summary>\n\n";
            page += &grid(section.facts);
            page += &format!("Measured by {}.\n\n</details>\n\n", escape(&section.origin));
        }
        for (reason, rows) in &section.not_run {
            page += &format!("Not run: {}. {}\n\n", escape(&rows.join("; ")), escape(reason));
        }
    }
    page
}

fn in_brackets(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(" ({text})") }
}

fn scores(section: &Section) -> String {
    let mut headings = vec![section.metric.to_owned()];
    for set in &section.sets {
        headings.push(if set.is_empty() { "Ours".to_owned() } else { set.clone() });
        headings.extend(section.has_published.then(|| "Published".to_owned()));
    }
    headings.extend_from_slice(&section.details);
    let mut lines = vec![headings];
    for line in &section.lines {
        let mut cells = vec![line.method.clone()];
        for score in &line.scores {
            cells.push(score.ours.clone() + &in_brackets(&score.letter));
            cells.extend(section.has_published.then(|| score.published.clone()));
        }
        cells.extend_from_slice(&line.details);
        lines.push(cells);
    }
    grid(lines)
}

/// The first of `lines` has the headings.
fn grid(lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut text = String::new();
    for (at, cells) in lines.into_iter().enumerate() {
        let cells: Vec<String> = cells.iter().map(|cell| escape(cell)).collect();
        text += &format!("| {} |\n", cells.join(" | "));
        if at == 0 {
            text += &format!("|{}\n", "---|".repeat(cells.len()));
        }
    }
    text + "\n"
}

fn escape(text: &str) -> String {
    let one_line = text.replace(['\r', '\n'], " ");
    let marks = ["\\", "|", "<", "["];
    marks.iter().fold(one_line, |text, mark| text.replace(mark, &format!("\\{mark}")))
}
