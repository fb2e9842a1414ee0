//! Training networks in long-lived processes of their own.
//!
//! Two versions of libtorch cannot share a process, and a fault on a GPU ends the process that caused it. A worker
//! is the `evenkeel` program under a hidden subcommand, which answers requests on its standard input.

mod pool;
mod process;
mod protocol;
mod server;

pub(crate) use pool::this_program_can_serve;
pub(super) use pool::{chosen_pool, pool_for};
pub use pool::{train_networks_in, train_networks_in_with_env};
pub(crate) use protocol::SUBCOMMAND;
pub(super) use protocol::WorkerRequest;
pub(crate) use server::serve;
