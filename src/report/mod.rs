//! From a run folder to what people read: tables, statistics, plots and exports.

mod board;
mod export;
mod finding;
mod page;
mod panels;
mod plot;
mod provenance;
mod ranking;
mod recommendation;
mod results;
mod saved;
mod splits;
mod statistics;
mod table;
mod tables;
mod view;

pub(crate) use board::Board;
pub(crate) use export::export;
pub(crate) use ranking::ranking;
pub use ranking::summary_text;
pub use recommendation::Recommendation;
pub use results::results_table;

use crate::{Result, Run, files::write_text};

/// Writes `results.csv`, `report.html`, `figures/` and `tables/` into the run's folder, on rayon's current pool.
pub fn write_report(run: &Run) -> Result<()> {
    write_files(&Board::new(run))
}

pub(crate) fn write_files(board: &Board) -> Result<()> {
    let folder = board.run.folder();
    let report = || {
        let (html, files) = page::build(board)?;
        let (page, others) =
            rayon::join(|| write_text(&folder.join("report.html"), &html), || files.replace_in(folder));
        page.and(others)
    };
    let (results, report) = rayon::join(|| results::write_csv(board.run, &folder.join("results.csv")), report);
    results.and(report)
}
