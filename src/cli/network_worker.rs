use crate::Result;

#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn execute(self) -> Result<()> {
        crate::neural::serve()
    }
}
