//! Rough forecasts of time and memory. They order, share out and admit work, and never change a result.

use super::{Pipeline, plan::Plan};
use crate::{data::Dataset, filters::Filter, pipeline::Sampler};

/// Multiplications a second that one core gets through in small networks.
const NETWORK_SPEED: f64 = 1.2e10;

/// The forecast for one sampler, with its filters and classifiers, on one fold of one data set.
#[derive(Debug, Clone)]
pub(super) struct Forecast<'a> {
    pub pipelines: &'a [Pipeline],
    /// For all the pipelines.
    pub seconds: f64,
    /// The size of one resampled set.
    pub bytes: f64,
    pub trains_networks: bool,
    pub needs_libtorch: bool,
}

/// The size of a fold's encoded rows.
pub(super) fn bytes_of(rows: usize, dataset: &Dataset) -> f64 {
    rows as f64 * (dataset.encoded_width() + 4) as f64 * 8.0
}

impl Plan<'_> {
    /// A forecast per sampler that has pipelines, the slowest first.
    pub(super) fn forecasts(&self, dataset: usize) -> Vec<Forecast<'_>> {
        let groups = self.manifest.datasets[dataset].pipelines.chunk_by(|a, b| a.sampler == b.sampler);
        let mut forecasts: Vec<_> = groups.map(|pipelines| self.forecast(dataset, pipelines)).collect();
        forecasts.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        forecasts
    }

    fn forecast<'p>(&self, index: usize, pipelines: &'p [Pipeline]) -> Forecast<'p> {
        let dataset = &self.datasets[index];
        let (width, sizes) = (dataset.encoded_width(), dataset.class_sizes());
        let samplers = self.methods(index, &pipelines[0]).sampler;
        let mut forecast =
            Forecast { pipelines, seconds: 0.0, bytes: 0.0, trains_networks: false, needs_libtorch: false };
        for sampler in samplers.methods() {
            let (most, rows) = sampler.foresee_rows(dataset.classes(), &sizes).unwrap_or_default();
            let selection = (most - dataset.len()) as f64 * (width + 8) as f64 * 2e-7;
            let mut seconds = network_seconds(sampler, width) + most as f64 * width as f64 * 2e-8;
            seconds += if sampler.selects() { selection } else { 0.0 };
            for same_filter in pipelines.chunk_by(|a, b| a.filter == b.filter) {
                for filter in self.methods(index, &same_filter[0]).filter.methods() {
                    seconds += match filter {
                        Filter::None => 0.0,
                        Filter::Selector(_) => selection,
                        Filter::Cleaner(_) => (rows as f64).powf(1.5) * width as f64 * 2e-9,
                    };
                    for methods in same_filter.iter().map(|pipeline| self.methods(index, pipeline)) {
                        let fits =
                            1 + if methods.needs_inner_folds(self.spec) { self.spec.inner_folds() - 1 } else { 0 };
                        let each: f64 =
                            methods.classifier.methods().map(|l| 1e-4 + l.classifier.seconds(rows, width)).sum();
                        seconds += fits as f64 * each;
                    }
                }
            }
            forecast.seconds += seconds;
            forecast.bytes = forecast.bytes.max(bytes_of(most, dataset));
            forecast.trains_networks |= sampler.networks().next().is_some();
            forecast.needs_libtorch |= sampler.needs_libtorch();
        }
        forecast
    }
}

fn network_seconds(sampler: &Sampler, width: usize) -> f64 {
    sampler.networks().map(|stacked| stacked.operations(width) / NETWORK_SPEED).sum()
}
