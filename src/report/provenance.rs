//! The foot of the page: what went wrong, what the data were, and how to run it all again.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{
    report_table::{ReportTable, TableCell},
    score_tables::MAX_ROWS,
};
use crate::{Run, sweep::NoteGroup, text::counted};

const MAX_NOTES: usize = 20;

pub(super) fn sections(run: &Run) -> Markup {
    let manifest = &run.manifest;
    let notes = [
        ("Failures", note_table("Cells that failed.", &run.failures())),
        ("Fallbacks and notes", note_table("Cells that have scores, and a note.", &run.notes())),
    ];
    let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
    for why in manifest.datasets.iter().flat_map(|set| &set.left_out) {
        *left_out.entry(why).or_default() += 1;
    }
    html! {
        @for (title, table) in notes.iter().filter(|(_, table)| !table.rows.is_empty()) {
            section.prose { h3 { (title) } (table.html()) }
        }
        @if !left_out.is_empty() {
            section {
                h3 { "Left out" }
                ul { @for (why, &sets) in left_out.iter().take(MAX_ROWS) {
                    li { (why) " (" (counted(sets, "data set")) ")" }
                } }
                (remainder(left_out.len()))
            }
        }
        section {
            h3 { "Data" }
            dl { @for set in manifest.datasets.iter().take(MAX_ROWS) {
                dt { (set.name) }
                dd {
                    (set.description) "; "
                    (counted(set.folds, "fold")) " × " (counted(manifest.repeats, "repeat")) ". "
                    p.note { "Hash " code { (set.hash) } }
                    @for warning in &set.summary.warnings { p.warning { (warning) } }
                }
            } }
            (remainder(manifest.datasets.len()))
        }
        section {
            h3 { "To reproduce" }
            dl {
                dt { "Build" } dd { "evenkeel " (manifest.build) }
                dt { "libtorch" } dd { (manifest.libtorch.as_deref().unwrap_or("none")) }
                dt { "Devices" } dd { (manifest.devices.join(", ")) }
                dt { "Command" } dd { code { "evenkeel run spec.yaml" } ", with the spec below" }
            }
            details { summary { "spec.yaml" } pre { (manifest.spec) } }
        }
    }
}

fn remainder(all: usize) -> Markup {
    html! { @if all > MAX_ROWS { p.note { "manifest.json has the other " (all - MAX_ROWS) "." } } }
}

fn note_table(caption: &str, groups: &[NoteGroup]) -> ReportTable {
    let mut table = ReportTable::new(caption.to_owned(), &["reason", "first seen", "cells"]);
    table.name_columns = 2;
    for &NoteGroup { note, count, first } in groups.iter().take(MAX_NOTES) {
        let pipeline = match first.filter() {
            "none" => [first.sampler(), first.classifier()].join(" + "),
            filter => [first.sampler(), filter, first.classifier()].join(" + "),
        };
        table.rows.push(vec![
            TableCell::text(note),
            TableCell::text(format!("{pipeline} on {}", first.dataset())),
            TableCell::sorted_by(count as f64, count.to_string()),
        ]);
    }
    table.note_omission(MAX_NOTES, groups.len(), "reasons");
    table
}
