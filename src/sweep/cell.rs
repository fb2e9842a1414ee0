//! One cell of a run, as a reader sees it.

use super::{
    diagnostics::Diagnostics,
    manifest::{DatasetInfo, Manifest, PlannedPipeline},
    outcome::{Outcome, StoredPredictions},
    store::{Records, Stored},
};
use crate::{Error, Result, metrics::Metric};

/// One data set × sampler × filter × classifier × repeat × fold.
#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    pub(super) manifest: &'a Manifest,
    pub(super) records: &'a Records,
    pub(super) stored: Option<&'a Stored>,
    pub(crate) info: &'a DatasetInfo,
    pub(crate) pipeline: &'a PlannedPipeline,
    /// Counted from 0.
    pub repeat: usize,
    /// Counted from 0.
    pub fold: usize,
}

impl<'a> Cell<'a> {
    /// The data set's name.
    pub fn dataset(&self) -> &'a str {
        &self.info.name
    }

    /// The sampler's label, such as `smote(k=3)`.
    pub fn sampler(&self) -> &'a str {
        &self.manifest.samplers[self.pipeline.sampler].label
    }

    /// The filter's label.
    pub fn filter(&self) -> &'a str {
        &self.manifest.filters[self.pipeline.filter].label
    }

    /// The classifier's label.
    pub fn classifier(&self) -> &'a str {
        &self.manifest.classifiers[self.pipeline.classifier].label
    }

    /// The cell's score, unless it is pending, failed, or the metric is undefined for it. A metric with parameters
    /// must be among the spec's.
    pub fn metric(&self, metric: Metric) -> Option<f64> {
        self.outcome()?.metrics.get(metric)
    }

    /// Why the cell failed, if it did.
    pub fn failure(&self) -> Option<&'a str> {
        self.outcome().filter(|outcome| outcome.failed).map(|outcome| outcome.note.as_str())
    }

    /// `None` while it is pending.
    pub(crate) fn outcome(&self) -> Option<&'a Outcome> {
        self.stored.map(|stored| &stored.outcome)
    }

    pub(crate) fn predictions(&self) -> Result<Option<StoredPredictions>> {
        let Some(stored) = self.stored else { return Ok(None) };
        self.records.predictions(stored, self.info.classes.len())
    }

    pub(crate) fn diagnostics(&self) -> Result<Option<Diagnostics>> {
        let Some(stored) = self.stored else { return Ok(None) };
        let Some(blob) = stored.outcome.diagnostics else { return Ok(None) };
        let bytes = self.records.blob(stored, blob)?;
        serde_json::from_slice(&bytes).map_err(|cause| Error::input(format!("a stored figure is damaged: {cause}")))
    }
}
