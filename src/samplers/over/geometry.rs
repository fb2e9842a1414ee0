//! Measurements of sets of rows that several cluster-based methods share.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{
    numeric::{Fences, Points, least_and_range},
    preprocess::Training,
};

/// Rows that a mean distance is measured from, so that its cost stays linear.
const MEASURED_FROM: usize = 1000;
/// A ball's axis along a column that is constant but for outliers.
pub(super) const FLAT_AXIS: f64 = 1e-12;

/// `x` with each feature scaled to lie between 0 and 1.
pub(super) fn unit_scaled(x: ArrayView2<f64>) -> Array2<f64> {
    let (least, range) = least_and_range(x);
    (&x - &least) / range.mapv(|range| if range > 0.0 { range } else { 1.0 })
}

/// How far a ball of radius 1 round a row of `class` reaches along each column. That is 1, but where outliers of other
/// classes make up most of a column's spread: scaling has squeezed its other values, and the ball is squeezed alike.
pub(super) fn ball_axes(train: &Training, class: usize) -> Array1<f64> {
    let spreads = train.x().std_axis(Axis(0), 0.0);
    let pulled_in = Fences::new(train.x(), train.members(class)).pull_in(train.x().to_owned());
    // The spread that scaling gave the columns.
    let usual = spreads.fold(0.0, |widest, &spread| spread.max(widest)).min(1.0);
    let mut axes = Array1::ones(train.width());
    for (column, &spread) in pulled_in.std_axis(Axis(0), 0.0).iter().enumerate() {
        if spread < spreads[column] / 2.0 {
            axes[column] = (spread / usual).clamp(FLAT_AXIS, 1.0);
        }
    }
    axes
}

/// The mean distance over distinct pairs of `rows`; 0 for a single row.
pub(super) fn mean_distance(rows: ArrayView2<f64>) -> f64 {
    let points = Points::new(rows);
    let count = rows.nrows();
    let from = (0..count).step_by(count.div_ceil(MEASURED_FROM));
    let pairs = from.len() * (count - 1).max(1);
    let total: f64 = from.map(|row| points.sum_of_distances(&rows.row(row).to_vec())).sum();
    total / pairs as f64
}

/// The rows of `class` in one cluster, and the cluster's whole size.
#[derive(Clone, Default)]
pub(super) struct ClusterContents {
    pub members: Vec<usize>,
    pub size: usize,
}

/// What is in each of `clusters`, given every row's cluster.
pub(super) fn cluster_contents(
    train: &Training,
    class: usize,
    assignments: impl Iterator<Item = usize>,
    clusters: usize,
) -> Vec<ClusterContents> {
    let mut contents = vec![ClusterContents::default(); clusters];
    for (row, cluster) in assignments.enumerate() {
        contents[cluster].size += 1;
        if train.labels()[row] == class {
            contents[cluster].members.push(row);
        }
    }
    contents
}
