//! Helpers for the over-samplers' tests.

use ndarray::Array2;

use super::prelude::*;
use crate::numeric::{Seed, squared_distance};

/// Rows with one feature: first the minority, class 1, then the majority.
pub(super) fn on_a_line(minority: &[f64], majority: &[f64]) -> Training {
    let labels = [vec![1; minority.len()], vec![0; majority.len()]].concat();
    Training::for_test(Array2::from_shape_vec((labels.len(), 1), [minority, majority].concat()).unwrap(), &labels)
}

/// A new row, and the rows that it came from.
#[derive(Debug)]
pub(super) struct Made {
    pub row: Vec<f64>,
    pub parent: usize,
    pub partner: usize,
}

/// `count` rows of class 1. A missing parent or partner is `usize::MAX`.
pub(super) fn make(sampler: &dyn OverSampler, train: &Training, count: usize) -> Vec<Made> {
    let mut context = Context::new(Seed(0));
    let generator = sampler.fit(train, 1, &mut context).unwrap();
    assert_eq!(context.fallbacks(), [""; 0]);
    unpack(&generator.generate(count, &mut context.rng).unwrap())
}

pub(super) fn unpack(batch: &Batch) -> Vec<Made> {
    let made = |index| {
        let [parent, partner] = batch.parents(index).map(|row| row.unwrap_or(usize::MAX));
        Made { row: batch.row(index).to_vec(), parent, partner }
    };
    (0..batch.len()).map(made).collect()
}

/// How many of `made` each of the first `rows` rows seeded.
pub(super) fn seeded(made: &[Made], rows: usize) -> Vec<usize> {
    (0..rows).map(|row| made.iter().filter(|made| made.parent == row).count()).collect()
}

pub(super) fn distance(a: &[f64], b: &[f64]) -> f64 {
    squared_distance(a, b).sqrt()
}

/// Six minority rows, far apart. Of the 5 nearest rows of row `h`, exactly `h` are majority rows. The minority
/// rows that make up the rest come after those six.
pub(super) fn with_0_to_5_foreign_neighbours() -> Training {
    let mut minority: Vec<f64> = (0..6).map(|h| 1000.0 * f64::from(h)).collect();
    let mut majority = Vec::new();
    for h in 0..6 {
        for place in 1..=5 {
            let class = if place <= h { &mut majority } else { &mut minority };
            class.push(1000.0 * f64::from(h) + f64::from(place));
        }
    }
    on_a_line(&minority, &majority)
}
