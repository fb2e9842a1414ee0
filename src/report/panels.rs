//! The parts of the page that change with the metric and the data set, and the files saved from them.

use maud::{Markup, html};

use super::{
    comparison::Comparison,
    files::{ReportFiles, stems},
    findings::caveats,
    likeness,
    plot::{self, Curves, Figure, SamplerFigures},
    recommendation::Recommendation,
    score_tables::{MAX_ROWS, RowOrder, Selection},
};
use crate::{Result, sweep::DatasetInfo};

const MAX_CLASSIFIERS: usize = 12;

pub(super) fn figure(figure: &Figure) -> Markup {
    html! { figure.scroll style={ "--width:" (figure.width()) "px" } { (figure.svg()) } }
}

/// The finding, and the recommendation if the comparison has one.
pub(super) fn summary(comparison: &Comparison, files: &mut ReportFiles) -> Markup {
    let recommendation = Recommendation::from_comparison(comparison);
    if let Some(recommendation) = &recommendation {
        files.recommendation(recommendation);
    }
    html! {
        @for leak in comparison.leaks() { p.caveat { b { (leak) } } }
        @for caveat in caveats(comparison.benchmark.run) { p.caveat { (caveat) } }
        section.finding {
            h2 { (comparison.headline()) }
            ul { @for sentence in comparison.findings() { li { (sentence) } } }
            @if let Some(Recommendation { sentences, resample: command, .. }) = &recommendation {
                div.recommendation {
                    p { b { (sentences[0]) } " " (sentences[1..].join(" ")) }
                    @if let Some(command) = command { p { "To write its training rows:" } pre { (command) } }
                }
            }
        }
    }
}

/// The metric's part of a file's name.
fn metric_stem(comparison: &Comparison) -> String {
    let names: Vec<String> = comparison.benchmark.metrics().iter().map(|metric| metric.name()).collect();
    stems(names.iter().map(String::as_str)).swap_remove(comparison.metric_position)
}

/// The heat map and the tables. The comparison of the whole run also has figures, and is saved.
pub(super) fn scores(comparison: &Comparison, is_overall: bool, files: &mut ReportFiles) -> Markup {
    let metric = metric_stem(comparison);
    let heat_map = comparison.heat_map();
    let ranking = comparison.ranking_table(MAX_ROWS, RowOrder::ByMerit);
    let gains = (!comparison.gains.is_empty()).then(|| comparison.gain_table());
    if is_overall {
        files.table(&format!("heat-map-{metric}"), &heat_map);
        files.figure(&format!("heat-map-{metric}"), &plot::heat_map(&heat_map));
        files.table(&format!("ranking-{metric}"), &ranking);
        if let Some(gains) = &gains {
            files.table(&format!("gains-{metric}"), gains);
        }
    }
    if let Some(tests) = &comparison.rank_tests {
        files.table(&format!("pairs-{metric}"), &comparison.pair_table(tests, usize::MAX));
    }
    html! {
        section { h3 { "Samplers × classifiers" } (heat_map.html()) }
        section { h3 { "Ranking" } (ranking.html()) p.note { (comparison.methods_note()) } }
        @if let Some(tests) = &comparison.rank_tests {
            section {
                h3 { "Critical differences" }
                p.caption {
                    "Further left is better. A bar joins pipelines that cannot be told apart."
                    @if !comparison.can_test() { " With so few data sets, none can." }
                }
                @let diagram = plot::critical_difference(comparison, tests);
                (saved(&format!("critical-difference-{metric}"), &diagram, files))
                details { summary { "The test of each pair" } (comparison.pair_table(tests, MAX_ROWS).html()) }
            }
        }
        @if let Some(gains) = &gains {
            section {
                h3 { "Gain over " (comparison.baseline_name()) }
                @if is_overall {
                    p.caption {
                        "The largest mean gains, with 95% intervals. "
                        "Blue is significantly better after Holm's correction, and orange significantly worse."
                    }
                    (saved(&format!("gains-{metric}"), &plot::gains(comparison), files))
                    details { summary { "Wins, ties, losses and p-values" } (gains.html()) }
                } @else { (gains.html()) }
            }
        }
        @if comparison.aggregate.dataset.is_none() { (by_classifier(comparison, files)) }
        @if is_overall {
            section {
                h3 { "Time against score" }
                p.caption {
                    "The line joins the pipelines that nothing faster beats. Time covers sampling, filtering, tuning, "
                    "fitting and predicting; shared work counts in full for each pipeline."
                }
                (saved(&format!("time-{metric}"), &plot::time_against_score(comparison), files))
            }
        }
    }
}

fn saved(stem: &str, drawn: &Figure, files: &mut ReportFiles) -> Markup {
    files.figure(stem, drawn);
    figure(drawn)
}

/// For each classifier, its samplers on each data set.
fn by_classifier(comparison: &Comparison, files: &mut ReportFiles) -> Markup {
    let classifiers = &comparison.benchmark.run.manifest.classifiers;
    let Selection { shown, total } = comparison.leading(MAX_CLASSIFIERS, |methods| methods.classifier);
    let metric = metric_stem(comparison);
    let stems = stems(classifiers.iter().map(|classifier| classifier.label.as_str()));
    let mut describe = |classifier: usize| {
        let stem = format!("classifier-{}-{metric}", stems[classifier]);
        let table = comparison.dataset_table(classifier);
        files.table(&stem, &table);
        let mut tests = None;
        if total > 1 && comparison.can_test() {
            tests = comparison.rank_tests_among(&comparison.with_classifier(classifier));
        }
        html! {
            (table.html())
            @if let Some(tests) = tests {
                (saved(&stem, &plot::critical_difference(comparison, &tests), files))
            }
        }
    };
    html! {
        section {
            h3 { "Data sets × samplers" }
            @for &classifier in &shown {
                details open[classifier == shown[0]] {
                    summary { (classifiers[classifier].label) }
                    (describe(classifier))
                }
            }
            @if shown.len() < total {
                p.note { "The best " (shown.len()) " of " (total) " classifiers are shown." }
            }
        }
    }
}

/// The figures of one data set, for the best pipelines by the comparison's metric.
pub(super) fn dataset_figures(
    comparison: &Comparison,
    info: &DatasetInfo,
    stem: &str,
    files: &mut ReportFiles,
) -> Result<Markup> {
    let Curves { class, figures: curves } = plot::curves(comparison, info)?;
    let SamplerFigures { rows: clouds, losses } = plot::sampler_figures(comparison, info)?;
    for (kind, figures) in [("rows", &clouds), ("losses", &losses)] {
        if !figures.is_empty() {
            let sheet = Figure::sheet(&format!("{}: {kind}", info.name), figures);
            files.figure(&format!("dataset-{stem}-{kind}"), &sheet);
        }
    }
    Ok(html! {
        @if !curves.is_empty() {
            section {
                h3 { "Curves on " (info.name) }
                p.caption {
                    "Class “" (class) "” against the rest, pooled over test folds of the first repeat, for the "
                    "best pipelines by " (comparison.metric.name()) ", the best with " (comparison.baseline_name())
                    " and the best that gives probabilities."
                }
                div.gallery.large {
                    @for (kind, curve) in &curves { (saved(&format!("dataset-{stem}-{kind}"), curve, files)) }
                }
            }
        }
        @if let Some(rates) = plot::rates(comparison, info) {
            section {
                h3 { "Rates per class on " (info.name) }
                p.caption { "For the best pipelines by " (comparison.metric.name()) "; the rarest class comes first." }
                (saved(&format!("dataset-{stem}-rates"), &rates, files))
            }
        }
        @if !clouds.is_empty() {
            section {
                h3 { "Real and synthetic rows of " (info.name) }
                p.caption {
                    "A draw from the first fold's training rows, on the real rows' first two principal components. "
                    "A higher silhouette means synthetic rows further from the other classes; a higher MMD, less like "
                    "the real ones. Rows far outside the frame are drawn on its edge."
                    @if info.classes.len() > 2 { " Synthetic rows are the smaller dots." }
                }
                div.gallery { @for cloud in &clouds { (figure(cloud)) } }
            }
        }
        (likeness::sections(comparison, info, stem, files)?)
        @if !losses.is_empty() {
            section { h3 { "Training losses on " (info.name) } div.gallery { @for loss in &losses { (figure(loss)) } } }
        }
    })
}
