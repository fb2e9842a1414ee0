//! The classifier two-sample test: how well a forest tells two sets of rows apart.

use ndarray::{ArrayView2, Axis, concatenate};

use crate::{
    Result,
    method::Deadline,
    metrics::{cuts, roc_auc},
    numeric::{Rng, partition::Examples},
};

const FOLDS: usize = 3;
const TREES: usize = 100;

/// The mean ROC AUC over stratified folds. The sets are in random order, and have equally many rows, at least three.
pub(super) fn detection_auc(a: ArrayView2<f64>, b: ArrayView2<f64>, rng: &mut Rng, deadline: &Deadline) -> Result<f64> {
    let mut sum = 0.0;
    for fold in 0..FOLDS {
        let (tested, fitted): (Vec<usize>, Vec<usize>) = (0..a.nrows()).partition(|row| row % FOLDS == fold);
        let [fitted_x, tested_x] = [&fitted, &tested].map(|rows| {
            let both = concatenate![Axis(0), a.select(Axis(0), rows), b.select(Axis(0), rows)];
            both.mapv(|value| if value.is_nan() { f64::NEG_INFINITY } else { value })
        });
        let examples = Examples::of_two_kinds(fitted_x.view(), fitted.len(), 1);
        let mut votes = vec![0.0; tested_x.nrows()];
        for _ in 0..TREES {
            deadline.check()?;
            let tree = examples.grow(rng);
            for (vote, row) in votes.iter_mut().zip(tested_x.rows()) {
                *vote += tree.share_after(fitted.len(), row);
            }
        }
        let scores = votes.into_iter().enumerate().map(|(row, vote)| (vote, row >= tested.len()));
        sum += roc_auc(&cuts(scores)).expect("each fold has rows of both sets");
    }
    Ok(sum / FOLDS as f64)
}
