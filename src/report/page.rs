//! `report.html`. Every panel is drawn here; the page's script only shows, hides and sorts.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use super::{
    benchmark::BenchmarkResult,
    comparison::Comparison,
    files::{ReportFiles, stems},
    panels, provenance,
    score_tables::{MAX_ROWS, RowOrder},
};
use crate::{Result, sweep::DatasetInfo, text::counted};

/// Data sets get their own tables until those hold about this many numbers.
const MAX_NUMBERS: usize = 120_000;
const MAX_DATASETS: usize = 120;
/// How many data sets get their own figures.
const MAX_WITH_FIGURES: usize = 20;
/// The page needs nothing from outside, and may load nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The page, and the files that are saved beside it.
pub(super) struct Page {
    pub html: String,
    pub files: ReportFiles,
}

/// An item of the page's menu of data sets.
enum MenuItem<'a> {
    AllDatasets,
    Dataset { position: usize, info: &'a DatasetInfo, stem: String },
}

/// What the page shows for one item of that menu and one metric.
struct Panels {
    scores: Markup,
    /// Empty but for a single data set's first metric.
    figures: Markup,
    files: ReportFiles,
}

impl MenuItem<'_> {
    fn key(&self) -> String {
        match self {
            Self::AllDatasets => "all".to_owned(),
            Self::Dataset { position, .. } => position.to_string(),
        }
    }

    fn name(&self) -> &str {
        match self {
            Self::AllDatasets => "All data sets",
            Self::Dataset { info, .. } => &info.name,
        }
    }
}

pub(super) fn build(benchmark: &BenchmarkResult) -> Result<Page> {
    let (manifest, metrics) = (&benchmark.run.manifest, benchmark.metrics());
    let numbers_each = benchmark.pipelines.len().min(MAX_ROWS) * metrics.len() * (metrics.len() + 10);
    let shown = (MAX_NUMBERS / numbers_each).clamp(1, MAX_DATASETS).min(manifest.datasets.len());
    let menu = menu(&manifest.datasets, shown);

    let choices: Vec<_> = menu.iter().flat_map(|item| (0..metrics.len()).map(move |metric| (item, metric))).collect();
    let drawn: Vec<Panels> =
        choices.into_par_iter().map(|(item, metric)| draw(benchmark, item, metric)).collect::<Result<_>>()?;
    let body = html! {
        (masthead(benchmark))
        nav {
            label { "Metric" select #metric { @for metric in metrics { option { (metric.name()) } } } }
            label { "Data set" select #dataset { @for item in &menu { option value=(item.key()) { (item.name()) } } } }
            @if shown < manifest.datasets.len() { span.note { "The first " (shown) " can be chosen." } }
        }
        main {
            @for panels in &drawn { (panels.scores) }
            @for panels in &drawn { (panels.figures) }
            (provenance::sections(benchmark.run))
        }
    };
    let mut files = ReportFiles::default();
    for panels in drawn {
        files.absorb(panels.files);
    }
    Ok(Page { html: document(&manifest.name, &body).into_string(), files })
}

fn menu(datasets: &[DatasetInfo], shown: usize) -> Vec<MenuItem<'_>> {
    let mut menu = Vec::new();
    if datasets.len() > 1 {
        menu.push(MenuItem::AllDatasets);
    }
    let stems = stems(datasets[..shown].iter().map(|info| info.name.as_str()));
    for (position, stem) in stems.into_iter().enumerate() {
        menu.push(MenuItem::Dataset { position, info: &datasets[position], stem });
    }
    menu
}

fn draw(benchmark: &BenchmarkResult, item: &MenuItem, metric_position: usize) -> Result<Panels> {
    let aggregate = match item {
        MenuItem::AllDatasets => benchmark.overall(),
        MenuItem::Dataset { position, .. } => &benchmark.datasets[*position],
    };
    let comparison = Comparison::new(benchmark, aggregate, metric_position);
    let is_overall = aggregate.dataset.is_none() || benchmark.datasets.len() == 1;
    let is_hidden = !is_overall || metric_position > 0;
    let mut files = ReportFiles::default();
    let scores = html! {
        div.panel data-dataset=(item.key()) data-metric=(comparison.metric.name()) hidden[is_hidden] {
            (panels::summary(&comparison, &mut files))
            (panels::scores(&comparison, is_overall, &mut files))
        }
    };
    let mut figures = html! {};
    if let MenuItem::Dataset { position, info, stem } = item
        && metric_position == 0
    {
        files.table(&format!("dataset-{stem}"), &comparison.ranking_table(MAX_ROWS, RowOrder::AsInSpec));
        figures = html! {
            div.panel data-dataset={ (position) @if *position == 0 { " all" } } hidden[*position > 0] {
                @if *position < MAX_WITH_FIGURES {
                    (panels::dataset_figures(&comparison, info, stem, &mut files)?)
                } @else {
                    p.note { "Curves and pictures of rows are drawn for the first " (MAX_WITH_FIGURES) " data sets." }
                }
            }
        };
    }
    Ok(Panels { scores, figures, files })
}

fn masthead(benchmark: &BenchmarkResult) -> Markup {
    let (manifest, counts) = (&benchmark.run.manifest, benchmark.run.counts());
    let facts = [
        counted(manifest.datasets.len(), "data set"),
        counted(benchmark.pipelines.len(), "pipeline"),
        counted(counts.total(), "cell"),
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
