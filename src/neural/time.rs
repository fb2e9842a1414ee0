//! How far a row is along the path from noise, in the forms that training and sampling must share.

use std::f64::consts::FRAC_PI_2;

/// A network is told a time t from 0 to 1 as sin(f t) for each f here, and then cos(f t).
pub(crate) const FREQUENCIES: [f32; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];

/// One level t of a diffusion.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NoiseLevel {
    /// t / T
    pub time: f32,
    /// βₜ, the share of the signal's variance that this level replaces by noise.
    pub beta: f32,
    /// Aₜ₋₁, the share that is left before it.
    pub before: f32,
    /// Aₜ
    pub after: f32,
}

/// Levels 1 to T of the cosine schedule of Nichol and Dhariwal 2021.
pub(crate) fn noise_levels(count: usize) -> Vec<NoiseLevel> {
    let signal = |level: usize| ((level as f64 / count as f64 + 0.008) / 1.008 * FRAC_PI_2).cos().powi(2);
    let mut left = 1.0;
    let level = |level: usize| {
        let (beta, before) = ((1.0 - signal(level) / signal(level - 1)).min(0.999), left);
        left *= 1.0 - beta;
        NoiseLevel { time: level as f32 / count as f32, beta: beta as f32, before: before as f32, after: left as f32 }
    };
    (1..=count).map(level).collect()
}
