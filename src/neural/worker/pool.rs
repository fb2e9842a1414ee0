//! Which program the workers run, and the idle workers that wait for the next request.

use std::{
    env,
    ffi::OsString,
    path::{self, PathBuf},
    process,
    sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError},
};

use serde::de::DeserializeOwned;

use super::{
    process::{Worker, WorkerCommand},
    protocol::{WorkerRequest, decode, encode},
};
use crate::{
    Result,
    method::{Deadline, Device},
    neural::library::Libtorch,
};

/// The workers that the user asked for, which get all the work.
static CHOSEN: LazyLock<Mutex<Option<Arc<Pool>>>> = LazyLock::new(|| {
    let program = env::var_os("EVENKEEL_NETWORK_WORKER").filter(|program| !program.is_empty());
    Mutex::new(program.map(|program| Pool::new(program.into(), Vec::new())))
});

/// Copies of this program, which otherwise get the work for GPUs.
static OWN: OnceLock<Arc<Pool>> = OnceLock::new();

/// From now on, trains every network of this process in worker processes that run `program`.
///
/// `program` is an `evenkeel` binary with the `neural` feature, built from the same sources as this library, which
/// then needs no libtorch itself. Workers start when first needed, and end with this process. This overrides the
/// environment variable `EVENKEEL_NETWORK_WORKER`, which does the same.
pub fn train_networks_in(program: PathBuf) {
    train_networks_in_with_env(program, Vec::new());
}

/// Like [`train_networks_in`], with environment variables that only the workers get, such as `LD_LIBRARY_PATH`.
pub fn train_networks_in_with_env(program: PathBuf, environment: Vec<(OsString, OsString)>) {
    *lock(&CHOSEN) = Some(Pool::new(program, environment));
}

/// Declares that this program has the worker's subcommand, which one that only links the library has not.
pub(crate) fn this_program_can_serve() {
    // The link still leads to this build after the file has been replaced.
    let link = PathBuf::from("/proc/self/exe");
    let program = if link.exists() { Ok(link) } else { env::current_exe() };
    if let Ok(program) = program {
        OWN.get_or_init(|| Pool::new(program, Vec::new()));
    }
}

pub(crate) fn chosen_pool() -> Option<Arc<Pool>> {
    lock(&CHOSEN).clone()
}

/// The workers for `device`, or `None` if its work is done in this process.
pub(crate) fn pool_for(device: Device) -> Option<Arc<Pool>> {
    match device {
        Device::Cpu => chosen_pool(),
        Device::Cuda(_) => chosen_pool().or_else(|| OWN.get().cloned()),
    }
}

/// Grows to as many workers as there are threads calling at once.
pub(crate) struct Pool {
    command: WorkerCommand,
    idle: Mutex<IdleWorkers>,
    libtorch: OnceLock<Libtorch>,
    gpu_count: OnceLock<Result<usize>>,
}

struct IdleWorkers {
    /// The process that started them.
    parent: u32,
    workers: Vec<Worker>,
}

impl Pool {
    fn new(mut program: PathBuf, environment: Vec<(OsString, OsString)>) -> Arc<Self> {
        // The working directory may change before a worker starts. A bare name is looked up on the PATH.
        if program.components().count() > 1 {
            program = path::absolute(&program).unwrap_or(program);
        }
        Arc::new(Self {
            command: WorkerCommand { program, environment },
            idle: Mutex::new(IdleWorkers { parent: process::id(), workers: Vec::new() }),
            libtorch: OnceLock::new(),
            gpu_count: OnceLock::new(),
        })
    }

    /// A failure is not remembered: the user may install libtorch and try again.
    pub(crate) fn libtorch(&self) -> Result<Libtorch> {
        if let Some(known) = self.libtorch.get() {
            return Ok(known.clone());
        }
        let found = self.call(&WorkerRequest::Libtorch, &Deadline::default())?;
        Ok(self.libtorch.get_or_init(|| found).clone())
    }

    pub(crate) fn gpu_count(&self) -> Result<usize> {
        self.libtorch()?;
        self.gpu_count.get_or_init(|| self.call(&WorkerRequest::GpuCount, &Deadline::default())).clone()
    }

    /// Has a worker answer `request`. One that dies or overruns `deadline` is dropped, and so replaced.
    pub(crate) fn call<T: DeserializeOwned>(&self, request: &WorkerRequest, deadline: &Deadline) -> Result<T> {
        deadline.check()?;
        let device = request.device();
        let mut worker = match self.take_idle(device) {
            Some(worker) => worker,
            None => Worker::start(&self.command, device, deadline)?,
        };
        let reply: Result<T> = decode(worker.exchange(encode(request)?, deadline)?)?;
        // After some CUDA errors, every later call in that process fails too.
        if reply.is_ok() || device == Device::Cpu {
            self.idle().workers.push(worker);
        }
        reply
    }

    /// A worker keeps to one device, so that few of them hold memory on a GPU.
    fn take_idle(&self, device: Device) -> Option<Worker> {
        let workers = &mut self.idle().workers;
        workers.retain_mut(Worker::is_alive);
        let position = workers.iter().rposition(|worker| worker.device == device)?;
        Some(workers.remove(position))
    }

    fn idle(&self) -> MutexGuard<'_, IdleWorkers> {
        let mut idle = lock(&self.idle);
        if idle.parent != process::id() {
            // This is a fork, which must neither use nor kill the workers of the original.
            std::mem::forget(std::mem::take(&mut idle.workers));
            idle.parent = process::id();
        }
        idle
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.idle().workers.clear();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
