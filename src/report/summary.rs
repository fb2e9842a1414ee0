//! What the terminal shows of a run.

use super::{
    benchmark::BenchmarkResult, comparison::Comparison, findings::caveats, recommendation::Recommendation,
    score_tables::RowOrder,
};
use crate::{Result, Run, text::printable};

/// A longer table is cut to half of this.
const MAX_ROWS: usize = 40;

/// What the terminal shows of a run: the best pipelines, the finding, and the recommendation if there is one.
pub fn summary_text(run: &Run) -> Result<String> {
    Ok(BenchmarkResult::new(run).summary_text())
}

impl BenchmarkResult<'_> {
    pub(crate) fn summary_text(&self) -> String {
        let comparison = Comparison::overall(self);
        let rows = if comparison.order.len() > MAX_ROWS { MAX_ROWS / 2 } else { MAX_ROWS };
        let table = comparison.ranking_table(rows, RowOrder::ByMerit);

        let mut lines = comparison.leaks();
        lines.extend(caveats(self.run));
        lines.push(comparison.headline());
        lines.extend(comparison.findings());
        if let Some(recommendation) = Recommendation::from_comparison(&comparison) {
            lines.push(String::new());
            lines.extend(recommendation.sentences);
            if let Some(command) = recommendation.resample {
                lines.push("To write its training rows:".to_owned());
                lines.push(format!("  {command}"));
            }
        }
        let words: String = lines.iter().map(|line| printable(line) + "\n").collect();
        format!("{}\n\n{}\n{words}", printable(&table.caption), table.terminal())
    }
}
