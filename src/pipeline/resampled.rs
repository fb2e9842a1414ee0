//! Training rows on their way through a chain of samplers.

use super::Conditions;
use crate::{
    filters::Quality, method::Context, neural::LossCurve, numeric::Seed, preprocess::Training, samplers::Amount,
};

/// Training rows, with the account of what has been done to them.
#[derive(Debug, Clone)]
pub(crate) struct Resampled {
    pub rows: Training,
    /// Holds the notes and fallbacks so far.
    pub context: Context,
    /// The change in the number of rows that `ratio` and `counts` called for, and the change that they got.
    pub asked: i64,
    pub made: i64,
    /// The classes that were over-sampled.
    pub grown: Vec<usize>,
    pub losses: Vec<LossCurve>,
    pub sample_seconds: f64,
    pub filter_seconds: f64,
    /// These three are set only for the rows that a final model trains on. The first names their sampler and filter.
    pub made_by: String,
    pub quality: Option<Quality>,
    pub outside_rows: Option<SampledRows>,
}

/// What a sampler with an outside program made on a fold, before any filter.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct SampledRows {
    /// The label of the sampler; under `tune`, of the candidate that won.
    pub sampler: String,
    pub hash: u64,
}

impl Resampled {
    pub(super) fn new(rows: &Training, seed: Seed) -> Self {
        Self {
            rows: rows.clone(),
            context: Context::new(seed),
            asked: 0,
            made: 0,
            grown: Vec::new(),
            losses: Vec::new(),
            sample_seconds: 0.0,
            filter_seconds: 0.0,
            made_by: String::new(),
            quality: None,
            outside_rows: None,
        }
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.sample_seconds + self.filter_seconds
    }

    /// A context for the next stage, which has what is left of the time limit.
    pub(super) fn stage(&self, name: &str, conditions: &Conditions) -> Context {
        conditions.context(self.context.seed().child(name), self.seconds())
    }

    pub(super) fn replace_rows(&mut self, rows: Training) {
        self.made += rows.len() as i64 - self.rows.len() as i64;
        self.rows = rows;
    }

    pub(super) fn aim_for(&mut self, amount: &Amount, targets: &[usize]) {
        self.asked += targets.iter().sum::<usize>() as i64 - self.rows.len() as i64;
        let remarks = amount.remarks(&self.rows.layout().classes, &self.rows.class_sizes(), targets);
        for remark in remarks {
            self.context.note(remark);
        }
    }
}
