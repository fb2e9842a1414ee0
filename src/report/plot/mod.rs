//! Figures, as SVG text.

mod canvas;
mod columns;
mod curves;
mod diagnostics;
mod scores;

pub(super) use canvas::Figure;
pub(super) use columns::{SamplerColumns, columns};
pub(super) use curves::{Curves, curves, rates};
pub(super) use diagnostics::{SamplerFigures, sampler_figures};
pub(super) use scores::{critical_difference, gains, heat_map, time_against_score};
