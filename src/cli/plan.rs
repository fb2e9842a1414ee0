use super::{
    flags::{BuildFlags, SpecFlags},
    terminal::print,
};
use crate::{Registry, Result, sweep::Plan};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    spec: SpecFlags,
    #[command(flatten)]
    builds: BuildFlags,
}

impl Args {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        let (spec, folder) = self.spec.read(registry)?;
        print(Plan::new(&spec)?.preview(&folder, self.builds.choice())?)
    }
}
