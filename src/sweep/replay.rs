//! Redoing a stored fold, to learn whether an outside program still makes the rows that it made.
//!
//! A cell's key covers the code that the program can be seen to use. This catches the rest.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::{Plan, Run, folds::LazyFold};
use crate::{
    Error, Result,
    error::contain_panic,
    pipeline::{Conditions, SamplerChain},
};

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
            if !plan.pipeline(dataset, pipeline).sampler.methods().any(SamplerChain::runs_outside_program) {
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
        let candidates = &plan.spec.grids(self.dataset).samplers[self.sampler].candidates;
        let Some(sampler) = candidates.iter().find(|candidate| candidate.label == self.candidate) else {
            return Ok(true);
        };
        let fold = LazyFold::new(plan, self.dataset, self.repeat, self.fold, Default::default());
        let task = fold.task()?;
        let encoded = task.encoded()?;
        let sample = || {
            contain_panic(|| {
                let fitted = sampler.fit_on(&[encoded], conditions).remove(0)?;
                Ok(fitted.outside_rows(&sampler.label, &encoded.references, conditions)?.map(|rows| rows.hash))
            })
        };
        let hash = sample()?;
        if stored.iter().all(|&earlier| Some(earlier) == hash) {
            return Ok(false);
        }
        // A program that never repeats itself would otherwise never resume, and its shards would undo each other.
        let is_repeatable = sample()? == hash;
        if !is_repeatable {
            tracing::warn!(
                "{} makes other rows each time on {}, so only its files can show a change; seed it with its last \
                 argument, or in Python with `random_state`",
                sampler.label,
                fold.data().name()
            );
        }
        Ok(is_repeatable)
    }
}
