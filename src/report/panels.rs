//! The parts of the page that change with the metric and the data set, and the files saved from them.

use maud::{Markup, html};

use super::{
    finding::caveats,
    plot::{self, Figure},
    recommendation::Recommendation,
    saved::{Files, stems},
    tables::MAX_ROWS,
    view::View,
};
use crate::{Result, sweep::DatasetInfo};

const MAX_CLASSIFIERS: usize = 12;

fn figure(figure: &Figure) -> Markup {
    html! { figure.scroll style={ "--width:" (figure.width()) "px" } { (figure.svg()) } }
}

/// The finding, and the recommendation if the view has one.
pub(super) fn summary(view: &View, files: &mut Files) -> Result<Markup> {
    let recommendation = Recommendation::from_view(view)?;
    recommendation.iter().for_each(|recommendation| files.recommendation(recommendation));
    Ok(html! {
        @for leak in view.leaks() { p.caveat { b { (leak) } } }
        @for caveat in caveats(view.board.run) { p.caveat { (caveat) } }
        section.finding {
            h2 { (view.headline()) }
            ul { @for sentence in view.findings() { li { (sentence) } } }
            @if let Some(Recommendation { sentences, resample: command, .. }) = &recommendation {
                div.recommendation {
                    p { b { (sentences[0]) } " " (sentences[1..].join(" ")) }
                    @if let Some(command) = command { p { "To write its training rows:" } pre { (command) } }
                }
            }
        }
    })
}

/// The heat map and the tables. The view of the whole run also has figures, and is saved.
pub(super) fn scores(view: &View, is_overall: bool, files: &mut Files) -> Markup {
    let (heat_map, ranking, metric) = (view.heat_map(), view.ranking(MAX_ROWS, false), view.metric.name());
    let gains = (!view.gains.is_empty()).then(|| view.gain_table());
    if is_overall {
        files.table(&format!("heat-map-{metric}"), &heat_map);
        files.figure(&format!("heat-map-{metric}"), &plot::heat_map(&heat_map));
        files.table(&format!("ranking-{metric}"), &ranking);
        gains.iter().for_each(|gains| files.table(&format!("gains-{metric}"), gains));
    }
    if let Some(tournament) = &view.tournament {
        files.table(&format!("pairs-{metric}"), &view.pair_table(tournament, usize::MAX));
    }
    html! {
        section { h3 { "Samplers × classifiers" } (heat_map.html()) }
        section { h3 { "Ranking" } (ranking.html()) p.note { (view.methods_note()) } }
        @if let Some(tournament) = &view.tournament {
            section {
                h3 { "Critical differences" }
                p.caption {
                    "Further left is better. A bar joins pipelines that cannot be told apart."
                    @if !view.can_test() { " With so few data sets, none can." }
                }
                (saved(&format!("critical-difference-{metric}"), &plot::critical_difference(view, tournament), files))
                details { summary { "The test of each pair" } (view.pair_table(tournament, MAX_ROWS).html()) }
            }
        }
        @if let Some(gains) = &gains {
            section {
                h3 { "Gain over " (view.baseline_name()) }
                @if is_overall {
                    p.caption {
                        "The largest mean gains, with 95% intervals. "
                        "Blue is significantly better after Holm's correction, and orange significantly worse."
                    }
                    (saved(&format!("gains-{metric}"), &plot::gains(view), files))
                    details { summary { "Wins, ties, losses and p-values" } (gains.html()) }
                } @else { (gains.html()) }
            }
        }
        @if view.scope.dataset.is_none() { (by_classifier(view, files)) }
        @if is_overall {
            section {
                h3 { "Time against score" }
                p.caption {
                    "The line joins the pipelines that nothing faster beats. Time covers sampling, filtering, tuning, "
                    "fitting and predicting; shared work counts in full for each pipeline."
                }
                (saved(&format!("time-{metric}"), &plot::time_against_score(view), files))
            }
        }
    }
}

fn saved(stem: &str, drawn: &Figure, files: &mut Files) -> Markup {
    files.figure(stem, drawn);
    figure(drawn)
}

/// For each classifier, its samplers on each data set.
fn by_classifier(view: &View, files: &mut Files) -> Markup {
    let (classifiers, metric) = (&view.board.run.manifest.classifiers, view.metric.name());
    let (shown, all) = view.leading(MAX_CLASSIFIERS, |parts| parts[2]);
    let stems = stems(classifiers.iter().map(|classifier| classifier.label.as_str()));
    let mut describe = |classifier: usize| {
        let (stem, table) = (format!("classifier-{}-{metric}", stems[classifier]), view.by_dataset(classifier));
        files.table(&stem, &table);
        let tournament = (all > 1 && view.can_test()).then(|| view.tournament(&view.with_classifier(classifier)));
        html! {
            (table.html())
            @if let Some(tournament) = tournament.flatten() {
                (saved(&stem, &plot::critical_difference(view, &tournament), files))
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
            @if shown.len() < all { p.note { "The best " (shown.len()) " of " (all) " classifiers are shown." } }
        }
    }
}

/// The figures of one data set, for the best pipelines by the view's metric.
pub(super) fn close_up(view: &View, info: &DatasetInfo, stem: &str, files: &mut Files) -> Result<Markup> {
    let ((class, curves), [clouds, losses]) = (plot::curves(view, info)?, plot::exhibits(view, info)?);
    for (kind, figures) in [("rows", &clouds), ("losses", &losses)].into_iter().filter(|pair| !pair.1.is_empty()) {
        files.figure(&format!("dataset-{stem}-{kind}"), &Figure::sheet(&format!("{}: {kind}", info.name), figures));
    }
    Ok(html! {
        @if !curves.is_empty() {
            section {
                h3 { "Curves on " (info.name) }
                p.caption {
                    "Class “" (class) "” against the rest, pooled over test folds of the first repeat, for the "
                    "best pipelines by " (view.metric.name()) ", the best with " (view.baseline_name())
                    " and the best that gives probabilities."
                }
                div.gallery.large {
                    @for (kind, curve) in &curves { (saved(&format!("dataset-{stem}-{kind}"), curve, files)) }
                }
            }
        }
        @if let Some(rates) = plot::rates(view, info) {
            section {
                h3 { "Rates per class on " (info.name) }
                p.caption { "For the best pipelines by " (view.metric.name()) "; the rarest class comes first." }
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
        @if !losses.is_empty() {
            section { h3 { "Training losses on " (info.name) } div.gallery { @for loss in &losses { (figure(loss)) } } }
        }
    })
}
