//! The neural back end on libtorch.
//!
//! Gradients are written out by hand, which spares autograd's graph, and are tested against finite differences.

mod conditional;
mod config;
mod cuda;
mod elm;
mod gan;
mod loader;
mod model;
mod network;
mod tensor;
#[cfg(test)]
mod tests;
mod train;
mod vae;
mod wasserstein;
mod weights;

pub(crate) use cuda::{find_driver, gpu_count, libtorch};
pub(crate) use elm::{decode_elm, solve_elm};
pub(crate) use train::train_stack;
