//! A data set's splits, as the observations of a test.

use std::collections::BTreeMap;

use super::statistics::{CorrectedMean, deviation, round_off};
use crate::{Metric, metrics::mean, sweep::DatasetInfo};

pub(super) struct Splits {
    /// Per split, by repeat and fold, the first that has the same test rows.
    first_alike: Vec<usize>,
    test_share: f64,
    fewest_groups: usize,
    /// Splits that agree do not show that all would, so this stands in for a spread of 0.
    least_spread: f64,
}

impl Splits {
    pub(super) fn new(info: &DatasetInfo, repeats: usize, metric: Metric) -> Self {
        let record = &info.split;
        // The spread had one row gone the other way: of a cost in its own units, else of the smallest class's recall.
        let (one_row, rows) = match metric {
            Metric::Cost { .. } => (*metric.range().end(), info.summary.rows),
            _ => (1.0, info.fewest_rows()),
        };
        Self {
            first_alike: (0..info.folds * repeats).map(|split| record.first_alike(split, info.folds)).collect(),
            test_share: record.test_share,
            fewest_groups: record.fewest_groups,
            least_spread: one_row / (rows as f64 * record.test_share.sqrt()),
        }
    }

    /// How many have distinct test rows.
    pub(super) fn count(&self) -> usize {
        self.first_alike.iter().enumerate().filter(|&(split, &first)| split == first).count()
    }

    /// Test rows over training rows.
    pub(super) fn overlap(&self) -> f64 {
        self.test_share / (1.0 - self.test_share)
    }

    /// From a value per split, one per distinct split: the mean over its repeats.
    pub(super) fn observations(&self, values: impl Iterator<Item = Option<f64>>) -> Vec<f64> {
        let mut repeats: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (&first, value) in self.first_alike.iter().zip(values) {
            repeats.entry(first).or_default().extend(value);
        }
        repeats.into_values().filter_map(mean).collect()
    }

    /// It takes at least two `observations`.
    pub(super) fn mean(&self, observations: &[f64]) -> Option<CorrectedMean> {
        let mut spread = deviation(observations)?;
        if round_off(spread) == 0.0 {
            spread = self.least_spread;
        }
        // Dealing the same few groups in more ways tells nothing more about other groups.
        let count = observations.len().min(self.fewest_groups.max(2));
        Some(CorrectedMean::new(mean(observations.iter().copied())?, spread, count, self.overlap()))
    }
}
