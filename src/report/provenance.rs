//! The foot of the page: what went wrong, what the data were, and how to run it all again.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{
    finding::counted,
    table::{Entry, Table},
    tables::{MAX_ROWS, omission},
};
use crate::{Run, sweep::Outcome};

pub(super) fn sections(run: &Run) -> Markup {
    let manifest = &run.manifest;
    let incidents = [
        ("Failures", incidents(run, "Cells that failed.", |o| if o.failed { &o.note } else { "" })),
        (
            "Fallbacks and notes",
            incidents(run, "Cells that have scores, and a note.", |o| if o.failed { "" } else { &o.note }),
        ),
    ];
    let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
    manifest.datasets.iter().flat_map(|set| &set.left_out).for_each(|why| *left_out.entry(why).or_default() += 1);
    html! {
        @for (title, table) in incidents.iter().filter(|(_, table)| !table.rows.is_empty()) {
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

/// A row for each distinct `reason` that is not empty, the commonest first.
fn incidents(run: &Run, caption: &str, reason: fn(&Outcome) -> &str) -> Table {
    const MAX_REASONS: usize = 20;
    let mut groups = BTreeMap::new();
    for (cell, reason) in run.cells().filter_map(|cell| Some((cell, reason(cell.outcome()?)))) {
        if !reason.is_empty() {
            groups.entry(reason).or_insert((0_u32, cell)).0 += 1;
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    let rows = groups.iter().take(MAX_REASONS).map(|(reason, (count, cell))| {
        let filter = Some(cell.filter()).filter(|&filter| filter != "none");
        let methods: Vec<&str> = [cell.sampler()].into_iter().chain(filter).chain([cell.classifier()]).collect();
        let first = format!("{} on {}", methods.join(" + "), cell.dataset());
        vec![Entry::text(*reason), Entry::text(first), Entry::number(Some(f64::from(*count)), |n| n.to_string())]
    });
    Table {
        caption: caption.to_owned(),
        header: ["reason", "first seen", "cells"].map(String::from).into(),
        names: 2,
        rows: rows.collect(),
        omitted: omission(MAX_REASONS, groups.len(), "reasons").into_iter().collect(),
    }
}
