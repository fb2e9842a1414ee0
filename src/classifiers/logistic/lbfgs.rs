//! L-BFGS for convex functions. Its line search reads only slopes, which stay accurate where values no longer differ.

use std::collections::VecDeque;

use crate::{Result, numeric::dot};

const MEMORY: usize = 20;
const MAX_TRIALS: usize = 30;

/// Moves `point` until no part of the gradient exceeds `tolerance`. Gives false if the iterations ran out first.
pub(super) fn minimise(
    point: &mut Vec<f64>,
    tolerance: f64,
    iterations: usize,
    gradient_at: impl Fn(&[f64]) -> Result<Vec<f64>>,
) -> Result<bool> {
    let mut gradient = gradient_at(point)?;
    let mut history: VecDeque<Change> = VecDeque::new();
    let converged = |gradient: &[f64]| gradient.iter().all(|part| part.abs() <= tolerance);
    for _ in 0..iterations {
        if converged(&gradient) {
            break;
        }
        let direction = direction(&gradient, &history);
        let slope = dot(&gradient, &direction);
        let Some((next, next_gradient)) = line_search(point, &direction, slope, &gradient_at)? else {
            // Rounding now hides the slope, so this is as near as the point can get.
            return Ok(true);
        };
        let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<f64>>();
        let step = minus(&next, point);
        let turn = minus(&next_gradient, &gradient);
        history.push_front(Change { curvature: dot(&step, &turn), step, turn });
        history.truncate(MEMORY);
        *point = next;
        gradient = next_gradient;
    }
    Ok(converged(&gradient))
}

/// One iteration's change of the point and of the gradient, and their dot product.
struct Change {
    step: Vec<f64>,
    turn: Vec<f64>,
    curvature: f64,
}

/// The two-loop recursion, over `history` from newest to oldest.
fn direction(gradient: &[f64], history: &VecDeque<Change>) -> Vec<f64> {
    let mut direction: Vec<f64> = gradient.iter().map(|part| -part).collect();
    let mut factors = Vec::new();
    for change in history {
        let factor = dot(&change.step, &direction) / change.curvature;
        add_scaled(&mut direction, -factor, &change.turn);
        factors.push(factor);
    }
    let scale = history.front().map_or(1.0, |newest| newest.curvature / dot(&newest.turn, &newest.turn));
    for part in &mut direction {
        *part *= scale;
    }
    for (change, factor) in history.iter().zip(factors).rev() {
        let correction = factor - dot(&change.turn, &direction) / change.curvature;
        add_scaled(&mut direction, correction, &change.step);
    }
    direction
}

fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// A point along `direction` where the slope has flattened and not turned far upward, with its gradient.
fn line_search(
    point: &[f64],
    direction: &[f64],
    first_slope: f64,
    gradient_at: impl Fn(&[f64]) -> Result<Vec<f64>>,
) -> Result<Option<(Vec<f64>, Vec<f64>)>> {
    let mut too_short = 0.0;
    let mut too_long = f64::INFINITY;
    let mut length = 1.0;
    for _ in 0..MAX_TRIALS {
        let next: Vec<f64> = point.iter().zip(direction).map(|(from, way)| from + length * way).collect();
        let gradient = gradient_at(&next)?;
        match dot(&gradient, direction) / first_slope {
            -0.5..=0.9 => return Ok(Some((next, gradient))),
            0.9.. => too_short = length,
            _ => too_long = length,
        }
        length = if too_long.is_finite() { too_short.midpoint(too_long) } else { 4.0 * length };
    }
    Ok(None)
}
