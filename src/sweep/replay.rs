//! Redoing a stored fold, to learn whether an outside program still makes the rows that it made.
//!
//! A cell's key covers the code that the program can be seen to use. This catches the rest.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Plan, Run, folds::LazyFold, search::fit_sampler};
use crate::{
    Error, Result,
    error::contain_panic,
    filters::{Filter, References},
    pipeline::{Conditions, Fitted, Sampler},
};

/// What a sampler with an outside program made on a cell's fold, before any filter.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SampledRows {
    /// The label of the sampler; under `tune`, of the candidate that won.
    pub sampler: String,
    pub hash: u64,
}

pub(super) fn runs_outside_program(sampler: &Sampler) -> bool {
    sampler.resamplers().any(|step| step.outside_program().is_some())
}

pub(super) fn hash_rows(fitted: &Fitted, references: &References, conditions: &Conditions) -> Result<u64> {
    let rows = fitted.filtered(&Filter::None, references, conditions)?.rows;
    let mut hasher = Xxh3::new();
    for index in 0..rows.len() {
        hasher.update(bytemuck::cast_slice(rows.row(index)));
    }
    hasher.update(bytemuck::cast_slice(rows.labels()));
    hasher.update(bytemuck::cast_slice(rows.weights().unwrap_or_default()));
    Ok(hasher.digest())
}

/// One sampler on one fold.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Replay<'a> {
    dataset: usize,
    sampler: usize,
    candidate: &'a str,
    repeat: usize,
    fold: usize,
}

/// The labels of the samplers that no longer make the rows of their stored cells.
///
/// Every shard redoes the same folds, so that all come to the same verdict.
pub(super) fn changed_samplers(plan: &Plan, run: &Run, conditions: &Conditions) -> Result<BTreeSet<String>> {
    let check = |(replay, stored): (Replay, BTreeSet<u64>)| {
        let label = &plan.manifest.samplers[replay.sampler].label;
        match replay.differs_from(&stored, plan, conditions) {
            Ok(differs) => Ok(differs.then(|| label.clone())),
            Err(_) if conditions.stop.load(std::sync::atomic::Ordering::Relaxed) => Err(Error::Interrupted),
            Err(cause) => Err(Error::failed(format!(
                "{label} now fails on a fold of {} that it had finished, so its stored cells cannot be reused: \
                 {cause}; mend it, or discard them with `--recompute {}`",
                plan.datasets[replay.dataset].name(),
                shlex::try_quote(label).unwrap_or_default()
            ))),
        }
    };
    let verdicts: Vec<Option<String>> = replays(plan, run).into_par_iter().map(check).collect::<Result<_>>()?;
    Ok(verdicts.into_iter().flatten().collect())
}

/// The first stored fold of each pipeline and winning candidate, with the hashes that its cells hold.
fn replays<'a>(plan: &Plan, run: &'a Run) -> BTreeMap<Replay<'a>, BTreeSet<u64>> {
    let mut replays: BTreeMap<Replay, BTreeSet<u64>> = BTreeMap::new();
    for (dataset, info) in run.manifest.datasets.iter().enumerate() {
        for pipeline in &info.pipelines {
            if !plan.methods(dataset, pipeline).sampler.methods().any(runs_outside_program) {
                continue;
            }
            let mut candidates = BTreeSet::new();
            for cell in run.cells_of(info, pipeline) {
                if let Some(rows) = cell.outcome().and_then(|outcome| outcome.sampled_rows.as_ref())
                    && candidates.insert(&rows.sampler)
                {
                    let (sampler, repeat, fold) = (pipeline.sampler, cell.repeat, cell.fold);
                    let replay = Replay { dataset, sampler, candidate: &rows.sampler, repeat, fold };
                    replays.entry(replay).or_default().insert(rows.hash);
                }
            }
        }
    }
    replays
}

impl Replay<'_> {
    fn differs_from(&self, stored: &BTreeSet<u64>, plan: &Plan, conditions: &Conditions) -> Result<bool> {
        let candidates = &plan.spec.choices(self.dataset).samplers[self.sampler].candidates;
        let Some(sampler) = candidates.iter().find(|candidate| candidate.label == self.candidate) else {
            return Ok(true);
        };
        let fold = LazyFold::new(plan, self.dataset, self.repeat, self.fold, Default::default());
        let prepared = fold.outer()?;
        let sample = || {
            contain_panic(|| {
                hash_rows(&fit_sampler(sampler, &[prepared], conditions).remove(0)?, &prepared.references, conditions)
            })
        };
        let hash = sample()?;
        if stored.iter().all(|&earlier| earlier == hash) {
            return Ok(false);
        }
        // A program that never repeats itself would otherwise never resume, and its shards would undo each other.
        let is_repeatable = sample()? == hash;
        if !is_repeatable {
            tracing::warn!(
                "{} makes other rows each time on {}, so only its files can show a change; seed it with its last \
                 argument",
                sampler.label,
                fold.dataset.name()
            );
        }
        Ok(is_repeatable)
    }
}
