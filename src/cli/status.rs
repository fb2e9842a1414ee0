use std::path::PathBuf;

use super::terminal::print;
use crate::{Error, Result, Run};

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
        print(format!("{}: {}\n{}", run.manifest.name, run.counts(), run.failure_text()))
    }
}

/// The error for a command after which `failed` cells have failed, unless that is none.
pub(super) fn fail_if(failed: usize, run: &Run) -> Result<()> {
    if failed == 0 {
        return Ok(());
    }
    Err(Error::failed(format!("{failed} cell(s) failed; running again retries them\n{}", run.failure_text())))
}
