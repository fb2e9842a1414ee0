//! Python classes as samplers, filters and classifiers. They run in long-lived workers, one for each thread.

mod class;
mod classifier;
mod sampler;
mod worker;

pub(crate) use classifier::classifier;
pub(crate) use sampler::{filter, sampler};
pub use worker::use_python;
