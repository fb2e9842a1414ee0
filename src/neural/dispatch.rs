//! Everything that needs libtorch, sent to a worker if there is one and else done in this process.

use std::{borrow::Cow, sync::OnceLock};

use ndarray::{Array2, ArrayView2};

use super::{
    arrays::{ElmEncoder, TrainedModel, TrainingSet},
    backend,
    library::Libtorch,
    parameters::{Architecture, Schedule},
    worker::{WorkerRequest, chosen_pool, pool_for},
};
use crate::{
    Error, Result,
    error::contain_panic,
    method::{Deadline, Device},
};

static SETUP_COMMAND: OnceLock<String> = OnceLock::new();

/// For a program that is not installed by cargo: the command that errors advise where libtorch is missing.
pub fn libtorch_comes_from(command: String) {
    SETUP_COMMAND.get_or_init(|| command);
}

/// The libtorch that networks run on, or why there is none.
pub(crate) fn libtorch() -> Result<Libtorch> {
    let pool = pool_for(Device::Cpu);
    let found = pool.as_ref().map_or_else(backend::libtorch, |pool| pool.libtorch());
    found.map_err(|cause| {
        let Some(command) = SETUP_COMMAND.get() else { return cause };
        let cause = if pool.is_some() { format!(" ({cause})") } else { String::new() };
        Error::input(format!("the neural samplers need libtorch{cause}; get it with: {command}"))
    })
}

/// The number of usable GPUs, at least 1, or why there is none.
pub(crate) fn gpu_count() -> Result<usize> {
    if chosen_pool().is_none() {
        // Spares a machine without a GPU the start of a worker.
        backend::find_driver()?;
    }
    match pool_for(Device::Cuda(0)) {
        Some(pool) => pool.gpu_count(),
        None => backend::gpu_count(),
    }
}

/// Trains a model per training set. They must agree in heads and number of classes.
pub(crate) fn train_stack(
    architecture: &Architecture,
    schedule: &Schedule,
    stack: &[&TrainingSet],
    device: Device,
    deadline: &Deadline,
) -> Vec<Result<TrainedModel>> {
    let train = |stack: &[&TrainingSet]| {
        let Some(pool) = pool_for(device) else {
            return contain_panic(|| backend::train_stack(architecture, schedule, stack, device, deadline));
        };
        let request = WorkerRequest::TrainStack {
            architecture: architecture.clone(),
            schedule: schedule.clone(),
            stack: stack.iter().copied().map(Cow::Borrowed).collect(),
            device,
        };
        pool.call(&request, deadline)
    };
    halving_when_out_of_memory(stack, &train)
}

/// The decoder β = (I/C + HᵀH)⁻¹HᵀX of an ELM autoencoder, or H⁺X for an infinite `c`.
pub(crate) fn solve_elm(
    encoder: &ElmEncoder,
    rows: ArrayView2<f64>,
    c: f64,
    device: Device,
    deadline: &Deadline,
) -> Result<Array2<f64>> {
    let Some(pool) = pool_for(device) else {
        return contain_panic(|| backend::solve_elm(encoder, rows, c, device, deadline));
    };
    let request = WorkerRequest::SolveElm { encoder: Cow::Borrowed(encoder), rows: rows.view().into(), c, device };
    pool.call(&request, deadline)
}

/// Encodes `rows` and decodes them, with `noise` in the codes, which has a decoder of its own.
pub(crate) fn decode_elm(
    encoder: &ElmEncoder,
    beta: &Array2<f64>,
    rows: ArrayView2<f64>,
    noise: ArrayView2<f64>,
    noise_decoder: &Array2<f64>,
    deadline: &Deadline,
) -> Result<Array2<f64>> {
    let Some(pool) = pool_for(Device::Cpu) else {
        return backend::decode_elm(encoder, beta, rows, noise, noise_decoder);
    };
    let request = WorkerRequest::DecodeElm {
        encoder: Cow::Borrowed(encoder),
        beta: Cow::Borrowed(beta),
        rows: rows.view().into(),
        noise: noise.view().into(),
        noise_decoder: Cow::Borrowed(noise_decoder),
    };
    pool.call(&request, deadline)
}

fn halving_when_out_of_memory<I, O>(stack: &[I], train: &impl Fn(&[I]) -> Result<Vec<Result<O>>>) -> Vec<Result<O>> {
    match train(stack) {
        Ok(trained) => trained,
        Err(error) if stack.len() > 1 && is_out_of_memory(&error) => {
            tracing::info!("out of memory for a stack of {} models: trying each half", stack.len());
            let halves = stack.chunks(stack.len().div_ceil(2));
            halves.flat_map(|half| halving_when_out_of_memory(half, train)).collect()
        }
        Err(error) => stack.iter().map(|_| Err(error.clone())).collect(),
    }
}

fn is_out_of_memory(error: &Error) -> bool {
    const SIGNS: [&str; 3] = ["out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED"];
    let message = error.to_string();
    SIGNS.iter().any(|sign| message.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_that_runs_out_of_memory_is_split_until_it_fits() {
        let train = |stack: &[u8]| match stack.len() {
            0..=2 => Ok(stack.iter().map(|model| Ok(model * 10)).collect()),
            _ => Err(Error::failed("CUDA out of memory. Tried to allocate 2.00 GiB")),
        };
        assert_eq!(halving_when_out_of_memory(&[1, 2, 3, 4, 5], &train), [10, 20, 30, 40, 50].map(Ok));
    }
}
