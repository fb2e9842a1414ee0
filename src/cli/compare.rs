use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    flags::{BuildFlags, DataFlags, MachineFlags},
    terminal::for_shell,
};
use crate::{CompareOptions, Metric, Registry, Result, compare::compare_name, sweep::thread_pool};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The run folder [default: runs/compare-NAME]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What the recommended pipeline should be best at: a spec entry, such as g_mean or 'cost: {fp: 1, fn: 20}'
    #[arg(long, default_value = "f1")]
    metric: Metric,
    /// Every random choice follows from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    builds: BuildFlags,
    #[command(flatten)]
    data: DataFlags,
}

impl Args {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let options = CompareOptions { metric: self.metric, seed: self.seed };
        options.check()?;
        let threads = self.machine.threads();
        let dataset = Arc::new(thread_pool(threads)?.install(|| self.data.load(self.seed))?);
        let folder = self.out.unwrap_or_else(|| Path::new("runs").join(compare_name(&dataset)));
        let run = crate::compare(dataset, &folder, &options, &self.machine.run_options(&self.builds)?, registry)?;

        let spec = folder.join("spec.yaml");
        let command = format!("evenkeel run {} --out {}", for_shell(&spec), for_shell(&folder));
        tracing::info!("to change the sweep, edit {}, then: {command}", spec.display());
        super::report::finish(&run, threads)
    }
}
