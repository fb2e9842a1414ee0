//! A data set's splits, as the observations of a test.

use std::collections::{BTreeMap, HashMap};

use super::{
    board::{Board, Scope},
    statistics::{CorrectedMean, deviation, settled},
};
use crate::{Result, metrics::mean, sweep::DatasetInfo};

pub(super) struct Splits {
    /// Per split, by repeat and fold, the first that has the same test rows.
    first_alike: Vec<usize>,
    test_share: f64,
    fewest_groups: usize,
    /// The size of the smallest class.
    pub fewest_rows: usize,
}

impl Splits {
    /// Where the manifest does not say how `info` was split, the stored test rows of `pipeline` do.
    pub(super) fn of<'a>(board: &Board<'a>, scope: &Scope<'a>, info: &DatasetInfo, pipeline: usize) -> Result<Self> {
        let count = info.folds * board.run.manifest.repeats;
        let fewest_rows = info.summary.classes.iter().map(|(_, rows)| *rows).min().unwrap_or(1);
        if let Some(record) = &info.split {
            let first_alike = (0..count).map(|split| record.first_alike(split, info.folds)).collect();
            let (test_share, fewest_groups) = (record.test_share, record.fewest_groups);
            return Ok(Self { first_alike, test_share, fewest_groups, fewest_rows });
        }
        let (mut first_alike, mut first_with_rows) = (Vec::from_iter(0..count), HashMap::new());
        let mut test_share = 1.0 / info.folds.max(2) as f64;
        for (split, cell) in board.cells(scope, pipeline).enumerate().filter(|_| count > info.folds) {
            let Some(predictions) = cell.predictions()? else { continue };
            if info.folds == 1 {
                test_share = predictions.rows.len() as f64 / info.summary.rows as f64;
            }
            first_alike[split] = *first_with_rows.entry(predictions.rows).or_insert(split);
        }
        Ok(Self { first_alike, test_share, fewest_groups: fewest_rows, fewest_rows })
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
        if settled(spread) == 0.0 {
            // Splits that agree do not show that all would. This is the spread of the smallest class's recall had
            // one of its rows gone the other way.
            spread = 1.0 / (self.fewest_rows as f64 * self.test_share.sqrt());
        }
        // Dealing the same few groups in more ways tells nothing more about other groups.
        let count = observations.len().min(self.fewest_groups.max(2));
        Some(CorrectedMean::new(mean(observations.iter().copied())?, spread, count, self.overlap()))
    }
}
