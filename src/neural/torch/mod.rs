//! The neural back end on libtorch.
//!
//! `deep` has networks of any shape, on autograd. The GANs and the VAE here have one hidden layer, and gradients that
//! are written out, which makes a stack of them several times as fast. Both are tested against finite differences.

mod conditional;
mod config;
mod cuda;
mod deep;
mod elm;
mod gan;
mod heads;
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
