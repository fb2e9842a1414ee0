//! Choosing where networks are trained.

use std::str::FromStr;

use crate::{Error, Result, method::Device};

/// Where the user wants networks trained. Parses from `auto`, `cpu`, `cuda` or `cuda:0,1`.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub enum DeviceChoice {
    /// The first GPU if one can be used, else the CPU. Only the machine decides, so that neither the threads, the
    /// shard nor the rest of the plan can change a cell's result.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// These GPUs; an error if one cannot be used.
    Cuda(Vec<usize>),
}

impl FromStr for DeviceChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "use auto, cpu, cuda, or GPUs by number such as cuda:0,1".to_owned();
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(vec![0])),
            _ => {
                let numbers = text.strip_prefix("cuda:").ok_or_else(wrong)?.split(',');
                let mut gpus = numbers.map(|n| n.trim().parse().map_err(|_| wrong())).collect::<Result<Vec<_>, _>>()?;
                gpus.sort_unstable();
                gpus.dedup();
                Ok(Self::Cuda(gpus))
            }
        }
    }
}

impl DeviceChoice {
    /// The GPUs to use, none meaning the CPU.
    pub(crate) fn gpus(&self) -> Result<Vec<Device>> {
        self.gpus_among(super::dispatch::gpu_count)
    }

    /// `count_gpus` gives the number of usable GPUs, or why there is none.
    fn gpus_among(&self, count_gpus: impl FnOnce() -> Result<usize>) -> Result<Vec<Device>> {
        match self {
            Self::Cpu => Ok(Vec::new()),
            Self::Auto => match count_gpus() {
                Ok(_) => {
                    tracing::info!("device auto chose cuda:0");
                    Ok(vec![Device::Cuda(0)])
                }
                Err(reason) => {
                    tracing::info!("device auto chose cpu: {reason}");
                    Ok(Vec::new())
                }
            },
            Self::Cuda(gpus) => {
                let present = count_gpus().map_err(|error| error.at("cannot use --device cuda"))?;
                if let Some(missing) = gpus.iter().find(|&&gpu| gpu >= present) {
                    return Err(Error::input(format!(
                        "there is no cuda:{missing}; the {present} visible GPU(s) are numbered from 0"
                    )));
                }
                Ok(gpus.iter().copied().map(Device::Cuda).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_follows_the_machine_alone() {
        assert_eq!(DeviceChoice::Auto.gpus_among(|| Ok(2)), Ok(vec![Device::Cuda(0)]));
        assert_eq!(DeviceChoice::Auto.gpus_among(|| Err(Error::input("no driver"))), Ok(Vec::new()));
        assert_eq!(DeviceChoice::Cpu.gpus_among(|| Ok(2)), Ok(Vec::new()));
    }

    #[test]
    fn gpus_are_listed_after_a_colon() {
        assert_eq!("cuda:1,0,1".parse(), Ok(DeviceChoice::Cuda(vec![0, 1])));
        assert!("cuda:".parse::<DeviceChoice>().is_err() && "gpu".parse::<DeviceChoice>().is_err());
    }
}
