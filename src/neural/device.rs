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
        let wrong = || "use auto, cpu, cuda, or cards by number such as cuda:0,1".to_owned();
        match text {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(vec![0])),
            _ => {
                let numbers = text.strip_prefix("cuda:").ok_or_else(wrong)?.split(',');
                let mut cards =
                    numbers.map(|n| n.trim().parse().map_err(|_| wrong())).collect::<Result<Vec<_>, _>>()?;
                cards.sort_unstable();
                cards.dedup();
                Ok(Self::Cuda(cards))
            }
        }
    }
}

impl DeviceChoice {
    /// The GPUs to use, none meaning the CPU.
    pub(crate) fn cards(&self) -> Result<Vec<Device>> {
        self.cards_among(super::cuda_cards)
    }

    /// `count_cards` gives the number of usable GPUs, or why there is none.
    fn cards_among(&self, count_cards: impl FnOnce() -> Result<usize>) -> Result<Vec<Device>> {
        match self {
            Self::Cpu => Ok(Vec::new()),
            Self::Auto => match count_cards() {
                Ok(_) => {
                    tracing::info!("device auto chose cuda:0");
                    Ok(vec![Device::Cuda(0)])
                }
                Err(reason) => {
                    tracing::info!("device auto chose cpu: {reason}");
                    Ok(Vec::new())
                }
            },
            Self::Cuda(cards) => {
                let present = count_cards().map_err(|error| error.at("cannot use --device cuda"))?;
                match cards.iter().find(|&&card| card >= present) {
                    Some(card) => Err(Error::input(format!(
                        "there is no cuda:{card}; the {present} visible card(s) are numbered from 0"
                    ))),
                    None => Ok(cards.iter().copied().map(Device::Cuda).collect()),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_follows_the_machine_alone() {
        assert_eq!(DeviceChoice::Auto.cards_among(|| Ok(2)), Ok(vec![Device::Cuda(0)]));
        assert_eq!(DeviceChoice::Auto.cards_among(|| Err(Error::input("no driver"))), Ok(Vec::new()));
        assert_eq!(DeviceChoice::Cpu.cards_among(|| Ok(2)), Ok(Vec::new()));
    }

    #[test]
    fn cards_are_listed_after_a_colon() {
        assert_eq!("cuda:1,0,1".parse(), Ok(DeviceChoice::Cuda(vec![0, 1])));
        assert!("cuda:".parse::<DeviceChoice>().is_err() && "gpu".parse::<DeviceChoice>().is_err());
    }
}
