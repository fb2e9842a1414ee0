//! Scoring synthetic rows against the real ones: the silhouette and MMD of Zhai et al. 2022.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use rand::seq::SliceRandom;

use crate::{
    numeric::{Points, Seed},
    preprocess::{Origin, Training},
};

/// Real rows per class that are scored against, so that the cost stays linear in the rows made.
const REFERENCE_ROWS: usize = 1000;
/// Made rows per class behind the scores in the results.
const REPORTED_ROWS: usize = 256;

/// How a set of synthetic rows sits among the real ones.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Quality {
    pub silhouette: f64,
    pub mmd: f64,
}

/// A fold's real rows, made ready for scoring when first needed and shared by all its samplers.
pub(crate) struct References {
    real: Training,
    classes: Vec<Reference>,
}

#[derive(Default)]
struct Reference {
    rows: OnceLock<ReferenceRows>,
    kernel: OnceLock<MmdKernel>,
}

/// The same rows in two layouts.
struct ReferenceRows {
    rows: Array2<f64>,
    points: Points,
}

#[derive(Clone, Copy)]
struct MmdKernel {
    gamma: f64,
    /// The mean of the kernel over all pairs of real rows.
    within_real: f64,
}

impl References {
    pub(crate) fn new(real: &Training) -> Self {
        Self { real: real.clone(), classes: (0..real.class_count()).map(|_| Default::default()).collect() }
    }

    pub(crate) fn real(&self) -> &Training {
        &self.real
    }

    fn rows(&self, class: usize) -> &ReferenceRows {
        self.classes[class].rows.get_or_init(|| {
            let rows = self.real.gather(&subset(self.real.members(class), REFERENCE_ROWS));
            let points = Points::new(rows.view());
            ReferenceRows { rows, points }
        })
    }

    fn kernel(&self, class: usize) -> MmdKernel {
        *self.classes[class].kernel.get_or_init(|| {
            let ReferenceRows { rows, points } = self.rows(class);
            let gamma = median_squared_distance(rows.view(), points).recip();
            MmdKernel { gamma, within_real: mean_kernel(rows.view(), points, gamma) }
        })
    }

    /// Equation 9, averaged over `rows`: a is the mean distance to the real rows of `class`, b the least mean
    /// distance to another class.
    pub(crate) fn silhouette(&self, class: usize, rows: ArrayView2<f64>) -> f64 {
        let of_row = |row: &[f64]| {
            let distance_to = |class| {
                let points = &self.rows(class).points;
                points.sum_of_distances(row) / points.len() as f64
            };
            let others =
                (0..self.classes.len()).filter(|&other| other != class && !self.real.members(other).is_empty());
            let a = distance_to(class);
            let b = others.map(distance_to).fold(f64::INFINITY, f64::min);
            if a.max(b) > 0.0 { (b - a) / a.max(b) } else { 0.0 }
        };
        each_row(&rows).map(of_row).sum::<f64>() / rows.nrows() as f64
    }

    /// Equation 11 between `rows` and the real rows of `class`.
    pub(crate) fn mmd(&self, class: usize, rows: ArrayView2<f64>) -> f64 {
        let MmdKernel { gamma, within_real } = self.kernel(class);
        let within_made = mean_kernel(rows, &Points::new(rows), gamma);
        let between = mean_kernel(rows, &self.rows(class).points, gamma);
        within_made - 2.0 * between + within_real
    }

    /// The scores of the synthetic rows that `resampled` holds in `classes`, weighted by their number.
    pub(crate) fn quality(&self, resampled: &Training, classes: &[usize]) -> Option<Quality> {
        let mut silhouette = 0.0;
        let mut mmd = 0.0;
        let mut total = 0.0;
        for &class in classes {
            let is_made = |&row: &usize| matches!(resampled.origins()[row], Origin::Synthetic { .. });
            let made: Vec<usize> = resampled.members(class).iter().copied().filter(is_made).collect();
            if !made.is_empty() {
                let rows = resampled.gather(&subset(&made, REPORTED_ROWS));
                let count = made.len() as f64;
                silhouette += count * self.silhouette(class, rows.view());
                mmd += count * self.mmd(class, rows.view());
                total += count;
            }
        }
        (total > 0.0).then(|| Quality { silhouette: silhouette / total, mmd: mmd / total })
    }
}

fn subset(rows: &[usize], most: usize) -> Vec<usize> {
    rows.choose_multiple(&mut Seed(0).rng(), most).copied().collect()
}

fn each_row<'a>(rows: &'a ArrayView2<f64>) -> impl Iterator<Item = &'a [f64]> {
    rows.as_slice().expect("rows are in row-major order").chunks_exact(rows.ncols())
}

fn mean_kernel(rows: ArrayView2<f64>, points: &Points, gamma: f64) -> f64 {
    each_row(&rows).map(|row| points.sum_of_rbf(row, gamma)).sum::<f64>() / (rows.nrows() * points.len()) as f64
}

/// Over distinct pairs; if that is 0, the mean of those that are not; if all are, 1.
fn median_squared_distance(rows: ArrayView2<f64>, points: &Points) -> f64 {
    let mut pairs = Vec::new();
    let mut distances = vec![0.0f32; points.len()];
    for (index, row) in each_row(&rows).enumerate() {
        points.squared_distances(row, &mut distances);
        // The bits of non-negative floats sort as the floats do, and faster.
        pairs.extend(distances[..index].iter().map(|distance| distance.to_bits()));
    }
    let middle = pairs.len() / 2;
    let is_even = pairs.len() % 2 == 0;
    if pairs.iter().all(|&bits| bits == 0) {
        return 1.0;
    }
    let value = |bits: u32| f64::from(f32::from_bits(bits));
    let (below, &mut upper, _) = pairs.select_nth_unstable(middle);
    let lower = if is_even { below.iter().copied().max().unwrap_or(upper) } else { upper };
    if upper > 0 {
        return (value(lower) + value(upper)) / 2.0;
    }
    pairs.retain(|&bits| bits > 0);
    pairs.iter().map(|&bits| value(bits)).sum::<f64>() / pairs.len() as f64
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn scores_match_a_case_worked_by_hand() {
        let real = Training::for_test(array![[0.0], [2.0], [10.0], [12.0], [50.0]], &[1, 1, 0, 0, 2]);
        let references = References::new(&real);
        let made = array![[1.0], [3.0]];
        // a is 1 and 2, b is 10 and 8.
        assert!((references.silhouette(1, made.view()) - (0.9 + 0.75) / 2.0).abs() < 1e-6);
        // The one squared distance between real rows is 4.
        let k = |distance: f64| (-distance * distance / 4.0).exp();
        let expected = 2.0 * (2.0 + 2.0 * k(2.0)) / 4.0 - 2.0 * (3.0 * k(1.0) + k(3.0)) / 4.0;
        assert!((references.mmd(1, made.view()) - expected).abs() < 1e-5);
    }

    #[test]
    fn mostly_equal_rows_still_give_a_bandwidth() {
        let bandwidth = |rows: Array2<f64>| median_squared_distance(rows.view(), &Points::new(rows.view()));
        assert!((bandwidth(array![[1.0], [1.0], [1.0], [1.0], [1.0], [4.0]]) - 9.0).abs() < 1e-5);
        assert_eq!(bandwidth(array![[1.0], [1.0]]), 1.0);
    }
}
