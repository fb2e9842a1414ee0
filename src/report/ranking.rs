//! What the terminal shows of a run.

use super::{Board, finding::caveats, recommendation::Recommendation, table::printable, view::View};
use crate::{Result, Run};

/// A longer table is cut to half of this.
const MAX_ROWS: usize = 40;

/// What the terminal shows of a run: the best pipelines, the finding, and the recommendation if there is one.
pub fn summary_text(run: &Run) -> Result<String> {
    ranking(&Board::new(run))
}

pub(crate) fn ranking(board: &Board) -> Result<String> {
    let view = View::new(board, board.overall(), 0)?;
    let table = view.ranking(if view.order.len() > MAX_ROWS { MAX_ROWS / 2 } else { MAX_ROWS }, false);
    let mut lines = [view.leaks(), caveats(board.run), vec![view.headline()], view.findings()].concat();
    if let Some(Recommendation { sentences, resample: command, .. }) = Recommendation::from_view(&view)? {
        lines.push(String::new());
        lines.extend(sentences);
        lines.extend(
            command.into_iter().flat_map(|command| ["To write its training rows:".into(), format!("  {command}")]),
        );
    }
    let words: String = lines.iter().map(|line| printable(line) + "\n").collect();
    Ok(format!("{}\n\n{}\n{words}", printable(&table.caption), table.terminal()))
}
