//! Every pipeline's mean, spread and rank, on each data set and over all of them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::statistics::{deviation, ranks, settled};
use crate::{
    Cell, Metric, Run,
    metrics::mean,
    sweep::{DatasetInfo, MethodLabel, Outcome, PlannedPipeline, SAME_SCORE},
};

/// A run's scores. Pipelines and metrics are named by their positions in `pipelines` and in the manifest.
pub(crate) struct Board<'a> {
    pub(super) run: &'a Run,
    /// Each sampler, filter and classifier that is planned together on some data set, in the spec's order.
    pub(super) pipelines: Vec<[usize; 3]>,
    pub(super) datasets: Vec<Scope<'a>>,
    across: Option<Scope<'a>>,
}

/// One data set, or all of them.
pub(super) struct Scope<'a> {
    pub dataset: Option<&'a DatasetInfo>,
    /// Per pipeline.
    pub standings: Vec<Standing<'a>>,
}

#[derive(Default)]
pub(super) struct Standing<'a> {
    planned: Option<&'a PlannedPipeline>,
    /// By repeat and fold. Empty over all data sets, and where the pipeline is left out.
    pub outcomes: Vec<Option<&'a Outcome>>,
    pub marks: Marks,
    /// Per metric.
    pub scores: Vec<Score>,
    /// Of a cell, on average.
    pub seconds: Option<f64>,
}

/// Whether some cells failed, took a fallback, have not run, or had a model that gave every row one score.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    pub failed: bool,
    pub fallback: bool,
    pub pending: bool,
    pub constant: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    pub mean: Option<f64>,
    /// The standard deviation over folds, or over data sets.
    pub spread: Option<f64>,
    /// Over all data sets, the mean rank. `None` where no pipeline has a score.
    pub rank: Option<f64>,
    /// On how many data sets it lacks a fold that another pipeline has a score for. There it ranks last.
    pub gaps: usize,
}

impl Score {
    fn of(values: &[f64], gaps: usize, rank: Option<f64>) -> Self {
        Self { mean: mean(values.iter().copied()).map(settled), spread: deviation(values), rank, gaps }
    }

    /// The mean, if it can be set against the others'.
    pub(super) fn complete(self) -> Option<f64> {
        self.mean.filter(|_| self.gaps == 0)
    }
}

/// `value` turned so that less is better.
pub(super) fn loss(metric: Metric, value: f64) -> f64 {
    if metric.higher_is_better() { -value } else { value }
}

impl Marks {
    fn of(outcome: Option<&Outcome>) -> Self {
        outcome.map_or(Self { pending: true, ..Self::default() }, |outcome| Self {
            failed: outcome.failed,
            fallback: !outcome.fallback.is_empty(),
            pending: false,
            constant: outcome.note.contains(SAME_SCORE),
        })
    }

    pub(super) fn or(self, other: Self) -> Self {
        Self {
            failed: self.failed || other.failed,
            fallback: self.fallback || other.fallback,
            pending: self.pending || other.pending,
            constant: self.constant || other.constant,
        }
    }
}

impl<'a> Standing<'a> {
    /// The cells that have scores.
    pub(super) fn done(&self) -> impl Iterator<Item = &'a Outcome> {
        self.outcomes.iter().flatten().copied().filter(|outcome| !outcome.failed)
    }

    /// The metric on each split.
    pub(super) fn values(&self, metric: Metric) -> impl Iterator<Item = Option<f64>> {
        self.outcomes.iter().map(move |outcome| outcome.as_ref()?.metrics.get(metric))
    }
}

impl<'a> Board<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        let parts = |pipeline: &PlannedPipeline| [pipeline.sampler, pipeline.filter, pipeline.classifier];
        let sets = &run.manifest.datasets;
        let mut pipelines: Vec<_> = sets.iter().flat_map(|set| &set.pipelines).map(parts).collect();
        pipelines.sort_unstable();
        pipelines.dedup();
        let of_dataset = |info: &'a DatasetInfo| {
            let planned: BTreeMap<_, _> = info.pipelines.iter().map(|pipeline| (parts(pipeline), pipeline)).collect();
            Scope::of_dataset(run, info, pipelines.iter().map(|parts| planned.get(parts).copied()))
        };
        let datasets: Vec<_> = sets.par_iter().map(of_dataset).collect();
        let across = (datasets.len() > 1).then(|| Scope::across(&datasets));
        Self { run, pipelines, datasets, across }
    }

    pub(super) fn metrics(&self) -> &'a [Metric] {
        &self.run.manifest.metrics
    }

    /// All data sets together, or the only one.
    pub(super) fn overall(&self) -> &Scope<'a> {
        self.across.as_ref().unwrap_or(&self.datasets[0])
    }

    pub(super) fn has_thresholds(&self) -> bool {
        let mut standings = self.datasets.iter().flat_map(|scope| &scope.standings);
        standings.any(|standing| standing.done().next().is_some_and(|outcome| outcome.threshold.is_some()))
    }

    /// A pipeline's mean of any metric, whether the spec lists it or not.
    pub(super) fn mean_of(&self, scope: &Scope, pipeline: usize, metric: Metric) -> Option<f64> {
        match scope.dataset {
            Some(_) => mean(scope.standings[pipeline].values(metric).flatten()),
            None => mean(self.datasets.iter().filter_map(|dataset| self.mean_of(dataset, pipeline, metric))),
        }
    }

    pub(super) fn has_filters(&self) -> bool {
        self.run.manifest.filters.iter().any(|filter| filter.label != "none")
    }

    /// A pipeline's sampler, filter and classifier.
    pub(super) fn methods(&self, pipeline: usize) -> [&'a MethodLabel; 3] {
        let ([sampler, filter, classifier], manifest) = (self.pipelines[pipeline], &self.run.manifest);
        [&manifest.samplers[sampler], &manifest.filters[filter], &manifest.classifiers[classifier]]
    }

    /// The sampler, with its filter if it has one.
    pub(super) fn resampling(&self, pipeline: usize) -> String {
        match self.methods(pipeline).map(|method| method.label.as_str()) {
            [sampler, "none", _] => sampler.to_owned(),
            [sampler, filter, _] => format!("{sampler} + {filter}"),
        }
    }

    pub(super) fn name(&self, pipeline: usize) -> String {
        format!("{} + {}", self.resampling(pipeline), self.methods(pipeline)[2].label)
    }

    /// For each pipeline, the one with the same classifier, the baseline sampler and, if the spec allows, no filter.
    pub(super) fn baselines(&self) -> Vec<Option<usize>> {
        let manifest = &self.run.manifest;
        let position = |methods: &[MethodLabel], label: &str| methods.iter().position(|method| method.label == label);
        let (sampler, no_filter) =
            (position(&manifest.samplers, &manifest.baseline), position(&manifest.filters, "none"));
        let find = |&[_, filter, classifier]: &[usize; 3]| {
            self.pipelines.binary_search(&[sampler?, no_filter.unwrap_or(filter), classifier]).ok()
        };
        self.pipelines.iter().map(find).collect()
    }

    /// A pipeline's cells on one data set.
    pub(super) fn cells(&self, scope: &Scope<'a>, pipeline: usize) -> impl Iterator<Item = Cell<'a>> + use<'a> {
        let (run, planned) = (self.run, scope.dataset.zip(scope.standings[pipeline].planned));
        planned.into_iter().flat_map(move |(info, pipeline)| run.cells_of(info, pipeline))
    }
}

impl<'a> Scope<'a> {
    fn of_dataset(
        run: &'a Run,
        info: &'a DatasetInfo,
        planned: impl Iterator<Item = Option<&'a PlannedPipeline>>,
    ) -> Self {
        let gather = |planned: Option<&'a PlannedPipeline>| {
            let cells = planned.into_iter().flat_map(|pipeline| run.cells_of(info, pipeline));
            let outcomes: Vec<_> = cells.map(|cell| cell.outcome()).collect();
            let marks = outcomes.iter().copied().map(Marks::of).fold(Marks::default(), Marks::or);
            let standing = Standing { planned, outcomes, marks, ..Standing::default() };
            let seconds =
                |o: &Outcome| o.sample_seconds + o.filter_seconds + o.fit_seconds + o.predict_seconds + o.tune_seconds;
            Standing { seconds: mean(standing.done().map(seconds)), ..standing }
        };
        let mut standings: Vec<_> = planned.map(gather).collect();
        for &metric in &run.manifest.metrics {
            let mut is_scored = vec![false; info.folds * run.manifest.repeats];
            for standing in &standings {
                is_scored.iter_mut().zip(standing.values(metric)).for_each(|(any, value)| *any |= value.is_some());
            }
            let scored = is_scored.iter().filter(|&&any| any).count();
            let score = |standing: &Standing| {
                let values: Vec<f64> = standing.values(metric).flatten().collect();
                Score::of(&values, usize::from(values.len() < scored), None)
            };
            let scores: Vec<Score> = standings.iter().map(score).collect();
            let loss_of = |score: &Score| score.complete().map_or(f64::INFINITY, |mean| loss(metric, mean));
            let (ranks, _) = ranks(&scores.iter().map(loss_of).collect::<Vec<_>>());
            for ((standing, score), rank) in standings.iter_mut().zip(scores).zip(ranks) {
                standing.scores.push(Score { rank: (scored > 0).then_some(rank), ..score });
            }
        }
        Self { dataset: Some(info), standings }
    }

    fn across(datasets: &[Self]) -> Self {
        let combine = |pipeline: usize| {
            let parts = || datasets.iter().map(|scope| &scope.standings[pipeline]);
            let score = |metric: usize| {
                let scores = || parts().map(|part| part.scores[metric]);
                let means: Vec<f64> = scores().filter_map(|score| score.mean).collect();
                Score::of(&means, scores().map(|score| score.gaps).sum(), mean(scores().filter_map(|score| score.rank)))
            };
            Standing {
                marks: parts().map(|part| part.marks).fold(Marks::default(), Marks::or),
                scores: (0..datasets[0].standings[0].scores.len()).map(score).collect(),
                seconds: mean(parts().filter_map(|part| part.seconds)),
                ..Standing::default()
            }
        };
        Self { dataset: None, standings: (0..datasets[0].standings.len()).into_par_iter().map(combine).collect() }
    }
}
