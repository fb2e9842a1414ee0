//! Grouping the missing cells into jobs: a sampler on one fold, or on a stack of folds if it trains networks.

use std::sync::Arc;

use super::{
    Pipeline, Run, Shard,
    cost::{Forecast, bytes_of},
    folds::{LazyFold, Splits},
    outcome::CellId,
    plan::Plan,
    shard::Unit,
};

/// Past this many models a CPU stack outgrows the caches, and dispatch is already a small part of its cost.
const CPU_STACK: usize = 32;
const GPU_STACK: usize = 512;
/// The share of the memory that the folds of one stack may take.
const STACK_MEMORY: f64 = 0.1;

pub(super) struct Job<'a> {
    pub dataset: usize,
    pub forecast: &'a Forecast<'a>,
    pub folds: Vec<FoldWork<'a>>,
}

/// The pipelines of one sampler that have yet to run on a fold.
pub(super) struct FoldWork<'a> {
    pub fold: Arc<LazyFold<'a>>,
    pub pipelines: Vec<&'a Pipeline>,
}

/// What a machine has to offer.
pub(super) struct Capacity {
    pub threads: usize,
    pub cards: usize,
    pub memory: f64,
}

impl<'a> Unit<'a> {
    /// Its pipelines that `run` does not hold, or holds as failed.
    pub fn missing(&self, run: &Run) -> Vec<&'a Pipeline> {
        let is_done = |pipeline: &Pipeline| {
            let id = CellId { key: pipeline.key, repeat: self.repeat, fold: self.fold };
            run.records.cells.get(&id).is_some_and(|stored| !stored.outcome.failed)
        };
        self.forecast.pipelines.iter().filter(|pipeline| !is_done(pipeline)).collect()
    }
}

impl Job<'_> {
    pub fn cells(&self) -> usize {
        self.folds.iter().map(|work| work.pipelines.len()).sum()
    }

    pub fn seconds_per_cell(&self) -> f64 {
        self.forecast.seconds / self.forecast.pipelines.len() as f64
    }

    /// The most memory it should need: its folds, the resampled rows, and a working copy for each classifier.
    pub fn bytes(&self, plan: &Plan, threads: usize) -> f64 {
        let dataset = &plan.datasets[self.dataset];
        let searches =
            self.forecast.pipelines.iter().any(|p| plan.methods(self.dataset, p).needs_inner_folds(plan.spec));
        let copies = if searches { plan.spec.inner_folds() } else { 1 } as f64;
        let working = self.forecast.bytes * (1.0 + copies + 1.5 * self.cells().min(threads) as f64);
        bytes_of(dataset.len(), dataset) * copies * self.folds.len() as f64 + working
    }
}

/// The jobs for the cells of `shard` that `run` lacks, in the order to start them.
pub(super) fn jobs<'a>(
    plan: &'a Plan,
    forecasts: &'a [Vec<Forecast<'a>>],
    run: &Run,
    shard: Shard,
    capacity: &Capacity,
) -> Vec<Job<'a>> {
    let mut singles: Vec<Job> = Vec::new();
    let mut current: Option<(usize, Splits, Arc<LazyFold>)> = None;
    for unit in plan.units(forecasts, shard.count).filter(|unit| unit.shard == shard.index) {
        let (Unit { dataset, repeat, fold, forecast, .. }, pipelines) = (&unit, unit.missing(run));
        if pipelines.is_empty() {
            continue;
        }
        let same_repeat = current.take().filter(|(set, _, lazy)| (set, &lazy.repeat) == (dataset, repeat));
        let splits = same_repeat.as_ref().map(|(_, splits, _)| splits.clone()).unwrap_or_default();
        let same_fold = same_repeat.map(|(_, _, lazy)| lazy).filter(|lazy| lazy.fold == *fold);
        let lazy = same_fold.unwrap_or_else(|| Arc::new(LazyFold::new(plan, *dataset, *repeat, *fold, splits.clone())));
        singles.push(Job { dataset: *dataset, forecast, folds: vec![FoldWork { fold: lazy.clone(), pipelines }] });
        current = Some((*dataset, splits, lazy));
    }
    stack(singles, plan, capacity)
}

/// Folds each network job into the last one of its sampler, until that stack is full.
fn stack<'a>(singles: Vec<Job<'a>>, plan: &Plan, capacity: &Capacity) -> Vec<Job<'a>> {
    let models = singles.iter().filter(|job| job.forecast.trains_networks).count();
    let (largest, trainers) =
        if capacity.cards > 0 { (GPU_STACK, capacity.cards) } else { (CPU_STACK, capacity.threads) };
    let mut jobs: Vec<Job> = Vec::with_capacity(singles.len());
    let mut open = std::collections::HashMap::new();
    for mut single in singles {
        if !single.forecast.trains_networks {
            jobs.push(single);
            continue;
        }
        let dataset = &plan.datasets[single.dataset];
        let fitting = (capacity.memory * STACK_MEMORY / bytes_of(dataset.len(), dataset)) as usize;
        let most = largest.min(fitting).min(models.div_ceil(trainers)).max(1);
        let splits = plan.manifest.datasets[single.dataset].folds * plan.manifest.repeats;
        let even = splits.div_ceil(splits.div_ceil(most));

        let index = open.entry((single.dataset, single.forecast.pipelines[0].sampler)).or_insert(jobs.len());
        match jobs.get_mut(*index).filter(|job| job.folds.len() < even) {
            Some(job) => job.folds.append(&mut single.folds),
            None => {
                *index = jobs.len();
                jobs.push(single);
            }
        }
    }
    jobs
}
