//! `report.html`. Every panel is drawn here; the page's script only shows, hides and sorts.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use super::{
    Board,
    finding::counted,
    panels, provenance,
    saved::{Files, stems},
    tables::MAX_ROWS,
    view::View,
};
use crate::Result;

/// Data sets get their own tables until those hold about this many numbers.
const MAX_NUMBERS: usize = 120_000;
const MAX_DATASETS: usize = 120;
/// How many data sets get their own figures.
const MAX_CLOSE_UPS: usize = 20;
/// The page needs nothing from outside, and may load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// A data set's position, or `None` for all of them.
type Choice = Option<usize>;

fn key(choice: Choice) -> String {
    choice.map_or("all".to_owned(), |dataset| dataset.to_string())
}

/// The page, and the files saved beside it.
pub(super) fn build(board: &Board) -> Result<(String, Files)> {
    let (manifest, metrics) = (&board.run.manifest, board.metrics());
    let numbers_each = board.pipelines.len().min(MAX_ROWS) * metrics.len() * (metrics.len() + 10);
    let shown = &manifest.datasets[..(MAX_NUMBERS / numbers_each).clamp(1, MAX_DATASETS).min(board.datasets.len())];
    let stems = stems(shown.iter().map(|info| info.name.as_str()));
    let choices: Vec<Choice> =
        (board.datasets.len() > 1).then_some(None).into_iter().chain((0..shown.len()).map(Some)).collect();

    let draw = |(choice, column): (Choice, usize)| {
        let view = View::new(board, choice.map_or(board.overall(), |dataset| &board.datasets[dataset]), column)?;
        let (mut files, is_overall) = (Files::default(), choice == choices[0]);
        let panel = html! {
            div.panel data-dataset=(key(choice)) data-metric=(view.metric.name()) hidden[!is_overall || column > 0] {
                (panels::summary(&view, &mut files)?)
                (panels::scores(&view, is_overall, &mut files))
            }
        };
        let Some(dataset) = choice.filter(|_| column == 0) else { return Ok((panel, html! {}, files)) };
        files.table(&format!("dataset-{}", stems[dataset]), &view.ranking(MAX_ROWS, true));
        let close_up = html! {
            div.panel data-dataset={ (dataset) @if dataset == 0 { " all" } } hidden[dataset > 0] {
                @if dataset < MAX_CLOSE_UPS {
                    (panels::close_up(&view, &shown[dataset], &stems[dataset], &mut files)?)
                } @else {
                    p.note { "Curves and pictures of rows are drawn for the first " (MAX_CLOSE_UPS) " data sets." }
                }
            }
        };
        Ok((panel, close_up, files))
    };
    let views: Vec<_> =
        choices.iter().flat_map(|&choice| (0..metrics.len()).map(move |column| (choice, column))).collect();
    let drawn: Vec<(Markup, Markup, Files)> = views.into_par_iter().map(draw).collect::<Result<_>>()?;

    let body = html! {
        (masthead(board))
        nav {
            label { "Metric" select #metric { @for metric in metrics { option { (metric.name()) } } } }
            label { "Data set" select #dataset { @for &choice in &choices {
                option value=(key(choice)) { (choice.map_or("All data sets", |dataset| &shown[dataset].name)) }
            } } }
            @if shown.len() < board.datasets.len() { span.note { "The first " (shown.len()) " can be chosen." } }
        }
        main {
            @for (panel, ..) in &drawn { (panel) }
            @for (_, close_up, _) in &drawn { (close_up) }
            (provenance::sections(board.run))
        }
    };
    let mut files = Files::default();
    drawn.into_iter().for_each(|(.., of_view)| files.absorb(of_view));
    Ok((document(&manifest.name, &body).into_string(), files))
}

fn masthead(board: &Board) -> Markup {
    let (manifest, counts) = (&board.run.manifest, board.run.counts());
    let facts = [
        counted(manifest.datasets.len(), "data set"),
        counted(board.pipelines.len(), "pipeline"),
        counted(counts.done + counts.failed + counts.pending, "cell"),
        format!("seed {}", manifest.seed),
    ];
    html! { header { p.brand { "evenkeel" } h1 { (manifest.name) } p { (facts.join(" · ")) } } }
}

fn document(name: &str, body: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (name) " · evenkeel" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body { (body) script { (PreEscaped(include_str!("report.js"))) } }
        }
    }
}
