//! Running a spec: planning its cells, scheduling their work, and keeping the results.

mod cell;
mod cost;
mod execute;
mod exhibit;
mod findings;
mod folds;
mod jobs;
mod manifest;
mod outcome;
mod plan;
mod replay;
mod resample;
mod resumption;
mod run;
mod scheduler;
mod search;
mod shard;
pub(crate) mod slurm;
mod store;

pub(crate) use execute::thread_pool;
pub use execute::{Progress, RunOptions, run};
pub(crate) use exhibit::{Cloud, Exhibit};
pub(crate) use manifest::{BUILD, DatasetInfo, Manifest, Named, Pipeline};
pub(crate) use outcome::{Outcome, StoredPredictions};
pub(crate) use plan::Plan;
pub use resample::{ResampledRows, Resampling};
pub use resumption::OtherBuilds;
pub(crate) use resumption::Resumption;
pub use run::{Cell, Counts, Run};
pub use shard::Shard;
