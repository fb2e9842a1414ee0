//! Measurements of sets of rows that several cluster-based methods share.

use ndarray::{Array2, ArrayView2};

use crate::{
    data::Training,
    numeric::{Points, least_and_range},
};

/// Rows that a mean distance is measured from, so that its cost stays linear.
const MEASURED_FROM: usize = 1000;

/// `x` with each feature scaled to lie between 0 and 1.
pub(super) fn unit_scaled(x: ArrayView2<f64>) -> Array2<f64> {
    let (least, range) = least_and_range(x);
    (&x - &least) / range.mapv(|range| if range > 0.0 { range } else { 1.0 })
}

/// The mean distance over distinct pairs of `rows`; 0 for a single row.
pub(super) fn mean_distance(rows: ArrayView2<f64>) -> f64 {
    let (points, count) = (Points::new(rows), rows.nrows());
    let from =
        (0..count).step_by(count.div_ceil(MEASURED_FROM)).map(|row| points.sum_of_distances(&rows.row(row).to_vec()));
    let measured = from.len();
    from.sum::<f64>() / (measured * (count - 1).max(1)) as f64
}

/// The rows of `class` in one cluster, and the cluster's whole size.
#[derive(Clone, Default)]
pub(super) struct Census {
    pub members: Vec<usize>,
    pub size: usize,
}

/// The census of each of `clusters`, given every row's cluster.
pub(super) fn census(
    train: &Training,
    class: usize,
    assignments: impl Iterator<Item = usize>,
    clusters: usize,
) -> Vec<Census> {
    let mut census = vec![Census::default(); clusters];
    for (row, cluster) in assignments.enumerate() {
        census[cluster].size += 1;
        census[cluster].members.extend((train.labels()[row] == class).then_some(row));
    }
    census
}
