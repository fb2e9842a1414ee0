//! Measures of copying, from each row's distance to the closest record of a table.

use ndarray::{ArrayView1, ArrayView2};

use crate::{Result, method::Deadline};

/// A mean over columns: a number's difference as a share of its range, at most 1, and 0 or 1 for anything else.
pub(super) struct Gower<'a> {
    /// 0 where any difference counts in full.
    ranges: Vec<f64>,
    deadline: &'a Deadline,
}

impl<'a> Gower<'a> {
    pub(super) fn new(training: ArrayView2<f64>, is_nominal: &[bool], deadline: &'a Deadline) -> Self {
        let (_, ranges) = crate::numeric::least_and_range(training);
        let ranges = ranges.iter().zip(is_nominal).map(|(range, &nominal)| if nominal { 0.0 } else { range.max(0.0) });
        Self { ranges: ranges.collect(), deadline }
    }

    /// The median distance from `rows` to the closest of `table`.
    pub(super) fn median_closest(&self, rows: ArrayView2<f64>, table: ArrayView2<f64>) -> Result<f64> {
        let mut distances = self.closest(rows, table, false)?;
        distances.sort_by(f64::total_cmp);
        Ok(distances[distances.len() / 2].midpoint(distances[(distances.len() - 1) / 2]))
    }

    /// The share of `rows` that are nearer to `training` than to `held_out`, which have equally many rows.
    pub(super) fn nearer_training(
        &self,
        rows: ArrayView2<f64>,
        training: ArrayView2<f64>,
        held_out: ArrayView2<f64>,
    ) -> Result<f64> {
        Ok(share_less(&self.closest(rows, training, false)?, &self.closest(rows, held_out, false)?))
    }

    /// The same for the held-out rows themselves. Each leaves itself out, and one training row to match.
    pub(super) fn held_out_nearer_training(&self, training: ArrayView2<f64>, held_out: ArrayView2<f64>) -> Result<f64> {
        Ok(share_less(&self.closest(held_out, training, true)?, &self.closest(held_out, held_out, true)?))
    }

    fn closest(&self, rows: ArrayView2<f64>, table: ArrayView2<f64>, skips_own_place: bool) -> Result<Vec<f64>> {
        let closest = |place: usize| {
            self.deadline.check()?;
            let others = (0..table.nrows()).filter(|&other| !skips_own_place || other != place);
            let least = others.fold(f64::INFINITY, |least, other| self.sum(rows.row(place), table.row(other), least));
            Ok(least / self.ranges.len() as f64)
        };
        (0..rows.nrows()).map(closest).collect()
    }

    /// The sum of the columns' distances, or `limit` if that is less.
    fn sum(&self, a: ArrayView1<f64>, b: ArrayView1<f64>, limit: f64) -> f64 {
        let mut sum = 0.0;
        for ((a, b), range) in a.iter().zip(b).zip(&self.ranges) {
            if a != b && !(a.is_nan() && b.is_nan()) {
                // One missing cell gives NaN, which `min` turns into 1.
                sum += ((a - b).abs() / range).min(1.0);
                if sum >= limit {
                    return limit;
                }
            }
        }
        sum
    }
}

/// A tie counts as half.
fn share_less(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| if a == b { 0.5 } else { f64::from(a < b) }).sum::<f64>() / a.len() as f64
}
