//! Small networks, trained many at a time on the CPU or a GPU. The only user of tch.
//!
//! These networks are so small that dispatching an operation costs more than doing it. So the models of many folds
//! form a *stack*: every tensor has a leading model axis, and one batched operation serves them all.
//!
//! The rest of the crate calls the five functions of `dispatch`. They run the `backend` either in this process or
//! in a `worker`.

mod check;
mod device;
mod dispatch;
mod recipe;
mod worker;

#[cfg(feature = "neural")]
#[path = "torch/mod.rs"]
mod backend;
#[cfg(not(feature = "neural"))]
#[path = "absent.rs"]
mod backend;

use crate::method::Device;
pub(crate) use check::{disagreement, training_error};
pub use device::DeviceChoice;
pub(crate) use dispatch::{cuda_cards, decode_elm, libtorch, solve_elm, train_stack};
pub(crate) use recipe::{
    Activation, Adversaries, ElmEncoder, GanLoss, Libtorch, LossCurve, Optimiser, Recipe, Schedule, Trained, Trainee,
};
pub(crate) use worker::{SUBCOMMAND as WORKER_SUBCOMMAND, serve, this_program_can_serve};
pub use worker::{train_networks_in, train_networks_in_with_env};
