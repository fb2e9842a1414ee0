use super::terminal::print;
use crate::{Registry, Result, catalogue};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A method whose parameters to show
    name: Option<String>,
    /// Print the reference page of every method
    #[arg(long, conflicts_with = "name")]
    markdown: bool,
}

impl Args {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        print(match self.name {
            Some(name) => catalogue::details(&name, registry)?,
            None if self.markdown => catalogue::reference_page(registry),
            None => catalogue::overview(registry),
        })
    }
}
