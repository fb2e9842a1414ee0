//! Sequential minimal optimisation with second-order working sets (Fan, Chen and Lin 2005) and shrinking.
//!
//! Coefficients carry their row's sign, so each lies between 0 and a signed bound, and they sum to 0. A row's gradient
//! is its sign minus its margin without the bias. At the optimum, no row that can rise has a larger gradient than a row
//! that can fall.

use pulp::Simd;

use super::{
    Solution,
    kernel::{Expansion, Kernel},
    overflow,
    row_cache::RowCache,
};
use crate::{
    Result,
    method::Context,
    numeric::{
        Deadline, Points,
        simd::{LANES, Lanes, lanes_of, with_simd},
    },
};

/// Stands in for a curvature that is not positive.
const FLAT: f32 = 1e-12;
const STEPS_PER_ROUND: usize = 200;

/// Solves the dual problem. `bounds` holds each row's C, negative for the first class.
pub(super) fn solve(
    kernel: Kernel,
    points: &Points,
    bounds: &[f64],
    tolerance: f64,
    context: &mut Context,
) -> Result<Solution> {
    let count = points.len();
    let diagonal: Vec<f32> =
        (0..count).map(|row| points.row(row)).map(|row| kernel.between(&row, &row) as f32).collect();
    if !diagonal.iter().all(|value| value.abs() < 1e30) {
        return Err(overflow());
    }
    let gradients = bounds.iter().map(|bound| bound.signum()).collect();
    let mut dual = Dual { kernel, points, bounds, diagonal, coefficients: vec![0.0; count], gradients };
    let most_steps = (100 * count).max(10_000_000);
    let mut steps_left = most_steps;
    loop {
        let Extremes { highest, lowest } = dual.extremes();
        if !dual.gradients.iter().all(|gradient| gradient.is_finite()) {
            return Err(overflow());
        }
        let optimal = highest - lowest < tolerance;
        if optimal || steps_left == 0 {
            if !optimal {
                context.note(format!("the SVM stopped short after {most_steps} steps; scale the features or lower c"));
            }
            let free: Vec<usize> = (0..count).filter(|&row| dual.can_rise(row) && dual.can_fall(row)).collect();
            let bias = match free.len() {
                0 => highest.midpoint(lowest),
                n => free.iter().map(|&row| dual.gradients[row]).sum::<f64>() / n as f64,
            };
            return Ok(Solution { coefficients: dual.coefficients, bias });
        }
        dual.improve(tolerance, &mut steps_left, context.deadline())?;
    }
}

/// The highest gradient of a row that can rise, and the lowest of one that can fall.
#[derive(Clone, Copy)]
struct Extremes<T> {
    highest: T,
    lowest: T,
}

struct Dual<'a> {
    kernel: Kernel,
    points: &'a Points,
    bounds: &'a [f64],
    diagonal: Vec<f32>,
    coefficients: Vec<f64>,
    gradients: Vec<f64>,
}

impl Dual<'_> {
    fn can_rise(&self, row: usize) -> bool {
        self.coefficients[row] < self.bounds[row].max(0.0)
    }

    fn can_fall(&self, row: usize) -> bool {
        self.coefficients[row] > self.bounds[row].min(0.0)
    }

    fn extremes(&self) -> Extremes<f64> {
        let rows = 0..self.bounds.len();
        let highest = rows.clone().filter(|&row| self.can_rise(row)).map(|row| self.gradients[row]);
        let lowest = rows.filter(|&row| self.can_fall(row)).map(|row| self.gradients[row]);
        Extremes { highest: highest.fold(f64::NEG_INFINITY, f64::max), lowest: lowest.fold(f64::INFINITY, f64::min) }
    }

    /// Optimises over a shrinking set of rows, then brings the other rows' gradients up to date.
    fn improve(&mut self, tolerance: f64, steps_left: &mut usize, deadline: &Deadline) -> Result<()> {
        let mut changes = self.coefficients.clone();
        let old_gradients = self.gradients.clone();
        let mut extremes = self.extremes();
        let mut active = Active::new(self, self.promising(0..self.bounds.len(), extremes), None);
        loop {
            deadline.check()?;
            *steps_left = steps_left.saturating_sub(STEPS_PER_ROUND);
            extremes = active.round(self, extremes.highest.midpoint(extremes.lowest), tolerance);
            let gap = extremes.highest - extremes.lowest;
            if gap < tolerance || *steps_left == 0 || !gap.is_finite() {
                break;
            }
            // Shrinking empties the cache, so it has to be worth it.
            let promising = self.promising(active.rows.iter().copied(), extremes);
            if active.rows.len() > LANES && 3 * promising.len() < 2 * active.rows.len() {
                active = Active::new(self, promising, Some(active.cache));
            }
        }
        for (old, new) in changes.iter_mut().zip(&self.coefficients) {
            *old = new - *old;
        }
        let idle: Vec<usize> = (0..self.bounds.len()).filter(|row| active.rows.binary_search(row).is_err()).collect();
        let change = Expansion::new(self.kernel, self.points, &changes);
        let shifts = change.at(idle.len(), |i| self.points.row(idle[i]), deadline)?;
        for (&row, shift) in idle.iter().zip(shifts) {
            self.gradients[row] = old_gradients[row] - shift;
        }
        Ok(())
    }

    /// The rows that are part of some violating pair.
    fn promising(&self, rows: impl Iterator<Item = usize>, extremes: Extremes<f64>) -> Vec<usize> {
        let violates = |&row: &usize| {
            let should_rise = self.can_rise(row) & (self.gradients[row] >= extremes.lowest);
            let should_fall = self.can_fall(row) & (self.gradients[row] <= extremes.highest);
            should_rise | should_fall
        };
        rows.filter(violates).collect()
    }
}

/// The rows still being optimised, packed for vector loops.
struct Active {
    rows: Vec<usize>,
    cache: RowCache,
    gradients: Vec<Lanes>,
    diagonal: Vec<Lanes>,
    /// 0 where a row can rise, or fall, and else infinity: adding these takes the other rows out of a search.
    no_rise: Vec<Lanes>,
    no_fall: Vec<Lanes>,
}

#[inline(always)]
fn at(lanes: &[Lanes], i: usize) -> f32 {
    lanes[i / LANES].0[i % LANES]
}

fn barrier(open: bool) -> f32 {
    if open { 0.0 } else { f32::INFINITY }
}

impl Active {
    fn new(dual: &Dual, rows: Vec<usize>, old_cache: Option<RowCache>) -> Self {
        Self {
            cache: RowCache::new(dual.kernel, dual.points.select(&rows), old_cache),
            gradients: Vec::new(),
            diagonal: lanes_of(rows.iter().map(|&row| dual.diagonal[row]), 0.0),
            no_rise: lanes_of(rows.iter().map(|&row| barrier(dual.can_rise(row))), f32::INFINITY),
            no_fall: lanes_of(rows.iter().map(|&row| barrier(dual.can_fall(row))), f32::INFINITY),
            rows,
        }
    }

    /// Takes some steps, and gives the extreme gradients after them.
    ///
    /// The gradients that matter converge on the bias. Steps work relative to an estimate of it, since single
    /// precision is finest near 0.
    fn round(&mut self, dual: &mut Dual, bias: f64, tolerance: f64) -> Extremes<f64> {
        self.gradients = lanes_of(self.rows.iter().map(|&row| (dual.gradients[row] - bias) as f32), 0.0);
        let Extremes { highest, lowest } = with_simd!(|simd| self.steps(simd, dual, tolerance));
        let values = self.gradients.iter().flat_map(|lanes| &lanes.0);
        for (&row, &value) in self.rows.iter().zip(values) {
            dual.gradients[row] = f64::from(value) + bias;
        }
        Extremes { highest: f64::from(highest) + bias, lowest: f64::from(lowest) + bias }
    }

    #[inline(always)]
    fn steps<S: Simd>(&mut self, simd: S, dual: &mut Dual, tolerance: f64) -> Extremes<f32> {
        let slot = self.cache.fetch(0, None);
        let (mut i, mut extremes) = self.update(simd, slot, slot, 0.0);
        for _ in 0..STEPS_PER_ROUND {
            let Extremes { highest, lowest } = extremes;
            // A little inside the tolerance, so that rounding cannot undo the verdict.
            if f64::from(highest) - f64::from(lowest) < 0.99 * tolerance || !(highest - lowest).is_finite() {
                break;
            }
            let slot_i = self.cache.fetch(i, None);
            let j = self.partner(simd, i, slot_i);
            let slot_j = self.cache.fetch(j, Some(slot_i));
            let row_i = self.rows[i];
            let row_j = self.rows[j];
            let curvature = at(&self.diagonal, i) + at(&self.diagonal, j) - 2.0 * at(self.cache.row(slot_i), j);
            let ceiling = dual.bounds[row_i].max(0.0);
            let floor = dual.bounds[row_j].min(0.0);
            let room_i = ceiling - dual.coefficients[row_i];
            let room_j = dual.coefficients[row_j] - floor;
            let unclipped = f64::from(highest - at(&self.gradients, j)) / f64::from(curvature.max(FLAT));
            let step = unclipped.min(room_i).min(room_j);
            dual.coefficients[row_i] = if step == room_i { ceiling } else { dual.coefficients[row_i] + step };
            dual.coefficients[row_j] = if step == room_j { floor } else { dual.coefficients[row_j] - step };
            for (moved, row) in [(i, row_i), (j, row_j)] {
                self.no_rise[moved / LANES].0[moved % LANES] = barrier(dual.can_rise(row));
                self.no_fall[moved / LANES].0[moved % LANES] = barrier(dual.can_fall(row));
            }
            (i, extremes) = self.update(simd, slot_i, slot_j, step as f32);
        }
        extremes
    }

    /// Updates the gradients for a step. Gives the best row to raise next, and the new extremes.
    #[inline(always)]
    fn update<S: Simd>(
        &mut self,
        simd: S,
        raised_slot: usize,
        lowered_slot: usize,
        step: f32,
    ) -> (usize, Extremes<f32>) {
        let raised = self.cache.row(raised_slot);
        let lowered = self.cache.row(lowered_slot);
        let step = simd.splat_f32s(step);
        let mut best = Largest::new();
        let mut lowest = Lanes([f32::INFINITY; LANES]);
        for (block, gradients) in self.gradients.iter_mut().enumerate() {
            let raised = raised[block].vectors::<S>();
            let lowered = lowered[block].vectors::<S>();
            let no_rise = self.no_rise[block].vectors::<S>();
            let no_fall = self.no_fall[block].vectors::<S>();
            for v in 0..LANES / S::F32_LANES {
                let gradient =
                    simd.mul_add_e_f32s(step, simd.sub_f32s(lowered[v], raised[v]), gradients.vectors::<S>()[v]);
                gradients.vectors_mut::<S>()[v] = gradient;
                best.offer(simd, block, v, simd.sub_f32s(gradient, no_rise[v]));
                let lowest = &mut lowest.vectors_mut::<S>()[v];
                *lowest = simd.min_f32s(*lowest, simd.add_f32s(gradient, no_fall[v]));
            }
        }
        let (row, highest) = best.winner(simd);
        (row, Extremes { highest, lowest: lowest.min(simd) })
    }

    /// The row to lower that gains most along with raising `i`.
    #[inline(always)]
    fn partner<S: Simd>(&self, simd: S, i: usize, slot: usize) -> usize {
        let highest = simd.splat_f32s(at(&self.gradients, i));
        let own = simd.splat_f32s(at(&self.diagonal, i));
        let mut best = Largest::new();
        for (block, kernel) in self.cache.row(slot).iter().enumerate() {
            let gradients = self.gradients[block].vectors::<S>();
            let no_fall = self.no_fall[block].vectors::<S>();
            let diagonal = self.diagonal[block].vectors::<S>();
            let kernel = kernel.vectors::<S>();
            for v in 0..LANES / S::F32_LANES {
                let gap = simd.sub_f32s(highest, simd.add_f32s(gradients[v], no_fall[v]));
                let curvature = simd.mul_add_e_f32s(simd.splat_f32s(-2.0), kernel[v], simd.add_f32s(own, diagonal[v]));
                let signed_square = simd.mul_f32s(gap, simd.abs_f32s(gap));
                let gain = simd.div_f32s(signed_square, simd.max_f32s(curvature, simd.splat_f32s(FLAT)));
                best.offer(simd, block, v, gain);
            }
        }
        best.winner(simd).0
    }
}

/// The largest value seen in each lane, and the block it was in.
struct Largest {
    values: Lanes,
    blocks: Lanes,
}

impl Largest {
    #[inline(always)]
    fn new() -> Self {
        Self { values: Lanes([f32::NEG_INFINITY; LANES]), blocks: Lanes::ZERO }
    }

    #[inline(always)]
    fn offer<S: Simd>(&mut self, simd: S, block: usize, v: usize, values: S::f32s) {
        let best = &mut self.values.vectors_mut::<S>()[v];
        let blocks = &mut self.blocks.vectors_mut::<S>()[v];
        let block = simd.splat_f32s(f32::from_bits(block as u32));
        *blocks = simd.select_f32s(simd.less_than_f32s(*best, values), block, *blocks);
        *best = simd.max_f32s(values, *best);
    }

    /// The position and value of the largest.
    #[inline(always)]
    fn winner<S: Simd>(&self, simd: S) -> (usize, f32) {
        let largest = self.values.max(simd);
        let lane = Lanes([largest; LANES]).at_most(simd, &self.values).trailing_zeros() as usize % LANES;
        ({ self.blocks }.0[lane].to_bits() as usize * LANES + lane, largest)
    }
}
