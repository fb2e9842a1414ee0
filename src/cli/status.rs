use std::{collections::BTreeMap, path::PathBuf};

use super::print;
use crate::{Counts, Error, Result, Run};

const REASONS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the counts done, failed and pending as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn execute(self) -> Result<()> {
        let run = Run::open(&self.folder)?;
        if self.json {
            return print(serde_json::json!(run.counts()));
        }
        print(
            [format!("{}: {}", run.manifest.name, describe(run.counts()))]
                .into_iter()
                .chain(failures(&run))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}

pub(super) fn describe(Counts { done, failed, pending }: Counts) -> String {
    format!("{done} done, {failed} failed, {pending} pending")
}

/// A line per reason, the commonest first.
fn failures(run: &Run) -> Vec<String> {
    let mut reasons = BTreeMap::new();
    for (cell, reason) in run.cells().filter_map(|cell| Some((cell, cell.failure()?))) {
        reasons.entry(reason).or_insert((0, cell)).0 += 1;
    }
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
    let lines = reasons.iter().take(REASONS_SHOWN).map(|(reason, (count, cell))| {
        let methods = [cell.sampler(), cell.filter(), cell.classifier()].join(" × ");
        format!("  {count} failed, first {methods} on {}: {reason}", cell.dataset())
    });
    lines.chain((reasons.len() > REASONS_SHOWN).then(|| "  results.csv has the other reasons".to_owned())).collect()
}

/// The error for a command after which `failed` cells have failed, unless that is none.
pub(super) fn fail_if(failed: usize, run: &Run) -> Result<()> {
    if failed == 0 {
        return Ok(());
    }
    Err(Error::failed(format!("{failed} cell(s) failed; running again retries them\n{}", failures(run).join("\n"))))
}
