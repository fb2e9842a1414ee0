use std::path::{Path, PathBuf};

use super::terminal::print;
use crate::{Result, Run, report::export};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A new folder, or an earlier export [default: notebooks-export/NAME]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

impl Args {
    pub(super) fn execute(self) -> Result<()> {
        let run = Run::open(&self.folder)?;
        let name = Path::new(&run.manifest.name).file_name().unwrap_or("run".as_ref());
        let to = self.to.unwrap_or_else(|| Path::new("notebooks-export").join(name));
        export(&run, &to)?;
        print(format!("exported {} ({}) to {}", run.manifest.name, run.counts(), to.display()))
    }
}
