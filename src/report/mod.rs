//! From a run folder to what people read: tables, statistics, plots and exports.
//!
//! A `BenchmarkResult` has every pipeline's mean scores. A `Comparison` orders and tests the pipelines by one metric,
//! on one data set or on all. The findings, the tables and the plots are all made from a comparison.

mod benchmark;
mod colour;
mod comparison;
mod export;
mod files;
mod findings;
mod likeness;
mod marks;
mod page;
mod panels;
mod plot;
mod provenance;
mod rank_tests;
mod recommendation;
mod report_table;
mod results;
mod score_tables;
mod splits;
mod statistics;
mod summary;

pub(crate) use benchmark::BenchmarkResult;
pub(crate) use export::export;
pub use recommendation::Recommendation;
pub use results::results_table;
pub use summary::summary_text;

use crate::{Result, Run, files::write_text};

/// Writes `results.csv`, `report.html`, `figures/` and `tables/` into the run's folder, on rayon's current pool.
pub fn write_report(run: &Run) -> Result<()> {
    BenchmarkResult::new(run).write_report()
}

impl BenchmarkResult<'_> {
    pub(crate) fn write_report(&self) -> Result<()> {
        let folder = self.run.folder();
        let write_page = || {
            let page::Page { html, files } = page::build(self)?;
            let (page, others) =
                rayon::join(|| write_text(&folder.join("report.html"), &html), || files.replace_in(folder));
            page.and(others)
        };
        let (results, page) = rayon::join(|| results::write_csv(self.run, &folder.join("results.csv")), write_page);
        results.and(page)
    }
}
