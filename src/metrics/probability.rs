//! Metrics of probabilities, which come as a row per sample and a column per class.

use std::ops::Range;

use ndarray::ArrayView2;

use super::mean::mean;

/// The classes that a metric of one class is averaged over: the positive one of two, or else all.
pub(super) fn judged_classes(classes: usize) -> Range<usize> {
    if classes == 2 { 1..2 } else { 0..classes }
}

pub(super) fn brier(probabilities: ArrayView2<f64>, labels: &[usize]) -> Option<f64> {
    let squared_errors = probabilities.rows().into_iter().zip(labels).flat_map(|(row, &label)| {
        judged_classes(row.len()).map(move |class| (row[class] - f64::from(label == class)).powi(2))
    });
    mean(squared_errors)
}

pub(super) fn log_loss(probabilities: ArrayView2<f64>, labels: &[usize]) -> Option<f64> {
    let of_true_class = probabilities.rows().into_iter().zip(labels).map(|(row, &label)| row[label]);
    mean(of_true_class.map(|probability| -probability.clamp(f64::EPSILON, 1.0 - f64::EPSILON).ln()))
}
