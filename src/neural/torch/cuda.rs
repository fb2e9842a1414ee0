//! Finding libtorch, and loading its CUDA half at run time.

use std::{path::PathBuf, sync::OnceLock};

use libloading::Library;
use tch::{Kind, Tensor};

use crate::{Error, Result, neural::library::Libtorch};

/// The version that tch 0.24 is written for, and that `libtorch-setup.sh` checks.
const WANTED_VERSION: &str = "2.11.0";

unsafe extern "C" {
    /// From libtorch's stable C interface. The top three bytes are the major, minor and patch versions.
    safe fn aoti_torch_abi_version() -> u64;
}

/// The folder of the libtorch that this process has loaded, where the system can tell.
fn loaded_from() -> Option<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps.lines().find(|line| line.ends_with("/libtorch_cpu.so"))?;
    Some(PathBuf::from(&line[line.find('/')?..]).parent()?.to_owned())
}

pub(crate) fn libtorch() -> Result<Libtorch> {
    let [major, minor, patch, ..] = aoti_torch_abi_version().to_be_bytes();
    Ok(Libtorch { version: format!("{major}.{minor}.{patch}"), folder: loaded_from() })
}

pub(crate) fn find_driver() -> Result<()> {
    open("libcuda.so.1".into()).map_err(|_| {
        Error::input("no NVIDIA driver was found (libcuda.so.1); use a machine with a GPU, or --device cpu")
    })
}

/// The number of usable GPUs, at least 1, or why there is none.
pub(crate) fn gpu_count() -> Result<usize> {
    static COUNT: OnceLock<Result<usize>> = OnceLock::new();
    COUNT.get_or_init(load).clone()
}

/// The linker drops `libtorch_cuda`, as nothing names its symbols. Opening it registers the back end, and has to
/// come before the first CUDA call: libtorch remembers a "no".
fn load() -> Result<usize> {
    find_driver()?;
    let library = loaded_from().unwrap_or_default().join("libtorch_cuda.so");
    open(library).map_err(|cause| {
        Error::input(format!(
            "libtorch's CUDA library did not load ({cause}); build with `./libtorch-setup.sh --cuda cargo …`, \
             or put the lib folder of a CUDA PyTorch {WANTED_VERSION} first on LD_LIBRARY_PATH"
        ))
    })?;
    match tch::Cuda::device_count() {
        0 => Err(Error::input(
            "the driver shows no usable GPU; check `nvidia-smi` (CUDA 13 needs driver 580 or later), \
             CUDA_VISIBLE_DEVICES, and under Slurm that the job asked for a GPU",
        )),
        gpus => try_card(0).map(|()| gpus as usize),
    }
}

/// The driver also counts a card that this libtorch has no kernels for, or that another process has to itself.
fn try_card(gpu: usize) -> Result<()> {
    let squared = |device| {
        let matrix = Tensor::f_arange(16, (Kind::Float, device))?.f_view([4, 4])?;
        matrix.f_mm(&matrix)?.f_to(tch::Device::Cpu)
    };
    let cause = match (squared(tch::Device::Cuda(gpu)), squared(tch::Device::Cpu)) {
        (Ok(there), Ok(here)) if there.equal(&here) => return Ok(()),
        (Err(cause), _) => cause.to_string().lines().next().unwrap_or_default().to_owned(),
        _ => "it differs from the CPU's".to_owned(),
    };
    Err(Error::input(format!(
        "cuda:{gpu} failed a small product ({cause}); see whether it is busy, and for a card older than Turing put \
         the lib folder of PyTorch {WANTED_VERSION}+cu126 first on LD_LIBRARY_PATH"
    )))
}

fn open(path: PathBuf) -> Result<(), libloading::Error> {
    // SAFETY: loading runs the library's initialisers, which is the point. It is never unloaded.
    unsafe { Library::new(path) }.map(std::mem::forget)
}
