use std::process::Command;

use super::print;
use crate::{
    DeviceChoice, Error, Result,
    memory::available_memory,
    method::Device,
    neural::{Disagreement, disagreement, gpu_count, libtorch, training_error},
};

/// What rounding can explain, in f64.
const ELM_TOLERANCE: f64 = 1e-7;
/// What rounding can explain, in f32.
const STEP_TOLERANCE: f64 = 1e-4;
const TRAINING_TOLERANCE: f64 = 0.3;

#[derive(clap::Args)]
pub(super) struct Args {
    /// With cuda, having no usable GPU is a problem
    #[arg(long, default_value = "auto")]
    device: DeviceChoice,
}

impl Args {
    pub(super) fn execute(self) -> Result<()> {
        let mut problems = 0;
        let mut report = |topic: &str, finding: Result<String>| {
            problems += usize::from(finding.is_err());
            print(format!("{topic:<10}{}", finding.unwrap_or_else(|problem| format!("PROBLEM: {problem}"))))
        };
        report("evenkeel", Ok(crate::sweep::BUILD.to_owned()))?;
        let threads = rayon::current_num_threads();
        let memory = available_memory() as f64 / 1e9;
        report("machine", Ok(format!("{threads} threads, {memory:.1} GB free")))?;
        let library = libtorch().map(|library| match library.folder {
            Some(folder) => format!("{} in {}", library.version, folder.display()),
            None => library.version,
        });
        report("libtorch", library.clone())?;
        if library.is_ok() {
            let gpus = match self.device {
                DeviceChoice::Auto => gpu_count().map(|gpus| (0..gpus).map(Device::Cuda).collect()),
                ref choice => choice.gpus(),
            };
            report("cpu", trains(Device::Cpu))?;
            let driver = driver();
            report("driver", Ok(driver.clone().unwrap_or_else(|| "none: nvidia-smi is absent or sees no GPU".into())))?;
            match gpus {
                Ok(gpus) => {
                    for gpu in gpus {
                        report(&gpu.to_string(), agrees(gpu))?;
                    }
                }
                Err(reason) if driver.is_none() && self.device == DeviceChoice::Auto => {
                    report("cuda", Ok(format!("not in use: {reason}")))?
                }
                Err(problem) => report("cuda", Err(problem))?,
            }
        }
        if problems == 0 {
            Ok(())
        } else {
            Err(Error::failed(format!("{problems} problem(s), each with its remedy above")))
        }
    }
}

fn driver() -> Option<String> {
    let query = ["--query-gpu=name,driver_version,memory.total", "--format=csv,noheader"];
    let output = Command::new("nvidia-smi").args(query).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().replace('\n', "; "))
}

const REMEDY: &str = "check that LD_LIBRARY_PATH does not put another version of libtorch first";

fn trains(device: Device) -> Result<String> {
    let error = training_error(device).map_err(|error| Error::failed(format!("{error}; {REMEDY}")))?;
    if error < TRAINING_TOLERANCE {
        Ok(format!("a small GAN learns its data's mean to within {error:.2}"))
    } else {
        Err(Error::failed(format!("a small GAN misses its data's mean by {error:.2}; {REMEDY}")))
    }
}

fn agrees(gpu: Device) -> Result<String> {
    let trained = trains(gpu)?;
    let Disagreement { elm, step } = disagreement(gpu)?;
    let finding =
        format!("{trained}; the CPU's ELM solution differs by {elm:.1e}, and its training step by {step:.1e}");
    if elm <= ELM_TOLERANCE && step <= STEP_TOLERANCE {
        return Ok(finding);
    }
    Err(Error::failed(format!(
        "{finding}; unset TORCH_ALLOW_TF32_CUBLAS_OVERRIDE and NVIDIA_TF32_OVERRIDE, and {REMEDY}"
    )))
}
