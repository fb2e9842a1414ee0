//! What stands in for libtorch in a build without the `neural` feature.

use ndarray::{Array2, ArrayView2};

use super::{
    arrays::{ElmEncoder, TrainedModel, TrainingSet},
    library::Libtorch,
    parameters::{Architecture, Schedule},
};
use crate::{
    Error, Result,
    method::{Deadline, Device},
};

fn absent<T>() -> Result<T> {
    Err(Error::input(
        "this build has no libtorch, which the neural samplers need; \
         install with `./libtorch-setup.sh cargo install --locked --path .`, without --no-default-features, \
         or set EVENKEEL_NETWORK_WORKER to a program that was built so",
    ))
}

pub(crate) fn libtorch() -> Result<Libtorch> {
    absent()
}

pub(crate) fn find_driver() -> Result<()> {
    absent()
}

pub(crate) fn gpu_count() -> Result<usize> {
    absent()
}

pub(crate) fn train_stack(
    _: &Architecture,
    _: &Schedule,
    _: &[&TrainingSet],
    _: Device,
    _: &Deadline,
) -> Result<Vec<Result<TrainedModel>>> {
    absent()
}

pub(crate) fn solve_elm(_: &ElmEncoder, _: ArrayView2<f64>, _: f64, _: Device, _: &Deadline) -> Result<Array2<f64>> {
    absent()
}

pub(crate) fn decode_elm(
    _: &ElmEncoder,
    _: &Array2<f64>,
    _: ArrayView2<f64>,
    _: ArrayView2<f64>,
    _: &Array2<f64>,
) -> Result<Array2<f64>> {
    absent()
}
