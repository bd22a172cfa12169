//! The result of a comparison, as a table or as JSON. Ours is the first program.

use comfy_table::{Table, presets};
use serde_json::{Value, json};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::program::Program;

/// The processor's name, with the vector instructions that decide its speed.
fn processor() -> String {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let first = system.iter().flat_map(System::cpus).next();
    let brand = first.map_or("an unknown processor", |cpu| cpu.brand().trim());
    #[cfg(target_arch = "x86_64")]
    for (name, is_present) in [
        ("AVX-512", is_x86_feature_detected!("avx512f")),
        ("AVX2", is_x86_feature_detected!("avx2")),
    ] {
        if is_present {
            return format!("{brand} ({name})");
        }
    }
    format!("{brand} ({})", System::cpu_arch())
}

pub(super) fn json(programs: &[Program]) -> Value {
    let ours = &programs[0];
    let object = |program: &Program| {
        json!({
            "program": program.name,
            "threads": program.threads,
            "median": program.median(),
            "rounds": program.figures,
            "ratio": ours.ratio_to(program),
            "scores": Value::from_iter(program.scores.iter().copied()),
            "difference": program.difference,
        })
    };
    let objects: Value = programs.iter().map(object).collect();
    json!({ "unit": ours.unit(), "threads": ours.threads, "processor": processor(), "programs": objects })
}

pub(super) fn table(programs: &[Program]) -> String {
    let ours = &programs[0];
    let median_heading = format!("Median {}", ours.unit());
    let mut headings = vec!["Program", "Threads", &median_heading, "Each round", "compsem's ratio"];
    headings.extend(ours.scores.iter().map(|(name, _)| name));
    let mut table = Table::new();
    table.load_style(presets::ASCII_MARKDOWN).set_header(headings);
    let mut notes = format!("On {}.", processor());
    for program in programs {
        let rounds = Vec::from_iter(program.figures.iter().map(|figure| format!("{figure:.1}")));
        let mut cells = vec![
            program.name.to_owned(),
            program.threads.to_string(),
            format!("{:.1}", program.median()),
            rounds.join(", "),
            format!("{:.1}x", ours.ratio_to(program)),
        ];
        cells.extend(program.scores.iter().map(|(_, score)| format!("{score:.3}")));
        table.add_row(cells);
        if !program.difference.is_empty() {
            notes += &format!("\n{}: {}", program.name, program.difference);
        }
    }
    format!("{table}\n\n{notes}")
}
