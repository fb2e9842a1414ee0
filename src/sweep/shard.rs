//! Cutting a plan into parts of equal cost.

use std::str::FromStr;

use super::{forecast::Forecast, plan::Plan};

/// One of several parts of a plan. Parses from `I/N`, with `I` counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            _ => Err("write I/N with I from 0 to N − 1, such as 0/4".into()),
        }
    }
}

/// One sampler's work on one fold, which is never split: its filters and classifiers share its rows.
pub(super) struct Unit<'a> {
    pub dataset: usize,
    pub repeat: usize,
    pub fold: usize,
    pub forecast: &'a Forecast<'a>,
    pub shard: usize,
}

impl Plan<'_> {
    /// The forecasts of each data set.
    pub(super) fn all_forecasts(&self) -> Vec<Vec<Forecast<'_>>> {
        (0..self.datasets.len()).map(|dataset| self.forecasts(dataset)).collect()
    }

    /// Every unit: the slowest data set first, then by fold. Each shard is one stretch of this order, so that a
    /// fold's samplers and a stack's folds stay together. It depends on the plan alone, not on what is done.
    pub(super) fn units<'a>(
        &self,
        forecasts: &'a [Vec<Forecast<'a>>],
        shards: usize,
    ) -> impl Iterator<Item = Unit<'a>> {
        let per_fold = |dataset: usize| forecasts[dataset].iter().map(|forecast| forecast.seconds).sum::<f64>();
        let splits = |dataset: usize| self.manifest.datasets[dataset].folds * self.manifest.repeats;
        let mut order: Vec<usize> = (0..forecasts.len()).collect();
        order.sort_by(|&a, &b| per_fold(b).total_cmp(&per_fold(a)));
        let total: f64 = order.iter().map(|&dataset| per_fold(dataset) * splits(dataset) as f64).sum();

        let folds = order.into_iter().flat_map(move |dataset| (0..splits(dataset)).map(move |split| (dataset, split)));
        let mut before = 0.0;
        folds
            .flat_map(|(dataset, split)| forecasts[dataset].iter().map(move |forecast| (dataset, split, forecast)))
            .map(move |(dataset, split, forecast)| {
                let shard = (((before + forecast.seconds / 2.0) / total * shards as f64) as usize).min(shards - 1);
                before += forecast.seconds;
                let folds = self.manifest.datasets[dataset].folds;
                Unit { dataset, repeat: split / folds, fold: split % folds, forecast, shard }
            })
    }
}
