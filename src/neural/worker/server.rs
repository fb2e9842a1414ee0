//! The worker's end: answering requests until the parent has gone.

use std::{
    fs::File,
    io,
    os::{fd::AsFd, unix::process::parent_id},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use serde::Serialize;

use super::protocol::{WorkerRequest, decode, encode, read_message, write_greeting, write_message};
use crate::{
    Error, Result,
    error::contain_panic,
    method::{Deadline, Device},
    neural::backend,
};

const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Makes this process a worker. Returns only with an error.
pub(crate) fn serve() -> Result<()> {
    backend::libtorch()?;
    let broken = |cause: io::Error| Error::failed(format!("the worker cannot reply: {cause}"));
    let mut replies = take_stdout().map_err(broken)?;
    exit_with_parent();
    write_greeting(&mut replies).map_err(broken)?;
    for request in requests() {
        let reply = answer(decode(request)?)?;
        write_message(&mut replies, reply).map_err(broken)?;
    }
    Ok(())
}

fn answer(request: WorkerRequest) -> Result<Vec<u8>> {
    // The parent keeps the time, and kills a worker that overruns.
    let unlimited = &Deadline::default();
    let device = request.device();
    match request {
        WorkerRequest::Libtorch => reply(device, backend::libtorch),
        WorkerRequest::GpuCount => reply(device, backend::gpu_count),
        WorkerRequest::TrainStack { architecture, schedule, stack, .. } => {
            let stack: Vec<_> = stack.iter().map(AsRef::as_ref).collect();
            reply(device, || backend::train_stack(&architecture, &schedule, &stack, device, unlimited))
        }
        WorkerRequest::SolveElm { encoder, rows, c, .. } => {
            reply(device, || backend::solve_elm(&encoder, rows.view(), c, device, unlimited))
        }
        WorkerRequest::DecodeElm { encoder, beta, rows, noise, noise_decoder } => {
            reply(device, || backend::decode_elm(&encoder, &beta, rows.view(), noise.view(), &noise_decoder))
        }
    }
}

fn reply<T: Serialize>(device: Device, work: impl FnOnce() -> Result<T>) -> Result<Vec<u8>> {
    encode(&contain_panic(|| {
        if device != Device::Cpu {
            // Loads libtorch's CUDA half.
            backend::gpu_count()?;
        }
        work()
    }))
}

/// Keeps standard output for replies, and sends whatever a library prints there to standard error.
fn take_stdout() -> io::Result<File> {
    let replies = io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(replies.into())
}

/// Reads on a thread of its own, so that the end of the input ends the process even in the middle of a training.
fn requests() -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(request) = read_message(&mut io::stdin()) {
            let _ = sender.send(request);
        }
        exit()
    });
    receiver
}

/// The input does not end with the parent if a fork of the parent still holds it.
fn exit_with_parent() {
    let parent = parent_id();
    thread::spawn(move || {
        while parent_id() == parent {
            thread::sleep(PARENT_CHECK_INTERVAL);
        }
        exit()
    });
}

/// Not `process::exit`: libtorch's destructors must not run under a thread that is still using it.
fn exit() -> ! {
    signal_hook::low_level::exit(0)
}
