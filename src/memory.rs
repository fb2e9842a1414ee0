//! How much memory is left, and refusing work that needs more.

use crate::{Error, Result};

/// The bytes that the machine, the container and any Slurm allocation have left.
pub(crate) fn available_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    // A container's own use counts reclaimable file cache, so only its resident memory is taken off.
    let in_container = system.cgroup_limits().map_or(u64::MAX, |cap| cap.total_memory.saturating_sub(cap.rss));
    let slurm = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok().filter(|&value| value > 0);
    let megabytes =
        slurm("SLURM_MEM_PER_NODE").or_else(|| Some(slurm("SLURM_MEM_PER_CPU")? * slurm("SLURM_CPUS_ON_NODE")?));
    system.available_memory().min(in_container).min(megabytes.map_or(u64::MAX, |megabytes| megabytes << 20))
}

/// Refuses `bytes` more than the machine, the container or the address space limit has left.
pub(crate) fn check_memory(bytes: usize, what: &str) -> Result<()> {
    const NOT_WORTH_ASKING: usize = 32 << 20;
    if bytes <= NOT_WORTH_ASKING {
        return Ok(());
    }
    let can_be_reserved = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if bytes as u64 <= available_memory() && can_be_reserved() {
        return Ok(());
    }
    Err(Error::input(format!(
        "{what} needs {:.2} GB, more than the available memory; use fewer rows or columns, or a larger machine",
        bytes as f64 / 1e9
    )))
}
